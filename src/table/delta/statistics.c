#include "table/delta/statistics.h"

#include "base/calendar.h"
#include "base/json_index.h"
#include "column/value_text.h"

enum { NUM_RECORDS, MIN_VALUES, MAX_VALUES, NULL_COUNT, PARTS };
enum { MOST_COLUMNS_SEARCHED_FOR = 16 };

static const char *const PART_NAMES[PARTS] = {"numRecords", "minValues", "maxValues", "nullCount"};

static bool add_chain(const ls_filter_column *column, bool counts, ls_arena *arena,
                      ls_field *link) {
    if (!ls_delta_has_statistics(column)) {
        *link = ls_field_of("", (ls_type){.kind = LS_NULL});
        return true;
    }
    for (size_t i = 0;; i++, link = link->children) {
        const ls_field *field = column->path[i];
        *link = ls_field_of(ls_field_physical_name(field), field->type);
        link->expendable = true;
        if (i + 1 == column->depth) {
            link->type = counts ? (ls_type){.kind = LS_INT64} : link->type;
            return true;
        }
        if (!ls_field_allocate_children(link, 1, arena)) {
            return false;
        }
    }
}

bool ls_delta_stats_parsed_field(const ls_filter *filter, ls_arena *arena, ls_field *field) {
    bool made = ls_field_allocate_children(field, filter->column_count ? PARTS : 1, arena);
    field->expendable = true;
    for (size_t part = 0; made && part < field->child_count; part++) {
        ls_field *child = &field->children[part];
        *child = ls_field_of(PART_NAMES[part], (ls_type){.kind = part ? LS_STRUCT : LS_INT64});
        child->expendable = true;
        made = ls_field_allocate_children(child, part ? filter->column_count : 0, arena);
        for (size_t slot = 0; made && slot < child->child_count; slot++) {
            made = add_chain(&filter->columns[slot], part == NULL_COUNT, arena,
                             &child->children[slot]);
        }
    }
    return made;
}

/* One bound on its way to being safe. */
typedef struct bound {
    const ls_field *field;
    bool upper;
    ls_value value;
    bool in_utc;  /* a timestamp's offset is known to have been zero */
    bool no_zone; /* a zoned timestamp came without an offset */
} bound;

static void move_out(bound *edge, ls_int128 distance) {
    edge->value.integer += edge->upper ? distance : -distance;
}

static void widen_timestamp(bound *edge) {
    const ls_int128 second = 1000000;
    const ls_int128 day = second * LS_SECONDS_PER_DAY;
    const ls_int128 time = edge->value.integer;
    /* They are cut to milliseconds; before 1970, by some writers towards zero. */
    move_out(edge, edge->upper || time <= 0 ? 999 : 0);
    if (edge->field->type.kind != LS_TIMESTAMP_TZ) {
        return;
    }
    if (edge->no_zone || time < ls_date_to_days((ls_date){1900, 1, 2}) * day) {
        move_out(edge, day); /* the writer's zone, or its old calendar, may move the value */
    } else if (!edge->in_utc && time < ls_date_to_days((ls_date){1973, 1, 1}) * day) {
        move_out(edge, 60 * second); /* Spark 3 drops the seconds of historic offsets */
    }
}

