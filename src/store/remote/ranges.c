/* Turns wanted ranges into pieces, each one request, and starts them.
 *
 * A piece costs memory only from its start until its lane's reader has passed it. A read in a lane
 * starts the next pieces too, so a row group that is larger than the budget streams through it. */
#include <stdlib.h>

#include "os/thread.h"
#include "store/remote/file.h"

enum {
    LARGEST_PIECE = 4 << 20,
    SMALLEST_PIECE = 128 << 10,
    SPARING_PIECE = 512 << 10,
    BUDGET_PER_PIECE = 16,  /* each lane holds a few, and they get a quarter of the limit */
    MERGED_GAP = 256 << 10, /* reading this much in vain takes less time than a request */
    PIECES_AHEAD = 2,
    MOST_PIECES = 1 << 16, /* a file's size is only its server's word; the rest is read unplanned */
    LEAST_READ_AHEAD = 64 << 10,
    MOST_READ_AHEAD = 16 << 20
};

#define SHARED_LANE SIZE_MAX

typedef struct piece {
    int64_t offset;
    int64_t length;
    size_t lane;     /* SHARED_LANE if several readers need it */
    double turn;     /* the share of its lane that comes before it */
    ls_fetch *fetch; /* NULL before its start, and once it has been passed */
    bool begun;
} piece;

struct ls_ranges {
    ls_remote_file *file;
    ls_arena arena;
    piece *pieces; /* by offset, without overlap */
    size_t count;
    piece **order;   /* the same, as they will be needed */
    size_t advanced; /* those of them that need no starting */
    bool sparing;
    ls_ranges *next;
};

void ls_wants_add(ls_wants *wants, int64_t offset, int64_t length, bool follows) {
    wants->lanes += !follows || wants->lanes == 0;
    if (offset < 0 || length <= 0) {
        return;
    }
    struct ls_want *items = ls_arena_grow(&wants->arena, wants->items, wants->count, sizeof *items);
    if (items) {
        wants->items = items;
        items[wants->count++] = (struct ls_want){offset, length, wants->lanes};
    }
}

int64_t ls_wants_bytes(const ls_wants *wants) {
    int64_t bytes = 0;
    for (size_t i = 0; i < wants->count; i++) {
        bytes += LS_MIN(wants->items[i].length, INT32_MAX);
    }
    return bytes;
}

static int by_offset(const void *a, const void *b) {
    const int64_t left = ((const struct ls_want *)a)->offset;
    const int64_t right = ((const struct ls_want *)b)->offset;
    return (left > right) - (left < right);
}

static int by_turn(const void *a, const void *b) {
    const piece *left = *(piece *const *)a;
    const piece *right = *(piece *const *)b;
    return left->turn != right->turn ? (left->turn > right->turn ? 1 : -1)
                                     : (left > right) - (left < right);
}

static bool add_pieces(ls_ranges *ranges, int64_t start, int64_t end, size_t lane, int64_t size) {
    piece *last = ranges->count ? &ranges->pieces[ranges->count - 1] : NULL;
    const int64_t last_end = last ? last->offset + last->length : 0;
    if (last && start < end &&
        (start < last_end ||
         (start - last_end <= LS_MIN(MERGED_GAP, size / 2) && end - last->offset <= size))) {
        last->lane = last->lane == lane ? lane : SHARED_LANE;
        if (end - last->offset <= size) {
            last->length = LS_MAX(last_end, end) - last->offset;
            return true;
        }
    }
    for (start = LS_MAX(start, last_end); start < end && ranges->count < MOST_PIECES;) {
        const int64_t parts = (end - start - 1) / size + 1;
        const int64_t length = (end - start - 1) / parts + 1;
        ranges->pieces =
            ls_arena_grow(&ranges->arena, ranges->pieces, ranges->count, sizeof(piece));
        if (!ranges->pieces) {
            return false;
        }
        ranges->pieces[ranges->count++] = (piece){start, length, .lane = lane};
        start += length;
    }
    return true;
}

static bool same_lane(const ls_ranges *ranges, size_t a, size_t b) {
    return b < ranges->count && ranges->pieces[a].lane == ranges->pieces[b].lane &&
           (a == b || ranges->pieces[a].lane != SHARED_LANE);
}

