/* The reconstruction algorithm of VariantShredding.md. The shredding schema is checked once and
 * becomes a tree of groups. A row keeps its metadata, which must name every field, shredded or
 * not; so the bytes of `value` columns are copied as they are. */
#include "column/variant.h"

#include "base/hash_table.h"
#include "column/variant_encoding.h"

/* A `value` and a `typed_value`: of the variant itself, an object's field or an array's element. */
typedef struct group {
    const ls_array *array;          /* the struct that holds the two */
    const ls_array *value;          /* NULL if the file has no such column */
    const ls_array *typed_value;    /* likewise */
    ls_variant_primitive primitive; /* of a typed_value that is not nested */
    struct group *children;         /* of one that is: the fields, or the element */
    const struct group *object;     /* of a field: the group that it belongs to */
    ls_slice name;                  /* of a field */
    const struct group *first;      /* of a field: the first of that name, at any depth */
    uint32_t id; /* in that one: the name's id in the metadata numbered `found_in` */
    size_t found_in;
} group;

typedef struct unshredder {
    ls_arena arena;               /* holds the groups */
    group **fields;               /* the shredded fields at every depth */
    ls_hash_table by_object;      /* over `fields`, by their object and name */
    ls_hash_table by_name;        /* over the first of each name, which many objects may share */
    ls_slice metadata_bytes;      /* of the current row */
    ls_variant_metadata metadata; /* those, parsed */
    size_t metadata_number;       /* from 1; goes up whenever the metadata changes */
    ls_variant_writer writer;
} unshredder;

/* The child's array, or NULL if there is no such child. */
static const ls_array *child_array(const ls_field *parent, const ls_array *array,
                                   const ls_field *child) {
    return child ? array->children[child - parent->children] : NULL;
}

static uint64_t hash_of(const group *object, ls_slice name) {
    return ls_hash(name) ^ ls_hash_integer((uintptr_t)object);
}

/* The object's shredded field of this name or, without an object, the first; else NULL. */
static group *find_field(const unshredder *state, const group *object, ls_slice name) {
    ls_probe probe =
        ls_hash_table_probe(object ? &state->by_object : &state->by_name, hash_of(object, name));
    for (size_t item; ls_probe_next(&probe, &item);) {
        group *field = state->fields[item];
        if ((!object || field->object == object) && ls_slice_equal(field->name, name)) {
            return field;
        }
    }
    return NULL;
}

/* No key is added twice, since equal keys would all probe past each other. */
static ls_status register_field(unshredder *state, group *field, ls_error *error) {
    field->first = find_field(state, NULL, field->name);
    if (find_field(state, field->object, field->name)) {
        return LAKESCAN_OK;
    }
    const size_t count = state->by_object.count;
    state->fields = ls_arena_grow(&state->arena, state->fields, count, sizeof(group *));
    LS_TRY_ALLOCATE(state->fields, error);
    state->fields[count] = field;
    const uint64_t hash = hash_of(field->object, field->name);
    LS_TRY_ALLOCATE(ls_hash_table_add(&state->by_object, hash, count), error);
    if (!field->first) {
        field->first = field;
        LS_TRY_ALLOCATE(ls_hash_table_add(&state->by_name, hash_of(NULL, field->name), count),
                        error);
    }
    return LAKESCAN_OK;
}

static ls_status plan_group(unshredder *state, const ls_field *field, const ls_array *array,
                            group *planned, ls_error *error) {
    const ls_field *value = ls_field_child(field, "value");
    const ls_field *typed = ls_field_child(field, "typed_value");
    if (field->type.kind != LS_STRUCT || (!value && !typed)) {
        return LS_MALFORMED_VARIANT(error, "%s is not a group with a value or a typed_value",
                                    field->name);
    }
    if (value && value->type.kind != LS_BINARY) {
        return LS_MALFORMED_VARIANT(error, "the value of %s is not binary", field->name);
    }
    planned->array = array;
    planned->value = child_array(field, array, value);
    planned->typed_value = child_array(field, array, typed);
    if (!typed) {
        return LAKESCAN_OK;
    }
    if (typed->type.kind != LS_STRUCT && typed->type.kind != LS_LIST) {
        planned->primitive = ls_variant_primitive_of(typed);
        return planned->primitive != LS_VARIANT_NULL
                   ? LAKESCAN_OK
                   : LS_MALFORMED_VARIANT(error, "%s is shredded as %s, which is no variant type",
                                          field->name, ls_type_to_name(typed->type).text);
    }
    planned->children = LS_ARENA_NEW(&state->arena, group, typed->child_count);
    LS_TRY_ALLOCATE(planned->children, error);
    for (size_t i = 0; i < typed->child_count; i++) {
        group *child = &planned->children[i];
        if (typed->type.kind == LS_STRUCT) {
            child->object = planned;
            child->name = ls_slice_of(typed->children[i].name);
            LS_TRY(register_field(state, child, error));
        }
        LS_TRY(plan_group(state, &typed->children[i], planned->typed_value->children[i], child,
                          error));
    }
    return LAKESCAN_OK;
}

