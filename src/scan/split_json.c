#include "scan/split_json.h"

#include <inttypes.h>

#include "column/padding.h"
#include "column/value_text.h"
#include "scan/format.h"
#include "scan/schema_json.h"

/* Goes by the text, which must bind again even where binding has folded a column away. Quoting
 * doubles a quote in a name, so only the part before one is sought. */
static bool may_name(const char *where, const char *column) {
    const ls_slice name = {column, strcspn(column, "\"`")};
    for (size_t left = where ? strlen(where) : 0; left > 0; left--) {
        if (ls_slice_starts_ignoring_case((ls_slice){where++, left}, name)) {
            return true;
        }
    }
    return false;
}

static bool is_needed(const ls_field *column, const ls_query *query, const char *where) {
    /* A split may hold values for these; a change feed's own columns start with an underscore. */
    bool needed = !query || column->partition || column->hidden || column->name[0] == '_';
    needed = needed || (query->shape.format && query->shape.format->expand);
    for (size_t i = 0; !needed && i < query->output.child_count; i++) {
        needed = query->output.children[i].origin == column->origin;
    }
    return needed || may_name(where, column->name);
}

void ls_shared_write(const ls_shared *shared, const ls_query *query, ls_text *out) {
    const ls_shape *shape = &shared->shape;
    ls_json_write_member("table_format", shared->table_format, out);
    if (shape->version >= 0) {
        ls_text_format(out, "\"table_version\":%" PRId64 ",", shape->version);
    }
    if (shared->has_schema) {
        const char *separator = "";
        ls_text_add(out, "\"schema\":[");
        for (size_t i = 0; i < shape->schema.child_count; i++) {
            if (is_needed(&shape->schema.children[i], query, shared->where)) {
                ls_text_add(out, separator);
                ls_field_write_json(&shape->schema.children[i], out);
                separator = ",";
            }
        }
        ls_text_add(out, "],");
    }
    ls_json_write_member("match", shape->match == LS_MATCH_ID ? "id" : NULL, out);
    ls_text_add(out, shape->rebase ? "" : "\"rebase\":false,");
    ls_text_add(out, shape->unchecked_pages ? "\"verify_checksums\":false," : "");
    ls_text_add(out, shape->unchecked_strings ? "\"verify_utf8\":false," : "");
    ls_json_write_member("time_zone", shared->time_zone, out);
    ls_json_write_member("columns", shared->columns, out);
    ls_json_write_member("where", shared->where, out);
    ls_json_write_member("filter_mode", shared->filter_mode, out);
    ls_json_write_member("origin", shared->origin, out);
    ls_text_add(out, shared->from_catalog ? "\"catalog\":true," : "");
}

ls_status ls_shared_parse(const ls_json *root, ls_arena *arena, ls_shared *shared,
                          ls_error *error) {
    static const char *const KEYS[] = {"i version",
                                       "s table_format",
                                       "i table_version",
                                       "a schema",
                                       "s match",
                                       "b rebase",
                                       "b verify_checksums",
                                       "b verify_utf8",
                                       "s time_zone",
                                       "s columns",
                                       "s where",
                                       "s filter_mode",
                                       "s path",
                                       "s file_format",
                                       "i size",
                                       "i start",
                                       "i length",
                                       "i rows",
                                       "i deleted_rows",
                                       "o values",
                                       "o fallbacks",
                                       "o position_fallbacks",
                                       "a field_values",
                                       "o payload",
                                       "s origin",
                                       "b catalog",
                                       NULL};
    const int64_t version = ls_json_integer(ls_json_get(root, "version"), 0);
    const ls_json *schema = ls_json_get(root, "schema");
    const ls_slice match = ls_json_get_string(root, "match");
    if (version > LS_SPLIT_VERSION) {
        return LS_UNSUPPORTED(error, "its version, %" PRId64 ", is newer than this library's %d",
                              version, LS_SPLIT_VERSION);
    }
    if (version < 1) {
        return LS_INVALID(error, "it has no 'version'");
    }
    LS_TRY(ls_json_check_members(root, KEYS, error));
    if (match.data && !ls_slice_is(match, "id") && !ls_slice_is(match, "name")) {
        return LS_INVALID(error, "'match' is neither name nor id");
    }
    *shared = (ls_shared){.has_schema = schema != NULL};
    shared->shape.version = ls_json_integer(ls_json_get(root, "table_version"), -1);
    shared->shape.match = match.data && ls_slice_is(match, "id") ? LS_MATCH_ID : LS_MATCH_NAME;
    shared->shape.rebase = ls_json_boolean(ls_json_get(root, "rebase"), true);
    shared->shape.unchecked_pages = !ls_json_boolean(ls_json_get(root, "verify_checksums"), true);
    shared->shape.unchecked_strings = !ls_json_boolean(ls_json_get(root, "verify_utf8"), true);
    shared->from_catalog = ls_json_boolean(ls_json_get(root, "catalog"), false);
    LS_TRY(ls_json_copy_member(root, "table_format", arena, &shared->table_format, error));
    LS_TRY(ls_json_copy_member(root, "time_zone", arena, &shared->time_zone, error));
    LS_TRY(ls_json_copy_member(root, "columns", arena, &shared->columns, error));
    LS_TRY(ls_json_copy_member(root, "where", arena, &shared->where, error));
    LS_TRY(ls_json_copy_member(root, "filter_mode", arena, &shared->filter_mode, error));
    LS_TRY(ls_json_copy_member(root, "origin", arena, &shared->origin, error));
    return ls_schema_parse_json(schema, arena, &shared->shape.schema, error);
}

