#include "table/folder/listing.h"

#include "exec/parallel_map.h"
#include "store/address.h"
#include "table/folder/glob.h"
#include "table/folder/guard.h"
#include "table/folder/inspect.h"
#include "table/folder/partitions.h"
#include "table/folder/stream_log.h"

typedef struct folder_item {
    ls_map_item base;
    ls_folder *folder;
    ls_arena arena; /* holds its listing */
    ls_listing listing;
    ls_stream_log *committed; /* if it has such a log itself */
    int64_t file_size;        /* if it has turned out to be a file; else -1 */
    bool linked;              /* it is a symbolic link, which may lead into a table */
} folder_item;

typedef struct lister {
    const ls_runtime *runtime;
    ls_folder_table *table;
    folder_item items[LS_FOLDERS_AT_ONCE];
    size_t count;
    size_t fed;
    ls_parallel_map map;
} lister;

/* Markers, and what writers have not finished. An underscore may also start a partition's key. */
static bool is_hidden(const ls_entry *entry) {
    static const char *const ENDINGS[] = {"$folder$", ".crc", ".tmp", ".inprogress", "._COPYING_"};
    const ls_slice name = ls_slice_of(entry->name);
    if (entry->folder && strchr(entry->name, '=')) {
        return *entry->name == '.' || ls_slice_starts_with(name, "_tmp.");
    }
    bool hidden = *entry->name == '.' || *entry->name == '_';
    for (size_t i = 0; i < LS_COUNT(ENDINGS); i++) {
        hidden |= ls_slice_ends_with(name, ENDINGS[i]);
    }
    return hidden;
}

/* `*glob` is what is left to match inside it. An empty file that is named like data is no marker,
 * but what a failed write has left. A disk gives a broken link neither a size nor a time. */
static bool is_wanted(const ls_runtime *runtime, const ls_folder *folder, const ls_entry *entry,
                      ls_glob *glob) {
    *glob = folder->glob;
    if (!entry->folder && entry->size == 0 && (entry->modified || runtime->io) &&
        !ls_file_format_by_extension(entry->name)) {
        return false;
    }
    if (!glob->next) {
        return !is_hidden(entry) && (entry->folder || !folder->committed ||
                                     ls_stream_log_has(folder->committed, entry->name));
    }
    *glob = ls_glob_enter(*glob, entry->name, is_hidden(entry));
    return entry->folder ? glob->next != 0 : ls_glob_is_matched(*glob);
}

/* A disk is asked for a folder first, and a cloud for a file, which is the likelier there. Some
 * writers mark a folder in a cloud by an empty file of its name. */
static ls_status try_as_file(const ls_runtime *runtime, folder_item *item, ls_error *error) {
    const char *location = item->folder->location;
    const bool remote = ls_store_is_remote(runtime, location);
    const bool cloud = remote && ls_address_of(location).kind != LS_STORE_WEB;
    if (!remote && (!runtime->io || runtime->io->list)) {
        const ls_status status = ls_store_check_folder(runtime, location, error);
        if (status != LAKESCAN_NOT_FOUND) {
            return status;
        }
    }
    ls_source source;
    const ls_status status = ls_source_open(runtime, location, &source, error);
    if (status == LAKESCAN_OK && (source.size > 0 || !cloud)) {
        item->file_size = source.size;
    }
    ls_source_close(&source);
    return status == LAKESCAN_NOT_FOUND && cloud ? LAKESCAN_OK : status;
}

/* A location that is no folder may be a file. A catalog may also name one before it is written. */
static ls_status try_missing_root(const lister *self, folder_item *item, ls_error *error) {
    const ls_status status = try_as_file(self->runtime, item, error);
    if (item->file_size >= 0 || (status != LAKESCAN_OK && status != LAKESCAN_NOT_FOUND)) {
        return status;
    }
    /* Hadoop's globs have braces too, and ours don't. */
    return self->table->entry && !strchr(item->folder->location, '{')
               ? LAKESCAN_OK
               : LS_FAIL(error, LAKESCAN_NOT_FOUND, "%s: no such file or folder",
                         item->folder->location);
}

static ls_status list_one(void *state, ls_map_item *base, ls_error *error) {
    const lister *self = state;
    folder_item *item = (folder_item *)base;
    const ls_folder *folder = item->folder;
    if (folder->maybe_file) {
        LS_TRY(try_as_file(self->runtime, item, error));
    }
    if (item->file_size >= 0) {
        return LAKESCAN_OK;
    }
    const ls_status status = ls_store_list(self->runtime, folder->location, "", true, &item->arena,
                                           &item->listing, error);
    /* A store lists a missing folder as empty, so its 404 says that the bucket is missing. */
    if (status == LAKESCAN_NOT_FOUND && folder->depth == 0 && !folder->glob.next &&
        !folder->maybe_file && !ls_store_replied(error, 404)) {
        return try_missing_root(self, item, error);
    }
    LS_TRY(status);
    if (folder->glob.next) {
        return LAKESCAN_OK;
    }
    item->linked = ls_folder_is_link(self->runtime, folder->location);
    LS_TRY(ls_folder_guard_listing(self->runtime, self->table, folder->location, item->listing,
                                   error));
    LS_TRY(ls_stream_log_read(self->runtime, folder->location, item->listing, &item->arena,
                              &item->committed, error));
    /* The log may have a batch that came after the listing. */
    return item->committed ? ls_store_list(self->runtime, folder->location, "", true, &item->arena,
                                           &item->listing, error)
                           : LAKESCAN_OK;
}

