/* Avro behind the file format interface. It has no statistics, so nothing is ever pruned. */
#include "file/avro/avro.h"

#include <stdlib.h>

#include "file/avro/container.h"
#include "file/avro/group.h"
#include "file/rows.h"
#include "file/spark.h"

static void close_file(ls_file *file) {
    ls_source_close(&file->source);
    ls_arena_free(&file->arena);
    free(file);
}

static ls_avro_file *create_file(const ls_runtime *runtime) {
    ls_avro_file *file = calloc(1, sizeof *file);
    if (file) {
        file->base.format = &ls_avro_format;
        file->base.runtime = runtime;
    }
    return file;
}

static ls_status deliver(ls_status status, ls_avro_file *made, ls_file **file) {
    if (status == LAKESCAN_OK) {
        made->base.schema = made->schema.fields;
        *file = &made->base;
    } else {
        close_file(&made->base);
    }
    return status;
}

/* Spark marks its Avro files as it does its Parquet ones. */
static ls_status note_calendar(ls_avro_file *file, const ls_file_options *options,
                               ls_error *error) {
    const ls_slice *version = ls_file_property(&file->base, "org.apache.spark.version");
    file->rebase =
        options->rebase && (ls_file_property(&file->base, "org.apache.spark.legacyDateTime") ||
                            (version && ls_slice_starts_with(*version, "2.")));
    file->zone = options->zone;
    return file->rebase ? ls_spark_load_zone(&file->base, &file->zone, &file->zone_unknown, error)
                        : LAKESCAN_OK;
}

static ls_status load_container(ls_avro_file *file, const char *location,
                                const ls_file_options *options, ls_error *error) {
    LS_TRY(ls_file_open_source(&file->base, location, options, error));
    memcpy(file->cuts, options->cuts, sizeof file->cuts);
    LS_TRY(ls_avro_container_open(file, options->glance, error));
    return note_calendar(file, options, error);
}

static ls_status open_file(const ls_runtime *runtime, const char *location,
                           const ls_file_options *options, ls_file **file, ls_error *error) {
    ls_avro_file *made = create_file(runtime);
    LS_TRY_ALLOCATE(made, error);
    const ls_status status = load_container(made, location, options, error);
    return deliver(ls_file_blame(status, location, error), made, file);
}

static ls_status load_datums(ls_avro_file *file, const char *location,
                             const ls_file_options *options, const ls_avro_datums *datums,
                             ls_error *error) {
    file->framed = true;
    LS_TRY(ls_file_open_source(&file->base, location, options, error));
    LS_TRY(ls_avro_schema_parse(datums->schema, &file->base.arena, &file->schema, error));
    for (size_t i = 0; i < datums->run_count; i++) {
        const ls_avro_run *run = &datums->runs[i];
        LS_TRY(
            ls_avro_add_rows(file, run->rows, (ls_avro_extent){run->offset, run->length}, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_open_datums(const ls_runtime *runtime, const char *location,
                              const ls_file_options *options, const ls_avro_datums *datums,
                              ls_file **file, ls_error *error) {
    ls_avro_file *made = create_file(runtime);
    LS_TRY_ALLOCATE(made, error);
    return deliver(load_datums(made, location, options, datums, error), made, file);
}

static ls_status midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error) {
    (void)error;
    *offset = ls_avro_anchor(((const ls_avro_file *)file)->extents[group]);
    return LAKESCAN_OK;
}

static void want_group(const ls_file *file, size_t group, ls_wants *wants) {
    const ls_avro_extent extent = ((const ls_avro_file *)file)->extents[group];
    ls_wants_add(wants, extent.offset, extent.length, false);
}

const ls_file_format ls_avro_format = {
    .name = "avro",
    .magic = "Obj\1",
    .footerless = true,
    .open = open_file,
    .close = close_file,
    .midpoint = midpoint,
    .open_group = ls_avro_group_open,
    .close_group = ls_avro_group_close,
    .read_group = ls_avro_group_read,
    .open_column = ls_avro_column_open,
    .close_column = ls_avro_column_close,
    .bounds = ls_rows_bounds,
    .add_probe = ls_rows_add_nothing,
    .add_dictionary = ls_rows_add_nothing,
    .page_bounds = ls_rows_page_bounds,
    .read = ls_avro_column_read,
    .want_group = want_group,
};
