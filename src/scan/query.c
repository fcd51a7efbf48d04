#include "scan/query.h"

#include "expr/built.h"
#include "expr/projection.h"

/* Large enough to pay for its scheduling, small enough to stay in the last-level cache. */
enum { USUAL_BATCH_ROWS = 32768 };

static ls_status add_metadata_columns(ls_field *schema, ls_arena *arena, ls_error *error) {
    const ls_field own = *schema;
    const ls_field added[] = {ls_field_of("_file", (ls_type){.kind = LS_STRING}),
                              ls_field_of("_pos", (ls_type){.kind = LS_INT64})};
    LS_TRY_ALLOCATE(ls_field_allocate_children(schema, own.child_count + LS_COUNT(added), arena),
                    error);
    for (schema->child_count = 0; schema->child_count < own.child_count; schema->child_count++) {
        schema->children[schema->child_count] = own.children[schema->child_count];
    }
    for (size_t i = 0; i < LS_COUNT(added); i++) {
        if (!ls_field_child(&own, added[i].name)) {
            ls_field *field = &schema->children[schema->child_count++];
            *field = added[i];
            field->nullable = false;
            field->hidden = true;
            field->origin = INT32_MAX - (int32_t)i;
        }
    }
    return LAKESCAN_OK;
}

static ls_layouts layouts_of(const ls_settings *settings) {
    ls_layouts layouts = {.stored_dictionaries =
                              ls_settings_is(settings, LS_SETTING_DICTIONARIES, "stored")};
    if (ls_settings_is(settings, LS_SETTING_STRINGS, "view")) {
        layouts.strings = LS_LAYOUT_VIEW;
    } else if (ls_settings_is(settings, LS_SETTING_STRINGS, "dictionary")) {
        layouts.strings = LS_LAYOUT_DICTIONARY;
    }
    if (ls_settings_is(settings, LS_SETTING_DECIMAL_BITS, "32")) {
        layouts.decimal_bits = 32;
    } else if (ls_settings_is(settings, LS_SETTING_DECIMAL_BITS, "64")) {
        layouts.decimal_bits = 64;
    }
    return layouts;
}

static ls_status bind_read_order(const ls_settings *settings, ls_query *query, ls_error *error) {
    const char *highest = settings->values[LS_SETTING_HIGHEST_FIRST];
    const char *lowest = settings->values[LS_SETTING_LOWEST_FIRST];
    if (!highest && !lowest) {
        return LAKESCAN_OK;
    }
    if (highest && lowest) {
        return LS_INVALID(error, "highest_first and lowest_first exclude each other");
    }
    const ls_field *column = ls_field_child(&query->shape.schema, highest ? highest : lowest);
    if (!column) {
        return LS_INVALID(error, "%s_first: unknown column \"%.200s\"",
                          highest ? "highest" : "lowest", highest ? highest : lowest);
    }
    /* Under a limit, another order would give other rows. */
    if (query->limit < 0 && ls_type_domain(column->type) != LS_DOMAIN_NONE) {
        query->read_order = (ls_read_order){column, highest != NULL};
    }
    return LAKESCAN_OK;
}

ls_status ls_query_bind(const ls_shape *shape, const char *columns, const char *const *where,
                        size_t where_count, const ls_settings *settings, ls_arena *arena,
                        ls_query *query, ls_error *error) {
    static const ls_settings NONE = {0};
    settings = settings ? settings : &NONE;
    *query = (ls_query){
        .shape = *shape,
        .exact = !ls_settings_is(settings, LS_SETTING_FILTER_MODE, "prune"),
        .ordered = ls_settings_number(settings, LS_SETTING_ORDERED, true),
        .layouts = layouts_of(settings),
        .batch_rows = (size_t)ls_settings_number(settings, LS_SETTING_BATCH_ROWS, USUAL_BATCH_ROWS),
        .limit = ls_settings_number(settings, LS_SETTING_LIMIT, -1),
    };
    query->zone_given = settings->values[LS_SETTING_TIME_ZONE] != NULL;
    if (query->zone_given) {
        LS_TRY(ls_zone_load(settings->values[LS_SETTING_TIME_ZONE], arena, &query->zone, error));
    }
    ls_field *schema = &query->shape.schema;
    LS_TRY(add_metadata_columns(schema, arena, error));
    LS_TRY(ls_projection_bind(columns, schema, arena, &query->output, error));
    LS_TRY(bind_read_order(settings, query, error));
    const ls_filter_source source = {
        where, where_count,
        .condition = where && settings->filter ? &settings->filter->syntax : NULL};
    return ls_filter_bind(&source, schema, arena, &query->filter, error);
}
