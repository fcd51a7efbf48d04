#include "table/folder/partitions.h"

#include "base/calendar.h"
#include "base/location.h"
#include "column/value_text.h"

enum { MOST_KEYS = 256 };

/* The first that all values have is a column's type. */
static const ls_type TYPES[] = {{.kind = LS_INT64},         {.kind = LS_DOUBLE},
                                {.kind = LS_BOOLEAN},       {.kind = LS_DATE},
                                {LS_TIMESTAMP, .scale = 6}, {LS_TIMESTAMP_TZ, .scale = 6},
                                {.kind = LS_STRING},        {.kind = LS_BINARY}};

/* Whether it is written as programs write numbers: 007, +7 and 1.10 would lose something. A double
 * keeps any 15 digits. */
static bool is_plain_number(ls_slice text, bool whole) {
    const char *digits = text.data + (*text.data == '-');
    const size_t before = strspn(digits, "0123456789");
    const size_t after = digits[before] == '.' ? strspn(digits + before + 1, "0123456789") : 0;
    const char *end = digits + before + (after > 0) + after;
    if (before == 0 || (before > 1 && *digits == '0') || end != text.data + text.length ||
        ls_slice_is(text, "-0")) {
        return false;
    }
    return whole ? after == 0 : before + after <= 15 && (after < 2 || end[-1] != '0');
}

/* The text ends with a zero. */
static bool has_type(ls_slice text, ls_type type) {
    ls_moment moment;
    ls_value value;
    bool fits = true;
    switch (type.kind) {
    case LS_INT64:
    case LS_DOUBLE: fits = is_plain_number(text, type.kind == LS_INT64); break;
    case LS_BOOLEAN: return ls_slice_is(text, "true") || ls_slice_is(text, "false");
    case LS_STRING: return ls_slice_is_utf8(text);
    case LS_BINARY: return true;
    default:
        fits = strspn(text.data, "0123456789") == 4 && ls_moment_parse(text, &moment) &&
               moment.has_time == (type.kind != LS_DATE) &&
               moment.has_offset == (type.kind == LS_TIMESTAMP_TZ) && moment.offset == 0;
    }
    return fits && ls_value_parse(type, text, NULL, &value) == LS_PARSED_EXACT;
}

static bool is_calendar_key(ls_slice name) {
    for (const char *units = "month week day hour minute"; *units;) {
        const ls_slice unit = ls_next_word(&units, " ");
        if (name.length >= unit.length &&
            ls_slice_equal_ignoring_case(
                (ls_slice){name.data + name.length - unit.length, unit.length}, unit)) {
            return true;
        }
    }
    return ls_has_word("mm dd hh", " ", name, ls_slice_equal_ignoring_case);
}

static ls_slice without_padding(const ls_folder_key *key, ls_slice text) {
    const bool padded = key->calendar && text.length == 2 && *text.data == '0';
    return (ls_slice){text.data + padded, text.length - padded};
}

bool ls_folder_may_become_text(const ls_folder_table *table, const ls_field *column) {
    const ls_folder_key *key = table->keys;
    while (key &&
           !ls_slice_equal_ignoring_case(ls_slice_of(key->name), ls_slice_of(column->name))) {
        key = key->next;
    }
    return key && key->nested && !key->calendar &&
           (column->type.kind == LS_INT64 || column->type.kind == LS_DOUBLE);
}

static void narrow_types(ls_folder_key *key, ls_slice text) {
    key->has_values = true;
    for (size_t i = 0; i < LS_COUNT(TYPES); i++) {
        if (key->types >> i & 1 && !has_type(without_padding(key, text), TYPES[i])) {
            key->types &= ~(1U << i);
        }
    }
}

ls_type ls_folder_key_type(const ls_folder_key *key) {
    return key->has_values ? TYPES[__builtin_ctz(key->types)] : (ls_type){.kind = LS_STRING};
}

bool ls_folder_value_keeps_type(const ls_folder_value *value, ls_type type) {
    for (size_t i = 0; value->text.data && i < LS_COUNT(TYPES); i++) {
        if (ls_type_equal(TYPES[i], type)) {
            return has_type(without_padding(value->key, value->text), type);
        }
    }
    return true;
}