/* The three members that hold constants, by how those apply. */
static const struct {
    const char *key;
    bool fallback;
    bool plus_position;
} USES[] = {
    {"values", false, false}, {"fallbacks", true, false}, {"position_fallbacks", true, true}};

static void write_value(const ls_constant *constant, ls_text *out) {
    if (constant->is_null) {
        ls_text_add(out, "null");
        return;
    }
    ls_text value = {0};
    ls_value_format_utf8(constant->type, constant->value, &value);
    ls_json_write_string(ls_text_slice(&value), out);
    out->failed |= value.failed;
    ls_text_free(&value);
}

static void write_constants(const ls_split *split, size_t use, ls_text *out) {
    size_t written = 0;
    for (size_t i = 0; i < split->constant_count; i++) {
        const ls_constant *constant = &split->constants[i];
        if (constant->hint || constant->fallback != USES[use].fallback ||
            constant->plus_position != USES[use].plus_position) {
            continue;
        }
        ls_text_format(out, written++ ? "," : "\"%s\":{", USES[use].key);
        ls_json_write_string(ls_slice_of(constant->column), out);
        ls_text_add(out, ":");
        write_value(constant, out);
    }
    ls_text_add(out, written ? "}," : "");
}

void ls_split_write_partition_values(const ls_split *split, const ls_field *columns, ls_text *out) {
    size_t written = 0;
    ls_text_add(out, "{");
    for (size_t i = 0; i < columns->child_count; i++) {
        const ls_field *column = &columns->children[i];
        ls_constant constant;
        if (column->partition && ls_split_constant(split, column, &constant)) {
            ls_text_add(out, written++ ? "," : "");
            ls_json_write_string(ls_slice_of(column->name), out);
            ls_text_add(out, ":");
            write_value(&constant, out);
        }
    }
    ls_text_add(out, "}");
}

/* Each has its type, since a field that only a payload needs is not in the split's schema. */
static void write_field_values(const ls_split *split, ls_text *out) {
    for (size_t i = 0; i < split->field_value_count; i++) {
        const ls_field_value *field = &split->field_values[i];
        ls_text_format(out,
                       "%s{\"id\":%d,\"type\":\"%s\",\"value\":", i ? "," : "\"field_values\":[",
                       field->id, ls_type_to_name(field->constant.type).text);
        write_value(&field->constant, out);
        ls_text_add(out, "}");
    }
    ls_text_add(out, split->field_value_count ? "]," : "");
}

static void write_number(const char *key, int64_t value, int64_t usual, ls_text *out) {
    if (value != usual) {
        ls_text_format(out, "\"%s\":%" PRId64 ",", key, value);
    }
}

void ls_split_write(const ls_split *split, const char *shared_members, ls_text *out) {
    ls_text_add(out, "{");
    ls_json_write_member("path", split->path, out);
    ls_json_write_member("file_format", split->file_format, out);
    write_number("size", split->size, -1, out);
    write_number("start", split->start, 0, out);
    write_number("length", split->length, -1, out);
    write_number("rows", split->rows, -1, out);
    write_number("deleted_rows", split->deleted_rows, 0, out);
    for (size_t use = 0; use < LS_COUNT(USES); use++) {
        write_constants(split, use, out);
    }
    write_field_values(split, out);
    if (split->payload) {
        ls_text_add(out, "\"payload\":");
        split->payload->write(split->payload, out);
        ls_text_add(out, ",");
    }
    ls_text_format(out, "%s\"version\":%d}", shared_members, LS_SPLIT_VERSION);
}

static ls_status parse_constant(const ls_json *member, const ls_field *column, size_t use,
                                ls_text *bytes, ls_split *split, ls_error *error) {
    ls_constant constant = {column->name, column->type, .is_null = member->kind == LS_JSON_NULL,
                            .fallback = USES[use].fallback,
                            .plus_position = USES[use].plus_position};
    bool valid = member->kind < LS_JSON_ARRAY && !ls_type_is_nested(column->type) &&
                 (!constant.fallback || column->type.kind == LS_INT64);
    valid = valid && (constant.is_null ||
                      ls_value_parse_utf8(column->type, member->text, bytes, &constant.value));
    LS_TRY(ls_text_check(bytes, error));
    if (!valid) {
        return LS_INVALID(error, "'%.*s' in '%s' does not suit column %s, which is %s",
                          LS_SLICE_SHOWN(member->text), USES[use].key, column->name,
                          ls_type_to_name(column->type).text);
    }
    LS_TRY_ALLOCATE(constant.is_null || ls_value_pad(column, &split->arena, &constant.value),
                    error);
    return ls_split_add_constant(split, constant, error);
}

