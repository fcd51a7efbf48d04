#include "table/iceberg/statistics.h"

#include "base/hash_table.h"
#include "column/cast.h"

enum { MOST_COLUMNS_SEARCHED_FOR = 16 };

/* Some releases of DuckDB cut an upper bound to 16 bytes, or back from there to a whole character,
 * and do not round it up. */
enum { SHORTEST_CUT = 13 };

/* A file's statistics. A map whose table is empty is searched from its start. */
typedef struct file_maps {
    const ls_iceberg_entry *entry;
    ls_arena *scratch;
    ls_hash_table tables[LS_ICEBERG_STATISTICS];
} file_maps;

/* The pairs of one file in the arrays of a manifest's map. */
typedef struct pairs {
    const ls_array *ids;
    const ls_array *values;
    size_t start;
    size_t end;
} pairs;

/* A bound keeps the width that its column had before any promotion. */
static bool decode(ls_type type, ls_slice bytes, ls_value *value) {
    ls_type stored = type;
    if (!bytes.data || ls_type_domain(type) == LS_DOMAIN_NONE) {
        return false;
    }
    if (ls_type_domain(type) == LS_DOMAIN_BYTES) {
        value->bytes = bytes;
        return true;
    }
    if (type.kind == LS_DECIMAL) {
        return bytes.length > 0 && ls_decimal_from_bytes(bytes, &value->integer);
    }
    if (type.kind == LS_BOOLEAN) {
        value->integer = bytes.length == 1 && bytes.data[0];
        return bytes.length == 1;
    }
    if (bytes.length == 4 && ls_type_width(type) == 8) {
        stored = (ls_type){.kind = type.kind == LS_DOUBLE  ? LS_FLOAT
                                   : type.kind == LS_INT64 ? LS_INT32
                                                           : LS_DATE};
    }
    const bool promoted = stored.kind != type.kind;
    if (bytes.length != ls_type_width(stored) || (promoted && !ls_cast_exists(stored, type))) {
        return false;
    }
    *value = ls_value_load(stored, bytes.data);
    return (!promoted || ls_value_cast(stored, type, value)) &&
           !(ls_type_domain(type) == LS_DOMAIN_REAL && isnan(value->real));
}

static bool may_be_cut(ls_type type, ls_slice upper, size_t shortest_cut) {
    return type.kind == LS_FIXED ? upper.length < (size_t)type.size
                                 : ls_type_is_variable(type) && upper.length >= shortest_cut;
}

/* A bound above all values that start with `prefix`, if there is one. */
static bool round_up(ls_type type, ls_slice prefix, ls_arena *scratch, ls_value *bound) {
    if (type.kind == LS_STRING) {
        return ls_bound_above_prefix(prefix, scratch, bound);
    }
    while (ls_slice_ends_with(prefix, "\xFF")) {
        prefix.length--;
    }
    char *copy = prefix.length > 0 ? ls_arena_copy(scratch, prefix) : NULL;
    if (copy) {
        copy[prefix.length - 1] = (char)((uint8_t)copy[prefix.length - 1] + 1);
        bound->bytes = (ls_slice){copy, prefix.length};
    }
    return copy != NULL;
}

void ls_iceberg_decode_bounds(ls_type type, ls_slice lower, ls_slice upper, size_t shortest_cut,
                              ls_arena *scratch, ls_bounds *bounds) {
    bounds->has_min = decode(type, lower, &bounds->min);
    bounds->has_max = decode(type, upper, &bounds->max);
    if (bounds->has_max && may_be_cut(type, upper, shortest_cut)) {
        bounds->has_max = round_up(type, upper, scratch, &bounds->max);
    }
    /* A writer that let a NaN into one bound may have spoilt the other too. */
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        bounds->has_min = bounds->has_max = bounds->has_min && bounds->has_max;
    }
}

static pairs pairs_of(const ls_iceberg_entry *entry, ls_iceberg_statistic statistic) {
    const int32_t *offsets = ls_array_offsets(entry->statistics[statistic]) + entry->row;
    ls_array *const *pair = entry->statistics[statistic]->children[0]->children;
    return (pairs){pair[0], pair[1], (size_t)offsets[0], (size_t)offsets[1]};
}

static int32_t id_at(pairs map, size_t place) {
    return LS_BUFFER_AS(map.ids->values, const int32_t)[place];
}

bool ls_iceberg_statistic_of(const ls_iceberg_entry *entry, ls_iceberg_statistic statistic,
                             int32_t id, ls_value *value) {
    const pairs map = pairs_of(entry, statistic);
    for (size_t i = map.start; i < map.end; i++) {
        if (id_at(map, i) == id && !ls_array_is_null(map.values, i)) {
            *value = ls_array_value(map.values, i);
            return true;
        }
    }
    return false;
}

static uint64_t hash_of(int32_t id) {
    return ls_hash((ls_slice){(const char *)&id, sizeof id});
}

/* The place of the pair, or the map's end. */
static size_t look_up(const ls_hash_table *table, pairs map, int32_t id) {
    ls_probe probe = ls_hash_table_probe(table, hash_of(id));
    for (size_t i; ls_probe_next(&probe, &i);) {
        if (id_at(map, i) == id) {
            return i;
        }
    }
    return map.end;
}

/* When memory is out the table stays empty, which only costs time. */
static void index_pairs(pairs map, ls_hash_table *table) {
    for (size_t i = map.start; i < map.end; i++) {
        if (!ls_array_is_null(map.values, i) && look_up(table, map, id_at(map, i)) == map.end &&
            !ls_hash_table_add(table, hash_of(id_at(map, i)), i)) {
            ls_hash_table_free(table);
            return;
        }
    }
}

