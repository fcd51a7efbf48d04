/* Hive partitions: the values that folders' names give, and their types. */
#ifndef LS_TABLE_FOLDER_PARTITIONS_H
#define LS_TABLE_FOLDER_PARTITIONS_H

#include "table/folder/table.h"

/* Adds a value, without escapes, to `*values`. Hold the latch. */
ls_status ls_folder_add_value(ls_folder_table *table, ls_slice key, ls_slice text,
                              const char *folder, const ls_folder_value **values, ls_error *error);

/* The same for what a folder's name says, if it is key=value and the table goes by such names. */
ls_status ls_folder_add_named_value(ls_folder_table *table, ls_slice name, const char *folder,
                                    const ls_folder_value **values, ls_error *error);

/* The narrowest type that gives back each of the key's values as it is written. Hold the latch. */
ls_type ls_folder_key_type(const ls_folder_key *key);

/* Whether a column that has been given this type by other values would have kept it. */
bool ls_folder_value_keeps_type(const ls_folder_value *value, ls_type type);

/* Whether it is this column's. */
bool ls_folder_value_is_of(const ls_folder_value *value, const char *column);

/* The value of this column among them, or NULL. */
const ls_folder_value *ls_folder_find_value(const ls_folder_value *values, const char *column);

/* False if the value is not of the column's type. The constant points into the value. */
bool ls_folder_parse_value(const ls_folder_value *value, const ls_field *column,
                           const ls_zone *zone, ls_constant *constant);

/* Fails if the file holds a partition column too, and its statistics show another value there. */
ls_status ls_folder_check_values(const ls_folder_value *values, const ls_file *file,
                                 ls_error *error);

/* Whether folders may give the column its values. Some writers tell a catalog no partition columns.
 */
bool ls_folder_may_be_key(const ls_folder_table *table, const ls_field *column);

/* Whether the column is of numbers so far, while a folder that is not listed may hold any text. */
bool ls_folder_may_become_text(const ls_folder_table *table, const ls_field *column);

#endif
