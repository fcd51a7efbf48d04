/* One data manifest's turn in a plan: its entries, from the store or from the file list, become
 * splits. */
#ifndef LS_TABLE_ICEBERG_MANIFEST_TASK_H
#define LS_TABLE_ICEBERG_MANIFEST_TASK_H

#include "exec/file_list.h"
#include "exec/parallel_map.h"
#include "table/iceberg/delete_index.h"

/* What the manifests of one plan share. */
typedef struct ls_iceberg_plan_state {
    const ls_runtime *runtime;
    const ls_iceberg_table *table;
    const ls_query *query;
    int64_t added_by; /* the snapshot whose additions alone count, or none */
    const ls_iceberg_delete_index *deletes;
    ls_file_block *delete_block; /* holds them */
    bool with_statistics;        /* they are to be read */
} ls_iceberg_plan_state;

/* Start from the members up to `pass`. */
typedef struct ls_iceberg_manifest_task {
    ls_map_item base;
    const ls_iceberg_plan_state *plan;
    const ls_iceberg_manifest *manifest;
    const ls_list_part *listed; /* NULL if the manifest has to be read */
    ls_list_pass pass;
    ls_arena arena; /* holds `splits` */
    ls_text text;   /* a path on its way */
    ls_file_statistics statistics;
    const ls_iceberg_record *record; /* of the listed entry at hand */
    ls_array *batch;                 /* that the latest records are of; retained */
    size_t first_of_batch;           /* the first of the splits that is from it */
    ls_split **splits;
    size_t split_count;
    size_t splits_given;
    int64_t pruned;
} ls_iceberg_manifest_task;

ls_status ls_iceberg_manifest_task_run(ls_iceberg_manifest_task *task, ls_error *error);

/* Frees it, and the splits that it has not given. */
void ls_iceberg_manifest_task_free(ls_map_item *item);

#endif
