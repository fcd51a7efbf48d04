#include "table/delta/metadata.h"

static ls_status copy_text(const ls_json *json, ls_arena *arena, const char **text,
                           ls_error *error) {
    const bool present = json && json->kind != LS_JSON_NULL;
    *text = present ? ls_arena_copy(arena, json->text) : NULL;
    LS_TRY_ALLOCATE(*text || !present, error);
    return LAKESCAN_OK;
}

/* The members of an action's object as text; or of its array, if `keys` is NULL. */
static ls_status copy_members(const ls_json *action, const char *name, ls_arena *arena,
                              ls_delta_names *keys, ls_delta_names *values, ls_error *error) {
    const ls_json *json = ls_json_get(action, name);
    const size_t count = json ? json->count : 0;
    if (json && (json->kind < LS_JSON_ARRAY ||
                 (count > 0 && json->kind != (keys ? LS_JSON_OBJECT : LS_JSON_ARRAY)))) {
        return LS_CORRUPT(error, "%s is not a %s", name, keys ? "map" : "list");
    }
    const char **items = LS_ARENA_NEW(arena, const char *, 2 * count);
    LS_TRY_ALLOCATE(items, error);
    size_t i = 0;
    for (const ls_json *member = json ? json->first : NULL; member; member = member->next, i++) {
        items[i] =
            ls_arena_copy(arena, member->kind == LS_JSON_NULL ? (ls_slice){0} : member->text);
        items[count + i] = ls_arena_copy(arena, member->key);
        LS_TRY_ALLOCATE(items[i] && items[count + i], error);
    }
    *values = (ls_delta_names){items, count};
    if (keys) {
        *keys = (ls_delta_names){items + count, count};
    }
    return LAKESCAN_OK;
}

static int version_in(const ls_json *protocol, const char *key) {
    const int64_t version = ls_json_integer(ls_json_get(protocol, key), 0);
    return (int)LS_MAX(LS_MIN(version, INT32_MAX), 0);
}

ls_status ls_delta_take_protocol(const ls_json *protocol, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error) {
    if (!protocol) {
        return LAKESCAN_OK;
    }
    metadata->has_protocol = true;
    metadata->reader_version = version_in(protocol, "minReaderVersion");
    metadata->writer_version = version_in(protocol, "minWriterVersion");
    LS_TRY(
        copy_members(protocol, "readerFeatures", arena, NULL, &metadata->reader_features, error));
    return copy_members(protocol, "writerFeatures", arena, NULL, &metadata->writer_features, error);
}

ls_status ls_delta_take_metadata(const ls_json *action, ls_arena *arena,
                                 ls_delta_metadata *metadata, ls_error *error) {
    if (!action) {
        return LAKESCAN_OK;
    }
    metadata->has_metadata = true;
    LS_TRY(copy_text(ls_json_get(action, "id"), arena, &metadata->id, error));
    LS_TRY(copy_text(ls_json_get(action, "name"), arena, &metadata->name, error));
    LS_TRY(copy_text(ls_json_get(action, "description"), arena, &metadata->description, error));
    LS_TRY(copy_text(ls_json_get(ls_json_get(action, "format"), "provider"), arena,
                     &metadata->provider, error));
    LS_TRY(copy_text(ls_json_get(action, "schemaString"), arena, &metadata->schema, error));
    LS_TRY(
        copy_members(action, "partitionColumns", arena, NULL, &metadata->partition_columns, error));
    return copy_members(action, "configuration", arena, &metadata->property_keys,
                        &metadata->property_values, error);
}

const char *ls_delta_property(const ls_delta_metadata *metadata, const char *key) {
    for (size_t i = 0; i < metadata->property_keys.count; i++) {
        if (strcmp(metadata->property_keys.items[i], key) == 0) {
            return metadata->property_values.items[i];
        }
    }
    return NULL;
}

bool ls_delta_property_is(const ls_delta_metadata *metadata, const char *key, const char *value) {
    const char *found = ls_delta_property(metadata, key);
    return found && ls_slice_equal_ignoring_case(ls_slice_of(found), ls_slice_of(value));
}

