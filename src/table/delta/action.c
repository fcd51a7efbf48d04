#include "table/delta/action.h"

#include <inttypes.h>

ls_delta_vector ls_delta_vector_from_json(const ls_json *descriptor) {
    if (!descriptor) {
        return (ls_delta_vector){0};
    }
    /* A descriptor without a type must not pass for no descriptor. */
    const ls_slice type = ls_json_get_string(descriptor, "storageType");
    return (ls_delta_vector){type.data ? type : ls_slice_of(""),
                             ls_json_get_string(descriptor, "pathOrInlineDv"),
                             ls_json_integer(ls_json_get(descriptor, "offset"), -1),
                             ls_json_integer(ls_json_get(descriptor, "sizeInBytes"), -1),
                             ls_json_integer(ls_json_get(descriptor, "cardinality"), -1)};
}

void ls_delta_vector_write_json(const ls_delta_vector *vector, ls_text *out) {
    ls_text_add(out, "{\"storageType\":");
    ls_json_write_string(vector->storage_type, out);
    ls_text_add(out, ",\"pathOrInlineDv\":");
    ls_json_write_string(vector->path_or_inline, out);
    if (vector->offset >= 0) {
        ls_text_format(out, ",\"offset\":%" PRId64, vector->offset);
    }
    ls_text_format(out, ",\"sizeInBytes\":%" PRId64 ",\"cardinality\":%" PRId64 "}", vector->size,
                   vector->cardinality);
}

/* Anything else would pass for nulls. */
static bool is_map_of_scalars(const ls_json *json) {
    for (const ls_json *member = json->first; member; member = member->next) {
        if (json->kind != LS_JSON_OBJECT || member->kind >= LS_JSON_ARRAY) {
            return false;
        }
    }
    return json->kind >= LS_JSON_ARRAY;
}

ls_status ls_delta_action_from_json(const ls_json *body, ls_delta_action *action, ls_error *error) {
    *action = (ls_delta_action){.size = -1, .base_row_id = -1, .default_row_commit_version = -1};
    for (const ls_json *member = ls_json_members(body, LS_JSON_OBJECT); member;
         member = member->next) {
        const ls_slice key = member->key;
        if (member->kind == LS_JSON_NULL) {
            continue;
        }
        if (ls_slice_is(key, "path")) {
            action->path = ls_json_string(member);
        } else if (ls_slice_is(key, "size")) {
            action->size = ls_json_integer(member, -1);
        } else if (ls_slice_is(key, "stats")) {
            action->stats = ls_json_string(member);
        } else if (ls_slice_is(key, "partitionValues")) {
            if (!is_map_of_scalars(member)) {
                return LS_CORRUPT(error, "a file action's partitionValues are not a map of text");
            }
            action->partition_json = member;
        } else if (ls_slice_is(key, "deletionVector")) {
            action->vector = ls_delta_vector_from_json(member);
        } else if (ls_slice_is(key, "baseRowId")) {
            action->base_row_id = ls_json_integer(member, -1);
        } else if (ls_slice_is(key, "defaultRowCommitVersion")) {
            action->default_row_commit_version = ls_json_integer(member, -1);
        }
    }
    return action->path.length > 0 ? LAKESCAN_OK : LS_CORRUPT(error, "a file action has no path");
}

/* Takes `value` if its key is the wanted one, or with `any_case` differs only in case. True if it
 * is the very one. */
static bool offer(ls_slice wanted, ls_slice key, ls_slice value, bool any_case, ls_slice *found) {
    const bool exact = ls_slice_equal(wanted, key);
    if (exact || (any_case && ls_slice_equal_ignoring_case(wanted, key))) {
        *found = value;
    }
    return exact;
}

static bool find_partition(const ls_delta_action *action, ls_slice wanted, bool any_case,
                           ls_slice *found) {
    bool exact = false;
    if (action->partition_map) {
        const int32_t *offsets = ls_array_offsets(action->partition_map) + action->row;
        ls_array *const *pair = action->partition_map->children[0]->children;
        for (size_t i = (size_t)offsets[0]; !exact && i < (size_t)offsets[1]; i++) {
            exact = offer(wanted, ls_array_bytes(pair[0], i), ls_array_bytes(pair[1], i), any_case,
                          found);
        }
    }
    for (const ls_json *member = ls_json_members(action->partition_json, LS_JSON_OBJECT);
         !exact && member; member = member->next) {
        exact = offer(wanted, member->key,
                      member->kind == LS_JSON_NULL ? (ls_slice){0} : member->text, any_case, found);
    }
    return exact;
}

ls_slice ls_delta_partition_text(const ls_delta_action *action, const ls_delta_schema *schema,
                                 size_t index) {
    if (action->partition_texts) {
        return action->partition_texts[index];
    }
    const ls_slice wanted = ls_slice_of(ls_field_physical_name(schema->partitions[index].column));
    ls_slice found = {0};
    if (!find_partition(action, wanted, false, &found)) {
        find_partition(action, wanted, true, &found);
    }
    return found;
}

static ls_slice text_in(const ls_array *parent, size_t field, size_t row) {
    return ls_array_bytes_or_none(parent->children[field], row);
}

static int64_t number_in(const ls_array *parent, size_t field, size_t row) {
    return ls_array_integer_or(parent->children[field], row, -1);
}

/* Fields are found by their place in LS_DELTA_ACTION_SCHEMA. */
bool ls_delta_action_from_row(const ls_array *add, size_t row, ls_delta_action *action) {
    if (ls_array_is_null(add->children[0], row)) {
        return false;
    }
    const ls_array *vector = add->children[4];
    *action = (ls_delta_action){text_in(add, 0, row),
                                number_in(add, 1, row),
                                number_in(add, 2, row),
                                number_in(add, 3, row),
                                .partition_map = add->children[5],
                                .row = row};
    /* Some writers fill the descriptor of a file without a vector with empty values. */
    const ls_slice type = text_in(vector, 0, row);
    if (type.length > 0 || text_in(vector, 1, row).length > 0) {
        action->vector = (ls_delta_vector){type.length ? type : ls_slice_of(""),
                                           text_in(vector, 1, row), number_in(vector, 2, row),
                                           number_in(vector, 3, row), number_in(vector, 4, row)};
    }
    if (add->child_count > LS_DELTA_STATS_FIELD) {
        action->stats = text_in(add, LS_DELTA_STATS_FIELD, row);
    }
    return true;
}
