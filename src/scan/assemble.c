#include "scan/assemble.h"

#include "column/builder.h"
#include "column/layout.h"
#include "column/select.h"
#include "column/variant.h"

static size_t slot_bytes(const ls_field *field) {
    size_t bytes = LS_MAX(ls_type_width(field->type), sizeof(int32_t));
    for (size_t i = 0; field->type.kind == LS_STRUCT && i < field->child_count; i++) {
        bytes += slot_bytes(&field->children[i]);
    }
    return bytes;
}

size_t ls_filled_bytes(const ls_conformed *nodes, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].from != LS_FROM_FILE || nodes[i].repeated) {
            bytes += slot_bytes(nodes[i].field);
        } else if (nodes[i].children) {
            bytes += ls_filled_bytes(nodes[i].children, nodes[i].field->child_count);
        }
    }
    return bytes;
}

static ls_array *link_of(const ls_parts *parts, const ls_conformed *node) {
    ls_array *array = parts->chains[node->read];
    for (size_t i = parts->conforming->reads[node->read].leaf.first_built; i < node->depth; i++) {
        array = array->children[0];
    }
    return array;
}

/* An int64 for each row: the one in `stored`, if there is one, else the constant's. */
static ls_status number_rows(const ls_parts *parts, const ls_constant *constant,
                             const ls_array *stored, ls_array **array, ls_error *error) {
    const ls_batch_range *range = parts->range;
    ls_array *made = NULL;
    LS_TRY(ls_array_create(constant->type, range->selected, 0, &made, error));
    const ls_status status = ls_buffer_create(parts->runtime->account,
                                              made->length * sizeof(int64_t), &made->values, error);
    for (size_t i = 0, at = 0; status == LAKESCAN_OK && i < made->length; i++, at++) {
        at = range->selection ? ls_bits_find(range->selection, at, range->rows, true) : at;
        ls_int128 value = constant->value.integer;
        if (stored && !ls_array_is_null(stored, i)) {
            value = ls_array_value(stored, i).integer;
        } else if (constant->plus_position) {
            value += parts->first_row + range->start + (int64_t)at;
        }
        LS_BUFFER_AS(made->values, int64_t)[i] = (int64_t)value;
    }
    return ls_array_deliver(status, made, array);
}

/* A struct comes without its children. */
static ls_status repeat(const ls_parts *parts, const ls_constant *constant, size_t length,
                        ls_array **array, ls_error *error) {
    return ls_type_is_nested(constant->type)
               ? ls_array_create(constant->type, length, 0, array, error)
               : ls_array_repeat(parts->runtime, constant->type, constant->value, length, array,
                                 error);
}

static ls_status repeat_under(const ls_parts *parts, const ls_constant *constant,
                              const ls_array *parent, ls_array **array, ls_error *error) {
    LS_TRY(repeat(parts, constant, parent->length, array, error));
    for (size_t i = 0; (*array)->dictionary && parent->null_count > 0 && i < parent->length; i++) {
        LS_BUFFER_AS((*array)->values, uint32_t)[i] = ls_array_is_null(parent, i);
    }
    (*array)->validity = ls_buffer_retain(parent->validity);
    (*array)->null_count = parent->null_count;
    return LAKESCAN_OK;
}

/* Any node, but a nested one that is not null without its children. */
static ls_status fetch(const ls_parts *parts, const ls_conformed *node, size_t length,
                       ls_array **array, ls_error *error) {
    const ls_constant *constant = node->constant;
    if (node->from == LS_FROM_NOWHERE) {
        return ls_array_nulls(parts->runtime, node->field, length, array, error);
    }
    if (node->from == LS_FROM_CONSTANT) {
        return constant->plus_position ? number_rows(parts, constant, NULL, array, error)
                                       : repeat(parts, constant, length, array, error);
    }
    ls_array *link = link_of(parts, node);
    if (link->length != length) {
        return LS_CORRUPT(error, "the columns of %s disagree on its nesting", node->field->name);
    }
    if (node->repeated) {
        return repeat_under(parts, constant, link, array, error);
    }
    if (constant && link->null_count > 0) {
        return number_rows(parts, constant, link, array, error);
    }
    *array = ls_array_retain(link);
    return LAKESCAN_OK;
}

ls_status ls_assemble_input(const ls_parts *parts, const ls_conformed *node, ls_array **array,
                            ls_error *error) {
    return fetch(parts, node, parts->range->selected, array, error);
}

static ls_status unshred(const ls_parts *parts, const ls_conformed *node, ls_layouts layouts,
                         ls_array **array, ls_error *error) {
    const size_t most_bytes = parts->range->most_bytes;
    ls_array *whole = NULL;
    LS_TRY(ls_blame_column(
        ls_variant_unshred(parts->runtime, node->field, *array, most_bytes, &whole, error),
        &node->variant, 1, error));
    ls_array_replace(array, whole);
    return ls_array_lay_out(parts->runtime, array, false, layouts, most_bytes, error);
}

static ls_status build(const ls_parts *parts, const ls_conformed *node, ls_layouts layouts,
                       size_t length, ls_array **array, ls_error *error) {
    const ls_field *field = node->field;
    LS_TRY(fetch(parts, node, length, array, error));
    if ((node->from != LS_FROM_FILE || node->repeated) && !node->children) {
        return ls_blame_column(ls_array_lay_out(parts->runtime, array,
                                                node->depth == 0 && !node->repeated, layouts,
                                                parts->range->most_bytes, error),
                               &node->field, 1, error);
    }
    if (!node->children) {
        return LAKESCAN_OK;
    }
    ls_array *whole = NULL;
    LS_TRY(ls_array_share(*array, field->child_count, &whole, error));
    ls_array_replace(array, whole);
    const size_t inner = whole->offsets ? (size_t)ls_array_offsets(whole)[length] : length;
    /* The range was sized as if each list had one element. */
    if (inner > length &&
        ls_filled_bytes(node->children, field->child_count) > parts->range->most_bytes / inner) {
        return LS_TOO_MANY_BYTES(error);
    }
    for (size_t i = 0; i < field->child_count; i++) {
        LS_TRY(build(parts, &node->children[i], node->variant ? (ls_layouts){0} : layouts, inner,
                     &whole->children[i], error));
    }
    if (node->variant) {
        return unshred(parts, node, layouts, array, error);
    }
    if (field->type.kind == LS_MAP && whole->children[0]->children[0]->null_count > 0) {
        return LS_CORRUPT(error, "the map %s has a null key", field->name);
    }
    return LAKESCAN_OK;
}

static ls_status build_columns(const ls_parts *parts, const ls_query *query, ls_array *batch,
                               ls_error *error) {
    for (size_t i = 0; i < batch->child_count; i++) {
        const ls_conformed *node = &parts->conforming->columns[i];
        const ls_field *column = &query->output.children[i];
        LS_TRY(build(parts, node, ls_layouts_for(column, query->layouts), batch->length,
                     &batch->children[i], error));
        if (!column->nullable && batch->children[i]->null_count > 0) {
            return LS_CORRUPT(error, "column %s is declared NOT NULL, but %s", column->name,
                              node->from == LS_FROM_FILE ? "holds nulls" : "has no value here");
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_assemble_batch(const ls_parts *parts, const ls_query *query, ls_array **batch,
                            ls_error *error) {
    ls_array *made = NULL;
    LS_TRY(ls_array_create((ls_type){.kind = LS_STRUCT}, parts->range->selected,
                           query->output.child_count, &made, error));
    return ls_array_deliver(build_columns(parts, query, made, error), made, batch);
}
