/* Types are listed depth first, so one walk reads them in order and checks that they are a tree. */
#include "file/orc/schema.h"

#include "file/orc/protobuf.h"

enum {
    MOST_COLUMNS = 1000000,
    UUID_BYTES = 16,
    UNDECLARED_SCALE = 18 /* what Hive gives the decimals of its version 0.11, which declare none */
};

#define MALFORMED(error) LS_CORRUPT(error, "the footer's types are malformed")

typedef struct builder {
    ls_cursor footer;      /* from the next type on */
    uint32_t next_column;  /* the id of that type */
    size_t node_count;     /* fields made so far */
    size_t subtype_count;  /* that the types so far have named */
    ls_orc_schema *schema; /* what is being built */
    ls_arena *arena;       /* holds it */
    ls_error *error;       /* for any failure */
} builder;

typedef struct description {
    ls_cursor message;  /* the whole of it */
    ls_orc_kind kind;   /* of the type */
    uint64_t precision; /* of a decimal; 0 if it has none */
    uint64_t scale;     /* likewise */
    size_t child_count; /* its subtypes */
} description;

/* The attribute's value, or an empty slice. */
static ls_slice attribute(const description *type, const char *key) {
    ls_cursor message = type->message;
    for (ls_protobuf_field pair; ls_protobuf_next(&message, &pair);) {
        ls_slice name = {0};
        ls_slice value = {0};
        for (ls_protobuf_field part;
             pair.key == LS_PROTOBUF_BYTES(7) && ls_protobuf_next(&pair.bytes, &part);) {
            name = part.key == LS_PROTOBUF_BYTES(1) ? ls_protobuf_text(part) : name;
            value = part.key == LS_PROTOBUF_BYTES(2) ? ls_protobuf_text(part) : value;
        }
        if (ls_slice_is(name, key)) {
            return value;
        }
    }
    return (ls_slice){0};
}

static bool attribute_is(const description *type, const char *key, const char *value) {
    return ls_slice_equal_ignoring_case(attribute(type, key), ls_slice_of(value));
}

static ls_status next_type(builder *from, description *type) {
    ls_protobuf_field field;
    do {
        if (!ls_protobuf_next(&from->footer, &field)) {
            return MALFORMED(from->error);
        }
    } while (field.key != LS_PROTOBUF_BYTES(4));
    *type = (description){.message = field.bytes};
    ls_cursor message = field.bytes;
    while (ls_protobuf_next(&message, &field)) {
        switch (field.key) {
        case LS_PROTOBUF_VARINT(1):
            type->kind = (ls_orc_kind)LS_MIN(field.number, LS_ORC_UNKNOWN_KIND);
            break;
        case LS_PROTOBUF_VARINT(5): type->precision = field.number; break;
        case LS_PROTOBUF_VARINT(6): type->scale = field.number; break;
        default: break;
        }
    }
    ls_protobuf_list subtypes = {type->message, .number = 2};
    for (uint64_t id; ls_protobuf_list_next(&subtypes, &id);) {
        type->child_count++;
    }
    from->next_column++;
    from->subtype_count += type->child_count;
    return message.failed || from->subtype_count >= from->schema->column_count
               ? MALFORMED(from->error)
               : LAKESCAN_OK;
}

static void describe_binary(const description *type, ls_field *field) {
    int64_t length = 0;
    if (attribute_is(type, "iceberg.binary-type", "UUID")) {
        field->type = (ls_type){LS_FIXED, .size = UUID_BYTES};
        field->extension = LS_EXTENSION_UUID;
    } else if (attribute_is(type, "iceberg.binary-type", "FIXED")) {
        if (ls_slice_to_int64(attribute(type, "iceberg.length"), &length) && length > 0 &&
            length <= LS_LONGEST_FIXED) {
            field->type = (ls_type){LS_FIXED, .size = (int32_t)length};
        } else {
            field->refusal = "its iceberg.length is not between 1 byte and 16 MiB";
        }
    }
}

