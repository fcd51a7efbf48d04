#include "table/hudi/merge_cache.h"

#include <stdlib.h>

#include "base/stream_cache.h"
#include "exec/context_cache.h"
#include "scan/schema_json.h"

typedef struct merged_source {
    int64_t rows;
    ls_slice runs;
    ls_slice selected;
} merged_source;

typedef struct merged {
    ls_arena arena;
    merged_source *sources;
    ls_slice pieced;
    ls_slice pairs;
} merged;

ls_status ls_hudi_merge_key(const ls_hudi_slice *slice, ls_uint128 *key, ls_error *error) {
    const ls_query *query = slice->query;
    ls_uint128 files = slice->sources.identity;
    *key = 0;
    if (!files || slice->block_count == 0 || slice->payload->change.data) {
        return LAKESCAN_OK;
    }
    if (ls_hudi_slice_has_base(slice)) {
        ls_source base;
        LS_TRY(ls_source_open(slice->runtime, slice->sources.blocks[slice->block_count].path, &base,
                              error));
        files = ls_source_join_identity(&base, files);
        ls_source_close(&base);
    }
    ls_text text = {0};
    ls_text_append(&text, &files, sizeof files);
    ls_text_format(&text, "%d %s", query->shape.rebase, ls_query_zone_key(query));
    slice->payload->base.write(&slice->payload->base, &text);
    ls_field_write_json(&query->shape.schema, &text);
    *key = files ? ls_fingerprint(ls_text_slice(&text), LS_CACHED_HUDI_MERGE) : 0;
    const ls_status status = ls_text_check(&text, error);
    ls_text_free(&text);
    return status;
}

static bool copy(ls_arena *arena, const void *data, size_t length, ls_slice *out) {
    *out = (ls_slice){data, length};
    out->data = length > 0 ? ls_arena_copy(arena, *out) : NULL;
    return length == 0 || out->data;
}

static const void *data_of(const ls_buffer *buffer) {
    return buffer ? buffer->data : NULL;
}

static bool fill(merged *value, const ls_hudi_slice *slice) {
    const ls_hudi_selection *selection = &slice->selections[LS_HUDI_INSERT];
    ls_arena *arena = &value->arena;
    value->sources = LS_ARENA_NEW(arena, merged_source, slice->sources.count);
    bool whole =
        value->sources &&
        copy(arena, data_of(selection->pieced), selection->pieced_count * sizeof(ls_hudi_origin),
             &value->pieced) &&
        copy(arena, data_of(slice->pairs), slice->pair_count * sizeof(ls_hudi_pair), &value->pairs);
    for (size_t i = 0; whole && i < slice->sources.count; i++) {
        const ls_hudi_block *block = &slice->sources.blocks[i];
        const ls_hudi_rows *rows = &selection->rows[i];
        merged_source *source = &value->sources[i];
        source->rows = block->rows;
        whole = copy(arena, block->runs, block->run_count * sizeof *block->runs, &source->runs) &&
                copy(arena, data_of(rows->bits), rows->limit / 8, &source->selected);
    }
    return whole;
}

static void free_merged(void *value) {
    ls_arena_free(&((merged *)value)->arena);
    free(value);
}

ls_status ls_hudi_merge_keep(const ls_hudi_slice *slice, ls_uint128 key, ls_error *error) {
    const ls_runtime *runtime = slice->runtime;
    if (!key || !ls_stream_cache_may_add(runtime->stream_cache)) {
        return LAKESCAN_OK;
    }
    merged *value = calloc(1, sizeof *value);
    LS_TRY_ALLOCATE(value, error);
    if (!fill(value, slice)) {
        free_merged(value);
        return LS_OUT_OF_MEMORY(error);
    }
    const ls_cached made = {value, free_merged,
                            .bytes = sizeof *value + ls_arena_bytes(&value->arena)};
    ls_stream_cache_count_added(runtime->stream_cache, made.bytes);
    ls_cached_release(ls_context_cache_put(runtime, key, made));
    return LAKESCAN_OK;
}

static ls_status restore_buffer(const ls_runtime *runtime, ls_slice bytes, ls_buffer **buffer,
                                ls_error *error) {
    if (bytes.length > 0) {
        LS_TRY(ls_buffer_reserve(runtime->account, buffer, bytes.length, 0, error));
        memcpy((*buffer)->data, bytes.data, bytes.length);
    }
    return LAKESCAN_OK;
}

static ls_status restore(ls_hudi_slice *slice, const merged *value, ls_error *error) {
    ls_hudi_selection *selection = &slice->selections[LS_HUDI_INSERT];
    for (size_t i = 0; i < slice->sources.count; i++) {
        const merged_source *source = &value->sources[i];
        ls_hudi_block *block = &slice->sources.blocks[i];
        block->rows = source->rows;
        block->run_count = source->runs.length / sizeof *block->runs;
        if (block->run_count > 0) {
            block->runs = LS_ARENA_NEW(&slice->arena, ls_avro_run, block->run_count);
            LS_TRY_ALLOCATE(block->runs, error);
            memcpy(block->runs, source->runs.data, source->runs.length);
        }
        LS_TRY(restore_buffer(slice->runtime, source->selected, &selection->rows[i].bits, error));
        selection->rows[i].limit = source->selected.length * 8;
    }
    selection->pieced_count = value->pieced.length / sizeof(ls_hudi_origin);
    slice->pair_count = value->pairs.length / sizeof(ls_hudi_pair);
    LS_TRY(restore_buffer(slice->runtime, value->pieced, &selection->pieced, error));
    return restore_buffer(slice->runtime, value->pairs, &slice->pairs, error);
}

ls_status ls_hudi_merge_restore(ls_hudi_slice *slice, ls_uint128 key, bool *found,
                                ls_error *error) {
    const ls_cached *cached = key ? ls_context_cache_find(slice->runtime, key) : NULL;
    const ls_status status = cached ? restore(slice, cached->value, error) : LAKESCAN_OK;
    *found = cached != NULL;
    ls_cached_release(cached);
    return status;
}
