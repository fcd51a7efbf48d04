#include "table/hudi/folders.h"

#include <stdlib.h>

enum { DEEPEST_FOLDER = 32, FOLDERS_AT_ONCE = 64 };

typedef struct folder_item {
    ls_map_item base;
    ls_hudi_folder folder;
    ls_arena arena; /* holds its listing */
} folder_item;

static bool has_entry(ls_listing listing, const char *prefix, bool folder) {
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.entries[i].folder == folder &&
            ls_slice_starts_with(ls_slice_of(listing.entries[i].name), prefix)) {
            return true;
        }
    }
    return false;
}

static ls_status push(ls_hudi_folders *self, const char *path, ls_error *error) {
    LS_TRY_ALLOCATE(path, error);
    if (self->waiting_count == self->waiting_room) {
        self->waiting =
            ls_arena_grow(&self->arena, self->waiting, self->waiting_room++, sizeof path);
        LS_TRY_ALLOCATE(self->waiting, error);
    }
    self->waiting[self->waiting_count++] = path;
    return LAKESCAN_OK;
}

static ls_status push_children(ls_hudi_folders *self, const ls_hudi_folder *folder,
                               ls_error *error) {
    size_t depth = 0;
    for (const char *slash = folder->path; (slash = strchr(slash, '/')); slash++) {
        depth++;
    }
    for (size_t i = folder->listing.count; i-- > 0;) {
        const ls_entry *entry = &folder->listing.entries[i];
        if (!entry->folder || strcmp(entry->name, LS_HUDI_FOLDER) == 0) {
            continue;
        }
        if (depth >= DEEPEST_FOLDER) {
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                           "%s has folders deeper than the limit of %d", self->table->base.location,
                           DEEPEST_FOLDER);
        }
        LS_TRY(push(self,
                    ls_arena_format(&self->arena, "%s%s%s", folder->path, *folder->path ? "/" : "",
                                    entry->name),
                    error));
    }
    return LAKESCAN_OK;
}

static ls_status list_folder(void *state, ls_map_item *item, ls_error *error) {
    const ls_hudi_folders *self = state;
    folder_item *listed = (folder_item *)item;
    return ls_hudi_partition_list(self->runtime, self->table, listed->folder.path, &listed->arena,
                                  &listed->folder.listing, error);
}

static void free_folder(ls_map_item *item) {
    ls_arena_free(&((folder_item *)item)->arena);
    free(item);
}

/* Only once the last ones have told of their children, since that decides the order. */
static ls_status add_folders(void *state, ls_error *error) {
    ls_hudi_folders *self = state;
    if (self->listings.count > 0) {
        return LAKESCAN_OK;
    }
    ls_prefetch_free(&self->ahead);
    while (self->waiting_count > 0 && self->listings.count < FOLDERS_AT_ONCE) {
        folder_item *made = calloc(1, sizeof *made);
        LS_TRY_ALLOCATE(made, error);
        made->folder.path = self->waiting[--self->waiting_count];
        ls_parallel_map_add(&self->listings, &made->base);
        ls_prefetch_add(&self->ahead, self->runtime,
                        ls_hudi_locate(self->table, made->folder.path, "", &made->arena), -1,
                        LS_NEED_LISTING);
    }
    return LAKESCAN_OK;
}

/* A partition has a marker, to which some formats add a suffix. Another table may lie inside. */
static ls_status next_listed(ls_hudi_folders *self, const ls_hudi_folder **partition,
                             ls_error *error) {
    for (ls_map_item *item; !*partition;) {
        LS_TRY(ls_parallel_map_next(&self->listings, &item, error));
        if (!item) {
            break;
        }
        const ls_hudi_folder *folder = &((const folder_item *)item)->folder;
        if (*folder->path && has_entry(folder->listing, LS_HUDI_FOLDER, true)) {
            continue;
        }
        LS_TRY(push_children(self, folder, error));
        if (!*folder->path || has_entry(folder->listing, ".hoodie_partition_metadata", false)) {
            *partition = folder;
        }
    }
    return LAKESCAN_OK;
}

static ls_status start(ls_hudi_folders *self, ls_error *error) {
    self->started = true;
    self->listings = (ls_parallel_map){self->runtime,
                                       self,
                                       add_folders,
                                       list_folder,
                                       free_folder,
                                       FOLDERS_AT_ONCE,
                                       .widest = FOLDERS_AT_ONCE};
    if (self->table->metadata_listing && !self->runtime->reference) {
        LS_TRY(ls_hudi_metadata_list(self->runtime, self->table, &self->arena, &self->ready,
                                     &self->ready_count, error));
    }
    return self->ready_count > 0 ? LAKESCAN_OK : push(self, "", error);
}

ls_status ls_hudi_folders_next(ls_hudi_folders *folders, ls_arena *arena,
                               ls_hudi_partition *partition, ls_error *error) {
    ls_hudi_notes *notes = folders->notes;
    const ls_hudi_folder *folder = NULL;
    if (!folders->started) {
        LS_TRY(start(folders, error));
    }
    if (folders->ready_count > 0) {
        folder = folders->ready++;
        folders->ready_count--;
    }
    LS_TRY(next_listed(folders, &folder, error));
    if (folder) {
        return ls_hudi_partition_join(notes, folder->path, folder->listing, arena, partition,
                                      error);
    }
    /* A partition that commits wrote to has lost its marker, or is gone. Only the metadata table
     * drops one without a commit. */
    const bool metadata = folders->table->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD;
    while (folders->next_note < notes->count && (metadata || notes->used[folders->next_note])) {
        folders->next_note++;
    }
    *partition = (ls_hudi_partition){0};
    if (folders->next_note == notes->count) {
        return LAKESCAN_OK;
    }
    const char *path = notes->files[folders->next_note].partition;
    ls_listing listing;
    LS_TRY(ls_hudi_partition_list(folders->runtime, folders->table, path, arena, &listing, error));
    return ls_hudi_partition_join(notes, path, listing, arena, partition, error);
}

void ls_hudi_folders_free(ls_hudi_folders *folders) {
    ls_parallel_map_free(&folders->listings);
    ls_prefetch_free(&folders->ahead);
    ls_arena_free(&folders->arena);
}
