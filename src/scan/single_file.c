/* One data file as a table: its own schema, and one split. */
#include <stdlib.h>

#include "os/clock.h"
#include "scan/format.h"
#include "store/stamp.h"

typedef struct single_file {
    ls_table base;
    ls_split *split;     /* as the file was on opening */
    ls_uint128 identity; /* likewise */
    int64_t opened;      /* on the steady clock */
    size_t group_count;
    ls_property *properties; /* the file's key/value metadata */
    size_t property_count;
} single_file;

typedef struct single_planner {
    ls_planner base;
    const ls_runtime *runtime;
    const single_file *table;
    const ls_query *query;
    bool done;
} single_planner;

static ls_status open_file(const ls_runtime *runtime, const char *location, ls_file **file,
                           ls_error *error) {
    return ls_file_open(runtime, location, &(ls_file_options){.bare = true}, file, error);
}

static void set_figures(const ls_file *file, ls_split *split) {
    split->file_format = file->format->name;
    split->size = file->source.size;
    split->rows = file->rows;
}

static ls_status take_facts(const ls_file *file, single_file *table, ls_error *error) {
    ls_arena *arena = &table->base.arena;
    LS_TRY(ls_split_create(ls_slice_of(table->base.location), 0, &table->split, error));
    set_figures(file, table->split);
    table->identity = ls_source_identity(&file->source);
    table->opened = ls_clock_nanoseconds();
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
    LS_TRY(open_file(runtime, location, &file, error));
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

/* A program that opens a remote file and counts it at once is to make one request, not two. */
static bool was_just_opened(const single_file *table) {
    enum { A_MOMENT = 1000000000 };
    return !table->base.used && ls_clock_nanoseconds() - table->opened < A_MOMENT;
}

/* The file may have been replaced since the table was opened. */
static ls_status update_figures(const single_planner *self, ls_split *split, ls_error *error) {
    const ls_runtime *runtime = self->runtime;
    ls_source source;
    ls_file *file = NULL;
    ls_status status = LAKESCAN_OK;
    LS_TRY(ls_source_open(runtime, split->path, &source, error));
    if (!self->table->identity || ls_source_identity(&source) != self->table->identity) {
        status = open_file(runtime, split->path, &file, error);
    }
    ls_source_close(&source);
    LS_TRY(status);
    if (file) {
        set_figures(file, split);
        file->format->close(file);
    }
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    single_planner *self = (single_planner *)planner;
    ls_split *made = *split = NULL;
    if (self->done) {
        return LAKESCAN_OK;
    }
    self->done = true;
    LS_TRY(ls_split_copy(self->table->split, &made, error));
    if (ls_store_is_remote(self->runtime, made->path) && !was_just_opened(self->table)) {
        ls_stamp_now(self->runtime, made->path); /* drops a stale reply from the opening */
    }
    if (!self->query->counting && !self->query->describing) {
        made->rows = -1; /* the reader goes by the footer, and takes the size as a hint */
    } else if (update_figures(self, made, error) != LAKESCAN_OK) {
        ls_split_free(made);
        return error->code;
    }
    ls_metrics_add(self->runtime->metrics, LS_FILES_KEPT, 1);
    *split = made;
    return LAKESCAN_OK;
}

static void free_planner(ls_planner *planner) {
    ((ls_table *)&((single_planner *)planner)->table->base)->used = true;
    free(planner);
}

static ls_status plan_single_file(const ls_runtime *runtime, const ls_table *table,
                                  const ls_query *query, ls_planner **planner, ls_error *error) {
    single_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (single_planner){
        {next_split, free_planner}, runtime, (const single_file *)table, .query = query};
    *planner = &made->base;
    return LAKESCAN_OK;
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
