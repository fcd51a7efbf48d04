/* Folders, which object stores have only as keys that start alike. */
#include "store/paging.h"
#include "store/remote/file.h"

enum { BAD_REQUEST = 400 };

static bool is_clutter(ls_slice name) {
    return ls_slice_ends_with(name, "_$folder$") ||
           (ls_slice_starts_with(name, ".") && ls_slice_ends_with(name, ".crc"));
}

ls_status ls_page_add(ls_page *page, ls_slice key, bool folder, ls_slice size, int64_t modified,
                      ls_error *error) {
    if (!key.data || !ls_slice_starts_with(key, page->prefix)) {
        return LS_FAIL(error, LAKESCAN_IO, "the listing has a key that is not in the folder");
    }
    const size_t skipped = strlen(page->prefix);
    ls_slice name = {key.data + skipped, key.length - skipped};
    const char *slash = memchr(name.data, '/', name.length);
    name.length = slash ? (size_t)(slash - name.data) : name.length;
    page->occupied = true;
    if (name.length == 0 || is_clutter(name) || memchr(name.data, 0, name.length)) {
        return LAKESCAN_OK;
    }
    ls_listing *listing = &page->listing;
    ls_entry entry = {ls_arena_copy(page->arena, name), folder || slash, modified, -1};
    if (!entry.folder && (!modified || !ls_slice_to_int64(size, &entry.size) || entry.size < 0)) {
        return LS_FAIL(error, LAKESCAN_IO, "the listing lacks the size or time of %.*s",
                       LS_SLICE_SHOWN(name));
    }
    listing->entries = ls_arena_grow(page->arena, listing->entries, listing->count, sizeof entry);
    LS_TRY_ALLOCATE(entry.name && listing->entries, error);
    listing->entries[listing->count++] = entry;
    return LAKESCAN_OK;
}

ls_status ls_page_set_token(ls_page *page, ls_slice token, ls_error *error) {
    page->token = token.length ? ls_arena_copy(page->arena, token) : NULL;
    LS_TRY_ALLOCATE(page->token || token.length == 0, error);
    return LAKESCAN_OK;
}

static ls_status read_page(const ls_fetch *fetch, ls_page *page, ls_error *error) {
    ls_arena scratch = {0};
    page->prefix = fetch->call.key;
    const ls_status status = fetch->call.site->cloud->read_page(ls_text_slice(&fetch->request.body),
                                                                &scratch, page, error);
    ls_arena_free(&scratch);
    return status;
}

/* Drops `*start` if the store rejects it, as a version of Azure's API without startFrom may. */
static ls_status fetch_page(const ls_runtime *runtime, const ls_target *target, const char **start,
                            ls_page *page, ls_error *error) {
    ls_fetch *fetch = NULL;
    LS_TRY(ls_fetch_page(runtime, target, LS_PAGE_SIZE, *start, page->token, &fetch, error));
    ls_status status = ls_fetch_wait(fetch, runtime, error);
    if (status == LAKESCAN_OK) {
        status = read_page(fetch, page, error);
    } else if (status == LAKESCAN_NOT_FOUND && page->token) {
        status = LS_FAIL(error, LAKESCAN_IO, "the listing broke off: %s", error->message);
    } else if (status == LAKESCAN_IO && fetch->request.code == BAD_REQUEST && *start &&
               !page->token) {
        target->site->lists_from_start = true;
        *start = NULL;
        status = fetch_page(runtime, target, start, page, error);
    }
    ls_fetch_release(fetch);
    return status;
}

/* Goes on to the last page, or with `until_occupied` to the first that has anything. */
static ls_status follow(const ls_runtime *runtime, const ls_target *target, const char *start,
                        bool until_occupied, ls_page *page, ls_error *error) {
    ls_paging paging = {0};
    for (size_t before = 0; page->token && !(until_occupied && page->occupied);) {
        LS_TRY(ls_paging_follow(&paging, ls_slice_of(page->token), page->listing.count == before,
                                error));
        before = page->listing.count;
        LS_TRY(fetch_page(runtime, target, &start, page, error));
    }
    return LAKESCAN_OK;
}

/* Takes the object, and gives its page. */
static ls_status read_first_page(const ls_runtime *runtime, ls_object *object, ls_page *page,
                                 ls_error *error) {
    ls_status status = ls_object_wait(object, runtime, error);
    if (status == LAKESCAN_OK) {
        status = read_page(object->fetch, page, error);
    }
    ls_object_release(object);
    return status;
}

static ls_status check_occupied(const ls_page *page, ls_error *error) {
    return page->occupied ? LAKESCAN_OK
                          : LS_FAIL(error, LAKESCAN_NOT_FOUND, "no such file or folder");
}

static ls_status probe(const ls_runtime *runtime, const char *folder, ls_page *page,
                       ls_error *error) {
    ls_object *object = NULL;
    ls_target target;
    LS_TRY(ls_stores_resolve(runtime->stores, folder, &target, error));
    LS_TRY(ls_object_acquire(runtime, folder, -1, LS_NEED_PROBE, &object, error));
    LS_TRY(read_first_page(runtime, object, page, error));
    LS_TRY(follow(runtime, &target, NULL, true, page, error));
    return check_occupied(page, error);
}

ls_status ls_remote_check_folder(const ls_runtime *runtime, const char *folder, ls_error *error) {
    ls_arena arena = {0};
    const ls_status status = probe(runtime, folder, &(ls_page){.arena = &arena}, error);
    ls_arena_free(&arena);
    return status;
}

/* Stores differ in whether a listing's start is part of it, so start just before `first`. */
static const char *name_before(const char *first, ls_arena *arena) {
    ls_slice name = ls_slice_of(first);
    while (name.length > 0 && (name.data[--name.length] & 0xC0) == 0x80) {
    }
    return name.length ? ls_arena_copy(arena, name) : NULL;
}

ls_status ls_remote_list(const ls_runtime *runtime, const char *folder, const char *first,
                         ls_arena *arena, ls_listing *listing, ls_error *error) {
    ls_target target;
    ls_page page = {.arena = arena};
    LS_TRY(ls_stores_resolve(runtime->stores, folder, &target, error));
    if (!target.site->cloud->read_page) {
        return LS_UNSUPPORTED(error, "plain HTTP cannot list a folder, so it serves only single "
                                     "files, and tables that are named by a metadata file");
    }
    const char *start = target.site->lists_from_start ? NULL : name_before(first, arena);
    /* A first page that is under way may be all that there is. */
    ls_object *object = ls_object_find(runtime, folder, true);
    const bool begun = object != NULL;
    if (begun) {
        LS_TRY(read_first_page(runtime, object, &page, error));
    }
    const bool skips = start && (!begun || page.token);
    if (skips || !begun) {
        page = (ls_page){.arena = arena, .occupied = page.occupied};
        LS_TRY(fetch_page(runtime, &target, &start, &page, error));
    }
    LS_TRY(follow(runtime, &target, start, false, &page, error));
    *listing = page.listing;
    return skips && !page.occupied ? ls_remote_check_folder(runtime, folder, error)
                                   : check_occupied(&page, error);
}
