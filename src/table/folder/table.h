/* A table of plain files, which has no metadata but its folders and its files' footers.
 *
 * Both are costly to read, so the table is a tree that fills in as scans need it. A folder is
 * listed once, and a file is inspected once; neither changes after that. Only the holder of the
 * latch fills anything in, and it sets `listed` or `inspected` last, so whoever finds that set
 * needs no lock. All of the tree lies in the table's arena. */
#ifndef LS_TABLE_FOLDER_TABLE_H
#define LS_TABLE_FOLDER_TABLE_H

#include "base/hash_table.h"
#include "scan/catalog_entry.h"
#include "scan/format.h"
#include "store/remote/latch.h"

/* A name that stands before the = of some folder. */
typedef struct ls_folder_key {
    const char *name;
    unsigned types; /* under the latch: a bit for each type that all of its values so far have */
    bool has_values;
    bool nested;   /* it is below another, so pruning can hide some of its values */
    bool calendar; /* it names a month or the like, which writers pad to two digits */
    struct ls_folder_key *next;
} ls_folder_key;

/* A folder's partition value, linked to those of the folders above it. */
typedef struct ls_folder_value {
    const ls_folder_key *key;
    ls_slice text; /* without escapes; without data for a null */
    const struct ls_folder_value *outer;
} ls_folder_value;

/* A schema that files share. */
typedef struct ls_folder_schema {
    ls_uint128 fingerprint;
    ls_field fields;
    size_t merge; /* under the latch: the number of the last merge that took it in */
} ls_folder_schema;

typedef struct ls_folder_file {
    const char *location;
    const ls_folder_value *values;
    int64_t size;
    int64_t modified;
    atomic_bool inspected; /* what follows is set */
    const ls_file_format *format;
    int64_t rows;             /* -1 if only reading all of it would tell */
    ls_folder_schema *schema; /* NULL if a catalog gives the columns */
} ls_folder_file;

/* What a glob has left to match, from one folder down. */
typedef struct ls_glob {
    const char *const *segments;
    size_t count;
    uint64_t next; /* a bit for each segment that an entry may match; 0 outside globs */
} ls_glob;

typedef struct ls_folder {
    const char *location;
    const ls_folder_value *values;
    ls_glob glob;
    const struct ls_stream_log *committed; /* NULL unless only these files count, here and below */
    const char *pattern; /* of a root that is a glob, as it was given; else NULL */
    int depth;
    bool maybe_file;    /* it is from a list of paths; if it is a file, it lists just that */
    bool checks_above;  /* nothing else would show that it lies in a table */
    atomic_bool listed; /* what follows is set */
    ls_folder_file *files;
    size_t file_count;
    struct ls_folder *children;
    size_t child_count;
} ls_folder;

typedef struct ls_folder_table {
    ls_table base;                 /* its shape has no columns; see schema.h */
    const ls_catalog_entry *entry; /* NULL unless a catalog gives the columns */
    bool merge_schemas;
    bool hive_partitioning;
    ls_folder top; /* it has no location, and its children are where the table starts */

    ls_latch latch; /* guards what follows, and the arena */
    ls_folder_key *keys;
    size_t key_count;
    ls_hash_table checked; /* over `checked_folders`, which are known to be no tables */
    const char **checked_folders;
    ls_hash_table schema_index; /* over `schemas` */
    ls_folder_schema **schemas;
    size_t merges;
    bool sampled;
    ls_folder_file *samples[2]; /* the first file and the last; either may be NULL */
    atomic_bool complete;       /* `schema` is set, and stays as it is */
    ls_field schema;
} ls_folder_table;

/* The tree is a cache, so it is not constant. */
static inline ls_folder_table *ls_folder_table_of(const ls_table *table) {
    return (ls_folder_table *)table;
}

#endif
