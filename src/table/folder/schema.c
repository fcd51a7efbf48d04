#include "table/folder/schema.h"

#include "expr/built.h"
#include "table/folder/inspect.h"
#include "table/folder/listing.h"
#include "table/folder/merge.h"
#include "table/folder/partitions.h"
#include "table/folder/walk.h"

/* ---- From a catalog ---- */

static bool copy_children(ls_field *field, ls_arena *arena) {
    const ls_field *from = field->children;
    bool copied = ls_field_allocate_children(field, field->child_count, arena);
    for (size_t i = 0; copied && i < field->child_count; i++) {
        field->children[i] = from[i];
        copied = copy_children(&field->children[i], arena);
    }
    return copied;
}

/* Hive's ORC files may name their columns only by position. */
static bool add_position_alias(const ls_field *schema, size_t index, ls_arena *arena) {
    const char *alias = ls_arena_format(arena, "_col%zu", index);
    if (alias && !schema->children[index].aliases.length && !ls_field_child(schema, alias)) {
        schema->children[index].aliases = (ls_slice){alias, strlen(alias) + 1};
    }
    return alias != NULL;
}

static ls_status take_catalog_columns(ls_folder_table *table, ls_error *error) {
    const ls_catalog_entry *entry = table->entry;
    ls_arena *arena = &table->base.arena;
    ls_field *schema = &table->schema;
    *schema = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    schema->children = (ls_field *)entry->columns;
    schema->child_count = entry->column_count;
    LS_TRY_ALLOCATE(copy_children(schema, arena), error);
    for (size_t i = 0; i < schema->child_count; i++) {
        ls_field *column = &schema->children[i];
        column->partition = i >= entry->column_count - entry->partition_column_count;
        column->nullable = true;
        LS_TRY_ALLOCATE(column->partition || add_position_alias(schema, i, arena), error);
    }
    ls_schema_number(schema);
    table->complete = true;
    return LAKESCAN_OK;
}

/* ---- From the files that have been inspected ---- */

static ls_status merge_inspected(ls_folder_table *table, const ls_folder *folder, ls_merger *merger,
                                 ls_error *error) {
    for (size_t i = 0; folder->listed && i < folder->file_count; i++) {
        const ls_folder_file *file = &folder->files[i];
        if (file->inspected && file->schema->merge != table->merges) {
            file->schema->merge = table->merges;
            LS_TRY(ls_merger_add(merger, &file->schema->fields, file->location, error));
        }
    }
    for (size_t i = 0; folder->listed && i < folder->child_count; i++) {
        LS_TRY(merge_inspected(table, &folder->children[i], merger, error));
    }
    return LAKESCAN_OK;
}

/* One that the files have too keeps their type and place. */
static ls_status add_partition_column(ls_merger *merger, const ls_folder_key *key,
                                      ls_error *error) {
    ls_field *schema = &merger->schema;
    bool found = false;
    for (size_t i = 0; i < schema->child_count; i++) {
        ls_field *column = &schema->children[i];
        if (ls_slice_equal_ignoring_case(ls_slice_of(column->name), ls_slice_of(key->name))) {
            column->type = column->type.kind == LS_NULL ? ls_folder_key_type(key) : column->type;
            column->partition = column->nullable = found = true;
        }
    }
    ls_field column = ls_field_of(key->name, ls_folder_key_type(key));
    column.partition = true;
    LS_TRY_ALLOCATE(found || ls_merger_add_child(merger, schema, column), error);
    return LAKESCAN_OK;
}

static bool has_inspected_file(const ls_folder_table *table) {
    return table->schema_index.count > 0;
}

static ls_status merge_known(ls_folder_table *table, ls_arena *arena, ls_field *schema,
                             ls_error *error) {
    ls_merger merger = {arena, .schema = ls_field_of("", (ls_type){.kind = LS_STRUCT})};
    table->merges++;
    LS_TRY(merge_inspected(table, &table->top, &merger, error));
    for (const ls_folder_key *key = table->keys; key; key = key->next) {
        LS_TRY(add_partition_column(&merger, key, error));
    }
    *schema = merger.schema;
    ls_schema_number(schema);
    return LAKESCAN_OK;
}

/* ---- Choosing files to inspect ---- */

static ls_status collect_files(ls_folder_walk *walk, ls_folder_file ***files, size_t *count,
                               ls_error *error) {
    for (ls_folder *folder;;) {
        LS_TRY(ls_folder_walk_next(walk, &folder, error));
        if (!folder) {
            return LAKESCAN_OK;
        }
        for (size_t i = 0; i < folder->file_count; i++) {
            *files = ls_arena_grow(&walk->arena, *files, *count, sizeof **files);
            LS_TRY_ALLOCATE(*files, error);
            (*files)[(*count)++] = &folder->files[i];
        }
    }
}

