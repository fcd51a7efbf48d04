/* The jsonl format: a JSON object on a line for each row. */
#include "format/lines.h"
#include "format/value.h"

static lakescan_status add_row(cli_line_buffer *buffer, cli_cell row, lakescan_error *error) {
    ls_text *out = &buffer->lines;
    ls_text_add_byte(out, '{');
    for (size_t i = 0; i < row.column->child_count; i++) {
        const cli_cell cell = cli_cell_field(row, i);
        cli_value_add_key(out, cell.column, i == 0);
        if (cli_value_add_json(out, cell, error) != LAKESCAN_OK) {
            return cli_value_failed_in(cell.column, error);
        }
    }
    ls_text_add_byte(out, '}');
    return LAKESCAN_OK;
}

static lakescan_status write_batch(void *state, const cli_export *export, struct ArrowArray *batch,
                                   int64_t rows, lakescan_error *error) {
    return cli_lines_write(state, export, batch, rows, add_row, error);
}

static void release(void *state) {
    cli_lines_release(state);
}

const cli_format cli_jsonl_format = {"jsonl", sizeof(cli_lines), write_batch, NULL, release};
