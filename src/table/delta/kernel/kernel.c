#include "table/delta/kernel/kernel.h"

#include <stdlib.h>

#include "table/delta/kernel/checks.h"
#include "table/delta/kernel/host.h"
#include "table/delta/kernel/rows.h"

static void free_engine(ls_engine *engine) {
    ls_kernel_engine *self = (ls_kernel_engine *)engine;
    if (self->opened) {
        self->plugin->close(self->opened);
    }
    ls_arena_free(&self->table.base.arena);
    free(self);
}

/* What the kernel would not notice, and so would get wrong. */
static ls_status check_request(const ls_delta_table *table, ls_error *error) {
    if (!ls_delta_stores_parquet(&table->metadata)) {
        return LS_UNSUPPORTED(error, "it reads only Parquet files");
    }
    if (table->log.catalog) {
        return LS_UNSUPPORTED(error, "it does not read catalog-managed tables");
    }
    if (table->may_be_stale) {
        return ls_delta_check_coordinator(&table->metadata, error);
    }
    if (table->reading == LS_DELTA_APPENDS) {
        return LS_UNSUPPORTED(error, "it has no incremental reads, only versions and change feeds");
    }
    return LAKESCAN_OK;
}

static ls_status check_zone(const ls_delta_schema *schema, const ls_settings *settings,
                            ls_error *error) {
    const bool utc = !settings->values[LS_SETTING_TIME_ZONE] ||
                     ls_settings_is(settings, LS_SETTING_TIME_ZONE, "UTC");
    for (size_t i = 0; !utc && i < schema->partition_count; i++) {
        const ls_field *column = schema->partitions[i].column;
        if (column->type.kind == LS_TIMESTAMP_TZ) {
            return LS_UNSUPPORTED(error, "it cannot apply time_zone to the partition column %s",
                                  column->name);
        }
    }
    return LAKESCAN_OK;
}

/* The kernel ignores the column metadata that changes values. */
static void refuse_unapplied(ls_field *field) {
    if (field->char_length) {
        field->refusal = "the kernel does not pad a CHAR";
    } else if (field->default_sql && !field->partition) {
        field->refusal = "the kernel does not fill in its default value (EXISTS_DEFAULT)";
    }
    for (size_t i = 0; i < field->child_count; i++) {
        refuse_unapplied(&field->children[i]);
    }
}

/* The pruner cannot parse the partition values of a type that only the kernel knows. */
static void spare_unknown_partitions(ls_delta_schema *schema, const ls_table *native) {
    size_t kept = 0;
    for (size_t i = 0; i < schema->partition_count; i++) {
        const char *name = schema->partitions[i].column->name;
        const ls_field *known = ls_field_child(&native->shape.schema, name);
        if (!known || !known->refusal) {
            schema->partitions[kept++] = schema->partitions[i];
        }
    }
    schema->partition_count = kept;
}

static ls_status load(ls_kernel_engine *self, const ls_runtime *runtime, const ls_table *native,
                      const ls_settings *settings, ls_error *error) {
    ls_delta_table *table = &self->table;
    const int64_t version = table->segment.version;
    const int64_t first_change =
        table->reading == LS_DELTA_CHANGES ? LS_MIN(table->first_version, version) : -1;
    ls_kernel_host host;
    ls_kernel_host_start(&host, runtime, false);
    LS_TRY(check_request(table, error));
    LS_TRY(self->plugin->open(&host.io, native->location, version, first_change, &self->opened,
                              error));
    table->metadata.schema = self->plugin->schema(self->opened);
    LS_TRY(ls_delta_build_schema(table, error));
    refuse_unapplied(&table->schema.root);
    spare_unknown_partitions(&table->schema, native);
    self->base.shape = table->base.shape;
    if (table->reading == LS_DELTA_CHANGES) {
        LS_TRY(ls_kernel_check_feed(runtime, table, error));
    }
    return check_zone(&table->schema, settings, error);
}

ls_status ls_kernel_open(const ls_runtime *runtime, const ls_table *native,
                         const ls_settings *settings, bool *installed, ls_engine **engine,
                         ls_error *error) {
    const ls_kernel_plugin *plugin = NULL;
    ls_status status = ls_kernel_load(&plugin, error);
    *installed = status != LAKESCAN_NOT_FOUND;
    LS_TRY(status);
    ls_kernel_engine *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_kernel_engine){
        {.plan = ls_kernel_plan, .read = ls_kernel_read, .free = free_engine},
        plugin,
        .table = *(const ls_delta_table *)native,
    };
    made->table.base.arena = (ls_arena){0};
    status = load(made, runtime, native, settings, error);
    if (status != LAKESCAN_OK) {
        free_engine(&made->base);
        return status;
    }
    *engine = &made->base;
    return LAKESCAN_OK;
}
