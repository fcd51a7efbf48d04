/* One Arrow value as text. Recursion follows the schema, whose depth the library limits. */
#include "format/value.h"

#include <math.h>

#include "base/format.h"
#include "base/json.h"
#include "base/load.h"
#include "column/variant_json.h"

/* Formats a value that is not null and of a kind before CLI_STRING, or a UUID. */
__attribute__((always_inline)) static inline char *format_scalar(char *out, cli_cell cell) {
    const cli_column *column = cell.column;
    if (column->kind == CLI_BOOLEAN) {
        const bool truth = cli_bit(cell.array->buffers[1], cell.row);
        memcpy(out, truth ? "true" : "false", sizeof "true");
        return out + (truth ? 4 : 5);
    }
    const char *bytes = cli_cell_address(cell);
    const size_t width = (size_t)column->width;
    if (column->infinities) {
        const int64_t value = ls_load_signed(bytes, width);
        const int64_t greatest = width == sizeof(int32_t) ? INT32_MAX : INT64_MAX;
        if (value == greatest || value == -greatest) {
            return stpcpy(out, value > 0 ? "infinity" : "-infinity");
        }
    }
    switch (column->kind) {
    case CLI_SIGNED: return ls_format_signed(out, ls_load_signed(bytes, width));
    case CLI_UNSIGNED: return ls_format_unsigned(out, ls_load_unsigned(bytes, width));
    case CLI_FLOAT: return ls_format_float(out, ls_load_float(bytes, width), width);
    case CLI_DECIMAL: return ls_format_decimal(out, ls_load_decimal(bytes, width), column->scale);
    case CLI_DATE: return ls_format_date(out, ls_load_signed(bytes, width));
    case CLI_TIME: return ls_format_time(out, ls_load_signed(bytes, width), column->scale);
    case CLI_TIMESTAMP:
        return ls_format_timestamp(out, ls_load_signed(bytes, width), column->scale,
                                   column->zone != NULL);
    default: return ls_format_uuid(out, bytes);
    }
}

static bool is_scalar(const cli_column *column) {
    return column->kind < CLI_STRING || column->extension == CLI_UUID;
}

__attribute__((always_inline)) static inline lakescan_status
add_scalar(ls_text *out, cli_cell cell, bool quoted, lakescan_error *error) {
    const cli_column *column = cell.column;
    if (column->kind == CLI_DECIMAL &&
        (column->width > (int)sizeof(ls_int128) || column->scale < 0 ||
         column->scale > LS_MOST_DECIMAL_SCALE)) {
        return LS_FAIL(error, LAKESCAN_UNSUPPORTED,
                       "decimal(%d,%d) can only be written with --format arrow", column->precision,
                       column->scale);
    }
    if (!ls_text_reserve(out, LS_FORMAT_BYTES + 2)) {
        return LS_OUT_OF_MEMORY(error);
    }
    /* A quote that is not wanted is overwritten, or lies past the end. */
    char *at = ls_text_end(out);
    *at = '"';
    at = format_scalar(at + quoted, cell);
    *at = '"';
    ls_text_commit(out, at + quoted);
    return LAKESCAN_OK;
}

static bool is_json_string(cli_cell cell) {
    if (cell.column->kind == CLI_FLOAT) {
        return !isfinite(ls_load_float(cli_cell_address(cell), (size_t)cell.column->width));
    }
    return cell.column->kind >= CLI_DATE;
}

static lakescan_status add_variant(ls_text *out, cli_cell cell, lakescan_error *error) {
    cli_cell metadata = cli_cell_field(cell, cell.column->variant_metadata);
    cli_cell value = cli_cell_field(cell, 1 - cell.column->variant_metadata);
    if (!cli_cell_resolve(&value)) {
        ls_text_add(out, "null");
        return LAKESCAN_OK;
    }
    const ls_slice names = cli_cell_resolve(&metadata) ? cli_cell_bytes(metadata) : ls_slice_of("");
    return ls_variant_add_json(out, names, cli_cell_bytes(value), error);
}

