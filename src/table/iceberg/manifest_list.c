/* The manifests of a snapshot, pruned by their partition summaries. */
#include "table/iceberg/manifest.h"

#include <inttypes.h>

#include "column/schema_text.h"
#include "exec/file_scan.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/statistics.h"
#include "table/iceberg/summary.h"

static const char SCHEMA_TEXT[] =
    "manifest_path@500:string,partition_spec_id@502:int64,content@517:int64,sequence_number@515:"
    "int64,"
    "added_snapshot_id@503:int64,added_files_count@504:int64,existing_files_count@505:int64,"
    "deleted_files_count@506:int64,first_row_id@520:int64,key_metadata@519:binary,manifest_length@"
    "501:int64,"
    "partitions@507:[{contains_null@509:boolean,"
    "contains_nan@518:boolean,lower_bound@510:binary,upper_bound@511:binary}]";

enum {
    PATH,
    SPEC,
    CONTENT,
    SEQUENCE,
    SNAPSHOT,
    ADDED,
    EXISTING,
    DELETED,
    FIRST_ROW_ID,
    KEY,
    SIZE,
    PARTITIONS
};
enum { CONTAINS_NULL, CONTAINS_NAN, LOWER, UPPER };

typedef struct lister {
    const ls_runtime *runtime;
    const ls_iceberg_table *table;
    const ls_query *query;
    int64_t snapshot;
    ls_arena *arena;
    ls_iceberg_manifests *result;
    ls_iceberg_finder finder;
    const ls_iceberg_spec **specs; /* those bound so far */
    size_t spec_count;
    ls_bounds *bounds;      /* by slot */
    ls_file_block *keeping; /* gets the batches; may be NULL */
} lister;

static ls_status find_spec(lister *list, int64_t id, const ls_iceberg_spec **found,
                           ls_error *error) {
    for (size_t i = 0; i < list->spec_count; i++) {
        *found = list->specs[i];
        if ((*found)->id == id) {
            return LAKESCAN_OK;
        }
    }
    ls_iceberg_spec *spec = LS_ARENA_NEW(list->arena, ls_iceberg_spec, 1);
    list->specs = ls_arena_grow(list->arena, list->specs, list->spec_count, sizeof spec);
    LS_TRY_ALLOCATE(spec && list->specs, error);
    *found = list->specs[list->spec_count++] = spec;
    return ls_iceberg_spec_bind(&list->finder, list->query, id, spec, error);
}

/* Adds a manifest of which only the place is known yet. */
static ls_status add_manifest(lister *list, ls_slice path, ls_iceberg_manifest **manifest,
                              ls_error *error) {
    ls_iceberg_manifests *result = list->result;
    ls_text text = {0};
    const ls_status status = ls_iceberg_locate(list->table, path, &text, error);
    const char *location = ls_arena_adopt(list->arena, &text);
    LS_TRY(status);
    result->items = ls_arena_grow(list->arena, result->items, result->count, sizeof **manifest);
    LS_TRY_ALLOCATE(location && result->items, error);
    *manifest = &result->items[result->count++];
    **manifest = (ls_iceberg_manifest){location, -1, .snapshot = LS_ICEBERG_NONE,
                                       .first_row_id = -1, .live_files = -1};
    return LAKESCAN_OK;
}

static ls_bounds summary_bounds(const ls_iceberg_transform *transform, ls_array *const *summary,
                                size_t at, ls_arena *scratch) {
    const ls_type type = ls_iceberg_transform_result(transform);
    ls_bounds bounds = ls_bounds_unknown();
    bounds.maybe_null = ls_array_integer_or(summary[CONTAINS_NULL], at, 1);
    bounds.maybe_nan = ls_array_integer_or(summary[CONTAINS_NAN], at, 1);
    /* Java orders UUIDs here by signed halves, so a fixed's range is no range of bytes. */
    const ls_slice lower = ls_array_bytes_or_none(summary[LOWER], at);
    const ls_slice upper = ls_array_bytes_or_none(summary[UPPER], at);
    if (type.kind != LS_FIXED || ls_slice_equal(lower, upper)) {
        /* Allowing for any cut costs no file's pruning, as the manifest has whole values. */
        ls_iceberg_decode_bounds(type, lower, upper, 0, scratch, &bounds);
    }
    return bounds;
}

