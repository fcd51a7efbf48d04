/* Parses an Avro schema's JSON into types. Defaults, aliases and sort orders are passed over: they
 * serve a reader's schema, and the scan's conforming takes the place of that. */
#include "file/avro/schema.h"

#include "base/hash_table.h"
#include "file/avro/fields.h"

/* Sums beyond this are not kept, so that none can overflow. */
enum { MOST_MEASURED = 1 << 20 };

typedef struct definition {
    ls_slice name;            /* the full name */
    const ls_avro_type *type; /* what it stands for; NULL once it is defined again */
    bool finished;            /* false while its own fields are parsed */
} definition;

typedef struct parser {
    ls_arena *arena;
    ls_avro_schema *schema;  /* the result */
    definition *definitions; /* of the named types so far */
    size_t definition_count; /* entries in `definitions` */
    ls_hash_table names;     /* finds the first definition of each name */
    ls_error *error;
} parser;

static const struct {
    const char *name;
    int64_t width; /* as in ls_avro_type */
} PRIMITIVES[] = {
    [LS_AVRO_NULL] = {"null", 0},
    [LS_AVRO_BOOLEAN] = {"boolean", 1},
    [LS_AVRO_INT] = {"int", LS_AVRO_WIDTH_VARIES},
    [LS_AVRO_LONG] = {"long", LS_AVRO_WIDTH_VARIES},
    [LS_AVRO_FLOAT] = {"float", 4},
    [LS_AVRO_DOUBLE] = {"double", 8},
    [LS_AVRO_BYTES] = {"bytes", LS_AVRO_WIDTH_VARIES},
    [LS_AVRO_STRING] = {"string", LS_AVRO_WIDTH_VARIES},
};

static ls_status create(parser *parse, ls_avro_kind kind, size_t member_count,
                        ls_avro_type **type) {
    ls_avro_type *made = LS_ARENA_NEW(parse->arena, ls_avro_type, 1);
    LS_TRY_ALLOCATE(made, parse->error);
    made->kind = kind;
    made->width = kind < LS_COUNT(PRIMITIVES) ? PRIMITIVES[kind].width : LS_AVRO_WIDTH_VARIES;
    made->varints = kind == LS_AVRO_INT || kind == LS_AVRO_LONG || kind == LS_AVRO_ENUM;
    made->members = LS_ARENA_NEW(parse->arena, ls_avro_member, member_count);
    made->member_count = member_count;
    LS_TRY_ALLOCATE(made->members, parse->error);
    *type = made;
    return LAKESCAN_OK;
}

/* Notes what lets a record be skipped without a look at its fields. */
static void measure(ls_avro_type *record) {
    int64_t width = 0;
    size_t varints = 0;
    bool same_width = true;
    bool only_varints = true;
    for (size_t i = 0; i < record->member_count; i++) {
        const ls_avro_type *type = record->members[i].type;
        same_width &= type->width != LS_AVRO_WIDTH_VARIES;
        only_varints &= type->varints > 0;
        width += type->width;
        varints += type->varints;
    }
    record->width = same_width && width <= MOST_MEASURED ? width : LS_AVRO_WIDTH_VARIES;
    record->varints = only_varints && varints <= MOST_MEASURED ? varints : 0;
}

static ls_status make_record(parser *parse, const ls_avro_member *members, size_t count,
                             const ls_avro_type **type) {
    ls_avro_type *made = NULL;
    LS_TRY(create(parse, LS_AVRO_RECORD, count, &made));
    memcpy(made->members, members, count * sizeof *members);
    measure(made);
    ls_avro_interpret(made, NULL);
    *type = made;
    return LAKESCAN_OK;
}

static ls_status copy_name(parser *parse, const ls_json *json, const char **name) {
    const ls_slice text = ls_json_string(json);
    if (!text.data || memchr(text.data, 0, text.length)) {
        return LS_CORRUPT(parse->error, "a name is missing or malformed");
    }
    *name = ls_arena_copy(parse->arena, text);
    LS_TRY_ALLOCATE(*name, parse->error);
    return LAKESCAN_OK;
}

static ls_status read_id(parser *parse, const ls_json *object, const char *key, int32_t *id) {
    const ls_json *json = ls_json_get(object, key);
    int64_t value = LS_NO_FIELD_ID;
    if (json &&
        (!ls_slice_to_int64(json->text, &value) || value < INT32_MIN || value > INT32_MAX)) {
        return LS_CORRUPT(parse->error, "a \"%s\" is not a 32-bit integer", key);
    }
    *id = (int32_t)value;
    return LAKESCAN_OK;
}

