#include "table/delta/segment.h"

#include <inttypes.h>

#include "file/parquet/parquet.h"

static ls_status check_part(const ls_runtime *runtime, const char *location, ls_error *error) {
    if (ls_delta_is_json(location)) {
        ls_source source;
        LS_TRY(ls_source_open(runtime, location, &source, error));
        ls_source_close(&source);
        return source.size > 0 ? LAKESCAN_OK : LS_CORRUPT(error, "%s is empty", location);
    }
    ls_file *file = NULL;
    LS_TRY(ls_parquet_format.open(runtime, location, &(ls_file_options){0}, &file, error));
    ls_parquet_format.close(file);
    return LAKESCAN_OK;
}

/* A writer that died can leave a checkpoint without its footer. */
static ls_status check_checkpoint(const ls_runtime *runtime, const ls_delta_log *log,
                                  const ls_delta_log_file *first, ls_arena *arena,
                                  ls_error *error) {
    for (int64_t i = 0; i < first->parts; i++) {
        const char *location = ls_arena_format(arena, "%s/%s", log->folder, first[i].name);
        LS_TRY_ALLOCATE(location, error);
        LS_TRY(check_part(runtime, location, error));
    }
    return LAKESCAN_OK;
}

/* `*damage` gets the fault of the newest checkpoint that was passed over. */
static ls_status choose_checkpoint(const ls_runtime *runtime, const ls_delta_log *log,
                                   ls_arena *arena, ls_delta_segment *segment, ls_error *damage,
                                   ls_error *error) {
    const ls_delta_log_files *files = &log->files[LS_DELTA_CHECKPOINT];
    for (size_t i = files->count; i-- > 0 && !segment->checkpoint;) {
        const ls_delta_log_file *file = &files->items[i];
        if (file->part != 1 || file->version > segment->version) {
            continue;
        }
        const ls_status status = check_checkpoint(runtime, log, file, arena, error);
        if (status == LAKESCAN_OK) {
            segment->checkpoint = file;
            segment->checkpoint_parts = (size_t)file->parts;
        } else if (status != LAKESCAN_CORRUPT && status != LAKESCAN_NOT_FOUND) {
            return status;
        } else if (damage->code == LAKESCAN_OK) {
            *damage = *error;
        }
    }
    return LAKESCAN_OK;
}

/* The file that covers the most versions from `version` down, and none below `first`. */
static const ls_delta_log_file *file_ending_at(const ls_delta_log *log, int64_t version,
                                               int64_t first, bool prefer_commit) {
    const ls_delta_log_files *compactions = &log->files[LS_DELTA_COMPACTION];
    const ls_delta_log_file *commit = ls_delta_log_find(log, LS_DELTA_COMMIT, version);
    const ls_delta_log_file *file = ls_delta_log_find(log, LS_DELTA_COMPACTION, version);
    for (; file && file < compactions->items + compactions->count && file->version == version;
         file++) {
        if (file->first >= first && !(commit && prefer_commit)) {
            return file;
        }
    }
    return commit;
}

static ls_status fail_for_gap(const ls_delta_log *log, const ls_delta_segment *segment,
                              int64_t missing, const ls_error *damage, ls_error *error) {
    const ls_delta_log_files *commits = &log->files[LS_DELTA_COMMIT];
    const bool no_start =
        !segment->checkpoint && (commits->count == 0 || commits->items[0].version > missing);
    if (no_start && log->listed_from > 0) {
        return ls_delta_no_such_version(log, segment->version, error);
    }
    if (damage->code != LAKESCAN_OK) {
        return LS_CORRUPT(error, "version %" PRId64 " needs a checkpoint that is damaged: %s",
                          segment->version, damage->message);
    }
    if (!no_start) {
        return LS_CORRUPT(error,
                          "the log has a gap: version %" PRId64 " needs commit %" PRId64
                          ", which is missing from %s",
                          segment->version, missing, log->folder);
    }
    if (ls_delta_log_earliest(log) >= 0) {
        return ls_delta_no_such_version(log, segment->version, error);
    }
    if (log->broken_checkpoint >= 0) {
        return LS_CORRUPT(error,
                          "the checkpoint of version %" PRId64
                          " lacks a part, and the commits before it are missing from %s",
                          log->broken_checkpoint, log->folder);
    }
    return LS_CORRUPT(
        error, "the log has no start: commit 0 is missing from %s, and there is no checkpoint",
        log->folder);
}

