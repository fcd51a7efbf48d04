/* The content is a version, a length, and an Avro array of (key, partition, ordering value). The
 * last is a union of records that each wrap one value, so it is a branch and then that value. */
#include "table/hudi/deletes.h"

#include <inttypes.h>

#include "base/hash_table.h"
#include "file/avro/encoding.h"
#include "store/read_ahead.h"
#include "table/hudi/refusals.h"
#include "table/hudi/timestamps.h"

typedef enum branch {
    NONE,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    BYTES,
    STRING,
    DATE,
    DECIMAL,
    TIME,
    TIMESTAMP,
    SEVERAL /* inside of which it is another date */
} branch;

enum {
    AVRO_VERSION = 3,
    ARRAY_START = 8,
    DECIMAL_SCALE = 15,
    MOST_MILLISECOND_DIGITS = 13,
    LONGEST_DELETE = 1 << 20,
    READ_BYTES = 2 << 20
};

typedef struct parser {
    ls_source source;
    ls_read_ahead reader;
    const ls_hudi_ordering_column *columns;
    size_t column_count;
    ls_text several;
} parser;

static ls_hudi_ordering read_number(ls_cursor *input, int64_t kind,
                                    ls_hudi_ordering_column column) {
    if (kind == FLOAT || kind == DOUBLE) {
        const ls_type type = {.kind = kind == FLOAT ? LS_FLOAT : LS_DOUBLE};
        const uint64_t bits = ls_cursor_unsigned(input, ls_type_width(type));
        return (ls_hudi_ordering){ls_value_load(type, &bits), LS_DOMAIN_REAL};
    }
    ls_value value = {0};
    int shift = column.type.kind == LS_DECIMAL ? column.type.scale
                : kind == LONG                 ? column.unit_digits
                                               : 0;
    if (kind == DECIMAL) {
        input->failed |= !ls_decimal_from_bytes(ls_avro_bytes(input), &value.integer);
        shift -= DECIMAL_SCALE;
    } else {
        value.integer = kind == BOOLEAN ? ls_cursor_byte(input) : ls_avro_long(input);
    }
    if (column.guesses_unit && value.integer >= ls_power_of_ten(MOST_MILLISECOND_DIGITS)) {
        shift = 0;
    }
    if (shift < 0) {
        value.integer /= ls_power_of_ten(-shift);
    } else {
        input->failed |=
            __builtin_mul_overflow(value.integer, ls_power_of_ten(shift), &value.integer);
    }
    return ls_type_domain(column.type) == LS_DOMAIN_REAL
               ? (ls_hudi_ordering){{.real = (double)value.integer}, LS_DOMAIN_REAL}
               : (ls_hudi_ordering){value, LS_DOMAIN_INTEGER};
}

static ls_hudi_ordering read_value(const parser *self, ls_cursor *input, int64_t kind,
                                   size_t column) {
    input->failed |= kind < NONE || kind > SEVERAL;
    if (kind == NONE) {
        return (ls_hudi_ordering){0};
    }
    if (kind == BYTES || kind == STRING) {
        return (ls_hudi_ordering){{.bytes = ls_avro_bytes(input)}, LS_DOMAIN_BYTES};
    }
    return read_number(input, kind,
                       column < self->column_count
                           ? self->columns[column]
                           : (ls_hudi_ordering_column){.type.kind = LS_NULL});
}

static ls_hudi_ordering read_ordering(parser *self, ls_cursor *input) {
    const int64_t kind = ls_avro_long(input);
    ls_hudi_ordering ordering = {0};
    size_t count = 0;
    if (kind != SEVERAL) {
        /* The int 0 is how a plain DELETE says that it has no value. */
        const bool marker = kind == INT && ls_cursor_left(input) > 0 && *input->at == 0;
        ordering = read_value(self, input, kind, 0);
        const bool comparable =
            self->column_count == 1 && (kind < STRING || !self->columns->primitives_only);
        return marker || !comparable ? (ls_hudi_ordering){0} : ordering;
    }
    const bool present = ls_avro_long(input) != 0;
    ls_text_clear(&self->several);
    for (uint64_t left = 0;
         present && !input->failed && (left = left ? left : ls_avro_next_items(input, false).count);
         left--) {
        ordering = read_value(self, input, ls_avro_long(input), count++);
        ls_hudi_ordering_append(ordering, &self->several);
    }
    if (count > 1) {
        ordering = (ls_hudi_ordering){{.bytes = ls_text_slice(&self->several)}, LS_DOMAIN_BYTES};
    }
    return count == self->column_count ? ordering : (ls_hudi_ordering){0};
}

static ls_slice read_optional_text(ls_cursor *input) {
    return ls_avro_long(input) ? ls_avro_bytes(input) : (ls_slice){0};
}

/* Reads the count that starts a block of the array. Its size, if it has one, is not needed. */
static uint64_t read_count(ls_cursor *input) {
    const int64_t count = ls_avro_long(input);
    if (count < 0) {
        ls_avro_long(input);
    }
    return count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
}

static ls_status open_block(parser *self, const ls_runtime *runtime, const ls_hudi_block *block,
                            int64_t read_bytes, ls_cursor *input, ls_error *error) {
    LS_TRY(ls_source_open_range(runtime, block->path, &block->content, &self->source, error));
    self->reader = (ls_read_ahead){&self->source, .least = read_bytes};
    LS_TRY(ls_read_ahead_look(&self->reader, 0, read_bytes, input, error));
    const uint32_t version = ls_cursor_uint32_big_endian(input);
    const int64_t length = ls_cursor_uint32_big_endian(input);
    if (!input->failed && version != AVRO_VERSION) {
        return LS_HUDI_REFUSE(
            error, version == 1 || version == 2 ? LS_HUDI_KRYO_DELETES : LS_HUDI_BLOCK_FORMAT,
            "a delete block has version %" PRIu32, version);
    }
    return input->failed || length != self->source.size - ARRAY_START
               ? LS_CORRUPT(error, "the length of a delete block is wrong")
               : LAKESCAN_OK;
}

