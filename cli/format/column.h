/* An Arrow schema, parsed once into the tree that all writers go by, and access to the values of
 * its arrays. Arrays come from the library or DuckDB: they are valid and have no offset. */
#ifndef CLI_FORMAT_COLUMN_H
#define CLI_FORMAT_COLUMN_H

#include "base/text.h"

/* The order matters: numbers, times, byte strings and nested kinds each lie together. */
typedef enum cli_kind {
    CLI_NULL,
    CLI_BOOLEAN,
    CLI_SIGNED,
    CLI_UNSIGNED,
    CLI_FLOAT,
    CLI_DECIMAL,
    CLI_DATE,
    CLI_TIME,
    CLI_TIMESTAMP,
    CLI_STRING,
    CLI_BINARY,
    CLI_FIXED,
    CLI_STRUCT,
    CLI_LIST,
    CLI_MAP
} cli_kind;

typedef enum cli_extension { CLI_NO_EXTENSION, CLI_UUID, CLI_VARIANT } cli_extension;

typedef struct cli_column {
    const struct ArrowSchema *schema; /* what it was parsed from; borrowed */
    const char *name;                 /* never NULL */
    ls_text json_key;                 /* a comma, the name as a JSON string, and a colon */
    cli_kind kind;                    /* of the values, also behind a dictionary */
    cli_extension extension;          /* what the values stand for */
    bool dictionary;                  /* the array holds int32 codes */
    bool view;                        /* strings or binaries are laid out as views */
    bool infinities;                  /* the greatest value and its negation are infinite */
    int width;                        /* bytes in a value of fixed size, else 0 */
    int precision;                    /* of a decimal */
    int scale;                        /* digits after the point: of a decimal, or of seconds */
    const char *zone;                 /* of a timestamp that is an instant, else NULL */
    size_t variant_metadata;          /* which child of a variant is `metadata` */
    size_t child_count;               /* entries in `children` */
    struct cli_column *children;      /* of a nested type; of the root, the columns */
} cli_column;

/* Release the column even if this fails. */
lakescan_status cli_column_parse(cli_column *column, const struct ArrowSchema *schema,
                                 lakescan_error *error);
void cli_column_release(cli_column *column);

/* Applies to its dates and timestamps at any depth. */
void cli_column_allow_infinities(cli_column *column);

static inline bool cli_column_is_number(const cli_column *column) {
    return column->kind >= CLI_SIGNED && column->kind <= CLI_DECIMAL;
}

/* A walk over the key/value metadata of a schema. */
typedef struct cli_metadata {
    const char *next; /* the next pair */
    size_t remaining; /* pairs to come */
    ls_slice key;     /* of the current pair */
    ls_slice value;   /* of the current pair */
} cli_metadata;

cli_metadata cli_metadata_of(const struct ArrowSchema *schema);

/* Moves to the next pair, which at the start is the first. False after the last. */
bool cli_metadata_next(cli_metadata *metadata);

/* One value of an array. */
typedef struct cli_cell {
    const cli_column *column;       /* its type */
    const struct ArrowArray *array; /* where it lies */
    int64_t row;                    /* its index there */
} cli_cell;

static inline bool cli_bit(const void *bitmap, int64_t index) {
    return ((const uint8_t *)bitmap)[index >> 3] >> (index & 7) & 1;
}

static inline bool cli_array_is_valid(const struct ArrowArray *array, int64_t row) {
    return array->null_count == 0 || !array->buffers[0] || cli_bit(array->buffers[0], row);
}

/* False for a null. Otherwise the cell is ready to be read: a code was followed to its value. */
static inline bool cli_cell_resolve(cli_cell *cell) {
    if (cell->column->kind == CLI_NULL || !cli_array_is_valid(cell->array, cell->row)) {
        return false;
    }
    if (!cell->column->dictionary) {
        return true;
    }
    cell->row = ((const int32_t *)cell->array->buffers[1])[cell->row];
    cell->array = cell->array->dictionary;
    return cli_array_is_valid(cell->array, cell->row);
}

/* A field of a struct, or a column of a batch's row. */
static inline cli_cell cli_cell_field(cli_cell cell, size_t index) {
    return (cli_cell){&cell.column->children[index], cell.array->children[index], cell.row};
}

/* The bytes of a value of fixed size. */
static inline const char *cli_cell_address(cli_cell cell) {
    return (const char *)cell.array->buffers[1] + cell.row * cell.column->width;
}

/* The bytes of a string, a binary or a fixed binary. */
static inline ls_slice cli_cell_bytes(cli_cell cell) {
    enum { VIEW_WORDS = 4, MOST_INLINE_BYTES = 12 };
    const void **buffers = cell.array->buffers;
    if (cell.column->kind == CLI_FIXED) {
        const size_t width = (size_t)cell.column->width;
        return (ls_slice){width ? cli_cell_address(cell) : "", width};
    }
    if (cell.column->view) {
        /* A length, then either the bytes or a prefix, a buffer's index and an offset. */
        const int32_t *view = (const int32_t *)buffers[1] + cell.row * VIEW_WORDS;
        const char *data = view[0] <= MOST_INLINE_BYTES
                               ? (const char *)(view + 1)
                               : (const char *)buffers[2 + view[2]] + view[3];
        return (ls_slice){data, (size_t)view[0]};
    }
    const int32_t *offsets = (const int32_t *)buffers[1] + cell.row;
    const size_t length = (size_t)(offsets[1] - offsets[0]);
    return (ls_slice){length ? (const char *)buffers[2] + offsets[0] : "", length};
}

#endif
