/* A split: one file, or a range of it, and all that a reader must know beyond the query. It is
 * plain data. A planner gives them one by one. */
#ifndef LS_SCAN_SPLIT_H
#define LS_SCAN_SPLIT_H

#include "scan/payload.h"

/* A value that the split gives a top-level column. */
typedef struct ls_constant {
    const char *column; /* its name in the table */
    ls_type type;       /* the column's */
    ls_value value;     /* unused if `is_null` */
    bool is_null;
    bool fallback;      /* it only stands in for an int64 that the file lacks or holds as null */
    bool plus_position; /* each row adds its position in the file to this int64 */
    bool hint;          /* the file has it too, so it only prunes; it is not serialized */
} ls_constant;

/* What a struct's field is where the file lacks it. For a struct: whether it is null. */
typedef struct ls_field_value {
    int32_t id;           /* the field's */
    ls_constant constant; /* without a `column` */
} ls_field_value;

typedef struct ls_split {
    ls_arena arena; /* holds the split itself, and all that it points to */
    const char *path;
    const char *file_format; /* such as "parquet" */
    int64_t size;            /* of the file, as a hint; -1 if it is not known */
    int64_t start;           /* the row groups whose midpoint is in [start, start + length) */
    int64_t length;          /* -1: up to the file's end */
    int64_t rows;            /* exactly, without deleted ones; -1 if that is not known */
    int64_t deleted_rows;    /* where `rows` is known */
    bool every_row;          /* the planner found that all of them match the filter */
    ls_constant *constants;
    size_t constant_count;
    ls_field_value *field_values;
    size_t field_value_count;
    const char *partition;     /* for listings, where the constants do not tell it */
    const ls_payload *payload; /* only the table's format reads it; retained, may be NULL */
    struct ls_opener *opener;  /* of a part of another split, which is not plain data; retained */
    /* The file's statistics as the table stores them, in a retained block; NULL if it has none. */
    const void *record;
    ls_file_block *block;
    const ls_filter *planned_for; /* a filter that they are known not to rule out; may be NULL */
} ls_split;

/* A whole Parquet file, with room for `constants` constants. */
ls_status ls_split_create(ls_slice path, size_t constants, ls_split **split, ls_error *error);
ls_status ls_split_copy(const ls_split *split, ls_split **copy, ls_error *error);
void ls_split_free(ls_split *split);

/* Takes the next of the places reserved on creation, and copies any bytes. */
ls_status ls_split_add_constant(ls_split *split, ls_constant constant, ls_error *error);

/* Copies any bytes. */
ls_status ls_split_add_field_value(ls_split *split, ls_field_value value, ls_error *error);

/* The value for the field's id, or NULL. */
const ls_constant *ls_split_field_value(const ls_split *split, const ls_field *field);

/* Finds the constant of a top-level column, `_file` and `_pos` included. */
bool ls_split_constant(const ls_split *split, const ls_field *column, ls_constant *constant);

/* Gives the split its record, which the planner has held against `filter`. */
void ls_split_set_record(ls_split *split, ls_file_block *block, const void *record,
                         const ls_filter *filter);

/* For a split that may outlive its table. */
void ls_split_drop_record(ls_split *split);

/* Adds what its record says, if it has one, to statistics that are clear. */
ls_status ls_split_read_statistics(const ls_split *split, ls_file_statistics *statistics,
                                   ls_error *error);

/* False, leaving `bounds` alone, unless the split gives every row of the top-level column one
 * value. With `hints`, also where the file is only said to. */
bool ls_split_constant_bounds(const ls_split *split, const ls_field *column, bool hints,
                              ls_bounds *bounds);

/* Whether the split's constants or its file's statistics show that no row matches. The filter is
 * bound to the table's schema. It reads no file, and threads can ask at the same time. */
bool ls_split_ruled_out(const ls_split *split, const ls_filter *filter);

/* What holding its payload costs. */
size_t ls_split_payload_bytes(const ls_split *split);

/* The bytes that it covers, or -1. */
int64_t ls_split_bytes(const ls_split *split);

/* A last word on each split just before it is opened; `wanted` may be NULL. */
typedef struct ls_gate {
    bool (*wanted)(void *state, const ls_split *split);
    void *state;
} ls_gate;

/* The first member of each planner's own struct. For one thread at a time. */
typedef struct ls_planner {
    /* Hands over the next split, or NULL after the last. */
    ls_status (*next)(struct ls_planner *planner, ls_split **split, ls_error *error);
    void (*free)(struct ls_planner *planner);
} ls_planner;

/* A planner that gives copies of these splits, which must outlive it, and counts them as kept. */
ls_status ls_planner_of_splits(ls_metrics *metrics, ls_split *const *splits, size_t count,
                               ls_planner **planner, ls_error *error);

#endif
