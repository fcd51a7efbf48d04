#include "scan/group.h"

#include <stdlib.h>

#include "column/select.h"
#include "expr/evaluate.h"
#include "os/clock.h"
#include "scan/assemble.h"
#include "simd/kernels.h"

enum {
    BATCH_BYTES = 8 << 20,       /* what a batch aims at */
    WIDE_BATCH_BYTES = 32 << 20, /* the same, where there are so many columns */
    COLUMN_BYTES = 32 << 10,     /* that each would otherwise get less than this */
    LEAST_BATCH_BYTES = 64 << 10,
    OVERSHOOT = 4 /* a batch that passes its aim this many times is tried again, smaller */
};

/* A test that tightened the scan need not run. While it removes too few rows to pay for itself, it
 * is paused for ever more batches. */
enum { LEAST_REMOVED_PERCENT = 10, LEAST_SAMPLE_ROWS = 1024, LONGEST_PAUSE = 16 };

typedef struct ls_test {
    const ls_conjunct *conjunct;
    double cost;   /* bytes that it decodes for each row */
    double seen;   /* rows that it has been run on */
    double passed; /* those of them that met it */
    bool optional;
    size_t pause;  /* the batches that it last sat out */
    size_t paused; /* those of them that are still to come */
} test;

static size_t fitting_rows(const ls_group *group, double row_bytes) {
    const double rows = (double)group->aim / LS_MAX(row_bytes, 1);
    return (size_t)LS_MAX(LS_MIN(rows, (double)group->reader->query.batch_rows), 1);
}

static bool is_optional(const ls_reader *reader, const ls_conjunct *conjunct) {
    return (size_t)(conjunct - reader->query.filter.conjuncts) >=
           reader->original->filter.conjunct_count;
}

/* Where the query's own conjuncts only prune, those that tightened it are still run. */
static size_t first_tested(const ls_group *group) {
    const ls_pruning *pruning = &group->pruning;
    size_t first = 0;
    while (!group->reader->query.exact && first < pruning->open_count &&
           !is_optional(group->reader, pruning->open[first])) {
        first++;
    }
    return first;
}

