/* Merges the schemas of files by name, at any depth, into one that holds all of their values. */
#ifndef LS_TABLE_FOLDER_MERGE_H
#define LS_TABLE_FOLDER_MERGE_H

#include "base/int128.h"
#include "column/type.h"

/* Start from {arena}. */
typedef struct ls_merger {
    ls_arena *arena; /* holds the result, but for its names, which stay those of the inputs */
    ls_field schema; /* not numbered: each `origin` is an index into `files` */
    const char **files;
    size_t file_count;
} ls_merger;

/* A conflict names `file`, and the one that the type so far comes from. */
ls_status ls_merger_add(ls_merger *merger, const ls_field *schema, const char *file,
                        ls_error *error);

/* Adds a child to a struct of the result. NULL when memory is out. */
ls_field *ls_merger_add_child(ls_merger *merger, ls_field *parent, ls_field child);

/* Stands for all that merging looks at. */
ls_uint128 ls_schema_fingerprint(const ls_field *schema);

#endif