/* False if the bound is of no use. */
static bool widen(const ls_delta_statistics *statistics, bound *edge) {
    const ls_type type = edge->field->type;
    ls_value *value = &edge->value;
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        if (isfinite(value->real) && ls_delta_was_float(statistics->schema, edge->field)) {
            /* The shortest text of a float is not that float when it is read as a double. */
            value->real += (fabs(value->real) * 0x1p-22 + 0x1p-148) * (edge->upper ? 1 : -1);
        }
        return !isnan(value->real);
    }
    if (type.kind == LS_STRING) {
        /* Older Spark ends a cut maximum with U+FFFD, which is below an emoji in UTF-8, and spells
         * half a surrogate pair before it as a question mark. */
        if (edge->upper && ls_slice_ends_with(value->bytes, "\xEF\xBF\xBD")) {
            value->bytes.length -= 3;
            value->bytes.length -= ls_slice_ends_with(value->bytes, "?");
        }
        return !edge->upper || ls_bound_above_prefix(value->bytes, statistics->scratch, value);
    }
    if (ls_type_is_timestamp(type)) {
        widen_timestamp(edge);
        return value->integer >= INT64_MIN && value->integer <= INT64_MAX;
    }
    if (type.kind == LS_DECIMAL) {
        const ls_int128 greatest = ls_power_of_ten(LS_MOST_DECIMAL_DIGITS);
        if (value->integer <= -greatest || value->integer >= greatest) {
            return false;
        }
        /* Some writers pass decimals through a double, which keeps 15 digits. */
        const ls_int128 magnitude = value->integer < 0 ? -value->integer : value->integer;
        move_out(edge, magnitude < ls_power_of_ten(15) ? 0 : magnitude / ls_power_of_ten(14));
        /* Others clamp whole numbers to 64 bits. */
        const ls_int128 whole = magnitude / ls_power_of_ten(type.scale);
        return whole != INT64_MAX && whole != (ls_int128)INT64_MAX + 1;
    }
    return true;
}

static bool bound_from_json(const ls_json *json, bound *edge) {
    const ls_type type = edge->field->type;
    if (!json || json->kind >= LS_JSON_ARRAY ||
        (type.kind == LS_STRING && json->kind != LS_JSON_STRING)) {
        return false;
    }
    ls_moment moment;
    if (type.kind == LS_TIMESTAMP_TZ && ls_moment_parse(json->text, &moment)) {
        edge->in_utc = moment.offset == 0;
        edge->no_zone = !moment.has_offset;
    }
    const ls_parsed parsed = ls_value_parse(type, json->text, NULL, &edge->value);
    if (parsed == LS_PARSED_ROUNDED && edge->upper) {
        edge->value.integer++;
    }
    return parsed <= LS_PARSED_ROUNDED;
}

static bool value_from_row(const ls_array *array, size_t row, ls_value *value) {
    while (array->child_count > 0) {
        array = array->children[0];
    }
    if (ls_array_is_null(array, row)) {
        return false;
    }
    *value = ls_array_value(array, row);
    return true;
}

/* The four parts, from one source or the other. */
typedef struct source {
    const ls_array *parsed; /* NULL if they are JSON */
    size_t row;
    const ls_json *json[PARTS];
    ls_json_index *indexes; /* beside `json`; NULL where the filter has few columns */
} source;

static bool has_physical_name(const ls_field *parent, ls_slice name) {
    for (size_t i = 0; i < parent->child_count; i++) {
        if (ls_slice_is(name, ls_field_physical_name(&parent->children[i]))) {
            return true;
        }
    }
    return false;
}

/* The member under the name, else under it in another case, unless that is a sibling's name. */
static const ls_json *find_member(const ls_json *object, const ls_field *parent, const char *name) {
    const ls_json *exact = ls_json_get(object, name);
    for (const ls_json *member = ls_json_members(object, LS_JSON_OBJECT); member && !exact;
         member = member->next) {
        if (ls_slice_equal_ignoring_case(member->key, ls_slice_of(name))) {
            return has_physical_name(parent, member->key) ? NULL : member;
        }
    }
    return exact;
}

static const ls_json *json_for(const ls_delta_statistics *statistics, const source *from,
                               size_t part, const ls_filter_column *column) {
    const ls_json *json = from->json[part];
    for (size_t i = 0; i < column->depth; i++) {
        const ls_field *parent = i ? column->path[i - 1] : &statistics->schema->root;
        const char *name = ls_field_physical_name(column->path[i]);
        json = i == 0 && from->indexes ? ls_json_index_find(&from->indexes[part], ls_slice_of(name))
                                       : find_member(json, parent, name);
    }
    return json && json->kind != LS_JSON_NULL ? json : NULL;
}