static lakescan_status add_struct(ls_text *out, cli_cell cell, lakescan_error *error) {
    ls_text_add_byte(out, '{');
    for (size_t i = 0; i < cell.column->child_count; i++) {
        const cli_cell field = cli_cell_field(cell, i);
        cli_value_add_key(out, field.column, i == 0);
        LS_TRY(cli_value_add_json(out, field, error));
    }
    ls_text_add_byte(out, '}');
    return LAKESCAN_OK;
}

static lakescan_status add_map_entry(ls_text *out, cli_cell entry, bool as_member,
                                     lakescan_error *error) {
    ls_text_add(out, as_member ? "" : "{\"key\":");
    LS_TRY(cli_value_add_json(out, cli_cell_field(entry, 0), error));
    ls_text_add(out, as_member ? ":" : ",\"value\":");
    LS_TRY(cli_value_add_json(out, cli_cell_field(entry, 1), error));
    ls_text_add(out, as_member ? "" : "}");
    return LAKESCAN_OK;
}

static lakescan_status add_list_or_map(ls_text *out, cli_cell cell, lakescan_error *error) {
    const int32_t *offsets = (const int32_t *)cell.array->buffers[1] + cell.row;
    cli_cell element = {cell.column->children, cell.array->children[0], offsets[0]};
    const bool map = cell.column->kind == CLI_MAP;
    const bool object = map && element.column->children[0].kind == CLI_STRING;
    ls_text_add_byte(out, object ? '{' : '[');
    for (; element.row < offsets[1]; element.row++) {
        if (element.row > offsets[0]) {
            ls_text_add_byte(out, ',');
        }
        LS_TRY(map ? add_map_entry(out, element, object, error)
                   : cli_value_add_json(out, element, error));
    }
    ls_text_add_byte(out, object ? '}' : ']');
    return LAKESCAN_OK;
}

static lakescan_status add_nested(ls_text *out, cli_cell cell, lakescan_error *error) {
    if (cell.column->extension == CLI_VARIANT) {
        return add_variant(out, cell, error);
    }
    return cell.column->kind == CLI_STRUCT ? add_struct(out, cell, error)
                                           : add_list_or_map(out, cell, error);
}

lakescan_status cli_value_add_json_at(ls_text *out, const cli_column *column,
                                      const struct ArrowArray *array, int64_t row,
                                      lakescan_error *error) {
    cli_cell cell = {column, array, row};
    if (!cli_cell_resolve(&cell)) {
        ls_text_add(out, "null");
    } else if (is_scalar(cell.column)) {
        return add_scalar(out, cell, is_json_string(cell), error);
    } else if (cell.column->kind >= CLI_STRUCT) {
        return add_nested(out, cell, error);
    } else if (cell.column->kind == CLI_STRING) {
        ls_json_write_string(cli_cell_bytes(cell), out);
    } else {
        ls_json_write_hex(cli_cell_bytes(cell), out);
    }
    return LAKESCAN_OK;
}

lakescan_status cli_value_add_bare_at(ls_text *out, const cli_column *column,
                                      const struct ArrowArray *array, int64_t row,
                                      lakescan_error *error) {
    const cli_cell cell = {column, array, row};
    if (is_scalar(cell.column)) {
        return add_scalar(out, cell, false, error);
    }
    if (cell.column->kind >= CLI_STRUCT) {
        return add_nested(out, cell, error);
    }
    const ls_slice bytes = cli_cell_bytes(cell);
    if (cell.column->kind == CLI_STRING) {
        ls_text_append(out, bytes.data, bytes.length);
    } else {
        ls_text_add_hex(out, bytes);
    }
    return LAKESCAN_OK;
}

lakescan_status cli_value_failed_in(const cli_column *column, lakescan_error *error) {
    const lakescan_error cause = *error;
    return LS_FAIL(error, cause.code, "column '%.300s': %s", column->name, cause.message);
}