static bool find(const file_maps *file, ls_iceberg_statistic statistic, int32_t id,
                 ls_value *value) {
    if (file->tables[statistic].count == 0) {
        return ls_iceberg_statistic_of(file->entry, statistic, id, value);
    }
    const pairs map = pairs_of(file->entry, statistic);
    const size_t place = look_up(&file->tables[statistic], map, id);
    if (place < map.end) {
        *value = ls_array_value(map.values, place);
    }
    return place < map.end;
}

static int64_t count_of(const file_maps *file, ls_iceberg_statistic statistic, int32_t id) {
    ls_value value;
    return find(file, statistic, id, &value) ? LS_MAX((int64_t)value.integer, -1) : -1;
}

/* Java merges the bounds of row groups as two signed halves. So the lower bound is the lowest only
 * if it is not negative, and the upper one the highest only if it is. */
static void distrust_signed_order(ls_bounds *bounds) {
    const ls_slice lower = bounds->min.bytes;
    const ls_slice upper = bounds->max.bytes;
    bounds->has_min = bounds->has_min && lower.length == 16 && !(lower.data[0] & 0x80);
    bounds->min.bytes.length = 8;
    bounds->has_max = bounds->has_max && upper.length == 16 && upper.data[0] & upper.data[8] & 0x80;
}

/* pyiceberg passes over a row group without bounds, which is any that has a value of over 4 KiB.
 * Its files end in 00000-TASK-UUID.parquet, where Java's have a counter after the UUID. */
static bool may_omit_row_groups(const ls_iceberg_entry *entry) {
    enum { TAIL = sizeof "-00000000-0000-0000-0000-000000000000.parquet" - 1 };
    const char *path = entry->path.data;
    if (entry->row_groups <= 1 || entry->path.length <= TAIL) {
        return false;
    }
    size_t at = entry->path.length - TAIL;
    if (path[at] != '-' || path[at + 9] != '-' || path[at + 24] != '-') {
        return false;
    }
    while (at > 0 && path[at - 1] >= '0' && path[at - 1] <= '9') {
        at--;
    }
    return at >= 6 && memcmp(path + at - 6, "00000-", 6) == 0;
}

static ls_bounds column_bounds(const file_maps *file, const ls_filter_column *column,
                               ls_column_detail *detail) {
    const ls_field *field = column->field;
    ls_bounds bounds = ls_bounds_unknown();
    if (field->hidden || field->unbounded || field->id == LS_NO_FIELD_ID ||
        ls_type_domain(field->type) == LS_DOMAIN_NONE) {
        return bounds;
    }
    /* Inside structs, writers do not agree on whether a null parent counts. */
    if (column->depth == 1) {
        detail->nulls = count_of(file, LS_ICEBERG_NULL_COUNTS, field->id);
        ls_bounds_count_nulls(&bounds, count_of(file, LS_ICEBERG_VALUE_COUNTS, field->id),
                              detail->nulls);
    }
    detail->tight = ls_type_has_tight_bounds(field->type);
    if (ls_type_domain(field->type) == LS_DOMAIN_REAL) {
        bounds.maybe_nan &= count_of(file, LS_ICEBERG_NAN_COUNTS, field->id) != 0;
    }
    ls_value lower = {.bytes = {0}};
    ls_value upper = {.bytes = {0}};
    find(file, LS_ICEBERG_LOWER_BOUNDS, field->id, &lower);
    find(file, LS_ICEBERG_UPPER_BOUNDS, field->id, &upper);
    ls_iceberg_decode_bounds(field->type, lower.bytes, upper.bytes, SHORTEST_CUT, file->scratch,
                             &bounds);
    if (field->extension == LS_EXTENSION_UUID && file->entry->row_groups != 1) {
        distrust_signed_order(&bounds);
    }
    if (ls_type_is_variable(field->type) && may_omit_row_groups(file->entry)) {
        bounds.has_min = bounds.has_max = false;
    }
    if (ls_type_is_timestamp(field->type)) {
        /* Bounds that came from Delta or ORC statistics are cut to milliseconds. */
        const ls_int128 millisecond = ls_power_of_ten(field->type.scale - 3);
        bounds.max.integer += bounds.max.integer % millisecond == 0 ? millisecond - 1 : 0;
        bounds.min.integer -=
            bounds.min.integer <= 0 && bounds.min.integer % millisecond == 0 ? millisecond - 1 : 0;
    }
    return bounds;
}

void ls_iceberg_statistics_read(const ls_iceberg_entry *entry, ls_file_statistics *statistics) {
    const ls_filter *filter = statistics->filter;
    file_maps file = {entry, .scratch = &statistics->scratch};
    const size_t indexed =
        filter->column_count > MOST_COLUMNS_SEARCHED_FOR ? LS_ICEBERG_STATISTICS : 0;
    for (size_t i = 0; i < indexed; i++) {
        index_pairs(pairs_of(entry, (ls_iceberg_statistic)i), &file.tables[i]);
    }
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        ls_column_detail unwanted;
        statistics->bounds[slot] =
            column_bounds(&file, &filter->columns[slot],
                          statistics->details ? &statistics->details[slot] : &unwanted);
    }
    for (size_t i = 0; i < indexed; i++) {
        ls_hash_table_free(&file.tables[i]);
    }
}

ls_status ls_iceberg_record_read(const ls_table *table, const void *record,
                                 ls_file_statistics *statistics, ls_error *error) {
    const ls_iceberg_entry entry = ls_iceberg_record_statistics(record);
    (void)table, (void)error;
    /* Some writers record 0 for a file whose rows they did not count. */
    statistics->rows = entry.rows > 0 ? entry.rows : -1;
    if (entry.statistics) {
        ls_iceberg_statistics_read(&entry, statistics);
    }
    return LAKESCAN_OK;
}