static ls_status find_key(ls_folder_table *table, ls_slice name, ls_folder_key **key,
                          ls_error *error) {
    ls_folder_key **link = &table->keys;
    while (*link && !ls_slice_equal_ignoring_case(ls_slice_of((*link)->name), name)) {
        link = &(*link)->next;
    }
    if (!*link) {
        if (table->key_count == MOST_KEYS) {
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                           "%s has more partition columns than the limit of %d; set "
                           "hive_partitioning=false if its folders are no partitions",
                           table->base.location, MOST_KEYS);
        }
        ls_folder_key *made = LS_ARENA_NEW(&table->base.arena, ls_folder_key, 1);
        const char *copy = ls_arena_copy(&table->base.arena, name);
        LS_TRY_ALLOCATE(made && copy, error);
        *made = (ls_folder_key){copy, .types = ~0U, .calendar = is_calendar_key(name)};
        *link = made;
        table->key_count++;
    }
    *key = *link;
    return LAKESCAN_OK;
}

ls_status ls_folder_add_value(ls_folder_table *table, ls_slice key, ls_slice text,
                              const char *folder, const ls_folder_value **values, ls_error *error) {
    ls_folder_key *known = NULL;
    LS_TRY(find_key(table, key, &known, error));
    ls_folder_value *value = LS_ARENA_NEW(&table->base.arena, ls_folder_value, 1);
    LS_TRY_ALLOCATE(value, error);
    *value = (ls_folder_value){known, .outer = *values};
    known->nested |= *values != NULL;
    if (!ls_slice_is(text, "__HIVE_DEFAULT_PARTITION__")) {
        value->text = (ls_slice){ls_arena_copy(&table->base.arena, text), text.length};
        LS_TRY_ALLOCATE(value->text.data, error);
        narrow_types(known, value->text);
    }
    for (const ls_folder_value *outer = *values; outer; outer = outer->outer) {
        if (outer->key == known &&
            (!outer->text.data != !value->text.data || !ls_slice_equal(outer->text, value->text))) {
            return LS_CORRUPT(error, "%s gives the partition column %s two values", folder,
                              known->name);
        }
    }
    *values = value;
    return LAKESCAN_OK;
}

bool ls_folder_may_be_key(const ls_folder_table *table, const ls_field *column) {
    return column->partition || (table->entry && table->entry->partition_column_count == 0 &&
                                 !column->hidden && !ls_type_is_nested(column->type));
}

/* A catalog says which columns there are. */
static bool is_key(const ls_folder_table *table, const ls_text *key) {
    const ls_catalog_entry *entry = table->entry;
    const ls_slice name = ls_text_slice(key);
    for (size_t i = 0; entry && i < entry->column_count; i++) {
        const ls_field *column = &entry->columns[i];
        if (ls_slice_equal_ignoring_case(ls_slice_of(column->name), name)) {
            return true;
        }
    }
    return !entry && strlen(name.data) == name.length && ls_slice_is_utf8(name);
}

ls_status ls_folder_add_named_value(ls_folder_table *table, ls_slice name, const char *folder,
                                    const ls_folder_value **values, ls_error *error) {
    const char *equals = memchr(name.data, '=', name.length);
    if (!table->hive_partitioning || !equals || equals == name.data) {
        return LAKESCAN_OK;
    }
    const size_t before = (size_t)(equals - name.data);
    ls_text key = {0};
    ls_text text = {0};
    ls_percent_decode((ls_slice){name.data, before}, &key);
    ls_percent_decode((ls_slice){equals + 1, name.length - before - 1}, &text);
    ls_status status = key.failed || text.failed ? LS_OUT_OF_MEMORY(error) : LAKESCAN_OK;
    if (status == LAKESCAN_OK && is_key(table, &key)) {
        status = ls_folder_add_value(table, ls_text_slice(&key), ls_text_slice(&text), folder,
                                     values, error);
    }
    ls_text_free(&key);
    ls_text_free(&text);
    return status;
}

bool ls_folder_value_is_of(const ls_folder_value *value, const char *column) {
    return ls_slice_equal_ignoring_case(ls_slice_of(value->key->name), ls_slice_of(column));
}

const ls_folder_value *ls_folder_find_value(const ls_folder_value *values, const char *column) {
    while (values && !ls_folder_value_is_of(values, column)) {
        values = values->outer;
    }
    return values;
}

