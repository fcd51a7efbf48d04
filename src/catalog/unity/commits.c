#include "catalog/unity/commits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "store/net/url.h"
#include "store/paging.h"

enum { NOT_FOUND = 404, VERSION_DIGITS = 20 };

/* The two routes differ in how they spell their members. */
typedef struct member_names {
    const char *latest;
    const char *file_name;
    const char *file_size;
} member_names;

static const member_names CURRENT = {"latest-table-version", "file-name", "file-size"};
static const member_names PREVIEW = {"latest_table_version", "file_name", "file_size"};

typedef struct fetcher {
    ls_unity_table *table;
    const ls_runtime *runtime;
    ls_text url;
    ls_text body;
    ls_catalog_reply reply;
    ls_catalog_commit *commits; /* in the table's arena */
    size_t count;
    int64_t newest; /* of those; -1 without any */
    ls_error *error;
} fetcher;

static void start_url(fetcher *fetch, const char *path) {
    ls_text_clear(&fetch->url);
    ls_unity_add_root(fetch->table->unity, &fetch->url);
    ls_text_add(&fetch->url, path);
}

static ls_status ask(fetcher *fetch) {
    const ls_catalog_call call = {
        .url = &fetch->url, .body = fetch->body.length ? &fetch->body : NULL, .method = "GET"};
    LS_TRY(ls_text_check(&fetch->body, fetch->error));
    return ls_unity_call(fetch->table->unity, fetch->runtime, &call, &fetch->reply, fetch->error);
}

/* VERSION.UUID.json, which cannot lead out of its folder. */
static bool is_staged_name(ls_slice name, int64_t version) {
    char start[VERSION_DIGITS + 2];
    snprintf(start, sizeof start, "%020" PRId64 ".", version);
    return ls_slice_starts_with(name, start) && ls_slice_ends_with(name, ".json") &&
           ls_is_plain_name(name, ".-_");
}

static ls_status take_commit(fetcher *fetch, const ls_json *item, const member_names *names) {
    ls_catalog_table *table = &fetch->table->base;
    const ls_slice name = ls_json_get_string(item, names->file_name);
    const ls_catalog_commit commit = {ls_json_integer(ls_json_get(item, "version"), -1),
                                      ls_json_integer(ls_json_get(item, "timestamp"), 0),
                                      ls_json_integer(ls_json_get(item, names->file_size), -1),
                                      ls_arena_copy(&table->arena, name)};
    if (commit.version < 0 || commit.version > table->entry.latest_version || commit.size < 0) {
        return LS_FAIL(
            fetch->error, LAKESCAN_IO,
            "it lists a commit that has no size, or no version from 0 to its latest, %" PRId64,
            table->entry.latest_version);
    }
    if (!is_staged_name(name, commit.version)) {
        return LS_FAIL(fetch->error, LAKESCAN_IO,
                       "'%.*s' is not the name of a staged commit of version %" PRId64,
                       LS_SLICE_SHOWN(name), commit.version);
    }
    fetch->commits = ls_arena_grow(&table->arena, fetch->commits, fetch->count, sizeof commit);
    LS_TRY_ALLOCATE(fetch->commits && commit.file_name, fetch->error);
    fetch->commits[fetch->count++] = commit;
    fetch->newest = LS_MAX(fetch->newest, commit.version);
    return LAKESCAN_OK;
}

static ls_status take_reply(fetcher *fetch, const member_names *names) {
    const ls_json *commits = ls_json_get(fetch->reply.root, "commits");
    int64_t latest = ls_json_integer(ls_json_get(fetch->reply.root, names->latest), INT64_MAX);
    /* Early servers say so of a table that has only the commit that created it. */
    latest += latest == -1 && names == &PREVIEW;
    if (latest < 0 || latest < fetch->newest || latest == INT64_MAX ||
        (commits && commits->kind != LS_JSON_ARRAY)) {
        return LS_FAIL(fetch->error, LAKESCAN_IO,
                       "the reply has no usable %s, or no list of commits", names->latest);
    }
    fetch->table->base.entry.latest_version = latest;
    for (const ls_json *item = ls_json_members(commits, LS_JSON_ARRAY); item; item = item->next) {
        LS_TRY(take_commit(fetch, item, names));
    }
    return LAKESCAN_OK;
}

/* A server without the protocol has no such route, and one without our version refuses the
 * question. */