static bool is_ruled_out(lister *list, const ls_iceberg_spec *spec, const ls_array *partitions,
                         size_t row) {
    const ls_filter *filter = &list->query->filter;
    const int32_t *offsets = ls_array_offsets(partitions) + row;
    if (list->runtime->reference) {
        return false;
    }
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        list->bounds[slot] = ls_bounds_unknown();
    }
    for (size_t i = 0;
         (size_t)(offsets[1] - offsets[0]) == spec->field_count && i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        if (field->slot != SIZE_MAX) {
            const ls_bounds results =
                summary_bounds(&field->transform, partitions->children[0]->children,
                               (size_t)offsets[0] + i, list->arena);
            ls_iceberg_transform_apply(&field->transform, &results, list->arena,
                                       &list->bounds[field->slot]);
        }
    }
    return ls_filter_evaluate_bounds(filter, list->bounds) == LS_NO_ROW;
}

static ls_status take_batch(void *state, const ls_array *batch, ls_error *error) {
    lister *list = state;
    ls_array *const *columns = batch->children;
    for (size_t row = 0; row < batch->length; row++) {
        ls_iceberg_manifest *manifest = NULL;
        if (ls_array_bytes_or_none(columns[KEY], row).length > 0) {
            return LS_UNSUPPORTED(error, "Iceberg encryption is not supported");
        }
        LS_TRY(add_manifest(list, ls_array_bytes_or_none(columns[PATH], row), &manifest, error));
        LS_TRY(find_spec(list, ls_array_integer_or(columns[SPEC], row, 0), &manifest->spec, error));
        const int64_t added = ls_array_integer_or(columns[ADDED], row, -1);
        const int64_t existing = ls_array_integer_or(columns[EXISTING], row, -1);
        manifest->size = ls_array_integer_or(columns[SIZE], row, -1);
        manifest->deletes = ls_array_integer_or(columns[CONTENT], row, 0) != 0;
        manifest->sequence = ls_array_integer_or(columns[SEQUENCE], row, 0);
        manifest->snapshot = ls_array_integer_or(columns[SNAPSHOT], row, LS_ICEBERG_NONE);
        manifest->first_row_id = ls_array_integer_or(columns[FIRST_ROW_ID], row, -1);
        manifest->live_files =
            added < 0 || existing < 0 ? -1 : LS_MIN(added, INT32_MAX) + LS_MIN(existing, INT32_MAX);
        if (!manifest->deletes && manifest->snapshot == list->snapshot) {
            const int64_t removed = ls_array_integer_or(columns[DELETED], row, 0);
            list->result->removed_files += LS_MIN(LS_MAX(removed, 0), INT32_MAX);
        }
        manifest->pruned = is_ruled_out(list, manifest->spec, columns[PARTITIONS], row);
    }
    return list->keeping ? ls_file_block_hold(list->keeping, (ls_array *)batch, error)
                         : LAKESCAN_OK;
}

/* Early version 1 snapshots name their manifests themselves, and only those know their spec. */
static ls_status take_listed(lister *list, const ls_json *paths, ls_error *error) {
    const ls_file_format *avro = NULL;
    LS_TRY(ls_file_format_find("avro", &avro, error));
    for (const ls_json *path = ls_json_members(paths, LS_JSON_ARRAY); path; path = path->next) {
        ls_iceberg_manifest *manifest = NULL;
        ls_file *file = NULL;
        int64_t spec = 0;
        LS_TRY(add_manifest(list, ls_json_string(path), &manifest, error));
        LS_TRY(avro->open(list->runtime, manifest->location, &(ls_file_options){0}, &file, error));
        const ls_slice *recorded = ls_file_property(file, "partition-spec-id");
        if (recorded) {
            ls_slice_to_int64(*recorded, &spec);
        }
        avro->close(file);
        LS_TRY(find_spec(list, spec, &manifest->spec, error));
    }
    return LAKESCAN_OK;
}

