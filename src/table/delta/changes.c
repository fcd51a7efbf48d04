/* Each commit is read twice. The survey finds out what kind it is and which files it both removes
 * and adds; then its actions become splits. */
#include "table/delta/changes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash_table.h"
#include "table/added_columns.h"
#include "table/delta/commit_range.h"
#include "table/delta/history.h"
#include "table/delta/lines.h"
#include "table/delta/pruner.h"
#include "table/delta/record.h"

/* A path that the commit changes data in. */
typedef struct touched {
    ls_uint128 identity;
    bool added;
    bool removed;
    ls_delta_vector old_vector; /* the remove's */
} touched;

/* What the planner knows of the commit at hand. */
typedef struct commit {
    const ls_delta_log_file *file;
    ls_arena arena; /* holds `paths` and `splits` */
    int64_t time;
    bool has_cdc;         /* its cdc files tell all */
    bool changes_nothing; /* it is a MERGE that only rewrote files */
    bool removes_rows;    /* in an incremental read */
    bool has_new_metadata;
    touched *paths;
    ls_hash_table table; /* over `paths` */
    ls_file_block *records;
    ls_split **splits;
    size_t split_count;
    size_t splits_given;
} commit;

typedef struct range_planner {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_delta_table *table;
    const ls_query *query;
    ls_delta_pruner *pruner;
    ls_arena arena;             /* holds what replaces parts of `metadata` */
    ls_delta_metadata metadata; /* in force at the commit at hand */
    int64_t next_version;
    commit at;
    ls_prefetch commits;
} range_planner;

static bool changes_data(const ls_json *body) {
    return body && ls_json_boolean(ls_json_get(body, "dataChange"), true);
}

static ls_status find_path(range_planner *self, const ls_delta_action *action, touched **path,
                           ls_error *error) {
    commit *at = &self->at;
    ls_uint128 identity = 0;
    LS_TRY(ls_delta_identify(self->pruner, action, false, &identity, error));
    ls_probe probe = ls_hash_table_probe(&at->table, (uint64_t)identity);
    for (size_t item; ls_probe_next(&probe, &item);) {
        *path = &at->paths[item];
        if ((*path)->identity == identity) {
            return LAKESCAN_OK;
        }
    }
    const size_t count = at->table.count;
    touched *paths = ls_arena_grow(&at->arena, at->paths, count, sizeof *paths);
    LS_TRY_ALLOCATE(paths && ls_hash_table_add(&at->table, (uint64_t)identity, count), error);
    at->paths = paths;
    *path = &paths[count];
    (*path)->identity = identity;
    return LAKESCAN_OK;
}

static ls_status survey_file(range_planner *self, const ls_json *body, bool add, ls_error *error) {
    ls_delta_action action;
    touched *path = NULL;
    if (!changes_data(body)) {
        return LAKESCAN_OK;
    }
    if (!add && self->table->reading == LS_DELTA_APPENDS) {
        self->at.removes_rows = true;
        return LAKESCAN_OK;
    }
    LS_TRY(ls_delta_action_from_json(body, &action, error));
    LS_TRY(find_path(self, &action, &path, error));
    *(add ? &path->added : &path->removed) = true;
    ls_delta_vector *vector = &path->old_vector;
    if (!add && action.vector.storage_type.data) {
        *vector = action.vector;
        vector->storage_type.data = ls_arena_copy(&self->at.arena, vector->storage_type);
        vector->path_or_inline.data = ls_arena_copy(&self->at.arena, vector->path_or_inline);
        LS_TRY_ALLOCATE(vector->storage_type.data && vector->path_or_inline.data, error);
    }
    return LAKESCAN_OK;
}

/* Spark rewrites the files that a MERGE matched even if it changes no row, and writes no cdc. */
static bool is_idle_merge(const ls_json *info) {
    static const char *const COUNTS[] = {"numTargetRowsInserted", "numTargetRowsUpdated",
                                         "numTargetRowsDeleted"};
    bool idle = ls_slice_is(ls_json_get_string(info, "operation"), "MERGE");
    for (size_t i = 0; i < LS_COUNT(COUNTS); i++) {
        const ls_json *count = ls_json_get(ls_json_get(info, "operationMetrics"), COUNTS[i]);
        idle = idle && count && ls_slice_is(count->text, "0");
    }
    return idle;
}

