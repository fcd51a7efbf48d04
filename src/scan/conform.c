#include "scan/conform.h"

#include "base/hash_table.h"
#include "column/cast.h"
#include "expr/spark_sql.h"
#include "scan/format.h"

enum {
    SEARCHES_WORTH_A_TABLE = 3,
    MOST_ALIKE = 8 /* children kept under one hash; keeping all would take quadratic time */
};

typedef struct matcher {
    const ls_query *query;
    const ls_split *split;
    const ls_filter *keys;
    ls_arena *arena;
    ls_conforming *result;
    const ls_field *path[LS_MOST_NESTING + 1]; /* in the file, down to the field at hand */
    bool shredded;                             /* the field at hand is inside a shredded variant */
    bool matching_keys;                        /* the field at hand is not of the query's schema */
    bool output;                               /* the field at hand is part of the output */
    ls_hash_table outputs; /* the output's columns by origin, where the filter has many */
    ls_error *error;
} matcher;

/* Finds the children of one struct of the file. */
typedef struct finder {
    const ls_field *parent;
    size_t guess;        /* the child after the last one found, which is usually the next */
    size_t misses;       /* searches that the guess did not save */
    ls_hash_table table; /* of the children, once searching them has grown costly */
} finder;

ls_status ls_blame_column(ls_status status, const ls_field *const *path, size_t depth,
                          ls_error *error) {
    if (status == LAKESCAN_OK || status == LAKESCAN_CANCELLED) {
        return status;
    }
    ls_text name = {0};
    for (size_t i = 0; i < depth; i++) {
        ls_text_format(&name, "%s%s", i ? "." : "", path[i]->name);
    }
    ls_error_prefix(error, "column %s", ls_text_string(&name));
    ls_text_free(&name);
    return status;
}

static bool goes_by_id(const matcher *match, const ls_field *field) {
    return match->query->shape.match == LS_MATCH_ID && field->id != LS_NO_FIELD_ID;
}

static uint64_t hash_of(bool by_id, int32_t id, const char *name) {
    return by_id ? ls_hash_integer((uint32_t)id) : ls_slice_hash_ignoring_case(ls_slice_of(name));
}

static bool is_crowded(const finder *find, uint64_t hash) {
    ls_probe probe = ls_hash_table_probe(&find->table, hash);
    size_t count = 0;
    for (size_t i; ls_probe_next(&probe, &i);) {
        count++;
    }
    return count >= MOST_ALIKE;
}

static bool index_child(finder *find, uint64_t hash, size_t index) {
    return is_crowded(find, hash) || ls_hash_table_add(&find->table, hash, index);
}

static ls_status index_children(matcher *match, finder *find) {
    for (size_t i = 0; i < find->parent->child_count; i++) {
        const ls_field *child = &find->parent->children[i];
        LS_TRY_ALLOCATE(
            index_child(find, hash_of(false, 0, child->name), i) &&
                (!goes_by_id(match, child) || index_child(find, hash_of(true, child->id, ""), i)),
            match->error);
    }
    return LAKESCAN_OK;
}

/* 2 for the very field, 1 for one whose name differs only in case, else 0. */
static int name_likeness(const char *name, const ls_field *child) {
    return strcmp(child->name, name) == 0
               ? 2
               : ls_slice_equal_ignoring_case(ls_slice_of(child->name), ls_slice_of(name));
}

static int likeness(bool by_id, const ls_field *wanted, const ls_field *child) {
    const char *name = ls_field_physical_name(wanted);
    if (by_id && child->id != LS_NO_FIELD_ID) {
        return child->id == wanted->id ? 2 : 0;
    }
    int best = by_id ? 0 : name_likeness(name, child);
    for (size_t at = 0; at < wanted->aliases.length; at += strlen(wanted->aliases.data + at) + 1) {
        best = LS_MAX(best, name_likeness(wanted->aliases.data + at, child));
    }
    return best;
}

/* The best child so far in one search. */
typedef struct choice {
    const ls_field *child;
    int likeness;
    bool tied;
} choice;

static void offer(choice *best, bool by_id, const ls_field *wanted, const ls_field *child) {
    const int alike = likeness(by_id, wanted, child);
    if (alike > 0 && alike >= best->likeness && best->child != child) {
        *best = (choice){child, alike, .tied = alike == best->likeness};
    }
}

static void offer_all(choice *best, bool by_id, const ls_field *wanted, const finder *find) {
    for (size_t i = 0; i < find->parent->child_count; i++) {
        offer(best, by_id, wanted, &find->parent->children[i]);
    }
}

