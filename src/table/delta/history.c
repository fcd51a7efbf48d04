#include "table/delta/history.h"

#include <inttypes.h>

#include "base/calendar.h"
#include "table/delta/lines.h"

/* A commit's file is written moments after the commit notes the time, though clocks may differ. */
enum { NANOSECONDS_PER_MILLISECOND = 1000000, SUSPECT_MILLISECONDS = 5 * 60 * 1000 };

/* The first version with an in-commit timestamp. */
static int64_t first_timed_version(const ls_delta_metadata *metadata) {
    const char *text = ls_delta_property(metadata, "delta.inCommitTimestampEnablementVersion");
    int64_t version = 0;
    if (!ls_delta_property_is(metadata, "delta.enableInCommitTimestamps", "true")) {
        return INT64_MAX;
    }
    return text && ls_slice_to_int64(ls_slice_of(text), &version) ? version : 0;
}

int64_t ls_delta_commit_time(const ls_delta_metadata *metadata, const ls_delta_log_file *commit,
                             const ls_json *info) {
    if (commit->version < first_timed_version(metadata)) {
        return commit->modified;
    }
    const bool required = ls_delta_has_name(metadata->writer_features, "inCommitTimestamp");
    return ls_json_integer(ls_json_get(info, "inCommitTimestamp"),
                           required ? LS_DELTA_NO_TIME : commit->modified);
}

ls_status ls_delta_check_time(const ls_delta_log_file *commit, int64_t time, ls_error *error) {
    if (time == LS_DELTA_NO_TIME) {
        return LS_CORRUPT(error,
                          "the time of version %" PRId64 " is not known: the table has in-commit "
                          "timestamps, but %s has no inCommitTimestamp",
                          commit->version, commit->name);
    }
    return LAKESCAN_OK;
}

typedef struct commit_facts {
    const ls_delta_table *table;
    const ls_delta_log_file *commit;
    int64_t time;      /* by the rule in history.h */
    int64_t recorded;  /* what commitInfo calls its timestamp; `time` if it has none */
    ls_text operation; /* empty if it has none */
    ls_text details;   /* the rest of commitInfo, as JSON */
    ls_prefetch ahead;
} commit_facts;

static ls_status take_info(void *state, const ls_json *action, bool *done, ls_error *error) {
    commit_facts *facts = state;
    const ls_json *info = ls_json_get(action, "commitInfo");
    const ls_slice operation = ls_json_get_string(info, "operation");
    if (!info) {
        return LAKESCAN_OK;
    }
    *done = true;
    facts->time = ls_delta_commit_time(&facts->table->metadata, facts->commit, info);
    facts->recorded = ls_json_integer(ls_json_get(info, "timestamp"), facts->time);
    ls_text_append(&facts->operation, operation.data, operation.length);
    ls_json_write(info, &facts->details);
    return facts->operation.failed ? LS_OUT_OF_MEMORY(error)
                                   : ls_text_check(&facts->details, error);
}

/* Reuses the texts in `facts`. */
static ls_status read_facts(const ls_runtime *runtime, const ls_delta_log_file *commit,
                            commit_facts *facts, ls_error *error) {
    facts->commit = commit;
    facts->time = facts->recorded = ls_delta_commit_time(&facts->table->metadata, commit, NULL);
    ls_text_clear(&facts->operation);
    ls_text_clear(&facts->details);
    ls_delta_lines lines = {
        runtime,       facts->table->log.folder, commit, .without_files = true, .visit = take_info,
        .state = facts};
    return ls_delta_lines_read(&lines, error);
}

static ls_status read_time(const ls_runtime *runtime, const ls_delta_log_file *commit,
                           commit_facts *facts, ls_error *error) {
    LS_TRY(read_facts(runtime, commit, facts, error));
    return ls_delta_check_time(commit, facts->time, error);
}

static void free_facts(commit_facts *facts) {
    ls_text_free(&facts->operation);
    ls_text_free(&facts->details);
    ls_prefetch_free(&facts->ahead);
}

static void add_time(int64_t milliseconds, ls_text *out) {
    ls_timestamp_format((ls_int128)milliseconds * NANOSECONDS_PER_MILLISECOND, true, out);
}

/* `facts` are those of the first commit whose file is later than `as_of`. If the commit itself
 * is not, and is far earlier than its file, then that is a copy, and would hide the commit. */
static ls_status check_not_copied(const commit_facts *facts, ls_int128 as_of, ls_error *error) {
    if (facts->recorded > as_of ||
        (ls_int128)facts->time - facts->recorded <= SUSPECT_MILLISECONDS) {
        return LAKESCAN_OK;
    }
    ls_text times = {0};
    add_time(facts->recorded, &times);
    ls_text_add(&times, ", but its log file was modified at ");
    add_time(facts->time, &times);
    ls_error_set(error, LAKESCAN_NO_SUCH_VERSION,
                 "the version as of that time is not known: version %" PRId64 " says that it was "
                 "committed at %s. Time travel goes by file times, which copying a table resets; "
                 "name a version with --at",
                 facts->commit->version, ls_text_string(&times));
    ls_text_free(&times);
    return LAKESCAN_NO_SUCH_VERSION;
}

