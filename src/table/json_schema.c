#include "table/json_schema.h"

#include "table/added_columns.h"

ls_status ls_json_schema_struct(const ls_json *json, int depth, ls_arena *arena, ls_field *parent,
                                const ls_json **first, ls_error *error) {
    const ls_json *fields = ls_json_get(json, "fields");
    if (!fields || fields->kind != LS_JSON_ARRAY) {
        return LS_CORRUPT(error, "a struct of the table's schema has no list of fields");
    }
    const size_t room = fields->count + (depth == 0 ? LS_ADDED_COLUMNS : 0U);
    parent->type.kind = LS_STRUCT;
    LS_TRY_ALLOCATE(ls_field_allocate_children(parent, room, arena), error);
    parent->child_count = 0;
    *first = fields->first;
    return LAKESCAN_OK;
}

ls_status ls_json_schema_named_type(ls_slice name, bool (*parse)(ls_slice name, ls_field *field),
                                    ls_arena *arena, ls_field *field, ls_error *error) {
    if (ls_slice_is(name, "variant")) {
        LS_TRY_ALLOCATE(ls_field_make_variant(field, arena), error);
    } else if (!parse(name, field)) {
        field->type = (ls_type){.kind = LS_NULL};
        field->refusal =
            ls_arena_format(arena, "its type '%.*s' is not supported", LS_SLICE_SHOWN(name));
        LS_TRY_ALLOCATE(field->refusal, error);
    }
    field->nullable |= field->type.kind == LS_NULL;
    return LAKESCAN_OK;
}