static void offer_hashed(choice *best, bool by_id, const ls_field *wanted, const finder *find,
                         uint64_t hash) {
    if (is_crowded(find, hash)) {
        offer_all(best, by_id, wanted, find);
        return;
    }
    ls_probe probe = ls_hash_table_probe(&find->table, hash);
    for (size_t i; ls_probe_next(&probe, &i);) {
        offer(best, by_id, wanted, &find->parent->children[i]);
    }
}

static ls_status find_child(matcher *match, finder *find, const ls_field *wanted,
                            const ls_field **found) {
    const ls_field *children = find->parent->children;
    const size_t count = find->parent->child_count;
    const bool by_id = goes_by_id(match, wanted);
    if (find->guess < count && likeness(by_id, wanted, &children[find->guess]) == 2) {
        *found = &children[find->guess++];
        return LAKESCAN_OK;
    }
    if (++find->misses == SEARCHES_WORTH_A_TABLE) {
        LS_TRY(index_children(match, find));
    }
    choice best = {0};
    if (find->table.slots) {
        const ls_slice aliases = wanted->aliases;
        offer_hashed(&best, by_id, wanted, find,
                     hash_of(by_id, wanted->id, ls_field_physical_name(wanted)));
        for (size_t at = 0; at < aliases.length; at += strlen(aliases.data + at) + 1) {
            offer_hashed(&best, by_id, wanted, find, hash_of(false, 0, aliases.data + at));
        }
    } else {
        offer_all(&best, by_id, wanted, find);
    }
    *found = best.child;
    find->guess = best.child ? (size_t)(best.child - children) + 1 : find->guess;
    return best.tied
               ? LS_CORRUPT(match->error, "several of the file's columns match %s", wanted->name)
               : LAKESCAN_OK;
}

static bool is_converted(const matcher *match, const ls_field *source, const ls_field *field) {
    const ls_table_format *format = match->query->shape.format;
    return field && format && format->converts && format->converts(source->type, field->type);
}

/* A decimal that needs no cast can be decoded straight to the width that the query asks for. */
static ls_type wanted_type(const matcher *match, const ls_field *source, const ls_field *target) {
    if (!target) {
        return (ls_type){.kind = LS_NULL};
    }
    const bool as_it_is = source->type.kind == LS_DECIMAL &&
                          source->type.scale == target->type.scale &&
                          source->type.size <= target->type.size && !match->shredded &&
                          !is_converted(match, source, target);
    return as_it_is ? ls_laid_out_type(target->type, match->query->layouts) : target->type;
}

static ls_status add_read(matcher *match, size_t depth, const ls_field *target, size_t *index) {
    ls_conforming *result = match->result;
    const ls_field **path = LS_ARENA_NEW(match->arena, const ls_field *, depth + 1);
    result->reads = ls_arena_grow(match->arena, result->reads, result->read_count, sizeof(ls_read));
    LS_TRY_ALLOCATE(path && result->reads, match->error);
    memcpy(path, match->path, (depth + 1) * sizeof *path);
    *index = result->read_count++;
    result->reads[*index] =
        (ls_read){{path, depth + 1, depth, wanted_type(match, path[depth], target)},
                  target,
                  match->shredded,
                  is_converted(match, path[depth], target),
                  match->output};
    return LAKESCAN_OK;
}

/* Extends the path to a readable leaf, and gives that leaf's depth. */
static bool descend(matcher *match, size_t *depth) {
    const ls_field *field = match->path[*depth];
    for (size_t i = 0; !field->refusal && i < field->child_count; i++) {
        size_t deeper = *depth + 1;
        match->path[deeper] = &field->children[i];
        if (descend(match, &deeper)) {
            *depth = deeper;
            return true;
        }
    }
    return !field->refusal && !ls_type_is_nested(field->type);
}

/* A nested field takes its nulls and offsets from the first read below it. If no read has been
 * added since `first`, one is made for just that. */
static ls_status take_nesting(matcher *match, size_t first, ls_conformed *node) {
    node->read = first;
    if (first == match->result->read_count) {
        size_t depth = node->depth;
        if (!descend(match, &depth)) {
            return LS_UNSUPPORTED(match->error, "none of its fields can be read");
        }
        LS_TRY(add_read(match, depth, NULL, &node->read));
    }
    match->result->reads[node->read].leaf.first_built = node->depth;
    return LAKESCAN_OK;
}

