/* The output formats, and the loop that feeds an Arrow stream to one of them. */
#ifndef CLI_FORMAT_WRITER_H
#define CLI_FORMAT_WRITER_H

#include "format/column.h"
#include "output.h"

typedef struct cli_format cli_format;

/* One stream on its way to the output. */
typedef struct cli_export {
    cli_output *output;       /* where it goes */
    const cli_format *format; /* how it is formatted */
    bool listing;             /* it describes a table, so no part of a value may be hidden */
    bool infinities;          /* its dates and timestamps are DuckDB's, which can be infinite */
    int64_t threads;          /* the most that may format text; 0 for the usable cores */
    int64_t most_rows;        /* rows beyond these are not written */
    bool more_rows;           /* set afterwards if there were any beyond */
    cli_column schema;        /* a struct of the columns; set while the format runs */
} cli_export;

/* A format writes nothing before its first batch or its finish, so that a scan that fails at once
 * leaves no output, and the progress bar runs until there is something to show. */
struct cli_format {
    const char *name;  /* for --format */
    size_t state_size; /* bytes of state, which starts as zeros */
    /* Writes the first `rows` of a batch. It may keep the batch, by moving it. */
    lakescan_status (*write)(void *state, const cli_export *export, struct ArrowArray *batch,
                             int64_t rows, lakescan_error *error);
    /* Called only if all went well. May be NULL. */
    lakescan_status (*finish)(void *state, const cli_export *export, lakescan_error *error);
    /* Frees what the state points to. */
    void (*release)(void *state);
};

extern const cli_format cli_table_format;
extern const cli_format cli_csv_format;
extern const cli_format cli_spreadsheet_format;
extern const cli_format cli_jsonl_format;
extern const cli_format cli_arrow_format;
extern const cli_format cli_parquet_format; /* has no functions: DuckDB writes it */
extern const cli_format cli_no_format;      /* has no functions */

lakescan_status cli_format_by_name(const char *name, const cli_format **format,
                                   lakescan_error *error);
lakescan_status cli_format_by_extension(const char *path, const cli_format **format,
                                        lakescan_error *error);

/* Reads and writes the stream, but does not release it. */
lakescan_status cli_export_stream(cli_export *export, struct ArrowArrayStream *stream,
                                  lakescan_error *error);

#endif
