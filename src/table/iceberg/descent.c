#include "table/iceberg/descent.h"

#include <stdlib.h>

#include "base/location.h"
#include "os/clock.h"
#include "table/iceberg/metadata_file.h"

typedef ls_iceberg_version version;

typedef struct search {
    const ls_runtime *runtime;
    ls_iceberg_table *table;
    ls_iceberg_descent *found;
    ls_slice hint;         /* what version-hint.text says, as a stem; empty if nothing */
    ls_json_parser *spare; /* for the files after the first */
    const version *loaded; /* the one that the table's `root` is of */
    ls_error *error;
} search;

static const char *locate(const search *find, const char *name) {
    return ls_arena_format(&find->table->base.arena, "%s/%s", find->found->folder, name);
}

static ls_status read_hint(search *find, const char *name) {
    const char *location = locate(find, name);
    ls_buffer *buffer = NULL;
    ls_slice text = {0};
    LS_TRY_ALLOCATE(location, find->error);
    const ls_status status = ls_store_read(find->runtime, location, &buffer, &text, find->error);
    char *hint = ls_arena_copy(&find->table->base.arena, text);
    ls_buffer_release(buffer);
    if (status != LAKESCAN_OK && status != LAKESCAN_NOT_FOUND) {
        return status;
    }
    LS_TRY_ALLOCATE(hint, find->error);
    hint += ls_slice_starts_with(ls_slice_of(hint), "\xEF\xBB\xBF") ? 3 : 0;
    hint += strspn(hint, " \t\r\n");
    hint[strcspn(hint, "\r\n")] = '\0';
    const char *named = ls_location_name(hint);
    const ls_slice stem = ls_iceberg_metadata_stem(named);
    find->hint = stem.data ? stem : (ls_slice){named, strcspn(named, " \t")};
    return LAKESCAN_OK;
}

static bool is_bare_number(ls_slice stem) {
    return ls_iceberg_metadata_number(stem) >= 0 && !memchr(stem.data, '-', stem.length);
}

static version version_named(const char *name) {
    const ls_slice stem = ls_iceberg_metadata_stem(name);
    return (version){name, ls_iceberg_metadata_number(stem),
                     .hadoop = name[0] == 'v' && is_bare_number(stem)};
}

/* Hadoop's names first, and in each naming the highest number first. */
static int in_search_order(const void *left, const void *right) {
    const version *a = left;
    const version *b = right;
    if (a->hadoop != b->hadoop) {
        return b->hadoop - a->hadoop;
    }
    return a->number != b->number ? (a->number < b->number) - (a->number > b->number)
                                  : strcmp(a->name, b->name);
}

static bool share_number(const version *a, const version *b) {
    return a->hadoop == b->hadoop && a->number == b->number;
}

static ls_status list_versions(search *find) {
    ls_iceberg_descent *found = find->found;
    ls_arena *arena = &find->table->base.arena;
    ls_listing listing;
    LS_TRY(ls_store_list(find->runtime, found->folder, "", false, arena, &listing, find->error));
    found->versions = LS_ARENA_NEW(arena, version, listing.count + 1);
    LS_TRY_ALLOCATE(found->versions, find->error);
    for (size_t i = 0; i < listing.count; i++) {
        const ls_entry *entry = &listing.entries[i];
        if (strcmp(entry->name, "version-hint.text") == 0) {
            LS_TRY(read_hint(find, entry->name));
        } else if (!entry->folder && entry->name[0] != '.' &&
                   ls_iceberg_is_metadata_file(entry->name)) {
            found->versions[found->count++] = version_named(entry->name);
        }
    }
    if (found->count == 0) {
        return LS_FAIL(find->error, LAKESCAN_NOT_A_TABLE,
                       "%s is not a table: its metadata folder holds no Iceberg metadata file",
                       find->table->base.location);
    }
    qsort(found->versions, found->count, sizeof(version), in_search_order);
    return LAKESCAN_OK;
}

/* A commit since the listing can put the hint ahead of it. So can a copy that is not whole. */
static ls_status add_hinted(search *find) {
    ls_iceberg_descent *found = find->found;
    const char *first = found->versions[0].name;
    const bool needs_v = is_bare_number(find->hint) && find->hint.data[0] != 'v';
    const char *name =
        ls_arena_format(&find->table->base.arena, "%s%.*s%s", needs_v ? "v" : "",
                        LS_SLICE_SHOWN(find->hint), first + ls_iceberg_metadata_stem(first).length);
    const char *location = name ? locate(find, name) : NULL;
    ls_source source;
    LS_TRY_ALLOCATE(location, find->error);
    const ls_status status = ls_source_open(find->runtime, location, &source, find->error);
    ls_source_close(&source);
    found->hint_unmet = status == LAKESCAN_NOT_FOUND;
    if (status == LAKESCAN_OK) {
        found->versions[found->count++] = version_named(name);
        qsort(found->versions, found->count, sizeof(version), in_search_order);
    }
    return found->hint_unmet ? LAKESCAN_OK : status;
}

