#include "table/hudi/notes.h"

#include <stdlib.h>

#include "base/location.h"
#include "exec/parallel_map.h"
#include "table/hudi/archive.h"
#include "table/hudi/commit.h"
#include "table/hudi/refusals.h"

enum { COMMITS_AT_ONCE = 16 };

typedef struct commit_item {
    ls_map_item base;
    const ls_hudi_instant *instant;
    ls_hudi_document document;
} commit_item;

typedef struct loading {
    const ls_runtime *runtime;
    const ls_hudi_table *table;
    ls_hudi_notes *notes;
    bool *noted; /* beside the timeline's instants */
    size_t next_write;
    ls_parallel_map commits;
    ls_prefetch ahead;
} loading;

ls_status ls_hudi_stat_file(const ls_json *stat, ls_arena *arena, ls_hudi_file *file, bool *named,
                            ls_error *error) {
    const char *path = ls_arena_copy(arena, ls_json_get_string(stat, "path"));
    LS_TRY_ALLOCATE(path, error);
    *named = *path && !ls_slice_ends_with(ls_slice_of(path), ".cdc");
    if (*named && !ls_hudi_file_parse(ls_location_name(path), file)) {
        return LS_HUDI_REFUSE(error, LS_HUDI_EXTERNAL_FILES, "a commit lists %s", path);
    }
    return LAKESCAN_OK;
}

static ls_status add(ls_hudi_notes *notes, ls_hudi_file file, ls_slice partition,
                     const ls_hudi_instant *writer, ls_error *error) {
    const char *last = notes->count ? notes->files[notes->count - 1].partition : NULL;
    file.partition =
        last && ls_slice_is(partition, last) ? last : ls_arena_copy(&notes->arena, partition);
    file.writer = writer;
    notes->files = ls_arena_grow(&notes->arena, notes->files, notes->count, sizeof file);
    LS_TRY_ALLOCATE(notes->files && file.partition && file.id.data, error);
    notes->files[notes->count++] = file;
    return LAKESCAN_OK;
}

static ls_hudi_file event_of(ls_hudi_file_kind kind, ls_slice id, ls_slice instant) {
    ls_hudi_file event = {kind, .id = id};
    memcpy(event.instant, instant.data, LS_MIN(instant.length, sizeof event.instant - 1));
    return event;
}

/* An archive can be trimmed, or left out of a copy. Only later commits then tell of what it held.
 */
static ls_status check_known(const ls_hudi_table *table, ls_slice previous, ls_error *error) {
    const ls_hudi_timeline *timeline = &table->timeline;
    const ls_hudi_file event = event_of(LS_HUDI_PREDECESSOR, (ls_slice){0}, previous);
    const bool needed = table->changes ? !ls_hudi_is_before_range(table, event.instant)
                                       : !ls_hudi_view_has(&table->view, event.instant);
    if (previous.length > 0 && needed && strcmp(event.instant, timeline->first_active) < 0 &&
        strcmp(event.instant, timeline->writes[0]->time) < 0 &&
        !ls_hudi_timeline_find(timeline, event.instant)) {
        return LS_FAIL(
            error, LAKESCAN_NO_SUCH_VERSION,
            "the commit range needs instant %s, which the archive of %s lacks; the earliest "
            "known commit is %s",
            event.instant, table->base.location, timeline->writes[0]->time);
    }
    return LAKESCAN_OK;
}

static ls_status note_stat(ls_hudi_notes *notes, const ls_hudi_instant *instant, ls_slice partition,
                           const ls_json *stat, ls_error *error) {
    const ls_slice previous = ls_hudi_previous(stat);
    const int64_t appended = ls_hudi_appended_bytes(stat);
    ls_hudi_file file;
    bool named = false;
    LS_TRY(ls_hudi_stat_file(stat, &notes->arena, &file, &named, error));
    if (!named || (file.kind == LS_HUDI_LOG && appended <= 0)) {
        return LAKESCAN_OK;
    }
    LS_TRY(add(notes, file, partition, instant, error));
    if (file.kind == LS_HUDI_LOG) {
        file.kind = LS_HUDI_APPEND;
        file.size = appended;
        return add(notes, file, partition, instant, error);
    }
    if (previous.length > 0) {
        LS_TRY(add(notes, event_of(LS_HUDI_PREDECESSOR, file.id, previous), partition, instant,
                   error));
    }
    return LAKESCAN_OK;
}

