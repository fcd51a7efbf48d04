/* The metadata table's partition "files" has a record for each partition of the table, with a map
 * of its files, and one more that lists the partitions. */
#include "table/hudi/metadata_listing.h"

#include "table/hudi/metadata_index.h"
#include "table/hudi/notes.h"
#include "table/hudi/splits.h"

enum { FILE_LIST = 2 };

typedef struct lister {
    const ls_runtime *runtime;
    ls_arena *arena; /* for the result */
    ls_arena scratch;
    ls_table *metadata;
    ls_hudi_notes notes;
    ls_hudi_folder *folders;
    size_t count;
    ls_error *error;
} lister;

static bool has_files_partition(const ls_hudi_table *table) {
    ls_slice list = ls_json_get_string(table->properties, "hoodie.table.metadata.partitions");
    for (ls_slice name; ls_hudi_list_next(&list, ',', &name);) {
        if (ls_slice_is(name, "files")) {
            return true;
        }
    }
    return false;
}

/* Its commit has the same instant as the table's, or that with a suffix if it was built then. */
static bool is_current(const ls_hudi_timeline *metadata, const ls_hudi_timeline *table) {
    const char *last = table->writes[table->write_count - 1]->time;
    for (size_t i = metadata->write_count; i-- > 0;) {
        if (ls_slice_starts_with(ls_slice_of(metadata->writes[i]->time), last)) {
            return true;
        }
    }
    return false;
}

static ls_status add_folder(lister *self, const ls_json *record) {
    const ls_slice key = ls_json_get_string(record, "key");
    const ls_json *files = ls_json_get(record, "filesystemMetadata");
    ls_hudi_folder folder = {ls_slice_is(key, ".") ? "" : ls_arena_copy(self->arena, key),
                             {LS_ARENA_NEW(self->arena, ls_entry, files ? files->count : 0), 0}};
    self->folders = ls_arena_grow(self->arena, self->folders, self->count, sizeof folder);
    LS_TRY_ALLOCATE(folder.path && folder.listing.entries && self->folders, self->error);
    for (const ls_json *file = ls_json_members(files, LS_JSON_OBJECT); file; file = file->next) {
        if (!ls_json_boolean(ls_json_get(file, "isDeleted"), false)) {
            /* Some writers add up the sizes of a log that they appended to. */
            const bool log = file->key.length > 0 && file->key.data[0] == '.';
            const ls_entry entry = {ls_arena_copy(self->arena, file->key),
                                    .size =
                                        log ? -1 : ls_json_integer(ls_json_get(file, "size"), -1)};
            LS_TRY_ALLOCATE(entry.name, self->error);
            folder.listing.entries[folder.listing.count++] = entry;
        }
    }
    self->folders[self->count++] = folder;
    return LAKESCAN_OK;
}

static ls_status take_index(lister *self, const ls_hudi_index *index) {
    ls_arena arena = {0};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < ls_hudi_index_count(index); i++) {
        const ls_json *record = NULL;
        ls_arena_reset(&arena);
        status = ls_hudi_index_record(index, i, &arena, &record, self->error);
        if (status == LAKESCAN_OK && ls_json_integer(ls_json_get(record, "type"), 0) == FILE_LIST) {
            status = add_folder(self, record);
        }
    }
    ls_arena_free(&arena);
    return status;
}

static ls_status read_group(lister *self, const ls_hudi_partition *partition, ls_hudi_group group) {
    const ls_hudi_table *metadata = (const ls_hudi_table *)self->metadata;
    ls_hudi_choice choice;
    ls_split *split = NULL;
    ls_hudi_slice *slice = NULL;
    LS_TRY(ls_hudi_choose(self->runtime, &metadata->view, group, &self->scratch, &choice,
                          self->error));
    if (!choice.base && choice.log_count == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_hudi_split_create(metadata, &metadata->view, partition->path, &choice, NULL, &split,
                                self->error));
    ls_status status = ls_hudi_slice_open(self->runtime, NULL, split, &slice, self->error);
    if (status == LAKESCAN_OK) {
        status = ls_hudi_index_load(slice, true, &slice->index, self->error);
    }
    if (status == LAKESCAN_OK) {
        status = take_index(self, slice->index);
    }
    ls_hudi_slice_release(slice);
    ls_split_free(split);
    return status;
}

static ls_status read_listing(lister *self, const ls_hudi_table *table) {
    const char *location = ls_hudi_locate(table, LS_HUDI_FOLDER, "metadata", &self->scratch);
    ls_hudi_partition partition;
    ls_listing listing;
    LS_TRY_ALLOCATE(location, self->error);
    const ls_status status =
        ls_hudi_open(self->runtime, location, &(ls_settings){0}, &self->metadata, self->error);
    if (status != LAKESCAN_OK) {
        return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status; /* copies often leave it out */
    }
    ls_hudi_table *metadata = (ls_hudi_table *)self->metadata;
    if (metadata->base.refusal.code != LAKESCAN_OK ||
        metadata->rules.mode != LS_HUDI_BY_METADATA_PAYLOAD ||
        !is_current(&metadata->timeline, &table->timeline)) {
        return LAKESCAN_OK;
    }
    /* A block that is skipped would take files out of the listing. */
    metadata->strict = true;
    LS_TRY(ls_hudi_notes_load(self->runtime, metadata, &self->notes, self->error));
    LS_TRY(ls_hudi_partition_list(self->runtime, metadata, "files", &self->scratch, &listing,
                                  self->error));
    LS_TRY(ls_hudi_partition_join(&self->notes, "files", listing, &self->scratch, &partition,
                                  self->error));
    for (size_t next = 0; next < partition.count;) {
        const ls_hudi_group group =
            ls_hudi_first_group(partition.files + next, partition.count - next);
        LS_TRY(read_group(self, &partition, group));
        next += group.count;
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_metadata_list(const ls_runtime *runtime, const ls_hudi_table *table,
                                ls_arena *arena, ls_hudi_folder **folders, size_t *count,
                                ls_error *error) {
    if (!has_files_partition(table) || table->timeline.write_count == 0) {
        return LAKESCAN_OK;
    }
    lister self = {runtime, arena, .error = error};
    const ls_status status = read_listing(&self, table);
    if (self.metadata) {
        ls_hudi_close(self.metadata);
    }
    ls_arena_free(&self.notes.arena);
    ls_arena_free(&self.scratch);
    if (status == LAKESCAN_OK) {
        *folders = self.folders;
        *count = self.count;
    } else if (status != LAKESCAN_CANCELLED && status != LAKESCAN_OUT_OF_MEMORY) {
        ls_runtime_warn(runtime, "listing folders, as the metadata table cannot be read: %s",
                        error->message);
        return LAKESCAN_OK;
    }
    return status;
}
