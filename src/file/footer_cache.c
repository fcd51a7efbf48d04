#include "file/footer_cache.h"

#include <stdlib.h>

#include "base/stream_cache.h"

typedef struct footer {
    const ls_footer_parser *parser;
    _Alignas(ls_file) char file[]; /* the format's own struct */
} footer;

typedef struct request {
    ls_file *file;
    const ls_footer_parser *parser;
} request;

static void free_contents(ls_file *file, const ls_footer_parser *parser) {
    const ls_footer_buffers buffers = parser->buffers(file);
    for (size_t i = 0; i < LS_COUNT(buffers.items); i++) {
        ls_buffer_release(buffers.items[i]);
    }
    ls_arena_free(&file->arena);
}

static void free_footer(void *value) {
    footer *self = value;
    free_contents((ls_file *)(void *)self->file, self->parser);
    free(self);
}

static ls_status load(void *state, ls_cached *made, ls_error *error) {
    ls_file *file = ((request *)state)->file;
    const ls_footer_parser *parser = ((request *)state)->parser;
    footer *self = calloc(1, sizeof *self + parser->size);
    LS_TRY_ALLOCATE(self, error);
    self->parser = parser;
    *made = (ls_cached){self, free_footer, .bytes = sizeof *self + parser->size};
    ls_file *parsed = (ls_file *)(void *)self->file;
    *parsed = (ls_file){file->format, file->runtime, .source = file->source};
    const ls_status status = parser->parse(parsed, error);
    file->source = parsed->source;
    parsed->source = (ls_source){0};
    parsed->runtime = NULL;
    LS_TRY(status);
    const ls_footer_buffers buffers = parser->buffers(parsed);
    for (size_t i = 0; i < LS_COUNT(buffers.items); i++) {
        ls_buffer_leave_budget(buffers.items[i]);
        made->bytes += buffers.items[i] ? buffers.items[i]->capacity : 0;
    }
    made->bytes += ls_arena_bytes(&parsed->arena);
    ls_stream_cache_count_added(file->runtime->stream_cache, made->bytes);
    return LAKESCAN_OK;
}

/* Readers correct the types of fields: Hudi those that were mislabelled, ORC its timestamps. */
static bool copy_children(ls_field *field, ls_arena *arena) {
    if (field->child_count == 0) {
        return true;
    }
    ls_field *children = LS_ARENA_NEW(arena, ls_field, field->child_count);
    if (!children) {
        return false;
    }
    field->children = memcpy(children, field->children, field->child_count * sizeof *children);
    bool copied = true;
    for (size_t i = 0; copied && i < field->child_count; i++) {
        copied = copy_children(&children[i], arena);
    }
    return copied;
}

static ls_status adopt(ls_file *file, const footer *shared, ls_error *error) {
    const ls_file own = *file;
    memcpy(file, shared->file, shared->parser->size);
    assert(file->format == own.format && !file->runtime && !file->source.open);
    file->runtime = own.runtime;
    file->source = own.source;
    file->arena = own.arena;
    const ls_footer_buffers buffers = shared->parser->buffers(file);
    for (size_t i = 0; i < LS_COUNT(buffers.items); i++) {
        ls_buffer_retain(buffers.items[i]);
    }
    LS_TRY_ALLOCATE(copy_children(&file->schema, &file->arena), error);
    /* One read still serves all of a small file. */
    if (file->source.size <= LS_TAIL_BYTES) {
        LS_TRY(ls_source_fetch_tail(&file->source, LS_TAIL_BYTES, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_footer_load(ls_file *file, const ls_footer_parser *parser, const ls_cached **cached,
                         ls_error *error) {
    const ls_runtime *runtime = file->runtime;
    const ls_context_cache_interface *cache = runtime->context_cache;
    const ls_uint128 identity = cache ? ls_source_identity(&file->source) : 0;
    const ls_cached *found = NULL;
    if (identity) {
        const ls_uint128 key =
            identity ^ ls_fingerprint(ls_slice_of(file->format->name), LS_CACHED_FOOTER);
        if (ls_stream_cache_may_add(runtime->stream_cache)) {
            LS_TRY(cache->get(runtime, key, load, &(request){file, parser}, &found, error));
        } else {
            found = cache->find(runtime, key);
        }
    }
    const ls_status status = found ? adopt(file, found->value, error) : parser->parse(file, error);
    *cached = found; /* only now, since it may lie in what was copied over */
    return status;
}

void ls_footer_close(ls_file *file, const ls_footer_parser *parser, const ls_cached *cached) {
    ls_source_close(&file->source);
    free_contents(file, parser);
    if (cached) {
        file->runtime->context_cache->release(cached);
    }
    free(file);
}
