/* Passes blocks of slots down the levels, each with the bitmap of those that are selected. */
#include "file/orc/nesting.h"

#include "column/select.h"
#include "simd/kernels.h"

/* Consecutive slots of one level. */
typedef struct slot_block {
    size_t count;           /* at most LS_ORC_BLOCK */
    const uint64_t *stored; /* those whose parent is not null; NULL if all */
    const uint64_t *keep;   /* those that are selected; NULL if all */
} slot_block;

static bool has_lengths(const ls_orc_level *level) {
    return level->type.kind == LS_LIST || level->type.kind == LS_MAP;
}

static bool is_leaf(const ls_orc_level *level) {
    return !ls_type_is_nested(level->type);
}

static void open_level(ls_orc_level *level, const ls_orc_stripe *stripe, const ls_field *field) {
    const ls_orc_node *node = &stripe->file->schema.nodes[field->origin];
    level->type = field->type;
    if (node->stored) {
        const ls_orc_layout *layout = level->layout = &stripe->columns[node->column];
        level->has_nulls = layout->streams[LS_ORC_PRESENT].length > 0;
        level->present_stream = ls_orc_stripe_stream(stripe, layout, LS_ORC_PRESENT);
        level->present.stream = &level->present_stream;
        level->length_stream = ls_orc_stripe_stream(stripe, layout, LS_ORC_LENGTH);
        level->lengths = (ls_orc_integers){&level->length_stream, .version_2 = layout->version_2};
    }
}

ls_status ls_orc_nesting_open(ls_orc_nesting *nesting, const ls_orc_stripe *stripe,
                              const ls_leaf *leaf, ls_error *error) {
    nesting->stripe = stripe;
    nesting->levels = LS_ARENA_NEW(&nesting->arena, ls_orc_level, leaf->depth + 1);
    LS_TRY_ALLOCATE(nesting->levels, error);
    nesting->level_count = leaf->depth + 1;
    open_level(nesting->levels, stripe, &stripe->file->base.schema);
    for (size_t i = 0; i < leaf->depth; i++) {
        open_level(&nesting->levels[i + 1], stripe, leaf->path[i]);
        nesting->levels[i + 1].built = i >= leaf->first_built;
    }
    for (size_t i = 0; i < nesting->level_count; i++) {
        if (nesting->levels[i].layout) {
            LS_TRY(ls_orc_layout_check(nesting->levels[i].layout, error));
        }
    }
    return ls_orc_values_open(&nesting->values, stripe, leaf, error);
}

void ls_orc_nesting_close(ls_orc_nesting *nesting) {
    for (size_t i = 0; i < nesting->level_count; i++) {
        ls_orc_level *level = &nesting->levels[i];
        ls_orc_stream_free(&level->present_stream);
        ls_orc_stream_free(&level->length_stream);
        ls_buffer_release(level->lengths.ahead);
        ls_buffer_release(level->scratch);
        ls_buffer_release(level->index.message);
        ls_buffer_release(level->validity);
        ls_buffer_release(level->offsets);
    }
    ls_orc_values_close(&nesting->values);
    ls_arena_free(&nesting->arena);
}

/* ---- Seeking ---- */

static size_t count_positions(const ls_orc_nesting *nesting, const ls_orc_level *level) {
    const size_t stream = ls_orc_stream_positions(&nesting->stripe->file->storage);
    return (level->has_nulls ? stream + 2 : 0) + (has_lengths(level) ? stream + 1 : 0) +
           (is_leaf(level) ? ls_orc_values_positions(&nesting->values) : 0);
}

static ls_status seek_level(ls_orc_nesting *nesting, ls_orc_level *level, size_t entry,
                            ls_error *error) {
    ls_protobuf_list positions = ls_orc_row_index_positions(&level->index, entry);
    if (level->has_nulls) {
        LS_TRY(ls_orc_booleans_seek(&level->present, &positions, error));
    }
    if (has_lengths(level)) {
        return ls_orc_integers_seek(&level->lengths, &positions, error);
    }
    return is_leaf(level) ? ls_orc_values_seek(&nesting->values, &positions, error) : LAKESCAN_OK;
}

ls_status ls_orc_nesting_seek(ls_orc_nesting *nesting, size_t entry, bool *moved, ls_error *error) {
    for (size_t i = 0; i < nesting->level_count; i++) {
        ls_orc_level *level = &nesting->levels[i];
        const size_t count = count_positions(nesting, level);
        if (count > 0) {
            LS_TRY(ls_orc_row_index_load(&level->index, nesting->stripe, level->layout,
                                         &nesting->arena, error));
            if (!ls_orc_row_index_has_positions(&level->index, entry, count)) {
                return LAKESCAN_OK;
            }
        }
    }
    for (size_t i = 0; i < nesting->level_count; i++) {
        if (nesting->levels[i].index.entries) {
            LS_TRY(seek_level(nesting, &nesting->levels[i], entry, error));
        }
    }
    *moved = true;
    return LAKESCAN_OK;
}

