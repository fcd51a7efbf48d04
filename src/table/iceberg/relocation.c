#include "table/iceberg/relocation.h"

#include "base/location.h"
#include "store/address.h"
#include "table/iceberg/metadata_file.h"

static ls_slice after(ls_slice text, size_t count) {
    return (ls_slice){text.data + count, text.length - count};
}

static ls_slice without_slashes(ls_slice folder) {
    while (ls_slice_ends_with(folder, "/")) {
        folder.length--;
    }
    return folder;
}

/* Empty in a plain path. */
static ls_slice host_of(ls_slice location) {
    const size_t scheme = ls_location_scheme_length(location);
    if (!location.data || !scheme || !ls_slice_starts_with(after(location, scheme + 1), "//")) {
        return (ls_slice){location.data + (scheme ? scheme + 1 : 0), 0};
    }
    const ls_slice rest = after(location, scheme + 3);
    const char *slash = memchr(rest.data, '/', rest.length);
    return (ls_slice){rest.data, slash ? (size_t)(slash - rest.data) : rest.length};
}

/* Without its scheme, its host, and any leading / or ./ */
static ls_slice bare_path(ls_slice location) {
    const ls_slice host = host_of(location);
    location = after(location, (size_t)(host.data - location.data) + host.length);
    while (ls_slice_starts_with(location, "/") || ls_slice_starts_with(location, "./")) {
        location = after(location, 1);
    }
    return location;
}

/* What follows `folder` and a slash; no data if the path does not start with those. */
static ls_slice below(ls_slice folder, ls_slice path) {
    const size_t skipped = folder.length ? folder.length + 1 : 0;
    const bool inside = path.length > skipped &&
                        ls_slice_equal((ls_slice){path.data, folder.length}, folder) &&
                        (folder.length == 0 || path.data[folder.length] == '/');
    return inside ? after(path, skipped) : (ls_slice){0};
}

static ls_slice property(const ls_iceberg_table *table, const char *key) {
    return without_slashes(ls_json_get_string(ls_json_get(table->root, "properties"), key));
}

static bool is_same_place(const char *a, const char *b) {
    const ls_address left = ls_address_of(a);
    const ls_address right = ls_address_of(b);
    const bool local = left.kind == LS_STORE_LOCAL && right.kind == LS_STORE_LOCAL;
    return (local || ls_address_same_bucket(&left, &right)) &&
           ls_slice_equal(bare_path(ls_slice_of(a)), bare_path(ls_slice_of(b)));
}

/* The length of the deepest folder that holds both, with its slash. */
static size_t shared_folder(ls_slice a, ls_slice b) {
    size_t shared = 0;
    for (size_t i = 0; i <= LS_MIN(a.length, b.length); i++) {
        const int left = i < a.length ? a.data[i] : '/';
        if (left != (i < b.length ? b.data[i] : '/')) {
            break;
        }
        shared = left == '/' ? i + 1 : shared;
    }
    return shared;
}

/* Where `location` is now if it has moved along with the metadata, from `meant` to `actual`. */
static ls_status follow_move(ls_iceberg_table *table, ls_slice location, ls_slice meant,
                             ls_slice actual, ls_error *error) {
    const ls_slice root = bare_path(location);
    const ls_slice metadata = bare_path(meant);
    const size_t shared = shared_folder(root, metadata);
    const ls_slice down = after(metadata, LS_MIN(shared, metadata.length));
    const ls_slice across = after(root, LS_MIN(shared, root.length));
    const size_t skipped = down.length ? down.length + 1 : 0;
    if (actual.length < skipped || !ls_slice_equal(host_of(location), host_of(meant))) {
        return LAKESCAN_OK;
    }
    const ls_slice above = {actual.data, actual.length - skipped};
    if (skipped && (actual.data[above.length] != '/' ||
                    !ls_slice_equal(after(actual, above.length + 1), down))) {
        return LAKESCAN_OK;
    }
    table->relocation.folder =
        ls_arena_format(&table->base.arena, "%.*s%s%.*s", (int)above.length, above.data,
                        across.length ? "/" : "", (int)across.length, across.data);
    LS_TRY_ALLOCATE(table->relocation.folder, error);
    return LAKESCAN_OK;
}

ls_status ls_iceberg_find_relocation(ls_iceberg_table *table, ls_error *error) {
    ls_iceberg_relocation *found = &table->relocation;
    ls_arena *arena = &table->base.arena;
    const char *file = table->metadata_file;
    const ls_slice location = without_slashes(ls_json_get_string(table->root, "location"));
    const ls_slice actual =
        without_slashes((ls_slice){file, (size_t)(ls_location_name(file) - file)});
    if (!location.data) {
        return LAKESCAN_OK;
    }
    const char *here = ls_arena_copy(arena, actual);
    const char *usual = ls_arena_format(arena, "%.*s/" LS_ICEBERG_METADATA_FOLDER,
                                        (int)location.length, location.data);
    const char *chosen = ls_arena_copy(arena, property(table, "write.metadata.path"));
    LS_TRY_ALLOCATE(here && usual && chosen, error);
    const bool at_chosen = *chosen && is_same_place(here, chosen);
    *found = (ls_iceberg_relocation){location, .moved = !at_chosen && !is_same_place(here, usual)};
    if (*chosen && (found->moved || at_chosen)) {
        LS_TRY(follow_move(table, location, ls_slice_of(chosen), actual, error));
    }
    if (!found->folder && !at_chosen) {
        LS_TRY(follow_move(table, location, ls_slice_of(usual), actual, error));
    }
    if (found->folder && *chosen && (found->moved || at_chosen)) {
        found->recorded_metadata = ls_slice_of(chosen);
        found->metadata_folder = here;
    }
    const ls_slice data = property(table, "write.data.path");
    if (data.length > 0 && host_of(data).length > 0 &&
        !ls_slice_equal(host_of(data), host_of(location))) {
        found->foreign_data = data;
    }
    return LAKESCAN_OK;
}

/* In a table that has not moved, a folder is only written as the user wrote it. */
static ls_slice inside(const ls_iceberg_relocation *relocation, ls_slice folder, ls_slice path) {
    return relocation->moved ? below(bare_path(folder), bare_path(path)) : below(folder, path);
}

ls_status ls_iceberg_locate(const ls_iceberg_table *table, ls_slice path, ls_text *out,
                            ls_error *error) {
    const ls_iceberg_relocation *relocation = &table->relocation;
    if (path.length == 0 || memchr(path.data, 0, path.length)) {
        return LS_CORRUPT(error, "a recorded path is empty or holds a zero byte");
    }
    const char *folder = relocation->folder;
    ls_slice rest = {0};
    if (folder && !(relocation->foreign_data.data && below(relocation->foreign_data, path).data)) {
        rest = inside(relocation, relocation->recorded, path);
    }
    if (!rest.data && relocation->metadata_folder) {
        folder = relocation->metadata_folder;
        rest = inside(relocation, relocation->recorded_metadata, path);
    }
    if (rest.data) {
        ls_text_add(out, folder);
        ls_text_add(out, "/");
        path = rest;
    }
    ls_text_append(out, path.data, path.length);
    return ls_text_check(out, error);
}
