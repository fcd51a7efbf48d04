#include "table/folder/inspect.h"

#include <stdlib.h>

#include "base/stream_cache.h"
#include "exec/parallel_map.h"
#include "file/footer_cache.h"
#include "table/folder/merge.h"
#include "table/folder/partitions.h"

enum { FILES_PER_ITEM = 8, REMOTE_ITEMS_AT_ONCE = 8, FILES_AHEAD = 256 };

typedef struct files_item {
    ls_map_item base;
    ls_folder_file *const *files;
    size_t count;
    ls_prefetch held;
} files_item;

typedef struct inspector {
    ls_runtime runtime;
    ls_folder_table *table;
    files_item *items;
    size_t count;
    size_t fed;
    size_t asked; /* the items whose requests are under way */
    ls_parallel_map map;
    _Atomic(const ls_file_format *) format; /* of the file that was opened last */
    ls_mutex mutex;                         /* shares the table's schemas and arena among threads */
} inspector;

void ls_folder_prefetch_file(const ls_runtime *runtime, const char *location, int64_t size,
                             ls_prefetch *held) {
    const ls_file_format *format = ls_file_format_by_extension(location);
    const bool header = format && format->footerless;
    const int64_t wanted = header && size > LS_SMALL_FILE ? LS_TAIL_BYTES : size;
    if (!ls_prefetch_keep(runtime, location, wanted, header ? LS_NEED_ALL : LS_NEED_END)) {
        ls_prefetch_add(held, runtime, location, wanted, header ? LS_NEED_ALL : LS_NEED_FOOTER);
    }
}

static ls_status find_schema(ls_folder_table *table, const ls_file *file, ls_uint128 fingerprint,
                             ls_folder_schema **schema, ls_error *error) {
    ls_probe probe = ls_hash_table_probe(&table->schema_index, (uint64_t)fingerprint);
    for (size_t i; ls_probe_next(&probe, &i);) {
        if (table->schemas[i]->fingerprint == fingerprint) {
            *schema = table->schemas[i];
            return LAKESCAN_OK;
        }
    }
    ls_arena *arena = &table->base.arena;
    const size_t count = table->schema_index.count;
    ls_folder_schema *made = LS_ARENA_NEW(arena, ls_folder_schema, 1);
    ls_folder_schema **schemas = ls_arena_grow(arena, table->schemas, count, sizeof made);
    LS_TRY_ALLOCATE(made && schemas && ls_file_table_schema(file, arena, &made->fields) &&
                        ls_hash_table_add(&table->schema_index, (uint64_t)fingerprint, count),
                    error);
    made->fingerprint = fingerprint;
    table->schemas = schemas;
    *schema = schemas[count] = made;
    return LAKESCAN_OK;
}

static ls_status take_schema(inspector *self, const ls_file *opened, ls_folder_file *file,
                             ls_error *error) {
    LS_TRY(ls_folder_check_values(file->values, opened, error));
    const ls_uint128 fingerprint = ls_schema_fingerprint(&opened->schema);
    ls_mutex_lock(&self->mutex);
    const ls_status status = find_schema(self->table, opened, fingerprint, &file->schema, error);
    ls_mutex_unlock(&self->mutex);
    return status;
}

/* A file without an extension is most likely in the format of the one before. Trying that first
 * spares a remote file the request for its magic bytes. */
static ls_status open_file(inspector *self, const char *location, ls_file **file, ls_error *error) {
    const ls_file_options options = {.rebase = true, .bare = !self->table->entry, .glance = true};
    const ls_file_format *likely = self->format;
    if (ls_file_format_by_extension(location)) {
        return ls_file_open(&self->runtime, location, &options, file, error);
    }
    ls_status status = likely->open(&self->runtime, location, &options, file, error);
    if (status != LAKESCAN_CORRUPT) {
        return status;
    }
    const ls_error refusal = *error;
    const ls_file_format *format = NULL;
    ls_source source;
    LS_TRY(ls_source_open(&self->runtime, location, &source, error));
    status = ls_file_format_by_magic(&source, &format, error);
    ls_source_close(&source);
    LS_TRY(status);
    if (!format) {
        return LS_FAIL(error, LAKESCAN_NOT_A_TABLE,
                       "%s is not a table: %s is not a Parquet, ORC or Avro file. A glob can leave "
                       "it out",
                       self->table->base.location, location);
    }
    if (format == likely) {
        *error = refusal;
        return LAKESCAN_CORRUPT;
    }
    self->format = format;
    return format->open(&self->runtime, location, &options, file, error);
}

static bool has_name(const ls_field *fields, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (ls_slice_equal_ignoring_case(ls_slice_of(fields[i].name), ls_slice_of(name))) {
            return true;
        }
    }
    return false;
}

