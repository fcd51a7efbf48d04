/* One data file as a table: its own schema, and one split. */
#include <stdlib.h>

#include "scan/format.h"

typedef struct single_file {
    ls_table base;
    ls_split *split;
    size_t group_count;
    ls_property *properties; /* the file's key/value metadata */
    size_t property_count;
} single_file;

static ls_status take_facts(const ls_file *file, single_file *table, ls_error *error) {
    ls_arena *arena = &table->base.arena;
    LS_TRY(ls_split_create(ls_slice_of(table->base.location), 0, &table->split, error));
    table->split->file_format = file->format->name;
    table->split->size = file->source.size;
    table->split->rows = file->rows;
    table->group_count = file->group_count;
    table->properties = LS_ARENA_NEW(arena, ls_property, file->property_count);
    LS_TRY_ALLOCATE(
        table->properties && ls_file_table_schema(file, arena, &table->base.shape.schema), error);
    for (; table->property_count < file->property_count; table->property_count++) {
        ls_property property = file->properties[table->property_count];
        property.key.data = ls_arena_copy(arena, property.key);
        property.value.data = ls_arena_copy(arena, property.value);
        LS_TRY_ALLOCATE(property.key.data && property.value.data, error);
        table->properties[table->property_count] = property;
    }
    return LAKESCAN_OK;
}

static void close_single_file(ls_table *table) {
    ls_split_free(((single_file *)table)->split);
    ls_arena_free(&table->arena);
    free(table);
}

static ls_status open_single_file(const ls_runtime *runtime, const char *location,
                                  const ls_settings *settings, ls_table **table, ls_error *error) {
    if (settings->values[LS_SETTING_AT] || settings->values[LS_SETTING_AS_OF] ||
        ls_settings_have_commit_range(settings)) {
        return LS_INVALID(error, "%s is a single file, which has no versions", location);
    }
    ls_file *file = NULL;
    LS_TRY(ls_file_open(runtime, location, &(ls_file_options){.bare = true}, &file, error));
    single_file *made = calloc(1, sizeof *made);
    ls_status status = made ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (made) {
        made->base.location = location;
        made->base.shape = (ls_shape){&ls_single_file_format, -1, .rebase = true};
        made->base.has_schema = true;
        status = take_facts(file, made, error);
    }
    file->format->close(file);
    if (status == LAKESCAN_OK) {
        *table = &made->base;
    } else if (made) {
        close_single_file(&made->base);
    }
    return status;
}

static ls_status plan_single_file(const ls_runtime *runtime, const ls_table *table,
                                  const ls_query *query, ls_planner **planner, ls_error *error) {
    (void)query;
    return ls_planner_of_splits(runtime->metrics, &((const single_file *)table)->split, 1, planner,
                                error);
}

static void describe_single_file(const ls_table *table, ls_report *report) {
    const single_file *self = (const single_file *)table;
    ls_report_property(report, "row groups", "%zu", self->group_count);
    for (size_t i = 0; i < self->property_count; i++) {
        if (ls_slice_is(self->properties[i].key, "ARROW:schema")) {
            continue; /* the schema again, in base64 */
        }
        ls_text name = {0};
        ls_text_format(&name, "metadata %s", self->properties[i].key.data);
        ls_report_adopt(report, &name);
        ls_report_text(report, self->properties[i].value);
    }
}

const char *ls_single_file_kind(const ls_table *table) {
    return ((const single_file *)table)->split->file_format;
}

const ls_table_format ls_single_file_format = {
    .name = "file",
    .open = open_single_file,
    .close = close_single_file,
    .plan = plan_single_file,
    .statistics_in_footers = true,
    .describe = describe_single_file,
};
