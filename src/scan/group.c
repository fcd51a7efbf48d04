#include "scan/group.h"

#include <stdlib.h>

#include "column/select.h"
#include "expr/evaluate.h"
#include "scan/anticipation.h"
#include "scan/assemble.h"
#include "simd/kernels.h"

enum {
    BATCH_BYTES = 8 << 20,       /* what a batch aims at */
    WIDE_BATCH_BYTES = 32 << 20, /* the same, where there are so many columns */
    COLUMN_BYTES = 32 << 10,     /* that each would otherwise get less than this */
    LEAST_BATCH_BYTES = 64 << 10,
    OVERSHOOT = 4 /* a batch that passes its aim this many times is tried again, smaller */
};

typedef struct test {
    const ls_conjunct *conjunct;
    double cost;   /* bytes that it decodes for each row */
    double seen;   /* rows that it has been run on */
    double passed; /* those of them that met it */
} test;

struct ls_group {
    const ls_reader *reader;
    ls_row_group rows;
    ls_arena arena;
    ls_decoding decoding;
    ls_anticipation ahead;
    enum { METADATA, EVIDENCE, ROWS, PREPARED } stage; /* the next to ask for */
    ls_pruning pruning;                                /* its ranges shrink as they are read */
    int64_t next_row;                                  /* the first that no window has covered */
    size_t aim;                                        /* the bytes that a batch aims at */
    size_t window_rows;                                /* what the next window spans */
    test *tests; /* the open conjuncts, in the order to run them */
    size_t test_count;
    ls_conjunct keys; /* where the mask has keys, the last test: only its slots are set */
    size_t *last_use; /* by read: the last test that needs it, plus one */
    ls_evaluator *evaluator;
    ls_array **inputs;    /* by slot, while a test runs */
    ls_buffer *selection; /* of the window */
    ls_buffer *matches;   /* of the test that ran last, over the rows that were selected then */
};

static size_t fitting_rows(const ls_group *group, double row_bytes) {
    const double rows = (double)group->aim / LS_MAX(row_bytes, 1);
    return (size_t)LS_MAX(LS_MIN(rows, (double)group->reader->query->batch_rows), 1);
}

static ls_status prepare_tests(ls_group *group, ls_error *error) {
    const ls_reader *reader = group->reader;
    const size_t open = reader->query->exact ? group->pruning.open_count : 0;
    const size_t first_key = reader->query->filter.column_count;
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
        *next =
            (test){group->test_count < open ? group->pruning.open[group->test_count] : &group->keys,
                   .cost = 1, .seen = 2, .passed = 1};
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
    double row_bytes =
        (double)ls_filled_bytes(reader->conforming.columns, reader->query->output.child_count);
    for (size_t i = 0; i < reads; i++) {
        LS_TRY(ls_decoding_open(&group->decoding, i, error));
        row_bytes += group->decoding.columns[i]->row_bytes;
    }
    group->aim = LS_MAX(LS_MIN(wanted, budget), LEAST_BATCH_BYTES);
    group->window_rows = fitting_rows(group, row_bytes);
    if (reader->query->limit >= 0 && group->pruning.open_count == 0) {
        group->window_rows = LS_MIN(group->window_rows, (size_t)LS_MAX(reader->query->limit, 1));
    }
    return LAKESCAN_OK;
}

