#include "table/folder/merge.h"

#include "base/hash_table.h"

enum { MOST_ALIKE = 64 }; /* names that differ only in case; more would take quadratic time */

typedef struct merging {
    ls_merger *merger;
    int32_t file;
    const ls_field *path[LS_MOST_NESTING + 2]; /* in that file, down to the field at hand */
    ls_error *error;
} merging;

ls_uint128 ls_schema_fingerprint(const ls_field *schema) {
    const int64_t facts[] = {schema->type.kind,   schema->type.size,
                             schema->type.scale,  schema->id,
                             schema->extension,   schema->nullable,
                             schema->char_length, (int64_t)(uintptr_t)schema->refusal};
    ls_uint128 fingerprint = ls_fingerprint(ls_slice_of(schema->name),
                                            ls_hash((ls_slice){(const char *)facts, sizeof facts}));
    for (size_t i = 0; i < schema->child_count; i++) {
        const ls_uint128 both[] = {fingerprint, ls_schema_fingerprint(&schema->children[i])};
        fingerprint = ls_fingerprint((ls_slice){(const char *)both, sizeof both}, 0);
    }
    return fingerprint;
}

/* ---- Types ---- */

static bool is_unsigned(ls_type type) {
    return type.kind >= LS_UINT8 && type.kind <= LS_UINT64;
}

static ls_type widen_integers(ls_type a, ls_type b) {
    if (is_unsigned(a) == is_unsigned(b)) {
        return a.kind > b.kind ? a : b;
    }
    const ls_kind with_sign = is_unsigned(a) ? b.kind : a.kind;
    const ls_kind without = is_unsigned(a) ? a.kind : b.kind;
    const ls_kind holding = (ls_kind)(without - LS_UINT8 + LS_INT16);
    return without == LS_UINT64 ? (ls_type){LS_DECIMAL, 20, 0}
                                : (ls_type){.kind = LS_MAX(with_sign, holding)};
}

static int32_t whole_digits(ls_type type) {
    static const int32_t DIGITS[] = {3, 5, 10, 19, 3, 5, 10, 20};
    return type.kind == LS_DECIMAL ? type.size - type.scale : DIGITS[type.kind - LS_INT8];
}

/* False if no type holds every value of both. `a` is not of a later kind than `b`. */
static bool widen_in_order(ls_type a, ls_type b, ls_type *both) {
    const int32_t scale = LS_MAX(a.scale, b.scale);
    if (ls_type_is_integer(b)) {
        *both = ls_type_is_integer(a) ? widen_integers(a, b) : b;
        return ls_type_is_integer(a);
    }
    *both = (ls_type){b.kind, .scale = scale};
    switch (b.kind) {
    case LS_FLOAT16:
    case LS_FLOAT:
    case LS_DOUBLE:
        both->kind = ls_type_is_integer(a) ? LS_DOUBLE : b.kind;
        return a.kind >= LS_FLOAT16 || (ls_type_is_integer(a) && ls_type_width(a) <= 4);
    case LS_DECIMAL:
        if (a.kind != LS_DECIMAL && !ls_type_is_integer(a)) {
            return false;
        }
        both->size = LS_MAX(whole_digits(a), whole_digits(b)) + scale;
        return both->size <= LS_MOST_DECIMAL_DIGITS;
    case LS_TIMESTAMP: return a.kind == LS_DATE || a.kind == b.kind;
    case LS_BINARY:
    case LS_FIXED: both->kind = LS_BINARY; return ls_type_domain(a) == LS_DOMAIN_BYTES;
    default: return a.kind == b.kind;
    }
}

static bool widen(ls_type a, ls_type b, ls_type *both) {
    *both = a;
    return ls_type_equal(a, b) ||
           (a.kind <= b.kind ? widen_in_order(a, b, both) : widen_in_order(b, a, both));
}

/* ---- Fields ---- */

