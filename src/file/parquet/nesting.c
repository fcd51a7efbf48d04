#include "file/parquet/nesting.h"

#include "simd/kernels.h"

typedef struct builder {
    const ls_runtime *runtime;
    const ls_levels *levels;
    uint8_t greatest;    /* the leaf's definition level */
    ls_buffer *slots;    /* of the field at hand; NULL if every level is one */
    ls_buffer *elements; /* the slots of its element, if it is a list */
    ls_buffer *scratch;  /* any other bitmap */
    ls_error *error;
} builder;

static ls_status make_bitmap(builder *from, ls_buffer **bitmap, uint64_t **bits) {
    LS_TRY(ls_buffer_reserve(from->runtime->account, bitmap, ls_bits_bytes(from->levels->count), 0,
                             from->error));
    *bits = LS_BUFFER_AS(*bitmap, uint64_t);
    return LAKESCAN_OK;
}

static ls_status find_slots(builder *from, const ls_parquet_node *node, ls_buffer **slots) {
    assert(from->levels->repetitions && from->levels->definitions);
    const ls_levels *levels = from->levels;
    const ls_kernels *kernels = from->runtime->kernels;
    uint64_t *bits = NULL;
    uint64_t *deeper = NULL;
    LS_TRY(make_bitmap(from, slots, &bits));
    LS_TRY(make_bitmap(from, &from->scratch, &deeper));
    kernels->bytes_at_least(levels->definitions->data, levels->count, node->slot_level, bits);
    kernels->bytes_at_least(levels->repetitions->data, levels->count, node->repetition_level + 1,
                            deeper);
    ls_bits_and_not(bits, deeper, levels->count);
    return LAKESCAN_OK;
}

static ls_status add_validity(builder *from, const ls_parquet_node *node, ls_array *array) {
    const ls_levels *levels = from->levels;
    const ls_runtime *runtime = from->runtime;
    ls_buffer *defined = levels->present;
    if (node->definition_level == node->slot_level || array->type.kind == LS_NULL) {
        return LAKESCAN_OK;
    }
    if (node->definition_level < from->greatest) {
        uint64_t *bits = NULL;
        LS_TRY(make_bitmap(from, &from->scratch, &bits));
        runtime->kernels->bytes_at_least(levels->definitions->data, levels->count,
                                         node->definition_level, bits);
        defined = from->scratch;
    }
    assert(defined);
    ls_buffer *validity = NULL;
    if (from->slots) {
        LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(array->length), &validity,
                                from->error));
        runtime->kernels->compact_bits(LS_BUFFER_AS(defined, uint64_t),
                                       LS_BUFFER_AS(from->slots, uint64_t), levels->count,
                                       LS_BUFFER_AS(validity, uint64_t));
    } else {
        validity = ls_buffer_retain(defined);
        ls_buffer_drop(&from->scratch);
    }
    ls_array_set_validity(runtime, array, validity);
    return LAKESCAN_OK;
}

/* Leaves the element's slots as those of the field at hand, and their number in `*length`. */
static ls_status add_offsets(builder *from, const ls_parquet_node *element, ls_array *array,
                             size_t *length) {
    const ls_kernels *kernels = from->runtime->kernels;
    const size_t count = from->levels->count;
    LS_TRY(find_slots(from, element, &from->elements));
    LS_TRY(ls_buffer_create(from->runtime->account, (array->length + 1) * sizeof(int32_t),
                            &array->offsets, from->error));
    ls_buffer *elements = from->elements;
    int32_t *offsets = LS_BUFFER_AS(array->offsets, int32_t);
    kernels->rank_bits(LS_BUFFER_AS(elements, uint64_t), LS_BUFFER_AS(from->slots, uint64_t), count,
                       offsets);
    *length = kernels->count_bits(LS_BUFFER_AS(elements, uint64_t), count);
    offsets[array->length] = (int32_t)*length;
    from->elements = from->slots;
    from->slots = elements;
    return offsets[0] == 0 ? LAKESCAN_OK
                           : LS_CORRUPT(from->error, "its levels put an element outside any list");
}

static ls_status build(builder *from, const ls_parquet_node *nodes, const ls_leaf *leaf,
                       ls_array **link, ls_array **innermost) {
    size_t length = from->levels->count;
    if (from->levels->repetitions) {
        LS_TRY(find_slots(from, &nodes[leaf->path[leaf->first_built]->origin], &from->slots));
        length = from->runtime->kernels->count_bits(LS_BUFFER_AS(from->slots, uint64_t), length);
    }
    for (size_t i = leaf->first_built; i < leaf->depth; i++, link = (*link)->children) {
        const ls_field *field = leaf->path[i];
        LS_TRY(ls_array_create(field->type, length, i + 1 < leaf->depth, link, from->error));
        LS_TRY(add_validity(from, &nodes[field->origin], *link));
        if (from->slots && (field->type.kind == LS_LIST || field->type.kind == LS_MAP)) {
            LS_TRY(add_offsets(from, &nodes[field->children->origin], *link, &length));
        }
        *innermost = *link;
    }
    return LAKESCAN_OK;
}

ls_status ls_nesting_build(const ls_parquet_file *file, const ls_leaf *leaf,
                           const ls_levels *levels, ls_array **chain, ls_array **innermost,
                           ls_error *error) {
    assert(leaf->first_built < leaf->depth);
    const ls_parquet_node *nodes = file->schema.nodes;
    builder from = {file->base.runtime, levels,
                    nodes[leaf->path[leaf->depth - 1]->origin].definition_level, .error = error};
    ls_array *made = NULL;
    const ls_status status = build(&from, nodes, leaf, &made, innermost);
    ls_buffer_release(from.slots);
    ls_buffer_release(from.elements);
    ls_buffer_release(from.scratch);
    return ls_array_deliver(status, made, chain);
}
