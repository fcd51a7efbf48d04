/* The files of a partition, and which of them make a file group's slice at some instant. */
#ifndef LS_TABLE_HUDI_FILES_H
#define LS_TABLE_HUDI_FILES_H

#include "table/hudi/timeline.h"

/* The last three are no files, but what commits say of a group. */
typedef enum ls_hudi_file_kind {
    LS_HUDI_BASE,
    LS_HUDI_LOG,
    LS_HUDI_APPEND,      /* `writer` added `size` bytes of blocks to the log of this name */
    LS_HUDI_REPLACEMENT, /* the group ends at `instant` */
    LS_HUDI_PREDECESSOR  /* `writer` rewrote the slice that starts at `instant` */
} ls_hudi_file_kind;

typedef struct ls_hudi_file {
    ls_hudi_file_kind kind;
    const char *name;
    ls_slice id; /* of its group */
    char instant[24];
    ls_slice token;
    int64_t version;               /* of a log */
    size_t append_count;           /* of a sorted log: its appends, which follow it */
    const char *extension;         /* of a base file, without the dot */
    int64_t size;                  /* -1 if it is not known */
    bool listed;                   /* it is known to exist */
    const ls_hudi_instant *writer; /* a commit that names it, if one has been read */
    const char *partition;         /* set along with `writer` */
} ls_hudi_file;

/* False for a name that is neither a base file's nor a log's. The file points into it. */
bool ls_hudi_file_parse(const char *name, ls_hudi_file *file);

/* Sorts by group, then oldest first, and joins the entries of one name. Gives how many are left. */
size_t ls_hudi_files_sort(ls_hudi_file *files, size_t count);

/* The sorted files of one group. */
typedef struct ls_hudi_group {
    const ls_hudi_file *files;
    size_t count;
} ls_hudi_group;

/* The first group of `count` sorted files, of which there is at least one. */
ls_hudi_group ls_hudi_first_group(const ls_hudi_file *files, size_t count);

typedef struct ls_hudi_choice {
    const ls_hudi_file *base; /* may be NULL */
    const ls_hudi_file **logs;
    size_t log_count;
} ls_hudi_choice;

/* Fails if the slice that the view needs has been cleaned. */
ls_status ls_hudi_choose(const ls_runtime *runtime, const ls_hudi_view *view, ls_hudi_group group,
                         ls_arena *arena, ls_hudi_choice *choice, ls_error *error);

/* The base file of one instant, or NULL. */
ls_status ls_hudi_base_at(const ls_runtime *runtime, const ls_hudi_timeline *timeline,
                          ls_hudi_group group, ls_slice instant, const ls_hudi_file **base,
                          ls_error *error);

#endif