static void add_path(const merging *self, size_t depth, ls_text *out) {
    for (size_t i = 1; i <= depth; i++) {
        ls_text_format(out, "%s%s", i > 1 ? "." : "", self->path[i]->name);
    }
}

static ls_status fail_on_types(const merging *self, size_t depth, const ls_field *merged) {
    ls_text message = {0};
    ls_text_add(&message, "the column ");
    add_path(self, depth, &message);
    ls_text_add(&message, " is ");
    ls_field_describe(merged, &message);
    ls_text_format(&message, " in %s but ", self->merger->files[merged->origin]);
    ls_field_describe(self->path[depth], &message);
    const ls_status status = ls_text_check(&message, self->error);
    if (status == LAKESCAN_OK) {
        ls_error_set(self->error, LAKESCAN_UNSUPPORTED,
                     "%s in %s, and no type holds all values of both", message.data,
                     self->merger->files[self->file]);
    }
    ls_text_free(&message);
    return self->error->code;
}

ls_field *ls_merger_add_child(ls_merger *merger, ls_field *parent, ls_field child) {
    ls_field *children =
        ls_arena_grow(merger->arena, parent->children, parent->child_count, sizeof child);
    if (!children) {
        return NULL;
    }
    parent->children = children;
    children[parent->child_count] = child;
    return &children[parent->child_count++];
}

static ls_status copy_field(const merging *self, const ls_field *from, ls_field *to) {
    *to = *from;
    to->origin = self->file;
    to->children = NULL;
    to->child_count = 0;
    for (size_t i = 0; i < from->child_count; i++) {
        ls_field *child = ls_merger_add_child(self->merger, to, from->children[i]);
        LS_TRY_ALLOCATE(child, self->error);
        LS_TRY(copy_field(self, &from->children[i], child));
    }
    return LAKESCAN_OK;
}

/* The children of one struct, by their names in any case. */
typedef struct name_index {
    const ls_field *parent;
    ls_hash_table table;
} name_index;

/* Counts those with this name in any case. `*found` is the best of them. */
static size_t find_name(const name_index *index, const char *name, size_t *found) {
    ls_probe probe =
        ls_hash_table_probe(&index->table, ls_slice_hash_ignoring_case(ls_slice_of(name)));
    size_t count = 0;
    for (size_t i; ls_probe_next(&probe, &i);) {
        const char *other = index->parent->children[i].name;
        if (ls_slice_equal_ignoring_case(ls_slice_of(other), ls_slice_of(name)) &&
            (count++ == 0 || strcmp(other, name) == 0)) {
            *found = i;
        }
    }
    return count;
}

/* Two of one name could be told apart only by their places. */
static ls_status index_names(const merging *self, name_index *index) {
    for (size_t i = 0, found = 0; i < index->parent->child_count; i++) {
        const ls_field *child = &index->parent->children[i];
        const size_t alike = find_name(index, child->name, &found);
        if (alike == MOST_ALIKE ||
            (alike > 0 && strcmp(index->parent->children[found].name, child->name) == 0)) {
            return LS_UNSUPPORTED(self->error,
                                  "the columns of %s cannot be matched with those of %s, since "
                                  "several are called %s",
                                  self->merger->files[self->file], self->merger->files[0],
                                  child->name);
        }
        const uint64_t hash = ls_slice_hash_ignoring_case(ls_slice_of(child->name));
        LS_TRY_ALLOCATE(ls_hash_table_add(&index->table, hash, i), self->error);
    }
    return LAKESCAN_OK;
}

static ls_status merge_field(merging *self, size_t depth, ls_field *merged);

/* A scan matches names in any case, so of two that differ only in that, a file must have both or
 * neither. Otherwise the one that it has would be read for both. */
