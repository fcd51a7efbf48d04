/* Plans: a scan's splits, one by one or dealt into balanced partitions. */
#include <stdlib.h>

#include "api/split_handle.h"
#include "expr/built.h"
#include "store/address.h"

/* A smaller range would mostly hold no row group's midpoint. */
enum { SMALLEST_RANGE = 1 << 20 };

typedef struct piece {
    ls_split *split;
    size_t order; /* its place in the scan's stream */
    size_t partition;
} piece;

struct lakescan_plan {
    lakescan_scan *scan;
    ls_session session;
    ls_query query;      /* the scan's, with its filter as tight as it was at the start */
    ls_planner *planner; /* NULL once it has ended */
    ls_error failure;    /* sticks; its code is LAKESCAN_OK until planning fails */
    ls_shared_text *shared;
    ls_arena arena;     /* holds `pieces`, and the filter's text */
    piece *pieces;      /* after balancing, those still to be given */
    size_t piece_count; /* entries in `pieces` */
};

/* The whole filter as the text that splits carry, or NULL if there is none. */
static ls_status format_filter(lakescan_plan *plan, const char **where, ls_error *error) {
    const lakescan_scan *scan = plan->scan;
    *where = scan->where;
    if (!scan->settings.filter) {
        return LAKESCAN_OK;
    }
    ls_text text = {0};
    if (scan->where) {
        ls_text_format(&text, "(%s) AND (", scan->where);
    }
    ls_built_format(scan->settings.filter, &text);
    ls_text_add(&text, scan->where ? ")" : "");
    if (text.length > LS_LONGEST_FILTER) {
        ls_text_free(&text);
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "as text, the filter is over the limit of 16 MiB that a split can carry; "
                       "set it on the scan that reads the splits");
    }
    *where = ls_arena_adopt(&plan->arena, &text);
    LS_TRY_ALLOCATE(*where, error);
    return LAKESCAN_OK;
}

static ls_status start(lakescan_plan *plan, ls_error *error) {
    const lakescan_scan *scan = plan->scan;
    const ls_table_format *format = scan->query.shape.format;
    char *const *settings = scan->settings.values;
    const ls_store_options *storage = &scan->settings.storage;
    const char *origin = storage->values[LS_OPTION_ORIGIN];
    const char *where;
    LS_TRY(format_filter(plan, &where, error));
    const ls_shared shared = {
        scan->query.shape,
        .has_schema = true,
        .table_format = format && format != &ls_single_file_format ? format->name : NULL,
        .time_zone = settings[LS_SETTING_TIME_ZONE],
        .columns = settings[LS_SETTING_COLUMNS],
        .where = where,
        .filter_mode = settings[LS_SETTING_FILTER_MODE],
        .origin = origin && ls_address_of(origin).kind != LS_STORE_LOCAL ? origin : NULL,
        .from_catalog = storage->vended != NULL,
    };
    LS_TRY(ls_scan_check_splittable(scan, error));
    LS_TRY(ls_shared_text_create(&shared, &scan->query, &plan->shared, error));
    if (storage->vended || storage->values[LS_OPTION_URL]) {
        LS_TRY(ls_store_options_overlay(&plan->shared->storage, storage, error));
        plan->shared->storage.provider = (ls_provider){0};
    }
    LS_TRY(ls_session_start_scan(plan->scan, &plan->session, error));
    plan->query = scan->query;
    plan->query.describing = true;
    plan->query.filter = *ls_query_filter(&scan->query);
    return ls_scan_plan(scan, &plan->session.runtime, &plan->query, &plan->planner, error);
}

lakescan_status lakescan_scan_plan(lakescan_scan *scan, lakescan_plan **plan,
                                   lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && plan, error);
    *plan = calloc(1, sizeof **plan);
    ls_status status = *plan ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (*plan) {
        (*plan)->scan = lakescan_scan_retain(scan);
        status = start(*plan, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_plan_release(*plan);
        *plan = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_PLAN, error);
}

void lakescan_plan_release(lakescan_plan *plan) {
    if (!plan) {
        return;
    }
    if (plan->planner) {
        plan->planner->free(plan->planner);
    }
    for (size_t i = 0; i < plan->piece_count; i++) {
        ls_split_free(plan->pieces[i].split);
    }
    ls_arena_free(&plan->arena);
    ls_shared_text_release(plan->shared);
    lakescan_scan_release(plan->scan);
    free(plan);
}

/* Whoever reads a split may open its path with other means than ours. */
static ls_status check_reach(const lakescan_plan *plan, const ls_split *split, ls_error *error) {
    const char *origin = plan->scan->settings.storage.values[LS_OPTION_ORIGIN];
    return ls_file_blame(ls_address_check_reach(origin, split->path, error), split->path, error);
}

/* The next piece's `split` is NULL after the last. */
static ls_status take(lakescan_plan *plan, piece *next, ls_error *error) {
    *next = (piece){0};
    LS_TRY(ls_runtime_check(&plan->session.runtime, error));
    if (plan->piece_count > 0) {
        plan->piece_count--;
        *next = *plan->pieces++;
    }
    while (plan->planner && !next->split) {
        LS_TRY(plan->planner->next(plan->planner, &next->split, error));
        if (!next->split) {
            plan->planner->free(plan->planner);
            plan->planner = NULL;
        } else if (!ls_scan_wants_planned(plan->scan, next->split)) {
            ls_split_free(next->split);
            next->split = NULL;
        } else if (check_reach(plan, next->split, error) != LAKESCAN_OK) {
            ls_split_free(next->split);
            next->split = NULL;
            return error->code;
        }
    }
    return LAKESCAN_OK;
}

