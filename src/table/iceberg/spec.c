#include "table/iceberg/spec.h"

#include <inttypes.h>

static ls_status bind_field(ls_iceberg_finder *finder, const ls_query *query, const ls_json *json,
                            int64_t implied_id, ls_iceberg_partition_field *field,
                            ls_error *error) {
    const int32_t id = ls_iceberg_source_id(json);
    ls_filter_column found = {0};
    if (id != LS_NO_FIELD_ID) {
        LS_TRY(ls_iceberg_find_field(finder, id, &found, error));
    }
    *field = (ls_iceberg_partition_field){
        ls_json_get_string(json, "name"),
        (int32_t)ls_json_integer(ls_json_get(json, "field-id"), implied_id),
        ls_slice_is(ls_json_get_string(json, "transform"), "void"), .slot = SIZE_MAX};
    if (found.depth == 0) {
        return LAKESCAN_OK;
    }
    field->transform =
        ls_iceberg_transform_parse(ls_json_get_string(json, "transform"), found.field->type);
    for (size_t slot = 0; slot < query->filter.column_count; slot++) {
        field->slot = query->filter.columns[slot].field->id == id ? slot : field->slot;
    }
    if (field->transform.function == LS_ICEBERG_IDENTITY &&
        ls_field_child(&finder->table->base.shape.schema, found.field->name) == found.field) {
        field->column = found.field;
    } else if (field->transform.function == LS_ICEBERG_IDENTITY && found.depth > 1) {
        field->inner = found;
    }
    return LAKESCAN_OK;
}

ls_status ls_iceberg_spec_bind(ls_iceberg_finder *finder, const ls_query *query, int64_t id,
                               ls_iceberg_spec *spec, ls_error *error) {
    const ls_json *fields = ls_iceberg_spec_fields(finder->table, id);
    if (!fields) {
        return LS_CORRUPT(error, "the table has no partition spec with the id %" PRId64, id);
    }
    *spec = (ls_iceberg_spec){
        id, LS_ARENA_NEW(finder->arena, ls_iceberg_partition_field, fields->count),
        .unpartitioned = true};
    LS_TRY_ALLOCATE(spec->fields, error);
    for (const ls_json *json = ls_json_members(fields, LS_JSON_ARRAY); json; json = json->next) {
        /* In version 1 the fields may have no ids, and count from 1000. */
        const int64_t implied_id = 1000 + (int64_t)spec->field_count;
        ls_iceberg_partition_field *field = &spec->fields[spec->field_count++];
        LS_TRY(bind_field(finder, query, json, implied_id, field, error));
        spec->unpartitioned &= field->is_void;
    }
    return LAKESCAN_OK;
}
