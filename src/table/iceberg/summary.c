#include "table/iceberg/summary.h"

int64_t ls_iceberg_summary_count(const ls_iceberg_snapshot *snapshot, const char *key,
                                 int64_t otherwise) {
    const ls_slice text = ls_json_get_string(ls_json_get(snapshot->json, "summary"), key);
    int64_t count = 0;
    return ls_slice_to_int64(text, &count) && count >= 0 ? count : otherwise;
}

bool ls_iceberg_had_parent(const ls_iceberg_snapshot *snapshot) {
    const int64_t total = ls_iceberg_summary_count(snapshot, "total-data-files", 0);
    const int64_t added = ls_iceberg_summary_count(snapshot, "added-data-files", 0);
    return (snapshot->parent != LS_ICEBERG_NONE && snapshot->parent != -1) ||
           (snapshot->sequence != 1 &&
            (total > added || ls_iceberg_summary_count(snapshot, "deleted-data-files", 0) > 0));
}

/* Counts of zero are left out, so only the totals can prove that nothing was removed. */
static bool totals_only_grow(const ls_iceberg_table *table, const ls_iceberg_snapshot *snapshot) {
    const ls_iceberg_snapshot *parent = ls_iceberg_find_snapshot(table, snapshot->parent);
    if (!parent && ls_iceberg_had_parent(snapshot)) {
        return false;
    }
    const int64_t before = parent ? ls_iceberg_summary_count(parent, "total-data-files", -1) : 0;
    const int64_t after = ls_iceberg_summary_count(snapshot, "total-data-files", -1);
    const int64_t deletes = ls_iceberg_summary_count(snapshot, "total-delete-files", -1);
    return before >= 0 && after >= 0 && deletes >= 0 &&
           after - before == ls_iceberg_summary_count(snapshot, "added-data-files", 0) &&
           deletes == (parent ? ls_iceberg_summary_count(parent, "total-delete-files", -1) : 0);
}

ls_iceberg_effect ls_iceberg_effect_of(const ls_iceberg_table *table,
                                       const ls_iceberg_snapshot *snapshot) {
    static const char *const REMOVALS[] = {"deleted-data-files", "added-delete-files",
                                           "removed-delete-files"};
    if (ls_slice_is(snapshot->operation, "replace")) {
        return LS_ICEBERG_COMPACTS;
    }
    for (size_t i = 0; i < LS_COUNT(REMOVALS); i++) {
        if (ls_iceberg_summary_count(snapshot, REMOVALS[i], 0) > 0) {
            return LS_ICEBERG_CHANGES;
        }
    }
    return ls_slice_is(snapshot->operation, "append") || totals_only_grow(table, snapshot)
               ? LS_ICEBERG_ADDS
               : LS_ICEBERG_CHANGES;
}