/* Counts the commits that are not later than `time`. */
static ls_status count_until(const ls_runtime *runtime, ls_delta_log_files commits, ls_int128 time,
                             commit_facts *facts, size_t *count, ls_error *error) {
    const int64_t timed = first_timed_version(&facts->table->metadata);
    size_t low = 0;
    for (size_t high = commits.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        facts->time = commits.items[middle].modified;
        if (commits.items[middle].version >= timed) {
            LS_TRY(read_time(runtime, &commits.items[middle], facts, error));
        }
        if (facts->time <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *count = low;
    return LAKESCAN_OK;
}

static ls_status fail_as_too_early(const ls_runtime *runtime, ls_delta_log_files commits,
                                   const char *time, commit_facts *facts, ls_error *error) {
    LS_TRY(read_time(runtime, &commits.items[commits.count - 1], facts, error));
    const int64_t last = facts->time;
    LS_TRY(read_time(runtime, commits.items, facts, error));
    ls_text range = {0};
    add_time(facts->time, &range);
    ls_text_format(&range, " (version %" PRId64 ") to ", commits.items->version);
    add_time(last, &range);
    ls_error_set(error, LAKESCAN_NO_SUCH_VERSION,
                 "the table has no version as of %s; its commits run from %s (version %" PRId64 ")",
                 time, ls_text_string(&range), commits.items[commits.count - 1].version);
    ls_text_free(&range);
    return LAKESCAN_NO_SUCH_VERSION;
}

static ls_status search_commits(const ls_runtime *runtime, const char *time, commit_facts *facts,
                                int64_t *version, ls_error *error) {
    const ls_delta_log *log = &facts->table->log;
    const int64_t earliest = ls_delta_log_earliest(log);
    ls_delta_log_files commits = log->files[LS_DELTA_COMMIT];
    for (; commits.count > 0 && commits.items->version < earliest; commits.count--) {
        commits.items++;
    }
    ls_moment moment;
    if (commits.count == 0 || !ls_moment_parse(ls_slice_of(time), &moment)) {
        return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION, "the log has no commit as of %s", time);
    }
    const ls_int128 milliseconds =
        ls_floor_divide(ls_moment_nanoseconds(moment), NANOSECONDS_PER_MILLISECOND);
    /* A copy's file times can be later than its in-commit timestamps, so those are asked first. */
    const int64_t timed = first_timed_version(&facts->table->metadata);
    size_t untimed = 0;
    while (untimed < commits.count && commits.items[untimed].version < timed) {
        untimed++;
    }
    size_t count = 0;
    LS_TRY(count_until(runtime,
                       (ls_delta_log_files){commits.items + untimed, commits.count - untimed},
                       milliseconds, facts, &count, error));
    if (count > 0) {
        count += untimed;
    } else {
        LS_TRY(count_until(runtime, (ls_delta_log_files){commits.items, untimed}, milliseconds,
                           facts, &count, error));
    }
    if (count < untimed) {
        LS_TRY(read_facts(runtime, &commits.items[count], facts, error));
        LS_TRY(check_not_copied(facts, milliseconds, error));
    }
    if (count == 0) {
        return fail_as_too_early(runtime, commits, time, facts, error);
    }
    *version = commits.items[count - 1].version;
    if (count < commits.count && commits.items[count].version != *version + 1) {
        return LS_CORRUPT(error,
                          "the log has a gap: commit %" PRId64
                          ", which may be the one as of %s, is missing",
                          *version + 1, time);
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_version_as_of(const ls_runtime *runtime, const ls_delta_table *table,
                                 const char *time, int64_t *version, ls_error *error) {
    commit_facts facts = {.table = table};
    const ls_status status = search_commits(runtime, time, &facts, version, error);
    free_facts(&facts);
    return status;
}

static int64_t name_from_newest(const void *state, size_t index, ls_text *location) {
    const ls_delta_log *log = state;
    const ls_delta_log_files *commits = &log->files[LS_DELTA_COMMIT];
    return ls_delta_log_locate(log, &commits->items[commits->count - 1 - index], location);
}

static ls_status report_commits(const ls_runtime *runtime, const ls_delta_log *log,
                                commit_facts *facts, ls_report *report, ls_error *error) {
    const ls_delta_log_files commits = log->files[LS_DELTA_COMMIT];
    const ls_sequence sequence = {commits.count, LS_NEED_ALL, name_from_newest, log};
    for (size_t i = commits.count; i-- > 0;) {
        const ls_delta_log_file *commit = &commits.items[i];
        if (commit->version > facts->table->segment.version ||
            commit->version < facts->table->first_version) {
            continue;
        }
        ls_prefetch_slide(&facts->ahead, runtime, sequence, commits.count - 1 - i);
        LS_TRY(read_facts(runtime, commit, facts, error));
        ls_report_integer(report, commit->version);
        ls_report_integer(report, facts->time == LS_DELTA_NO_TIME ? commit->modified : facts->time);
        ls_report_text(report,
                       facts->operation.length ? ls_text_slice(&facts->operation) : (ls_slice){0});
        ls_report_text(report,
                       facts->details.length ? ls_text_slice(&facts->details) : (ls_slice){0});
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_history(const ls_runtime *runtime, const ls_table *table, ls_report *report,
                           ls_error *error) {
    commit_facts facts = {.table = (const ls_delta_table *)table};
    ls_arena arena = {0};
    ls_delta_log log;
    ls_status status = ls_delta_log_list(runtime, table->location, facts.table->log.catalog, 0,
                                         true, &arena, &log, error);
    if (status == LAKESCAN_OK) {
        status = report_commits(runtime, &log, &facts, report, error);
    }
    free_facts(&facts);
    ls_arena_free(&arena);
    return status;
}
