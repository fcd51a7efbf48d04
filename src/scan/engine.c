#include "scan/engine.h"

#include <stdlib.h>

#include "column/layout.h"
#include "column/select.h"
#include "expr/evaluate.h"
#include "simd/kernels.h"

struct ls_engine_stream {
    const ls_engine *engine;
    const ls_runtime *runtime;
    const ls_query *query;
    ls_gate gate;
    ls_arena arena;       /* holds the columns and the inputs */
    ls_field columns;     /* what the engine is asked for */
    ls_array **inputs;    /* by the filter's slot; borrowed from the batch under way */
    ls_engine_rows *rows; /* NULL before the first batch */
    ls_evaluator *evaluator;
    ls_buffer *selection; /* two bitmaps: the rows left, and one conjunct's matches */
    ls_buffer *matches;
    int64_t rows_left; /* under the limit */
};

/* The index of the child that `wanted` is a copy or a part of, or the count of children. */
static size_t index_in(const ls_field *parent, const ls_field *wanted) {
    size_t i = 0;
    while (i < parent->child_count && parent->children[i].origin != wanted->origin) {
        i++;
    }
    return i;
}

static bool is_needed(const ls_query *query, const ls_field *column) {
    bool needed = index_in(&query->output, column) < query->output.child_count;
    for (size_t i = 0; query->exact && i < query->filter.column_count; i++) {
        needed |= query->filter.columns[i].path[0]->origin == column->origin;
    }
    return needed;
}

static bool prepare(ls_engine_stream *stream) {
    const ls_query *query = stream->query;
    const ls_field *schema = &query->shape.schema;
    ls_field *columns = &stream->columns;
    *columns = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    columns->children = LS_ARENA_NEW(&stream->arena, ls_field, schema->child_count);
    for (size_t i = 0; columns->children && i < schema->child_count; i++) {
        if (is_needed(query, &schema->children[i])) {
            columns->children[columns->child_count++] = schema->children[i];
        }
    }
    stream->inputs = LS_ARENA_NEW(&stream->arena, ls_array *, query->filter.column_count);
    stream->evaluator = ls_evaluator_create(stream->runtime);
    return columns->children && stream->inputs && stream->evaluator;
}

ls_status ls_engine_stream_create(const ls_engine *engine, const ls_runtime *runtime,
                                  const ls_query *query, ls_gate gate, ls_engine_stream **stream,
                                  ls_error *error) {
    ls_engine_stream *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_engine_stream){engine, runtime, query, gate,
                               .rows_left = query->limit < 0 ? INT64_MAX : query->limit};
    if (!prepare(made)) {
        ls_engine_stream_free(made);
        return LS_OUT_OF_MEMORY(error);
    }
    *stream = made;
    return LAKESCAN_OK;
}

void ls_engine_stream_free(ls_engine_stream *stream) {
    if (!stream) {
        return;
    }
    if (stream->rows) {
        stream->rows->free(stream->rows);
    }
    ls_evaluator_free(stream->evaluator);
    ls_buffer_release(stream->selection);
    ls_buffer_release(stream->matches);
    ls_arena_free(&stream->arena);
    free(stream);
}

/* Leaves the rows that match in `selection`. */
static ls_status select_rows(ls_engine_stream *stream, ls_array *batch, ls_error *error) {
    const ls_filter *filter = &stream->query->filter;
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        const ls_field *field = &stream->columns;
        ls_array *array = batch;
        for (size_t depth = 0; depth < filter->columns[slot].depth; depth++) {
            const size_t index = index_in(field, filter->columns[slot].path[depth]);
            field = &field->children[index];
            array = array->children[index];
        }
        stream->inputs[slot] = array;
    }
    const size_t bytes = ls_bits_bytes(batch->length);
    LS_TRY(ls_buffer_reserve(stream->runtime->account, &stream->selection, bytes, 0, error));
    LS_TRY(ls_buffer_reserve(stream->runtime->account, &stream->matches, bytes, 0, error));
    uint64_t *selection = LS_BUFFER_AS(stream->selection, uint64_t);
    uint64_t *matches = LS_BUFFER_AS(stream->matches, uint64_t);
    ls_bits_fill(selection, batch->length, true);
    for (size_t i = 0; i < filter->conjunct_count; i++) {
        LS_TRY(ls_evaluate(stream->evaluator, &filter->conjuncts[i], stream->inputs, batch->length,
                           matches, error));
        ls_bits_and(selection, matches, batch->length);
    }
    return LAKESCAN_OK;
}