static ls_status check_types(const matcher *match, const ls_field *field, const ls_field *source) {
    ls_error *error = match->error;
    if (source->refusal) {
        return LS_UNSUPPORTED(error, "%s", source->refusal);
    }
    if (!ls_cast_exists(source->type, field->type) && !is_converted(match, source, field)) {
        return LS_CORRUPT(error, "the file holds %s, which cannot be read as the table's %s",
                          ls_type_to_name(source->type).text, ls_type_to_name(field->type).text);
    }
    return LAKESCAN_OK;
}

static ls_status keep_constant(matcher *match, ls_constant constant, ls_conformed *node) {
    ls_constant *kept = LS_ARENA_NEW(match->arena, ls_constant, 1);
    LS_TRY_ALLOCATE(kept, match->error);
    *kept = constant;
    node->constant = kept;
    return LAKESCAN_OK;
}

/* What stands in for a field that the file lacks: the split's value, else its default. */
static ls_status find_substitute(matcher *match, const ls_field *field, ls_constant *constant) {
    const ls_constant *given = ls_split_field_value(match->split, field);
    *constant = (ls_constant){field->name, field->type, .is_null = true};
    if (given) {
        if (!given->is_null && !ls_type_equal(given->type, field->type)) {
            return LS_CORRUPT(match->error, "the value for the field %s is a %s, not a %s",
                              field->name, ls_type_to_name(given->type).text,
                              ls_type_to_name(field->type).text);
        }
        constant->value = given->value;
        constant->is_null = given->is_null;
    } else if (field->initial_default) {
        if (ls_type_is_nested(field->type)) {
            return LS_UNSUPPORTED(match->error,
                                  "the default value of the nested column %s is not supported",
                                  field->name);
        }
        constant->value = *field->initial_default;
        constant->is_null = false;
    } else if (field->default_sql) {
        return ls_spark_evaluate_default(field, match->query->zone, match->arena, &constant->value,
                                         &constant->is_null, match->error);
    }
    return LAKESCAN_OK;
}

/* The file has the first `present` of the `depth` fields that this one lies in. A value holds only
 * where the last of those does, so that is read for its nulls. */
static ls_status match_missing(matcher *match, const ls_field *field, size_t present, size_t depth,
                               ls_conformed *node) {
    ls_constant constant;
    *node = (ls_conformed){field, LS_FROM_NOWHERE, .depth = depth};
    LS_TRY(find_substitute(match, field, &constant));
    if (constant.is_null) {
        return LAKESCAN_OK;
    }
    node->from = LS_FROM_CONSTANT;
    if (present > 0) {
        *node = (ls_conformed){field, LS_FROM_FILE, .repeated = true, .depth = present - 1};
        LS_TRY(take_nesting(match, match->result->read_count, node));
    }
    if (match->output && field->type.kind == LS_STRUCT) {
        node->children = LS_ARENA_NEW(match->arena, ls_conformed, field->child_count);
        LS_TRY_ALLOCATE(node->children, match->error);
        for (size_t i = 0; i < field->child_count; i++) {
            LS_TRY(
                match_missing(match, &field->children[i], present, depth + 1, &node->children[i]));
        }
    }
    return keep_constant(match, constant, node);
}

/* Whether the cast exists, and is not one from a wider integer, which some value may fail. */
static bool suits(const ls_field *source, ls_type type) {
    return !source->refusal && ls_cast_exists(source->type, type) &&
           !(ls_type_is_integer(type) &&
             ls_type_width(source->type) > LS_MAX(ls_type_width(type), sizeof(int32_t)));
}

static ls_status match_field(matcher *match, const ls_field *field, const ls_field *source,
                             size_t depth, ls_conformed *node);

static ls_status match_children(matcher *match, const ls_field *source, ls_conformed *node) {
    const ls_field *field = node->field;
    const size_t depth = node->depth;
    /* A list's element, a map's entries and their key and value go by position. */
    const bool by_position = match->shredded || field->type.kind != LS_STRUCT ||
                             (depth > 0 && match->path[depth - 1]->type.kind == LS_MAP);
    node->children = LS_ARENA_NEW(match->arena, ls_conformed, field->child_count);
    LS_TRY_ALLOCATE(node->children, match->error);
    finder find = {.parent = source};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < field->child_count; i++) {
        const ls_field *child = by_position ? &source->children[i] : NULL;
        if (!by_position) {
            status = find_child(match, &find, &field->children[i], &child);
        }
        if (status == LAKESCAN_OK) {
            status = match_field(match, &field->children[i], child, depth + 1, &node->children[i]);
        }
    }
    ls_hash_table_free(&find.table);
    return status;
}