/* ---- Reading ---- */

static size_t count_set(const ls_orc_nesting *nesting, const uint64_t *bits, size_t count) {
    return bits ? nesting->values.runtime->kernels->count_bits(bits, count) : count;
}

/* Points `*valid` to the slots that are not null, in `room` or elsewhere; NULL if none is null. */
static ls_status read_validity(const ls_orc_nesting *nesting, ls_orc_level *level, slot_block slots,
                               uint64_t *room, const uint64_t **valid, ls_error *error) {
    *valid = slots.stored;
    if (!level->has_nulls) {
        return LAKESCAN_OK;
    }
    LS_ORC_BLOCK_BITS(present);
    const size_t stored = count_set(nesting, slots.stored, slots.count);
    LS_TRY(ls_orc_booleans_read(&level->present, stored, slots.stored ? present : room, error));
    if (slots.stored) {
        memcpy(room, slots.stored, ls_bits_bytes(slots.count));
        nesting->values.runtime->kernels->narrow_bits(room, slots.count, present);
    }
    *valid = count_set(nesting, room, slots.count) < slots.count ? room : NULL;
    return LAKESCAN_OK;
}

static ls_status append_validity(const ls_orc_nesting *nesting, ls_orc_level *level,
                                 slot_block slots, const uint64_t *valid, size_t kept,
                                 ls_error *error) {
    const ls_runtime *runtime = nesting->values.runtime;
    if (level->count + kept > nesting->values.strings.most_bytes / sizeof(int32_t)) {
        return LS_TOO_MANY_BYTES(error);
    }
    if (kept == 0 || (!valid && !level->validity)) {
        return LAKESCAN_OK;
    }
    const bool first = !level->validity;
    LS_TRY(ls_buffer_reserve(runtime->account, &level->validity,
                             ls_bits_bytes(LS_MAX(level->count + kept, level->last_count)),
                             first ? 0 : ls_bits_bytes(level->count), error));
    uint64_t *bits = LS_BUFFER_AS(level->validity, uint64_t);
    if (first) {
        ls_bits_fill(bits, level->count, true);
    }
    LS_ORC_BLOCK_BITS(chosen);
    if (!valid) {
        ls_bits_append_run(bits, level->count, true, kept);
        return LAKESCAN_OK;
    }
    if (slots.keep) {
        runtime->kernels->compact_bits(valid, slots.keep, slots.count, chosen);
    }
    ls_bits_append(bits, level->count, slots.keep ? chosen : valid, 0, kept);
    return LAKESCAN_OK;
}

static ls_status append_values(ls_orc_nesting *nesting, slot_block slots, const uint64_t *valid,
                               ls_error *error) {
    LS_ORC_BLOCK_BITS(dense);
    const size_t count = count_set(nesting, valid, slots.count);
    const uint64_t *keep = slots.keep;
    if (keep && valid) {
        nesting->values.runtime->kernels->compact_bits(keep, valid, slots.count, dense);
        keep = dense;
    }
    const size_t kept = count_set(nesting, keep, count);
    return ls_orc_values_append(&nesting->values, count, kept < count ? keep : NULL, kept, error);
}

/* Leaves a length for each slot in the level's scratch, 0 for a null. */
static ls_status read_lengths(const ls_orc_nesting *nesting, ls_orc_level *level, size_t count,
                              const uint64_t *valid, ls_error *error) {
    LS_TRY(ls_buffer_reserve(nesting->values.runtime->account, &level->scratch,
                             LS_ORC_BLOCK * sizeof(uint64_t), 0, error));
    uint64_t *lengths = LS_BUFFER_AS(level->scratch, uint64_t);
    size_t stored = count_set(nesting, valid, count);
    LS_TRY(ls_orc_integers_read(&level->lengths, stored, lengths, error));
    uint64_t bits = 0;
    for (size_t i = 0; i < stored; i++) {
        bits |= lengths[i];
    }
    for (size_t i = count; valid && i-- > 0;) {
        lengths[i] = ls_bits_get(valid, i) ? lengths[--stored] : 0;
    }
    return bits > INT32_MAX ? LS_CORRUPT(error, "a list or map claims over 2^31 elements")
                            : LAKESCAN_OK;
}

/* The offsets cannot wrap unnoticed: the level below refuses so many slots. */
static ls_status append_offsets(const ls_orc_nesting *nesting, ls_orc_level *level,
                                slot_block slots, size_t kept, ls_error *error) {
    assert(level->offsets && kept <= level->count);
    const size_t before = level->count - kept;
    LS_TRY(ls_buffer_reserve(nesting->values.runtime->account, &level->offsets,
                             (level->count + 1) * sizeof(uint32_t), (before + 1) * sizeof(uint32_t),
                             error));
    const uint64_t *lengths = LS_BUFFER_AS(level->scratch, const uint64_t);
    uint32_t *last = LS_BUFFER_AS(level->offsets, uint32_t) + before;
    for (size_t i = 0; i < slots.count; i++) {
        last[1] = *last + (uint32_t)lengths[i];
        last += !slots.keep || ls_bits_get(slots.keep, i);
    }
    return LAKESCAN_OK;
}