/* The parts of `array`, which holds the field `whole`, that are in its projection `part`. */
static ls_status project(const ls_field *whole, const ls_field *part, const ls_array *array,
                         ls_array **out, ls_error *error) {
    ls_array *made = NULL;
    LS_TRY(ls_array_share(array, part->child_count, &made, error));
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < part->child_count; i++) {
        const size_t index = index_in(whole, &part->children[i]);
        status = project(&whole->children[index], &part->children[i], array->children[index],
                         &made->children[i], error);
    }
    return ls_array_deliver(status, made, out);
}

/* Turns the engine's batch into the query's, which may have no rows. */
static ls_status refine(ls_engine_stream *stream, ls_array **batch, ls_error *error) {
    const ls_runtime *runtime = stream->runtime;
    const ls_query *query = stream->query;
    const bool filters = query->exact && query->filter.conjunct_count > 0 &&
                         (*batch)->child_count == stream->columns.child_count;
    ls_array *next = NULL;
    if (filters) {
        LS_TRY(select_rows(stream, *batch, error));
    }
    LS_TRY(project(&stream->columns, &query->output, *batch, &next, error));
    ls_array_replace(batch, next);
    const uint64_t *selection = filters ? LS_BUFFER_AS(stream->selection, uint64_t) : NULL;
    const size_t kept =
        filters ? runtime->kernels->count_bits(selection, next->length) : next->length;
    if (kept < next->length) {
        LS_TRY(ls_array_filter(runtime, *batch, selection, kept, &next, error));
        ls_array_replace(batch, next);
    }
    if ((int64_t)kept > stream->rows_left) {
        LS_TRY(ls_array_head(runtime, *batch, (size_t)stream->rows_left, &next, error));
        ls_array_replace(batch, next);
    }
    for (size_t i = 0; kept > 0 && i < next->child_count; i++) {
        LS_TRY(
            ls_array_lay_out(runtime, &next->children[i], true, query->layouts, INT32_MAX, error));
    }
    return LAKESCAN_OK;
}

static ls_status find_rows(ls_engine_stream *stream, ls_array **batch, ls_error *error) {
    if (!stream->rows) {
        LS_TRY(stream->engine->read(stream->engine, stream->runtime, stream->query,
                                    &stream->columns, stream->gate, &stream->rows, error));
    }
    do {
        ls_array_replace(batch, NULL);
        LS_TRY(ls_runtime_check(stream->runtime, error));
        LS_TRY(stream->rows->next(stream->rows, batch, error));
        if (*batch) {
            LS_TRY(refine(stream, batch, error));
        }
    } while (*batch && (*batch)->length == 0);
    return LAKESCAN_OK;
}

ls_status ls_engine_stream_next(ls_engine_stream *stream, ls_array **batch, ls_error *error) {
    ls_array *found = NULL;
    *batch = NULL;
    const ls_status status = stream->rows_left > 0 ? find_rows(stream, &found, error) : LAKESCAN_OK;
    if (status == LAKESCAN_OK && found) {
        stream->rows_left -= (int64_t)found->length;
        ls_metrics_add(stream->runtime->metrics, LS_ROWS, (int64_t)found->length);
        ls_metrics_add(stream->runtime->metrics, LS_BATCHES, 1);
    }
    return ls_array_deliver(status, found, batch);
}