static void describe_decimal(const description *type, ls_field *field) {
    if (type->precision == 0) {
        field->type = (ls_type){LS_DECIMAL, LS_MOST_DECIMAL_DIGITS, UNDECLARED_SCALE};
    } else if (type->precision > LS_MOST_DECIMAL_DIGITS) {
        field->refusal = "decimals of more than 38 digits are not supported";
    } else if (type->scale > type->precision) {
        field->refusal = "its scale is above its precision";
    } else {
        field->type = (ls_type){LS_DECIMAL, (int32_t)type->precision, (int32_t)type->scale};
    }
}

static void describe_leaf(const description *type, ls_field *field) {
    field->type.kind = LS_BINARY;
    switch (type->kind) {
    case LS_ORC_BOOLEAN: field->type.kind = LS_BOOLEAN; break;
    case LS_ORC_BYTE: field->type.kind = LS_INT8; break;
    case LS_ORC_SHORT: field->type.kind = LS_INT16; break;
    case LS_ORC_INT: field->type.kind = LS_INT32; break;
    case LS_ORC_LONG:
        field->type = attribute_is(type, "iceberg.long-type", "TIME")
                          ? (ls_type){LS_TIME, .scale = 6}
                          : (ls_type){.kind = LS_INT64};
        break;
    case LS_ORC_FLOAT: field->type.kind = LS_FLOAT; break;
    case LS_ORC_DOUBLE: field->type.kind = LS_DOUBLE; break;
    case LS_ORC_STRING:
    case LS_ORC_VARCHAR:
    case LS_ORC_CHAR: field->type.kind = LS_STRING; break;
    case LS_ORC_BINARY: describe_binary(type, field); break;
    case LS_ORC_GEOMETRY:
    case LS_ORC_GEOGRAPHY: break;
    case LS_ORC_DECIMAL: describe_decimal(type, field); break;
    case LS_ORC_DATE: field->type.kind = LS_DATE; break;
    case LS_ORC_TIMESTAMP:
    case LS_ORC_TIMESTAMP_INSTANT:
        field->type.kind = type->kind == LS_ORC_TIMESTAMP ? LS_TIMESTAMP : LS_TIMESTAMP_TZ;
        field->type.scale = attribute_is(type, "iceberg.timestamp-unit", "MICROS") ? 6 : 9;
        break;
    case LS_ORC_UNION: field->refusal = "ORC's union type is not supported"; break;
    default: field->refusal = "its ORC type is newer than this reader";
    }
}

static ls_status convert(builder *from, size_t depth, ls_field *field);

/* With NULL `children`, the subtypes are only stepped over. */
static ls_status convert_children(builder *from, const description *type, size_t depth,
                                  ls_field *children) {
    const size_t node_count = from->node_count;
    ls_protobuf_list subtypes = {type->message, .number = 2};
    for (uint64_t id, i = 0; ls_protobuf_list_next(&subtypes, &id); i++) {
        ls_field unused = {0};
        if (id != from->next_column) {
            return MALFORMED(from->error);
        }
        LS_TRY(convert(from, depth + 1, children ? &children[i] : &unused));
    }
    from->node_count = children ? from->node_count : node_count;
    return LAKESCAN_OK;
}

static ls_status convert_struct(builder *from, const description *type, size_t depth,
                                ls_field *field) {
    field->type.kind = LS_STRUCT;
    field->refusal = type->child_count || depth == 0 ? NULL : "it is a struct without fields";
    if (attribute_is(type, "iceberg.struct-type", "VARIANT")) {
        field->extension = LS_EXTENSION_VARIANT;
    }
    if (ls_protobuf_count(type->message, LS_PROTOBUF_BYTES(3)) != type->child_count) {
        return MALFORMED(from->error);
    }
    LS_TRY_ALLOCATE(ls_field_allocate_children(field, type->child_count, from->arena), from->error);
    ls_cursor message = type->message;
    size_t named = 0;
    for (ls_protobuf_field part; ls_protobuf_next(&message, &part);) {
        const ls_slice name = ls_protobuf_text(part);
        if (part.key != LS_PROTOBUF_BYTES(3)) {
            continue;
        }
        if (!ls_slice_is_utf8(name) || (name.length && memchr(name.data, 0, name.length))) {
            return LS_CORRUPT(from->error, "a column's name is not UTF-8 text");
        }
        field->children[named].name = ls_arena_copy(from->arena, name);
        LS_TRY_ALLOCATE(field->children[named++].name, from->error);
    }
    return convert_children(from, type, depth, field->children);
}

