#include "file/spark.h"

#include "column/rebase.h"
#include "file/spark_zones.h"

ls_status ls_spark_load_zone(ls_file *file, const ls_zone **zone, bool *unknown, ls_error *error) {
    const ls_slice *name = ls_file_property(file, "org.apache.spark.timeZone");
    if (name) {
        const char *text = ls_arena_copy(&file->arena, *name);
        LS_TRY_ALLOCATE(text, error);
        const ls_status status = ls_zone_load(text, &file->arena, zone, error);
        if (status == LAKESCAN_OUT_OF_MEMORY) {
            return status;
        }
        *unknown = status != LAKESCAN_OK;
    }
    return ls_spark_zone_of_2020(zone, &file->arena, error);
}

ls_status ls_spark_rebase(ls_type type, const ls_zone *zone, bool zone_unknown, void *values,
                          size_t count, ls_error *error) {
    if (!zone_unknown || type.kind == LS_DATE) {
        ls_rebase(type, zone, values, count);
        return LAKESCAN_OK;
    }
    const int64_t threshold = ls_rebase_threshold(type);
    for (size_t i = 0; i < count; i++) {
        if (((const int64_t *)values)[i] < threshold) {
            return LS_UNSUPPORTED(error, "a timestamp before 1900 needs the calendar rebase, but "
                                         "its writer's time zone is not installed here");
        }
    }
    return LAKESCAN_OK;
}