/* A catalog keeps no trace of a renaming. By position the column has values, and by name none. */
static ls_status check_not_renamed(const ls_catalog_entry *entry, const ls_file *file,
                                   ls_error *error) {
    const ls_field *stored = file->schema.children;
    const size_t count =
        LS_MIN(file->schema.child_count, entry->column_count - entry->partition_column_count);
    if (!entry->orc_may_go_by_position || strcmp(file->format->name, "orc") != 0) {
        return LAKESCAN_OK;
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = entry->columns[i].name;
        if (!has_name(&stored[i], 1, name) &&
            !ls_slice_starts_with(ls_slice_of(stored[i].name), "_col") &&
            !has_name(stored, file->schema.child_count, name) &&
            !has_name(entry->columns, entry->column_count, stored[i].name)) {
            return LS_UNSUPPORTED(
                error,
                "it has the column %s where the catalog has %s, which may be a "
                "new name for it; if it is not, give the table the SerDe parameter "
                "orc.column.index.access=false",
                stored[i].name, name);
        }
    }
    return LAKESCAN_OK;
}

static ls_status inspect_file(inspector *self, ls_folder_file *file, ls_error *error) {
    ls_file *opened = NULL;
    LS_TRY(open_file(self, file->location, &opened, error));
    const ls_status status = self->table->entry
                                 ? check_not_renamed(self->table->entry, opened, error)
                                 : take_schema(self, opened, file, error);
    file->format = opened->format;
    file->size = opened->source.size;
    file->rows = opened->rows;
    file->inspected = status == LAKESCAN_OK;
    opened->format->close(opened);
    return ls_file_blame(status, file->location, error);
}

static ls_status inspect_item(void *state, ls_map_item *base, ls_error *error) {
    const files_item *item = (const files_item *)base;
    for (size_t i = 0; i < item->count; i++) {
        if (!item->files[i]->inspected) {
            LS_TRY(inspect_file(state, item->files[i], error));
        }
    }
    return LAKESCAN_OK;
}

/* Requests run ahead of the map's waves, so that the store is never idle between two. */
static void ask_ahead(inspector *self) {
    const size_t end = LS_MIN(self->fed + FILES_AHEAD / FILES_PER_ITEM, self->count);
    for (; self->asked < end && (self->asked < self->fed || ls_store_has_room(&self->runtime));
         self->asked++) {
        files_item *item = &self->items[self->asked];
        for (size_t i = 0; i < item->count; i++) {
            const ls_folder_file *file = item->files[i];
            if (!file->inspected) {
                ls_folder_prefetch_file(&self->runtime, file->location, file->size, &item->held);
            }
        }
    }
}

static ls_status feed(void *state, ls_error *error) {
    inspector *self = state;
    (void)error;
    if (self->fed < self->count) {
        ls_parallel_map_add(&self->map, &self->items[self->fed++].base);
        ask_ahead(self);
    }
    return LAKESCAN_OK;
}

static void free_item(ls_map_item *item) {
    ls_prefetch_free(&((files_item *)item)->held);
}

static ls_status run(inspector *self, bool remote, ls_error *error) {
    const size_t width = remote ? REMOTE_ITEMS_AT_ONCE : LS_WIDEST_WAVE;
    self->map = (ls_parallel_map){&self->runtime, self,  feed,           inspect_item,
                                  free_item,      width, .widest = width};
    ls_map_item *item = NULL;
    ls_status status;
    do {
        status = ls_parallel_map_next(&self->map, &item, error);
    } while (item);
    ls_parallel_map_free(&self->map);
    for (size_t i = self->fed; i < self->asked; i++) {
        free_item(&self->items[i].base);
    }
    return status;
}

ls_status ls_folder_inspect(const ls_runtime *runtime, ls_folder_table *table,
                            ls_folder_file *const *files, size_t count, ls_error *error) {
    if (count == 0) {
        return LAKESCAN_OK;
    }
    /* A few large files are shared among the threads too. */
    const size_t each = LS_MIN(count / LS_WIDEST_WAVE + 1, FILES_PER_ITEM);
    inspector self = {*runtime, table, .count = (count + each - 1) / each};
    const ls_file_format *usual = NULL;
    LS_TRY(ls_file_format_find("parquet", &usual, error));
    self.format = usual;
    self.items = calloc(self.count, sizeof *self.items);
    LS_TRY_ALLOCATE(self.items, error);
    for (size_t i = 0; i < self.count; i++) {
        self.items[i] = (files_item){.files = files + i * each, LS_MIN(each, count - i * each)};
    }
    /* As in a stream, only the footers that are worth it go to the context's cache. */
    ls_stream_cache footers;
    ls_stream_cache_start(&footers);
    self.runtime.stream_cache = runtime->stream_cache ? runtime->stream_cache : &footers;
    self.runtime.decode_metrics = NULL;
    self.runtime.warn = NULL; /* reading a file gives its warnings */
    ls_mutex_start(&self.mutex);
    const ls_status status = run(&self, ls_store_is_remote(runtime, files[0]->location), error);
    ls_mutex_free(&self.mutex);
    ls_stream_cache_free(&footers);
    free(self.items);
    return status;
}