/* A plan that has lost a split must not go on as if it were whole. */
static ls_status conclude(lakescan_plan *plan, ls_status status, ls_error *error) {
    if (status != LAKESCAN_OK) {
        plan->failure = *error;
    } else if (plan->failure.code != LAKESCAN_OK) {
        *error = plan->failure;
    }
    return ls_leave(plan->failure.code, LAKESCAN_PHASE_PLAN, error);
}

lakescan_status lakescan_plan_next(lakescan_plan *plan, lakescan_split **split,
                                   lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(plan && split, error);
    piece next = {0};
    *split = NULL;
    ls_status status = plan->failure.code == LAKESCAN_OK ? take(plan, &next, error) : LAKESCAN_OK;
    if (status == LAKESCAN_OK && next.split) {
        status = ls_split_handle_create(next.split, plan->shared, &plan->scan->query.shape.schema,
                                        split, error);
    }
    if (*split) {
        (*split)->partition = next.partition;
    }
    return conclude(plan, status, error);
}

typedef struct pile {
    ls_arena *arena;
    piece *pieces;
    size_t count;
    int64_t bytes;
} pile;

static int64_t weight_of(const ls_split *split) {
    return LS_MIN(LS_MAX(ls_split_bytes(split), 1), (int64_t)1 << 40);
}

/* Takes `split`, whether or not it succeeds. */
static ls_status add_piece(pile *to, ls_split *split, size_t order, ls_error *error) {
    piece *pieces = ls_arena_grow(to->arena, to->pieces, to->count, sizeof *pieces);
    if (!pieces) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    to->pieces = pieces;
    to->pieces[to->count++] = (piece){split, order, 0};
    return LAKESCAN_OK;
}

/* Cuts ranges off the front. The last keeps its open end, since a file's size is only a hint. */
static ls_status cut(pile *from, size_t index, int64_t share, ls_error *error) {
    ls_split *rest = from->pieces[index].split;
    const int64_t ranges = (weight_of(rest) + share - 1) / share;
    const int64_t length = weight_of(rest) / ranges;
    for (int64_t i = 1; i < ranges && rest->start <= INT64_MAX - length; i++) {
        ls_split *front = NULL;
        rest->rows = -1;
        rest->deleted_rows = 0;
        LS_TRY(ls_split_copy(rest, &front, error));
        front->length = length;
        rest->start += length;
        rest->length -= rest->length < 0 ? 0 : length;
        LS_TRY(add_piece(from, front, from->pieces[index].order, error));
    }
    return LAKESCAN_OK;
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int in_stream_order(const piece *a, const piece *b) {
    return a->order != b->order ? compare_numbers((int64_t)a->order, (int64_t)b->order)
                                : compare_numbers(a->split->start, b->split->start);
}

static int largest_first(const void *a, const void *b) {
    const int order =
        compare_numbers(weight_of(((const piece *)b)->split), weight_of(((const piece *)a)->split));
    return order ? order : in_stream_order(a, b);
}

static int by_partition(const void *a, const void *b) {
    const int order = compare_numbers((int64_t)((const piece *)a)->partition,
                                      (int64_t)((const piece *)b)->partition);
    return order ? order : in_stream_order(a, b);
}

/* Gives each piece, the largest first, to the lightest partition. */
static ls_status deal(pile *all, size_t partitions, ls_error *error) {
    partitions = LS_MIN(partitions, all->count);
    int64_t *loads = LS_ARENA_NEW(all->arena, int64_t, partitions);
    LS_TRY_ALLOCATE(loads, error);
    qsort(all->pieces, all->count, sizeof(piece), largest_first);
    for (size_t i = 0; i < all->count; i++) {
        size_t lightest = 0;
        for (size_t j = 1; j < partitions && loads[lightest] > 0; j++) {
            lightest = loads[j] < loads[lightest] ? j : lightest;
        }
        all->pieces[i].partition = lightest;
        loads[lightest] += weight_of(all->pieces[i].split);
    }
    qsort(all->pieces, all->count, sizeof(piece), by_partition);
    return LAKESCAN_OK;
}

static ls_status balance(lakescan_plan *plan, pile *all, size_t partitions, ls_error *error) {
    for (;;) {
        piece next;
        LS_TRY(take(plan, &next, error));
        if (!next.split) {
            break;
        }
        all->bytes += weight_of(next.split);
        LS_TRY(add_piece(all, next.split, all->count, error));
    }
    const int64_t share = LS_MAX((int64_t)((size_t)all->bytes / partitions) + 1, SMALLEST_RANGE);
    for (size_t i = 0, whole = all->count; i < whole; i++) {
        LS_TRY(cut(all, i, share, error));
    }
    return all->count > 0 ? deal(all, partitions, error) : LAKESCAN_OK;
}

lakescan_status lakescan_plan_balance(lakescan_plan *plan, size_t partitions,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(plan && partitions > 0, error);
    if (plan->failure.code != LAKESCAN_OK) {
        return conclude(plan, LAKESCAN_OK, error);
    }
    pile all = {.arena = &plan->arena};
    const ls_status status = balance(plan, &all, partitions, error);
    for (size_t i = 0; i < plan->piece_count; i++) {
        ls_split_free(plan->pieces[i].split); /* left behind by a failure */
    }
    plan->pieces = all.pieces;
    plan->piece_count = all.count;
    return conclude(plan, status, error);
}
