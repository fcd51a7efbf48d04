/* The csv format: quoted as RFC 4180 says, with a header, and with lines that end in a newline.
 * The spreadsheet format is the same, but no cell of it can be taken for a formula. */
#include "base/escape.h"
#include "format/lines.h"
#include "format/value.h"

typedef struct csv_writer {
    bool header_written; /* the output has begun */
    cli_lines lines;     /* formats and writes the rows */
} csv_writer;

/* Quotes an empty field too, to tell it from a null. Quoting for any byte up to the carriage
 * return takes one test for both line ends, and protects tabs as well. */
static void add_field(ls_text *out, ls_slice field) {
    if (!ls_text_reserve(out, 2 * field.length + 2)) {
        return;
    }
    char *at = ls_text_end(out);
    if (field.length > 0 && !ls_copy_and_search(at, field, ',', '\r' + 1)) {
        ls_text_commit(out, at + field.length);
        return;
    }
    *at++ = '"';
    for (size_t i = 0; i < field.length; i++) {
        const char byte = field.data[i];
        at[0] = byte;
        at[1] = '"';
        at += byte == '"' ? 2 : 1;
    }
    *at++ = '"';
    ls_text_commit(out, at);
}

static lakescan_status add_value(cli_line_buffer *buffer, cli_cell cell, lakescan_error *error) {
    if (!cli_cell_resolve(&cell)) {
        return LAKESCAN_OK;
    }
    if (cell.column->kind < CLI_STRING) {
        return cli_value_add_bare(&buffer->lines, cell, error);
    }
    if (cell.column->kind == CLI_STRING) {
        add_field(&buffer->lines, cli_cell_bytes(cell));
        return LAKESCAN_OK;
    }
    buffer->scratch.length = 0;
    LS_TRY(cli_value_add_bare(&buffer->scratch, cell, error));
    add_field(&buffer->lines, ls_text_slice(&buffer->scratch));
    return ls_text_check(&buffer->scratch, error);
}

/* Spreadsheets may trim blanks, and some take the full-width signs for the plain ones. */
static bool starts_formula(const char *at, const char *end) {
    static const char *const signs[] = {"=",  "+",      "-",      "@",      "\t",    "\r",
                                        "\n", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
    while (at < end && *at == ' ') {
        at++;
    }
    for (size_t i = 0; i < LS_COUNT(signs); i++) {
        const size_t length = strlen(signs[i]);
        if ((size_t)(end - at) >= length && memcmp(at, signs[i], length) == 0) {
            return true;
        }
    }
    return false;
}

/* Puts an apostrophe before what could start a formula in the field from `start` on. Where lists
 * are separated by semicolons or tabs, those start a cell too, and quotes do not stop them. */
static void defuse(cli_line_buffer *buffer, size_t start) {
    ls_text *out = &buffer->lines;
    if (out->length == start) {
        return;
    }
    buffer->scratch.length = 0;
    ls_text_append(&buffer->scratch, out->data + start, out->length - start);
    out->failed |= buffer->scratch.failed;
    out->length = start;
    const char *end = ls_text_end(&buffer->scratch);
    bool starts_cell = true;
    for (const char *at = buffer->scratch.data; at < end; at++) {
        if (starts_cell && starts_formula(at, end)) {
            ls_text_add_byte(out, '\'');
        }
        ls_text_add_byte(out, *at);
        starts_cell = *at == '"' ? starts_cell : *at && strchr(";\t\r\n", *at);
    }
}

/* The sign of a finite number is harmless, and the number should stay one. */
static bool is_number(cli_cell cell, const ls_text *out) {
    return cli_cell_resolve(&cell) && cell.column->kind <= CLI_DECIMAL && out->length > 0 &&
           ls_text_end(out)[-1] != 'y'; /* -Infinity */
}

static inline lakescan_status add_row(cli_line_buffer *buffer, cli_cell row, bool defused,
                                      lakescan_error *error) {
    for (size_t i = 0; i < row.column->child_count; i++) {
        const cli_cell cell = cli_cell_field(row, i);
        if (i > 0) {
            ls_text_add_byte(&buffer->lines, ',');
        }
        const size_t start = buffer->lines.length;
        if (add_value(buffer, cell, error) != LAKESCAN_OK) {
            return cli_value_failed_in(cell.column, error);
        }
        if (defused && !is_number(cell, &buffer->lines)) {
            defuse(buffer, start);
        }
    }
    return LAKESCAN_OK;
}

static lakescan_status add_names(cli_line_buffer *buffer, cli_cell row, bool defused,
                                 lakescan_error *error) {
    /* Without a byte order mark, Excel does not read UTF-8. */
    ls_text_add(&buffer->lines, defused ? "\uFEFF" : "");
    for (size_t i = 0; i < row.column->child_count; i++) {
        ls_text_append(&buffer->lines, ",", i > 0);
        const size_t start = buffer->lines.length;
        add_field(&buffer->lines, ls_slice_of(row.column->children[i].name));
        if (defused) {
            defuse(buffer, start);
        }
    }
    return ls_text_check(&buffer->lines, error);
}

static lakescan_status add_exact_row(cli_line_buffer *buffer, cli_cell row, lakescan_error *error) {
    return add_row(buffer, row, false, error);
}

static lakescan_status add_safe_row(cli_line_buffer *buffer, cli_cell row, lakescan_error *error) {
    return add_row(buffer, row, true, error);
}

static lakescan_status add_exact_names(cli_line_buffer *buffer, cli_cell row,
                                       lakescan_error *error) {
    return add_names(buffer, row, false, error);
}

static lakescan_status add_safe_names(cli_line_buffer *buffer, cli_cell row,
                                      lakescan_error *error) {
    return add_names(buffer, row, true, error);
}

static lakescan_status write_header_once(void *state, const cli_export *export,
                                         lakescan_error *error) {
    csv_writer *writer = state;
    if (writer->header_written) {
        return LAKESCAN_OK;
    }
    writer->header_written = true;
    return cli_lines_write(&writer->lines, export, NULL, 1,
                           export->format == &cli_csv_format ? add_exact_names : add_safe_names,
                           error);
}

static lakescan_status write_batch(void *state, const cli_export *export, struct ArrowArray *batch,
                                   int64_t rows, lakescan_error *error) {
    csv_writer *writer = state;
    LS_TRY(write_header_once(writer, export, error));
    return cli_lines_write(&writer->lines, export, batch, rows,
                           export->format == &cli_csv_format ? add_exact_row : add_safe_row, error);
}

static void release(void *state) {
    csv_writer *writer = state;
    cli_lines_release(&writer->lines);
}

const cli_format cli_csv_format = {"csv", sizeof(csv_writer), write_batch, write_header_once,
                                   release};
const cli_format cli_spreadsheet_format = {"spreadsheet", sizeof(csv_writer), write_batch,
                                           write_header_once, release};
