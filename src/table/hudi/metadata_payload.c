/* File listings add up, and so do column statistics until one is tight. Of anything else, the last
 * record counts. */
#include "table/hudi/metadata_payload.h"

#include <inttypes.h>
#include <stdlib.h>

#include "column/value_text.h"

typedef struct mention {
    const ls_json *file; /* a member of one version's listing */
    size_t version;
} mention;

/* The member with this key, null or not. The trees here are the caller's to change. */
static ls_json *member_of(const ls_json *object, const char *key) {
    const ls_json *member = ls_json_members(object, LS_JSON_OBJECT);
    while (member && !ls_slice_is(member->key, key)) {
        member = member->next;
    }
    return (ls_json *)member;
}

static void assign(ls_json *member, const ls_json *value) {
    *member =
        (ls_json){value->kind, value->count, member->key, value->text, value->first, member->next};
}

static bool flag_of(const ls_json *object, const char *key) {
    return ls_json_boolean(ls_json_get(object, key), false);
}

static int by_name(const void *a, const void *b) {
    const mention *left = a;
    const mention *right = b;
    const int order = ls_slice_compare(left->file->key, right->file->key);
    return order ? order : (left->version > right->version) - (left->version < right->version);
}

/* A removal cancels the file that it finds, and stays as a tombstone where it finds none. */
static const ls_json *merge_file(const ls_json *older, const ls_json *newer) {
    if (!older) {
        return newer;
    }
    if (flag_of(newer, "isDeleted")) {
        return flag_of(older, "isDeleted") ? newer : NULL;
    }
    return !flag_of(older, "isDeleted") && ls_json_integer(ls_json_get(older, "size"), 0) >
                                               ls_json_integer(ls_json_get(newer, "size"), 0)
               ? older
               : newer;
}

static ls_status merge_listings(ls_json *const *versions, size_t count, ls_json *merged,
                                ls_arena *arena, ls_error *error) {
    mention *mentions = NULL;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        for (const ls_json *file =
                 ls_json_members(ls_json_get(versions[i], "filesystemMetadata"), LS_JSON_OBJECT);
             file; file = file->next) {
            mentions = ls_arena_grow(arena, mentions, total, sizeof *mentions);
            LS_TRY_ALLOCATE(mentions, error);
            mentions[total++] = (mention){file, i};
        }
    }
    if (total == 0) {
        return LAKESCAN_OK;
    }
    qsort(mentions, total, sizeof *mentions, by_name);
    assign(merged, &(ls_json){.kind = LS_JSON_OBJECT});
    ls_hudi_branch listing = {merged, NULL};
    const ls_json *file = NULL;
    for (size_t i = 0; i < total; i++) {
        file = merge_file(file, mentions[i].file);
        if (file && (i + 1 == total || !ls_slice_equal(file->key, mentions[i + 1].file->key))) {
            LS_TRY_ALLOCATE(ls_hudi_branch_add(&listing, *file, arena), error);
            file = NULL;
        }
    }
    return LAKESCAN_OK;
}

/* A bound is one of a union's members, which wraps its value. */
static void widen(ls_json *bound, const ls_json *other, int direction) {
    const ls_json *own = ls_json_get(ls_json_members(bound, LS_JSON_OBJECT), "value");
    const ls_json *offered = ls_json_get(ls_json_members(other, LS_JSON_OBJECT), "value");
    int order = direction;
    if (!bound || !offered) {
        return;
    }
    if (own &&
        (own->kind != LS_JSON_NUMBER || !ls_number_compare(offered->text, own->text, &order))) {
        order = ls_slice_compare(offered->text, own->text);
    }
    if (direction < 0 ? order < 0 : order > 0) {
        assign(bound, other);
    }
}

static ls_status merge_statistics(const ls_json *older, const ls_json *newer, ls_arena *arena,
                                  ls_error *error) {
    static const char *const SUMS[] = {"valueCount", "nullCount", "totalSize",
                                       "totalUncompressedSize"};
    if (!older || flag_of(older, "isDeleted") || flag_of(newer, "isDeleted") ||
        flag_of(newer, "isTightBound")) {
        return LAKESCAN_OK;
    }
    widen(member_of(newer, "minValue"), ls_json_get(older, "minValue"), -1);
    widen(member_of(newer, "maxValue"), ls_json_get(older, "maxValue"), 1);
    for (size_t i = 0; i < LS_COUNT(SUMS); i++) {
        ls_json *sum = member_of(newer, SUMS[i]);
        const uint64_t total = (uint64_t)ls_json_integer(sum, 0) +
                               (uint64_t)ls_json_integer(ls_json_get(older, SUMS[i]), 0);
        const char *text = ls_arena_format(arena, "%" PRId64, (int64_t)total);
        LS_TRY_ALLOCATE(text, error);
        if (sum) {
            assign(sum, &(ls_json){LS_JSON_NUMBER, .text = ls_slice_of(text)});
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_metadata_merge(ls_slice key, ls_json *const *versions, size_t count,
                                 ls_arena *arena, const ls_json **record, ls_error *error) {
    ls_json *last = versions[count - 1];
    ls_json *own_key = member_of(last, "key");
    ls_json *listing = member_of(last, "filesystemMetadata");
    if (!own_key || !listing) {
        return LS_CORRUPT(error, "a record is not one of a metadata table");
    }
    /* An HFile has the key already, so it is left out of the record. */
    assign(own_key, &(ls_json){LS_JSON_STRING, .text = key});
    if (count > 1) {
        LS_TRY(merge_listings(versions, count, listing, arena, error));
    }
    for (size_t i = 1; i < count; i++) {
        LS_TRY(merge_statistics(ls_json_get(versions[i - 1], "ColumnStatsMetadata"),
                                ls_json_get(versions[i], "ColumnStatsMetadata"), arena, error));
    }
    *record = flag_of(ls_json_get(last, "SecondaryIndexMetadata"), "isDeleted") ? NULL : last;
    return LAKESCAN_OK;
}
