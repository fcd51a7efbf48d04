#include "table/hudi/rules.h"

#include "table/hudi/refusals.h"

typedef enum property {
    VERSION,
    MODE,
    PAYLOAD,
    STRATEGY,
    OLD_STRATEGY,
    ORDERING,
    OLD_ORDERING,
    META_FIELDS,
    KEYS,
    PARTIAL_MODE,
    DELETE_COLUMN,
    DELETE_MARKER,
    PROPERTY_COUNT
} property;

static const char *const NAMES[PROPERTY_COUNT] = {
    [VERSION] = "hoodie.table.version",
    [MODE] = "hoodie.record.merge.mode",
    [PAYLOAD] = "hoodie.compaction.payload.class",
    [STRATEGY] = "hoodie.record.merge.strategy.id",
    [OLD_STRATEGY] = "hoodie.compaction.record.merger.strategy",
    [ORDERING] = "hoodie.table.ordering.fields",
    [OLD_ORDERING] = "hoodie.table.precombine.field",
    [META_FIELDS] = "hoodie.populate.meta.fields",
    [KEYS] = "hoodie.table.recordkey.fields",
    [PARTIAL_MODE] = "hoodie.table.partial.update.mode",
    [DELETE_COLUMN] = "hoodie.record.merge.property.hoodie.payload.delete.field",
    [DELETE_MARKER] = "hoodie.record.merge.property.hoodie.payload.delete.marker",
};

static const char METADATA_PAYLOAD[] = "org.apache.hudi.metadata.HoodieMetadataPayload";
static const char STRATEGY_OF_PAYLOAD[] = "00000000-0000-0000-0000-000000000000";

/* The values of any of the three properties that stand for a mode. Any other is custom. */
static const struct {
    const char *value;
    ls_hudi_mode mode;
} MEANINGS[] = {
    {"COMMIT_TIME_ORDERING", LS_HUDI_BY_COMMIT_TIME},
    {"EVENT_TIME_ORDERING", LS_HUDI_BY_EVENT_TIME},
    {"org.apache.hudi.common.model.OverwriteWithLatestAvroPayload", LS_HUDI_BY_COMMIT_TIME},
    {"org.apache.hudi.common.model.DefaultHoodieRecordPayload", LS_HUDI_BY_EVENT_TIME},
    {"org.apache.hudi.common.model.EventTimeAvroPayload", LS_HUDI_BY_EVENT_TIME},
    {METADATA_PAYLOAD, LS_HUDI_BY_METADATA_PAYLOAD},
    {"ce9acb64-bde0-424c-9b91-f6ebba25356d", LS_HUDI_BY_COMMIT_TIME},
    {"eeb8d96f-b1e4-49fd-bbf8-28ac514178e5", LS_HUDI_BY_EVENT_TIME},
};

const char *ls_hudi_mode_name(ls_hudi_mode mode) {
    return mode <= LS_HUDI_BY_EVENT_TIME ? MEANINGS[mode].value : "CUSTOM";
}

static ls_hudi_mode meaning_of(ls_slice value) {
    for (size_t i = 0; i < LS_COUNT(MEANINGS); i++) {
        if (ls_slice_is(value, MEANINGS[i].value)) {
            return MEANINGS[i].mode;
        }
    }
    return LS_HUDI_BY_CUSTOM_CODE;
}

static bool is_before_version_8(const ls_slice *values) {
    int64_t version = 0;
    ls_slice_to_int64(values[VERSION], &version);
    return version < 8;
}

/* The property that decides, or PROPERTY_COUNT if none does. */
static property choose(const ls_slice *values) {
    const property strategy = values[STRATEGY].length ? STRATEGY : OLD_STRATEGY;
    const bool has_payload = values[PAYLOAD].length > 0;
    const bool has_strategy = values[strategy].length > 0 &&
                              !(has_payload && ls_slice_is(values[strategy], STRATEGY_OF_PAYLOAD));
    const bool own_merger = has_strategy && meaning_of(values[strategy]) == LS_HUDI_BY_CUSTOM_CODE;
    if (ls_slice_is(values[PAYLOAD], METADATA_PAYLOAD)) {
        return PAYLOAD;
    }
    if (values[MODE].length > 0) {
        /* The payload or the merger says more than "CUSTOM" does. */
        const bool custom = meaning_of(values[MODE]) == LS_HUDI_BY_CUSTOM_CODE;
        return custom && own_merger                     ? strategy
               : custom && has_payload && !has_strategy ? PAYLOAD
                                                        : MODE;
    }
    if (has_strategy && (!is_before_version_8(values) || !has_payload || own_merger)) {
        return strategy;
    }
    return has_payload ? PAYLOAD : PROPERTY_COUNT;
}

