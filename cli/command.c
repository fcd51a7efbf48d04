/* Carrying out a command: open the table, ask the library for a stream or a count, write it.
 * DuckDB gives the stream of a query, and writes Parquet. */
#include "command.h"

#include <inttypes.h>
#include <stdio.h>

#include "console.h"
#include "os/clock.h"
#include "progress.h"

/* With its header and notes, a preview fits a terminal of 24 lines. */
enum { PREVIEW_ROWS = 18 };

/* What one run holds. Everything starts as zero, and is released in one place. */
typedef struct command_run {
    const cli_request *request;     /* what was asked for */
    const cli_duckdb *duckdb;       /* NULL unless Python runs the command */
    cli_output *output;             /* where the answer goes */
    const cli_format *format;       /* of the answer, unless it is a count */
    bool listing;                   /* the answer describes a table or a plan */
    bool preview;                   /* only the first rows are shown, unasked */
    lakescan_context *context;      /* the library's threads and memory */
    lakescan_catalog *catalog;      /* NULL unless the request names one */
    lakescan_table *table;          /* at the request's location */
    lakescan_scan *scan;            /* NULL for the commands that need none */
    struct ArrowArrayStream stream; /* the answer, unless it is a count */
    cli_progress progress;          /* of the scan */
} command_run;

static void print_warning(void *state, const char *message) {
    (void)state;
    const bool note = strncmp(message, "note: ", strlen("note: ")) == 0;
    cli_console_print(note ? "lakescan: " : "lakescan: warning: ", message);
}

static void print_metrics(const lakescan_scan *scan, double elapsed) {
    ls_text json = {0};
    ls_text_format(&json, "{\"engine\":\"%s\",\"elapsed_seconds\":%.6f", lakescan_scan_engine(scan),
                   elapsed);
    const char *name;
    for (size_t i = 0; (name = lakescan_metric_name(i)); i++) {
        ls_text_format(&json, ",\"%s\":%" PRId64, name, lakescan_scan_metric(scan, name));
    }
    ls_text_add(&json, "}");
    cli_console_print("", json.failed ? "lakescan: no memory for the metrics" : json.data);
    ls_text_free(&json);
}

static lakescan_status choose_format(command_run *run, lakescan_error *error) {
    const cli_request *request = run->request;
    const bool terminal = run->output->terminal;
    const bool rows = cli_command_in(request->command, CLI_ROW_COMMANDS);
    run->listing = !rows;
    run->format = request->format;
    if (!run->format) {
        run->format = rows && !terminal ? &cli_csv_format : &cli_table_format;
    }
    if (terminal && run->format == &cli_arrow_format) {
        return LS_INVALID(
            error, "refusing to write Arrow's binary stream to a terminal; use -o FILE or a pipe");
    }
    run->preview = rows && terminal && run->format == &cli_table_format && request->limit < 0;
    if (!run->preview) {
        return LAKESCAN_OK;
    }
    /* One row beyond the preview tells whether there are more. */
    char limit[16];
    snprintf(limit, sizeof limit, "%d", PREVIEW_ROWS + 1);
    return lakescan_options_set(request->settings, "limit", limit, error);
}

static lakescan_status write_count(command_run *run, lakescan_error *error) {
    int64_t rows = 0;
    LS_TRY(lakescan_scan_count(run->scan, &rows, error));
    cli_progress_stop(&run->progress);
    ls_text line = {0};
    ls_text_format(&line, "%" PRId64 "\n", rows);
    const lakescan_status status = cli_output_write(run->output, &line, error);
    ls_text_free(&line);
    return status;
}

static lakescan_status open_stream(command_run *run, lakescan_error *error) {
    switch (run->request->command) {
    case CLI_SCHEMA: return lakescan_table_columns(run->table, &run->stream, error);
    case CLI_INFO: return lakescan_table_info(run->table, &run->stream, error);
    case CLI_HISTORY: return lakescan_table_history(run->table, &run->stream, error);
    case CLI_FILES: return lakescan_scan_files(run->scan, &run->stream, error);
    case CLI_EXPLAIN: return lakescan_scan_explain(run->scan, &run->stream, error);
    case CLI_TABLES:
        return lakescan_catalog_tables(run->catalog, run->request->location, &run->stream, error);
    default: return lakescan_scan_stream(run->scan, &run->stream, error);
    }
}

