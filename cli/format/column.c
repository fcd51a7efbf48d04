/* Parsing the format strings and metadata of Arrow's C data interface. */
#include "format/column.h"

#include <stdlib.h>

#include "base/json.h"

/* A format that ends with a colon is followed by parameters. */
static const struct {
    const char *format; /* as in the C data interface */
    cli_kind kind;      /* of its values */
    int width;          /* bytes in a value, if that is fixed */
    int scale;          /* digits after the seconds' point */
} known_types[] = {
    {"n", CLI_NULL, 0, 0},         {"b", CLI_BOOLEAN, 0, 0},      {"c", CLI_SIGNED, 1, 0},
    {"s", CLI_SIGNED, 2, 0},       {"i", CLI_SIGNED, 4, 0},       {"l", CLI_SIGNED, 8, 0},
    {"C", CLI_UNSIGNED, 1, 0},     {"S", CLI_UNSIGNED, 2, 0},     {"I", CLI_UNSIGNED, 4, 0},
    {"L", CLI_UNSIGNED, 8, 0},     {"e", CLI_FLOAT, 2, 0},        {"f", CLI_FLOAT, 4, 0},
    {"g", CLI_FLOAT, 8, 0},        {"d:", CLI_DECIMAL, 16, 0},    {"tdD", CLI_DATE, 4, 0},
    {"ttm", CLI_TIME, 4, 3},       {"ttu", CLI_TIME, 8, 6},       {"ttn", CLI_TIME, 8, 9},
    {"tsm:", CLI_TIMESTAMP, 8, 3}, {"tsu:", CLI_TIMESTAMP, 8, 6}, {"tsn:", CLI_TIMESTAMP, 8, 9},
    {"u", CLI_STRING, 0, 0},       {"vu", CLI_STRING, 0, 0},      {"z", CLI_BINARY, 0, 0},
    {"vz", CLI_BINARY, 0, 0},      {"w:", CLI_FIXED, 0, 0},       {"+s", CLI_STRUCT, 0, 0},
    {"+l", CLI_LIST, 0, 0},        {"+m", CLI_MAP, 0, 0},
};

static size_t take_length(const char **at) {
    int32_t length;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    return (size_t)length;
}

static ls_slice take_slice(const char **at) {
    const size_t length = take_length(at);
    *at += length;
    return (ls_slice){*at - length, length};
}

cli_metadata cli_metadata_of(const struct ArrowSchema *schema) {
    cli_metadata metadata = {.next = schema->metadata};
    metadata.remaining = metadata.next ? take_length(&metadata.next) : 0;
    return metadata;
}

bool cli_metadata_next(cli_metadata *metadata) {
    if (metadata->remaining == 0) {
        return false;
    }
    metadata->remaining--;
    metadata->key = take_slice(&metadata->next);
    metadata->value = take_slice(&metadata->next);
    return true;
}

static void parse_parameters(cli_column *column, const char *parameters) {
    char *rest;
    if (column->kind == CLI_TIMESTAMP) {
        column->zone = parameters[0] ? parameters : NULL;
    } else if (column->kind == CLI_FIXED) {
        column->width = (int)strtol(parameters, NULL, 10);
    } else if (column->kind == CLI_DECIMAL) {
        column->precision = (int)strtol(parameters, &rest, 10);
        column->scale = *rest ? (int)strtol(rest + 1, &rest, 10) : 0;
        column->width = *rest ? (int)strtol(rest + 1, NULL, 10) / 8 : column->width;
    }
}

static bool parse_format(cli_column *column, const char *format) {
    const char *colon = strchr(format, ':');
    const ls_slice head = {format, colon ? (size_t)(colon - format) + 1 : strlen(format)};
    for (size_t i = 0; i < LS_COUNT(known_types); i++) {
        if (ls_slice_equal(head, ls_slice_of(known_types[i].format))) {
            column->kind = known_types[i].kind;
            column->width = known_types[i].width;
            column->scale = known_types[i].scale;
            column->view = format[0] == 'v';
            parse_parameters(column, format + head.length);
            return true;
        }
    }
    return false;
}

static bool is_binary_named(const cli_column *column, const char *name) {
    return column->kind == CLI_BINARY && strcmp(column->name, name) == 0;
}

/* An extension on storage that does not suit it is ignored, and the storage is shown. */
static void recognize_extension(cli_column *column, ls_slice name) {
    if (ls_slice_equal(name, ls_slice_of("arrow.uuid")) && column->kind == CLI_FIXED &&
        column->width == 16) {
        column->extension = CLI_UUID;
    }
    if (ls_slice_equal(name, ls_slice_of("arrow.parquet.variant")) && column->child_count == 2) {
        column->variant_metadata = is_binary_named(&column->children[0], "metadata") ? 0 : 1;
        if (is_binary_named(&column->children[column->variant_metadata], "metadata") &&
            is_binary_named(&column->children[1 - column->variant_metadata], "value")) {
            column->extension = CLI_VARIANT;
        }
    }
}

lakescan_status cli_column_parse(cli_column *column, const struct ArrowSchema *schema,
                                 lakescan_error *error) {
    const struct ArrowSchema *values = schema->dictionary ? schema->dictionary : schema;
    *column = (cli_column){.schema = schema,
                           .name = schema->name ? schema->name : "",
                           .dictionary = schema->dictionary != NULL};
    if (!parse_format(column, values->format) ||
        (column->dictionary && (strcmp(schema->format, "i") != 0 || values->n_children > 0))) {
        return LS_FAIL(error, LAKESCAN_UNSUPPORTED, "cannot write column '%s' of Arrow type '%s'",
                       column->name, schema->format);
    }
    ls_text_add_byte(&column->json_key, ',');
    ls_json_write_string(ls_slice_of(column->name), &column->json_key);
    ls_text_add_byte(&column->json_key, ':');
    LS_TRY(ls_text_check(&column->json_key, error));

    if (schema->n_children > 0) {
        column->children = calloc((size_t)schema->n_children, sizeof *column->children);
        if (!column->children) {
            return LS_OUT_OF_MEMORY(error);
        }
        column->child_count = (size_t)schema->n_children;
    }
    for (size_t i = 0; i < column->child_count; i++) {
        LS_TRY(cli_column_parse(&column->children[i], schema->children[i], error));
    }
    for (cli_metadata metadata = cli_metadata_of(schema); cli_metadata_next(&metadata);) {
        if (ls_slice_equal(metadata.key, ls_slice_of("ARROW:extension:name"))) {
            recognize_extension(column, metadata.value);
        }
    }
    return LAKESCAN_OK;
}

void cli_column_release(cli_column *column) {
    for (size_t i = 0; i < column->child_count; i++) {
        cli_column_release(&column->children[i]);
    }
    free(column->children);
    ls_text_free(&column->json_key);
}

void cli_column_allow_infinities(cli_column *column) {
    column->infinities = column->kind == CLI_DATE || column->kind == CLI_TIMESTAMP;
    for (size_t i = 0; i < column->child_count; i++) {
        cli_column_allow_infinities(&column->children[i]);
    }
}