static ls_status close_block(parser *self, const ls_hudi_block *block, ls_status status,
                             ls_error *error) {
    ls_text_free(&self->several);
    ls_buffer_release(self->reader.buffer);
    ls_source_close(&self->source);
    return ls_file_blame(status, block->path, error);
}

static ls_status walk(parser *self, ls_hudi_delete_visitor visit, void *state, ls_error *error) {
    ls_cursor input = {0};
    uint64_t left = 0;
    for (int64_t offset = ARRAY_START;; left--) {
        LS_TRY(ls_read_ahead_look(&self->reader, offset, LONGEST_DELETE, &input, error));
        const uint8_t *start = input.at;
        left = left ? left : read_count(&input);
        if (left == 0) {
            break;
        }
        const ls_slice key = read_optional_text(&input);
        read_optional_text(&input);
        const ls_hudi_ordering ordering = read_ordering(self, &input);
        LS_TRY(ls_text_check(&self->several, error));
        if (input.failed && self->source.size - offset > LONGEST_DELETE) {
            return LS_CORRUPT(error, "a delete is malformed, or over the limit of 1 MiB");
        }
        if (input.failed || !key.data) {
            ls_cursor_fail(&input);
            break;
        }
        LS_TRY(visit(state, key, ordering, error));
        offset += input.at - start;
    }
    return input.failed || ls_cursor_left(&input) > 0
               ? LS_CORRUPT(error, "a delete block is malformed")
               : LAKESCAN_OK;
}

ls_status ls_hudi_deletes_each(const ls_runtime *runtime, const ls_hudi_block *block,
                               const ls_hudi_ordering_column *columns, size_t count,
                               ls_hudi_delete_visitor visit, void *state, ls_error *error) {
    parser self = {.columns = columns, .column_count = count};
    ls_cursor input;
    ls_status status = open_block(&self, runtime, block, READ_BYTES, &input, error);
    if (status == LAKESCAN_OK) {
        status = walk(&self, visit, state, error);
    }
    return close_block(&self, block, status, error);
}

ls_status ls_hudi_deletes_count(const ls_runtime *runtime, ls_hudi_block *block, ls_error *error) {
    enum { START_BYTES = ARRAY_START + 20 };
    parser self = {0};
    ls_cursor input;
    const ls_status status = open_block(&self, runtime, block, START_BYTES, &input, error);
    if (status == LAKESCAN_OK) {
        const uint64_t count = read_count(&input);
        block->rows = (int64_t)LS_MIN(count, (uint64_t)block->content.length);
    }
    return close_block(&self, block, status, error);
}

typedef struct numbering {
    const ls_hudi_reading *reading;
    uint64_t row; /* of the next delete */
} numbering;

static ls_status take_delete(void *state, ls_slice key, ls_hudi_ordering ordering,
                             ls_error *error) {
    numbering *self = state;
    ls_hudi_record record = {ls_fingerprint(key, 0), ordering, self->row++, .deleted = true};
    return self->reading->visit(self->reading->state, &record, 1, error);
}

/* The table has microseconds, and a block counts in the unit of the schema in its header. */
static ls_status describe_column(const ls_hudi_slice *slice, const ls_hudi_block *block,
                                 const char *name, ls_arena *arena, ls_hudi_ordering_column *column,
                                 ls_error *error) {
    column->type = ls_hudi_column_type(&slice->query->shape.schema, name);
    column->primitives_only = slice->rules.hudi_0;
    if (ls_type_is_timestamp(column->type) && slice->payload->as_spark) {
        /* Spark goes by the table's schema, and overlooks the unit of a local timestamp. */
        const ls_type declared = ls_hudi_column_type(&slice->declared.fields, name);
        column->guesses_unit = declared.kind == LS_TIMESTAMP_TZ;
        column->unit_digits = column->guesses_unit ? column->type.scale - declared.scale : 0;
    } else if (ls_type_is_timestamp(column->type) && block->header[LS_HUDI_SCHEMA].length > 0) {
        ls_avro_schema schema;
        LS_TRY(ls_file_blame(
            ls_avro_schema_parse(block->header[LS_HUDI_SCHEMA], arena, &schema, error), block->path,
            error));
        ls_hudi_repair_timestamps(&slice->declared.fields, &schema.fields, NULL);
        const ls_type stored = ls_hudi_column_type(&schema.fields, name);
        column->unit_digits = ls_type_is_timestamp(stored) ? column->type.scale - stored.scale : 0;
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_deletes_read(const ls_hudi_reading *reading, const ls_hudi_block *block,
                               ls_error *error) {
    const ls_hudi_names *names = &reading->rules->ordering;
    ls_arena arena = {0};
    ls_hudi_ordering_column *columns = LS_ARENA_NEW(&arena, ls_hudi_ordering_column, names->count);
    ls_status status = columns ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == LAKESCAN_OK && i < names->count; i++) {
        status =
            describe_column(reading->slice, block, names->names[i], &arena, &columns[i], error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_hudi_deletes_each(reading->slice->runtime, block, columns, names->count,
                                      take_delete, &(numbering){reading, 0}, error);
    }
    ls_arena_free(&arena);
    return status;
}
