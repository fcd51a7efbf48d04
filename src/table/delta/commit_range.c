#include "table/delta/commit_range.h"

#include <inttypes.h>

/* Columns mostly keep their order, so a search from `*next`, just past the last match, keeps a
 * wide table's check linear. */
static const ls_field *successor_of(const ls_field *old, const ls_field *parent, size_t *next) {
    const ls_slice name = ls_slice_of(ls_field_physical_name(old));
    for (size_t step = 0; step < parent->child_count; step++) {
        const size_t i = (*next + step) % parent->child_count;
        const ls_field *child = &parent->children[i];
        if (ls_slice_equal_ignoring_case(name, ls_slice_of(ls_field_physical_name(child)))) {
            *next = i + 1;
            return child;
        }
    }
    return NULL;
}

/* The statistics of a float serve for a double only where the schema records the change. Those of
 * the elements of lists and maps are never used. */
static bool can_stand_for(const ls_delta_schema *schema, const ls_field *now, ls_type old,
                          bool repeated) {
    if (old.kind == LS_FLOAT && now->type.kind == LS_DOUBLE) {
        return repeated || ls_delta_was_float(schema, now);
    }
    return old.kind == LS_NULL || ls_delta_is_widening(old, now->type);
}

/* The first field below `old` that `now` cannot stand for, or NULL. Under column mapping a field
 * can be dropped; without it, one vanishes only when the whole table is replaced. */
static const ls_field *find_lost(const ls_delta_schema *schema, const ls_field *old,
                                 const ls_field *now, bool repeated) {
    bool any_kept = false;
    size_t next = 0;
    for (size_t i = 0; i < old->child_count; i++) {
        const ls_field *child = &old->children[i];
        const ls_field *successor = successor_of(child, now, &next);
        any_kept |= successor != NULL;
        if (!successor && schema->mapping != LS_DELTA_UNMAPPED) {
            continue;
        }
        if (!successor || child->partition != successor->partition ||
            !can_stand_for(schema, successor, child->type, repeated)) {
            return child;
        }
        const ls_field *lost =
            find_lost(schema, child, successor, repeated || successor->type.kind != LS_STRUCT);
        if (lost) {
            return lost;
        }
    }
    return any_kept || old->child_count == 0 || *old->name ? NULL : old->children;
}

static ls_status check(const ls_delta_table *table, const ls_delta_metadata *metadata,
                       ls_arena *arena, ls_error *error) {
    LS_TRY(ls_delta_check_protocol(&table->log, metadata, error));
    if (table->reading == LS_DELTA_CHANGES &&
        !ls_delta_property_is(metadata, "delta.enableChangeDataFeed", "true")) {
        return LS_UNSUPPORTED(error, "the change data feed was not recorded: "
                                     "delta.enableChangeDataFeed is not true there");
    }
    if (metadata->schema && strcmp(metadata->schema, table->metadata.schema) == 0 &&
        metadata->partition_columns.count == 0 && table->schema.partition_count == 0) {
        return LAKESCAN_OK;
    }
    ls_delta_schema schema;
    LS_TRY(ls_delta_schema_parse(metadata, arena, &schema, error));
    const ls_field *lost = find_lost(&table->schema, &schema.root, &table->schema.root, false);
    if (lost || schema.partition_count != table->schema.partition_count) {
        return LS_UNSUPPORTED(error,
                              "a schema change makes %s%s unreadable with the schema of version "
                              "%" PRId64 "; read the versions before and after the change apart",
                              lost ? "its column " : "its partitions", lost ? lost->name : "",
                              table->segment.version);
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_check_range(const ls_delta_table *table, const ls_delta_metadata *metadata,
                               int64_t version, ls_error *error) {
    ls_arena arena = {0};
    const ls_status status = check(table, metadata, &arena, error);
    ls_arena_free(&arena);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "version %" PRId64, version);
    }
    return status;
}
