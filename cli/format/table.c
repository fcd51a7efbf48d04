/* The table format: aligned columns for people.
 *
 * Rows are formatted into a block, measured, and printed when the block is full, so memory is
 * bounded. Columns only ever widen. Where that changes what a terminal shows, the heading is
 * repeated. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "format/layout.h"
#include "format/value.h"
#include "format/writer.h"
#include "unicode.h"

enum { BLOCK_ROWS = 4096, BLOCK_BYTES = 8 << 20, FLUSH_BYTES = 256 << 10 };

/* A listing's last column moves below its row if it would be wrapped narrower than this. */
enum { LEAST_WRAPPED = 32, BELOW_INDENT = 4 };

#define ELLIPSIS "\u2026"

/* What becomes of a cell that is wider than its column. */
typedef enum overflow { STICK_OUT, CUT, WRAP } overflow;

/* The part of a cell that is not yet printed. */
typedef struct table_cell {
    size_t start;  /* in the block's text */
    size_t length; /* in bytes */
    size_t width;  /* in terminal cells */
} table_cell;

typedef struct table_writer {
    cli_column_width *widths; /* one for each column; NULL before the first use */
    ls_text text;             /* the escaped text of the block's cells */
    ls_text cells;            /* table_cell structs, row by row; the first row is the heading */
    size_t block_rows;        /* rows in the block, without the heading */
    int64_t total_rows;       /* rows taken so far */
    bool widened;             /* a value has outgrown its column in the current layout */
    overflow overflow;        /* under the current layout */
    size_t shown;             /* columns in the current layout; 0 before the first */
    size_t below_width;       /* of the last column if it lies below the others, else 0 */
    size_t fewest_shown;      /* columns in the narrowest layout so far */
    ls_text scratch;          /* a value before it is escaped */
    ls_text lines;            /* not yet written */
} table_writer;

/* Adds a cell to the block and returns its width. */
static size_t add_cell(table_writer *writer, ls_slice content) {
    table_cell cell = {.start = writer->text.length};
    cli_text_add_escaped(&writer->text, content, CLI_ESCAPE_NEWLINES);
    cell.length = writer->text.length - cell.start;
    if (cell.length > 0 && !writer->text.failed) {
        cell.width = cli_text_width((ls_slice){writer->text.data + cell.start, cell.length});
    }
    ls_text_append(&writer->cells, &cell, sizeof cell);
    return cell.width;
}

static lakescan_status start_block(table_writer *writer, const cli_column *schema,
                                   lakescan_error *error) {
    if (!writer->widths) {
        writer->widths = calloc(schema->child_count, sizeof *writer->widths);
        writer->fewest_shown = schema->child_count;
    }
    if (!writer->widths || !ls_text_reserve(&writer->text, 0)) {
        return LS_OUT_OF_MEMORY(error);
    }
    writer->text.length = 0;
    writer->cells.length = 0;
    for (size_t i = 0; i < schema->child_count; i++) {
        writer->widths[i].name = add_cell(writer, ls_slice_of(schema->children[i].name));
        writer->widths[i].rigid = schema->children[i].kind < CLI_STRING;
    }
    return LAKESCAN_OK;
}

static lakescan_status add_row(table_writer *writer, cli_cell row, lakescan_error *error) {
    for (size_t i = 0; i < row.column->child_count; i++) {
        cli_cell cell = cli_cell_field(row, i);
        writer->scratch.length = 0;
        if (!cli_cell_resolve(&cell)) {
            ls_text_add(&writer->scratch, "NULL");
        } else if (cli_value_add_bare(&writer->scratch, cell, error) != LAKESCAN_OK) {
            return cli_value_failed_in(cell.column, error);
        }
        const size_t width = add_cell(writer, ls_text_slice(&writer->scratch));
        cli_column_width *column = &writer->widths[i];
        /* Text that overflows its column already has all the room that there is. */
        writer->widened |=
            i < writer->shown && width > column->given && column->values <= column->given;
        column->values = LS_MAX(column->values, width);
    }
    writer->block_rows++;
    return ls_text_check(&writer->scratch, error);
}