static ls_status qualify(parser *parse, ls_slice space, ls_slice name, ls_slice *full) {
    enum { LONGEST_NAMESPACE = 4096 }; /* it is repeated for every name in it */
    if (space.length == 0 || memchr(name.data, '.', name.length)) {
        *full = name;
        return LAKESCAN_OK;
    }
    if (space.length > LONGEST_NAMESPACE) {
        return LS_FAIL(parse->error, LAKESCAN_LIMIT_EXCEEDED,
                       "a namespace is over the limit of %d bytes", LONGEST_NAMESPACE);
    }
    char *joined = LS_ARENA_NEW(parse->arena, char, space.length + 1 + name.length);
    LS_TRY_ALLOCATE(joined, parse->error);
    memcpy(joined, space.data, space.length);
    joined[space.length] = '.';
    memcpy(joined + space.length + 1, name.data, name.length);
    *full = (ls_slice){joined, space.length + 1 + name.length};
    return LAKESCAN_OK;
}

static definition *find(const parser *parse, ls_slice name) {
    ls_probe probe = ls_hash_table_probe(&parse->names, ls_hash(name));
    for (size_t i = 0; parse->definitions && ls_probe_next(&probe, &i);) {
        if (ls_slice_equal(parse->definitions[i].name, name)) {
            return &parse->definitions[i];
        }
    }
    return NULL;
}

/* Records a named type, and makes `*space` its namespace. Some writers define a name twice, which
 * does no harm until something refers to it. */
static ls_status define(parser *parse, const ls_json *json, const ls_avro_type *type,
                        ls_slice *space) {
    const ls_slice name = ls_json_get_string(json, "name");
    const ls_slice given = ls_json_get_string(json, "namespace");
    ls_slice full = {0};
    if (!name.data) {
        return LS_CORRUPT(parse->error, "a record, enum or fixed has no name");
    }
    LS_TRY(qualify(parse, given.data ? given : *space, name, &full));
    const char *dot = memrchr(full.data, '.', full.length);
    *space = (ls_slice){full.data, dot ? (size_t)(dot - full.data) : 0};
    definition *earlier = find(parse, full);
    if (earlier) {
        earlier->type = NULL;
    } else {
        LS_TRY_ALLOCATE(ls_hash_table_add(&parse->names, ls_hash(full), parse->definition_count),
                        parse->error);
    }
    parse->definitions = ls_arena_grow(parse->arena, parse->definitions, parse->definition_count,
                                       sizeof(definition));
    LS_TRY_ALLOCATE(parse->definitions, parse->error);
    parse->definitions[parse->definition_count++] =
        (definition){full, type, type->kind != LS_AVRO_RECORD};
    return LAKESCAN_OK;
}

/* A primitive, which `json` may annotate, or a reference to a named type. */
static ls_status parse_name(parser *parse, ls_slice name, const ls_json *json, ls_slice space,
                            const ls_avro_type **type) {
    ls_avro_type *made = NULL;
    for (size_t kind = 0; kind < LS_COUNT(PRIMITIVES); kind++) {
        if (ls_slice_is(name, PRIMITIVES[kind].name)) {
            LS_TRY(create(parse, (ls_avro_kind)kind, 0, &made));
            ls_avro_interpret(made, json);
            *type = made;
            return LAKESCAN_OK;
        }
    }
    ls_slice full = {0};
    LS_TRY(qualify(parse, space, name, &full));
    const definition *found = find(parse, full);
    found = found ? found : find(parse, name);
    if (!found || !found->type) {
        return LS_CORRUPT(parse->error, "the type '%.*s' is %s", LS_SLICE_SHOWN(name),
                          found ? "defined twice" : "not defined");
    }
    *type = found->type;
    if (!found->finished) {
        LS_TRY(create(parse, LS_AVRO_RECURSION, 1, &made));
        made->members[0].type = found->type;
        ls_avro_interpret(made, NULL);
        *type = made;
    }
    return LAKESCAN_OK;
}

static ls_status parse_type(parser *parse, const ls_json *json, ls_slice space,
                            const ls_avro_type **type);