static ls_status has_current_route(fetcher *fetch, const ls_name *name, bool *found) {
    start_url(fetch, "/delta/v1/config?protocol-versions=1.0&catalog=");
    ls_url_encode(name->levels[0], "", &fetch->url);
    const ls_status status = ask(fetch);
    if (status != LAKESCAN_OK) {
        return fetch->reply.code == NOT_FOUND || fetch->reply.bad_request ? LAKESCAN_OK : status;
    }
    for (const ls_json *route =
             ls_json_members(ls_json_get(fetch->reply.root, "endpoints"), LS_JSON_ARRAY);
         route; route = route->next) {
        *found |= ls_slice_is(ls_json_string(route),
                              "GET /v1/catalogs/{catalog}/schemas/{schema}/tables/{table}");
    }
    return LAKESCAN_OK;
}

static ls_status fetch_current(fetcher *fetch, const ls_name *name) {
    static const char *const PARTS[] = {"/catalogs/", "/schemas/", "/tables/"};
    start_url(fetch, "/delta/v1");
    for (size_t i = 0; i < LS_COUNT(PARTS); i++) {
        ls_text_add(&fetch->url, PARTS[i]);
        ls_url_encode(name->levels[i], "", &fetch->url);
    }
    LS_TRY(ask(fetch));
    const ls_slice id =
        ls_json_get_string(ls_json_get(fetch->reply.root, "metadata"), "table-uuid");
    if (!ls_slice_equal_ignoring_case(id, ls_slice_of(fetch->table->id))) {
        return LS_FAIL(
            fetch->error, LAKESCAN_IO,
            "the reply is about another table, as when one is replaced while it is being opened");
    }
    return take_reply(fetch, &CURRENT);
}

/* A reply may hold only the oldest of the commits. One with none says that the rest are published.
 */
static ls_status fetch_preview(fetcher *fetch, ls_slice uri) {
    start_url(fetch, "/delta/preview/commits");
    for (ls_paging paging = {0};;) {
        const int64_t start = fetch->newest + 1;
        ls_text_clear(&fetch->body);
        ls_text_add(&fetch->body, "{");
        ls_json_write_member("table_id", fetch->table->id, &fetch->body);
        ls_text_add(&fetch->body, "\"table_uri\":");
        ls_json_write_string(uri, &fetch->body);
        ls_text_format(&fetch->body, ",\"start_version\":%" PRId64 "}", start);
        LS_TRY(ask(fetch));
        LS_TRY(take_reply(fetch, &PREVIEW));
        if (fetch->newest < start || fetch->newest == fetch->table->base.entry.latest_version) {
            return LAKESCAN_OK;
        }
        LS_TRY(ls_paging_follow(&paging, ls_text_slice(&fetch->body), false, fetch->error));
    }
}

static int compare_commits(const void *a, const void *b) {
    const int64_t left = ((const ls_catalog_commit *)a)->version;
    const int64_t right = ((const ls_catalog_commit *)b)->version;
    return (left > right) - (left < right);
}

static ls_status fetch_commits(fetcher *fetch, const ls_name *name, ls_slice uri) {
    bool current = false;
    LS_TRY(has_current_route(fetch, name, &current));
    LS_TRY(current ? fetch_current(fetch, name) : fetch_preview(fetch, uri));
    if (fetch->count > 1) {
        qsort(fetch->commits, fetch->count, sizeof *fetch->commits, compare_commits);
    }
    for (size_t i = 1; i < fetch->count; i++) {
        if (fetch->commits[i].version == fetch->commits[i - 1].version) {
            return LS_FAIL(fetch->error, LAKESCAN_IO, "it lists version %" PRId64 " twice",
                           fetch->commits[i].version);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_unity_take_commits(ls_unity_table *table, const ls_runtime *runtime,
                                const ls_name *name, ls_slice uri, ls_error *error) {
    fetcher fetch = {table, runtime, .newest = -1, .error = error};
    const ls_status status = fetch_commits(&fetch, name, uri);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "its commits");
    }
    table->base.entry.manages_commits = true;
    table->base.entry.commits = fetch.commits;
    table->base.entry.commit_count = fetch.count;
    ls_text_free(&fetch.url);
    ls_text_free(&fetch.body);
    ls_catalog_reply_free(&fetch.reply);
    return status;
}