/* False if the terminal is too narrow for all the columns. */
static bool fit_listing(table_writer *writer, size_t count, size_t room) {
    const cli_column_width *last = &writer->widths[count - 1];
    writer->shown = cli_layout_fit(writer->widths, count, room);
    if (writer->shown == count && last->given >= LS_MIN(last->values, LEAST_WRAPPED)) {
        return true;
    }
    if (count == 1 || last->rigid || room < BELOW_INDENT + LEAST_WRAPPED) {
        return writer->shown == count;
    }
    writer->shown = cli_layout_fit(writer->widths, count - 1, room);
    writer->below_width = room - BELOW_INDENT;
    return writer->shown == count - 1;
}

static void choose_layout(table_writer *writer, const cli_export *export) {
    const size_t count = export->schema.child_count;
    const bool terminal = export->output->terminal;
    const size_t width = terminal ? cli_terminal_width(export->output->descriptor) : 0;
    const size_t room = LS_MAX(width, 2); /* any character fits */
    writer->widened = false;
    writer->below_width = 0;
    if (terminal && !export->listing) {
        writer->overflow = CUT;
        writer->shown = cli_layout_fit(writer->widths, count, room);
        writer->fewest_shown = LS_MIN(writer->fewest_shown, writer->shown);
    } else if (terminal && fit_listing(writer, count, room)) {
        writer->overflow = WRAP;
    } else {
        /* A listing hides nothing: where it cannot fit, the terminal has to fold its lines. */
        writer->overflow = STICK_OUT;
        writer->shown = count;
        writer->below_width = 0;
        cli_layout_unbounded(writer->widths, count);
    }
}

/* The part of `text` for one line, ending after a separator if its second half has one. */
static cli_fit wrap(ls_slice text, size_t width) {
    const cli_fit fit = cli_text_fit(text, width);
    for (size_t length = fit.length; length > fit.length / 2; length--) {
        const char last = text.data[length - 1];
        if (last == ' ' || last == ',' || last == '/') {
            return (cli_fit){length, cli_text_width((ls_slice){text.data, length})};
        }
    }
    return fit;
}

/* Prints what one line holds of a row, and returns whether anything is left for another. */
static bool print_line(table_writer *writer, const cli_column *schema, table_cell *cells) {
    bool more = false;
    size_t blanks = 0; /* owed before the next text, so that no line ends with padding */
    for (size_t i = 0; i < writer->shown; i++) {
        table_cell *cell = &cells[i];
        const ls_slice text = {writer->text.data + cell->start, cell->length};
        const size_t given = writer->widths[i].given;
        const bool cut = cell->width > given && writer->overflow == CUT;
        cli_fit part = {cell->length, cell->width};
        if (cut) {
            part = cli_text_fit(text, given - 1);
        } else if (cell->width > given && writer->overflow == WRAP) {
            part = wrap(text, given);
            more = true;
        }
        const size_t padding = given - LS_MIN(part.width + cut, given);
        const size_t before = cli_column_is_number(&schema->children[i]) ? padding : 0;
        blanks += before;
        if (text.length > 0) {
            ls_text_repeat(&writer->lines, ' ', blanks);
            ls_text_append(&writer->lines, text.data, part.length);
            ls_text_add(&writer->lines, cut ? ELLIPSIS : "");
            blanks = 0;
        }
        blanks += padding - before + CLI_COLUMN_GAP;
        const size_t used = cut ? cell->length : part.length;
        *cell = (table_cell){cell->start + used, cell->length - used,
                             cut ? 0 : cell->width - part.width};
    }
    ls_text_add_byte(&writer->lines, '\n');
    return more;
}

