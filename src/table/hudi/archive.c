/* Layout 1 archives instants as Avro records in log files, with their metadata inside. Layout 2 has
 * Parquet files, which a manifest lists; their metadata is fetched only for the instant wanted. */
#include "table/hudi/archive.h"

#include "exec/file_scan.h"
#include "table/hudi/log.h"

typedef struct loading {
    const ls_runtime *runtime;
    ls_arena *arena;
    ls_hudi_timeline *timeline;
    const char *file;      /* the one being read */
    ls_avro_schema schema; /* of the block being read */
} loading;

static ls_status check_instant(const char *copy, ls_slice time, ls_error *error) {
    LS_TRY_ALLOCATE(copy, error);
    return time.length > 0 && ls_hudi_digits(copy) == time.length
               ? LAKESCAN_OK
               : LS_CORRUPT(error, "'%.*s' is not an instant", LS_SLICE_SHOWN(time));
}

static ls_status add_instant(loading *load, ls_slice time, ls_slice end, ls_slice action,
                             const ls_json *stored, ls_error *error) {
    end = end.length ? end : time;
    const ls_hudi_instant instant = {ls_arena_copy(load->arena, time),
                                     ls_arena_copy(load->arena, end),
                                     ls_arena_copy(load->arena, action),
                                     load->file,
                                     stored,
                                     .complete = true,
                                     .archived = true};
    LS_TRY(check_instant(instant.time, time, error));
    LS_TRY(check_instant(instant.end, end, error));
    return ls_hudi_timeline_add(load->timeline, instant, load->arena, error);
}

/* Reads these columns of the rows that `where`, which may be NULL, keeps. */
static ls_status scan_history(const ls_runtime *runtime, const char *file, const char *columns,
                              const char *where,
                              ls_status (*visit)(void *, const ls_array *, ls_error *), void *state,
                              ls_error *error) {
    const ls_type text = {.kind = LS_STRING};
    ls_field fields[] = {ls_field_of("instantTime", text), ls_field_of("completionTime", text),
                         ls_field_of("action", text),
                         ls_field_of("metadata", (ls_type){.kind = LS_BINARY})};
    ls_file_request request = {
        {.version = -1, .schema = ls_field_of("", (ls_type){.kind = LS_STRUCT})},
        NULL,
        file,
        "parquet",
        columns,
        .where = where};
    request.shape.schema.children = fields;
    request.shape.schema.child_count = LS_COUNT(fields);
    ls_schema_number(&request.shape.schema);
    return ls_file_scan_each(runtime, &request, visit, state, error);
}

static ls_status take_instants(void *state, const ls_array *batch, ls_error *error) {
    for (size_t row = 0; row < batch->length; row++) {
        LS_TRY(add_instant(state, ls_array_bytes(batch->children[0], row),
                           ls_array_bytes(batch->children[1], row),
                           ls_array_bytes(batch->children[2], row), NULL, error));
    }
    return LAKESCAN_OK;
}

static ls_status load_history(loading *load, const char *folder, ls_buffer **buffer,
                              ls_hudi_document *manifest, ls_error *error) {
    const char *location = ls_arena_format(load->arena, "%s/_version_", folder);
    ls_slice version;
    LS_TRY_ALLOCATE(location, error);
    const ls_status status = ls_store_read(load->runtime, location, buffer, &version, error);
    if (status != LAKESCAN_OK) {
        return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status;
    }
    while (ls_slice_ends_with(version, "\n")) {
        version.length--;
    }
    location = ls_arena_format(load->arena, "%s/manifest_%.*s", folder, LS_SLICE_SHOWN(version));
    LS_TRY_ALLOCATE(location, error);
    LS_TRY(ls_hudi_document_read(load->runtime, location, manifest, error));
    for (const ls_json *file = ls_json_members(ls_json_get(manifest->root, "files"), LS_JSON_ARRAY);
         file; file = file->next) {
        load->file = ls_arena_format(load->arena, "%s/%.*s", folder,
                                     LS_SLICE_SHOWN(ls_json_get_string(file, "fileName")));
        LS_TRY_ALLOCATE(load->file, error);
        LS_TRY(scan_history(load->runtime, load->file, "instantTime,completionTime,action", NULL,
                            take_instants, load, error));
    }
    return LAKESCAN_OK;
}

static ls_status take_entry(void *state, ls_cursor datum, ls_error *error) {
    loading *load = state;
    ls_json *entry = NULL;
    LS_TRY(ls_hudi_tree_of_datum(datum, load->schema.root, load->arena, &entry, error));
    const ls_json *replace = ls_json_get(entry, "hoodieReplaceCommitMetadata");
    const ls_json *commit = replace ? replace : ls_json_get(entry, "hoodieCommitMetadata");
    return ls_slice_is(ls_json_get_string(entry, "actionState"), "COMPLETED")
               ? add_instant(load, ls_json_get_string(entry, "commitTime"), (ls_slice){0},
                             ls_json_get_string(entry, "actionType"), commit ? commit : entry,
                             error)
               : LAKESCAN_OK;
}