/* A number stands for Hadoop's file, or else for a catalog's if only one has it. */
static ls_status mark_hinted(search *find) {
    ls_iceberg_descent *found = find->found;
    const int64_t number = ls_iceberg_metadata_number(find->hint);
    int64_t highest = -1;
    for (size_t i = 0; i < found->count; i++) {
        highest = LS_MAX(highest, found->versions[i].number);
    }
    if (number > highest) {
        LS_TRY(add_hinted(find));
    }
    version *end = found->versions + found->count;
    for (version *at = found->versions; at < end; at++) {
        const bool by_number = is_bare_number(find->hint) && at->number == number;
        if (by_number || ls_slice_equal(ls_iceberg_metadata_stem(at->name), find->hint)) {
            at->hinted = !by_number || at->hadoop || at + 1 == end || !share_number(at, at + 1);
            break;
        }
    }
    return LAKESCAN_OK;
}

/* Some catalogs take the time for a number, so theirs have gaps. */
static bool follows(const version *later, const version *earlier) {
    enum { LEAST_TIME = 1000000000 };
    return later->hadoop == earlier->hadoop && earlier->number >= 0 &&
           (later->number - 1 == earlier->number || earlier->number >= LEAST_TIME);
}

static ls_status take_facts(search *find, version *of, const ls_json *root) {
    const ls_slice uuid = ls_json_get_string(root, "table-uuid");
    of->read = true;
    of->uuid = (ls_slice){ls_arena_copy(&find->table->base.arena, uuid), uuid.length};
    of->time = ls_json_integer(ls_json_get(root, "last-updated-ms"), 0);
    of->parent_time = INT64_MIN;
    LS_TRY_ALLOCATE(of->uuid.data, find->error);
    for (const ls_json *entry = ls_json_members(ls_json_get(root, "metadata-log"), LS_JSON_ARRAY);
         entry; entry = entry->next) {
        const char *path =
            ls_arena_copy(&find->table->base.arena, ls_json_get_string(entry, "metadata-file"));
        LS_TRY_ALLOCATE(path, find->error);
        const version key = version_named(ls_location_name(path));
        version *ancestor =
            bsearch(&key, find->found->versions, find->found->count, sizeof key, in_search_order);
        if (ancestor && ancestor != of) {
            ancestor->continued = true;
        }
        of->parent_time = ls_json_integer(ls_json_get(entry, "timestamp-ms"), INT64_MIN);
    }
    return LAKESCAN_OK;
}

/* A catalog's writer fills the file in place and commits afterwards, so one that no hint confirms
 * is given two seconds to become whole. An object store never shows part of a file. */
static ls_status load(search *find, version *of) {
    enum { LAST_NAP = 1024 }; /* milliseconds */
    ls_iceberg_table *table = find->table;
    table->metadata_file = locate(find, of->name);
    LS_TRY_ALLOCATE(table->metadata_file, find->error);
    const bool may_grow = !of->hinted && ls_location_local_path(table->metadata_file);
    find->loaded = of;
    for (int64_t nap = 2;; nap *= 2) {
        const ls_status status = ls_iceberg_read_metadata(find->runtime, table->metadata_file,
                                                          table->parser, &table->root, find->error);
        if (status != LAKESCAN_CORRUPT || !may_grow || nap > LAST_NAP) {
            return status;
        }
        ls_sleep(nap * 1000000);
    }
}

/* The highest of a naming must be whole. Another that is damaged or gone tells nothing. */
static ls_status read_version(search *find, version *of, bool highest) {
    if (highest) {
        LS_TRY(load(find, of));
        return take_facts(find, of, find->table->root);
    }
    const char *location = locate(find, of->name);
    const ls_json *root = NULL;
    find->spare = find->spare ? find->spare : ls_json_parser_create();
    LS_TRY_ALLOCATE(location && find->spare, find->error);
    const ls_status status =
        ls_iceberg_read_metadata(find->runtime, location, find->spare, &root, find->error);
    if (status == LAKESCAN_CORRUPT || status == LAKESCAN_LIMIT_EXCEEDED ||
        status == LAKESCAN_NOT_FOUND) {
        return LAKESCAN_OK;
    }
    LS_TRY(status);
    return take_facts(find, of, root);
}

