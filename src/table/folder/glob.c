#include "table/folder/glob.h"

#include "os/disk.h"
#include "store/address.h"
#include "table/folder/folder.h"

enum { MOST_SEGMENTS = 63 };

#define WILDCARDS "*?["

static bool is_any_depth(ls_glob glob, size_t index) {
    return index < glob.count && strcmp(glob.segments[index], "**") == 0;
}

/* ** may stand for no folder at all. */
static ls_glob skip_any_depth(ls_glob glob) {
    for (size_t i = 0; i < glob.count; i++) {
        if (glob.next >> i & 1 && is_any_depth(glob, i)) {
            glob.next |= (uint64_t)2 << i;
        }
    }
    return glob;
}

ls_glob ls_glob_enter(ls_glob glob, const char *name, bool hidden) {
    ls_glob inside = glob;
    inside.next = ls_glob_is_matched(glob) && !hidden ? (uint64_t)1 << glob.count : 0;
    for (size_t i = 0; i < glob.count; i++) {
        const char *segment = glob.segments[i];
        if (!(glob.next >> i & 1) || (hidden && *segment != *name)) {
            continue;
        }
        if (is_any_depth(glob, i)) {
            inside.next |= (uint64_t)1 << i;
        } else if (ls_disk_name_matches(segment, name)) {
            inside.next |= (uint64_t)2 << i;
        }
    }
    return skip_any_depth(inside);
}

/* What may not be looked at is taken not to be there. */
static ls_status take_answer(ls_status status, bool *exists) {
    *exists = status == LAKESCAN_OK;
    return status == LAKESCAN_NOT_FOUND || status == LAKESCAN_DENIED ? LAKESCAN_OK : status;
}

static ls_status check_file(const ls_runtime *runtime, const char *location, ls_error *error) {
    ls_source source;
    const ls_status status = ls_source_open(runtime, location, &source, error);
    ls_source_close(&source);
    return status;
}

/* The first segment with a wildcard, or NULL. */
static const char *find_pattern(const char *path) {
    const char *at = strpbrk(path, WILDCARDS);
    while (at && at > path && at[-1] != '/') {
        at--;
    }
    return at;
}

ls_status ls_folder_is_glob(const ls_runtime *runtime, const char *location, bool *is_glob,
                            ls_error *error) {
    const ls_address address = ls_address_of(location);
    const char *pattern = find_pattern(address.key);
    *is_glob = false;
    if (!pattern || pattern == location || (runtime->io && !runtime->io->list) ||
        (!runtime->io && address.kind == LS_STORE_WEB)) {
        return LAKESCAN_OK;
    }
    /* Reading a remote file must not need a listing, and a disk cannot open a folder. */
    const bool remote = ls_store_is_remote(runtime, location);
    bool exists = false;
    LS_TRY(take_answer((remote ? check_file : ls_store_check_folder)(runtime, location, error),
                       &exists));
    if (!exists) {
        LS_TRY(take_answer((remote ? ls_store_check_folder : check_file)(runtime, location, error),
                           &exists));
    }
    *is_glob = !exists;
    return LAKESCAN_OK;
}

static ls_status take_segments(const char *location, const char *pattern, ls_arena *arena,
                               ls_glob *glob, ls_error *error) {
    const char **segments = LS_ARENA_NEW(arena, const char *, MOST_SEGMENTS);
    LS_TRY_ALLOCATE(segments, error);
    *glob = (ls_glob){segments, .next = 1};
    for (ls_slice segment; (segment = ls_next_word(&pattern, "/")).length > 0;) {
        if (glob->count == MOST_SEGMENTS) {
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                           "the glob %s has more parts than the limit of %d", location,
                           MOST_SEGMENTS);
        }
        if (!ls_slice_is(segment, ".")) {
            segments[glob->count] = ls_arena_copy(arena, segment);
            LS_TRY_ALLOCATE(segments[glob->count++], error);
        }
    }
    *glob = skip_any_depth(*glob);
    return LAKESCAN_OK;
}

ls_status ls_glob_parse(const ls_runtime *runtime, const char *location, ls_arena *arena,
                        const char **folder, ls_glob *glob, ls_error *error) {
    const char *pattern = find_pattern(ls_address_of(location).key);
    /* A folder on the way, such as the working one, may have a bracket in its name. */
    for (const char *end; (end = strchr(pattern, '/')) && find_pattern(end + 1);) {
        const char *literal = ls_arena_copy(arena, (ls_slice){location, (size_t)(end - location)});
        bool exists = false;
        LS_TRY_ALLOCATE(literal, error);
        LS_TRY(take_answer(ls_store_check_folder(runtime, literal, error), &exists));
        if (!exists) {
            break;
        }
        pattern = find_pattern(end + 1);
    }
    *folder =
        ls_arena_copy(arena, (ls_slice){location, LS_MAX((size_t)(pattern - location) - 1, 1)});
    LS_TRY_ALLOCATE(*folder, error);
    return take_segments(location, pattern, arena, glob, error);
}