/* All is listed first, so that a table among the folders is what an error tells of. */
static ls_status inspect_matching(const ls_runtime *runtime, ls_folder_table *table,
                                  const ls_query *query, ls_error *error) {
    ls_folder_walk walk = {runtime, table, query, .has_latch = true, .width = LS_FOLDERS_AT_ONCE};
    ls_folder_file **files = NULL;
    size_t count = 0;
    ls_status status = collect_files(&walk, &files, &count, error);
    if (status == LAKESCAN_OK) {
        status = ls_folder_inspect(runtime, table, files, count, error);
    }
    ls_folder_walk_free(&walk);
    return status;
}

static ls_status find_first(const ls_runtime *runtime, ls_folder_table *table,
                            ls_folder_file **file, ls_error *error) {
    ls_folder_walk walk = {runtime, table, .has_latch = true};
    ls_folder *folder = NULL;
    ls_status status;
    do {
        walk.width = 1;
        status = ls_folder_walk_next(&walk, &folder, error);
    } while (folder && folder->file_count == 0);
    ls_folder_walk_free(&walk);
    *file = folder ? folder->files : NULL;
    return status;
}

/* Null comes first, and 10 after 9. */
static bool is_later(const ls_folder *folder, const ls_folder *earlier) {
    const ls_folder_value *values[] = {folder->values, earlier->values};
    int64_t numbers[2];
    if (!values[0] || !values[1] || values[0] == values[1]) {
        return true;
    }
    return values[0]->text.data &&
           !(values[1]->text.data && ls_slice_to_int64(values[0]->text, &numbers[0]) &&
             ls_slice_to_int64(values[1]->text, &numbers[1]) && numbers[0] < numbers[1]);
}

/* The newest file of the last folder, which is the likeliest to have columns that were added. */
static ls_status find_last(const ls_runtime *runtime, ls_folder_table *table, ls_folder_file **file,
                           ls_error *error) {
    ls_folder *folder = &table->top;
    while (folder->child_count > 0) {
        ls_folder *last = folder->children;
        for (size_t i = 1; i < folder->child_count; i++) {
            last = is_later(&folder->children[i], last) ? &folder->children[i] : last;
        }
        folder = last;
        LS_TRY(ls_folder_list(runtime, table, &folder, 1, error));
    }
    for (size_t i = 0; i < folder->file_count; i++) {
        if (!*file || folder->files[i].modified >= (*file)->modified) {
            *file = &folder->files[i];
        }
    }
    return LAKESCAN_OK;
}

/* What is wrong with a sample is for the scans to report that read it. */
static ls_status unless_flawed(ls_status status) {
    return status == LAKESCAN_CORRUPT || status == LAKESCAN_UNSUPPORTED ||
                   status == LAKESCAN_NOT_A_TABLE || status == LAKESCAN_DENIED
               ? LAKESCAN_OK
               : status;
}

static ls_status take_samples(const ls_runtime *runtime, ls_folder_table *table, ls_error *error) {
    ls_folder_file *samples[2] = {NULL, NULL};
    ls_prefetch held = {0};
    LS_TRY(unless_flawed(find_first(runtime, table, &samples[0], error)));
    if (samples[0]) {
        ls_folder_prefetch_file(runtime, samples[0]->location, samples[0]->size, &held);
    }
    ls_status status = unless_flawed(find_last(runtime, table, &samples[1], error));
    for (size_t i = 0; status == LAKESCAN_OK && i < LS_COUNT(samples); i++) {
        status = unless_flawed(
            ls_folder_inspect(runtime, table, &samples[i], samples[i] != NULL, error));
        table->samples[i] = samples[i] && samples[i]->inspected ? samples[i] : NULL;
    }
    ls_prefetch_free(&held);
    table->sampled = status == LAKESCAN_OK;
    return status;
}

/* ---- The whole table's ---- */

static bool is_known_empty(const ls_folder *folder) {
    bool empty = folder->listed && folder->file_count == 0;
    for (size_t i = 0; empty && i < folder->child_count; i++) {
        empty = is_known_empty(&folder->children[i]);
    }
    return empty;
}

/* One that matches nothing may be a mistyped name, in a list too. */
static ls_status check_globs(const ls_folder_table *table, ls_error *error) {
    for (size_t i = 0; i < table->top.child_count; i++) {
        const ls_folder *root = &table->top.children[i];
        if (root->pattern && is_known_empty(root)) {
            return LS_FAIL(error, LAKESCAN_NOT_FOUND,
                           "%s: no such file or folder, and no file matches it as a glob",
                           root->pattern);
        }
    }
    return LAKESCAN_OK;
}

