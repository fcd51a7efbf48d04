/* Delete blocks: keys, each with an ordering value. */
#ifndef LS_TABLE_HUDI_DELETES_H
#define LS_TABLE_HUDI_DELETES_H

#include "table/hudi/records.h"

/* Goes through the keys as text. What `visit` gets lasts for the call. */
typedef ls_status (*ls_hudi_delete_visitor)(void *state, ls_slice key, ls_hudi_ordering ordering,
                                            ls_error *error);

typedef struct ls_hudi_ordering_column {
    ls_type type;
    int unit_digits;   /* a long that stands for a timestamp has so many fewer than `type` */
    bool guesses_unit; /* as Spark does: a long of over 13 digits is not scaled */
    /* Hudi 0.x compares a delete's value only with one of its own Java class, and a record's
     * string, date or decimal is of another. */
    bool primitives_only;
} ls_hudi_ordering_column;

/* Ordering values are brought to the types of the table's `count` ordering columns. */
ls_status ls_hudi_deletes_each(const ls_runtime *runtime, const ls_hudi_block *block,
                               const ls_hudi_ordering_column *columns, size_t count,
                               ls_hudi_delete_visitor visit, void *state, ls_error *error);

/* The same, as ls_hudi_records_read. */
ls_status ls_hudi_deletes_read(const ls_hudi_reading *reading, const ls_hudi_block *block,
                               ls_error *error);

/* Sets the block's `rows` to what it claims. */
ls_status ls_hudi_deletes_count(const ls_runtime *runtime, ls_hudi_block *block, ls_error *error);

#endif
