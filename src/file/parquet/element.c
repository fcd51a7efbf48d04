#include "file/parquet/element.h"

#include "file/parquet/thrift.h"

enum { CONVERTED_DECIMAL = 5, MOST_DECIMAL256_DIGITS = 76 };

/* Indexed by ConvertedType. MAP_KEY_VALUE stands for MAP, as some writers use it so. */
static const ls_annotation CONVERTED[] = {
    {.logical = LS_LOGICAL_STRING},     {.logical = LS_LOGICAL_MAP},
    {.logical = LS_LOGICAL_MAP},        {.logical = LS_LOGICAL_LIST},
    {.logical = LS_LOGICAL_ENUM},       {.logical = LS_LOGICAL_DECIMAL},
    {.logical = LS_LOGICAL_DATE},       {LS_LOGICAL_TIME, 0, 3, true},
    {LS_LOGICAL_TIME, 0, 6, true},      {LS_LOGICAL_TIMESTAMP, 0, 3, true},
    {LS_LOGICAL_TIMESTAMP, 0, 6, true}, {LS_LOGICAL_INTEGER, 8, 0, false},
    {LS_LOGICAL_INTEGER, 16, 0, false}, {LS_LOGICAL_INTEGER, 32, 0, false},
    {LS_LOGICAL_INTEGER, 64, 0, false}, {LS_LOGICAL_INTEGER, 8, 0, true},
    {LS_LOGICAL_INTEGER, 16, 0, true},  {LS_LOGICAL_INTEGER, 32, 0, true},
    {LS_LOGICAL_INTEGER, 64, 0, true},  {.logical = LS_LOGICAL_JSON},
    {.logical = LS_LOGICAL_BSON},       {.logical = LS_LOGICAL_INTERVAL},
};

/* The parameters of the logical types differ in their keys, so one loop reads them all. */
static ls_annotation parse_parameters(ls_cursor *cursor, int logical) {
    ls_annotation annotation = {.logical = logical};
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): annotation.scale = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(2): annotation.precision = ls_thrift_int32(cursor); break;
        case LS_THRIFT_BYTE(1): annotation.precision = ls_cursor_byte(cursor); break;
        case LS_THRIFT_BOOLEAN(1):
        case LS_THRIFT_BOOLEAN(2): annotation.flag = field.truth; break;
        case LS_THRIFT_STRUCT(2): annotation.scale = 3 * ls_thrift_union(cursor); break;
        default: ls_thrift_skip(cursor, field);
        }
    }
    return annotation;
}

static ls_annotation parse_logical_type(ls_cursor *cursor) {
    ls_annotation annotation = {0};
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        if (field.key == LS_THRIFT_STRUCT(field.id)) {
            annotation = parse_parameters(cursor, field.id);
        } else {
            ls_thrift_skip(cursor, field);
        }
    }
    return annotation;
}

ls_element ls_element_parse(ls_cursor *cursor) {
    ls_element element = {.physical = -1, .field_id = LS_NO_FIELD_ID};
    ls_annotation decimal = {.logical = LS_LOGICAL_DECIMAL};
    int32_t converted = -1;
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): element.physical = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(2): element.type_length = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(3): element.repetition = ls_thrift_int32(cursor); break;
        case LS_THRIFT_BINARY(4): element.name = ls_thrift_binary(cursor); break;
        case LS_THRIFT_INTEGER(5): element.child_count = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(6): converted = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(7): decimal.scale = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(8): decimal.precision = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(9): element.field_id = ls_thrift_int32(cursor); break;
        case LS_THRIFT_STRUCT(10): element.annotation = parse_logical_type(cursor); break;
        default: ls_thrift_skip(cursor, field);
        }
    }
    if (element.annotation.logical == LS_LOGICAL_NONE && converted >= 0 &&
        converted < (int32_t)LS_COUNT(CONVERTED)) {
        element.annotation = converted == CONVERTED_DECIMAL ? decimal : CONVERTED[converted];
    }
    if (element.child_count > 0) {
        element.physical = -1;
    }
    if (element.child_count < 0 || element.repetition < 0 || element.repetition > LS_REPEATED) {
        ls_cursor_fail(cursor);
    }
    return element;
}

static bool annotate_integer(ls_annotation annotation, ls_parquet_leaf *leaf) {
    const int32_t bits = annotation.precision;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
        return false;
    }
    const ls_kind narrowest = annotation.flag ? LS_INT8 : LS_UINT8;
    leaf->type = (ls_type){.kind = (ls_kind)(narrowest + __builtin_ctz((unsigned)bits / 8))};
    leaf->signed_order = annotation.flag;
    return leaf->physical == (bits == 64 ? LS_PHYSICAL_INT64 : LS_PHYSICAL_INT32);
}

