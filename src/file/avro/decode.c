/* Runs a plan over datums, storing each wanted value straight into its column.
 *
 * Any failure fails the cursor, after which all reads give zeros. So only loops need to check. */
#include "file/avro/decode.h"

#include "column/select.h"
#include "file/avro/encoding.h"

enum {
    SHORT_BYTES = 32,          /* copied whole, which beats a copy of the exact length */
    MOST_EMPTY_ITEMS = 1 << 20 /* nothing in the input bounds a count of nulls */
};

typedef struct decoder {
    ls_cursor input;    /* at the next value */
    ls_avro_plan *plan; /* whose columns are filled */
    ls_status status;   /* of the first failure, unless that was just the cursor's */
    ls_error *error;
} decoder;

#define MALFORMED(error) LS_CORRUPT(error, "an Avro record is malformed or cut short")
#define TOO_DEEP(error)                                                                            \
    LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "an Avro value is nested deeper than the limit of %d", \
            LS_AVRO_DEEPEST_VALUE)

static void stop(decoder *decode, ls_status status) {
    assert(status != LAKESCAN_OK);
    decode->status = status;
    ls_cursor_fail(&decode->input);
}

static void reject(decoder *decode, const ls_avro_step *step, const char *problem) {
    if (!decode->input.failed) {
        stop(decode,
             LS_CORRUPT(decode->error, "the field %s holds %s", step->field->name, problem));
    }
}

static inline void end_offsets(ls_avro_step *step, size_t index) {
    ((int32_t *)(void *)step->slots)[index + 1] = (int32_t)step->used;
}

static void store_null(ls_avro_step *step, size_t index) {
    if (!step->nullable) {
        return;
    }
    ls_bits_clear(LS_BUFFER_AS(step->validity, uint64_t), index);
    if (step->offsets) {
        end_offsets(step, index);
    } else if (step->action == LS_AVRO_READ_ENUM) {
        ((uint32_t *)(void *)step->slots)[index] = (uint32_t)step->type->member_count;
    } else if (step->width == sizeof(uint64_t)) {
        ((uint64_t *)(void *)step->slots)[index] = 0;
    } else if (step->width > 0) {
        memset(step->slots + index * step->width, 0, step->width);
    } else {
        for (size_t i = 0; i < step->child_count; i++) {
            store_null(&step->children[i], index);
        }
    }
}

static inline int32_t read_int(decoder *decode, const ls_avro_step *step) {
    const int64_t value = ls_avro_long(&decode->input);
    if (value < INT32_MIN || value > INT32_MAX) {
        reject(decode, step, "an int of more than 32 bits");
    }
    return (int32_t)value;
}

static inline void read_boolean(decoder *decode, ls_avro_step *step, size_t index) {
    const uint8_t value = ls_cursor_byte(&decode->input);
    if (value > 1) {
        reject(decode, step, "a boolean that is neither 0 nor 1");
    }
    step->slots[index / 8] |= (uint8_t)((value & 1) << index % 8);
}

static inline void read_enum(decoder *decode, ls_avro_step *step, size_t index) {
    const uint64_t symbol = (uint64_t)ls_avro_long(&decode->input);
    if (symbol >= step->type->member_count) {
        reject(decode, step, "a symbol that its enum lacks");
    }
    ((uint32_t *)(void *)step->slots)[index] = (uint32_t)symbol;
}

static inline void read_fixed(decoder *decode, ls_avro_step *step, size_t index, size_t width) {
    const uint8_t *bytes = ls_cursor_take(&decode->input, width);
    if (bytes) {
        memcpy(step->slots + index * width, bytes, width);
    }
}

static bool grow_bytes(decoder *decode, ls_avro_step *step, size_t length) {
    assert(step->used <= step->room);
    const ls_status status =
        length > decode->plan->budget
            ? LS_TOO_MANY_BYTES(decode->error)
            : ls_buffer_reserve(decode->plan->runtime->account, &step->values,
                                2 * step->used + length, step->used, decode->error);
    if (status != LAKESCAN_OK) {
        stop(decode, status);
        return false;
    }
    step->room = step->values->capacity;
    assert(length <= step->room - step->used);
    return true;
}

