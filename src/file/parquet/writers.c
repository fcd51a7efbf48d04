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

/* Whether `created_by` is "<writer> version ..." with a version below the given one. */
static bool written_before(const ls_parquet_file *file, const char *writer, int major, int minor,
                           int patch) {
    static const char WORD[] = " version ";
    const ls_slice text = file->created_by;
    if (!text.data || !ls_slice_starts_with(text, writer)) {
        return false;
    }
    const ls_slice rest = {text.data + strlen(writer), text.length - strlen(writer)};
    return ls_slice_starts_with(rest, WORD) &&
           is_before((ls_slice){rest.data + strlen(WORD), rest.length - strlen(WORD)}, major, minor,
                     patch);
}

/* Polars names its version only from 2.0 on. Its writer began as Arrow2's, under that name. */
static bool is_polars_before_2(const ls_parquet_file *file) {
    return ls_slice_is(file->created_by, "Polars") ||
           ls_slice_starts_with(file->created_by, "Arrow2 ");
}

/* Only the Python package has these version numbers. */
static bool is_polars_before_2_1(const ls_parquet_file *file) {
    static const char PYTHON[] = "Polars (python)";
    return ls_slice_starts_with(file->created_by, PYTHON)
               ? written_before(file, PYTHON, 2, 1, 0)
               : ls_slice_starts_with(file->created_by, "Polars ") || is_polars_before_2(file);
}

/* To make a chunk's bounds, Polars before 2.1 passes over the pages that hold a NaN, and compares
 * unsigned integers as signed. Before 2.0 it also compares decimals as unsigned bytes, and up to
 * 1.36 a string ties with its prefixes. */
static bool merges_wrongly(const ls_parquet_file *file, const ls_parquet_leaf *leaf) {
    if (ls_type_domain(leaf->type) == LS_DOMAIN_REAL || leaf->type.kind == LS_UINT32 ||
        leaf->type.kind == LS_UINT64) {
        return is_polars_before_2_1(file);
    }
    return leaf->physical >= LS_PHYSICAL_BYTE_ARRAY && is_polars_before_2(file);
}

ls_parquet_doubts ls_parquet_writer_doubts(const ls_parquet_column *column) {
    const ls_parquet_file *file = column->file;
    ls_parquet_doubts doubts = {.merged_bounds = merges_wrongly(file, column->leaf)};
    if (!is_polars_before_2(file)) {
        return doubts;
    }
    /* Before 1.0, it is that of the numbers after the last NaN. */
    doubts.maximum = ls_type_domain(column->leaf->type) == LS_DOMAIN_REAL;
    /* The nulls of a struct are counted only if its members have them too. */
    doubts.no_nulls = column->path->depth > 1;
    if (column->chunk.any_dictionary) {
        /* Each page repeats the statistics of the whole chunk, so merging keeps the bounds and,
         * from 1.38 on, multiplies the null count. */
        doubts.merged_bounds = false;
        doubts.some_nulls = true;
        /* Before 0.20.14, it counted the nulls among the dictionary's entries. The footer's version
         * became 1 some releases later. */
        doubts.no_nulls |= file->version != 1 || !ls_slice_is(file->created_by, "Polars");
    }
    return doubts;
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
    file->short_chunks =
        ls_slice_is(file->created_by, "parquet-mr") || written_before(file, "parquet-mr", 1, 2, 9);
    file->always_compressed = written_before(file, "parquet-cpp", 2, 0, 0);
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
