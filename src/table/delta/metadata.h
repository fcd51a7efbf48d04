/* The protocol and metaData actions in force at one version. */
#ifndef LS_TABLE_DELTA_METADATA_H
#define LS_TABLE_DELTA_METADATA_H

#include "base/json.h"
#include "table/delta/segment.h"

typedef struct ls_delta_names {
    const char **items;
    size_t count;
} ls_delta_names;

typedef struct ls_delta_metadata {
    bool has_protocol; /* the next four members are set */
    int reader_version;
    int writer_version;
    ls_delta_names reader_features;
    ls_delta_names writer_features;
    bool has_metadata; /* the rest are set, though each text may be NULL */
    const char *id;
    const char *name;
    const char *description;
    const char *provider;
    const char *schema;
    ls_delta_names partition_columns;
    ls_delta_names property_keys; /* of the configuration */
    ls_delta_names property_values;
} ls_delta_metadata;

/* Each takes the body of an action, which may be NULL, in place of what was there. */
ls_status ls_delta_take_protocol(const ls_json *protocol, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error);
ls_status ls_delta_take_metadata(const ls_json *action, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error);

/* Finds both, from the newest commit backwards. It reads no list of files. */
ls_status ls_delta_metadata_load(const ls_runtime *runtime, const ls_delta_log *log,
                                 const ls_delta_segment *segment, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error);

/* A table property, or NULL. */
const char *ls_delta_property(const ls_delta_metadata *metadata, const char *key);
bool ls_delta_property_is(const ls_delta_metadata *metadata, const char *key, const char *value);

bool ls_delta_has_name(ls_delta_names names, const char *name);
bool ls_delta_stores_parquet(const ls_delta_metadata *metadata);

/* Fails if a commit coordinator may hold later commits, which the log's folder does not show. */
ls_status ls_delta_check_coordinator(const ls_delta_metadata *metadata, ls_error *error);

/* Fails, naming the cause, unless this reader can give the table's rows. */
ls_status ls_delta_check_protocol(const ls_delta_log *log, const ls_delta_metadata *metadata,
                                  ls_error *error);

#endif
