/* Each type has a message of its own, which most often holds a minimum, a maximum and a sum. */
#include "file/orc/statistics.h"

#include "base/calendar.h"
#include "column/rebase.h"
#include "column/value_text.h"

/* Writer versions, by what they were the first to get right. */
enum { MERGED_AND_UTF8_BOUNDS = 1, UTC_TIMESTAMP_BOUNDS = 6, JAVA_SHORT_DECIMAL_BOUNDS = 7 };

enum { MOST_FIELDS = 10, MILLISECONDS_PER_DAY = 1000 * LS_SECONDS_PER_DAY };

/* A message's fields by number. Those that it lacks have the key 0. */
typedef struct fields {
    ls_protobuf_field at[MOST_FIELDS + 1]; /* the last of each number */
} fields;

static fields read_fields(ls_cursor message) {
    fields read = {0};
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        if (field.key >> 3 <= MOST_FIELDS) {
            read.at[field.key >> 3] = field;
        }
    }
    return message.failed ? (fields){0} : read;
}

static bool has(const fields *message, uint64_t key) {
    return message->at[key >> 3].key == key;
}

static fields inner(const fields *message, uint64_t number) {
    return has(message, LS_PROTOBUF_BYTES(number)) ? read_fields(message->at[number].bytes)
                                                   : (fields){0};
}

/* The minimum is the field `first`, and the maximum the next. */
static void bound_integers(fields message, uint64_t first, ls_bounds *bounds) {
    bounds->has_min = has(&message, LS_PROTOBUF_VARINT(first));
    bounds->has_max = has(&message, LS_PROTOBUF_VARINT(first + 1));
    bounds->min.integer = ls_protobuf_signed(message.at[first]);
    bounds->max.integer = ls_protobuf_signed(message.at[first + 1]);
}

static void bound_booleans(ls_cursor message, uint64_t values, ls_bounds *bounds) {
    uint64_t trues = 0;
    if (ls_protobuf_list_next(&(ls_protobuf_list){message, .number = 1}, &trues) &&
        trues <= values) {
        bounds->has_min = bounds->has_max = true;
        bounds->min.integer = trues == values;
        bounds->max.integer = trues > 0;
    }
}

static double real_of(ls_protobuf_field field) {
    double real;
    memcpy(&real, &field.number, sizeof real);
    return real;
}

/* A NaN that comes first in a row group hides that group's numbers from the stripe's bounds. Only
 * the sum tells that there was none. Presto and Trino write no sum, and no bounds beside a NaN. */
static void bound_reals(const ls_orc_file *file, fields message, ls_bounds *bounds) {
    const bool summed = (file->writer == LS_ORC_JAVA || file->writer == LS_ORC_CPP) &&
                        has(&message, LS_PROTOBUF_DOUBLE(3)) && !isnan(real_of(message.at[3]));
    bounds->min.real = real_of(message.at[1]);
    bounds->max.real = real_of(message.at[2]);
    if ((summed || file->writer == LS_ORC_PRESTO || file->writer == LS_ORC_TRINO) &&
        has(&message, LS_PROTOBUF_DOUBLE(1)) && has(&message, LS_PROTOBUF_DOUBLE(2)) &&
        bounds->min.real <= bounds->max.real) {
        bounds->has_min = bounds->has_max = true;
        bounds->maybe_nan = !summed;
    }
}

/* A long string has a shortened bound in its place. The C++ writer compares up to a zero byte. */
static bool bound_string(const fields *message, uint64_t exact, uint64_t shortened,
                         ls_value *bound) {
    const uint64_t number = has(message, LS_PROTOBUF_BYTES(exact)) ? exact : shortened;
    bound->bytes = ls_protobuf_text(message->at[number]);
    return has(message, LS_PROTOBUF_BYTES(number)) &&
           !memchr(bound->bytes.data, 0, bound->bytes.length);
}

static void bound_strings(fields message, ls_bounds *bounds) {
    bounds->has_min = bound_string(&message, 1, 4, &bounds->min);
    bounds->has_max = bound_string(&message, 2, 5, &bounds->max);
}

static bool bound_decimal(const fields *message, uint64_t number, ls_type type, ls_value *bound) {
    return has(message, LS_PROTOBUF_BYTES(number)) &&
           ls_decimal_parse(ls_protobuf_text(message->at[number]), type.scale, &bound->integer) ==
               LS_PARSED_EXACT;
}

static void bound_decimals(const ls_orc_file *file, fields message, ls_type type,
                           ls_bounds *bounds) {
    if (file->writer != LS_ORC_JAVA || file->writer_version >= JAVA_SHORT_DECIMAL_BOUNDS ||
        type.size > 18) {
        bounds->has_min = bound_decimal(&message, 1, type, &bounds->min);
        bounds->has_max = bound_decimal(&message, 2, type, &bounds->max);
    }
}

/* Bounds are whole milliseconds, which writers round either way; before 1970 they also disagree
 * on the second. A wall clock's are by the writer's own idea of its zone. */
