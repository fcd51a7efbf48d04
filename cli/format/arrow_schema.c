/* The Schema table of Arrow's IPC format. Names and numbers are those of Schema.fbs. */
#include "format/arrow_schema.h"

#include "format/flatbuffer.h"

/* The fields of each table; the last name counts them. */
enum { SCHEMA_ENDIANNESS, SCHEMA_FIELDS, SCHEMA_METADATA, SCHEMA_SLOTS };
enum {
    FIELD_NAME,
    FIELD_NULLABLE,
    FIELD_TYPE_TAG,
    FIELD_TYPE,
    FIELD_DICTIONARY,
    FIELD_CHILDREN,
    FIELD_METADATA,
    FIELD_SLOTS
};
enum { PAIR_KEY, PAIR_VALUE, PAIR_SLOTS };
enum { ENCODING_ID, ENCODING_INDEX_TYPE, ENCODING_ORDERED, ENCODING_SLOTS };
enum { TIMESTAMP_UNIT, TIMESTAMP_ZONE, TIMESTAMP_SLOTS };

/* The tags of the Type union. */
enum {
    TYPE_NULL = 1,
    TYPE_INT = 2,
    TYPE_FLOATING_POINT = 3,
    TYPE_BINARY = 4,
    TYPE_UTF8 = 5,
    TYPE_BOOL = 6,
    TYPE_DECIMAL = 7,
    TYPE_DATE = 8,
    TYPE_TIME = 9,
    TYPE_TIMESTAMP = 10,
    TYPE_LIST = 12,
    TYPE_STRUCT = 13,
    TYPE_FIXED_SIZE_BINARY = 15,
    TYPE_MAP = 17,
    TYPE_BINARY_VIEW = 23,
    TYPE_UTF8_VIEW = 24
};

enum { DATE_UNIT_DAY = 0 };

/* A member of the Type union, apart from a timestamp's zone. */
typedef struct ipc_type {
    int tag;           /* which member */
    int field_count;   /* entries in `fields` */
    int64_t fields[3]; /* its scalars, in the order of their declaration */
} ipc_type;

static ipc_type type_of(const cli_column *column) {
    const int bits = 8 * column->width;
    const int time_unit = column->scale / 3;       /* seconds are 0, nanoseconds 3 */
    const int float_precision = column->width / 4; /* half is 0, double 2 */
    const bool keys_sorted = column->schema->flags & ARROW_FLAG_MAP_KEYS_SORTED;
    switch (column->kind) {
    case CLI_NULL: break;
    case CLI_BOOLEAN: return (ipc_type){.tag = TYPE_BOOL};
    case CLI_SIGNED: return (ipc_type){TYPE_INT, 2, {bits, true}};
    case CLI_UNSIGNED: return (ipc_type){TYPE_INT, 2, {bits, false}};
    case CLI_FLOAT: return (ipc_type){TYPE_FLOATING_POINT, 1, {float_precision}};
    case CLI_DECIMAL: return (ipc_type){TYPE_DECIMAL, 3, {column->precision, column->scale, bits}};
    case CLI_DATE: return (ipc_type){TYPE_DATE, 1, {DATE_UNIT_DAY}};
    case CLI_TIME: return (ipc_type){TYPE_TIME, 2, {time_unit, bits}};
    case CLI_TIMESTAMP: return (ipc_type){TYPE_TIMESTAMP, 1, {time_unit}};
    case CLI_STRING: return (ipc_type){.tag = column->view ? TYPE_UTF8_VIEW : TYPE_UTF8};
    case CLI_BINARY: return (ipc_type){.tag = column->view ? TYPE_BINARY_VIEW : TYPE_BINARY};
    case CLI_FIXED: return (ipc_type){TYPE_FIXED_SIZE_BINARY, 1, {column->width}};
    case CLI_STRUCT: return (ipc_type){.tag = TYPE_STRUCT};
    case CLI_LIST: return (ipc_type){.tag = TYPE_LIST};
    case CLI_MAP: return (ipc_type){TYPE_MAP, 1, {keys_sorted}};
    }
    return (ipc_type){.tag = TYPE_NULL};
}

static size_t add_type(ls_text *flat, ipc_type type, const char *zone) {
    const size_t table = cli_flat_table(flat, zone ? TIMESTAMP_SLOTS : type.field_count);
    for (int field = 0; field < type.field_count; field++) {
        cli_flat_set(flat, table, field, type.fields[field]);
    }
    if (zone) {
        cli_flat_link(flat, table, TIMESTAMP_ZONE, cli_flat_string(flat, ls_slice_of(zone)));
    }
    return table;
}

static size_t add_encoding(ls_text *flat, const cli_column *column, size_t id) {
    const ipc_type codes = {TYPE_INT, 2, {32, true}};
    const size_t table = cli_flat_table(flat, ENCODING_SLOTS);
    cli_flat_set(flat, table, ENCODING_ID, (int64_t)id);
    cli_flat_link(flat, table, ENCODING_INDEX_TYPE, add_type(flat, codes, NULL));
    cli_flat_set(flat, table, ENCODING_ORDERED,
                 (column->schema->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
    return table;
}

static void link_metadata(ls_text *flat, size_t table, int field, const cli_column *column) {
    cli_metadata metadata = cli_metadata_of(column->schema);
    if (metadata.remaining == 0) {
        return;
    }
    const size_t vector = cli_flat_table_vector(flat, metadata.remaining);
    cli_flat_link(flat, table, field, vector);
    for (size_t i = 0; cli_metadata_next(&metadata); i++) {
        const size_t pair = cli_flat_table(flat, PAIR_SLOTS);
        cli_flat_link(flat, pair, PAIR_KEY, cli_flat_string(flat, metadata.key));
        cli_flat_link(flat, pair, PAIR_VALUE, cli_flat_string(flat, metadata.value));
        cli_flat_link_element(flat, vector, i, pair);
    }
}

static size_t add_fields(ls_text *flat, const cli_column *parent) {
    const size_t vector = cli_flat_table_vector(flat, parent->child_count);
    for (size_t i = 0; i < parent->child_count; i++) {
        const cli_column *column = &parent->children[i];
        const ipc_type type = type_of(column);
        const size_t field = cli_flat_table(flat, FIELD_SLOTS);
        cli_flat_link(flat, field, FIELD_NAME, cli_flat_string(flat, ls_slice_of(column->name)));
        cli_flat_set(flat, field, FIELD_NULLABLE,
                     (column->schema->flags & ARROW_FLAG_NULLABLE) != 0);
        cli_flat_set(flat, field, FIELD_TYPE_TAG, type.tag);
        cli_flat_link(flat, field, FIELD_TYPE, add_type(flat, type, column->zone));
        if (column->dictionary) {
            cli_flat_link(flat, field, FIELD_DICTIONARY, add_encoding(flat, column, i));
        }
        cli_flat_link(flat, field, FIELD_CHILDREN, add_fields(flat, column));
        link_metadata(flat, field, FIELD_METADATA, column);
        cli_flat_link_element(flat, vector, i, field);
    }
    return vector;
}

size_t cli_arrow_add_schema(ls_text *flat, const cli_column *schema) {
    const size_t table = cli_flat_table(flat, SCHEMA_SLOTS);
    cli_flat_link(flat, table, SCHEMA_FIELDS, add_fields(flat, schema));
    link_metadata(flat, table, SCHEMA_METADATA, schema);
    return table;
}
