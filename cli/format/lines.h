/* What the formats with a line for each row share: formatting a batch on several threads, and
 * writing the lines in order. */
#ifndef CLI_FORMAT_LINES_H
#define CLI_FORMAT_LINES_H

#include "format/writer.h"

/* Writes happen one at a time, so more threads than this would only wait for their turn. */
enum { CLI_MOST_LINE_THREADS = 16 };

/* One thread's memory. */
typedef struct cli_line_buffer {
    ls_text lines;   /* not yet written */
    ls_text scratch; /* for any use within a row */
} cli_line_buffer;

/* Appends a row, given as a cell of the batch, to `buffer->lines`, without its newline. */
typedef lakescan_status (*cli_row_formatter)(cli_line_buffer *buffer, cli_cell row,
                                             lakescan_error *error);

/* Start from {0}. */
typedef struct cli_lines {
    cli_line_buffer buffers[CLI_MOST_LINE_THREADS]; /* kept from batch to batch */
    int64_t cores;                                  /* that may be used; 0 until that is needed */
} cli_lines;

/* Writes the first `rows` of a batch. A terminal gets control characters escaped. */
lakescan_status cli_lines_write(cli_lines *lines, const cli_export *export,
                                const struct ArrowArray *batch, int64_t rows,
                                cli_row_formatter format_row, lakescan_error *error);

void cli_lines_release(cli_lines *lines);

#endif