static ls_status match_field(matcher *match, const ls_field *field, const ls_field *source,
                             size_t depth, ls_conformed *node) {
    *node = (ls_conformed){field, LS_FROM_NOWHERE, .depth = depth};
    if (!source) {
        return match_missing(match, field, depth, depth, node);
    }
    if (field->as_stored) {
        const bool inside = match->shredded;
        match->shredded = true;
        const ls_status status = match_field(match, source, source, depth, node);
        match->shredded = inside;
        return status;
    }
    if (source->type.kind == LS_NULL || field->type.kind == LS_NULL ||
        (field->expendable && !suits(source, field->type))) {
        return LAKESCAN_OK;
    }
    match->path[depth] = source;
    LS_TRY(
        ls_blame_column(check_types(match, field, source), match->path, depth + 1, match->error));
    node->from = LS_FROM_FILE;
    if (!ls_type_is_nested(field->type)) {
        return add_read(match, depth, field, &node->read);
    }
    const size_t first = match->result->read_count;
    if (match->output) {
        const bool inside = match->shredded;
        if (field->extension == LS_EXTENSION_VARIANT && !inside &&
            ls_field_child(source, "typed_value")) {
            /* It is read as the file has it, and put together afterwards. */
            *node = (ls_conformed){source, LS_FROM_FILE, .variant = field, .depth = depth};
            match->shredded = true;
        }
        LS_TRY(match_children(match, source, node));
        match->shredded = inside;
    }
    return ls_blame_column(take_nesting(match, first, node), match->path, depth + 1, match->error);
}

static ls_status match_column(matcher *match, finder *find, const ls_field *field,
                              ls_conformed *node) {
    ls_constant constant;
    const bool given = ls_split_constant(match->split, field, &constant);
    /* Values go by name, which a damaged schema may give to two columns. */
    if (given && !constant.is_null && !ls_type_equal(constant.type, field->type)) {
        return LS_CORRUPT(match->error, "the name %s is that of two columns, of types %s and %s",
                          field->name, ls_type_to_name(constant.type).text,
                          ls_type_to_name(field->type).text);
    }
    const ls_field *source = NULL;
    /* A metadata column is in the file only if the table says under which name. */
    if ((!given || constant.fallback) && (!field->hidden || field->physical_name)) {
        LS_TRY(find_child(match, find, field, &source));
    }
    if (given && (!source || source->type.kind == LS_NULL)) {
        *node = (ls_conformed){field, constant.is_null ? LS_FROM_NOWHERE : LS_FROM_CONSTANT,
                               .depth = 0};
    } else {
        LS_TRY(match_field(match, field, source, 0, node));
    }
    return given && !constant.is_null ? keep_constant(match, constant, node) : LAKESCAN_OK;
}

static bool is_same_field(const matcher *match, const ls_field *field, const ls_field *wanted) {
    return match->matching_keys ? goes_by_id(match, wanted) && field->id == wanted->id &&
                                      ls_type_equal(field->type, wanted->type)
                                : field->origin == wanted->origin;
}

static const ls_field *field_of(const ls_conformed *node) {
    return node->variant ? node->variant : node->field;
}

static ls_status index_outputs(matcher *match) {
    for (size_t i = 0; i < match->query->output.child_count; i++) {
        const int32_t origin = field_of(&match->result->columns[i])->origin;
        LS_TRY_ALLOCATE(ls_hash_table_add(&match->outputs, hash_of(true, origin, ""), i),
                        match->error);
    }
    return LAKESCAN_OK;
}

/* The output's node for a filter's column, so that it is decoded once; NULL if there is none. */
static const ls_conformed *find_in_output(const matcher *match, const ls_filter_column *column) {
    const ls_conformed *nodes = match->result->columns;
    const ls_conformed *found = NULL;
    size_t count = match->query->output.child_count;
    for (size_t depth = 0; depth < column->depth; depth++) {
        const ls_field *wanted = column->path[depth];
        const bool by_table = depth == 0 && match->outputs.slots && !match->matching_keys;
        ls_probe probe = ls_hash_table_probe(&match->outputs, hash_of(true, wanted->origin, ""));
        found = NULL;
        for (size_t i = 0; nodes && !found && (by_table ? ls_probe_next(&probe, &i) : i < count);
             i++) {
            found = is_same_field(match, field_of(&nodes[i]), wanted) ? &nodes[i] : NULL;
        }
        nodes = found && !found->variant ? found->children : NULL;
        count = found ? found->field->child_count : 0;
    }
    return found;
}