/* All lanes are read at about the same pace. */
static bool put_in_order(ls_ranges *ranges) {
    ranges->order = LS_ARENA_NEW(&ranges->arena, piece *, ranges->count);
    if (!ranges->order) {
        return false;
    }
    for (size_t first = 0, end = 0; first < ranges->count; first = end) {
        while (same_lane(ranges, first, end)) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            ranges->pieces[i].turn = (double)(i - first) / (double)(end - first);
            ranges->order[i] = &ranges->pieces[i];
        }
    }
    qsort(ranges->order, ranges->count, sizeof *ranges->order, by_turn);
    return true;
}

/* The wants must be sorted. They are cut to `limit` bytes from `origin`, and to what is not at hand
 * yet. NULL if nothing is left, or memory is out. */
static ls_ranges *plan(ls_remote_file *file, const ls_wants *wants, int64_t origin, int64_t limit,
                       bool sparing) {
    const ls_http_request *held = &file->first->request;
    const int64_t share = ls_pool_limit(file->runtime->account->pool) / BUDGET_PER_PIECE /
                          (int64_t)LS_MAX(wants->lanes, 1);
    const int64_t size =
        LS_MAX(LS_MIN(share, sparing ? SPARING_PIECE : LARGEST_PIECE), SMALLEST_PIECE);
    ls_ranges made = {file, .sparing = sparing};
    bool planned = true;
    for (size_t i = 0; planned && i < wants->count && wants->items[i].offset < limit; i++) {
        const struct ls_want *want = &wants->items[i];
        int64_t start = origin + want->offset;
        int64_t end = start + LS_MIN(want->length, limit - want->offset);
        start = start >= held->offset ? LS_MAX(start, held->offset + held->received) : start;
        end = end <= held->offset + held->received ? LS_MIN(end, held->offset) : end;
        planned = add_pieces(&made, start, end, want->lane, size);
    }
    ls_ranges *ranges =
        planned && made.count > 0 && put_in_order(&made) ? malloc(sizeof made) : NULL;
    if (ranges) {
        *ranges = made;
    } else {
        ls_arena_free(&made.arena);
    }
    return ranges;
}

/* The functions down to `cover` are called with the file's mutex held. */

static void enlist(ls_ranges *ranges) {
    ranges->next = ranges->file->expected;
    ranges->file->expected = ranges;
}

static void discard(ls_ranges *ranges) {
    ls_ranges **link = &ranges->file->expected;
    while (*link != ranges) {
        link = &(*link)->next;
    }
    *link = ranges->next;
    for (size_t i = 0; i < ranges->count; i++) {
        ls_fetch_release(ranges->pieces[i].fetch);
    }
    ls_arena_free(&ranges->arena);
    free(ranges);
}

static ls_status begin(const ls_remote_file *file, piece *part, ls_error *error) {
    part->begun = true;
    return part->fetch ? LAKESCAN_OK
                       : ls_fetch_range(file->runtime, &file->object->target, part->offset,
                                        part->length, &part->fetch, error);
}

/* Starts the next in order up to the turn `until`. After a failure, reading finds out why. */
static bool advance(ls_ranges *ranges, double until) {
    ls_error ignored;
    for (; ranges->advanced < ranges->count; ranges->advanced++) {
        piece *part = ranges->order[ranges->advanced];
        if (part->begun) {
            continue;
        }
        if (part->turn > until && ranges->sparing) {
            break;
        }
        if (part->turn > until && !ls_store_has_room(ranges->file->runtime)) {
            return false;
        }
        if (begin(ranges->file, part, &ignored) != LAKESCAN_OK) {
            ranges->advanced = ranges->count - 1;
        }
    }
    return true;
}

/* The index of the piece that holds `offset`, or the count. */
static size_t find_piece(const ls_ranges *ranges, int64_t offset) {
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ranges->pieces[middle].offset + ranges->pieces[middle].length <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < ranges->count && ranges->pieces[low].offset <= offset ? low : ranges->count;
}

static ls_status use_piece(ls_ranges *ranges, size_t index, ls_fetch **fetch, ls_error *error) {
    piece *pieces = ranges->pieces;
    for (size_t i = index; i > 0 && same_lane(ranges, index, i - 1); i--) {
        ls_fetch_release(pieces[i - 1].fetch);
        pieces[i - 1].fetch = NULL;
        pieces[i - 1].begun = true;
    }
    /* Where little may be read, the first piece alone does not show that more will be. */
    const size_t ahead = ranges->sparing && pieces[index].turn == 0 ? 0 : PIECES_AHEAD;
    for (size_t i = index; i <= index + ahead && same_lane(ranges, index, i); i++) {
        LS_TRY(begin(ranges->file, &pieces[i], error));
    }
    *fetch = ls_fetch_retain(pieces[index].fetch);
    return LAKESCAN_OK;
}