static void print_below(table_writer *writer, table_cell cell) {
    ls_slice rest = {writer->text.data + cell.start, cell.length};
    while (rest.length > 0) {
        const bool fits = cell.width <= writer->below_width;
        const cli_fit part =
            fits ? (cli_fit){rest.length, cell.width} : wrap(rest, writer->below_width);
        ls_text_repeat(&writer->lines, ' ', BELOW_INDENT);
        ls_text_append(&writer->lines, rest.data, part.length);
        ls_text_add_byte(&writer->lines, '\n');
        rest = (ls_slice){rest.data + part.length, rest.length - part.length};
        cell.width -= part.width;
    }
}

static void print_row(table_writer *writer, const cli_column *schema, size_t index) {
    table_cell *cells = (table_cell *)writer->cells.data + index * schema->child_count;
    while (print_line(writer, schema, cells)) {
    }
    if (writer->below_width > 0) {
        print_below(writer, cells[writer->shown]);
    }
}

static void print_heading(table_writer *writer, const cli_column *schema) {
    print_row(writer, schema, 0);
    for (size_t i = 0; i < writer->shown; i++) {
        ls_text_repeat(&writer->lines, ' ', i > 0 ? CLI_COLUMN_GAP : 0);
        ls_text_repeat(&writer->lines, '-', writer->widths[i].given);
    }
    ls_text_add_byte(&writer->lines, '\n');
}

static lakescan_status print_block(table_writer *writer, const cli_export *export,
                                   lakescan_error *error) {
    LS_TRY(ls_text_check(&writer->text, error));
    LS_TRY(ls_text_check(&writer->cells, error));
    const bool first = writer->shown == 0;
    if (first || writer->widened) {
        choose_layout(writer, export);
        if (first || export->output->terminal) {
            print_heading(writer, &export->schema);
        }
    }
    for (size_t row = 1; row <= writer->block_rows; row++) {
        print_row(writer, &export->schema, row);
        if (writer->lines.length >= FLUSH_BYTES) {
            LS_TRY(cli_output_write(export->output, &writer->lines, error));
        }
    }
    writer->block_rows = 0;
    return cli_output_write(export->output, &writer->lines, error);
}

static lakescan_status write_batch(void *state, const cli_export *export, struct ArrowArray *batch,
                                   int64_t rows, lakescan_error *error) {
    table_writer *writer = state;
    writer->total_rows += rows;
    if (export->schema.child_count == 0) {
        return LAKESCAN_OK;
    }
    for (cli_cell row = {&export->schema, batch, 0}; row.row < rows; row.row++) {
        if (writer->block_rows == 0) {
            LS_TRY(start_block(writer, &export->schema, error));
        }
        LS_TRY(add_row(writer, row, error));
        if (writer->block_rows == BLOCK_ROWS ||
            writer->text.length + writer->cells.length >= BLOCK_BYTES) {
            LS_TRY(print_block(writer, export, error));
        }
    }
    return LAKESCAN_OK;
}

static lakescan_status finish(void *state, const cli_export *export, lakescan_error *error) {
    table_writer *writer = state;
    const size_t count = export->schema.child_count;
    if (count == 0) {
        ls_text_format(&writer->lines, "(no columns; rows: %" PRId64 ")\n", writer->total_rows);
        return cli_output_write(export->output, &writer->lines, error);
    }
    if (writer->total_rows == 0) {
        LS_TRY(start_block(writer, &export->schema, error));
    }
    LS_TRY(print_block(writer, export, error));
    if (writer->fewest_shown < count) {
        char note[128];
        snprintf(note, sizeof note,
                 "%zu of %zu columns did not fit: use --columns, or --format jsonl.",
                 count - writer->fewest_shown, count);
        cli_console_print("", note);
    }
    return LAKESCAN_OK;
}

static void release(void *state) {
    table_writer *writer = state;
    free(writer->widths);
    ls_text_free(&writer->text);
    ls_text_free(&writer->cells);
    ls_text_free(&writer->scratch);
    ls_text_free(&writer->lines);
}

const cli_format cli_table_format = {"table", sizeof(table_writer), write_batch, finish, release};