/* Gives the shredded fields their ids, in one pass; neighbouring rows often share the work. */
static ls_status use_metadata(unshredder *state, ls_slice bytes, ls_error *error) {
    if (state->metadata_number > 0 && ls_slice_equal(bytes, state->metadata_bytes)) {
        return LAKESCAN_OK;
    }
    state->metadata_bytes = bytes;
    state->metadata_number++;
    LS_TRY(ls_variant_metadata_parse(bytes, &state->metadata, error));
    for (size_t id = 0; id < state->metadata.count; id++) {
        ls_slice name;
        LS_TRY(ls_variant_metadata_name(&state->metadata, id, &name, error));
        group *field = find_field(state, NULL, name);
        if (field) {
            field->id = (uint32_t)id;
            field->found_in = state->metadata_number;
        }
    }
    return LAKESCAN_OK;
}

static bool has_row(const ls_array *column, size_t row) {
    return column && !ls_array_is_null(column, row);
}

static ls_status require_group(const group *member, size_t row, ls_error *error) {
    return has_row(member->array, row)
               ? LAKESCAN_OK
               : LS_MALFORMED_VARIANT(error, "the group of a shredded field or element is null");
}

static ls_status write_group(unshredder *state, const group *source, size_t row, ls_error *error);

static ls_status write_array(unshredder *state, const group *array, size_t row, ls_error *error) {
    const int32_t *offsets = ls_array_offsets(array->typed_value);
    const ls_variant_mark mark = ls_variant_open(&state->writer);
    for (size_t i = (size_t)offsets[row]; i < (size_t)offsets[row + 1]; i++) {
        LS_TRY(require_group(array->children, i, error));
        LS_TRY(ls_variant_announce(&state->writer, (ls_slice){0}, 0, error));
        LS_TRY(write_group(state, array->children, i, error));
    }
    return ls_variant_close(&state->writer, mark, LS_VARIANT_ARRAY, error);
}

/* The rest of a partially shredded object. */
static ls_status write_other_fields(unshredder *state, const group *object, ls_slice bytes,
                                    ls_error *error) {
    ls_variant_container others;
    LS_TRY(ls_variant_object_parse(bytes, &others, error));
    for (size_t i = 0; i < others.count; i++) {
        uint32_t id = 0;
        ls_slice name, value;
        LS_TRY(ls_variant_object_field(&others, i, &id, &value, error));
        LS_TRY(ls_variant_metadata_name(&state->metadata, id, &name, error));
        if (find_field(state, object, name)) {
            return LS_MALFORMED_VARIANT(error, "the shredded field %.*s is in the value too",
                                        LS_SLICE_SHOWN(name));
        }
        LS_TRY(ls_variant_announce(&state->writer, name, id, error));
        LS_TRY(ls_variant_write_encoded(&state->writer, value, error));
    }
    return LAKESCAN_OK;
}

static ls_status write_object(unshredder *state, const group *object, size_t row, ls_error *error) {
    const ls_variant_mark mark = ls_variant_open(&state->writer);
    for (size_t i = 0; i < object->typed_value->child_count; i++) {
        const group *field = &object->children[i];
        LS_TRY(require_group(field, row, error));
        if (!has_row(field->value, row) && !has_row(field->typed_value, row)) {
            continue;
        }
        if (field->first->found_in != state->metadata_number) {
            return LS_MALFORMED_VARIANT(error, "the shredded field %.*s is not in the metadata",
                                        LS_SLICE_SHOWN(field->name));
        }
        LS_TRY(ls_variant_announce(&state->writer, field->name, field->first->id, error));
        LS_TRY(write_group(state, field, row, error));
    }
    if (has_row(object->value, row)) {
        LS_TRY(write_other_fields(state, object, ls_array_bytes(object->value, row), error));
    }
    return ls_variant_close(&state->writer, mark, LS_VARIANT_OBJECT, error);
}

