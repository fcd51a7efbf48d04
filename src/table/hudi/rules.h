/* How a table's records merge, as its properties say or imply. */
#ifndef LS_TABLE_HUDI_RULES_H
#define LS_TABLE_HUDI_RULES_H

#include "table/hudi/properties.h"

#define LS_HUDI_COMMIT_TIME "_hoodie_commit_time"
#define LS_HUDI_RECORD_KEY "_hoodie_record_key"
#define LS_HUDI_PARTITION_PATH "_hoodie_partition_path"
#define LS_HUDI_OPERATION "_hoodie_operation"

typedef enum ls_hudi_mode {
    LS_HUDI_BY_COMMIT_TIME,
    LS_HUDI_BY_EVENT_TIME,
    LS_HUDI_BY_METADATA_PAYLOAD, /* the one custom merge that is reproduced */
    LS_HUDI_BY_CUSTOM_CODE
} ls_hudi_mode;

typedef struct ls_hudi_rules {
    ls_hudi_mode mode;
    const char *source;        /* the property that chose the mode, for people to read */
    bool hudi_0;               /* the mode is a payload's, as Hudi 0.x runs it */
    bool meta_fields;          /* records hold their key and commit time */
    ls_hudi_names keys;        /* the columns that make up a record's key */
    ls_hudi_names ordering;    /* none under commit time, but for `hudi_0` */
    const char *delete_column; /* a record is a delete if this column holds */
    ls_slice delete_marker;    /* this text; the column is NULL if there is no such rule */
    ls_slice partial_mode;     /* hoodie.table.partial.update.mode, unless there is none */
} ls_hudi_rules;

/* The rules may point into the properties. Without `hudi_0`, they are those of Hudi 1.x even for a
 * table of 0.x. */
ls_status ls_hudi_rules_infer(const ls_json *properties, bool hudi_0, ls_arena *arena,
                              ls_hudi_rules *rules, ls_error *error);

/* Refuses a merge that would not come out as Hudi's. */
ls_status ls_hudi_rules_check(const ls_hudi_rules *rules, ls_error *error);

/* As hoodie.record.merge.mode names it. */
const char *ls_hudi_mode_name(ls_hudi_mode mode);

/* The names of the properties that the rules come from; NULL past the last. */
const char *ls_hudi_rules_property(size_t index);

#endif