static int64_t margin_of(ls_int128 milliseconds, bool in_a_zone) {
    return in_a_zone ? MILLISECONDS_PER_DAY : milliseconds < 1000 ? 1001 : 1;
}

static void bound_timestamps(const ls_orc_stripe *stripe, fields message, ls_type type,
                             ls_bounds *bounds) {
    if (stripe->file->writer_version < UTC_TIMESTAMP_BOUNDS) {
        return;
    }
    bound_integers(message, 3, bounds);
    const bool in_a_zone = type.kind == LS_TIMESTAMP && stripe->zone;
    const ls_int128 per_millisecond = ls_power_of_ten(type.scale - 3);
    const ls_int128 min = bounds->min.integer;
    const ls_int128 max = bounds->max.integer;
    bounds->min.integer = (min - margin_of(min, in_a_zone)) * per_millisecond;
    bounds->max.integer = (max + margin_of(max, in_a_zone)) * per_millisecond;
}

/* Rebasing moves only values below the threshold, and leaves them there. */
static void allow_for_rebasing(ls_type type, ls_bounds *bounds) {
    const int64_t threshold = ls_rebase_threshold(type);
    bounds->has_min &= bounds->min.integer >= threshold;
    bounds->max.integer = LS_MAX(bounds->max.integer, threshold);
}

static void bound_values(const ls_orc_stripe *stripe, const ls_field *field, const fields *message,
                         ls_bounds *bounds) {
    const ls_orc_file *file = stripe->file;
    const ls_orc_kind kind = file->schema.nodes[field->origin].kind;
    if (kind > LS_ORC_DOUBLE && file->writer_version < MERGED_AND_UTF8_BOUNDS) {
        return;
    }
    switch (kind) {
    case LS_ORC_BOOLEAN:
        if (has(message, LS_PROTOBUF_BYTES(5))) {
            bound_booleans(message->at[5].bytes, message->at[1].number, bounds);
        }
        break;
    case LS_ORC_BYTE:
    case LS_ORC_SHORT:
    case LS_ORC_INT:
    case LS_ORC_LONG: bound_integers(inner(message, 2), 1, bounds); break;
    case LS_ORC_FLOAT:
    case LS_ORC_DOUBLE: bound_reals(file, inner(message, 3), bounds); break;
    case LS_ORC_STRING:
    case LS_ORC_VARCHAR: bound_strings(inner(message, 4), bounds); break;
    case LS_ORC_DECIMAL: bound_decimals(file, inner(message, 6), field->type, bounds); break;
    case LS_ORC_DATE: bound_integers(inner(message, 7), 1, bounds); break;
    case LS_ORC_TIMESTAMP:
    case LS_ORC_TIMESTAMP_INSTANT:
        bound_timestamps(stripe, inner(message, 9), field->type, bounds);
        break;
    default: break;
    }
    if (file->hybrid_calendar && (kind == LS_ORC_DATE || ls_type_is_timestamp(field->type))) {
        allow_for_rebasing(field->type, bounds);
    }
}

static bool has_nulls(const fields *statistics) {
    return has(statistics, LS_PROTOBUF_VARINT(10)) && statistics->at[10].number;
}

ls_bounds ls_orc_bounds(const ls_orc_stripe *stripe, const ls_field *field, ls_cursor message,
                        int64_t rows) {
    const fields statistics = read_fields(message);
    const uint64_t values = statistics.at[1].number;
    const bool has_null = has_nulls(&statistics);
    ls_bounds bounds = ls_bounds_unknown();
    /* No value and no null either: the writer kept no statistics. */
    if (!has(&statistics, LS_PROTOBUF_VARINT(1)) || values > (uint64_t)rows ||
        (values == 0 && !has_null)) {
        return bounds;
    }
    if (values > 0) {
        bound_values(stripe, field, &statistics, &bounds);
    }
    ls_bounds_count_nulls(&bounds, rows, rows - (int64_t)values);
    bounds.maybe_null |= has_null;
    return bounds;
}

uint64_t ls_orc_value_count(ls_cursor message) {
    const fields statistics = read_fields(message);
    return has(&statistics, LS_PROTOBUF_VARINT(1)) ? statistics.at[1].number : 0;
}

bool ls_orc_fits_nanoseconds(const ls_orc_file *file, uint32_t column) {
    const int64_t farthest = INT64_MAX / 1000000 - 2 * MILLISECONDS_PER_DAY; /* in any zone */
    const fields statistics = read_fields(file->statistics[column]);
    if (has(&statistics, LS_PROTOBUF_VARINT(1)) && statistics.at[1].number == 0 &&
        has_nulls(&statistics)) {
        return true;
    }
    ls_bounds bounds = ls_bounds_unknown();
    bound_integers(inner(&statistics, 9), file->writer_version < UTC_TIMESTAMP_BOUNDS ? 1 : 3,
                   &bounds);
    return file->writer_version >= MERGED_AND_UTF8_BOUNDS && bounds.has_min && bounds.has_max &&
           bounds.min.integer > -farthest && bounds.min.integer <= bounds.max.integer &&
           bounds.max.integer < farthest;
}