static ls_status open_filter_columns(ls_group *group, ls_error *error) {
    const ls_reader *reader = group->reader;
    for (size_t i = 0; i < reader->query->filter.column_count; i++) {
        const ls_conformed *slot = &reader->conforming.slots[i];
        if (slot->from == LS_FROM_FILE) {
            LS_TRY(ls_decoding_open(&group->decoding, slot->read, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status prune(ls_group *group, bool far, ls_error *error) {
    const ls_reader *reader = group->reader;
    LS_TRY(ls_prune_group(reader, group->decoding.group, group->decoding.columns, &group->arena,
                          &group->pruning, error));
    const bool kept = group->pruning.range_count > 0;
    ls_metrics_add(reader->runtime->decode_metrics,
                   kept ? LS_ROW_GROUPS_KEPT : LS_ROW_GROUPS_PRUNED, 1);
    if (!kept) {
        ls_decoding_close(&group->decoding, false);
        ls_anticipation_free(&group->ahead);
        return LAKESCAN_OK;
    }
    LS_TRY(size_batches(group, error));
    LS_TRY(far ? ls_anticipate_rows(&group->ahead, &group->decoding, &group->pruning, error)
               : LAKESCAN_OK);
    return prepare_tests(group, error);
}

static ls_status prepare(ls_group *group, ls_supply *supply, ls_error *error) {
    const bool far = ls_source_needs_requests(&group->reader->file->source);
    *supply = LS_AWAITING;
    if (group->stage == METADATA) {
        group->stage = EVIDENCE;
        if (far) {
            ls_anticipate_metadata(&group->ahead, &group->decoding);
        }
        if (group->ahead.metadata) {
            return LAKESCAN_OK;
        }
    }
    if (group->stage == EVIDENCE) {
        group->stage = ROWS;
        LS_TRY(open_filter_columns(group, error));
        LS_TRY(far ? ls_anticipate_evidence(&group->ahead, &group->decoding, &group->arena, error)
                   : LAKESCAN_OK);
        if (group->ahead.evidence) {
            return LAKESCAN_OK;
        }
    }
    if (group->stage == ROWS) {
        group->stage = PREPARED;
        LS_TRY(prune(group, far, error));
    }
    *supply = ls_anticipation_advance(&group->ahead) ? LS_SUPPLIED : LS_SHORT;
    return LAKESCAN_OK;
}

ls_status ls_group_prepare(ls_group *group, ls_supply *supply, ls_error *error) {
    return ls_file_blame(prepare(group, supply, error), group->reader->split->path, error);
}

ls_status ls_group_create(const ls_reader *reader, size_t index, ls_group **group,
                          ls_error *error) {
    *group = calloc(1, sizeof **group);
    LS_TRY_ALLOCATE(*group, error);
    (*group)->reader = reader;
    (*group)->rows = reader->file->groups[index];
    return ls_decoding_start(&(*group)->decoding, reader, index, &(*group)->arena, error);
}

void ls_group_free(ls_group *group) {
    if (group) {
        ls_decoding_close(&group->decoding,
                          group->stage == PREPARED && group->pruning.range_count == 0);
        ls_anticipation_free(&group->ahead);
        ls_evaluator_free(group->evaluator);
        ls_buffer_release(group->selection);
        ls_buffer_release(group->matches);
        ls_arena_free(&group->arena);
        free(group);
    }
}

int64_t ls_group_progress(const ls_group *group) {
    return group->pruning.range_count > 0 ? group->next_row : group->rows.rows;
}

bool ls_group_fills_threads(const ls_group *group) {
    const size_t threads = group->reader->runtime->threads;
    return group->test_count == 0 && ls_decoding_fills(&group->decoding, threads);
}

/* Selects the rows that pruning left and the mask keeps; gives the number that the mask took. */
static size_t select_window(const ls_group *group, uint64_t *selection, ls_window *window) {
    const ls_pruning *pruning = &group->pruning;
    const ls_row_mask *mask = &group->reader->mask;
    const int64_t start = LS_MAX(group->next_row, pruning->ranges[0].start);
    const int64_t end = start + (int64_t)group->window_rows;
    *window = (ls_window){.start = start};
    ls_bits_fill(selection, group->window_rows, false);
    for (size_t i = 0; i < pruning->range_count && pruning->ranges[i].start < end; i++) {
        const size_t from = (size_t)(LS_MAX(pruning->ranges[i].start, start) - start);
        window->rows = (size_t)(LS_MIN(pruning->ranges[i].end, end) - start);
        window->selected += window->rows - from;
        ls_bits_assign(selection, from, window->rows, true);
    }
    const size_t before = window->selected;
    if (mask->apply) {
        mask->apply(mask->state, group->rows.first_row + start, window->rows, selection);
        window->selected = group->reader->runtime->kernels->count_bits(selection, window->rows);
    }
    window->selection = window->selected < window->rows ? selection : NULL;
    window->most_bytes = window->rows > 1 ? OVERSHOOT * group->aim : INT32_MAX;
    return before - window->selected;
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
            status = ls_decoding_load(&group->decoding, slot->read, parts->window, error);
        }
        if (status == LAKESCAN_OK) {
            status = ls_assemble_input(parts, slot, &group->inputs[conjunct->slots[i]], error);
        }
    }
    const size_t rows = parts->window->selected;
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
static ls_status narrow(ls_group *group, size_t tests_done, size_t kept, ls_window *window,
                        ls_error *error) {
    const ls_reader *reader = group->reader;
    const uint64_t *matches = LS_BUFFER_AS(group->matches, const uint64_t);
    uint64_t *selection = LS_BUFFER_AS(group->selection, uint64_t);
    reader->runtime->kernels->narrow_bits(selection, window->rows, matches);
    window->selection = selection;
    window->selected = kept;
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

/* Adds the rows that the mask's keys took to `*deleted`. */
static ls_status read_window(ls_group *group, ls_window *window, size_t *deleted, ls_array **batch,
                             ls_error *error) {
    const ls_reader *reader = group->reader;
    const ls_runtime *runtime = reader->runtime;
    const ls_parts parts = {runtime, &reader->conforming, group->decoding.chains, window,
                            group->rows.first_row};
    if (group->test_count > 0) {
        order_tests(group);
        LS_TRY(ls_buffer_reserve(runtime->account, &group->matches, ls_bits_bytes(window->rows), 0,
                                 error));
    }
    if (runtime->reference && window->selected > 0) {
        /* No late materialization: every row is decoded before any is tested. */
        for (size_t i = 0; i < reader->conforming.read_count; i++) {
            LS_TRY(ls_decoding_load(&group->decoding, i, window, error));
        }
    }
    for (size_t i = 0; i < group->test_count && window->selected > 0; i++) {
        test *next = &group->tests[i];
        LS_TRY(evaluate(group, next->conjunct, &parts, error));
        const size_t kept =
            runtime->kernels->count_bits(LS_BUFFER_AS(group->matches, uint64_t), window->selected);
        *deleted += next->conjunct == &group->keys ? window->selected - kept : 0;
        next->seen += (double)window->selected;
        next->passed += (double)kept;
        LS_TRY(kept < window->selected ? narrow(group, i + 1, kept, window, error) : LAKESCAN_OK);
    }
    if (window->selected == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_decoding_load_output(&group->decoding, window, error));
    return ls_assemble_batch(&parts, reader->query, batch, error);
}

static void advance(ls_group *group, const ls_window *window, const ls_array *batch) {
    ls_pruning *pruning = &group->pruning;
    group->next_row = window->start + (int64_t)window->rows;
    while (pruning->range_count > 0 && pruning->ranges[0].end <= group->next_row) {
        pruning->ranges++;
        pruning->range_count--;
    }
    /* Growing slowly keeps a run of huge values from being tried too large again and again. */
    const double row_bytes = batch ? (double)ls_array_size(batch) / (double)batch->length : 0;
    group->window_rows = LS_MIN(fitting_rows(group, row_bytes), 2 * group->window_rows);
}

static ls_status read_next(ls_group *group, ls_array **batch, ls_error *error) {
    const ls_runtime *runtime = group->reader->runtime;
    for (;;) {
        LS_TRY(ls_runtime_check(runtime, error));
        LS_TRY(ls_buffer_reserve(runtime->account, &group->selection,
                                 ls_bits_bytes(group->window_rows), 0, error));
        ls_window window;
        size_t deleted = select_window(group, LS_BUFFER_AS(group->selection, uint64_t), &window);
        bool futile = false;
        window.futile = &futile;
        const ls_status status = read_window(group, &window, &deleted, batch, error);
        ls_decoding_clear(&group->decoding);
        if (status != LAKESCAN_LIMIT_EXCEEDED || window.rows == 1 || futile) {
            LS_TRY(status);
            ls_metrics_add(runtime->decode_metrics, LS_ROWS_DELETED, (int64_t)deleted);
            advance(group, &window, *batch);
            return LAKESCAN_OK;
        }
        /* The values were far larger than the metadata suggested. Columns only go forwards. */
        ls_decoding_close(&group->decoding, false);
        group->window_rows = LS_MAX(window.rows / 8, 1);
    }
}

ls_status ls_group_next(ls_group *group, ls_array **batch, ls_error *error) {
    *batch = NULL;
    if (group->pruning.range_count == 0) {
        return LAKESCAN_OK;
    }
    return ls_file_blame(read_next(group, batch, error), group->reader->split->path, error);
}
