#include "table/hudi/files.h"

#include <stdlib.h>

#include "table/hudi/archive.h"
#include "table/hudi/commit.h"

static bool take_instant(const char *digits, ls_hudi_file *file) {
    const size_t length = ls_hudi_digits(digits);
    if (length == 0 || length >= sizeof file->instant || digits[length] != '.') {
        return false;
    }
    memcpy(file->instant, digits, length);
    return true;
}

/* FILEID_TOKEN_T.EXTENSION */
static bool parse_base(const char *name, ls_hudi_file *file) {
    const char *first = strchr(name, '_');
    const char *last = strrchr(name, '_');
    if (!first || first == name || first == last || !take_instant(last + 1, file)) {
        return false;
    }
    file->id = (ls_slice){name, (size_t)(first - name)};
    file->token = (ls_slice){first + 1, (size_t)(last - first - 1)};
    file->extension = strchr(last, '.') + 1;
    return strcmp(file->extension, "parquet") == 0 || strcmp(file->extension, "orc") == 0 ||
           strcmp(file->extension, "hfile") == 0 || strcmp(file->extension, "lance") == 0;
}

/* .FILEID_T.log.N[_TOKEN] */
static bool parse_log(const char *name, ls_hudi_file *file) {
    const char *marker = strstr(name, ".log.");
    const char *time = marker;
    while (time && time > name && time[-1] != '_') {
        time--;
    }
    if (!time || time < name + 3 || !take_instant(time, file) ||
        time + strlen(file->instant) != marker) {
        return false;
    }
    const char *version = marker + strlen(".log.");
    const char *rest = version + ls_hudi_digits(version);
    file->kind = LS_HUDI_LOG;
    file->id = (ls_slice){name + 1, (size_t)(time - name - 2)};
    file->token = ls_slice_of(rest + (*rest == '_'));
    return ls_slice_to_int64((ls_slice){version, (size_t)(rest - version)}, &file->version) &&
           (!*rest || (*rest == '_' && strspn(rest + 1, "0123456789-") == file->token.length));
}

bool ls_hudi_file_parse(const char *name, ls_hudi_file *file) {
    *file = (ls_hudi_file){.name = name, .size = -1};
    return name[0] == '.' ? parse_log(name, file) : parse_base(name, file);
}

/* An append sorts with its log. */
static int rank_of(const ls_hudi_file *file) {
    return (int)(file->kind == LS_HUDI_APPEND ? LS_HUDI_LOG : file->kind);
}

static int compare_files(const void *a, const void *b) {
    const ls_hudi_file *left = a;
    const ls_hudi_file *right = b;
    int order = ls_slice_compare(left->id, right->id);
    order = order ? order : strcmp(left->instant, right->instant);
    order = order ? order : rank_of(left) - rank_of(right);
    order = order ? order : (left->version > right->version) - (left->version < right->version);
    order = order ? order : ls_slice_compare(left->token, right->token);
    order = order ? order : (int)left->kind - (int)right->kind;
    return order ? order : (int)right->listed - (int)left->listed;
}

size_t ls_hudi_files_sort(ls_hudi_file *files, size_t count) {
    ls_hudi_file *last = NULL; /* that was kept, and is no append */
    size_t kept = 0;
    if (count > 1) {
        qsort(files, count, sizeof *files, compare_files);
    }
    for (size_t i = 0; i < count; i++) {
        if (last && files[i].kind == LS_HUDI_APPEND) {
            last->append_count++;
            files[kept++] = files[i];
        } else if (!last || !last->name || !files[i].name ||
                   strcmp(last->name, files[i].name) != 0) {
            last = &files[kept++];
            *last = files[i];
        } else if (files[i].writer && (!last->writer || files[i].writer < last->writer)) {
            last->writer = files[i].writer; /* in version 6, several commits append to one log */
        }
    }
    return kept;
}

ls_hudi_group ls_hudi_first_group(const ls_hudi_file *files, size_t count) {
    ls_hudi_group group = {files, 1};
    while (group.count < count && ls_slice_equal(files[group.count].id, files->id)) {
        group.count++;
    }
    return group;
}

static bool names_file(const ls_json *commit, const char *name) {
    for (ls_hudi_stats stats = ls_hudi_stats_of(commit); ls_hudi_stats_next(&stats);) {
        if (ls_slice_ends_with(ls_json_get_string(stats.stat, "path"), name)) {
            return true;
        }
    }
    return false;
}

