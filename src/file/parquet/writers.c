#include "file/parquet/writers.h"

#include "file/spark.h"

/* Whether "major.minor.patch..." is below the given version. No version at all is. */
static bool is_before(ls_slice text, int major, int minor, int patch) {
    const int bound[] = {major, minor, patch};
    size_t at = 0;
    for (size_t part = 0; part < LS_COUNT(bound); part++, at++) {
        int number = 0;
        for (; at < text.length && text.data[at] >= '0' && text.data[at] <= '9'; at++) {
            number = LS_MIN(number * 10 + (text.data[at] - '0'), 100000);
        }
        if (number != bound[part]) {
            return number < bound[part];
        }
    }
    return false;
}

static bool is_old_parquet_mr(ls_slice created_by) {
    const size_t skipped = strlen("parquet-mr version ");
    return ls_slice_is(created_by, "parquet-mr") ||
           (created_by.data && ls_slice_starts_with(created_by, "parquet-mr version ") &&
            is_before((ls_slice){created_by.data + skipped, created_by.length - skipped}, 1, 2, 9));
}

/* Spark before 2.4.6 wrote its schema into the footer, but no version. */
static bool uses_hybrid_calendar(const ls_parquet_file *file, bool int96) {
    const ls_slice *version = ls_file_property(&file->base, "org.apache.spark.version");
    if (ls_file_property(&file->base, int96 ? "org.apache.spark.legacyINT96"
                                            : "org.apache.spark.legacyDateTime")) {
        return true;
    }
    if (version) {
        return is_before(*version, 3, int96 ? 1 : 0, 0);
    }
    return ls_slice_starts_with(file->created_by, "parquet-mr") &&
           ls_file_property(&file->base, "org.apache.spark.sql.parquet.row.metadata");
}

ls_status ls_parquet_note_writer(ls_parquet_file *file, const ls_file_options *options,
                                 ls_error *error) {
    file->short_chunks = is_old_parquet_mr(file->created_by);
    /* Before it became parquet-cpp-arrow, it compared the bytes of decimals wrongly. */
    const bool bad_decimal_bounds = ls_slice_starts_with(file->created_by, "parquet-cpp version");
    const bool rebase = options->rebase && uses_hybrid_calendar(file, false);
    const bool rebase_int96 = options->rebase && uses_hybrid_calendar(file, true);
    const ls_zone *zone = options->zone;
    bool zone_unknown = false;
    if (rebase || rebase_int96) {
        LS_TRY(ls_spark_load_zone(&file->base, &zone, &zone_unknown, error));
    }
    for (size_t i = 0; i < file->schema.leaf_count; i++) {
        ls_parquet_leaf *leaf = &file->schema.leaves[i];
        const ls_type type = leaf->type;
        if (bad_decimal_bounds && type.kind == LS_DECIMAL && !leaf->signed_order) {
            leaf->ordered = false;
        }
        if (type.kind == LS_DATE || (type.kind == LS_TIMESTAMP_TZ && type.scale <= 6)) {
            leaf->rebase = leaf->physical == LS_PHYSICAL_INT96 ? rebase_int96 : rebase;
            leaf->zone = zone;
            leaf->zone_unknown = zone_unknown;
        }
    }
    return LAKESCAN_OK;
}