/* A line may end where the next number is missing, and where files share a number. Hadoop gives no
 * number twice, so its next number is proof enough. The lowest is read for read_later_lines. */
static ls_status read_ends(search *find) {
    version *first = find->found->versions;
    version *end = first + find->found->count;
    for (version *group = first, *next; group < end; group = next) {
        for (next = group + 1; next < end && share_number(group, next);) {
            next++;
        }
        const bool alone = next == group + 1;
        const bool highest = group == first || (group[-1].hadoop && !group->hadoop);
        const bool lowest = next == end || next->number < 0;
        const bool followed = group > first && follows(group - 1, group);
        /* Beside numbered files, one without a number is a commit under way. */
        const bool counts = group->number >= 0 || first->number < 0;
        for (version *at = group; at < next; at++) {
            at->continued |= followed && at->hadoop;
            if (at->hinted || (counts && !at->continued && (!followed || !alone || lowest))) {
                LS_TRY(read_version(find, at, highest && (alone || at->hinted)));
            }
        }
    }
    return LAKESCAN_OK;
}

/* Once a file is later than the highest, a line may end at any number: an old one's files can be
 * gone from below it. */
static ls_status read_later_lines(search *find) {
    version *end = find->found->versions + find->found->count;
    version *highest = find->found->versions;
    while (highest < end && (highest->hadoop || !highest->read)) {
        highest++;
    }
    bool later = false;
    for (const version *at = highest; at < end; at++) {
        later |= at->read && at->number < highest->number && at->time > highest->time;
    }
    for (version *at = highest; later && at < end && at->number >= 0; at++) {
        if (!at->read && !at->continued) {
            LS_TRY(read_version(find, at, false));
        }
    }
    return LAKESCAN_OK;
}

bool ls_iceberg_same_table(const ls_iceberg_version *a, const ls_iceberg_version *b) {
    return a->uuid.length == 0 || b->uuid.length == 0 ||
           ls_slice_equal_ignoring_case(a->uuid, b->uuid);
}

/* Of two commits with one parent, the hint names the one that succeeded. */
static bool is_newer(const version *a, const version *b) {
    const bool siblings =
        share_number(a, b) && a->parent_time == b->parent_time && ls_iceberg_same_table(a, b);
    if (a->hinted != b->hinted && (siblings || (a->time == b->time && a->number == b->number))) {
        return a->hinted;
    }
    return a->time != b->time ? a->time > b->time : a->number > b->number;
}

/* A file that the newest one's line has passed is a failed commit, or an ancestor that the log no
 * longer reaches. */
static bool is_rival(const version *other, const version *newest) {
    if (newest->hinted && !other->continued) {
        return false;
    }
    if (!ls_iceberg_same_table(other, newest)) {
        return true;
    }
    const bool passed = other->hadoop == newest->hadoop && other->number < newest->number;
    return !other->continued && !passed && other->time > newest->parent_time;
}

static ls_status choose(search *find) {
    ls_iceberg_descent *found = find->found;
    version *end = found->versions + found->count;
    version *newest = NULL;
    for (version *at = found->versions; at < end; at++) {
        newest = at->read && !at->continued && (!newest || is_newer(at, newest)) ? at : newest;
    }
    /* Every end is damaged, or the logs go round in a circle. */
    if (!newest) {
        newest = found->versions;
        LS_TRY(read_version(find, newest, true));
    }
    for (version *at = found->versions; at < end && !found->rival; at++) {
        found->rival = at->read && at != newest && is_rival(at, newest) ? at : NULL;
    }
    found->newest = newest;
    return find->loaded == newest ? LAKESCAN_OK : load(find, newest);
}

static ls_status trace(search *find) {
    LS_TRY_ALLOCATE(find->found->folder, find->error);
    LS_TRY(list_versions(find));
    LS_TRY(mark_hinted(find));
    LS_TRY(read_ends(find));
    LS_TRY(read_later_lines(find));
    return choose(find);
}

ls_status ls_iceberg_trace_descent(const ls_runtime *runtime, ls_iceberg_table *table,
                                   ls_iceberg_descent *descent, ls_error *error) {
    *descent = (ls_iceberg_descent){.folder = ls_arena_format(&table->base.arena,
                                                              "%s/" LS_ICEBERG_METADATA_FOLDER,
                                                              table->base.location)};
    search find = {runtime, table, descent, .hint = ls_slice_of(""), .error = error};
    const ls_status status = trace(&find);
    ls_json_parser_free(find.spare);
    return status;
}