static ls_status fail_as_empty(const ls_folder_table *table, ls_error *error) {
    const char *location = table->base.location;
    return LS_FAIL(error, LAKESCAN_NOT_A_TABLE,
                   "%s is not a table: it has no _delta_log or .hoodie or metadata folder of one, "
                   "and no Parquet, ORC or Avro file",
                   location);
}

/* Files that were not looked at may have nulls anywhere. A map's entries and keys have none. */
static void allow_nulls(ls_field *field) {
    const bool map = field->type.kind == LS_MAP && field->child_count > 0;
    ls_field *parent = map ? field->children : field;
    for (size_t i = 0; field->extension != LS_EXTENSION_VARIANT && i < parent->child_count; i++) {
        parent->children[i].nullable |= !map || i > 0;
        allow_nulls(&parent->children[i]);
    }
}

static ls_status complete(const ls_runtime *runtime, ls_folder_table *table, ls_error *error) {
    if (!table->merge_schemas) {
        LS_TRY(take_samples(runtime, table, error));
        table->merge_schemas = !has_inspected_file(table); /* which then tells why */
    }
    if (table->merge_schemas) {
        LS_TRY(inspect_matching(runtime, table, NULL, error));
    }
    LS_TRY(check_globs(table, error));
    LS_TRY(merge_known(table, &table->base.arena, &table->schema, error));
    if (!has_inspected_file(table)) {
        return fail_as_empty(table, error);
    }
    if (!table->merge_schemas) {
        allow_nulls(&table->schema);
    }
    table->complete = true;
    return LAKESCAN_OK;
}

ls_status ls_folder_start_schema(const ls_runtime *runtime, ls_folder_table *table,
                                 ls_error *error) {
    ls_folder_walk walk = {runtime, table, .has_latch = true, .skips_partitions = true,
                           .width = LS_FOLDERS_AT_ONCE};
    ls_folder *folder = NULL;
    ls_status status;
    do {
        status = ls_folder_walk_next(&walk, &folder, error);
    } while (folder);
    ls_folder_walk_free(&walk);
    LS_TRY(status);
    LS_TRY(check_globs(table, error));
    if (table->entry) {
        return take_catalog_columns(table, error);
    }
    return walk.skipped && table->merge_schemas ? LAKESCAN_OK : complete(runtime, table, error);
}

static ls_status merge_samples(const ls_folder_table *table, const ls_folder_file *other,
                               ls_arena *arena, ls_uint128 *fingerprint, ls_error *error) {
    const ls_folder_file *files[] = {table->samples[0], table->samples[1], other};
    ls_merger merger = {.arena = arena};
    for (size_t i = 0; i < LS_COUNT(files); i++) {
        if (files[i]) {
            LS_TRY(ls_merger_add(&merger, &files[i]->schema->fields, files[i]->location, error));
        }
    }
    allow_nulls(&merger.schema);
    *fingerprint = ls_schema_fingerprint(&merger.schema);
    return LAKESCAN_OK;
}

ls_status ls_folder_check_fit(const ls_folder_table *table, const ls_folder_file *file,
                              ls_error *error) {
    ls_arena arena = {0};
    ls_uint128 without = 0;
    ls_uint128 with = 0;
    ls_status status = merge_samples(table, NULL, &arena, &without, error);
    if (status == LAKESCAN_OK) {
        status = merge_samples(table, file, &arena, &with, error);
    }
    ls_arena_free(&arena);
    LS_TRY(status);
    if (with == without) {
        return LAKESCAN_OK;
    }
    return LS_UNSUPPORTED(
        error, "%s has a column or a wider type that %s lacks, and merge_schemas is false",
        file->location, table->samples[table->samples[1] != NULL]->location);
}

/* ---- One scan's ---- */

static bool same_partition_types(const ls_field *earlier, const ls_field *later) {
    for (size_t i = 0; i < earlier->child_count; i++) {
        const ls_field *column = &earlier->children[i];
        const ls_field *now = column->partition ? ls_field_child(later, column->name) : column;
        if (!now || !ls_type_equal(now->type, column->type)) {
            return false;
        }
    }
    return true;
}