static const char *join(ls_arena *arena, const char *folder, const char *name) {
    const ls_slice before = {folder, strlen(folder) - (strcmp(folder, "/") == 0)};
    const size_t after = strlen(name) + 1;
    char *location = ls_arena_allocate(arena, before.length + 1 + after, 1);
    if (location) {
        memcpy(location, before.data, before.length);
        location[before.length] = '/';
        memcpy(location + before.length + 1, name, after);
    }
    return location;
}

static ls_status add_child(ls_folder_table *table, ls_folder *folder, const char *name,
                           ls_glob glob, ls_error *error) {
    const char *location = join(&table->base.arena, folder->location, name);
    LS_TRY_ALLOCATE(location, error);
    if (folder->depth == LS_DEEPEST_FOLDER) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "folders are nested deeper than the limit of %d, perhaps by a symbolic link "
                       "that loops: %s",
                       LS_DEEPEST_FOLDER, location);
    }
    ls_folder *child = &folder->children[folder->child_count++];
    *child = (ls_folder){location, folder->values, glob, .committed = folder->committed,
                         .depth = folder->depth + 1};
    return ls_folder_add_named_value(table, ls_slice_of(name), location, &child->values, error);
}

static ls_status add_entries(const lister *self, ls_folder *folder, ls_listing listing,
                             ls_error *error) {
    ls_arena *arena = &self->table->base.arena;
    size_t folders = 0;
    for (size_t i = 0; i < listing.count; i++) {
        folders += listing.entries[i].folder;
    }
    folder->children = LS_ARENA_NEW(arena, ls_folder, folders);
    folder->files = LS_ARENA_NEW(arena, ls_folder_file, listing.count - folders);
    folder->child_count = folder->file_count = 0;
    LS_TRY_ALLOCATE(folder->children && folder->files, error);
    for (size_t i = 0; i < listing.count; i++) {
        const ls_entry *entry = &listing.entries[i];
        ls_glob glob;
        if (!is_wanted(self->runtime, folder, entry, &glob)) {
            continue;
        }
        if (entry->folder) {
            LS_TRY(add_child(self->table, folder, entry->name, glob, error));
        } else {
            const char *location = join(arena, folder->location, entry->name);
            LS_TRY_ALLOCATE(location, error);
            folder->files[folder->file_count++] = (ls_folder_file){
                location, folder->values, entry->size, .modified = entry->modified};
        }
    }
    return LAKESCAN_OK;
}

static ls_status add_itself(ls_folder_table *table, ls_folder *folder, int64_t size,
                            ls_error *error) {
    folder->files = LS_ARENA_NEW(&table->base.arena, ls_folder_file, 1);
    LS_TRY_ALLOCATE(folder->files, error);
    *folder->files = (ls_folder_file){folder->location, folder->values, .size = size};
    folder->file_count = 1;
    return LAKESCAN_OK;
}

static ls_status take(const lister *self, const folder_item *item, ls_error *error) {
    ls_folder *folder = item->folder;
    if (item->file_size >= 0) {
        LS_TRY(add_itself(self->table, folder, item->file_size, error));
    } else {
        if (folder->checks_above || item->linked) {
            LS_TRY(
                ls_folder_guard_above(self->runtime, self->table, folder->location, false, error));
        }
        if (item->committed) {
            folder->committed = ls_stream_log_copy(item->committed, &self->table->base.arena);
            LS_TRY_ALLOCATE(folder->committed, error);
        }
        LS_TRY(add_entries(self, folder, item->listing, error));
    }
    folder->listed = true;
    return LAKESCAN_OK;
}

static ls_status feed(void *state, ls_error *error) {
    lister *self = state;
    (void)error;
    if (self->fed < self->count) {
        ls_parallel_map_add(&self->map, &self->items[self->fed++].base);
    }
    return LAKESCAN_OK;
}

static void free_item(ls_map_item *item) {
    ls_arena_free(&((folder_item *)item)->arena);
}

ls_status ls_folder_list(const ls_runtime *runtime, ls_folder_table *table,
                         ls_folder *const *folders, size_t count, ls_error *error) {
    assert(count <= LS_FOLDERS_AT_ONCE);
    lister self = {runtime, table, .count = 0};
    ls_prefetch held = {0};
    for (size_t i = 0; i < count; i++) {
        if (folders[i]->listed) {
            continue;
        }
        self.items[self.count++] = (folder_item){.folder = folders[i], .file_size = -1};
        if (folders[i]->maybe_file) {
            ls_folder_prefetch_file(runtime, folders[i]->location, -1, &held);
        } else {
            ls_prefetch_add(&held, runtime, folders[i]->location, -1, LS_NEED_LISTING);
        }
    }
    self.map = (ls_parallel_map){
        runtime, &self, feed, list_one, free_item, LS_WIDEST_WAVE, .widest = LS_WIDEST_WAVE};
    ls_map_item *item = NULL;
    ls_status status;
    do {
        status = ls_parallel_map_next(&self.map, &item, error);
        if (item) {
            status = take(&self, (const folder_item *)item, error);
        }
    } while (status == LAKESCAN_OK && item);
    ls_parallel_map_free(&self.map);
    ls_prefetch_free(&held);
    return status;
}