static ls_status append_slots(ls_orc_nesting *nesting, ls_orc_level *level, slot_block slots,
                              ls_error *error);

/* Passes on the elements of lists, each selected if its list is. */
static ls_status append_elements(ls_orc_nesting *nesting, ls_orc_level *level, slot_block lists,
                                 ls_error *error) {
    const uint64_t *lengths = LS_BUFFER_AS(level->scratch, const uint64_t);
    LS_ORC_BLOCK_BITS(keep);
    slot_block elements = {.keep = lists.keep ? keep : NULL};
    for (size_t at = 0; at < lists.count;) {
        const bool kept = !lists.keep || ls_bits_get(lists.keep, at);
        const size_t end =
            lists.keep ? ls_bits_find(lists.keep, at, lists.count, !kept) : lists.count;
        uint64_t left = 0;
        for (; at < end; at++) {
            left += lengths[at];
        }
        for (size_t taken; left > 0; left -= taken) {
            taken = LS_MIN(left, LS_ORC_BLOCK - elements.count);
            ls_bits_append_run(keep, elements.count, kept, taken);
            elements.count += taken;
            if (elements.count == LS_ORC_BLOCK) {
                LS_TRY(ls_runtime_check(nesting->values.runtime, error));
                LS_TRY(append_slots(nesting, level + 1, elements, error));
                elements.count = 0;
            }
        }
    }
    return elements.count > 0 ? append_slots(nesting, level + 1, elements, error) : LAKESCAN_OK;
}

static ls_status append_slots(ls_orc_nesting *nesting, ls_orc_level *level, slot_block slots,
                              ls_error *error) {
    assert(level < nesting->levels + nesting->level_count);
    assert(slots.count <= LS_ORC_BLOCK);
    LS_ORC_BLOCK_BITS(room);
    const uint64_t *valid = NULL;
    const size_t kept = count_set(nesting, slots.keep, slots.count);
    slots.keep = kept < slots.count ? slots.keep : NULL;
    LS_TRY(read_validity(nesting, level, slots, room, &valid, error));
    if (level->built) {
        LS_TRY(append_validity(nesting, level, slots, valid, kept, error));
        level->count += kept;
    }
    if (is_leaf(level)) {
        return append_values(nesting, slots, valid, error);
    }
    if (!has_lengths(level)) {
        return append_slots(nesting, level + 1, (slot_block){slots.count, valid, slots.keep},
                            error);
    }
    LS_TRY(read_lengths(nesting, level, slots.count, valid, error));
    if (level->built) {
        LS_TRY(append_offsets(nesting, level, slots, kept, error));
    }
    return append_elements(nesting, level, slots, error);
}

ls_status ls_orc_nesting_start(ls_orc_nesting *nesting, const ls_batch_range *range,
                               ls_error *error) {
    size_t expected = range->selected;
    for (size_t i = 0; i < nesting->level_count; i++) {
        ls_orc_level *level = &nesting->levels[i];
        level->last_count = level->count;
        level->count = 0;
        if (level->built && has_lengths(level)) {
            LS_TRY(ls_buffer_create(nesting->values.runtime->account,
                                    (expected + 1) * sizeof(int32_t), &level->offsets, error));
            *LS_BUFFER_AS(level->offsets, int32_t) = 0;
        }
        if (has_lengths(level)) {
            expected = level[1].count + level[1].count / 16;
        }
    }
    return ls_orc_values_start(&nesting->values, expected, range->most_bytes, error);
}

ls_status ls_orc_nesting_append(ls_orc_nesting *nesting, size_t count, const uint64_t *keep,
                                ls_error *error) {
    return append_slots(nesting, nesting->levels, (slot_block){count, NULL, keep}, error);
}

static ls_status build(ls_orc_nesting *nesting, ls_array **link, ls_error *error) {
    ls_orc_values *values = &nesting->values;
    for (ls_orc_level *level = nesting->levels;; level++) {
        if (!level->built) {
            continue;
        }
        LS_TRY(ls_array_create(is_leaf(level) ? values->type : level->type, level->count,
                               !is_leaf(level), link, error));
        if (level->validity) {
            ls_array_set_validity(values->runtime, *link, level->validity);
        }
        (*link)->offsets = level->offsets;
        level->validity = level->offsets = NULL;
        if (is_leaf(level)) {
            return ls_orc_values_finish(values, *link, error);
        }
        link = (*link)->children;
    }
}

ls_status ls_orc_nesting_finish(ls_orc_nesting *nesting, ls_array **chain, ls_error *error) {
    ls_array *made = NULL;
    const ls_status status = build(nesting, &made, error);
    return ls_array_deliver(status, made, chain);
}