bool ls_delta_has_name(ls_delta_names names, const char *name) {
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

bool ls_delta_stores_parquet(const ls_delta_metadata *metadata) {
    return !metadata->provider ||
           ls_slice_equal_ignoring_case(ls_slice_of(metadata->provider), ls_slice_of("parquet"));
}

static bool is_readable(const char *feature) {
    static const char *const READABLE[] = {
        "catalogManaged",      "catalogOwned",     "columnMapping", "deletionVectors",
        "geospatial",          "timestampNtz",     "typeWidening",  "v2Checkpoint",
        "vacuumProtocolCheck", "variantShredding", "variantType"};
    ls_slice name = ls_slice_of(feature);
    name.length -= ls_slice_ends_with(name, "-preview") ? strlen("-preview") : 0;
    for (size_t i = 0; i < LS_COUNT(READABLE); i++) {
        if (ls_slice_is(name, READABLE[i])) {
            return true;
        }
    }
    return false;
}

/* Whether `name` is `stem`, perhaps with an ending such as "-preview". */
static bool is_form_of(const char *name, const char *stem) {
    const ls_slice text = ls_slice_of(name);
    const size_t length = strlen(stem);
    return text.length >= length && (name[length] == '\0' || name[length] == '-') &&
           ls_slice_starts_ignoring_case(text, ls_slice_of(stem));
}

/* The index of the first name with one of the NULL-terminated `stems`, or the count. */
static size_t find_form(ls_delta_names names, const char *const *stems) {
    for (size_t i = 0; i < names.count; i++) {
        for (const char *const *stem = stems; *stem; stem++) {
            if (is_form_of(names.items[i], *stem)) {
                return i;
            }
        }
    }
    return names.count;
}

static bool has_feature(const ls_delta_metadata *metadata, const char *const *stems) {
    return find_form(metadata->reader_features, stems) < metadata->reader_features.count ||
           find_form(metadata->writer_features, stems) < metadata->writer_features.count;
}

ls_status ls_delta_check_coordinator(const ls_delta_metadata *metadata, ls_error *error) {
    static const char *const FEATURES[] = {"coordinatedCommits", "managedCommit",
                                           "managedCommits",     "managed-commit",
                                           "managed-commits",    NULL};
    static const char *const KEYS[] = {"delta.coordinatedCommits.commitCoordinator",
                                       "delta.managedCommit.commitOwner",
                                       "delta.managedCommits.commitOwner", NULL};
    const size_t key = find_form(metadata->property_keys, KEYS);
    /* The feature stays when the coordinator is removed. */
    if (key < metadata->property_keys.count && *metadata->property_values.items[key] &&
        has_feature(metadata, FEATURES)) {
        return LS_UNSUPPORTED(error,
                              "the table has the commit coordinator '%.100s' (%s), which alone "
                              "knows the newest commits. To read a version that is in the folder, "
                              "name it with --at",
                              metadata->property_values.items[key],
                              metadata->property_keys.items[key]);
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_check_protocol(const ls_delta_log *log, const ls_delta_metadata *metadata,
                                  ls_error *error) {
    enum { NEWEST_READER_VERSION = 3 };
    static const char *const CATALOG_FEATURES[] = {"catalogManaged", "catalogOwned", NULL};
    const ls_delta_names features = metadata->reader_features;
    if (!log->catalog && has_feature(metadata, CATALOG_FEATURES)) {
        return LS_UNSUPPORTED(
            error, "the table is catalog-managed (catalogManaged): only its catalog "
                   "knows the newest commits, so it cannot be read by its path. Open it by its "
                   "name: lakescan read CATALOG.SCHEMA.TABLE --catalog URL --set type=unity");
    }
    ls_text needs = {0};
    if (metadata->reader_version < 1 || metadata->reader_version > NEWEST_READER_VERSION) {
        ls_text_format(&needs, "reader version %d", metadata->reader_version);
    }
    for (size_t i = 0; i < features.count; i++) {
        if (!is_readable(features.items[i])) {
            ls_text_format(&needs, "%sthe reader feature '%s'", needs.length ? " and " : "",
                           features.items[i]);
        }
    }
    if (!ls_delta_stores_parquet(metadata)) {
        ls_text_format(&needs, "%sthe file format '%s'", needs.length ? " and " : "",
                       metadata->provider);
    }
    ls_status status = ls_text_check(&needs, error);
    if (needs.length > 0) {
        status = LS_UNSUPPORTED(error, "the table needs %s, which lakescan does not support",
                                needs.data);
    }
    ls_text_free(&needs);
    return status;
}