static ls_status merge_child(merging *self, size_t depth, ls_field *parent, const name_index *known,
                             const name_index *own) {
    const ls_field *child = self->path[depth];
    size_t found = 0;
    size_t ignored = 0;
    const size_t matches = find_name(known, child->name, &found);
    if (matches == 0) {
        ls_field *added = ls_merger_add_child(self->merger, parent, *child);
        LS_TRY_ALLOCATE(added, self->error);
        LS_TRY(copy_field(self, child, added));
        added->nullable = true;
        return LAKESCAN_OK;
    }
    ls_field *merged = &parent->children[found];
    if (matches != find_name(own, child->name, &ignored) ||
        (matches > 1 && strcmp(merged->name, child->name) != 0)) {
        return LS_UNSUPPORTED(self->error,
                              "the column %s of %s cannot be matched with those of %s, since "
                              "several have that name in some case",
                              child->name, self->merger->files[self->file],
                              self->merger->files[merged->origin]);
    }
    return merge_field(self, depth, merged);
}

static ls_status merge_by_name(merging *self, size_t depth, ls_field *merged) {
    const ls_field *field = self->path[depth];
    name_index known = {.parent = merged};
    name_index own = {.parent = field};
    ls_status status = index_names(self, &known);
    if (status == LAKESCAN_OK) {
        status = index_names(self, &own);
    }
    for (size_t i = 0, ignored = 0; status == LAKESCAN_OK && i < merged->child_count; i++) {
        merged->children[i].nullable |= find_name(&own, merged->children[i].name, &ignored) == 0;
    }
    for (size_t i = 0; status == LAKESCAN_OK && i < field->child_count; i++) {
        self->path[depth + 1] = &field->children[i];
        status = merge_child(self, depth + 1, merged, &known, &own);
    }
    ls_hash_table_free(&known.table);
    ls_hash_table_free(&own.table);
    return status;
}

/* A list's element, a map's entries and their key and value go by position. */
static ls_status merge_children(merging *self, size_t depth, ls_field *merged) {
    const ls_field *field = self->path[depth];
    if (field->type.kind == LS_STRUCT &&
        (depth == 0 || self->path[depth - 1]->type.kind != LS_MAP)) {
        return merge_by_name(self, depth, merged);
    }
    for (size_t i = 0; i < LS_MIN(field->child_count, merged->child_count); i++) {
        self->path[depth + 1] = &field->children[i];
        LS_TRY(merge_field(self, depth + 1, &merged->children[i]));
    }
    return LAKESCAN_OK;
}

static ls_status merge_field(merging *self, size_t depth, ls_field *merged) {
    const ls_field *field = self->path[depth];
    const ls_field before = *merged;
    merged->nullable |= field->nullable;
    if (merged->refusal || (field->type.kind == LS_NULL && !field->refusal)) {
        return LAKESCAN_OK;
    }
    if (field->refusal || merged->type.kind == LS_NULL) {
        LS_TRY(copy_field(self, field, merged));
        merged->name = before.name;
        merged->nullable |= before.nullable;
        return LAKESCAN_OK;
    }
    if ((merged->extension == LS_EXTENSION_VARIANT) != (field->extension == LS_EXTENSION_VARIANT) ||
        !widen(before.type, field->type, &merged->type)) {
        return fail_on_types(self, depth, &before);
    }
    merged->origin = ls_type_equal(merged->type, before.type) ? before.origin : self->file;
    merged->id = before.id == field->id ? before.id : LS_NO_FIELD_ID;
    merged->char_length = before.char_length == field->char_length ? before.char_length : 0;
    merged->extension = before.extension == field->extension ? before.extension : LS_EXTENSION_NONE;
    return merge_children(self, depth, merged);
}

ls_status ls_merger_add(ls_merger *merger, const ls_field *schema, const char *file,
                        ls_error *error) {
    const char **files =
        ls_arena_grow(merger->arena, merger->files, merger->file_count, sizeof file);
    LS_TRY_ALLOCATE(files, error);
    merger->files = files;
    files[merger->file_count] = file;
    merging self = {merger, (int32_t)merger->file_count++, {schema}, error};
    return self.file == 0 ? copy_field(&self, schema, &merger->schema)
                          : merge_by_name(&self, 0, &merger->schema);
}