/* It may fail for a column or a type that only other files have, which is no error yet. */
static ls_status try_to_bind(const ls_folder_table *table, const ls_field *schema,
                             const ls_settings *scan, const char *columns, ls_arena *arena,
                             ls_query *query, bool *bound, ls_error *error) {
    const char *where = scan->values[LS_SETTING_WHERE];
    ls_shape shape = table->base.shape;
    shape.schema = *schema;
    const ls_status status = ls_query_bind(&shape, columns, &where, 1, scan, arena, query, error);
    *bound = status == LAKESCAN_OK;
    return status == LAKESCAN_OUT_OF_MEMORY ? status : LAKESCAN_OK;
}

static ls_status inspect_possible(const ls_runtime *runtime, ls_folder_table *table,
                                  const ls_settings *scan, ls_query query, ls_arena *arena,
                                  ls_error *error) {
    const char *where = scan->values[LS_SETTING_WHERE];
    const ls_filter_source source = {&where, 1, scan->filter ? &scan->filter->syntax : NULL,
                                     .provisional = true};
    LS_TRY(ls_filter_bind(&source, &query.shape.schema, arena, &query.filter, error));
    return inspect_matching(runtime, table, &query, error);
}

/* Whether a folder that is not listed could make text of a column that the filter takes for
 * numbers, and so change its meaning: b > '5' holds for 10, but not for '10'. */
static ls_status check_meaning(const ls_folder_table *table, const ls_settings *scan,
                               const ls_query *query, ls_field *schema, ls_arena *arena,
                               bool *in_doubt, ls_error *error) {
    *in_doubt = false;
    for (size_t i = 0; !*in_doubt && i < query->filter.column_count; i++) {
        const ls_field *used = query->filter.columns[i].field;
        if (used->partition && ls_folder_may_become_text(table, used)) {
            ls_field *column = (ls_field *)ls_field_child(schema, used->name);
            ls_query as_text;
            column->type = (ls_type){.kind = LS_STRING};
            const ls_status status =
                try_to_bind(table, schema, scan, "", arena, &as_text, in_doubt, error);
            column->type = used->type;
            LS_TRY(status);
        }
    }
    return LAKESCAN_OK;
}

/* What a filter prunes depends on the types of the partition columns, and those on what is listed,
 * so this goes on until they stay the same. They only ever widen. `*found` stays false if the scan
 * needs the whole table's schema, as when it names a column that only other files have. */
static ls_status find_for_scan(const ls_runtime *runtime, ls_folder_table *table,
                               const ls_settings *scan, ls_arena *arena, ls_field *schema,
                               bool *found, ls_error *error) {
    ls_query query;
    bool bound = false;
    bool in_doubt = false;
    if (!table->sampled) {
        LS_TRY(take_samples(runtime, table, error));
    }
    LS_TRY(merge_known(table, arena, schema, error));
    for (bool settled = false; !settled;) {
        const ls_field earlier = *schema;
        /* The files that are read may have columns that the samples lack. */
        LS_TRY(try_to_bind(table, schema, scan, "", arena, &query, &bound, error));
        if (!bound) {
            return LAKESCAN_OK;
        }
        LS_TRY(inspect_possible(runtime, table, scan, query, arena, error));
        LS_TRY(merge_known(table, arena, schema, error));
        settled = same_partition_types(&earlier, schema);
    }
    LS_TRY(try_to_bind(table, schema, scan, scan->values[LS_SETTING_COLUMNS], arena, &query, &bound,
                       error));
    if (bound) {
        LS_TRY(check_meaning(table, scan, &query, schema, arena, &in_doubt, error));
    }
    *found = bound && !in_doubt && has_inspected_file(table);
    return LAKESCAN_OK;
}

static ls_status find_with_latch(const ls_runtime *runtime, ls_folder_table *table,
                                 const ls_settings *scan, ls_arena *arena, ls_field *schema,
                                 ls_error *error) {
    bool found = false;
    if (!table->complete && scan && (scan->values[LS_SETTING_WHERE] || scan->filter) &&
        !runtime->reference) {
        LS_TRY(find_for_scan(runtime, table, scan, arena, schema, &found, error));
    }
    if (!found && !table->complete) {
        LS_TRY(complete(runtime, table, error));
    }
    *schema = found ? *schema : table->schema;
    return LAKESCAN_OK;
}

ls_status ls_folder_find_schema(const ls_runtime *runtime, const ls_table *base,
                                const ls_settings *scan, ls_arena *arena, ls_field *schema,
                                ls_error *error) {
    ls_folder_table *table = ls_folder_table_of(base);
    if (table->complete) {
        *schema = table->schema;
        return LAKESCAN_OK;
    }
    LS_TRY(ls_latch_take(&table->latch, runtime, error));
    const ls_status status = find_with_latch(runtime, table, scan, arena, schema, error);
    ls_latch_give(&table->latch);
    return status;
}