static ls_status survey(void *state, const ls_json *line, bool *done, ls_error *error) {
    range_planner *self = state;
    commit *at = &self->at;
    const ls_json *info = ls_json_get(line, "commitInfo");
    const ls_json *protocol = ls_json_get(line, "protocol");
    const ls_json *metadata = ls_json_get(line, "metaData");
    (void)done;
    if (self->table->reading == LS_DELTA_CHANGES) {
        at->has_cdc |= ls_json_get(line, "cdc") != NULL;
        at->changes_nothing |= is_idle_merge(info);
    }
    if (info) {
        at->time = ls_delta_commit_time(&self->table->metadata, at->file, info);
    }
    at->has_new_metadata |= protocol || metadata;
    LS_TRY(ls_delta_take_protocol(protocol, &self->arena, &self->metadata, error));
    LS_TRY(ls_delta_take_metadata(metadata, &self->arena, &self->metadata, error));
    LS_TRY(survey_file(self, ls_json_get(line, "add"), true, error));
    return survey_file(self, ls_json_get(line, "remove"), false, error);
}

static ls_status add_split(range_planner *self, const ls_delta_action *action,
                           const ls_delta_vector *only, const char *change, ls_error *error) {
    commit *at = &self->at;
    if (self->table->schema.partition_count > 0 && !action->partition_json) {
        return LS_UNSUPPORTED(error, "the action on %.*s does not record its partition values",
                              LS_SLICE_SHOWN(action->path));
    }
    ls_split **splits = ls_arena_grow(&at->arena, at->splits, at->split_count, sizeof *splits);
    LS_TRY_ALLOCATE(splits, error);
    at->splits = splits;
    ls_split **split = &splits[at->split_count++];
    LS_TRY(ls_delta_prune(self->pruner, action, only, split, error));
    LS_TRY(ls_delta_keep_statistics(self->runtime, self->table, self->query, action, &at->records,
                                    *split, error));
    if (*split && self->table->reading == LS_DELTA_CHANGES) {
        LS_TRY(ls_label_change(*split, change, at->file->version, at->time, error));
        if (!self->runtime->reference && ls_split_ruled_out(*split, &self->query->filter)) {
            ls_split_free(*split);
            *split = NULL;
        }
    }
    return LAKESCAN_OK;
}

/* Rows in the new vector alone were deleted. Rows in the old one alone came back, as by RESTORE. */
static ls_status add_difference(range_planner *self, ls_delta_action action,
                                ls_delta_vector old_vector, ls_error *error) {
    const ls_delta_vector new_vector = action.vector;
    action.stats = (ls_slice){0}; /* they need not cover deleted rows */
    if (new_vector.storage_type.data) {
        action.vector = old_vector;
        LS_TRY(add_split(self, &action, &new_vector, "delete", error));
    }
    action.vector = new_vector;
    return old_vector.storage_type.data ? add_split(self, &action, &old_vector, "insert", error)
                                        : LAKESCAN_OK;
}

static ls_status take_file(range_planner *self, const ls_json *body, bool add, ls_error *error) {
    ls_delta_action action;
    touched *path = NULL;
    if (!changes_data(body)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_delta_action_from_json(body, &action, error));
    LS_TRY(find_path(self, &action, &path, error));
    if (path->added && path->removed) {
        return add ? add_difference(self, action, path->old_vector, error) : LAKESCAN_OK;
    }
    return add_split(self, &action, NULL, add ? "insert" : "delete", error);
}

static ls_status take_line(void *state, const ls_json *line, bool *done, ls_error *error) {
    range_planner *self = state;
    const ls_json *cdc = ls_json_get(line, "cdc");
    ls_delta_action action;
    (void)done;
    if (!self->at.has_cdc) {
        LS_TRY(take_file(self, ls_json_get(line, "remove"), false, error));
        return take_file(self, ls_json_get(line, "add"), true, error);
    }
    if (!cdc) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_delta_action_from_json(cdc, &action, error));
    action.stats = (ls_slice){0};
    return add_split(self, &action, NULL, NULL, error);
}

