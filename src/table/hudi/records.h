/* What the merge needs to know of each record: its key, its ordering value, and whether it is a
 * delete. They come from data blocks, base files and delete blocks alike. */
#ifndef LS_TABLE_HUDI_RECORDS_H
#define LS_TABLE_HUDI_RECORDS_H

#include "table/hudi/slice.h"

/* An ordering value. Those of several columns are bytes that compare as the columns do. */
typedef struct ls_hudi_ordering {
    ls_value value;
    ls_domain domain; /* LS_DOMAIN_NONE: there is none, so the later write wins */
} ls_hudi_ordering;

typedef struct ls_hudi_record {
    ls_uint128 key; /* its fingerprint; unset where keys are not read */
    ls_hudi_ordering ordering;
    uint64_t row;
    bool deleted;
    bool absent; /* the payload does not admit it, so it only takes up a position */
} ls_hudi_record;

enum { LS_HUDI_RECORDS_AT_ONCE = 64 };

/* Takes up to LS_HUDI_RECORDS_AT_ONCE records, whose bytes last for the call. */
typedef ls_status (*ls_hudi_record_visitor)(void *state, ls_hudi_record *records, size_t count,
                                            ls_error *error);

typedef struct ls_hudi_reading {
    const ls_hudi_slice *slice;
    const ls_hudi_rules *rules;
    bool keys;                /* false in a merge by position */
    const ls_filter *filter;  /* records that fail it may be left out; may be NULL */
    const ls_hudi_rows *rows; /* the only ones to read; NULL for all */
    ls_hudi_record_visitor visit;
    void *state;
} ls_hudi_reading;

ls_status ls_hudi_records_read(const ls_hudi_reading *reading, const ls_hudi_block *source,
                               ls_error *error);

/* The field of a struct that has this name, or else has it in another case; NULL if none does. */
const ls_field *ls_hudi_child(const ls_field *parent, ls_slice name);

/* The type of a column that may be inside structs, or null if the schema has no such leaf. */
ls_type ls_hudi_column_type(const ls_field *schema, const char *path);

/* Appends one of several columns' values. */
void ls_hudi_ordering_append(ls_hudi_ordering ordering, ls_text *out);

#endif