static ls_status convert_list(builder *from, const description *type, size_t depth,
                              ls_field *field) {
    if (type->child_count != 1) {
        return MALFORMED(from->error);
    }
    field->type.kind = LS_LIST;
    LS_TRY_ALLOCATE(ls_field_allocate_children(field, 1, from->arena), from->error);
    field->children->name = "element";
    return convert_children(from, type, depth, field->children);
}

static ls_status convert_map(builder *from, const description *type, size_t depth,
                             ls_field *field) {
    if (type->child_count != 2) {
        return MALFORMED(from->error);
    }
    LS_TRY_ALLOCATE(ls_field_make_map(field, from->arena), from->error);
    from->schema->nodes[from->node_count++] = (ls_orc_node){.stored = false};
    ls_field *pair = field->children->children;
    pair[0].name = "key";
    pair[1].name = "value";
    LS_TRY(convert_children(from, type, depth + 1, pair));
    pair[0].nullable = false;
    return LAKESCAN_OK;
}

/* The field has its name already. */
static ls_status convert(builder *from, size_t depth, ls_field *field) {
    if (depth > LS_MOST_NESTING) {
        return LS_TOO_DEEP(from->error);
    }
    description type;
    LS_TRY(next_type(from, &type));
    from->schema->nodes[from->node_count++] = (ls_orc_node){true, from->next_column - 1, type.kind};
    int64_t id = 0;
    const bool has_id = ls_slice_to_int64(attribute(&type, "iceberg.id"), &id) &&
                        id > LS_NO_FIELD_ID && id <= INT32_MAX;
    from->schema->from_iceberg |= has_id;
    field->id = has_id ? (int32_t)id : LS_NO_FIELD_ID;
    field->nullable = !attribute_is(&type, "iceberg.required", "true");
    switch (type.kind) {
    case LS_ORC_STRUCT: return convert_struct(from, &type, depth, field);
    case LS_ORC_LIST: return convert_list(from, &type, depth, field);
    case LS_ORC_MAP: return convert_map(from, &type, depth, field);
    default: describe_leaf(&type, field); return convert_children(from, &type, depth, NULL);
    }
}

ls_status ls_orc_schema_parse(ls_cursor footer, ls_arena *arena, ls_field *root,
                              ls_orc_schema *schema, ls_error *error) {
    schema->column_count = ls_protobuf_count(footer, LS_PROTOBUF_BYTES(4));
    if (schema->column_count > MOST_COLUMNS) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "the schema is over the limit of 1,000,000 fields");
    }
    /* A map makes two fields. */
    schema->nodes = LS_ARENA_NEW(arena, ls_orc_node, 2 * schema->column_count + 1);
    LS_TRY_ALLOCATE(schema->nodes, error);
    builder from = {footer, .schema = schema, .arena = arena, .error = error};
    builder ahead = from;
    description first;
    LS_TRY(next_type(&ahead, &first));
    *root = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    if (first.kind == LS_ORC_STRUCT) {
        LS_TRY(convert(&from, 0, root));
    } else {
        /* Rows need not be structs; then they are the table's one column. */
        LS_TRY_ALLOCATE(ls_field_allocate_children(root, 1, arena), error);
        root->children->name = "value";
        from.node_count++;
        LS_TRY(convert(&from, 1, root->children));
    }
    root->extension = LS_EXTENSION_NONE;
    ls_schema_number(root);
    return from.next_column == schema->column_count ? LAKESCAN_OK : MALFORMED(error);
}
