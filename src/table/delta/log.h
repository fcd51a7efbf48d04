/* The files of _delta_log, by what their names say. Anything named otherwise is not the log's.
 *
 * Where a catalog manages the commits, the log ends at the version that the catalog names, and the
 * catalog's staged commits replace published ones. Their folder also holds commits that lost or
 * were never finished, so it is not listed. */
#ifndef LS_TABLE_DELTA_LOG_H
#define LS_TABLE_DELTA_LOG_H

#include "scan/catalog_entry.h"
#include "store/prefetch.h"

#define LS_DELTA_LOG_FOLDER "_delta_log"

typedef enum ls_delta_kind {
    LS_DELTA_COMMIT,
    LS_DELTA_COMPACTION,
    LS_DELTA_CHECKSUM,
    LS_DELTA_CHECKPOINT,
    LS_DELTA_KINDS
} ls_delta_kind;

typedef struct ls_delta_log_file {
    const char *name; /* its path in the log's folder */
    ls_delta_kind kind;
    int64_t version;  /* of a compaction, the last that it covers */
    int64_t first;    /* the first version that it covers */
    int64_t part;     /* of a checkpoint, from 1 */
    int64_t parts;    /* of a checkpoint; 1 unless it is multi-part */
    int64_t modified; /* milliseconds since 1970, if listed with times; made to rise over commits */
    int64_t size;     /* a hint, for remote stores */
    bool staged;      /* a catalog's commit, whose size is the catalog's word */
} ls_delta_log_file;

/* By version; a checkpoint's parts stand together, in order. */
typedef struct ls_delta_log_files {
    ls_delta_log_file *items;
    size_t count;
} ls_delta_log_files;

typedef struct ls_delta_log {
    const char *folder;
    const ls_catalog_entry *catalog;          /* NULL unless that manages the commits */
    int64_t listed_from;                      /* files of earlier versions were left out */
    ls_delta_log_files files[LS_DELTA_KINDS]; /* only complete checkpoints are among them */
    int64_t broken_checkpoint; /* the newest version of one that lacks a part, or -1 */
} ls_delta_log;

/* `entry` may be NULL, and must outlive the log. */
ls_status ls_delta_log_list(const ls_runtime *runtime, const char *table,
                            const ls_catalog_entry *entry, int64_t from, bool with_times,
                            ls_arena *arena, ls_delta_log *log, ls_error *error);

/* Opens a file of the log in `folder`. The source borrows `location`, which starts empty. */
ls_status ls_delta_log_open(const ls_runtime *runtime, const char *folder,
                            const ls_delta_log_file *file, ls_text *location, ls_source *source,
                            ls_error *error);

/* The version that _last_checkpoint names, or 0. It is only a hint, so no fault in it counts. */
int64_t ls_delta_log_hint(const ls_runtime *runtime, const char *table, ls_arena *arena);

/* The first file of this kind and version, or NULL. */
const ls_delta_log_file *ls_delta_log_find(const ls_delta_log *log, ls_delta_kind kind,
                                           int64_t version);

/* The newest version, and the oldest that the log has a start for; -1 if there is none. */
int64_t ls_delta_log_latest(const ls_delta_log *log);
int64_t ls_delta_log_earliest(const ls_delta_log *log);

/* Fails with the range of versions that a log, listed from its start, does have. */
ls_status ls_delta_no_such_version(const ls_delta_log *log, int64_t version, ls_error *error);

/* For sequences to prefetch: appends the file's location, and returns its size. */
int64_t ls_delta_log_locate(const ls_delta_log *log, const ls_delta_log_file *file, ls_text *out);

#endif