static ls_status note_commit(const loading *load, const ls_hudi_instant *instant,
                             const ls_json *commit, ls_error *error) {
    ls_hudi_notes *notes = load->notes;
    if (!commit && !instant->archived && strcmp(instant->action, "replacecommit") == 0) {
        return LS_CORRUPT(error, "%s is empty, so the file groups that it replaced are not known",
                          instant->file);
    }
    for (ls_hudi_stats stats = ls_hudi_stats_of(commit); ls_hudi_stats_next(&stats);) {
        LS_TRY(check_known(load->table, ls_hudi_previous(stats.stat), error));
        LS_TRY(note_stat(notes, instant, stats.partition->key, stats.stat, error));
    }
    for (const ls_json *partition = ls_hudi_replaced(commit); partition;
         partition = partition->next) {
        for (const ls_json *id = ls_json_members(partition, LS_JSON_ARRAY); id; id = id->next) {
            const ls_slice kept = {ls_arena_copy(&notes->arena, id->text), id->text.length};
            LS_TRY(add(notes, event_of(LS_HUDI_REPLACEMENT, kept, ls_slice_of(instant->time)),
                       partition->key, instant, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status read_commit(void *state, ls_map_item *item, ls_error *error) {
    commit_item *commit = (commit_item *)item;
    return ls_hudi_commit_read(((const loading *)state)->runtime, commit->instant,
                               &commit->document, error);
}

static void free_commit(ls_map_item *item) {
    ls_hudi_document_free(&((commit_item *)item)->document);
    free(item);
}

/* Hudi archives a replace commit only once what it replaced has been cleaned, or is kept by a
 * savepoint. Any other archived commit matters only to a view that ends before it, or with it. */
static bool is_wanted(const ls_hudi_table *table, const ls_hudi_instant *instant) {
    const char *savepointed = table->timeline.left_behind;
    return !instant->archived || instant == table->newest ||
           !ls_hudi_view_has(&table->view, instant->time) ||
           (table->changes && !ls_hudi_is_before_range(table, instant->end)) ||
           (savepointed && strcmp(instant->time, savepointed) > 0 &&
            strcmp(instant->action, "replacecommit") == 0);
}

static ls_status note_archived(void *state, const ls_hudi_instant *instant, ls_slice metadata,
                               ls_error *error) {
    const loading *load = state;
    ls_hudi_document commit = {0};
    if (!is_wanted(load->table, instant)) {
        return LAKESCAN_OK;
    }
    load->noted[instant - load->table->timeline.instants] = true;
    ls_status status =
        ls_hudi_document_parse(load->runtime, instant->file, metadata, &commit, error);
    if (status == LAKESCAN_OK) {
        status = note_commit(load, instant, commit.root, error);
    }
    ls_hudi_document_free(&commit);
    return status;
}

static int by_partition(const void *a, const void *b) {
    return strcmp(((const ls_hudi_file *)a)->partition, ((const ls_hudi_file *)b)->partition);
}

static int64_t name_commit(const void *state, size_t index, ls_text *location) {
    const ls_hudi_table *table = state;
    const ls_hudi_instant *instant = table->timeline.writes[index];
    if (!instant->archived && instant->file) {
        ls_text_add(location, instant->file);
    }
    return -1;
}

static ls_status add_commit(void *state, ls_error *error) {
    loading *load = state;
    const ls_hudi_timeline *timeline = &load->table->timeline;
    const ls_sequence commits = {timeline->write_count, LS_NEED_ALL, name_commit, load->table};
    while (load->next_write < timeline->write_count) {
        const ls_hudi_instant *write = timeline->writes[load->next_write++];
        if (load->noted[write - timeline->instants] || !is_wanted(load->table, write)) {
            continue;
        }
        if (write->archived && !write->stored) {
            /* One pass over its file serves all the others there too. */
            LS_TRY(
                ls_hudi_archive_each(load->runtime, timeline, write, note_archived, load, error));
            continue;
        }
        if (load->commits.count == 0) {
            ls_prefetch_slide(&load->ahead, load->runtime, commits, load->next_write - 1);
        }
        commit_item *made = calloc(1, sizeof *made);
        LS_TRY_ALLOCATE(made, error);
        made->instant = write;
        ls_parallel_map_add(&load->commits, &made->base);
        break;
    }
    return LAKESCAN_OK;
}

static ls_status note_commits(loading *load, ls_error *error) {
    load->noted = LS_ARENA_NEW(&load->notes->arena, bool, load->table->timeline.count);
    LS_TRY_ALLOCATE(load->noted, error);
    for (ls_map_item *item;;) {
        LS_TRY(ls_parallel_map_next(&load->commits, &item, error));
        if (!item) {
            return LAKESCAN_OK;
        }
        const commit_item *commit = (const commit_item *)item;
        LS_TRY(note_commit(load, commit->instant, commit->document.root, error));
    }
}

ls_status ls_hudi_notes_load(const ls_runtime *runtime, const ls_hudi_table *table,
                             ls_hudi_notes *notes, ls_error *error) {
    loading load = {runtime, table, notes,
                    .commits = {runtime, &load, add_commit, read_commit, free_commit,
                                COMMITS_AT_ONCE, .widest = COMMITS_AT_ONCE}};
    const ls_status status = note_commits(&load, error);
    ls_parallel_map_free(&load.commits);
    ls_prefetch_free(&load.ahead);
    LS_TRY(status);
    if (notes->count > 1) {
        qsort(notes->files, notes->count, sizeof(ls_hudi_file), by_partition);
    }
    notes->used = LS_ARENA_NEW(&notes->arena, bool, notes->count + 1);
    LS_TRY_ALLOCATE(notes->used, error);
    return LAKESCAN_OK;
}

ls_status ls_hudi_partition_join(ls_hudi_notes *notes, const char *path, ls_listing listing,
                                 ls_arena *arena, ls_hudi_partition *partition, ls_error *error) {
    size_t first = 0;
    for (size_t end = notes->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strcmp(notes->files[middle].partition, path) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    size_t count = 0;
    while (first + count < notes->count &&
           strcmp(notes->files[first + count].partition, path) == 0) {
        count++;
    }
    ls_hudi_file *files = LS_ARENA_NEW(arena, ls_hudi_file, count + listing.count);
    LS_TRY_ALLOCATE(files, error);
    for (size_t i = 0; i < count; i++) {
        files[i] = notes->files[first + i];
        notes->used[first + i] = true;
    }
    for (const ls_entry *entry = listing.entries; listing.count-- > 0; entry++) {
        if (!entry->folder && ls_hudi_file_parse(entry->name, &files[count])) {
            files[count].size = entry->size;
            files[count++].listed = true;
        }
    }
    *partition = (ls_hudi_partition){path, files, ls_hudi_files_sort(files, count)};
    return LAKESCAN_OK;
}

ls_status ls_hudi_partition_list(const ls_runtime *runtime, const ls_hudi_table *table,
                                 const char *path, ls_arena *arena, ls_listing *listing,
                                 ls_error *error) {
    const char *folder = ls_hudi_locate(table, path, "", arena);
    LS_TRY_ALLOCATE(folder, error);
    *listing = (ls_listing){0};
    const ls_status status = ls_store_list(runtime, folder, "", true, arena, listing, error);
    return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status;
}