static ls_status get_list(parser *parse, const ls_json *json, const char *key,
                          const ls_json **list) {
    *list = ls_json_get(json, key);
    return *list && (*list)->kind == LS_JSON_ARRAY
               ? LAKESCAN_OK
               : LS_CORRUPT(parse->error, "a type lacks its list of %s", key);
}

static ls_status parse_record(parser *parse, const ls_json *json, ls_slice space,
                              ls_avro_type **type) {
    const size_t index = parse->definition_count;
    const ls_json *fields = NULL;
    LS_TRY(get_list(parse, json, "fields", &fields));
    LS_TRY(create(parse, LS_AVRO_RECORD, fields->count, type));
    LS_TRY(define(parse, json, *type, &space));
    ls_avro_member *member = (*type)->members;
    for (const ls_json *field = fields->first; field; field = field->next, member++) {
        /* Iceberg keeps here a name that Avro does not allow. */
        const ls_json *original = ls_json_get(field, "iceberg-field-name");
        LS_TRY(copy_name(parse, original ? original : ls_json_get(field, "name"), &member->name));
        LS_TRY(read_id(parse, field, "field-id", &member->id));
        LS_TRY(parse_type(parse, ls_json_get(field, "type"), space, &member->type));
    }
    parse->definitions[index].finished = true;
    measure(*type);
    return LAKESCAN_OK;
}

static ls_status parse_enum(parser *parse, const ls_json *json, ls_slice space,
                            ls_avro_type **type) {
    const ls_json *symbols = NULL;
    LS_TRY(get_list(parse, json, "symbols", &symbols));
    LS_TRY(create(parse, LS_AVRO_ENUM, symbols->count, type));
    (*type)->enum_index = parse->schema->enum_count++;
    ls_avro_member *member = (*type)->members;
    for (const ls_json *symbol = symbols->first; symbol; symbol = symbol->next, member++) {
        LS_TRY(copy_name(parse, symbol, &member->name));
    }
    return define(parse, json, *type, &space);
}

static ls_status parse_fixed(parser *parse, const ls_json *json, ls_slice space,
                             ls_avro_type **type) {
    const int64_t size = ls_json_integer(ls_json_get(json, "size"), -1);
    if (size < 0 || size > INT32_MAX) {
        return LS_CORRUPT(parse->error, "a fixed has no valid size");
    }
    LS_TRY(create(parse, LS_AVRO_FIXED, 0, type));
    (*type)->width = size;
    return define(parse, json, *type, &space);
}

static ls_status parse_array(parser *parse, const ls_json *json, ls_slice space,
                             ls_avro_type **type) {
    LS_TRY(create(parse, LS_AVRO_ARRAY, 1, type));
    ls_avro_member *items = (*type)->members;
    items->name = "element";
    LS_TRY(read_id(parse, json, "element-id", &items->id));
    return parse_type(parse, ls_json_get(json, "items"), space, &items->type);
}

static ls_status parse_map(parser *parse, const ls_json *json, ls_slice space,
                           ls_avro_type **type) {
    ls_avro_member entry[] = {{.name = "key"}, {.name = "value"}};
    LS_TRY(read_id(parse, json, "key-id", &entry[0].id));
    LS_TRY(read_id(parse, json, "value-id", &entry[1].id));
    LS_TRY(parse_name(parse, ls_slice_of("string"), NULL, space, &entry[0].type));
    LS_TRY(parse_type(parse, ls_json_get(json, "values"), space, &entry[1].type));
    LS_TRY(create(parse, LS_AVRO_ARRAY, 1, type));
    return make_record(parse, entry, LS_COUNT(entry), &(*type)->members[0].type);
}

static ls_status parse_union(parser *parse, const ls_json *json, ls_slice space,
                             const ls_avro_type **type) {
    ls_avro_type *made = NULL;
    LS_TRY(create(parse, LS_AVRO_UNION, json->count, &made));
    ls_avro_member *member = made->members;
    for (const ls_json *branch = json->first; branch; branch = branch->next, member++) {
        LS_TRY(parse_type(parse, branch, space, &member->type));
    }
    ls_avro_interpret(made, NULL);
    *type = made;
    return LAKESCAN_OK;
}

