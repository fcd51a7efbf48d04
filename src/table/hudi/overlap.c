#include "table/hudi/overlap.h"

#include "table/hudi/archive.h"
#include "table/hudi/commit.h"

/* Of an active instant. A compaction has a name of its own until it completes, and a clustering is
 * known by its plan. */
static ls_status changes_rows(const ls_runtime *runtime, ls_hudi_table *table,
                              const ls_hudi_instant *instant, bool *changes, ls_error *error) {
    ls_hudi_document metadata = {0};
    ls_status status = LAKESCAN_OK;
    if (instant->complete) {
        status = ls_hudi_commit_read(runtime, instant, &metadata, error);
    } else if (strcmp(instant->action, "replacecommit") == 0) {
        const char *plan = ls_arena_format(&table->base.arena, "%s/%s.replacecommit.requested",
                                           table->timeline.folder, instant->time);
        LS_TRY_ALLOCATE(plan, error);
        status = ls_hudi_document_read(runtime, plan, &metadata, error);
    }
    *changes = !ls_hudi_is_table_service(metadata.root);
    ls_hudi_document_free(&metadata);
    return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status;
}

/* A writer keeps a heartbeat wherever others may commit beside it. */
static ls_status check_pending(const ls_runtime *runtime, ls_hudi_table *table, const char *time,
                               ls_error *error) {
    const char *heartbeat =
        ls_hudi_locate(table, LS_HUDI_FOLDER "/.heartbeat", time, &table->base.arena);
    ls_buffer *buffer = NULL;
    ls_slice content;
    LS_TRY_ALLOCATE(heartbeat, error);
    const ls_status status = ls_store_read(runtime, heartbeat, &buffer, &content, error);
    ls_buffer_release(buffer);
    if (status == LAKESCAN_NOT_FOUND) {
        ls_runtime_warn(
            runtime,
            "%s: the commit range passes over instant %s, which is incomplete and has no "
            "heartbeat; should it still complete, a later range will not have it",
            table->base.location, time);
        return LAKESCAN_OK;
    }
    LS_TRY(status);
    return LS_FAIL(
        error, LAKESCAN_NO_SUCH_VERSION,
        "%s: the commit range passes over instant %s, which is still being written, so the "
        "next range would miss it; wait for it, or end the range with to=%s",
        table->base.location, time, time);
}

ls_status ls_hudi_check_overlap(const ls_runtime *runtime, ls_hudi_table *table, ls_error *error) {
    const ls_hudi_timeline *timeline = &table->timeline;
    if (!table->has_range || timeline->by_completion || !table->newest) {
        return LAKESCAN_OK;
    }
    const ls_hudi_instant *start = ls_hudi_timeline_find(timeline, table->start);
    const bool follows_commit =
        table->start_outside && start && start->complete && !start->archived;
    const ls_hudi_instant *late = NULL;
    for (const ls_hudi_instant *instant = timeline->instants; instant < table->newest; instant++) {
        const bool before = ls_hudi_is_before_range(table, instant->time);
        const bool suspect = instant->complete ? !late && before && follows_commit &&
                                                     instant->modified > start->modified
                                               : !before;
        bool changes = false;
        if (suspect && ls_hudi_is_write(instant->action)) {
            LS_TRY(changes_rows(runtime, table, instant, &changes, error));
        }
        if (changes && instant->complete) {
            late = instant;
        } else if (changes) {
            LS_TRY(check_pending(runtime, table, instant->time, error));
        }
    }
    if (late) {
        ls_runtime_warn(
            runtime,
            "%s: the commit range leaves out commit %s, which by its file's time completed "
            "after %s; if its rows have not been read, start with from=%s",
            table->base.location, late->time, table->start, late->time);
    }
    return LAKESCAN_OK;
}
