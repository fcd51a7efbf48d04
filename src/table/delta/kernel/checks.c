#include "table/delta/kernel/checks.h"

#include <inttypes.h>

#include "table/delta/lines.h"
#include "table/delta/replay.h"

ls_status ls_kernel_check_partition_keys(const ls_delta_schema *schema, const ls_json *action,
                                         ls_error *error) {
    const ls_json *values = ls_json_get(action, "partitionValues");
    for (const ls_json *member = ls_json_members(values, LS_JSON_OBJECT); member;
         member = member->next) {
        for (size_t i = 0; i < schema->partition_count; i++) {
            const char *name = ls_field_physical_name(schema->partitions[i].column);
            if (!ls_slice_is(member->key, name) &&
                ls_slice_equal_ignoring_case(member->key, ls_slice_of(name))) {
                return LS_UNSUPPORTED(error,
                                      "the log spells the partition column %s as %.*s, which the "
                                      "kernel does not match",
                                      name, LS_SLICE_SHOWN(member->key));
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status check_line(void *state, const ls_json *line, bool *done, ls_error *error) {
    (void)done;
    for (const ls_json *action = line->first; action; action = action->next) {
        LS_TRY(ls_kernel_check_partition_keys(state, action, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_kernel_check_feed(const ls_runtime *runtime, const ls_delta_table *table,
                               ls_error *error) {
    const ls_delta_log_files commits = table->log.files[LS_DELTA_COMMIT];
    ls_delta_schema schema = table->schema;
    for (size_t i = 0; schema.partition_count > 0 && i < commits.count; i++) {
        const ls_delta_log_file *commit = &commits.items[i];
        if (commit->version >= table->first_version && commit->version <= table->segment.version) {
            ls_delta_lines lines = {runtime, table->log.folder, commit, .visit = check_line,
                                    .state = &schema};
            LS_TRY(ls_delta_lines_read(&lines, error));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_kernel_check_file_count(const ls_runtime *runtime, const ls_delta_table *table,
                                     const ls_query *query, int64_t count, ls_error *error) {
    ls_metrics metrics = {0};
    ls_runtime counting = *runtime;
    counting.metrics = &metrics;
    counting.context_cache = NULL; /* the table is a copy, whose schema may differ */
    ls_planner *planner = NULL;
    LS_TRY(ls_delta_plan_snapshot(&counting, table, query, &planner, error));
    ls_status status = LAKESCAN_OK;
    for (bool more = true; more && status == LAKESCAN_OK;) {
        ls_split *split = NULL;
        status = planner->next(planner, &split, error);
        more = split != NULL;
        ls_split_free(split);
    }
    planner->free(planner);
    ls_metrics_add_reads(runtime->metrics, &metrics);
    LS_TRY(status);
    const int64_t live = metrics.values[LS_FILES_KEPT] + metrics.values[LS_FILES_PRUNED];
    if (live != count) {
        return LS_UNSUPPORTED(error,
                              "the kernel finds %" PRId64 " live files where %s has %" PRId64
                              "; the log may write one path in two ways",
                              count, table->log.folder, live);
    }
    return LAKESCAN_OK;
}
