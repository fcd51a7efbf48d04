#include "table/delta/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"

enum { VERSION_DIGITS = 20, PART_DIGITS = 10, UUID_LENGTH = 36 };

/* Consumes exactly `digits` digits and a dot. */
static bool take_number(const char **text, size_t digits, int64_t *number) {
    if (strspn(*text, "0123456789") != digits || (*text)[digits] != '.' ||
        !ls_slice_to_int64((ls_slice){*text, digits}, number) || *number == INT64_MAX) {
        return false;
    }
    *text += digits + 1;
    return true;
}

static bool parse_checkpoint_name(const char *rest, ls_delta_log_file *file) {
    if (strspn(rest, "0123456789abcdefABCDEF-") == UUID_LENGTH) {
        return strcmp(rest + UUID_LENGTH, ".json") == 0 ||
               strcmp(rest + UUID_LENGTH, ".parquet") == 0;
    }
    if (take_number(&rest, PART_DIGITS, &file->part) &&
        !take_number(&rest, PART_DIGITS, &file->parts)) {
        return false;
    }
    return strcmp(rest, "parquet") == 0 && file->part >= 1 && file->part <= file->parts;
}

static bool parse_name(const char *name, ls_delta_log_file *file) {
    const char *rest = name;
    *file = (ls_delta_log_file){name, .part = 1, .parts = 1};
    if (!take_number(&rest, VERSION_DIGITS, &file->first)) {
        return false;
    }
    file->version = file->first;
    if (take_number(&rest, VERSION_DIGITS, &file->version)) {
        file->kind = LS_DELTA_COMPACTION;
        return strcmp(rest, "compacted.json") == 0 && file->version > file->first;
    }
    if (ls_slice_starts_with(ls_slice_of(rest), "checkpoint.")) {
        file->kind = LS_DELTA_CHECKPOINT;
        return parse_checkpoint_name(rest + strlen("checkpoint."), file);
    }
    file->kind = strcmp(rest, "crc") == 0 ? LS_DELTA_CHECKSUM : LS_DELTA_COMMIT;
    return file->kind == LS_DELTA_CHECKSUM || strcmp(rest, "json") == 0;
}

static int compare_files(const void *a, const void *b) {
    const ls_delta_log_file *left = a;
    const ls_delta_log_file *right = b;
    if (left->version != right->version) {
        return left->version < right->version ? -1 : 1;
    }
    if (left->parts != right->parts) {
        return left->parts < right->parts ? -1 : 1;
    }
    return strcmp(left->name, right->name);
}

static void drop_incomplete_checkpoints(ls_delta_log *log) {
    ls_delta_log_files *files = &log->files[LS_DELTA_CHECKPOINT];
    size_t kept = 0;
    for (size_t i = 0; i < files->count;) {
        const ls_delta_log_file *first = &files->items[i];
        const size_t parts = (size_t)first->parts;
        if (first->part == 1 && parts <= files->count - i &&
            first[parts - 1].version == first->version && first[parts - 1].parts == first->parts) {
            memmove(files->items + kept, first, parts * sizeof *first);
            kept += parts;
            i += parts;
        } else {
            log->broken_checkpoint = first->version;
            i++;
        }
    }
    files->count = kept;
}

static ls_status add_file(ls_delta_log *log, ls_delta_log_file file, ls_arena *arena,
                          ls_error *error) {
    ls_delta_log_files *files = &log->files[file.kind];
    files->items = ls_arena_grow(arena, files->items, files->count, sizeof file);
    LS_TRY_ALLOCATE(files->items && file.name, error);
    files->items[files->count++] = file;
    return LAKESCAN_OK;
}