static void clear_commit(commit *at) {
    for (size_t i = at->splits_given; i < at->split_count; i++) {
        ls_split_free(at->splits[i]);
    }
    ls_file_block_release(at->records);
    ls_hash_table_free(&at->table);
    ls_arena_free(&at->arena);
    *at = (commit){0};
}

static int64_t name_commit(const void *state, size_t index, ls_text *location) {
    const ls_delta_log *log = state;
    return ls_delta_log_locate(log, &log->files[LS_DELTA_COMMIT].items[index], location);
}

static ls_status read_commit(range_planner *self, int64_t version, ls_error *error) {
    const ls_delta_log *log = &self->table->log;
    commit *at = &self->at;
    clear_commit(at);
    at->file = ls_delta_log_find(log, LS_DELTA_COMMIT, version);
    if (!at->file) {
        return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                       "the commit range needs commit %" PRId64 ", which is missing from %s",
                       version, log->folder);
    }
    const ls_delta_log_files *commits = &log->files[LS_DELTA_COMMIT];
    const size_t index = (size_t)(at->file - commits->items);
    const size_t end = index + LS_MIN(commits->count - index,
                                      (size_t)(self->table->segment.version - version) + 1);
    ls_prefetch_slide(&self->commits, self->runtime,
                      (ls_sequence){end, LS_NEED_ALL, name_commit, log}, index);
    at->time = ls_delta_commit_time(&self->table->metadata, at->file, NULL);
    ls_delta_lines lines = {self->runtime, log->folder, at->file, .visit = survey, .state = self};
    LS_TRY(ls_delta_lines_read(&lines, error));
    if (at->removes_rows && !self->table->skips_changes) {
        return LS_UNSUPPORTED(error,
                              "version %" PRId64 " of %s removes or changes rows, which an "
                              "incremental read cannot show. Read the table's changes instead, or "
                              "pass over such commits with --skip-changes (setting skip_changes)",
                              version, self->table->base.location);
    }
    if (at->has_new_metadata || version == self->table->first_version) {
        LS_TRY(ls_delta_check_range(self->table, &self->metadata, version, error));
    }
    if (self->table->reading == LS_DELTA_CHANGES) {
        LS_TRY(ls_delta_check_time(at->file, at->time, error));
    }
    if (at->removes_rows || (at->changes_nothing && !at->has_cdc)) {
        return LAKESCAN_OK;
    }
    lines.visit = take_line;
    return ls_delta_lines_read(&lines, error);
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    range_planner *self = (range_planner *)planner;
    commit *at = &self->at;
    for (*split = NULL; !*split;) {
        if (at->splits_given < at->split_count) {
            *split = at->splits[at->splits_given++];
            ls_metrics_add(self->runtime->metrics, *split ? LS_FILES_KEPT : LS_FILES_PRUNED, 1);
        } else if (self->next_version <= self->table->segment.version) {
            LS_TRY(read_commit(self, self->next_version++, error));
        } else {
            break;
        }
    }
    return LAKESCAN_OK;
}

static void free_planner(ls_planner *planner) {
    range_planner *self = (range_planner *)planner;
    clear_commit(&self->at);
    ls_prefetch_free(&self->commits);
    ls_delta_pruner_free(self->pruner);
    ls_arena_free(&self->arena);
    free(self);
}

ls_status ls_delta_plan_range(const ls_runtime *runtime, const ls_delta_table *table,
                              const ls_query *query, ls_planner **planner, ls_error *error) {
    range_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (range_planner){{next_split, free_planner},
                            runtime,
                            table,
                            query,
                            .metadata = table->first_metadata,
                            .next_version = table->first_version};
    const ls_status status = ls_delta_pruner_create(runtime, table, query, &made->pruner, error);
    if (status != LAKESCAN_OK) {
        free_planner(&made->base);
        return status;
    }
    *planner = &made->base;
    return LAKESCAN_OK;
}
