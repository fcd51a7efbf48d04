#include "scan/decoding.h"

#include <stdlib.h>

#include "column/cast.h"
#include "column/layout.h"
#include "column/padding.h"
#include "column/select.h"
#include "os/clock.h"

/* In a smaller row group, handing columns to other threads costs more than it saves. */
enum { ROWS_WORTH_SHARING = 1024 };

/* A dictionary is cast once, not with every batch. */
struct ls_cast_cache {
    ls_array *from;
    ls_array *to;
};

struct ls_turn_cost {
    size_t read;
    int64_t nanoseconds; /* a running average */
};

ls_status ls_decoding_start(ls_decoding *decoding, const ls_reader *reader, size_t group,
                            ls_arena *arena, ls_error *error) {
    const size_t count = reader->conforming.read_count;
    const ls_leaf **leaves = LS_ARENA_NEW(arena, const ls_leaf *, count);
    ls_column **columns = LS_ARENA_NEW(arena, ls_column *, count);
    ls_array **chains = LS_ARENA_NEW(arena, ls_array *, count);
    struct ls_cast_cache *casts = LS_ARENA_NEW(arena, struct ls_cast_cache, count);
    struct ls_turn_cost *turns = LS_ARENA_NEW(arena, struct ls_turn_cost, count);
    LS_TRY_ALLOCATE(leaves && columns && chains && casts && turns, error);
    *decoding = (ls_decoding){reader,  group,  leaves, NULL,  false,
                              columns, chains, casts,  turns, .turn_count = 0};
    for (size_t i = 0; i < count; i++) {
        leaves[i] = &reader->conforming.reads[i].leaf;
        if (reader->conforming.reads[i].output) {
            turns[decoding->turn_count++].read = i;
        }
    }
    return LAKESCAN_OK;
}

static ls_status blame(const ls_decoding *decoding, size_t read, ls_status status,
                       ls_error *error) {
    const ls_leaf *leaf = &decoding->reader->conforming.reads[read].leaf;
    return ls_blame_column(status, leaf->path, leaf->depth, error);
}

static ls_status open_group(ls_decoding *decoding, ls_error *error) {
    const ls_file *file = decoding->reader->file;
    const size_t count = decoding->reader->conforming.read_count;
    if (decoding->shared || !file->format->open_group || count == 0) {
        return LAKESCAN_OK;
    }
    return file->format->open_group(file, decoding->group, decoding->leaves, count,
                                    &decoding->shared, error);
}

static ls_status enter_range(ls_decoding *decoding, const ls_batch_range *range, ls_error *error) {
    const ls_file_format *format = decoding->reader->file->format;
    if (decoding->range_entered) {
        return LAKESCAN_OK;
    }
    LS_TRY(open_group(decoding, error));
    decoding->range_entered = true;
    return decoding->shared && format->read_group
               ? format->read_group(decoding->shared, range, error)
               : LAKESCAN_OK;
}

ls_status ls_decoding_open(ls_decoding *decoding, size_t read, ls_error *error) {
    const ls_file *file = decoding->reader->file;
    if (decoding->columns[read]) {
        return LAKESCAN_OK;
    }
    LS_TRY(open_group(decoding, error));
    LS_TRY(blame(decoding, read,
                 file->format->open_column(file, decoding->group, decoding->shared,
                                           decoding->leaves[read], &decoding->columns[read], error),
                 error));
    decoding->columns[read]->pages = &decoding->pages;
    return LAKESCAN_OK;
}

void ls_decoding_clear(ls_decoding *decoding) {
    decoding->range_entered = false;
    for (size_t i = 0; i < decoding->reader->conforming.read_count; i++) {
        ls_array_replace(&decoding->chains[i], NULL);
    }
}

void ls_decoding_close(ls_decoding *decoding, bool finished) {
    for (size_t i = 0; decoding->reader && i < decoding->reader->conforming.read_count; i++) {
        if (decoding->columns[i]) {
            decoding->reader->file->format->close_column(decoding->columns[i], finished);
        }
        decoding->columns[i] = NULL;
        ls_array_replace(&decoding->casts[i].from, NULL);
        ls_array_replace(&decoding->casts[i].to, NULL);
    }
    if (decoding->reader && decoding->shared) {
        decoding->reader->file->format->close_group(decoding->shared);
        decoding->shared = NULL;
    }
}

/* The place of a chain's last link. The chain is not shared yet, so it may be changed. */
static ls_array **leaf_of(ls_array **link) {
    while ((*link)->child_count > 0) {
        link = (*link)->children;
    }
    return link;
}

/* Replaces a plain array by its values as the table has them. */
static ls_status convert(const ls_reader *reader, const ls_read *plan, size_t most_bytes,
                         ls_array **array, ls_error *error) {
    const ls_field *target = plan->target;
    if (!ls_type_equal((*array)->type, target->type)) {
        ls_array *made = NULL;
        LS_TRY((plan->converted ? reader->query.shape.format->convert : ls_array_cast)(
            reader->runtime, *array, target->type, &made, error));
        ls_array_replace(array, made);
    }
    if (target->char_length) {
        return ls_array_pad(reader->runtime, array, target->char_length, most_bytes, error);
    }
    return LAKESCAN_OK;
}

