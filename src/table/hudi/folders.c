#include "table/hudi/folders.h"

#include "exec/workers.h"

enum { DEEPEST_FOLDER = 32 };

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

static ls_status list_one(void *state, size_t index, ls_error *error) {
    ls_hudi_folders *self = state;
    ls_arena_reset(&self->arenas[index]);
    return ls_hudi_partition_list(self->runtime, self->table, self->batch[index].path,
                                  &self->arenas[index], &self->batch[index].listing, error);
}

static int64_t name_folder(const void *state, size_t index, ls_text *location) {
    const ls_hudi_folders *self = state;
    ls_arena arena = {0};
    const char *folder = ls_hudi_locate(self->table, self->batch[index].path, "", &arena);
    ls_text_add(location, folder ? folder : "");
    ls_arena_free(&arena);
    return -1;
}

/* A partition has a marker, to which some formats add a suffix. Another table may lie inside. */
static ls_status list_more(ls_hudi_folders *self, ls_error *error) {
    const size_t count = LS_MIN(self->waiting_count, LS_HUDI_FOLDERS_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        self->batch[i].path = self->waiting[--self->waiting_count];
    }
    ls_prefetch ahead = {0};
    ls_prefetch_slide(&ahead, self->runtime,
                      (ls_sequence){count, LS_NEED_LISTING, name_folder, self}, 0);
    const ls_status status = ls_workers_loop(self->runtime->workers, count, list_one, self, error);
    ls_prefetch_free(&ahead);
    LS_TRY(status);
    self->ready = self->batch;
    for (size_t i = 0; i < count; i++) {
        const ls_hudi_folder folder = self->batch[i];
        if (*folder.path && has_entry(folder.listing, LS_HUDI_FOLDER, true)) {
            continue;
        }
        LS_TRY(push_children(self, &folder, error));
        if (!*folder.path || has_entry(folder.listing, ".hoodie_partition_metadata", false)) {
            self->batch[self->ready_count++] = folder;
        }
    }
    return LAKESCAN_OK;
}

static ls_status start(ls_hudi_folders *self, ls_error *error) {
    self->started = true;
    if (self->table->metadata_listing && !self->runtime->reference) {
        LS_TRY(ls_hudi_metadata_list(self->runtime, self->table, &self->arena, &self->ready,
                                     &self->ready_count, error));
    }
    return self->ready_count > 0 ? LAKESCAN_OK : push(self, "", error);
}

ls_status ls_hudi_folders_next(ls_hudi_folders *folders, ls_arena *arena,
                               ls_hudi_partition *partition, ls_error *error) {
    ls_hudi_notes *notes = folders->notes;
    LS_TRY(folders->started ? LAKESCAN_OK : start(folders, error));
    while (folders->ready_count == 0 && folders->waiting_count > 0) {
        LS_TRY(list_more(folders, error));
    }
    if (folders->ready_count > 0) {
        const ls_hudi_folder *folder = folders->ready++;
        folders->ready_count--;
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
    for (size_t i = 0; i < LS_HUDI_FOLDERS_AT_ONCE; i++) {
        ls_arena_free(&folders->arenas[i]);
    }
    ls_arena_free(&folders->arena);
}