static void prefetch_file(const ls_runtime *runtime, const ls_delta_log *log,
                          const ls_delta_log_file *file) {
    ls_text location = {0};
    const int64_t size = ls_delta_log_locate(log, file, &location);
    const bool parquet = ls_slice_ends_with(ls_text_slice(&location), ".parquet");
    ls_prefetch_add(NULL, runtime, location.data, size, parquet ? LS_NEED_END : LS_NEED_ALL);
    ls_text_free(&location);
}

/* Asks at once for what the segment most likely has: the last checkpoint, and the commits since. */
static void prefetch_segment(const ls_runtime *runtime, const ls_delta_log *log, int64_t version) {
    enum { MOST_PARTS = 8, MOST_COMMITS = 128, MOST_BYTES = 8 << 20 };
    const ls_delta_log_files *checkpoints = &log->files[LS_DELTA_CHECKPOINT];
    int64_t first = 0;
    for (size_t i = checkpoints->count, parts = 0; i-- > 0 && parts < MOST_PARTS;) {
        const ls_delta_log_file *part = &checkpoints->items[i];
        if (part->version <= version && part->version + 1 >= first) {
            prefetch_file(runtime, log, part);
            first = part->version + 1;
            parts++;
        }
    }
    prefetch_file(runtime, log, ls_delta_log_find(log, LS_DELTA_CHECKSUM, version));
    first = LS_MAX(first, version + 1 - MOST_COMMITS);
    for (int64_t bytes = 0; version >= first && bytes < MOST_BYTES; version--) {
        const ls_delta_log_file *commit = file_ending_at(log, version, first, runtime->reference);
        prefetch_file(runtime, log, commit);
        bytes += commit ? LS_MIN(commit->size, MOST_BYTES) : MOST_BYTES;
        version = commit ? commit->first : version;
    }
}

int64_t ls_delta_segment_name_commit(const void *state, size_t index, ls_text *location) {
    const ls_delta_segment *segment = state;
    return ls_delta_log_locate(segment->log, segment->commits[index], location);
}

ls_status ls_delta_segment_build(const ls_runtime *runtime, const ls_delta_log *log,
                                 int64_t version, ls_arena *arena, ls_delta_segment *segment,
                                 ls_error *error) {
    ls_error damage = {0};
    *segment = (ls_delta_segment){.log = log, .version = version};
    if (version < 0 || version > ls_delta_log_latest(log)) {
        return ls_delta_no_such_version(log, version, error);
    }
    if (ls_store_is_remote(runtime, log->folder)) {
        prefetch_segment(runtime, log, version);
    }
    LS_TRY(choose_checkpoint(runtime, log, arena, segment, &damage, error));
    const int64_t first = segment->checkpoint ? segment->checkpoint->version + 1 : 0;
    while (version >= first) {
        const ls_delta_log_file *file = file_ending_at(log, version, first, runtime->reference);
        if (!file) {
            return fail_for_gap(log, segment, version, &damage, error);
        }
        segment->commits =
            ls_arena_grow(arena, segment->commits, segment->commit_count, sizeof file);
        LS_TRY_ALLOCATE(segment->commits, error);
        segment->commits[segment->commit_count++] = file;
        version = file->first - 1;
    }
    if (damage.code != LAKESCAN_OK) {
        ls_runtime_warn(runtime, "passing over a damaged checkpoint: %s", damage.message);
    }
    return LAKESCAN_OK;
}
