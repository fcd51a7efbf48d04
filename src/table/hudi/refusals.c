#include "table/hudi/refusals.h"

/* scripts/hudi_refusals.py copies this list into docs/hudi.md. */
static const struct {
    const char *feature;
    const char *when;
} REFUSALS[] = {
    [LS_HUDI_TABLE_VERSION] = {"table versions other than 6, 8 and 9", "always"},
    [LS_HUDI_TABLE_LAYOUT] = {"pluggable table formats and storage layouts", "always"},
    [LS_HUDI_BASE_FORMAT] = {"Lance and other base files than Parquet and ORC",
                             "always, but for the metadata table's HFiles"},
    [LS_HUDI_BOOTSTRAP] = {"bootstrapped tables", "always"},
    [LS_HUDI_EXTERNAL_FILES] = {"files that Hudi did not name, as XTable and UniForm add",
                                "where a commit lists one"},
    [LS_HUDI_SCHEMA_ON_READ] = {"schema-on-read", "from the commit that first uses it"},
    [LS_HUDI_CUSTOM_MERGE] = {"custom mergers and payloads", "where there are logs to merge"},
    [LS_HUDI_PARTIAL_UPDATE_MODE] = {"partial update modes that go by a default or a marker",
                                     "where there are logs to merge"},
    [LS_HUDI_KEYLESS_MERGE] = {"merges without record keys", "where there are logs to merge"},
    [LS_HUDI_KRYO_DELETES] = {"Kryo delete blocks, from before Hudi 0.14", "where one is live"},
    [LS_HUDI_BLOCK_FORMAT] = {"log blocks of other types or versions", "where one is live"},
    [LS_HUDI_HFILE_FEATURE] = {"HFiles that are encrypted, encoded, or compressed but by gzip",
                               "in the metadata table"},
    [LS_HUDI_SORTED_OUTPUT] = {"sorted output", "where a split asks for it"},
    [LS_HUDI_RANGE_WITHOUT_META] = {"incremental reads of tables without meta fields",
                                    "for a range of commits"},
    [LS_HUDI_CHANGES_WITHOUT_CDC] = {"changes of tables without change data capture",
                                     "for the change feed"},
};

void ls_hudi_name_refusal(ls_hudi_refusal refusal, ls_error *error) {
    ls_error_set(error, LAKESCAN_UNSUPPORTED, "%s; not supported: %s", error->message,
                 REFUSALS[refusal].feature);
}
