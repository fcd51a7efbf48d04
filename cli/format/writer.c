/* Choosing an output format, and feeding a stream to it. */
#include "format/writer.h"

#include <stdlib.h>

#include "base/text.h"

const cli_format cli_parquet_format = {.name = "parquet"};
const cli_format cli_no_format = {.name = "none"};

static const cli_format *const formats[] = {
    &cli_table_format, &cli_csv_format,     &cli_spreadsheet_format, &cli_jsonl_format,
    &cli_arrow_format, &cli_parquet_format, &cli_no_format};

static const struct {
    const char *extension;    /* without the dot */
    const cli_format *format; /* what a file of that name gets */
} extensions[] = {
    {"csv", &cli_csv_format},    {"jsonl", &cli_jsonl_format}, {"ndjson", &cli_jsonl_format},
    {"json", &cli_jsonl_format}, {"arrow", &cli_arrow_format}, {"arrows", &cli_arrow_format},
    {"ipc", &cli_arrow_format},  {"txt", &cli_table_format},   {"parquet", &cli_parquet_format},
};

static const cli_format *find_extension(const char *extension) {
    for (size_t i = 0; i < LS_COUNT(extensions); i++) {
        if (strcasecmp(extension, extensions[i].extension) == 0) {
            return extensions[i].format;
        }
    }
    return NULL;
}

lakescan_status cli_format_by_name(const char *name, const cli_format **format,
                                   lakescan_error *error) {
    ls_nearest nearest = {.typed = ls_slice_of(name)};
    for (size_t i = 0; i < LS_COUNT(formats); i++) {
        if (strcmp(name, formats[i]->name) == 0) {
            *format = formats[i];
            return LAKESCAN_OK;
        }
        ls_nearest_offer(&nearest, formats[i]->name);
    }
    const cli_format *by_extension = find_extension(name);
    const char *meant = by_extension ? by_extension->name : nearest.best;
    if (meant) {
        return LS_INVALID(error, "unknown format '%s'; did you mean '%s'?", name, meant);
    }
    return LS_INVALID(
        error, "unknown format '%s'; use table, csv, spreadsheet, jsonl, arrow, parquet or none",
        name);
}

lakescan_status cli_format_by_extension(const char *path, const cli_format **format,
                                        lakescan_error *error) {
    const char *dot = strrchr(path, '.');
    const char *extension = dot ? dot + 1 : "";
    *format = find_extension(extension);
    if (*format) {
        return LAKESCAN_OK;
    }
    return LS_INVALID(
        error, "cannot tell the format from the name '%s'; add --format table, csv, jsonl or arrow",
        path);
}

static lakescan_status stream_failure(struct ArrowArrayStream *stream, int reason,
                                      lakescan_error *error) {
    LS_TRY(lakescan_stream_error(stream, error));
    const char *message = stream->get_last_error(stream);
    return LS_FAIL(error, LAKESCAN_IO, "%s", message ? message : strerror(reason));
}

static lakescan_status write_batches(cli_export *export, void *state,
                                     struct ArrowArrayStream *stream, lakescan_error *error) {
    const cli_format *format = export->format;
    for (int64_t room = export->most_rows; !export->more_rows;) {
        struct ArrowArray batch = {0};
        const int reason = stream->get_next(stream, &batch);
        if (reason != 0) {
            return stream_failure(stream, reason, error);
        }
        if (!batch.release) {
            break;
        }
        const int64_t rows = LS_MIN(batch.length, room);
        export->more_rows = batch.length > room;
        room -= rows;
        const lakescan_status status = format->write && rows > 0
                                           ? format->write(state, export, &batch, rows, error)
                                           : LAKESCAN_OK;
        if (batch.release) {
            batch.release(&batch);
        }
        LS_TRY(status);
    }
    return format->finish ? format->finish(state, export, error) : LAKESCAN_OK;
}

static lakescan_status run_format(cli_export *export, struct ArrowArrayStream *stream,
                                  lakescan_error *error) {
    if (export->format->state_size == 0) {
        return write_batches(export, NULL, stream, error);
    }
    void *state = calloc(1, export->format->state_size);
    if (!state) {
        return LS_OUT_OF_MEMORY(error);
    }
    const lakescan_status status = write_batches(export, state, stream, error);
    export->format->release(state);
    free(state);
    return status;
}

lakescan_status cli_export_stream(cli_export *export, struct ArrowArrayStream *stream,
                                  lakescan_error *error) {
    struct ArrowSchema schema;
    const int reason = stream->get_schema(stream, &schema);
    if (reason != 0) {
        return stream_failure(stream, reason, error);
    }
    lakescan_status status = cli_column_parse(&export->schema, &schema, error);
    if (status == LAKESCAN_OK && export->infinities) {
        cli_column_allow_infinities(&export->schema);
    }
    if (status == LAKESCAN_OK) {
        status = run_format(export, stream, error);
    }
    cli_column_release(&export->schema);
    schema.release(&schema);
    return status;
}
