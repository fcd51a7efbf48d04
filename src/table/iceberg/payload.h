/* A split's payload, as docs/splits.md describes it: the deletes that apply to its data file. */
#ifndef LS_TABLE_ICEBERG_PAYLOAD_H
#define LS_TABLE_ICEBERG_PAYLOAD_H

#include "scan/payload.h"

/* The field id of a position delete file's file_path. */
enum { LS_ICEBERG_DELETED_PATH_ID = 2147483546 };

typedef struct ls_iceberg_delete_file {
    const char *location;
    const char *format; /* NULL for a deletion vector */
    int64_t sequence;
    bool shared;    /* of position deletes: it may name several data files */
    int64_t offset; /* these three are a vector's; -1 where they are not given */
    int64_t size;
    int64_t cardinality;
    const struct ls_iceberg_delete_file *next; /* in a group, or in the index */
} ls_iceberg_delete_file;

/* The equality deletes of one scope that have the same key. They are loaded into one table, so
 * that a row is looked up once however many commits there were. */
typedef struct ls_iceberg_delete_group {
    ls_field keys; /* a column for each part of the key, inside the structs that lead to it */
    const ls_iceberg_delete_file *files;
} ls_iceberg_delete_group;

typedef struct ls_iceberg_rows {
    const int64_t *positions; /* rising */
    size_t count;
} ls_iceberg_rows;

typedef struct ls_iceberg_payload {
    ls_payload base;
    ls_slice file; /* the data file's path as its manifest records it; may be without data */
    int64_t sequence;
    const ls_iceberg_delete_file **files; /* vectors, then position deletes */
    size_t file_count;
    const ls_iceberg_delete_group **groups;
    size_t group_count;
    ls_iceberg_rows edges; /* of the runs of rows to give; without positions, all are given */
} ls_iceberg_payload;

/* NULL when memory is out. */
ls_iceberg_payload *ls_iceberg_payload_create(void);

/* These borrow what they add. */
void ls_iceberg_payload_add_file(ls_iceberg_payload *payload, const ls_iceberg_delete_file *file);
void ls_iceberg_payload_add_group(ls_iceberg_payload *payload,
                                  const ls_iceberg_delete_group *group);

/* Whether the same deletes apply to one data file in two snapshots. Either may be NULL. */
bool ls_iceberg_same_deletes(const ls_payload *before, const ls_payload *after);

ls_status ls_iceberg_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error);

#endif