static ls_status add_staged_commits(ls_delta_log *log, ls_arena *arena, ls_error *error) {
    ls_delta_log_files *commits = &log->files[LS_DELTA_COMMIT];
    const ls_delta_log_files published = *commits;
    *commits = (ls_delta_log_files){0};
    size_t next = 0;
    for (size_t i = 0; i < log->catalog->commit_count; i++) {
        const ls_catalog_commit *commit = &log->catalog->commits[i];
        for (; next < published.count && published.items[next].version <= commit->version; next++) {
            if (published.items[next].version < commit->version) {
                LS_TRY(add_file(log, published.items[next], arena, error));
            }
        }
        if (commit->version >= log->listed_from) {
            const ls_delta_log_file file = {
                .name = ls_arena_format(arena, "_staged_commits/%s", commit->file_name),
                .kind = LS_DELTA_COMMIT,
                .version = commit->version,
                .first = commit->version,
                .modified = commit->timestamp,
                .size = commit->size,
                .staged = true};
            LS_TRY(add_file(log, file, arena, error));
        }
    }
    for (; next < published.count; next++) {
        LS_TRY(add_file(log, published.items[next], arena, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_log_list(const ls_runtime *runtime, const char *table,
                            const ls_catalog_entry *entry, int64_t from, bool with_times,
                            ls_arena *arena, ls_delta_log *log, ls_error *error) {
    char first[VERSION_DIGITS + 1];
    snprintf(first, sizeof first, "%020" PRId64, from);
    *log = (ls_delta_log){ls_arena_format(arena, "%s/" LS_DELTA_LOG_FOLDER, table),
                          entry && entry->manages_commits ? entry : NULL, from,
                          .broken_checkpoint = -1};
    LS_TRY_ALLOCATE(log->folder, error);
    ls_listing listing;
    LS_TRY(ls_store_list(runtime, log->folder, first, with_times, arena, &listing, error));
    for (size_t i = 0; i < listing.count; i++) {
        ls_delta_log_file file;
        if (!listing.entries[i].folder && parse_name(listing.entries[i].name, &file) &&
            (!log->catalog || file.version <= log->catalog->latest_version)) {
            file.modified = listing.entries[i].modified;
            file.size = listing.entries[i].size;
            LS_TRY(add_file(log, file, arena, error));
        }
    }
    if (log->catalog) {
        LS_TRY(add_staged_commits(log, arena, error));
    }
    for (size_t kind = LS_DELTA_COMPACTION; kind < LS_DELTA_KINDS; kind++) {
        if (log->files[kind].count > 1) {
            qsort(log->files[kind].items, log->files[kind].count, sizeof(ls_delta_log_file),
                  compare_files);
        }
    }
    drop_incomplete_checkpoints(log);
    const ls_delta_log_files commits = log->files[LS_DELTA_COMMIT];
    for (size_t i = 1; with_times && i < commits.count; i++) {
        const int64_t least = LS_MIN(commits.items[i - 1].modified, INT64_MAX - 1) + 1;
        commits.items[i].modified = LS_MAX(commits.items[i].modified, least);
    }
    return LAKESCAN_OK;
}

/* Once a commit is published, its staged file may be deleted. A published file of another size is
 * no copy of it. */
static ls_status open_published(const ls_runtime *runtime, const char *folder,
                                const ls_delta_log_file *file, ls_text *location, ls_source *source,
                                ls_error *error) {
    ls_text_clear(location);
    ls_text_format(location, "%s/%020" PRId64 ".json", folder, file->version);
    LS_TRY(ls_text_check(location, error));
    const ls_status status = ls_source_open(runtime, location->data, source, error);
    if (status == LAKESCAN_NOT_FOUND || (status == LAKESCAN_OK && source->size != file->size)) {
        return LS_CORRUPT(error, "the catalog's commit %" PRId64 ", %s/%s, is missing, and %s",
                          file->version, folder, file->name,
                          status == LAKESCAN_OK
                              ? "the published commit of that version differs from it"
                              : "has not been published");
    }
    return status;
}

ls_status ls_delta_log_open(const ls_runtime *runtime, const char *folder,
                            const ls_delta_log_file *file, ls_text *location, ls_source *source,
                            ls_error *error) {
    ls_text_format(location, "%s/%s", folder, file->name);
    LS_TRY(ls_text_check(location, error));
    const ls_status status = ls_source_open(runtime, location->data, source, error);
    if (status != LAKESCAN_NOT_FOUND || !file->staged) {
        return status;
    }
    ls_source_close(source);
    return open_published(runtime, folder, file, location, source, error);
}

int64_t ls_delta_log_hint(const ls_runtime *runtime, const char *table, ls_arena *arena) {
    const char *location =
        ls_arena_format(arena, "%s/" LS_DELTA_LOG_FOLDER "/_last_checkpoint", table);
    ls_json_parser *parser = NULL;
    ls_buffer *buffer = NULL;
    ls_slice text;
    const ls_json *root = NULL;
    ls_error ignored;
    if (location && ls_store_read(runtime, location, &buffer, &text, &ignored) == LAKESCAN_OK &&
        (parser = ls_json_parser_create())) {
        ls_json_parse(parser, text, &root, &ignored);
    }
    const int64_t version = ls_json_integer(ls_json_get(root, "version"), 0);
    ls_json_parser_free(parser);
    ls_buffer_release(buffer);
    return LS_MAX(version, 0);
}

const ls_delta_log_file *ls_delta_log_find(const ls_delta_log *log, ls_delta_kind kind,
                                           int64_t version) {
    const ls_delta_log_files *files = &log->files[kind];
    size_t low = 0;
    for (size_t high = files->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (files->items[middle].version < version) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < files->count && files->items[low].version == version ? &files->items[low] : NULL;
}

static int64_t last_version(const ls_delta_log_files *files) {
    return files->count ? files->items[files->count - 1].version : -1;
}

int64_t ls_delta_log_latest(const ls_delta_log *log) {
    if (log->catalog) {
        return log->catalog->latest_version;
    }
    return LS_MAX(last_version(&log->files[LS_DELTA_COMMIT]),
                  last_version(&log->files[LS_DELTA_CHECKPOINT]));
}

int64_t ls_delta_log_earliest(const ls_delta_log *log) {
    const ls_delta_log_files *checkpoints = &log->files[LS_DELTA_CHECKPOINT];
    if (ls_delta_log_find(log, LS_DELTA_COMMIT, 0)) {
        return 0;
    }
    return checkpoints->count ? checkpoints->items[0].version : -1;
}

ls_status ls_delta_no_such_version(const ls_delta_log *log, int64_t version, ls_error *error) {
    const int64_t latest = ls_delta_log_latest(log);
    return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                   "version %" PRId64 " %s; the table has versions %" PRId64 " to %" PRId64,
                   version,
                   version > latest || version < 0 ? "does not exist" : "is no longer in the log",
                   LS_MAX(ls_delta_log_earliest(log), 0), latest);
}

int64_t ls_delta_log_locate(const ls_delta_log *log, const ls_delta_log_file *file, ls_text *out) {
    if (file) {
        ls_text_format(out, "%s/%s", log->folder, file->name);
    }
    return file ? file->size : -1;
}
