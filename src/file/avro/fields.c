/* What Avro's types read as. As the specification demands, a logical type that is unknown, or does
 * not suit the type under it, is ignored. */
#include "file/avro/fields.h"

enum {
    MOST_FIELDS = 100000, /* named types let a short schema expand to exponentially many */
    UUID_BYTES = 16
};

static const ls_kind PLAIN_KINDS[] = {
    [LS_AVRO_NULL] = LS_NULL,    [LS_AVRO_BOOLEAN] = LS_BOOLEAN, [LS_AVRO_INT] = LS_INT32,
    [LS_AVRO_LONG] = LS_INT64,   [LS_AVRO_FLOAT] = LS_FLOAT,     [LS_AVRO_DOUBLE] = LS_DOUBLE,
    [LS_AVRO_BYTES] = LS_BINARY, [LS_AVRO_STRING] = LS_STRING,   [LS_AVRO_FIXED] = LS_FIXED,
    [LS_AVRO_ENUM] = LS_STRING,  [LS_AVRO_RECORD] = LS_STRUCT,   [LS_AVRO_ARRAY] = LS_LIST,
    [LS_AVRO_UNION] = LS_BINARY, [LS_AVRO_RECURSION] = LS_BINARY};

static const struct {
    const char *name;   /* of the logical type */
    ls_avro_kind under; /* the type that it annotates */
    ls_type reads_as;
} TIMES[] = {
    {"date", LS_AVRO_INT, {LS_DATE, 0, 0}},
    {"time-millis", LS_AVRO_INT, {LS_TIME, 0, 6}},
    {"time-micros", LS_AVRO_LONG, {LS_TIME, 0, 6}},
    {"timestamp-millis", LS_AVRO_LONG, {LS_TIMESTAMP_TZ, 0, 3}},
    {"timestamp-micros", LS_AVRO_LONG, {LS_TIMESTAMP_TZ, 0, 6}},
    {"timestamp-nanos", LS_AVRO_LONG, {LS_TIMESTAMP_TZ, 0, 9}},
    {"local-timestamp-millis", LS_AVRO_LONG, {LS_TIMESTAMP, 0, 3}},
    {"local-timestamp-micros", LS_AVRO_LONG, {LS_TIMESTAMP, 0, 6}},
    {"local-timestamp-nanos", LS_AVRO_LONG, {LS_TIMESTAMP, 0, 9}},
};

static void interpret_time(ls_avro_type *type, ls_slice logical, const ls_json *json) {
    for (size_t i = 0; i < LS_COUNT(TIMES); i++) {
        if (type->kind == TIMES[i].under && ls_slice_is(logical, TIMES[i].name)) {
            type->reads_as = TIMES[i].reads_as;
        }
    }
    /* Iceberg takes this as a boolean or as a string. */
    const ls_json *adjust = ls_json_get(json, "adjust-to-utc");
    if (type->reads_as.kind == LS_TIMESTAMP_TZ && adjust && ls_slice_is(adjust->text, "false")) {
        type->reads_as.kind = LS_TIMESTAMP;
    }
}

static void interpret_decimal(ls_avro_type *type, const ls_json *json) {
    const ls_json *given_scale = ls_json_get(json, "scale");
    const int64_t precision = ls_json_integer(ls_json_get(json, "precision"), 0);
    const int64_t scale = given_scale ? ls_json_integer(given_scale, -1) : 0;
    if (precision < 1 || scale < 0 || scale > precision) {
        return;
    }
    if (precision > LS_MOST_DECIMAL_DIGITS) {
        type->refusal = "it is a decimal of more than 38 digits";
    } else {
        type->reads_as = (ls_type){LS_DECIMAL, (int32_t)precision, (int32_t)scale};
    }
}

static bool has_bytes(const ls_avro_type *record, const char *name) {
    for (size_t i = 0; i < record->member_count; i++) {
        if (strcmp(record->members[i].name, name) == 0) {
            return ls_avro_unwrap(record->members[i].type)->kind == LS_AVRO_BYTES;
        }
    }
    return false;
}