static bool take_bound(const ls_delta_statistics *statistics, const source *from, size_t part,
                       size_t slot, ls_value *value) {
    const ls_filter_column *column = &statistics->filter->columns[slot];
    bound edge = {column->field, .upper = part == MAX_VALUES};
    const bool found =
        from->parsed
            ? value_from_row(from->parsed->children[part]->children[slot], from->row, &edge.value)
            : bound_from_json(json_for(statistics, from, part, column), &edge);
    if (!found || !widen(statistics, &edge)) {
        return false;
    }
    *value = edge.value;
    return true;
}

static int64_t count_in(const ls_array *array, size_t row) {
    ls_value value;
    return value_from_row(array, row, &value) ? (int64_t)value.integer : -1;
}

static void take_bounds(const ls_delta_statistics *statistics, const source *from, int64_t rows,
                        ls_bounds *bounds) {
    const ls_filter *filter = statistics->filter;
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        const ls_filter_column *column = &filter->columns[slot];
        if (!ls_delta_has_statistics(column)) {
            continue;
        }
        /* Only "none" and "all" are drawn from it, and those hold for wide bounds too. */
        const int64_t nulls =
            from->parsed ? count_in(from->parsed->children[NULL_COUNT]->children[slot], from->row)
                         : ls_json_integer(json_for(statistics, from, NULL_COUNT, column), -1);
        ls_bounds *own = &bounds[slot];
        *own = ls_bounds_unknown();
        /* A writer may count a column that the file lacks as null, though it has a default. */
        ls_bounds_count_nulls(own, column->path[0]->default_sql ? -1 : LS_MAX(rows, -1),
                              LS_MAX(nulls, -1));
        /* Binary bounds have no agreed spelling. */
        if (column->field->type.kind != LS_BINARY) {
            own->has_min = take_bound(statistics, from, MIN_VALUES, slot, &own->min);
            own->has_max = take_bound(statistics, from, MAX_VALUES, slot, &own->max);
            ls_bounds_allow_padding(own, column->field, statistics->scratch);
        }
    }
}

static ls_status take_bounds_by_index(const ls_delta_statistics *statistics, source from,
                                      int64_t rows, ls_bounds *bounds, ls_error *error) {
    ls_json_index indexes[PARTS] = {0};
    bool built = true;
    for (size_t part = 0; built && part < PARTS; part++) {
        built = ls_json_index_build(&indexes[part], from.json[part], NULL);
    }
    if (built) {
        from.indexes = indexes;
        take_bounds(statistics, &from, rows, bounds);
    }
    for (size_t part = 0; part < PARTS; part++) {
        ls_json_index_free(&indexes[part]);
    }
    return built ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
}

ls_status ls_delta_statistics_apply(const ls_delta_statistics *statistics,
                                    const ls_delta_action *action, ls_bounds *bounds,
                                    int64_t *records, ls_error *error) {
    source from = {.parsed = action->stats_parsed, .row = action->row};
    int64_t rows = from.parsed ? count_in(from.parsed->children[NUM_RECORDS], from.row) : -1;
    if (rows < 0 && action->stats.length > 0) {
        const ls_json *root = NULL;
        ls_error ignored;
        if (ls_json_parse(statistics->parser, action->stats, &root, &ignored) ==
            LAKESCAN_OUT_OF_MEMORY) {
            return LS_OUT_OF_MEMORY(error);
        }
        for (size_t part = 0; part < PARTS; part++) {
            from.json[part] = ls_json_get(root, PART_NAMES[part]);
        }
        from.parsed = NULL;
        rows = ls_json_integer(from.json[NUM_RECORDS], -1);
    }
    *records = LS_MAX(rows, -1);
    if (statistics->filter->column_count > MOST_COLUMNS_SEARCHED_FOR) {
        return take_bounds_by_index(statistics, from, rows, bounds, error);
    }
    take_bounds(statistics, &from, rows, bounds);
    return LAKESCAN_OK;
}