/* Hudi 1.x can write version 6 too, but names its strategy under another key. 0.x orders log
 * records only by a top-level column. */
static bool merges_as_hudi_0(const ls_slice *values, ls_hudi_mode mode) {
    const ls_slice field = values[OLD_ORDERING];
    if (!is_before_version_8(values) || values[STRATEGY].length > 0 || field.length == 0 ||
        memchr(field.data, '.', field.length)) {
        return false;
    }
    return mode == LS_HUDI_BY_COMMIT_TIME
               ? meaning_of(values[OLD_STRATEGY]) != LS_HUDI_BY_COMMIT_TIME
               : mode == LS_HUDI_BY_EVENT_TIME && values[OLD_STRATEGY].length > 0;
}

static void choose_mode(const ls_slice *values, bool hudi_0, ls_arena *arena,
                        ls_hudi_rules *rules) {
    const property chosen = choose(values);
    if (chosen == PROPERTY_COUNT) {
        const bool ordered = rules->ordering.count > 0;
        rules->mode = ordered ? LS_HUDI_BY_EVENT_TIME : LS_HUDI_BY_COMMIT_TIME;
        rules->source = ordered ? "no property states one, and the table has an ordering field"
                                : "no property states one, and the table has no ordering field";
    } else {
        rules->mode = meaning_of(values[chosen]);
        rules->hudi_0 = hudi_0 && chosen == PAYLOAD && merges_as_hudi_0(values, rules->mode);
        rules->source =
            ls_arena_format(arena, "%s=%.*s%s", NAMES[chosen], LS_SLICE_SHOWN(values[chosen]),
                            rules->hudi_0 ? ", as Hudi 0.x runs it" : "");
    }
    if (rules->mode != LS_HUDI_BY_EVENT_TIME && !rules->hudi_0) {
        rules->ordering.count = 0;
    }
}

ls_status ls_hudi_rules_infer(const ls_json *properties, bool hudi_0, ls_arena *arena,
                              ls_hudi_rules *rules, ls_error *error) {
    ls_slice values[PROPERTY_COUNT];
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        values[i] = ls_json_get_string(properties, NAMES[i]);
    }
    *rules = (ls_hudi_rules){.meta_fields = ls_hudi_flag(properties, NAMES[META_FIELDS], true),
                             .delete_marker = values[DELETE_MARKER]};
    LS_TRY(ls_hudi_names_parse(rules->meta_fields ? ls_slice_of(LS_HUDI_RECORD_KEY) : values[KEYS],
                               arena, &rules->keys, error));
    LS_TRY(ls_hudi_names_parse(values[values[ORDERING].length ? ORDERING : OLD_ORDERING], arena,
                               &rules->ordering, error));
    if (values[DELETE_COLUMN].length > 0 && values[DELETE_MARKER].length > 0) {
        rules->delete_column = ls_arena_copy(arena, values[DELETE_COLUMN]);
        LS_TRY_ALLOCATE(rules->delete_column, error);
    }
    if (!ls_slice_is(values[PARTIAL_MODE], "NONE")) {
        rules->partial_mode = values[PARTIAL_MODE];
    }
    choose_mode(values, hudi_0, arena, rules);
    LS_TRY_ALLOCATE(rules->source, error);
    return LAKESCAN_OK;
}

ls_status ls_hudi_rules_check(const ls_hudi_rules *rules, ls_error *error) {
    if (rules->mode == LS_HUDI_BY_CUSTOM_CODE) {
        return LS_HUDI_REFUSE(error, LS_HUDI_CUSTOM_MERGE,
                              "there are logs to merge, and the table has %s", rules->source);
    }
    if (rules->partial_mode.length > 0) {
        return LS_HUDI_REFUSE(error, LS_HUDI_PARTIAL_UPDATE_MODE,
                              "there are logs to merge, and the table has %s=%.*s",
                              NAMES[PARTIAL_MODE], LS_SLICE_SHOWN(rules->partial_mode));
    }
    if (rules->keys.count == 0) {
        return LS_HUDI_REFUSE(error, LS_HUDI_KEYLESS_MERGE,
                              "there are logs to merge, and the table has no meta fields and no %s",
                              NAMES[KEYS]);
    }
    return LAKESCAN_OK;
}

const char *ls_hudi_rules_property(size_t index) {
    return index < PROPERTY_COUNT ? NAMES[index] : NULL;
}
