#include "table/hudi/slice.h"

#include <stdlib.h>

#include "exec/file_scan.h"
#include "table/hudi/metadata_index.h"
#include "table/hudi/refusals.h"
#include "table/hudi/timestamps.h"

enum { LEAST_BUDGET = 2 << 20 };

int64_t ls_hudi_budget(const ls_runtime *runtime) {
    const int64_t threads = (int64_t)runtime->threads;
    return LS_MAX(ls_pool_limit(runtime->account->pool) / 2 / threads, LEAST_BUDGET);
}

static ls_status take_payload(ls_hudi_slice *slice, const ls_split *split, ls_error *error) {
    const ls_hudi_payload *payload = slice->payload;
    if (payload->sorted) {
        return LS_HUDI_REFUSE(error, LS_HUDI_SORTED_OUTPUT, "the split of %s is to be sorted",
                              split->path);
    }
    if (payload->declared.data) {
        LS_TRY(ls_avro_schema_parse(payload->declared, &slice->arena, &slice->declared, error));
    }
    return ls_hudi_rules_infer(payload->properties, payload->hudi_0, &slice->arena, &slice->rules,
                               error);
}

static ls_status sweep(ls_hudi_slice *slice, const ls_hudi_log_file *log, ls_error *error) {
    const size_t first = slice->sources.count;
    LS_TRY(ls_hudi_log_sweep(&slice->sources, log->path, log->size, error));
    for (size_t i = 0; i < log->append_count; i++) {
        LS_TRY(ls_hudi_log_check_write(&slice->sources, first, log->path, log->appends[i].instant,
                                       log->appends[i].bytes, error));
    }
    return LAKESCAN_OK;
}

static ls_status add_base(ls_hudi_slice *slice, ls_slice path, const char *format,
                          ls_error *error) {
    const ls_hudi_block base = {ls_arena_copy(&slice->arena, path), LS_HUDI_BASE_FILE,
                                .file_format = ls_arena_copy(&slice->arena, ls_slice_of(format))};
    LS_TRY_ALLOCATE(base.path && base.file_format, error);
    return ls_hudi_log_add(&slice->sources, base, error);
}

static ls_status check_blocks(const ls_hudi_slice *slice, bool cdc, ls_error *error) {
    const ls_hudi_block_type data = slice->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD
                                        ? LS_HUDI_HFILE_BLOCK
                                        : LS_HUDI_PARQUET_BLOCK;
    for (size_t i = 0; i < slice->block_count; i++) {
        const ls_hudi_block *block = &slice->sources.blocks[i];
        if (cdc ? block->type != LS_HUDI_CDC_BLOCK
                : block->type != data && block->type != LS_HUDI_AVRO_BLOCK &&
                      block->type != LS_HUDI_DELETE_BLOCK) {
            return LS_HUDI_REFUSE(error, LS_HUDI_BLOCK_FORMAT, "%s has %s", block->path,
                                  block->type == LS_HUDI_HFILE_BLOCK ? "an HFile block"
                                                                     : "a block of a foreign type");
        }
    }
    return LAKESCAN_OK;
}

