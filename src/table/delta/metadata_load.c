/* Searches a segment for its protocol and metaData. */
#include "table/delta/metadata.h"

#include <inttypes.h>

#include "column/schema_text.h"
#include "exec/file_scan.h"
#include "table/delta/lines.h"

typedef struct search {
    const ls_runtime *runtime;
    const ls_delta_log *log;
    ls_arena *arena;
    ls_delta_metadata *found;
    bool wants_protocol; /* no newer file had one */
    bool wants_metadata;
    ls_json_parser *parser;
    ls_prefetch commits;
} search;

/* Returns whether anything is still wanted. Inside one file, a later action replaces an earlier. */
static bool start_file(search *find) {
    find->wants_protocol = !find->found->has_protocol;
    find->wants_metadata = !find->found->has_metadata;
    return find->wants_protocol || find->wants_metadata;
}

static ls_status take(search *find, const ls_json *protocol, const ls_json *metadata,
                      ls_error *error) {
    LS_TRY(ls_delta_take_protocol(find->wants_protocol ? protocol : NULL, find->arena, find->found,
                                  error));
    return ls_delta_take_metadata(find->wants_metadata ? metadata : NULL, find->arena, find->found,
                                  error);
}

static ls_status visit(void *state, const ls_json *action, bool *done, ls_error *error) {
    (void)done;
    return take(state, ls_json_get(action, "protocol"), ls_json_get(action, "metaData"), error);
}

static ls_status search_lines(search *find, const ls_delta_log_file *file, ls_error *error) {
    ls_delta_lines lines = {find->runtime,         find->log->folder, file,
                            .without_files = true, .visit = visit,    .state = find};
    return ls_delta_lines_read(&lines, error);
}

/* A version checksum file repeats both actions. It is only a shortcut, so a bad one is ignored. */
static ls_status search_checksum(search *find, int64_t version, ls_error *error) {
    const ls_delta_log_file *file = ls_delta_log_find(find->log, LS_DELTA_CHECKSUM, version);
    if (!file || find->runtime->reference || !start_file(find)) {
        return LAKESCAN_OK;
    }
    const char *location = ls_arena_format(find->arena, "%s/%s", find->log->folder, file->name);
    LS_TRY_ALLOCATE(location, error);
    ls_buffer *buffer = NULL;
    ls_slice text;
    const ls_json *root = NULL;
    if (ls_store_read(find->runtime, location, &buffer, &text, error) == LAKESCAN_OK) {
        ls_json_parse(find->parser, text, &root, error);
    }
    ls_buffer_release(buffer);
    const ls_json *protocol = ls_json_get(root, "protocol");
    const ls_json *metadata = ls_json_get(root, "metadata");
    return ls_json_get(protocol, "minReaderVersion") && ls_json_get(metadata, "schemaString")
               ? take(find, protocol, metadata, error)
               : LAKESCAN_OK;
}

/* Formats a checkpoint's row as its commit did, so that one piece of code reads both. */
static void write_json(const ls_field *field, const ls_array *array, size_t row, ls_text *out) {
    const ls_kind kind = field->type.kind;
    if (ls_array_is_null(array, row)) {
        ls_text_add(out, "null");
    } else if (kind == LS_STRING) {
        ls_json_write_string(ls_array_bytes(array, row), out);
    } else if (kind == LS_STRUCT) {
        for (size_t i = 0; i < field->child_count; i++) {
            ls_text_format(out, "%s\"%s\":", i ? "," : "{", field->children[i].name);
            write_json(&field->children[i], array->children[i], row, out);
        }
        ls_text_add(out, "}");
    } else if (kind == LS_LIST || kind == LS_MAP) {
        const int32_t *offsets = ls_array_offsets(array);
        const ls_array *items = array->children[0];
        ls_text_add(out, kind == LS_MAP ? "{" : "[");
        for (size_t i = (size_t)offsets[row]; i < (size_t)offsets[row + 1]; i++) {
            ls_text_add(out, i > (size_t)offsets[row] ? "," : "");
            if (kind == LS_MAP) {
                ls_json_write_string(ls_array_bytes(items->children[0], i), out);
                ls_text_add(out, ":");
                write_json(&field->children->children[1], items->children[1], i, out);
            } else {
                write_json(field->children, items, i, out);
            }
        }
        ls_text_add(out, kind == LS_MAP ? "}" : "]");
    } else {
        ls_text_format(out, "%" PRId64, (int64_t)ls_array_value(array, row).integer);
    }
}