static ls_status prepare_tests(ls_group *group, ls_error *error) {
    const ls_reader *reader = group->reader;
    const size_t first = first_tested(group);
    const size_t open = group->pruning.open_count - first;
    const size_t first_key = reader->query.filter.column_count;
    const size_t key_count = reader->mask.keys ? reader->mask.keys->column_count : 0;
    const size_t count = open + (key_count > 0);
    if (count == 0) {
        return LAKESCAN_OK;
    }
    size_t *key_slots = LS_ARENA_NEW(&group->arena, size_t, key_count);
    group->tests = LS_ARENA_NEW(&group->arena, test, count);
    group->last_use = LS_ARENA_NEW(&group->arena, size_t, reader->conforming.read_count);
    group->inputs = LS_ARENA_NEW(&group->arena, ls_array *, first_key + key_count);
    group->evaluator = ls_evaluator_create(reader->runtime);
    LS_TRY_ALLOCATE(
        key_slots && group->tests && group->last_use && group->inputs && group->evaluator, error);
    for (size_t i = 0; i < key_count; i++) {
        key_slots[i] = first_key + i;
    }
    group->keys = (ls_conjunct){NULL, key_slots, key_count};
    for (; group->test_count < count; group->test_count++) {
        test *next = &group->tests[group->test_count];
        *next = (test){group->test_count < open ? group->pruning.open[first + group->test_count]
                                                : &group->keys,
                       .cost = 1, .seen = 2, .passed = 1};
        next->optional = group->test_count < open && is_optional(reader, next->conjunct);
        for (size_t i = 0; i < next->conjunct->slot_count; i++) {
            const ls_conformed *slot = &reader->conforming.slots[next->conjunct->slots[i]];
            if (slot->from == LS_FROM_FILE) {
                next->cost += group->decoding.columns[slot->read]->row_bytes;
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status size_batches(ls_group *group, ls_error *error) {
    const ls_reader *reader = group->reader;
    const size_t reads = reader->conforming.read_count;
    const size_t budget = (size_t)ls_pool_limit(reader->runtime->account->pool) / 16;
    const size_t wanted = LS_MIN(LS_MAX(reads * COLUMN_BYTES, BATCH_BYTES), WIDE_BATCH_BYTES);
    group->row_bytes =
        (double)ls_filled_bytes(reader->conforming.columns, reader->query.output.child_count);
    for (size_t i = 0; i < reads; i++) {
        LS_TRY(ls_decoding_open(&group->decoding, i, error));
        group->row_bytes += group->decoding.columns[i]->row_bytes;
    }
    group->aim = LS_MAX(LS_MIN(wanted, budget), LEAST_BATCH_BYTES);
    group->range_rows = fitting_rows(group, group->row_bytes);
    if (reader->query.limit >= 0 && group->pruning.open_count == 0) {
        group->range_rows = LS_MIN(group->range_rows, (size_t)LS_MAX(reader->query.limit, 1));
    }
    return LAKESCAN_OK;
}

ls_status ls_group_open_filter_columns(ls_group *group, ls_error *error) {
    const ls_reader *reader = group->reader;
    for (size_t i = 0; i < reader->query.filter.column_count; i++) {
        const ls_conformed *slot = &reader->conforming.slots[i];
        if (slot->from == LS_FROM_FILE) {
            LS_TRY(ls_decoding_open(&group->decoding, slot->read, error));
        }
    }
    return LAKESCAN_OK;
}

static void move_to(ls_group *group, int64_t row) {
    ls_pruning *pruning = &group->pruning;
    assert(row >= group->wanted.start);
    group->wanted.start = row;
    while (pruning->range_count > 0 && pruning->ranges[0].end <= row) {
        pruning->ranges++;
        pruning->range_count--;
    }
    if (pruning->range_count > 0) {
        pruning->ranges[0].start = LS_MAX(pruning->ranges[0].start, row);
    }
}

void ls_group_seek(ls_group *group, ls_row_range rows) {
    assert(rows.start <= rows.end && rows.end <= group->rows.rows);
    move_to(group, rows.start);
    group->wanted.end = rows.end;
}

ls_status ls_group_prune(ls_group *group, ls_error *error) {
    assert(!group->pruned);
    LS_TRY(ls_group_open_filter_columns(group, error));
    LS_TRY(ls_prune_group(group->reader, group->decoding.group, group->decoding.columns,
                          &group->arena, &group->pruning, error));
    group->pruned = true;
    group->kept = group->pruning.range_count > 0;
    move_to(group, group->wanted.start);
    if (!group->kept) {
        return LAKESCAN_OK;
    }
    LS_TRY(size_batches(group, error));
    return prepare_tests(group, error);
}

ls_status ls_group_create(ls_reader *reader, size_t index, ls_group **group, ls_error *error) {
    *group = calloc(1, sizeof **group);
    LS_TRY_ALLOCATE(*group, error);
    (*group)->reader = ls_reader_retain(reader);
    (*group)->rows = reader->file->groups[index];
    (*group)->wanted.end = (*group)->rows.rows;
    return ls_decoding_start(&(*group)->decoding, reader, index, &(*group)->arena, error);
}

ls_page_counts ls_group_free(ls_group *group, bool finished) {
    if (!group) {
        return (ls_page_counts){0};
    }
    ls_decoding_close(&group->decoding, finished && group->kept);
    const ls_page_counts pages = group->decoding.pages;
    ls_evaluator_free(group->evaluator);
    ls_buffer_release(group->selection);
    ls_buffer_release(group->matches);
    ls_arena_free(&group->arena);
    ls_reader_release(group->reader);
    free(group);
    return pages;
}

int64_t ls_group_seek_rows(const ls_group *group) {
    double seek_bytes = 0;
    for (size_t i = 0; i < group->reader->conforming.read_count; i++) {
        if (group->decoding.columns[i]->seek_bytes <= 0) {
            return group->rows.rows;
        }
        seek_bytes += group->decoding.columns[i]->seek_bytes;
    }
    const double rows = seek_bytes / LS_MAX(group->row_bytes, 1);
    return rows > 0 && rows < (double)group->rows.rows ? (int64_t)rows + 1 : group->rows.rows;
}

double ls_group_efficiency(const ls_group *group) {
    return ls_decoding_efficiency(&group->decoding, group->test_nanoseconds);
}

/* Selects the rows that pruning left and the mask keeps; gives the number that the mask took. */
static size_t select_range(const ls_group *group, uint64_t *selection, ls_batch_range *range) {
    const ls_pruning *pruning = &group->pruning;
    const ls_row_mask *mask = &group->reader->mask;
    const int64_t start = pruning->ranges[0].start;
    const int64_t end = start + LS_MIN((int64_t)group->range_rows, group->wanted.end - start);
    assert(start >= group->wanted.start && start < end);
    *range = (ls_batch_range){.start = start};
    ls_bits_fill(selection, group->range_rows, false);
    for (size_t i = 0; i < pruning->range_count && pruning->ranges[i].start < end; i++) {
        const size_t from = (size_t)(pruning->ranges[i].start - start);
        range->rows = (size_t)(LS_MIN(pruning->ranges[i].end, end) - start);
        range->selected += range->rows - from;
        ls_bits_assign(selection, from, range->rows, true);
    }
    const size_t before = range->selected;
    if (mask->apply) {
        mask->apply(mask->state, group->rows.first_row + start, range->rows, selection);
        range->selected = group->reader->runtime->kernels->count_bits(selection, range->rows);
    }
    range->selection = range->selected < range->rows ? selection : NULL;
    range->most_bytes = range->rows > 1 ? OVERSHOOT * group->aim : INT32_MAX;
    return before - range->selected;
}

/* The cheapest for each row that it removes goes first. */
static int better_first(const void *a, const void *b) {
    const test *left = a;
    const test *right = b;
    const double difference = left->cost * (1 - right->passed / right->seen) -
                              right->cost * (1 - left->passed / left->seen);
    return (difference > 0) - (difference < 0);
}

static void order_tests(ls_group *group) {
    const ls_conforming *conforming = &group->reader->conforming;
    if (!group->reader->runtime->reference) {
        qsort(group->tests, group->test_count - (group->keys.slot_count > 0), sizeof(test),
              better_first);
    }
    for (size_t i = 0; i < group->test_count; i++) {
        const ls_conjunct *conjunct = group->tests[i].conjunct;
        for (size_t j = 0; j < conjunct->slot_count; j++) {
            const ls_conformed *slot = &conforming->slots[conjunct->slots[j]];
            if (slot->from == LS_FROM_FILE) {
                group->last_use[slot->read] = i + 1;
            }
        }
    }
}

static ls_status evaluate(ls_group *group, const ls_conjunct *conjunct, const ls_parts *parts,
                          ls_error *error) {
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < conjunct->slot_count; i++) {
        const ls_conformed *slot = &parts->conforming->slots[conjunct->slots[i]];
        if (slot->from == LS_FROM_FILE) {
            status = ls_decoding_load(&group->decoding, slot->read, parts->range, error);
        }
        if (status == LAKESCAN_OK) {
            status = ls_assemble_input(parts, slot, &group->inputs[conjunct->slots[i]], error);
        }
    }
    const size_t rows = parts->range->selected;
    uint64_t *matches = LS_BUFFER_AS(group->matches, uint64_t);
    const ls_row_mask *mask = &group->reader->mask;
    if (status == LAKESCAN_OK && conjunct == &group->keys) {
        ls_bits_fill(matches, rows, true);
        status =
            mask->test_keys(mask->state, group->inputs + conjunct->slots[0], rows, matches, error);
    } else if (status == LAKESCAN_OK) {
        status = ls_evaluate(group->evaluator, conjunct, group->inputs, rows, matches, error);
    }
    for (size_t i = 0; i < conjunct->slot_count; i++) {
        ls_array_replace(&group->inputs[conjunct->slots[i]], NULL);
    }
    return status;
}

/* Keeps the `kept` matching rows, in the selection and in every chain that is still needed. */
static ls_status narrow(ls_group *group, size_t tests_done, size_t kept, ls_batch_range *range,
                        ls_error *error) {
    const ls_reader *reader = group->reader;
    const uint64_t *matches = LS_BUFFER_AS(group->matches, const uint64_t);
    uint64_t *selection = LS_BUFFER_AS(group->selection, uint64_t);
    reader->runtime->kernels->narrow_bits(selection, range->rows, matches);
    range->selection = selection;
    range->selected = kept;
    for (size_t i = 0; kept > 0 && i < reader->conforming.read_count; i++) {
        ls_array **chain = &group->decoding.chains[i];
        ls_array *smaller = NULL;
        if (*chain && (reader->conforming.reads[i].output || group->last_use[i] > tests_done)) {
            LS_TRY(ls_array_filter(reader->runtime, *chain, matches, kept, &smaller, error));
        }
        ls_array_replace(chain, smaller);
    }
    return LAKESCAN_OK;
}

static void record(test *done, size_t seen, size_t passed) {
    done->seen += (double)seen;
    done->passed += (double)passed;
    if (done->optional && seen >= LEAST_SAMPLE_ROWS) {
        const bool pays = (seen - passed) * 100 >= seen * LEAST_REMOVED_PERCENT;
        done->pause = pays ? 0 : LS_MIN(2 * done->pause + 2, (size_t)LONGEST_PAUSE);
        done->paused = done->pause;
    }
}

/* Adds the rows that the mask's keys took to `*deleted`. */
static ls_status read_range(ls_group *group, ls_batch_range *range, size_t *deleted,
                            ls_array **batch, ls_error *error) {
    const ls_reader *reader = group->reader;
    const ls_runtime *runtime = reader->runtime;
    const ls_parts parts = {runtime, &reader->conforming, group->decoding.chains, range,
                            group->rows.first_row};
    if (group->test_count > 0) {
        order_tests(group);
        LS_TRY(ls_buffer_reserve(runtime->account, &group->matches, ls_bits_bytes(range->rows), 0,
                                 error));
    }
    if (runtime->reference && range->selected > 0) {
        /* No late materialization: every row is decoded before any is tested. */
        for (size_t i = 0; i < reader->conforming.read_count; i++) {
            LS_TRY(ls_decoding_load(&group->decoding, i, range, error));
        }
    }
    const int64_t start = ls_clock_nanoseconds();
    for (size_t i = 0; i < group->test_count && range->selected > 0; i++) {
        test *next = &group->tests[i];
        if (next->paused > 0) {
            next->paused--;
            continue;
        }
        LS_TRY(evaluate(group, next->conjunct, &parts, error));
        const size_t kept =
            runtime->kernels->count_bits(LS_BUFFER_AS(group->matches, uint64_t), range->selected);
        *deleted += next->conjunct == &group->keys ? range->selected - kept : 0;
        record(next, range->selected, kept);
        if (kept < range->selected) {
            LS_TRY(narrow(group, i + 1, kept, range, error));
        }
    }
    group->test_nanoseconds += (ls_clock_nanoseconds() - start - group->test_nanoseconds) / 4;
    if (range->selected == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_decoding_load_output(&group->decoding, range, error));
    return ls_assemble_batch(&parts, &reader->query, batch, error);
}

static void advance(ls_group *group, const ls_batch_range *range, const ls_array *batch) {
    move_to(group, range->start + (int64_t)range->rows);
    /* Growing slowly keeps a run of huge values from being tried too large again and again. */
    const double row_bytes = batch ? (double)ls_array_size(batch) / (double)batch->length : 0;
    group->range_rows = LS_MIN(fitting_rows(group, row_bytes), 2 * group->range_rows);
}

ls_status ls_group_next(ls_group *group, ls_array **batch, size_t *span, ls_error *error) {
    const ls_runtime *runtime = group->reader->runtime;
    assert(!ls_group_finished(group));
    *batch = NULL;
    for (;;) {
        LS_TRY(ls_runtime_check(runtime, error));
        LS_TRY(ls_buffer_reserve(runtime->account, &group->selection,
                                 ls_bits_bytes(group->range_rows), 0, error));
        ls_batch_range range;
        size_t deleted = select_range(group, LS_BUFFER_AS(group->selection, uint64_t), &range);
        bool futile = false;
        range.futile = &futile;
        const ls_status status = read_range(group, &range, &deleted, batch, error);
        ls_decoding_clear(&group->decoding);
        if (status != LAKESCAN_LIMIT_EXCEEDED || range.rows == 1 || futile) {
            LS_TRY(status);
            ls_metrics_add(runtime->decode_metrics, LS_ROWS_DELETED, (int64_t)deleted);
            advance(group, &range, *batch);
            *span = range.rows;
            return LAKESCAN_OK;
        }
        /* The values were far larger than the metadata suggested. Columns only go forwards. */
        ls_decoding_close(&group->decoding, false);
        group->range_rows = LS_MAX(range.rows / 8, 1);
    }
}
