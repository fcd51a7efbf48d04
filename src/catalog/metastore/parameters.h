/* The parameters of a table or of its SerDe, whose keys and values writers put in any case. */
#ifndef LS_CATALOG_METASTORE_PARAMETERS_H
#define LS_CATALOG_METASTORE_PARAMETERS_H

#include "base/json.h"

#define LS_SPARK_PROVIDER "spark.sql.sources.provider"

/* Without data if `owner`, which may be NULL, has none of this key. */
static inline ls_slice ls_metastore_parameter(const ls_json *owner, const char *key) {
    for (const ls_json *item = ls_json_members(ls_json_get(owner, "Parameters"), LS_JSON_OBJECT);
         item; item = item->next) {
        if (ls_slice_equal_ignoring_case(item->key, ls_slice_of(key))) {
            return ls_json_string(item);
        }
    }
    return (ls_slice){0};
}

static inline bool ls_metastore_says(const ls_json *owner, const char *key, const char *value) {
    return ls_slice_equal_ignoring_case(ls_metastore_parameter(owner, key), ls_slice_of(value));
}

static inline const ls_json *ls_metastore_serde(const ls_json *record) {
    return ls_json_get(ls_json_get(record, "StorageDescriptor"), "SerdeInfo");
}

/* Hive takes a key from either place. */
static inline ls_slice ls_metastore_property(const ls_json *record, const char *key) {
    const ls_slice value = ls_metastore_parameter(record, key);
    return value.data ? value : ls_metastore_parameter(ls_metastore_serde(record), key);
}

/* Whether Spark keeps the table as one of its data sources, not through Hive's SerDe. */
static inline bool ls_metastore_is_sparks(const ls_json *record) {
    return ls_metastore_parameter(record, LS_SPARK_PROVIDER).length > 0 &&
           !ls_metastore_says(record, LS_SPARK_PROVIDER, "hive");
}

#endif