static ls_status parse_field_value(const ls_json *json, ls_text *bytes, ls_split *split,
                                   ls_error *error) {
    static const char *const KEYS[] = {"i id", "s type", "s value", NULL};
    LS_TRY(ls_json_check_members(json, KEYS, error));
    const int64_t id = ls_json_integer(ls_json_get(json, "id"), LS_NO_FIELD_ID);
    const ls_slice text = ls_json_get_string(json, "value");
    ls_constant constant = {.is_null = !text.data};
    const bool valid = id > LS_NO_FIELD_ID && id <= INT32_MAX &&
                       ls_type_from_name(ls_json_get_string(json, "type"), &constant.type) &&
                       (constant.is_null || constant.type.kind == LS_STRUCT ||
                        ls_value_parse_utf8(constant.type, text, bytes, &constant.value));
    LS_TRY(ls_text_check(bytes, error));
    if (!valid) {
        return LS_INVALID(error, "each of 'field_values' needs an id, a type and a value of it");
    }
    return ls_split_add_field_value(split, (ls_field_value){(int32_t)id, constant}, error);
}

static ls_status parse_constants(const ls_json *root, const ls_field *schema, ls_text *scratch,
                                 ls_split *split, ls_error *error) {
    for (const ls_json *json = ls_json_members(ls_json_get(root, "field_values"), LS_JSON_ARRAY);
         json; json = json->next) {
        LS_TRY(parse_field_value(json, scratch, split, error));
    }
    for (size_t use = 0; use < LS_COUNT(USES); use++) {
        for (const ls_json *member =
                 ls_json_members(ls_json_get(root, USES[use].key), LS_JSON_OBJECT);
             member; member = member->next) {
            const char *name = ls_arena_copy(&split->arena, member->key);
            LS_TRY_ALLOCATE(name, error);
            const ls_field *column = ls_field_child(schema, name);
            if (!column) {
                return LS_INVALID(error, "'%s' names %s, which is not in 'schema'", USES[use].key,
                                  name);
            }
            /* A refused column is never read, and is written without its type. */
            if (!column->refusal) {
                LS_TRY(parse_constant(member, column, use, scratch, split, error));
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status parse_members(const ls_json *root, const ls_shared *shared, ls_split *split,
                               ls_error *error) {
    const ls_json *payload = ls_json_get(root, "payload");
    const char *file_format = NULL;
    LS_TRY(ls_json_copy_member(root, "path", &split->arena, &split->path, error));
    LS_TRY(ls_json_copy_member(root, "file_format", &split->arena, &file_format, error));
    split->file_format = file_format ? file_format : split->file_format;
    split->size = ls_json_integer(ls_json_get(root, "size"), -1);
    split->start = ls_json_integer(ls_json_get(root, "start"), 0);
    split->length = ls_json_integer(ls_json_get(root, "length"), -1);
    split->deleted_rows = ls_json_integer(ls_json_get(root, "deleted_rows"), 0);
    /* A count of the whole file says nothing about a range of it. */
    if (split->start == 0 && split->length < 0) {
        split->rows = ls_json_integer(ls_json_get(root, "rows"), -1);
    }
    if (!split->path || !*split->path || split->start < 0 || split->length < -1) {
        return LS_INVALID(error, "it has no 'path', or a negative range");
    }
    ls_text text = {0};
    const ls_status status = parse_constants(root, &shared->shape.schema, &text, split, error);
    ls_text_free(&text);
    if (status != LAKESCAN_OK || !payload) {
        return status;
    }
    const ls_table_format *format = shared->shape.format;
    return (format && format->parse_payload ? format->parse_payload : ls_payload_parse_foreign)(
        payload, &split->payload, error);
}

ls_status ls_split_parse(const ls_json *root, const ls_shared *shared, ls_split **split,
                         ls_error *error) {
    size_t constants = 0;
    for (size_t use = 0; use < LS_COUNT(USES); use++) {
        const ls_json *object = ls_json_get(root, USES[use].key);
        constants += object ? object->count : 0;
    }
    ls_split *made = NULL;
    LS_TRY(ls_split_create(ls_slice_of(""), constants, &made, error));
    const ls_status status = parse_members(root, shared, made, error);
    if (status != LAKESCAN_OK) {
        ls_split_free(made);
        return status;
    }
    *split = made;
    return LAKESCAN_OK;
}