static bool annotate_decimal(ls_annotation annotation, ls_parquet_leaf *leaf) {
    leaf->type = (ls_type){LS_DECIMAL, annotation.precision, annotation.scale};
    return annotation.precision >= 1 && annotation.precision <= MOST_DECIMAL256_DIGITS &&
           annotation.scale >= 0 && annotation.scale <= annotation.precision &&
           (leaf->physical == LS_PHYSICAL_INT32 || leaf->physical == LS_PHYSICAL_INT64 ||
            leaf->physical >= LS_PHYSICAL_BYTE_ARRAY);
}

/* False if the annotation does not suit the physical type. */
static bool annotate(ls_annotation annotation, ls_field *field, ls_parquet_leaf *leaf) {
    const ls_physical physical = leaf->physical;
    const bool fixed = physical == LS_PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    const bool known_unit = annotation.scale >= 3 && annotation.scale <= 9;
    switch (annotation.logical) {
    case LS_LOGICAL_NONE:
    case LS_LOGICAL_BSON: return true;
    case LS_LOGICAL_STRING:
    case LS_LOGICAL_ENUM:
    case LS_LOGICAL_JSON:
        leaf->type = (ls_type){.kind = LS_STRING};
        return physical == LS_PHYSICAL_BYTE_ARRAY;
    case LS_LOGICAL_DECIMAL: return annotate_decimal(annotation, leaf);
    case LS_LOGICAL_INTEGER: return annotate_integer(annotation, leaf);
    case LS_LOGICAL_DATE: leaf->type.kind = LS_DATE; return physical == LS_PHYSICAL_INT32;
    case LS_LOGICAL_TIME:
        leaf->type = (ls_type){LS_TIME, 0, LS_MAX(annotation.scale, 6)};
        return known_unit &&
               physical == (annotation.scale == 3 ? LS_PHYSICAL_INT32 : LS_PHYSICAL_INT64);
    case LS_LOGICAL_TIMESTAMP:
        leaf->type =
            (ls_type){annotation.flag ? LS_TIMESTAMP_TZ : LS_TIMESTAMP, 0, annotation.scale};
        return known_unit && physical == LS_PHYSICAL_INT64;
    case LS_LOGICAL_UUID: field->extension = LS_EXTENSION_UUID; return fixed && leaf->width == 16;
    case LS_LOGICAL_FLOAT16:
        leaf->type = (ls_type){.kind = LS_FLOAT16};
        return fixed && leaf->width == 2;
    case LS_LOGICAL_UNKNOWN:
        leaf->type = (ls_type){.kind = LS_NULL};
        leaf->ordered = false;
        return true;
    default:
        /* Intervals, geometry and whatever comes later read as their physical type. */
        leaf->ordered = false;
        return true;
    }
}

ls_status ls_element_to_leaf(const ls_element *element, ls_field *field, ls_parquet_leaf *leaf,
                             ls_error *error) {
    static const struct {
        ls_type type;
        size_t width;
    } PLAIN[] = {{{.kind = LS_BOOLEAN}, 1},     {{.kind = LS_INT32}, 4}, {{.kind = LS_INT64}, 8},
                 {{LS_TIMESTAMP_TZ, 0, 6}, 12}, {{.kind = LS_FLOAT}, 4}, {{.kind = LS_DOUBLE}, 8},
                 {{.kind = LS_BINARY}, 0},      {{.kind = LS_FIXED}, 0}};
    if (element->physical >= (int32_t)LS_COUNT(PLAIN)) {
        return LS_CORRUPT(error, "column %s has the unknown physical type %d", field->name,
                          element->physical);
    }
    const ls_physical physical = (ls_physical)element->physical;
    ls_parquet_leaf plain = {PLAIN[physical].type, physical, PLAIN[physical].width,
                             .ordered = physical != LS_PHYSICAL_INT96,
                             .signed_order = physical < LS_PHYSICAL_BYTE_ARRAY};
    if (physical == LS_PHYSICAL_FIXED_LEN_BYTE_ARRAY) {
        if (element->type_length < 1) {
            return LS_CORRUPT(error, "column %s has the fixed length %d", field->name,
                              element->type_length);
        }
        if (element->type_length > LS_LONGEST_FIXED) {
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                           "column %s has the fixed length %d, which is over the limit of 16 MiB",
                           field->name, element->type_length);
        }
        plain.type.size = element->type_length;
        plain.width = (size_t)element->type_length;
    }
    *leaf = plain;
    if (!annotate(element->annotation, field, leaf)) {
        *leaf = plain;
        field->extension = LS_EXTENSION_NONE;
        field->refusal = "its logical type does not suit its physical type";
    } else if (leaf->type.kind == LS_DECIMAL && leaf->type.size > LS_MOST_DECIMAL_DIGITS) {
        field->refusal = "decimals of more than 38 digits are not supported";
    }
    field->type = leaf->type;
    field->nullable |= leaf->type.kind == LS_NULL;
    return LAKESCAN_OK;
}
