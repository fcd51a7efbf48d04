#include "scan/file_block.h"

#include <stdlib.h>

enum { ALIGNMENT = 16, SMALL_BLOCK = 2 << 10, LARGEST_STEP = 32 << 10 };

ls_status ls_file_statistics_start(ls_file_statistics *statistics, const ls_filter *filter,
                                   bool with_details, ls_error *error) {
    const size_t count = filter->column_count + 1;
    *statistics = (ls_file_statistics){
        filter, malloc(count * sizeof(ls_bounds)),
        .details = with_details ? calloc(count, sizeof(ls_column_detail)) : NULL};
    LS_TRY_ALLOCATE(statistics->bounds && (statistics->details || !with_details), error);
    ls_file_statistics_clear(statistics);
    return LAKESCAN_OK;
}

void ls_file_statistics_clear(ls_file_statistics *statistics) {
    ls_arena_reset(&statistics->scratch);
    statistics->rows = statistics->deleted_rows = -1;
    for (size_t slot = 0; slot < statistics->filter->column_count; slot++) {
        statistics->bounds[slot] = ls_bounds_unknown();
        if (statistics->details) {
            statistics->details[slot] = (ls_column_detail){.nulls = -1};
        }
    }
}

void ls_file_statistics_free(ls_file_statistics *statistics) {
    free(statistics->bounds);
    free(statistics->details);
    ls_arena_free(&statistics->scratch);
    ls_json_parser_free(statistics->parser);
}

ls_status ls_file_block_need(const struct ls_table *table, ls_record_reader read,
                             ls_file_block **block, ls_error *error) {
    if (!*block) {
        *block = malloc(sizeof **block);
        LS_TRY_ALLOCATE(*block, error);
        **block = (ls_file_block){1, table, read, .bytes = sizeof **block};
    }
    return LAKESCAN_OK;
}

ls_status ls_file_block_extend(ls_file_block **block, ls_error *error) {
    ls_file_block *made = NULL;
    LS_TRY(ls_file_block_need((*block)->table, (*block)->read, &made, error));
    made->older = *block;
    made->bytes += (*block)->bytes;
    *block = made;
    return LAKESCAN_OK;
}

ls_file_block *ls_file_block_retain(ls_file_block *block) {
    if (block) {
        block->references++;
    }
    return block;
}

static void free_block(ls_file_block *block) {
    if (block->extra) {
        block->free_extra(block->extra);
    }
    for (size_t i = 0; i < block->array_count; i++) {
        ls_array_release(block->arrays[i]);
    }
    while (block->memory) {
        ls_buffer *older = *LS_BUFFER_AS(block->memory, ls_buffer *);
        ls_buffer_release(block->memory);
        block->memory = older;
    }
    ls_arena_free(&block->arena);
    free(block);
}

void ls_file_block_release(ls_file_block *block) {
    while (block && atomic_fetch_sub(&block->references, 1) == 1) {
        ls_file_block *older = block->older;
        free_block(block);
        block = older;
    }
}

/* From the pool and not from an arena, since its fresh pages are much cheaper. */
ls_status ls_file_block_allocate(ls_file_block *block, const ls_runtime *runtime, size_t size,
                                 void **room, ls_error *error) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!block->memory || block->memory->capacity - block->used < size) {
        ls_buffer *made = NULL;
        const size_t own = block->bytes - (block->older ? block->older->bytes : 0);
        const size_t step = own < SMALL_BLOCK ? 0 : LS_MIN(own, LARGEST_STEP);
        LS_TRY(ls_buffer_create(runtime->account, LS_MAX(ALIGNMENT + size, step), &made, error));
        ls_buffer_leave_budget(made);
        *LS_BUFFER_AS(made, ls_buffer *) = block->memory;
        block->memory = made;
        block->used = ALIGNMENT;
        block->bytes += made->capacity + sizeof *made + LS_PADDING;
    }
    *room = block->memory->data + block->used;
    block->used += size;
    return LAKESCAN_OK;
}

static size_t leave_budget(const ls_array *array) {
    ls_buffer *const buffers[] = {array->validity, array->offsets, array->values};
    size_t bytes = sizeof *array + (array->dictionary ? leave_budget(array->dictionary) : 0);
    for (size_t i = 0; i < LS_COUNT(buffers); i++) {
        ls_buffer_leave_budget(buffers[i]);
        bytes += buffers[i] ? buffers[i]->capacity + sizeof(ls_buffer) + LS_PADDING : 0;
    }
    for (size_t i = 0; i < array->child_count; i++) {
        bytes += array->children[i] ? leave_budget(array->children[i]) : 0;
    }
    return bytes;
}

ls_status ls_file_block_hold(ls_file_block *block, ls_array *array, ls_error *error) {
    ls_array **arrays =
        ls_arena_grow(&block->arena, block->arrays, block->array_count, sizeof(ls_array *));
    LS_TRY_ALLOCATE(arrays, error);
    block->arrays = arrays;
    arrays[block->array_count++] = ls_array_retain(array);
    block->bytes += leave_budget(array);
    return LAKESCAN_OK;
}