static lakescan_status write_stream(command_run *run, lakescan_error *error) {
    const cli_request *request = run->request;
    cli_export export = {.output = run->output,
                         .format = run->format,
                         .listing = run->listing,
                         .infinities = request->command == CLI_SQL,
                         .threads = request->threads,
                         .most_rows = run->preview ? PREVIEW_ROWS : INT64_MAX};
    /* A scan applies the limit itself, but the history is none. */
    if (request->command == CLI_HISTORY && request->limit >= 0) {
        export.most_rows = request->limit;
    }
    LS_TRY(cli_export_stream(&export, &run->stream, error));
    if (run->preview && export.more_rows) {
        cli_console_print(
            "", "There are more rows: use --limit N, or -o FILE or a pipe for all of them.");
    }
    return LAKESCAN_OK;
}

static lakescan_status write_parquet(command_run *run, lakescan_error *error) {
    const lakescan_status status =
        run->duckdb->write_parquet(run->request, &run->stream, run->output, error);
    /* The scan's own error is clearer than DuckDB's account of it. */
    lakescan_error of_scan;
    if (lakescan_stream_error(&run->stream, &of_scan) != LAKESCAN_OK) {
        *error = of_scan;
        return of_scan.code;
    }
    return status;
}

static lakescan_status answer_query(command_run *run, lakescan_error *error) {
    if (run->format == &cli_parquet_format) {
        return run->duckdb->write_parquet(run->request, NULL, run->output, error);
    }
    LS_TRY(run->duckdb->query(run->request, &run->stream, &run->listing, error));
    run->preview &= !run->listing;
    return run->stream.release ? write_stream(run, error) : LAKESCAN_OK;
}

/* DuckDB ends a message with a line of the query, which may hold a secret. */
static lakescan_status without_query(lakescan_status status, lakescan_error *error) {
    char *excerpt = status == LAKESCAN_OK ? NULL : strstr(error->message, "\n\nLINE ");
    if (excerpt) {
        *excerpt = '\0';
    }
    return status;
}

static lakescan_status open_table(command_run *run, lakescan_error *error) {
    const cli_request *request = run->request;
    if (!request->catalog) {
        return lakescan_table_open(run->context, request->location, request->settings, &run->table,
                                   error);
    }
    LS_TRY(lakescan_catalog_open(run->context, request->catalog, NULL, &run->catalog, error));
    if (request->command == CLI_TABLES) {
        return LAKESCAN_OK;
    }
    LS_TRY(lakescan_catalog_open_table(run->catalog, request->location, NULL, &run->table, error));
    /* Only now is it known where the table lies. */
    return request->output
               ? cli_output_check_apart(request->output, lakescan_table_location(run->table), error)
               : LAKESCAN_OK;
}

static lakescan_status answer(command_run *run, lakescan_error *error) {
    const cli_request *request = run->request;
    lakescan_options_set_warning_handler(request->settings, print_warning, NULL);
    LS_TRY(choose_format(run, error));
    if (request->command == CLI_SQL) {
        return without_query(answer_query(run, error), error);
    }
    LS_TRY(lakescan_context_create(request->settings, &run->context, error));
    LS_TRY(open_table(run, error));
    if (cli_command_in(request->command, CLI_SCAN_COMMANDS)) {
        LS_TRY(lakescan_scan_create(run->table, NULL, &run->scan, error));
        cli_progress_start(&run->progress, run->scan);
    }
    if (request->command == CLI_COUNT_ROWS) {
        return write_count(run, error);
    }
    LS_TRY(open_stream(run, error));
    return run->format == &cli_parquet_format ? write_parquet(run, error)
                                              : write_stream(run, error);
}

lakescan_status cli_command_run(const cli_request *request, const cli_duckdb *duckdb,
                                cli_output *output, lakescan_error *error) {
    const int64_t start = ls_clock_nanoseconds();
    command_run run = {.request = request, .duckdb = duckdb, .output = output};
    const lakescan_status status = answer(&run, error);
    if (run.stream.release) {
        run.stream.release(&run.stream);
    }
    cli_progress_stop(&run.progress);
    if (request->metrics && run.scan) {
        print_metrics(run.scan, (double)(ls_clock_nanoseconds() - start) / 1e9);
    }
    lakescan_scan_release(run.scan);
    lakescan_table_release(run.table);
    lakescan_catalog_release(run.catalog);
    lakescan_context_release(run.context);
    return status;
}
