/* One Arrow value as text. These functions touch nothing but their arguments. */
#ifndef CLI_FORMAT_VALUE_H
#define CLI_FORMAT_VALUE_H

#include "format/column.h"

/* The two below, with the cell in pieces. Passed whole it goes through the stack, where reading it
 * back stalls for as long as formatting the value takes. */
lakescan_status cli_value_add_json_at(ls_text *out, const cli_column *column,
                                      const struct ArrowArray *array, int64_t row,
                                      lakescan_error *error);
lakescan_status cli_value_add_bare_at(ls_text *out, const cli_column *column,
                                      const struct ArrowArray *array, int64_t row,
                                      lakescan_error *error);

/* Appends what stands before a field's value in a JSON object. */
static inline void cli_value_add_key(ls_text *out, const cli_column *field, bool first) {
    ls_text_append(out, field->json_key.data + first, field->json_key.length - first);
}

/* Appends any cell as JSON. */
static inline lakescan_status cli_value_add_json(ls_text *out, cli_cell cell,
                                                 lakescan_error *error) {
    return cli_value_add_json_at(out, cell.column, cell.array, cell.row, error);
}

/* Appends a resolved cell with no quotes around it. Nested values are JSON. */
static inline lakescan_status cli_value_add_bare(ls_text *out, cli_cell cell,
                                                 lakescan_error *error) {
    return cli_value_add_bare_at(out, cell.column, cell.array, cell.row, error);
}

/* Puts the column's name before the message of a failure, and returns its status. */
lakescan_status cli_value_failed_in(const cli_column *column, lakescan_error *error);

#endif