static inline void read_bytes(decoder *decode, ls_avro_step *step, size_t index) {
    const ls_slice bytes = ls_avro_bytes(&decode->input);
    if ((bytes.length > step->room - step->used || bytes.length > decode->plan->budget) &&
        !grow_bytes(decode, step, bytes.length)) {
        return;
    }
    uint8_t *out = step->values->data + step->used;
    if (bytes.length <= SHORT_BYTES && ls_cursor_left(&decode->input) >= SHORT_BYTES) {
        memcpy(out, decode->input.at - bytes.length, SHORT_BYTES);
    } else {
        memcpy(out, bytes.data, bytes.length);
    }
    decode->plan->budget -= bytes.length;
    step->used += bytes.length;
    end_offsets(step, index);
}

/* Big-endian two's complement, of any length. */
static void read_decimal(decoder *decode, ls_avro_step *step, size_t index) {
    const ls_slice bytes = step->type->kind == LS_AVRO_FIXED
                               ? ls_avro_fixed(&decode->input, step->type->width)
                               : ls_avro_bytes(&decode->input);
    ls_int128 value = bytes.length > 0 && bytes.data[0] & 0x80 ? -1 : 0;
    for (size_t i = 0; i < bytes.length; i++) {
        if (i >= sizeof value && (value > LS_INT128_MAX / 256 || value < LS_INT128_MIN / 256)) {
            reject(decode, step, "a decimal of more than 128 bits");
            return;
        }
        value = value * 256 + (uint8_t)bytes.data[i];
    }
    memcpy(step->slots + index * sizeof value, &value, sizeof value);
}

static void read_uuid_text(decoder *decode, ls_avro_step *step, size_t index) {
    const ls_slice text = ls_avro_bytes(&decode->input);
    bool valid = text.length == strlen("00000000-0000-0000-0000-000000000000");
    for (size_t i = 0, at = 0; valid && i < step->width; i++, at += 2) {
        if (i == 4 || i == 6 || i == 8 || i == 10) {
            valid = text.data[at++] == '-';
        }
        const int high = ls_hex_digit(text.data[at]);
        const int low = ls_hex_digit(text.data[at + 1]);
        valid &= high >= 0 && low >= 0;
        step->slots[index * step->width + i] = (uint8_t)(high * 16 + low);
    }
    if (!valid) {
        reject(decode, step, "text that is not a UUID");
    }
}

static ls_status reserve_items(ls_avro_plan *plan, ls_avro_step *step, uint64_t count, bool empty,
                               ls_error *error) {
    ls_avro_step *item = step->children;
    size_t bytes = 0;
    if (empty && count > MOST_EMPTY_ITEMS - plan->empty_items) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "one row is over the limit of %d items that take no bytes",
                       MOST_EMPTY_ITEMS);
    }
    if (__builtin_mul_overflow(count, item->slot_bytes, &bytes) || bytes > plan->budget) {
        return LS_TOO_MANY_BYTES(error);
    }
    plan->empty_items += empty ? count : 0;
    plan->budget -= bytes;
    if (count <= step->room - step->used) {
        return LAKESCAN_OK;
    }
    assert(step->used <= step->room);
    const size_t kept = step->room;
    step->room = 2 * step->used + count;
    return ls_avro_plan_reserve(plan, item, kept, step->room, error);
}

static void read_slots(decoder *decode, ls_avro_step *steps, size_t step_count, size_t first,
                       size_t count);

