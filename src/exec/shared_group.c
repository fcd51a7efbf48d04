#include "exec/shared_group.h"

#include <stdlib.h>

#include "os/thread.h"

typedef struct parked {
    ls_group *group;
    struct parked *next;
} parked;

struct ls_shared_group {
    atomic_long references;
    ls_reader *reader;
    size_t index;
    ls_mutex mutex; /* guards what follows */
    parked *idle;
    enum { UNCOUNTED, PRUNED, KEPT, READ } counted;
    ls_page_counts pages; /* kept by all decoders together, and met by the one that got furthest */
};

ls_status ls_shared_group_create(ls_reader *reader, size_t index, ls_shared_group **shared,
                                 ls_error *error) {
    *shared = malloc(sizeof **shared);
    LS_TRY_ALLOCATE(*shared, error);
    **shared = (ls_shared_group){1, ls_reader_retain(reader), index, .idle = NULL};
    ls_mutex_start(&(*shared)->mutex);
    return LAKESCAN_OK;
}

ls_shared_group *ls_shared_group_retain(ls_shared_group *shared) {
    shared->references++;
    return shared;
}

void ls_shared_group_release(ls_shared_group *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) != 1) {
        return;
    }
    ls_metrics *metrics = shared->reader->runtime->decode_metrics;
    ls_shared_group_suspend(shared);
    ls_metrics_add(metrics, LS_PAGES_KEPT, shared->pages.kept);
    ls_metrics_add(metrics, LS_PAGES_PRUNED, LS_MAX(shared->pages.met - shared->pages.kept, 0));
    ls_reader_release(shared->reader);
    ls_mutex_free(&shared->mutex);
    free(shared);
}

const ls_reader *ls_shared_group_reader(const ls_shared_group *shared) {
    return shared->reader;
}

ls_group *ls_shared_group_take(ls_shared_group *shared, int64_t row) {
    parked **best = NULL;
    ls_group *group = NULL;
    ls_mutex_lock(&shared->mutex);
    for (parked **link = &shared->idle; *link; link = &(*link)->next) {
        const int64_t at = (*link)->group->wanted.start;
        best = at <= row && (!best || at > (*best)->group->wanted.start) ? link : best;
    }
    if (best) {
        parked *taken = *best;
        group = taken->group;
        *best = taken->next;
        free(taken);
    }
    ls_mutex_unlock(&shared->mutex);
    return group;
}

ls_status ls_shared_group_open(ls_shared_group *shared, ls_group **group, ls_error *error) {
    ls_reader *reader = NULL;
    LS_TRY(ls_reader_renew(shared->reader, &reader, error));
    const ls_status status = ls_group_create(reader, shared->index, group, error);
    ls_reader_release(reader);
    return status;
}

void ls_shared_group_count(ls_shared_group *shared, bool kept, bool read) {
    ls_metrics *metrics = shared->reader->runtime->decode_metrics;
    ls_mutex_lock(&shared->mutex);
    if (shared->counted == UNCOUNTED || (shared->counted == KEPT && !kept)) {
        ls_metrics_add(metrics, LS_ROW_GROUPS_KEPT, kept - (shared->counted == KEPT));
        ls_metrics_add(metrics, LS_ROW_GROUPS_PRUNED, !kept);
        shared->counted = kept ? KEPT : PRUNED;
    }
    shared->counted = read ? READ : shared->counted;
    ls_mutex_unlock(&shared->mutex);
}

void ls_shared_group_park(ls_shared_group *shared, ls_group *group) {
    parked *made = malloc(sizeof *made);
    assert(group->pruned);
    if (!made) {
        ls_shared_group_retire(shared, group, false);
        return;
    }
    ls_mutex_lock(&shared->mutex);
    *made = (parked){group, shared->idle};
    shared->idle = made;
    ls_mutex_unlock(&shared->mutex);
}

void ls_shared_group_retire(ls_shared_group *shared, ls_group *group, bool finished) {
    if (group) {
        const ls_page_counts pages = ls_group_free(group, finished);
        ls_mutex_lock(&shared->mutex);
        shared->pages.kept += pages.kept;
        shared->pages.met = LS_MAX(shared->pages.met, pages.met);
        ls_mutex_unlock(&shared->mutex);
    }
}

void ls_shared_group_suspend(ls_shared_group *shared) {
    for (ls_group *group; (group = ls_shared_group_take(shared, INT64_MAX));) {
        ls_shared_group_retire(shared, group, false);
    }
}
