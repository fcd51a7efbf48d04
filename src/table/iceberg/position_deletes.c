#include "table/iceberg/position_deletes.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "column/sketch.h"
#include "exec/file_scan.h"

typedef struct deleted_rows {
    ls_slice path;
    int64_t *positions; /* from malloc */
    size_t count;
    size_t capacity;
    bool unsorted;
} deleted_rows;

struct ls_iceberg_position_deletes {
    ls_arena arena;      /* holds `files` and their paths */
    ls_hash_table table; /* over `files` */
    deleted_rows *files;
};

static deleted_rows *find(const ls_iceberg_position_deletes *deletes, ls_slice path) {
    ls_probe probe = ls_hash_table_probe(&deletes->table, ls_hash(path));
    for (size_t item; ls_probe_next(&probe, &item);) {
        if (ls_slice_equal(deletes->files[item].path, path)) {
            return &deletes->files[item];
        }
    }
    return NULL;
}

static deleted_rows *find_or_add(ls_iceberg_position_deletes *deletes, ls_slice path) {
    deleted_rows *found = find(deletes, path);
    if (found) {
        return found;
    }
    const size_t count = deletes->table.count;
    deleted_rows *files = ls_arena_grow(&deletes->arena, deletes->files, count, sizeof *files);
    const char *copy = ls_arena_copy(&deletes->arena, path);
    if (!files || !copy || !ls_hash_table_add(&deletes->table, ls_hash(path), count)) {
        return NULL;
    }
    deletes->files = files;
    files[count].path = (ls_slice){copy, path.length};
    return &files[count];
}

static ls_status take_batch(void *state, const ls_array *batch, ls_error *error) {
    deleted_rows *file = NULL;
    if (batch->children[0]->null_count > 0 || batch->children[1]->null_count > 0) {
        return LS_CORRUPT(error, "a position delete has no file_path or no pos");
    }
    for (size_t row = 0; row < batch->length; row++) {
        const ls_slice path = ls_array_bytes(batch->children[0], row);
        const int64_t position = LS_BUFFER_AS(batch->children[1]->values, const int64_t)[row];
        file = file && ls_slice_equal(file->path, path) ? file : find_or_add(state, path);
        LS_TRY_ALLOCATE(file, error);
        if (file->count == file->capacity) {
            const size_t capacity = LS_MAX(2 * file->capacity, 8);
            int64_t *positions = realloc(file->positions, capacity * sizeof position);
            LS_TRY_ALLOCATE(positions, error);
            file->positions = positions;
            file->capacity = capacity;
        }
        file->unsorted |= file->count > 0 && position < file->positions[file->count - 1];
        file->positions[file->count++] = position;
    }
    return LAKESCAN_OK;
}

static int rising(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

ls_status ls_iceberg_position_deletes_load(const ls_runtime *runtime, const char *location,
                                           const char *format,
                                           ls_iceberg_position_deletes **deletes, ls_error *error) {
    ls_file_request request = {
        {.version = -1, .match = LS_MATCH_ID}, .location = location, .file_format = format};
    ls_iceberg_position_deletes *made = *deletes = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made && ls_schema_sketch("file_path@2147483546:string,pos@2147483545:int64",
                                             &made->arena, &request.shape.schema),
                    error);
    LS_TRY(ls_file_scan_each(runtime, &request, take_batch, made, error));
    for (size_t i = 0; i < made->table.count; i++) {
        if (made->files[i].unsorted) {
            qsort(made->files[i].positions, made->files[i].count, sizeof(int64_t), rising);
        }
    }
    return LAKESCAN_OK;
}

void ls_iceberg_position_deletes_free(ls_iceberg_position_deletes *deletes) {
    if (!deletes) {
        return;
    }
    for (size_t i = 0; i < deletes->table.count; i++) {
        free(deletes->files[i].positions);
    }
    ls_hash_table_free(&deletes->table);
    ls_arena_free(&deletes->arena);
    free(deletes);
}

ls_iceberg_rows ls_iceberg_positions_of(const ls_iceberg_position_deletes *deletes, ls_slice path) {
    const deleted_rows *file = find(deletes, path);
    return file ? (ls_iceberg_rows){file->positions, file->count} : (ls_iceberg_rows){0};
}

size_t ls_iceberg_rows_rank(ls_iceberg_rows rows, int64_t position) {
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (rows.positions[middle] < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
