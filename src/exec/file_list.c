#include "exec/file_list.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "exec/context_cache.h"
#include "store/stamp.h"

/* Without parts, it says that the list is too large. */
typedef struct ls_list_value {
    ls_list_part *parts;
    size_t count;
    size_t capacity;
    size_t bytes;
    ls_uint128 stamp;
} ls_list_value;

static void free_value(void *state) {
    ls_list_value *value = state;
    for (size_t i = 0; value && i < value->count; i++) {
        ls_file_block_release(value->parts[i].block);
    }
    free(value ? value->parts : NULL);
    free(value);
}

static ls_uint128 key_of(const ls_table *table) {
    return ls_fingerprint((ls_slice){(const char *)&table->opening, sizeof table->opening},
                          LS_CACHED_FILE_LIST);
}

static ls_uint128 take_stamp(const ls_runtime *runtime, const ls_table *table, ls_prefetch *held) {
    ls_text location = {0};
    ls_uint128 stamp = 0;
    table->shape.format->locate_version_file(table, &location);
    if (location.length > 0 && !location.failed) {
        stamp = held ? ls_stamp_for_reading(runtime, location.data, held)
                     : ls_stamp_now(runtime, location.data);
    }
    ls_text_free(&location);
    return stamp;
}

ls_uint128 ls_table_stamp_for_reading(const ls_runtime *runtime, const ls_table *table,
                                      ls_prefetch *held) {
    return take_stamp(runtime, table, table->used ? NULL : held);
}

ls_uint128 ls_table_stamp_now(const ls_runtime *runtime, const ls_table *table) {
    return take_stamp(runtime, table, NULL);
}

bool ls_file_list_is_due(const ls_table *table, const ls_query *query) {
    /* A program that opens a table for one scan gives the filter along with the location. */
    return table->planned ||
           (query->filter.conjunct_count > 0 && !table->settings->values[LS_SETTING_WHERE]);
}

/* Takes over the reference, which may be NULL. A list of another stamp is thrown away. */
static void adopt(ls_file_list *list, const ls_cached *cached) {
    const ls_list_value *found = cached ? cached->value : NULL;
    if (found && found->stamp == list->stamp) {
        ls_cached_release(list->cached);
        list->cached = cached;
        list->parts = found->parts;
        list->part_count = found->count;
        list->keeping = found->count > 0;
    } else if (found) {
        ls_cached_forget(cached);
        ls_cached_release(cached);
    }
}

/* Plans on the side, for as long as `wanted` returns true. The scan's own plan counts the files,
 * and meets any warning or failure that concerns it. */
static void plan_aside(ls_file_list *list, const ls_query *query,
                       bool (*wanted)(ls_file_list *, const ls_query *, const ls_split *)) {
    ls_metrics counted = {0};
    ls_runtime quiet = *list->runtime;
    quiet.metrics = quiet.decode_metrics = &counted;
    quiet.warn = NULL;
    ls_planner *planner = NULL;
    ls_error ignored;
    if (query->shape.format->plan(&quiet, list->table, query, &planner, &ignored) != LAKESCAN_OK) {
        return;
    }
    bool more = true;
    for (ls_split *split;
         more && planner->next(planner, &split, &ignored) == LAKESCAN_OK && split;) {
        more = !wanted || wanted(list, query, split);
        ls_split_free(split);
    }
    planner->free(planner);
    ls_metrics_add_reads(list->runtime->metrics, &counted);
}

static bool prefetch_split(ls_file_list *list, const ls_query *query, const ls_split *split) {
    enum { MOST_FILES = 32, MOST_BYTES = 4 << 20 };
    ls_prefetch *files = &list->first_files;
    if (!ls_split_ruled_out(split, ls_query_filter(query))) {
        ls_prefetch_add(files, list->runtime, split->path, split->size,
                        ls_file_format_need(split->file_format));
    }
    return query->limit < 0 && files->count < MOST_FILES && files->bytes < MOST_BYTES;
}

/* Checking a remote list takes a round trip, and the first files' footers can come in the same one.
 * They are as fresh as if the scan had asked for them itself. */
static void prefetch_first_files(ls_file_list *list, const ls_query *query,
                                 const ls_cached **cached) {
    if (((const ls_list_value *)(*cached)->value)->count == 0 || query->counting ||
        query->describing || !ls_store_is_remote(list->runtime, list->table->location)) {
        return;
    }
    ls_query guess = *query;
    guess.guessing = true;
    plan_aside(list, &guess, prefetch_split);
    ls_runtime uncounted = *list->runtime;
    uncounted.metrics = NULL;
    ls_cached_release(*cached); /* that plan may have added to the list */
    *cached = ls_context_cache_find(&uncounted, key_of(list->table));
}