static void interpret_logical(ls_avro_type *type, ls_slice logical, const ls_json *json) {
    const ls_avro_kind kind = type->kind;
    if (ls_slice_is(logical, "decimal") && (kind == LS_AVRO_BYTES || kind == LS_AVRO_FIXED)) {
        interpret_decimal(type, json);
    } else if (ls_slice_is(logical, "uuid") &&
               (kind == LS_AVRO_STRING || (kind == LS_AVRO_FIXED && type->width == UUID_BYTES))) {
        type->reads_as = (ls_type){.kind = LS_FIXED, .size = UUID_BYTES};
        type->extension = LS_EXTENSION_UUID;
    } else if (ls_slice_is(logical, "variant") && kind == LS_AVRO_RECORD) {
        if (type->member_count == 2 && has_bytes(type, "metadata") && has_bytes(type, "value")) {
            type->extension = LS_EXTENSION_VARIANT;
        }
    } else if (ls_slice_is(logical, "map") && kind == LS_AVRO_ARRAY) {
        const ls_avro_type *entry = type->members[0].type;
        if (entry->kind == LS_AVRO_RECORD && entry->member_count == 2) {
            type->reads_as.kind = LS_MAP;
        }
    } else {
        interpret_time(type, logical, json);
    }
}

static bool is_readable_union(const ls_avro_type *type) {
    size_t nulls = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].type->kind == LS_AVRO_UNION) {
            return false;
        }
        nulls += type->members[i].type->kind == LS_AVRO_NULL;
    }
    return type->member_count == 1 || (type->member_count == 2 && nulls == 1);
}

void ls_avro_interpret(ls_avro_type *type, const ls_json *json) {
    type->reads_as = (ls_type){.kind = PLAIN_KINDS[type->kind]};
    if (type->kind == LS_AVRO_RECURSION) {
        type->refusal = "its Avro type is recursive";
    } else if (type->kind == LS_AVRO_UNION && !is_readable_union(type)) {
        type->refusal = "it is an Avro union of other than one type and null";
    } else if (type->kind == LS_AVRO_FIXED) {
        if (type->width == 0 || type->width > LS_LONGEST_FIXED) {
            type->reads_as.kind = LS_BINARY;
            type->refusal = "its fixed size is not between 1 byte and the limit of 16 MiB";
            return;
        }
        type->reads_as.size = (int32_t)type->width;
    }
    const ls_slice logical = ls_json_get_string(json, "logicalType");
    if (logical.data) {
        interpret_logical(type, logical, json);
    }
}

typedef struct builder {
    ls_arena *arena;
    size_t field_count; /* so far */
    ls_error *error;
} builder;

static ls_status build_field(builder *build, const ls_avro_member *member, int depth,
                             ls_field *field) {
    const ls_avro_type *type = ls_avro_unwrap(member->type);
    *field = (ls_field){.name = member->name,
                        .id = member->id,
                        .type = type->reads_as,
                        .extension = type->extension,
                        .nullable =
                            type->kind == LS_AVRO_NULL ||
                            (member->type->kind == LS_AVRO_UNION && member->type->member_count > 1),
                        .refusal = type->refusal};
    if (!ls_type_is_nested(field->type) || type->member_count == 0) {
        return LAKESCAN_OK;
    }
    if (depth >= LS_MOST_NESTING) {
        return LS_TOO_DEEP(build->error);
    }
    build->field_count += type->member_count;
    if (build->field_count > MOST_FIELDS) {
        return LS_FAIL(build->error, LAKESCAN_LIMIT_EXCEEDED,
                       "the Avro schema has more than the limit of %d fields", MOST_FIELDS);
    }
    LS_TRY_ALLOCATE(ls_field_allocate_children(field, type->member_count, build->arena),
                    build->error);
    for (size_t i = 0; i < type->member_count; i++) {
        LS_TRY(build_field(build, &type->members[i], depth + 1, &field->children[i]));
    }
    if (field->type.kind == LS_MAP) {
        ls_field *entries = field->children;
        entries->name = "entries";
        entries->id = LS_NO_FIELD_ID;
        entries->children[0].name = "key";
        entries->children[0].nullable = false;
        entries->children[1].name = "value";
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_build_fields(ls_avro_schema *schema, ls_arena *arena, ls_error *error) {
    builder build = {arena, 0, error};
    const ls_avro_member root = {"", LS_NO_FIELD_ID, schema->root};
    LS_TRY(build_field(&build, &root, 0, &schema->fields));
    schema->fields.extension = LS_EXTENSION_NONE;
    schema->field_count = (size_t)ls_schema_number(&schema->fields);
    return LAKESCAN_OK;
}