static void read_array(decoder *decode, ls_avro_step *step, size_t index) {
    const bool empty = step->type->members[0].type->width == 0;
    ls_avro_step *item = step->children;
    /* Going straight to a record's fields saves a call for each item. */
    const bool bare_record = item->action == LS_AVRO_READ_RECORD && item->branches == 0;
    for (;;) {
        const ls_avro_items items = ls_avro_next_items(&decode->input, empty);
        if (items.count == 0) {
            break;
        }
        const ls_status status =
            reserve_items(decode->plan, step, items.count, empty, decode->error);
        if (status != LAKESCAN_OK) {
            stop(decode, status);
            return;
        }
        read_slots(decode, bare_record ? item->children : item, bare_record ? item->child_count : 1,
                   step->used, items.count);
        step->used += items.count;
        if (items.end && items.end != decode->input.at) {
            reject(decode, step, "a block of items that is not of its stated size");
        }
    }
    end_offsets(step, index);
}

static inline void read_value(decoder *decode, ls_avro_step *step, size_t index) {
    void *slots = step->slots;
    switch (step->action) {
    case LS_AVRO_SKIP:
        if (!ls_avro_skip(&decode->input, step->type) && decode->status == LAKESCAN_OK) {
            stop(decode, TOO_DEEP(decode->error));
        }
        break;
    case LS_AVRO_READ_NOTHING: break;
    case LS_AVRO_READ_BOOLEAN: read_boolean(decode, step, index); break;
    case LS_AVRO_READ_INT: ((int32_t *)slots)[index] = read_int(decode, step); break;
    case LS_AVRO_READ_LONG: ((int64_t *)slots)[index] = ls_avro_long(&decode->input); break;
    case LS_AVRO_READ_MILLISECONDS:
        ((int64_t *)slots)[index] = (int64_t)read_int(decode, step) * 1000;
        break;
    case LS_AVRO_READ_FLOAT: read_fixed(decode, step, index, sizeof(float)); break;
    case LS_AVRO_READ_DOUBLE: read_fixed(decode, step, index, sizeof(double)); break;
    case LS_AVRO_READ_FIXED: read_fixed(decode, step, index, step->width); break;
    case LS_AVRO_READ_BYTES: read_bytes(decode, step, index); break;
    case LS_AVRO_READ_DECIMAL: read_decimal(decode, step, index); break;
    case LS_AVRO_READ_UUID_TEXT: read_uuid_text(decode, step, index); break;
    case LS_AVRO_READ_ENUM: read_enum(decode, step, index); break;
    case LS_AVRO_READ_RECORD:
        read_slots(decode, step->children, step->child_count, index, 1);
        break;
    case LS_AVRO_READ_ARRAY: read_array(decode, step, index); break;
    }
}

/* Runs the steps in turn for each of `count` slots. */
static void read_slots(decoder *decode, ls_avro_step *steps, size_t step_count, size_t first,
                       size_t count) {
    for (size_t index = first; index < first + count && !decode->input.failed; index++) {
        for (ls_avro_step *step = steps; step < steps + step_count; step++) {
            const uint64_t branch = step->branches ? (uint64_t)ls_avro_long(&decode->input) : 0;
            if (branch == step->value_branch) {
                read_value(decode, step, index);
            } else if (branch < step->branches) {
                store_null(step, index);
            } else {
                reject(decode, step, "a branch that its union lacks");
            }
        }
    }
}

ls_status ls_avro_decode(ls_avro_plan *plan, ls_cursor *input, size_t count, ls_error *error) {
    decoder decode = {*input, plan, LAKESCAN_OK, error};
    read_slots(&decode, plan->root.children, plan->root.child_count, plan->rows, count);
    plan->rows += count;
    assert(decode.status == LAKESCAN_OK || decode.input.failed);
    *input = decode.input;
    LS_TRY(decode.status);
    return input->failed ? MALFORMED(error) : LAKESCAN_OK;
}

ls_status ls_avro_skip_rows(const ls_avro_schema *schema, ls_cursor *input, size_t count,
                            ls_error *error) {
    for (size_t i = 0; i < count && schema->root->width != 0 && !input->failed; i++) {
        if (!ls_avro_skip(input, schema->root)) {
            return TOO_DEEP(error);
        }
    }
    return input->failed ? MALFORMED(error) : LAKESCAN_OK;
}