/* A task that was retried can leave a second file of one instant. Only the commit can tell. */
ls_status ls_hudi_base_at(const ls_runtime *runtime, const ls_hudi_timeline *timeline,
                          ls_hudi_group group, ls_slice instant, const ls_hudi_file **base,
                          ls_error *error) {
    ls_hudi_document commit = {0};
    ls_status status = LAKESCAN_OK;
    *base = NULL;
    for (const ls_hudi_file *file = group.files;
         status == LAKESCAN_OK && file < group.files + group.count; file++) {
        if (file->kind != LS_HUDI_BASE || !ls_slice_is(instant, file->instant)) {
            continue;
        }
        const ls_hudi_instant *writer = ls_hudi_timeline_find(timeline, file->instant);
        if (*base && writer && writer->complete && !commit.root) {
            ls_hudi_document_free(&commit);
            status = ls_hudi_commit_read(runtime, writer, &commit, error);
        }
        *base = *base && names_file(commit.root, (*base)->name) ? *base : file;
    }
    ls_hudi_document_free(&commit);
    return status;
}

/* A file that only a commit tells of counts if the commit does, and then fails to open. */
static bool is_there(const ls_hudi_view *view, const ls_hudi_file *file) {
    return file->listed || ls_hudi_view_has(view, file->writer->time);
}

/* In layout 1 a log is named after the slice that it belongs to, and only its blocks tell who wrote
 * them. In layout 2 it is named after its writer, and belongs where that completed. */
static bool is_log_of(const ls_hudi_view *view, const char *start, const char *next_start,
                      const ls_hudi_file *log) {
    if (!view->timeline->by_completion) {
        return strcmp(log->instant, start) >= 0 &&
               (!view->latest || strcmp(log->instant, view->latest) <= 0);
    }
    const char *end = ls_hudi_timeline_end(view->timeline, log->instant);
    return ls_hudi_view_has(view, log->instant) && strcmp(end, start) >= 0 &&
           (!next_start || strcmp(end, next_start) < 0);
}

/* What a later commit rewrote or replaced, the view still needs. */
static ls_status check_not_cleaned(const ls_hudi_view *view, ls_hudi_group group,
                                   const ls_hudi_choice *choice, ls_error *error) {
    const char *newest = choice->base ? choice->base->instant : "";
    bool has_files = false;
    for (size_t i = 0; i < group.count; i++) {
        has_files |= group.files[i].kind <= LS_HUDI_LOG;
    }
    if (choice->log_count > 0 && strcmp(choice->logs[choice->log_count - 1]->instant, newest) > 0) {
        newest = choice->logs[choice->log_count - 1]->instant;
    }
    for (const ls_hudi_file *file = group.files; file < group.files + group.count; file++) {
        if (file->kind == LS_HUDI_REPLACEMENT
                ? !has_files
                : file->kind == LS_HUDI_PREDECESSOR && ls_hudi_view_has(view, file->instant) &&
                      strcmp(file->instant, newest) > 0) {
            return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                           "instant %s needs files of group %.*s in partition '%s' that have been "
                           "cleaned",
                           view->latest ? view->latest : file->instant, LS_SLICE_SHOWN(file->id),
                           file->partition);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_choose(const ls_runtime *runtime, const ls_hudi_view *view, ls_hudi_group group,
                         ls_arena *arena, ls_hudi_choice *choice, ls_error *error) {
    const char *start = "";
    const char *next_start = NULL; /* of the first slice after the view */
    *choice = (ls_hudi_choice){.logs = LS_ARENA_NEW(arena, const ls_hudi_file *, group.count)};
    LS_TRY_ALLOCATE(choice->logs, error);
    for (const ls_hudi_file *file = group.files; file < group.files + group.count; file++) {
        if (file->kind == LS_HUDI_REPLACEMENT && ls_hudi_view_has(view, file->instant)) {
            return LAKESCAN_OK;
        }
        if (file->kind == LS_HUDI_BASE && ls_hudi_view_has(view, file->instant)) {
            start = file->instant;
        } else if (file->kind == LS_HUDI_BASE && !next_start && view->latest &&
                   strcmp(file->instant, view->latest) > 0) {
            next_start = file->instant;
        }
    }
    LS_TRY(
        ls_hudi_base_at(runtime, view->timeline, group, ls_slice_of(start), &choice->base, error));
    for (const ls_hudi_file *file = group.files; file < group.files + group.count; file++) {
        if (file->kind == LS_HUDI_LOG && is_there(view, file) &&
            is_log_of(view, start, next_start, file)) {
            choice->logs[choice->log_count++] = file;
        }
    }
    return check_not_cleaned(view, group, choice, error);
}
