/* A piece of the log that one thread prunes: a range of a JSON file, some rows of a checkpoint, or
 * what the file list has kept of either. Blocks are pruned in parallel, before it is known which of
 * their files are live. */
#ifndef LS_TABLE_DELTA_BLOCK_H
#define LS_TABLE_DELTA_BLOCK_H

#include "exec/file_list.h"
#include "exec/parallel_map.h"
#include "table/delta/pruner.h"

enum { LS_DELTA_BLOCK_BYTES = 512 << 10 };

typedef enum ls_delta_entry_kind {
    LS_DELTA_ADD,
    LS_DELTA_REMOVE,
    LS_DELTA_SIDECAR
} ls_delta_entry_kind;

typedef struct ls_delta_entry {
    ls_uint128 identity; /* of the file and its deletion vector */
    ls_split *split;     /* of an add that was not pruned */
    const char *text;    /* a sidecar's path, or why an add has no split, should it be live */
    ls_delta_entry_kind kind;
    uint32_t place; /* of an add, among the records of a new part */
    int64_t pruned; /* files before it that have no entry */
} ls_delta_entry;

typedef struct ls_delta_block {
    ls_map_item base;
    const ls_delta_log_file *file; /* a JSON file, with `start` and `end` in bytes */
    ls_array *batch;               /* or a checkpoint's batch, with them in rows */
    const ls_filter *parsed;       /* the columns of that batch's stats_parsed */
    const ls_list_part *listed;    /* or a part of the list */
    int64_t start;
    int64_t end;
    bool identify; /* its entries need their identities */
    ls_list_pass pass;
    ls_delta_entry *entries;
    size_t entry_count;
    size_t capacity; /* of `entries` */
    int64_t pruned;  /* files after the last entry */
    ls_arena arena;  /* holds the entries' text */
} ls_delta_block;

/* Makes a block like this one, and retains its batch. NULL when memory is out. */
ls_map_item *ls_delta_block_create(ls_delta_block block);

/* The first block of a JSON file finds the others. */
ls_status ls_delta_block_prune(ls_delta_block *block, const ls_delta_table *table, ls_error *error);

/* Frees the block, and the splits that are left in it. */
void ls_delta_block_free(ls_map_item *item);

#endif