static ls_status read_list(const ls_runtime *runtime, const ls_iceberg_table *table,
                           const ls_query *query, const ls_iceberg_snapshot *snapshot,
                           ls_file_block *batches, ls_arena *arena, ls_iceberg_manifests *manifests,
                           ls_error *error) {
    const ls_json *paths = ls_json_get(snapshot->json, "manifests");
    const ls_slice path = ls_json_get_string(snapshot->json, "manifest-list");
    lister list = {runtime,
                   table,
                   query,
                   snapshot->id,
                   arena,
                   manifests,
                   {table, arena, NULL},
                   .bounds = LS_ARENA_NEW(arena, ls_bounds, query->filter.column_count)};
    *manifests = (ls_iceberg_manifests){0};
    if (paths && !path.data) {
        return take_listed(&list, paths, error);
    }
    if (batches && batches->array_count > 0) {
        LS_TRY_ALLOCATE(list.bounds, error);
        for (size_t i = 0; i < batches->array_count; i++) {
            LS_TRY(take_batch(&list, batches->arrays[i], error));
        }
        return LAKESCAN_OK;
    }
    list.keeping = batches;
    ls_text text = {0};
    const ls_status status = ls_iceberg_locate(table, path, &text, error);
    ls_file_request request = {{.version = -1, .match = LS_MATCH_ID},
                               .location = ls_arena_adopt(arena, &text),
                               .file_format = "avro"};
    LS_TRY(status);
    LS_TRY_ALLOCATE(list.bounds && request.location &&
                        ls_schema_from_text(SCHEMA_TEXT, arena, &request.shape.schema),
                    error);
    return ls_file_scan_each(runtime, &request, take_batch, &list, error);
}

/* INT64_MAX if a manifest's count is not recorded. */
static int64_t count_data_files(const ls_iceberg_manifests *manifests) {
    int64_t count = 0;
    for (size_t i = 0; i < manifests->count; i++) {
        if (!manifests->items[i].deletes && manifests->items[i].live_files < 0) {
            return INT64_MAX;
        }
        count += manifests->items[i].deletes ? 0 : manifests->items[i].live_files;
    }
    return count;
}

/* A list that was cut between two blocks is still a valid Avro file. But some writers get the
 * snapshot's total wrong, so one that falls short of it is held against its parent's list too. */
ls_status ls_iceberg_list_manifests(const ls_runtime *runtime, const ls_iceberg_table *table,
                                    const ls_query *query, const ls_iceberg_snapshot *snapshot,
                                    ls_file_block *batches, ls_arena *arena,
                                    ls_iceberg_manifests *manifests, ls_error *error) {
    enum { FEWEST_IN_A_BLOCK = 32 }; /* writers end one at 16,000 bytes or more */
    const bool checked = batches && batches->array_count > 0;
    LS_TRY(read_list(runtime, table, query, snapshot, batches, arena, manifests, error));
    const int64_t listed = count_data_files(manifests);
    const int64_t total = ls_iceberg_summary_count(snapshot, "total-data-files", 0);
    if (listed >= total || checked) {
        return LAKESCAN_OK;
    }
    const ls_iceberg_snapshot *parent = ls_iceberg_find_snapshot(table, snapshot->parent);
    int64_t carried = manifests->count < FEWEST_IN_A_BLOCK ? 0 : total;
    if (parent) {
        ls_iceberg_manifests before;
        LS_TRY(read_list(runtime, table, query, parent, NULL, arena, &before, error));
        carried = count_data_files(&before) -
                  LS_MAX(manifests->removed_files,
                         ls_iceberg_summary_count(snapshot, "deleted-data-files", 0));
    }
    if (manifests->count > 0 &&
        listed - ls_iceberg_summary_count(snapshot, "added-data-files", 0) >= carried) {
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(
        error,
        "the manifest list %.*s lacks %" PRId64 " of its snapshot's data files; is it truncated?",
        LS_SLICE_SHOWN(ls_json_get_string(snapshot->json, "manifest-list")), total - listed);
}
