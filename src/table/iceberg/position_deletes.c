#include "table/iceberg/position_deletes.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "column/schema_text.h"
#include "exec/file_scan.h"
#include "table/iceberg/delete_cache.h"

typedef struct deleted_rows {
    ls_slice path;
    int64_t *positions; /* from malloc */
    size_t count;
    size_t capacity;
    bool unsorted;
} deleted_rows;

typedef struct position_deletes {
    ls_arena arena;      /* holds `files` and their paths */
    ls_hash_table table; /* over `files` */
    deleted_rows *files;
} position_deletes;

typedef struct loading {
    const ls_runtime *runtime;
    const ls_iceberg_delete_file *file;
} loading;

static deleted_rows *find(const position_deletes *deletes, ls_slice path) {
    ls_probe probe = ls_hash_table_probe(&deletes->table, ls_hash(path));
    for (size_t item; ls_probe_next(&probe, &item);) {
        if (ls_slice_equal(deletes->files[item].path, path)) {
            return &deletes->files[item];
        }
    }
    return NULL;
}

static deleted_rows *find_or_add(position_deletes *deletes, ls_slice path) {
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

static ls_status list_files(void *state, const char *const **locations, size_t *count,
                            ls_error *error) {
    (void)error;
    *locations = &((const loading *)state)->file->location;
    *count = 1;
    return LAKESCAN_OK;
}

static ls_status read_file(void *set, void *state, size_t index, ls_error *error) {
    const loading *load = state;
    position_deletes *deletes = set;
    ls_file_request request = {{.version = -1, .match = LS_MATCH_ID},
                               .location = load->file[index].location,
                               .file_format = load->file[index].format};
    LS_TRY_ALLOCATE(ls_schema_from_text("file_path@2147483546:string,pos@2147483545:int64",
                                        &deletes->arena, &request.shape.schema),
                    error);
    return ls_file_scan_each(load->runtime, &request, take_batch, deletes, error);
}

static ls_status finish(void *set, size_t *bytes, ls_error *error) {
    const position_deletes *deletes = set;
    (void)error;
    *bytes = ls_arena_bytes(&deletes->arena) + ls_hash_table_bytes(&deletes->table);
    for (size_t i = 0; i < deletes->table.count; i++) {
        const deleted_rows *file = &deletes->files[i];
        if (file->unsorted) {
            qsort(file->positions, file->count, sizeof(int64_t), rising);
        }
        *bytes += file->capacity * sizeof(int64_t);
    }
    return LAKESCAN_OK;
}

static void free_deletes(void *set) {
    position_deletes *deletes = set;
    for (size_t i = 0; i < deletes->table.count; i++) {
        free(deletes->files[i].positions);
    }
    ls_hash_table_free(&deletes->table);
    ls_arena_free(&deletes->arena);
}

ls_status ls_iceberg_positions_load(const ls_runtime *runtime, const ls_iceberg_delete_file *file,
                                    ls_slice data_file, ls_iceberg_rows *rows,
                                    const ls_cached **held, ls_error *error) {
    static const ls_iceberg_set_type TYPE = {sizeof(position_deletes), list_files, read_file,
                                             finish, free_deletes};
    const ls_uint128 name =
        ls_fingerprint(ls_slice_of(file->location), LS_CACHED_POSITION_DELETES) ^
        ls_hash(ls_slice_of(file->format));
    const ls_iceberg_set_request request = {&TYPE, &(loading){runtime, file}, name, file->shared};
    const void *deletes = NULL;
    LS_TRY(ls_iceberg_set_get(runtime, &request, &deletes, held, error));
    const deleted_rows *found = find(deletes, data_file);
    *rows = found ? (ls_iceberg_rows){found->positions, found->count} : (ls_iceberg_rows){0};
    return LAKESCAN_OK;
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