/* A read that nobody announced fetches more each time that it goes on where the last one ended. */
static ls_status plan_recent(ls_remote_file *file, int64_t offset, int64_t length,
                             ls_error *error) {
    const int64_t most =
        LS_MIN(ls_pool_limit(file->runtime->account->pool) / BUDGET_PER_PIECE, MOST_READ_AHEAD);
    const bool onward = offset >= file->recent_end && offset - file->recent_end <= MERGED_GAP;
    file->read_ahead = onward ? LS_MIN(LS_MAX(file->read_ahead, MERGED_GAP) * 4, most) : 0;
    struct ls_want want = {offset, LS_MAX(length, LS_MAX(file->read_ahead, LEAST_READ_AHEAD)), 1};
    if (file->recent) {
        discard(file->recent);
    }
    file->recent = plan(file, &(ls_wants){&want, .count = 1}, 0, file->size, false);
    LS_TRY_ALLOCATE(file->recent, error);
    file->recent_end = offset + LS_MIN(want.length, file->size - offset);
    enlist(file->recent);
    advance(file->recent, 0);
    return LAKESCAN_OK;
}

static ls_status cover(ls_remote_file *file, int64_t offset, int64_t length, ls_fetch **fetch,
                       ls_error *error) {
    ls_ranges *unstarted = NULL;
    for (ls_ranges *ranges = file->expected; ranges; ranges = ranges->next) {
        const size_t index = find_piece(ranges, offset);
        if (index < ranges->count && ranges->pieces[index].fetch) {
            return use_piece(ranges, index, fetch, error);
        }
        unstarted = index < ranges->count ? ranges : unstarted;
    }
    if (!unstarted) {
        LS_TRY(plan_recent(file, offset, length, error));
        unstarted = file->recent;
    }
    advance(unstarted, 0); /* the other lanes are about to need their first pieces too */
    return use_piece(unstarted, find_piece(unstarted, offset), fetch, error);
}

ls_status ls_ranges_cover(ls_remote_file *file, int64_t offset, int64_t length, ls_fetch **fetch,
                          ls_error *error) {
    ls_mutex_lock(&file->mutex);
    const ls_status status = cover(file, offset, length, fetch, error);
    ls_mutex_unlock(&file->mutex);
    return status;
}

ls_ranges *ls_ranges_expect(const ls_source *source, ls_wants *wants, bool sparing) {
    ls_remote_file *file = source->remote;
    ls_ranges *ranges = NULL;
    if (file && wants->count > 0) {
        qsort(wants->items, wants->count, sizeof *wants->items, by_offset);
        ranges = plan(file, wants, source->origin, source->size, sparing);
    }
    ls_arena_free(&wants->arena);
    *wants = (ls_wants){0};
    if (ranges) {
        ls_mutex_lock(&file->mutex);
        enlist(ranges);
        if (sparing) {
            advance(ranges, 0);
        }
        ls_mutex_unlock(&file->mutex);
    }
    return ranges;
}

void ls_source_hold_all(const ls_source *source) {
    const ls_pool *pool = source->runtime->account->pool;
    ls_remote_file *file = source->remote;
    if (!ls_source_needs_requests(source) || source->size != file->size ||
        file->size > ls_pool_limit(pool) / 2 - ls_pool_charged_exactly(pool)) {
        return;
    }
    struct ls_want all = {0, file->size, SHARED_LANE};
    file->rest = plan(file, &(ls_wants){&all, .count = 1}, 0, file->size, false);
    if (file->rest) {
        ls_mutex_lock(&file->mutex);
        enlist(file->rest);
        advance(file->rest, 0);
        ls_mutex_unlock(&file->mutex);
    }
}

bool ls_ranges_advance(ls_ranges *ranges) {
    if (!ranges) {
        return true;
    }
    ls_mutex_lock(&ranges->file->mutex);
    const bool done = advance(ranges, -1);
    ls_mutex_unlock(&ranges->file->mutex);
    return done;
}

void ls_ranges_free(ls_ranges *ranges) {
    if (ranges) {
        ls_remote_file *file = ranges->file;
        ls_mutex_lock(&file->mutex);
        discard(ranges);
        ls_mutex_unlock(&file->mutex);
    }
}
