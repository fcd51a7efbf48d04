#include "table/iceberg/range_prefetch.h"

#include "table/iceberg/manifest.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/row_set.h"
#include "table/iceberg/summary.h"

enum { MOST_SNAPSHOTS = 32, MOST_FILES = 512, MOST_BYTES = 16 << 20 };

typedef struct wave {
    const ls_runtime *runtime;
    const ls_iceberg_table *table;
    const ls_query *query;
    bool failed; /* the other lists would fail too, and perhaps as slowly */
    ls_prefetch ahead;
    ls_iceberg_row_set asked; /* their locations: neighbouring snapshots share most manifests */
} wave;

static bool has_room(const wave *self) {
    const int64_t share = ls_pool_limit(self->runtime->account->pool) / 16;
    return self->ahead.count < MOST_FILES && self->ahead.bytes < LS_MIN(share, MOST_BYTES);
}

static void ask(wave *self, const char *location, int64_t size) {
    int64_t *times =
        has_room(self)
            ? ls_iceberg_row_set_add(&self->asked, ls_fingerprint(ls_slice_of(location), 0), 0)
            : NULL;
    if (times && (*times)++ == 0) {
        ls_prefetch_add(&self->ahead, self->runtime, location, size, LS_NEED_ALL);
    }
}

static void ask_for_list(wave *self, const ls_iceberg_snapshot *snapshot, bool only_added) {
    const ls_slice path = ls_json_get_string(snapshot->json, "manifest-list");
    ls_text location = {0};
    ls_error ignored;
    (void)only_added;
    if (ls_iceberg_locate(self->table, path, &location, &ignored) == LAKESCAN_OK) {
        ask(self, ls_text_string(&location), -1);
    }
    ls_text_free(&location);
}

static void ask_for_manifests(wave *self, const ls_iceberg_snapshot *snapshot, bool only_added) {
    ls_arena arena = {0};
    ls_iceberg_manifests manifests = {0};
    ls_error ignored; /* planning meets the failure again */
    self->failed = self->failed ||
                   ls_iceberg_list_manifests(self->runtime, self->table, self->query, snapshot,
                                             NULL, &arena, &manifests, &ignored) != LAKESCAN_OK;
    for (size_t i = 0; !self->failed && i < manifests.count; i++) {
        const ls_iceberg_manifest *manifest = &manifests.items[i];
        if (!manifest->pruned &&
            (!only_added || (!manifest->deletes && manifest->snapshot == snapshot->id))) {
            ask(self, manifest->location, manifest->size);
        }
    }
    ls_arena_free(&arena);
}

/* Visits the snapshots whose files tell what the range's snapshot at `index` changed. */
static void visit(wave *self, size_t index,
                  void (*ask_for)(wave *, const ls_iceberg_snapshot *, bool)) {
    const ls_iceberg_snapshot *snapshot = self->table->range[index];
    const ls_iceberg_effect effect = ls_iceberg_effect_of(self->table, snapshot);
    if (effect == LS_ICEBERG_ADDS) {
        ask_for(self, snapshot, true);
    } else if (effect == LS_ICEBERG_CHANGES && self->table->changes) {
        const ls_iceberg_snapshot *parent = ls_iceberg_find_snapshot(self->table, snapshot->parent);
        if (parent) {
            ask_for(self, parent, false);
        }
        ask_for(self, snapshot, false);
    }
}

size_t ls_iceberg_prefetch_range(const ls_runtime *runtime, const ls_iceberg_table *table,
                                 const ls_query *query, size_t left, ls_prefetch *ahead) {
    if (!ls_store_is_remote(runtime, table->base.location)) {
        return 0;
    }
    wave self = {runtime, table, .query = query};
    const size_t most = LS_MIN(left, query->limit >= 0 ? 2 : MOST_SNAPSHOTS);
    for (size_t i = 1; i <= most; i++) {
        visit(&self, left - i, ask_for_list);
    }
    size_t covered = 1;
    for (size_t i = 1; i <= most && has_room(&self); covered = i++) {
        visit(&self, left - i, ask_for_manifests);
    }
    ls_iceberg_row_set_free(&self.asked);
    ls_prefetch_free(ahead);
    *ahead = self.ahead;
    return left - covered;
}