/* The file lacks the filter's column from the struct at `present` on. */
static ls_status match_missing_slot(matcher *match, const ls_filter_column *column, size_t present,
                                    ls_conformed *node) {
    for (size_t depth = present; depth + 1 < column->depth; depth++) {
        ls_constant constant;
        LS_TRY(find_substitute(match, column->path[depth], &constant));
        if (constant.is_null) {
            return LAKESCAN_OK; /* no default applies inside a null */
        }
    }
    return match_missing(match, column->field, present, column->depth - 1, node);
}

static ls_status match_slot(matcher *match, finder *top, const ls_filter_column *column,
                            ls_conformed *node) {
    const ls_conformed *shared = find_in_output(match, column);
    if (shared) {
        *node = *shared;
        node->children = NULL;
        return LAKESCAN_OK;
    }
    if (column->depth == 1) {
        return match_column(match, top, column->field, node);
    }
    const ls_field *source = NULL;
    LS_TRY(find_child(match, top, column->path[0], &source));
    for (size_t depth = 1; depth < column->depth; depth++) {
        if (!source || source->type.kind == LS_NULL) {
            *node = (ls_conformed){column->field, LS_FROM_NOWHERE, .depth = depth - 1};
            return source ? LAKESCAN_OK : match_missing_slot(match, column, depth - 1, node);
        }
        finder find = {.parent = source};
        match->path[depth - 1] = source;
        LS_TRY(ls_blame_column(check_types(match, column->path[depth - 1], source), match->path,
                               depth, match->error));
        LS_TRY(find_child(match, &find, column->path[depth], &source));
    }
    return match_field(match, column->field, source, column->depth - 1, node);
}

/* Otherwise every column would read as null. */
static bool can_match(const ls_shape *shape, const ls_field *file_schema) {
    bool possible = shape->match != LS_MATCH_ID || file_schema->child_count == 0;
    for (size_t i = 0; !possible && i < file_schema->child_count; i++) {
        possible = file_schema->children[i].id != LS_NO_FIELD_ID;
    }
    for (size_t i = 0; !possible && i < shape->schema.child_count; i++) {
        possible = shape->schema.children[i].aliases.length > 0;
    }
    return possible;
}

static ls_status match_all(matcher *match, finder *top) {
    const ls_query *query = match->query;
    ls_conforming *result = match->result;
    const size_t key_count = match->keys ? match->keys->column_count : 0;
    if (!can_match(&query->shape, top->parent)) {
        return LS_CORRUPT(match->error, "the table finds columns by field id, but the file has "
                                        "none, and no name mapping stands in");
    }
    result->columns = LS_ARENA_NEW(match->arena, ls_conformed, query->output.child_count);
    result->slots =
        LS_ARENA_NEW(match->arena, ls_conformed, query->filter.column_count + key_count);
    LS_TRY_ALLOCATE(result->columns && result->slots, match->error);
    match->output = true;
    for (size_t i = 0; i < query->output.child_count; i++) {
        LS_TRY(match_column(match, top, &query->output.children[i], &result->columns[i]));
    }
    match->output = false;
    if (query->filter.column_count >= SEARCHES_WORTH_A_TABLE) {
        LS_TRY(index_outputs(match));
    }
    for (size_t i = 0; i < query->filter.column_count; i++) {
        LS_TRY(match_slot(match, top, &query->filter.columns[i], &result->slots[i]));
    }
    match->matching_keys = true;
    for (size_t i = 0; i < key_count; i++) {
        ls_conformed *slot = &result->slots[query->filter.column_count + i];
        LS_TRY(match_slot(match, top, &match->keys->columns[i], slot));
        /* Keys are compared with those of other files, in the table's type. */
        if (slot->from == LS_FROM_FILE && result->reads[slot->read].target) {
            result->reads[slot->read].leaf.wanted = result->reads[slot->read].target->type;
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_conform(const ls_query *query, const ls_split *split, const ls_filter *keys,
                     const ls_field *file_schema, ls_arena *arena, ls_conforming *conforming,
                     ls_error *error) {
    *conforming = (ls_conforming){0};
    matcher match = {query, split, keys, arena, conforming, .error = error};
    finder top = {.parent = file_schema};
    const ls_status status = match_all(&match, &top);
    ls_hash_table_free(&top.table);
    ls_hash_table_free(&match.outputs);
    return status;
}