static ls_status load_logs(loading *load, const char *folder, ls_hudi_log *log, ls_error *error) {
    ls_listing listing = {0};
    const ls_status status =
        ls_store_list(load->runtime, folder, "", false, log->arena, &listing, error);
    if (status != LAKESCAN_OK && status != LAKESCAN_NOT_FOUND) {
        return status;
    }
    for (const ls_entry *entry = listing.entries; listing.count-- > 0; entry++) {
        if (ls_slice_starts_with(ls_slice_of(entry->name), ".commits_.archive.")) {
            const char *file = ls_arena_format(load->arena, "%s/%s", folder, entry->name);
            LS_TRY_ALLOCATE(file, error);
            LS_TRY(ls_hudi_log_sweep(log, file, 0, error));
        }
    }
    ls_slice parsed = {0};
    for (size_t i = 0; i < log->count; i++) {
        const ls_hudi_block *block = &log->blocks[i];
        load->file = block->path;
        if (block->type != LS_HUDI_AVRO_BLOCK) {
            continue;
        }
        /* Every block repeats the schema, which is large and stays with the table. */
        const ls_slice schema = block->header[LS_HUDI_SCHEMA];
        if (parsed.length == 0 || !ls_slice_equal(schema, parsed)) {
            LS_TRY(ls_file_blame(ls_avro_schema_parse(schema, load->arena, &load->schema, error),
                                 block->path, error));
            parsed = schema;
        }
        LS_TRY(ls_hudi_block_each_datum(load->runtime, block, take_entry, load, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_archive_load(const ls_runtime *runtime, const char *folder, ls_arena *arena,
                               ls_hudi_timeline *timeline, ls_error *error) {
    loading load = {runtime, arena, timeline, .file = NULL};
    ls_arena scratch = {0};
    ls_hudi_log log = {runtime, &scratch, .strict = true};
    ls_hudi_document manifest = {0};
    ls_buffer *buffer = NULL;
    const ls_status status = timeline->by_completion
                                 ? load_history(&load, folder, &buffer, &manifest, error)
                                 : load_logs(&load, folder, &log, error);
    ls_buffer_release(buffer);
    ls_hudi_document_free(&manifest);
    ls_hudi_log_free(&log);
    ls_arena_free(&scratch);
    LS_TRY(status);
    return ls_hudi_timeline_settle(timeline, arena, error);
}

typedef struct fetching {
    const ls_runtime *runtime;
    const ls_hudi_instant *instant;
    ls_hudi_document *commit;
} fetching;

static ls_status take_metadata(void *state, const ls_array *batch, ls_error *error) {
    const fetching *fetch = state;
    ls_hudi_document_free(fetch->commit);
    return ls_hudi_document_parse(fetch->runtime, fetch->instant->file,
                                  ls_array_bytes(batch->children[0], 0), fetch->commit, error);
}

ls_status ls_hudi_commit_read(const ls_runtime *runtime, const ls_hudi_instant *instant,
                              ls_hudi_document *commit, ls_error *error) {
    if (!instant->archived) {
        return ls_hudi_document_read(runtime, instant->file, commit, error);
    }
    if (instant->stored) {
        commit->root = instant->stored;
        return LAKESCAN_OK;
    }
    ls_text where = {0};
    ls_text_format(&where, "instantTime = '%s' AND action = ", instant->time);
    ls_text_add_quoted(&where, ls_slice_of(instant->action), '\'');
    ls_status status = ls_text_check(&where, error);
    if (status == LAKESCAN_OK) {
        status = scan_history(runtime, instant->file, "metadata", where.data, take_metadata,
                              &(fetching){runtime, instant, commit}, error);
    }
    ls_text_free(&where);
    return status;
}

typedef struct visiting {
    const ls_hudi_timeline *timeline;
    const char *file;
    ls_hudi_archived_visitor visit;
    void *state;
    ls_text time; /* of the row at hand */
} visiting;

static ls_status visit_commits(void *state, const ls_array *batch, ls_error *error) {
    visiting *self = state;
    for (size_t row = 0; row < batch->length; row++) {
        const ls_slice time = ls_array_bytes(batch->children[0], row);
        ls_text_clear(&self->time);
        ls_text_append(&self->time, time.data, time.length);
        LS_TRY(ls_text_check(&self->time, error));
        const ls_hudi_instant *instant =
            ls_hudi_timeline_find(self->timeline, ls_text_string(&self->time));
        if (instant && instant->file == self->file && ls_hudi_is_write(instant->action) &&
            ls_slice_is(ls_array_bytes(batch->children[1], row), instant->action)) {
            LS_TRY(
                self->visit(self->state, instant, ls_array_bytes(batch->children[2], row), error));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_archive_each(const ls_runtime *runtime, const ls_hudi_timeline *timeline,
                               const ls_hudi_instant *member, ls_hudi_archived_visitor visit,
                               void *state, ls_error *error) {
    visiting self = {timeline, member->file, visit, .state = state};
    const ls_status status = scan_history(runtime, member->file, "instantTime,action,metadata",
                                          NULL, visit_commits, &self, error);
    ls_text_free(&self.time);
    return status;
}