bool ls_folder_parse_value(const ls_folder_value *value, const ls_field *column,
                           const ls_zone *zone, ls_constant *constant) {
    const ls_domain domain = ls_type_domain(column->type);
    const ls_slice text = value->text;
    *constant = (ls_constant){column->name, column->type,
                              .is_null = !text.data || (!text.length && domain != LS_DOMAIN_BYTES)};
    if (domain == LS_DOMAIN_NONE) {
        return constant->is_null && !ls_type_is_nested(column->type);
    }
    return constant->is_null ||
           ((column->type.kind != LS_STRING || ls_slice_is_utf8(text)) &&
            ls_value_parse(column->type, text, zone, &constant->value) == LS_PARSED_EXACT);
}

/* Writers cut long strings in their bounds, and round times to milliseconds. */
static bool contradicts(ls_bounds bounds, const ls_constant *constant) {
    const ls_domain domain = ls_type_domain(constant->type);
    const ls_value value = constant->value;
    const bool bytes = domain == LS_DOMAIN_BYTES;
    if (constant->is_null) {
        return bounds.has_max && !(bytes && bounds.max.bytes.length == 0); /* as Hive has it */
    }
    if (bounds.nulls > 0) {
        return !(bytes && value.bytes.length == 0);
    }
    if (!bounds.has_min || !bounds.has_max) {
        return false;
    }
    const int above_min = ls_value_compare(domain, value, bounds.min);
    const int above_max = ls_value_compare(domain, value, bounds.max);
    if (above_min < 0 || above_max > 0) {
        return true;
    }
    if (ls_type_is_timestamp(constant->type)) {
        return (bounds.max.integer - bounds.min.integer) * ls_type_nanoseconds(constant->type) >
               (ls_int128)2 * LS_NANOSECONDS_PER_SECOND;
    }
    const bool cut =
        bytes && bounds.min.bytes.length < value.bytes.length &&
        ls_slice_equal(bounds.min.bytes, (ls_slice){value.bytes.data, bounds.min.bytes.length});
    return !cut && (above_min != 0 || above_max != 0);
}

static ls_status check_group(const ls_file *file, size_t group, const ls_field *column,
                             const ls_constant *constant, bool *agrees, ls_error *error) {
    const ls_file_format *format = file->format;
    const ls_leaf leaf = {&column, 1, .wanted = column->type};
    const ls_leaf *leaves = &leaf;
    void *shared = NULL;
    ls_column *chunk = NULL;
    if (format->open_group) {
        LS_TRY(format->open_group(file, group, &leaves, 1, &shared, error));
    }
    const ls_status status = format->open_column(file, group, shared, &leaf, &chunk, error);
    if (status == LAKESCAN_OK) {
        const ls_bounds bounds = format->bounds(chunk);
        *agrees = !contradicts(ls_bounds_trusted(&bounds, column->type), constant);
        format->close_column(chunk, false);
    }
    if (shared) {
        format->close_group(shared);
    }
    return status;
}

static ls_status check_column(const ls_file *file, const ls_field *column,
                              const ls_folder_value *value, ls_error *error) {
    ls_constant constant;
    bool agrees = ls_folder_parse_value(value, column, NULL, &constant);
    /* A format that stores rows has no statistics. */
    for (size_t i = 0; agrees && !file->format->read_group && i < file->group_count; i++) {
        if (file->groups[i].rows > 0) {
            LS_TRY(check_group(file, i, column, &constant, &agrees, error));
        }
    }
    if (agrees) {
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(error,
                      "%s holds other values in its column %s than '%.*s', which its folder gives; "
                      "set hive_partitioning=false to read the file's",
                      file->source.location, column->name,
                      LS_SLICE_SHOWN(value->text.data ? value->text : ls_slice_of("NULL")));
}

ls_status ls_folder_check_values(const ls_folder_value *values, const ls_file *file,
                                 ls_error *error) {
    for (size_t i = 0; values && i < file->schema.child_count; i++) {
        const ls_field *column = &file->schema.children[i];
        const ls_folder_value *value = ls_folder_find_value(values, column->name);
        if (value && !column->refusal && column->type.kind != LS_NULL) {
            LS_TRY(check_column(file, column, value, error));
        }
    }
    return LAKESCAN_OK;
}