static ls_status load(ls_hudi_slice *slice, const ls_split *split, ls_error *error) {
    LS_TRY(take_payload(slice, split, error));
    const ls_hudi_payload *payload = slice->payload;
    slice->sources = (ls_hudi_log){slice->runtime, &slice->arena, payload->strict,
                                   .room = ls_hudi_budget(slice->runtime) / 2,
                                   .identity = slice->runtime->context_cache != NULL};
    for (size_t i = 0; i < payload->log_count; i++) {
        LS_TRY(sweep(slice, &payload->logs[i], error));
    }
    LS_TRY(ls_hudi_keep_live_blocks(&slice->sources, payload, error));
    slice->block_count = slice->sources.count;
    LS_TRY(check_blocks(slice, payload->cdc, error));
    if (payload->cdc || payload->log_count == 0 || strcmp(split->path, payload->logs->path) != 0) {
        LS_TRY(add_base(slice, ls_slice_of(split->path), split->file_format, error));
    }
    if (payload->before.data) {
        LS_TRY(add_base(slice, payload->before, split->file_format, error));
    }
    for (size_t i = 0; i < LS_HUDI_CHANGE_COUNT; i++) {
        slice->selections[i].rows = LS_ARENA_NEW(&slice->arena, ls_hudi_rows, slice->sources.count);
        LS_TRY_ALLOCATE(slice->selections[i].rows, error);
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_slice_open(const ls_runtime *runtime, const ls_query *query,
                             const ls_split *split, ls_hudi_slice **slice, ls_error *error) {
    *slice = malloc(sizeof **slice);
    LS_TRY_ALLOCATE(*slice, error);
    **slice =
        (ls_hudi_slice){.references = 1,
                        .runtime = runtime,
                        .query = query,
                        .payload = (const ls_hudi_payload *)ls_payload_retain(split->payload)};
    return load(*slice, split, error);
}

void ls_hudi_slice_release(ls_hudi_slice *slice) {
    if (!slice || atomic_fetch_sub(&slice->references, 1) != 1) {
        return;
    }
    for (size_t i = 0; i < LS_HUDI_CHANGE_COUNT; i++) {
        const ls_hudi_selection *selection = &slice->selections[i];
        for (size_t source = 0; selection->rows && source < slice->sources.count; source++) {
            ls_buffer_release(selection->rows[source].bits);
        }
        ls_buffer_release(selection->pieced);
    }
    ls_buffer_release(slice->pairs);
    ls_hudi_index_free(slice->index);
    ls_hudi_log_free(&slice->sources);
    ls_payload_release(&slice->payload->base);
    ls_arena_free(&slice->arena);
    free(slice);
}

ls_status ls_hudi_slice_open_source(const ls_hudi_slice *slice, const ls_runtime *runtime,
                                    const ls_hudi_block *source, const ls_file_options *options,
                                    ls_file **file, ls_error *error) {
    LS_TRY(ls_hudi_block_open(runtime, source, options, file, error));
    ls_field *stored = &(*file)->schema;
    if (source->type != LS_HUDI_CDC_BLOCK) {
        const ls_hudi_repair repair =
            ls_hudi_repair_timestamps(&slice->declared.fields, stored, *file);
        /* Spark finds these only if Parquet's inner groups have the names that it expects. */
        if (repair == LS_HUDI_REPEATED_REPAIR && source->file_format && slice->payload->as_spark) {
            (*file)->format->close(*file);
            *file = NULL;
            return LS_UNSUPPORTED(error, "%s has mislabelled timestamps in a list or a map",
                                  source->path);
        }
        return LAKESCAN_OK;
    }
    for (size_t i = 0; i < stored->child_count; i++) { /* its images are rows of the table */
        ls_hudi_repair_timestamps(&slice->declared.fields, &stored->children[i], *file);
    }
    return LAKESCAN_OK;
}

/* It outlives the scan that it opens a file for, so it is never freed. */
typedef struct scan_opener {
    ls_opener base;
    const ls_hudi_slice *slice;
    const ls_hudi_scan *scan;
} scan_opener;

static void select_rows(const void *state, int64_t first_row, size_t rows, uint64_t *selection) {
    ls_hudi_rows_select(((const scan_opener *)state)->scan->rows, false, (size_t)first_row, rows,
                        selection);
}

static ls_status open_source(ls_opener *opener, const ls_runtime *runtime,
                             const ls_file_options *options, ls_file **file, ls_row_mask *mask,
                             ls_error *error) {
    const scan_opener *self = (const scan_opener *)opener;
    const ls_hudi_scan *scan = self->scan;
    *mask = (ls_row_mask){.apply = scan->rows ? select_rows : NULL, .state = opener};
    return ls_hudi_slice_open_source(self->slice, runtime, scan->source, options, file, error);
}

ls_status ls_hudi_slice_scan(const ls_hudi_slice *slice, const ls_hudi_scan *scan,
                             ls_status (*visit)(void *state, const ls_array *batch,
                                                ls_error *error),
                             void *state, ls_error *error) {
    scan_opener opener = {{1, open_source, NULL}, slice, scan};
    ls_constant position = {LS_HUDI_POSITION, {.kind = LS_INT64}, .plus_position = true};
    const ls_split split = {.path = scan->source->path,
                            .file_format = "",
                            .size = -1,
                            .length = -1,
                            .rows = -1,
                            .constants = &position,
                            .constant_count = 1,
                            .opener = &opener.base};
    ls_file_request request = {slice->query->shape, &split, .where = scan->where,
                               .filter = scan->filter, .zone = slice->query->zone};
    request.shape.schema = scan->schema;
    request.shape.version = -1;
    return ls_file_scan_each(slice->runtime, &request, visit, state, error);
}

void ls_hudi_prefetch_logs(const ls_runtime *runtime, const ls_split *split,
                           ls_prefetch *prefetch) {
    const ls_hudi_payload *payload = (const ls_hudi_payload *)split->payload;
    for (size_t i = 0; i < LS_MIN(payload->log_count, LS_MOST_PAYLOAD_PREFETCHES); i++) {
        ls_prefetch_add(prefetch, runtime, payload->logs[i].path, -1, LS_NEED_ALL);
    }
}