static const struct {
    const char *name;
    ls_status (*parse)(parser *parse, const ls_json *json, ls_slice space, ls_avro_type **type);
} COMPLEX_TYPES[] = {{"record", parse_record}, {"error", parse_record}, {"enum", parse_enum},
                     {"fixed", parse_fixed},   {"array", parse_array},  {"map", parse_map}};

/* The JSON parser's own limit on nesting bounds the recursion. */
static ls_status parse_type(parser *parse, const ls_json *json, ls_slice space,
                            const ls_avro_type **type) {
    if (!json || json->kind < LS_JSON_STRING) {
        return LS_CORRUPT(parse->error, "a type is missing or malformed");
    }
    if (json->kind == LS_JSON_STRING) {
        return parse_name(parse, json->text, NULL, space, type);
    }
    if (json->kind == LS_JSON_ARRAY) {
        return parse_union(parse, json, space, type);
    }
    const ls_json *inner = ls_json_get(json, "type");
    const ls_slice name = ls_json_string(inner);
    if (!name.data) {
        return parse_type(parse, inner, space, type);
    }
    for (size_t i = 0; i < LS_COUNT(COMPLEX_TYPES); i++) {
        if (ls_slice_is(name, COMPLEX_TYPES[i].name)) {
            ls_avro_type *made = NULL;
            LS_TRY(COMPLEX_TYPES[i].parse(parse, json, space, &made));
            ls_avro_interpret(made, json);
            if (COMPLEX_TYPES[i].parse == parse_map) {
                made->reads_as.kind = LS_MAP;
            }
            *type = made;
            return LAKESCAN_OK;
        }
    }
    return parse_name(parse, name, json, space, type);
}

static ls_status parse_root(parser *parse, ls_json_parser *json_parser, const ls_text *wrapped) {
    const ls_json *json = NULL;
    ls_avro_member root = {"value", LS_NO_FIELD_ID, NULL};
    LS_TRY_ALLOCATE(json_parser && !wrapped->failed, parse->error);
    LS_TRY(ls_json_parse(json_parser, ls_text_slice(wrapped), &json, parse->error));
    LS_TRY(parse_type(parse, json->count == 1 ? json->first : NULL, (ls_slice){0}, &root.type));
    parse->schema->root = root.type;
    return root.type->kind == LS_AVRO_RECORD ? LAKESCAN_OK
                                             : make_record(parse, &root, 1, &parse->schema->root);
}

/* The length of the bare NaN or infinity that `text` starts with, or 0. */
static size_t non_finite_length(ls_slice text) {
    static const char *const TOKENS[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < LS_COUNT(TOKENS); i++) {
        if (ls_slice_starts_with(text, TOKENS[i])) {
            return strlen(TOKENS[i]);
        }
    }
    return 0;
}

/* Python writes these defaults as bare words, which JSON lacks. Java writes them as strings. */
static void add_quoting_non_finite(ls_slice text, ls_text *out) {
    size_t copied = 0;
    bool in_string = false;
    for (size_t at = 0; at < text.length; at++) {
        const char letter = text.data[at];
        const ls_slice rest = {text.data + at, text.length - at};
        const size_t length = in_string ? 0 : non_finite_length(rest);
        if (length > 0) {
            ls_text_append(out, text.data + copied, at - copied);
            ls_text_add_quoted(out, (ls_slice){rest.data, length}, '"');
            copied = at + length;
            at = copied - 1;
        } else if (letter == '"') {
            in_string = !in_string;
        } else if (letter == '\\') {
            at++;
        }
    }
    if (copied < text.length) {
        ls_text_append(out, text.data + copied, text.length - copied);
    }
}

ls_status ls_avro_schema_parse(ls_slice text, ls_arena *arena, ls_avro_schema *schema,
                               ls_error *error) {
    *schema = (ls_avro_schema){0};
    parser parse = {arena, schema, .error = error};
    ls_json_parser *json_parser = ls_json_parser_create();
    /* The JSON parser wants an object, and a schema can be a string or an array. */
    ls_text wrapped = {0};
    ls_text_add(&wrapped, "{\"schema\":");
    add_quoting_non_finite(text, &wrapped);
    ls_text_add(&wrapped, "}");
    const ls_status status = parse_root(&parse, json_parser, &wrapped);
    ls_text_free(&wrapped);
    ls_json_parser_free(json_parser);
    ls_hash_table_free(&parse.names);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "the Avro schema");
        return status;
    }
    return ls_avro_build_fields(schema, arena, error);
}