static ls_status cast(ls_decoding *decoding, size_t read, const ls_batch_range *range,
                      ls_array **leaf, ls_error *error) {
    const ls_read *plan = &decoding->reader->conforming.reads[read];
    struct ls_cast_cache *cache = &decoding->casts[read];
    ls_array *array = *leaf;
    if (!array->dictionary) {
        return convert(decoding->reader, plan, range->most_bytes, leaf, error);
    }
    if (cache->from != array->dictionary) {
        ls_array_replace(&cache->from, NULL);
        ls_array_replace(&cache->to, ls_array_retain(array->dictionary));
        LS_TRY(convert(decoding->reader, plan, INT32_MAX, &cache->to, error));
        cache->from = ls_array_retain(array->dictionary);
    }
    array->type = plan->target->type;
    ls_array_replace(&array->dictionary, ls_array_retain(cache->to));
    /* Padding can make two entries equal, which pandas refuses, so the dictionary is made anew. */
    if (plan->target->char_length && cache->to != cache->from &&
        ls_layouts_for(plan->target, decoding->reader->query.layouts).strings ==
            LS_LAYOUT_DICTIONARY) {
        return ls_array_lay_out(decoding->reader->runtime, leaf, true, (ls_layouts){0},
                                range->most_bytes, error);
    }
    return LAKESCAN_OK;
}

static ls_status decode(ls_decoding *decoding, size_t read, const ls_batch_range *range,
                        ls_error *error) {
    const ls_reader *reader = decoding->reader;
    const ls_field *target = reader->conforming.reads[read].target;
    LS_TRY(
        reader->file->format->read(decoding->columns[read], range, &decoding->chains[read], error));
    ls_array **leaf = leaf_of(&decoding->chains[read]);
    if (!target || ls_type_is_narrow_decimal((*leaf)->type) ||
        (ls_type_equal((*leaf)->type, target->type) && !target->char_length)) {
        return LAKESCAN_OK;
    }
    return cast(decoding, read, range, leaf, error);
}

ls_status ls_decoding_load(ls_decoding *decoding, size_t read, const ls_batch_range *range,
                           ls_error *error) {
    if (decoding->chains[read]) {
        return LAKESCAN_OK;
    }
    LS_TRY(enter_range(decoding, range, error));
    LS_TRY(ls_decoding_open(decoding, read, error));
    return blame(decoding, read, decode(decoding, read, range, error), error);
}

static ls_status lay_out(ls_decoding *decoding, size_t read, ls_error *error) {
    const ls_reader *reader = decoding->reader;
    const ls_read *plan = &reader->conforming.reads[read];
    const size_t most_bytes = decoding->range->most_bytes;
    if (plan->target) {
        LS_TRY(ls_array_lay_out(
            reader->runtime, leaf_of(&decoding->chains[read]), plan->leaf.depth == 1,
            plan->shredded ? (ls_layouts){0} : ls_layouts_for(plan->target, reader->query.layouts),
            most_bytes, error));
    }
    const size_t size = ls_array_size(decoding->chains[read]);
    const size_t total = atomic_fetch_add(&decoding->decoded_bytes, size) + size;
    return total > most_bytes && decoding->range->rows > 1 ? LS_TOO_MANY_BYTES(error) : LAKESCAN_OK;
}

static ls_status take_turn(void *state, size_t index, ls_error *error) {
    ls_decoding *decoding = state;
    struct ls_turn_cost *turn = &decoding->turns[index];
    const int64_t start = ls_clock_nanoseconds();
    LS_TRY(ls_decoding_load(decoding, turn->read, decoding->range, error));
    LS_TRY(blame(decoding, turn->read, lay_out(decoding, turn->read, error), error));
    turn->nanoseconds += (ls_clock_nanoseconds() - start - turn->nanoseconds) / 4;
    return LAKESCAN_OK;
}

static int slower_first(const void *a, const void *b) {
    const int64_t left = ((const struct ls_turn_cost *)a)->nanoseconds;
    const int64_t right = ((const struct ls_turn_cost *)b)->nanoseconds;
    return (left < right) - (left > right);
}

ls_status ls_decoding_load_output(ls_decoding *decoding, const ls_batch_range *range,
                                  ls_error *error) {
    const ls_runtime *runtime = decoding->reader->runtime;
    const bool share = runtime->workers &&
                       decoding->reader->file->groups[decoding->group].rows >= ROWS_WORTH_SHARING;
    LS_TRY(enter_range(decoding, range, error)); /* here, so that no threads race to do it */
    decoding->range = range;
    decoding->decoded_bytes = 0;
    if (share) {
        qsort(decoding->turns, decoding->turn_count, sizeof *decoding->turns, slower_first);
        return runtime->parallel_for(runtime->workers, decoding->turn_count, take_turn, decoding,
                                     error);
    }
    for (size_t i = 0; i < decoding->turn_count; i++) {
        LS_TRY(take_turn(decoding, i, error));
    }
    return LAKESCAN_OK;
}

double ls_decoding_efficiency(const ls_decoding *decoding, int64_t serial_nanoseconds) {
    const int64_t threads = (int64_t)decoding->reader->runtime->threads;
    int64_t total = 0;
    int64_t slowest = 0;
    for (size_t i = 0; i < decoding->turn_count; i++) {
        total += decoding->turns[i].nanoseconds;
        slowest = LS_MAX(slowest, decoding->turns[i].nanoseconds);
    }
    const int64_t elapsed = serial_nanoseconds + LS_MAX(total / threads, slowest);
    return (double)(serial_nanoseconds + total) / (double)LS_MAX(elapsed * threads, 1);
}
