#include "table/delta/statistics.h"

#include "base/calendar.h"
#include "base/json_index.h"
#include "column/value_text.h"

enum { NUM_RECORDS, TIGHT_BOUNDS, MIN_VALUES, MAX_VALUES, NULL_COUNT, PARTS };
enum { MOST_COLUMNS_NAMED = 4, MOST_COLUMNS_SEARCHED_FOR = 16 };

static const char *const PART_NAMES[PARTS] = {"numRecords", "tightBounds", "minValues", "maxValues",
                                              "nullCount"};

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

bool ls_delta_stats_parsed_columns(const ls_runtime *runtime, const ls_query *query,
                                   ls_arena *arena, ls_filter *columns) {
    enum { MOST_UNTESTED = 64 }; /* writers keep 32, and even one that is missing takes room */
    size_t tested = 0;
    *columns = query->filter;
    if (ls_query_wants_records(runtime, query) && !ls_statistics_columns(query, arena, columns)) {
        return false;
    }
    for (size_t i = 0; i < columns->conjunct_count; i++) {
        for (size_t j = 0; j < columns->conjuncts[i].slot_count; j++) {
            tested = LS_MAX(tested, columns->conjuncts[i].slots[j] + 1);
        }
    }
    columns->column_count = LS_MIN(columns->column_count, tested + MOST_UNTESTED);
    return true;
}

bool ls_delta_stats_parsed_field(const ls_filter *filter, ls_arena *arena, ls_field *field) {
    bool made = ls_field_allocate_children(field, filter->column_count ? PARTS : 1, arena);
    field->expendable = true;
    for (size_t part = 0; made && part < field->child_count; part++) {
        ls_field *child = &field->children[part];
        const ls_kind kind = part == NUM_RECORDS    ? LS_INT64
                             : part == TIGHT_BOUNDS ? LS_BOOLEAN
                                                    : LS_STRUCT;
        *child = ls_field_of(PART_NAMES[part], (ls_type){.kind = kind});
        child->expendable = true;
        made =
            ls_field_allocate_children(child, kind == LS_STRUCT ? filter->column_count : 0, arena);
        for (size_t slot = 0; made && slot < child->child_count; slot++) {
            made = add_chain(&filter->columns[slot], part == NULL_COUNT, arena,
                             &child->children[slot]);
        }
    }
    return made;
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

void ls_delta_stats_parsed_take(const ls_filter *filter, const ls_array *array, size_t row,
                                ls_delta_parsed *parsed) {
    ls_array *const *parts = array->children;
    parsed->rows = ls_array_integer_or(parts[NUM_RECORDS], row, -1);
    parsed->tight = filter->column_count && ls_array_integer_or(parts[TIGHT_BOUNDS], row, true);
    parsed->count = filter->column_count;
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        const ls_field *field = filter->columns[slot].field;
        ls_delta_parsed_column *column = &parsed->columns[slot];
        ls_value nulls = {.integer = -1};
        value_from_row(parts[NULL_COUNT]->children[slot], row, &nulls);
        *column =
            (ls_delta_parsed_column){.nulls = (int64_t)nulls.integer, .origin = field->origin};
        column->has_min = value_from_row(parts[MIN_VALUES]->children[slot], row, &column->min);
        column->has_max = value_from_row(parts[MAX_VALUES]->children[slot], row, &column->max);
        column->has_bytes = ls_type_domain(field->type) == LS_DOMAIN_BYTES;
    }
}

/* One file's statistics, in either form or both. */
typedef struct source {
    const ls_delta_schema *schema;
    ls_file_statistics *statistics;
    const ls_delta_parsed *parsed; /* goes first; may be NULL */
    ls_slice text;                 /* the JSON, until it is parsed */
    const ls_json *json[PARTS];
    ls_json_index indexes[PARTS]; /* beside `json`, where many columns are wanted */
    bool indexed;
} source;