static ls_status search_batch(search *find, const ls_field *schema, const ls_array *batch,
                              ls_error *error) {
    ls_text text = {0};
    ls_status status = LAKESCAN_OK;
    for (size_t row = 0; status == LAKESCAN_OK && row < batch->length; row++) {
        const ls_json *action = NULL;
        ls_text_clear(&text);
        write_json(schema, batch, row, &text);
        status = text.failed ? LS_OUT_OF_MEMORY(error)
                             : ls_json_parse(find->parser, ls_text_slice(&text), &action, error);
        if (status == LAKESCAN_OK) {
            status = visit(find, action, NULL, error);
        }
    }
    ls_text_free(&text);
    return status;
}

static ls_status search_parquet(search *find, const ls_delta_log_file *file, ls_error *error) {
    static const char SCHEMA_TEXT[] =
        "protocol{minReaderVersion:int64,minWriterVersion:int64,readerFeatures:[string],"
        "writerFeatures:[string]},metaData{id:string,name:string,description:string,"
        "format{provider:string},schemaString:string,partitionColumns:[string],"
        "configuration:<string>}";
    const char *location = ls_arena_format(find->arena, "%s/%s", find->log->folder, file->name);
    ls_field schema;
    LS_TRY_ALLOCATE(location && ls_schema_from_text(SCHEMA_TEXT, find->arena, &schema), error);
    ls_file_scan checkpoint = {0};
    const ls_file_request request = {
        {.version = -1, .schema = schema},
        .location = location,
        .file_format = "parquet",
        .where = "protocol.minReaderVersion IS NOT NULL OR metaData.schemaString IS NOT NULL"};
    ls_status status = ls_file_scan_open(&checkpoint, find->runtime, &request, error);
    while (status == LAKESCAN_OK && start_file(find)) {
        ls_array *batch = NULL;
        status = ls_stream_next(checkpoint.stream, &batch, error);
        if (!batch) {
            break;
        }
        status = search_batch(find, &schema, batch, error);
        ls_array_release(batch);
    }
    ls_file_scan_close(&checkpoint);
    return status;
}

static ls_status search_segment(search *find, const ls_delta_segment *segment, ls_error *error) {
    for (size_t i = 0; i < segment->commit_count && start_file(find); i++) {
        ls_prefetch_slide(&find->commits, find->runtime, ls_delta_segment_commits(segment), i);
        LS_TRY(search_lines(find, segment->commits[i], error));
        LS_TRY(search_checksum(find, segment->commits[i]->version, error));
    }
    if (segment->checkpoint) {
        LS_TRY(search_checksum(find, segment->checkpoint->version, error));
    }
    for (size_t i = 0; segment->checkpoint && i < segment->checkpoint_parts && start_file(find);
         i++) {
        const ls_delta_log_file *part = &segment->checkpoint[i];
        LS_TRY(ls_delta_is_json(part->name) ? search_lines(find, part, error)
                                            : search_parquet(find, part, error));
    }
    if (start_file(find)) {
        return LS_CORRUPT(error, "%s has no %s action up to version %" PRId64, find->log->folder,
                          find->wants_protocol ? "protocol" : "metaData", segment->version);
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_metadata_load(const ls_runtime *runtime, const ls_delta_log *log,
                                 const ls_delta_segment *segment, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error) {
    *metadata = (ls_delta_metadata){0};
    search find = {runtime, log, arena, metadata, .parser = ls_json_parser_create()};
    LS_TRY_ALLOCATE(find.parser, error);
    const ls_status status = search_segment(&find, segment, error);
    ls_prefetch_free(&find.commits);
    ls_json_parser_free(find.parser);
    return status;
}