void ls_file_list_open(ls_file_list *list, const ls_runtime *runtime, const ls_table *table,
                       const ls_query *query) {
    *list = (ls_file_list){0};
    if (!ls_table_shares_cache(table, runtime)) {
        return;
    }
    *list = (ls_file_list){runtime, .table = table};
    const bool due = ls_file_list_is_due(table, query);
    ((ls_table *)table)->planned = true;
    const ls_cached *cached = ls_context_cache_find(runtime, key_of(table));
    if (query->guessing) {
        list->stamp = cached ? ((const ls_list_value *)cached->value)->stamp : 0;
    } else if (cached) {
        prefetch_first_files(list, query, &cached);
        list->stamp = ls_table_stamp_now(runtime, table);
    } else if (due) {
        list->stamp = ls_table_stamp_for_reading(runtime, table, &list->version_file);
    }
    list->keeping = list->stamp != 0;
    adopt(list, cached);
}

void ls_file_list_fill(ls_file_list *list, const ls_query *query) {
    if (!list->keeping || list->part_count > 0 || query->limit < 0 ||
        query->filter.conjunct_count == 0) {
        return;
    }
    ls_query whole = *query;
    whole.limit = -1;
    plan_aside(list, &whole, NULL);
    adopt(list, ls_context_cache_find(list->runtime, key_of(list->table)));
}

void ls_file_list_discard(ls_file_list *list) {
    assert(!list->draft);
    list->part_count = 0;
}

static ls_status set_part(ls_list_value *value, size_t index, const ls_list_part *part,
                          ls_error *error) {
    if (index >= value->capacity) {
        const size_t capacity = LS_MAX(2 * value->capacity, index + 1);
        ls_list_part *parts = realloc(value->parts, capacity * sizeof *parts);
        LS_TRY_ALLOCATE(parts, error);
        value->bytes += (capacity - value->capacity) * sizeof *parts;
        value->parts = parts;
        value->capacity = capacity;
    }
    while (value->count <= index) {
        value->parts[value->count++] = (ls_list_part){0};
    }
    ls_file_block *before = value->parts[index].block;
    value->bytes += (part->block ? part->block->bytes : 0) - (before ? before->bytes : 0);
    value->parts[index] = *part;
    ls_file_block_retain(part->block);
    ls_file_block_release(before);
    return LAKESCAN_OK;
}

static void stop_keeping(ls_file_list *list) {
    free_value(list->draft);
    if (list->charged) {
        ls_account_charge(list->runtime->account, -list->charged);
    }
    list->draft = NULL;
    list->charged = 0;
    list->keeping = false;
}

ls_status ls_file_list_keep(ls_file_list *list, size_t index, const ls_list_part *part,
                            ls_error *error) {
    const ls_list_part *found = ls_file_list_part(list, index);
    if (!list->keeping || !part->block || (found && found->block == part->block)) {
        return LAKESCAN_OK;
    }
    if (!list->draft) {
        list->draft = calloc(1, sizeof *list->draft);
        LS_TRY_ALLOCATE(list->draft, error);
        for (size_t i = list->part_count; i-- > 0;) {
            LS_TRY(set_part(list->draft, i, &list->parts[i], error));
        }
    }
    const size_t before = list->draft->bytes;
    LS_TRY(set_part(list->draft, index, part, error));
    const int64_t growth = (int64_t)list->draft->bytes - (int64_t)before;
    ls_account_charge(list->runtime->account, growth);
    list->charged += growth;
    ls_file_list_expect(list, 1);
    return LAKESCAN_OK;
}

void ls_file_list_expect(ls_file_list *list, double share) {
    enum { SAMPLE_SHARE = 16 };
    const double capacity = list->draft ? (double)ls_context_cache_capacity(list->runtime) : 0;
    const double added = (double)list->charged;
    if (list->draft && ((double)list->draft->bytes > capacity ||
                        (added > capacity / SAMPLE_SHARE && added > capacity * share))) {
        stop_keeping(list);
        /* One that has fitted so far stays as it is. */
        list->draft = list->cached ? NULL : calloc(1, sizeof *list->draft);
        ls_file_list_publish(list);
    }
}

void ls_file_list_publish(ls_file_list *list) {
    ls_list_value *draft = list->draft;
    list->draft = NULL;
    stop_keeping(list);
    if (draft) {
        draft->stamp = list->stamp;
        const ls_cached made = {draft, free_value, .bytes = draft->bytes};
        ls_cached_release(ls_context_cache_put(list->runtime, key_of(list->table), made));
    }
}

void ls_file_list_close(ls_file_list *list) {
    if (list->table) {
        ((ls_table *)list->table)->used = true;
    }
    stop_keeping(list);
    ls_prefetch_free(&list->version_file);
    ls_prefetch_free(&list->first_files);
    ls_cached_release(list->cached);
}

void ls_file_list_forget(const ls_runtime *runtime, const ls_table *table) {
    const ls_cached *cached = ls_context_cache_find(runtime, key_of(table));
    if (cached) {
        ls_cached_forget(cached);
        ls_cached_release(cached);
    }
}