/* One bound on its way to being safe. */
typedef struct bound {
    const ls_field *field;
    bool upper;
    ls_value value;
    bool in_utc;  /* a timestamp's offset is known to have been zero */
    bool no_zone; /* a zoned timestamp came without an offset */
    bool moved;   /* it is no longer the value that was recorded */
} bound;

static void move_out(bound *edge, ls_int128 distance) {
    edge->value.integer += edge->upper ? distance : -distance;
    edge->moved |= distance != 0;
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
static bool widen(const source *from, bound *edge) {
    const ls_type type = edge->field->type;
    ls_value *value = &edge->value;
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        if (isfinite(value->real) && ls_delta_was_float(from->schema, edge->field)) {
            /* The shortest text of a float is not that float when it is read as a double. */
            value->real += (fabs(value->real) * 0x1p-22 + 0x1p-148) * (edge->upper ? 1 : -1);
        }
        return !isnan(value->real);
    }
    if (type.kind == LS_STRING) {
        /* Older Spark ends a cut maximum with U+FFFD, which is below an emoji in UTF-8, and writes
         * half a surrogate pair before it as a question mark. */
        if (edge->upper && ls_slice_ends_with(value->bytes, "\xEF\xBF\xBD")) {
            value->bytes.length -= 3;
            value->bytes.length -= ls_slice_ends_with(value->bytes, "?");
        }
        return !edge->upper ||
               ls_bound_above_prefix(value->bytes, &from->statistics->scratch, value);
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
    edge->moved = parsed == LS_PARSED_ROUNDED;
    if (edge->moved && edge->upper) {
        edge->value.integer++;
    }
    return parsed <= LS_PARSED_ROUNDED;
}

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

static const ls_json *json_for(const source *from, size_t part, const ls_filter_column *column) {
    const ls_json *json = from->json[part];
    for (size_t i = 0; i < column->depth; i++) {
        const ls_field *parent = i ? column->path[i - 1] : &from->schema->root;
        const char *name = ls_field_physical_name(column->path[i]);
        json = i == 0 && from->indexed ? ls_json_index_find(&from->indexes[part], ls_slice_of(name))
                                       : find_member(json, parent, name);
    }
    return json && json->kind != LS_JSON_NULL ? json : NULL;
}

static ls_status parse_json(source *from, ls_error *error) {
    ls_file_statistics *statistics = from->statistics;
    const ls_json *root = NULL;
    ls_error ignored;
    if (from->text.length == 0) {
        return LAKESCAN_OK;
    }
    /* Leaving out the other columns saves a third of a look-up's time. */
    const ls_filter *filter = statistics->filter;
    const char *names[MOST_COLUMNS_NAMED + 1] = {0};
    const bool few = filter->column_count <= MOST_COLUMNS_NAMED;
    for (size_t slot = 0; few && slot < filter->column_count; slot++) {
        names[slot] = ls_field_physical_name(filter->columns[slot].path[0]);
    }
    statistics->parser = statistics->parser ? statistics->parser : ls_json_parser_create();
    LS_TRY_ALLOCATE(statistics->parser &&
                        ls_json_parse_some(statistics->parser, from->text, few ? names : NULL,
                                           &root, &ignored) != LAKESCAN_OUT_OF_MEMORY,
                    error);
    from->text.length = 0;
    from->indexed = filter->column_count > MOST_COLUMNS_SEARCHED_FOR;
    for (size_t part = 0; part < PARTS; part++) {
        if (part != TIGHT_BOUNDS || statistics->details) {
            from->json[part] = ls_json_get(root, PART_NAMES[part]);
        }
        if (from->indexed && part >= MIN_VALUES) {
            LS_TRY_ALLOCATE(ls_json_index_build(&from->indexes[part], from->json[part], NULL),
                            error);
        }
    }
    return LAKESCAN_OK;
}

/* The columns that were read are usually those that are wanted, so the search starts at `slot`. */
static const ls_delta_parsed_column *find_parsed(const ls_delta_parsed *parsed,
                                                 const ls_field *field, size_t slot) {
    for (size_t i = 0; parsed && i < parsed->count; i++) {
        const ls_delta_parsed_column *column = &parsed->columns[(slot + i) % parsed->count];
        if (column->origin == field->origin) {
            return column;
        }
    }
    return NULL;
}

bool ls_delta_stats_parsed_has(const ls_delta_parsed *parsed, const ls_filter *columns) {
    for (size_t slot = 0; slot < columns->column_count; slot++) {
        if (ls_delta_has_statistics(&columns->columns[slot]) &&
            !find_parsed(parsed, columns->columns[slot].field, slot)) {
            return false;
        }
    }
    return true;
}

static ls_status take_column(source *from, size_t slot, ls_error *error) {
    ls_file_statistics *statistics = from->statistics;
    const ls_filter_column *column = &statistics->filter->columns[slot];
    const ls_delta_parsed_column *parsed = find_parsed(from->parsed, column->field, slot);
    ls_bounds *bounds = &statistics->bounds[slot];
    bound lower = {column->field, .upper = false};
    bound upper = {column->field, .upper = true};
    int64_t nulls = -1;
    *bounds = ls_bounds_unknown();
    if (parsed) {
        nulls = parsed->nulls;
        lower.value = parsed->min;
        upper.value = parsed->max;
        bounds->has_min = parsed->has_min;
        bounds->has_max = parsed->has_max;
    } else {
        LS_TRY(parse_json(from, error));
        nulls = ls_json_integer(json_for(from, NULL_COUNT, column), -1);
        bounds->has_min = bound_from_json(json_for(from, MIN_VALUES, column), &lower);
        bounds->has_max = bound_from_json(json_for(from, MAX_VALUES, column), &upper);
    }
    /* A writer may count a column that the file lacks as null, though it has a default. */
    if (nulls < 0 || (nulls > 0 && column->path[0]->default_sql && !bounds->has_min)) {
        nulls = -1;
    }
    /* Only "none" and "all" are drawn from it here, and those hold for wide bounds too. */
    ls_bounds_count_nulls(bounds, column->path[0]->default_sql ? -1 : statistics->rows, nulls);
    /* Binary bounds have no agreed text form. */
    const bool usable = column->field->type.kind != LS_BINARY;
    bounds->has_min = bounds->has_min && usable && widen(from, &lower);
    bounds->has_max = bounds->has_max && usable && widen(from, &upper);
    bounds->min = lower.value;
    bounds->max = upper.value;
    ls_bounds_allow_padding(bounds, column->field, &statistics->scratch);
    if (statistics->details &&
        (parsed ? from->parsed->tight : ls_json_boolean(from->json[TIGHT_BOUNDS], true))) {
        statistics->details[slot] = (ls_column_detail){
            nulls, ls_type_has_tight_bounds(column->field->type) && !lower.moved && !upper.moved};
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_statistics_read(const ls_delta_schema *schema, ls_slice json,
                                   const ls_delta_parsed *parsed, ls_file_statistics *statistics,
                                   ls_error *error) {
    const ls_filter *filter = statistics->filter;
    const bool by_json = !parsed || (parsed->rows < 0 && json.length > 0);
    source from = {schema, statistics, by_json ? NULL : parsed, .text = json};
    ls_status status = by_json ? parse_json(&from, error) : LAKESCAN_OK;
    const int64_t rows = by_json ? ls_json_integer(from.json[NUM_RECORDS], -1) : parsed->rows;
    statistics->rows = LS_MAX(rows, -1);
    for (size_t slot = 0; status == LAKESCAN_OK && slot < filter->column_count; slot++) {
        if (ls_delta_has_statistics(&filter->columns[slot])) {
            status = take_column(&from, slot, error);
        }
    }
    for (size_t part = 0; from.indexed && part < PARTS; part++) {
        ls_json_index_free(&from.indexes[part]);
    }
    return status;
}