/* Where a value is required, a missing one is the variant null. */
static ls_status write_group(unshredder *state, const group *source, size_t row, ls_error *error) {
    static const char VARIANT_NULL = LS_VARIANT_NULL;
    const bool has_value = has_row(source->value, row);
    const ls_array *typed = source->typed_value;
    if (!has_row(typed, row)) {
        const ls_slice value =
            has_value ? ls_array_bytes(source->value, row) : (ls_slice){&VARIANT_NULL, 1};
        return ls_variant_write_encoded(&state->writer, value, error);
    }
    if (typed->type.kind == LS_STRUCT) {
        return write_object(state, source, row, error);
    }
    if (has_value) {
        return LS_MALFORMED_VARIANT(error, "only an object may have both value and typed_value");
    }
    return typed->type.kind == LS_LIST
               ? write_array(state, source, row, error)
               : ls_variant_write_primitive(&state->writer, source->primitive, typed, row, error);
}

static ls_status write_rows(unshredder *state, const group *root, const ls_array *metadata,
                            ls_array *values, ls_error *error) {
    ls_variant_writer *writer = &state->writer;
    LS_TRY(ls_buffer_create(writer->account, (values->length + 1) * sizeof(int32_t),
                            &values->offsets, error));
    /* A guess from the shredded size saves most of the growing. */
    const size_t guess = LS_MIN(ls_array_size(root->array) / 2, writer->most_bytes);
    LS_TRY(ls_buffer_create(writer->account, guess, &writer->bytes, error));
    int32_t *offsets = LS_BUFFER_AS(values->offsets, int32_t);
    offsets[0] = 0;
    for (size_t row = 0; row < values->length; row++) {
        if (has_row(root->array, row)) {
            if (!has_row(metadata, row)) {
                return LS_MALFORMED_VARIANT(error, "its metadata is null");
            }
            LS_TRY(use_metadata(state, ls_array_bytes(metadata, row), error));
            LS_TRY(write_group(state, root, row, error));
        }
        offsets[row + 1] = (int32_t)writer->length;
    }
    values->values = ls_buffer_retain(writer->bytes);
    values->validity = ls_buffer_retain(root->array->validity);
    values->null_count = root->array->null_count;
    return LAKESCAN_OK;
}

static ls_status fill_variant(unshredder *state, const ls_field *shredded, const ls_array *array,
                              ls_array *variant, ls_error *error) {
    const ls_field *metadata = ls_field_child(shredded, "metadata");
    if (!metadata || metadata->type.kind != LS_BINARY) {
        return LS_MALFORMED_VARIANT(error, "%s has no binary metadata", shredded->name);
    }
    group *root = LS_ARENA_NEW(&state->arena, group, 1);
    LS_TRY_ALLOCATE(root, error);
    LS_TRY(plan_group(state, shredded, array, root, error));
    variant->children[0] = ls_array_retain(array->children[metadata - shredded->children]);
    LS_TRY(ls_array_create(metadata->type, array->length, 0, &variant->children[1], error));
    return write_rows(state, root, variant->children[0], variant->children[1], error);
}

ls_status ls_variant_unshred(const ls_runtime *runtime, const ls_field *shredded,
                             const ls_array *array, size_t most_bytes, ls_array **out,
                             ls_error *error) {
    ls_array *variant = NULL;
    LS_TRY(ls_array_share(array, 2, &variant, error));
    unshredder state = {
        .writer = {.account = runtime->account, .most_bytes = LS_MIN(most_bytes, INT32_MAX)}};
    const ls_status status = fill_variant(&state, shredded, array, variant, error);
    ls_variant_writer_free(&state.writer);
    ls_hash_table_free(&state.by_object);
    ls_hash_table_free(&state.by_name);
    ls_arena_free(&state.arena);
    return ls_array_deliver(status, variant, out);
}
