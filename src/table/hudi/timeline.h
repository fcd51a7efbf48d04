/* The timeline: which instants are complete, and when. An instant is digits, compared as text. */
#ifndef LS_TABLE_HUDI_TIMELINE_H
#define LS_TABLE_HUDI_TIMELINE_H

#include "base/calendar.h"
#include "base/zone.h"
#include "table/hudi/tree.h"

typedef struct ls_hudi_instant {
    const char *time;      /* when it was requested */
    const char *end;       /* when it completed, in layout 2; else `time` again */
    const char *action;    /* as its latest state names it */
    const char *file;      /* that holds its metadata, if it is complete */
    const ls_json *stored; /* that metadata, if it came with the archive */
    int64_t modified;      /* that file's time, if it is active and times were listed */
    bool complete;
    bool archived;
} ls_hudi_instant;

typedef struct ls_hudi_timeline {
    const char *folder;
    bool by_completion;        /* layout 2: commits are ordered by `end` */
    bool has_archive;          /* its instants have been added */
    ls_hudi_instant *instants; /* by time, one for each */
    size_t count;
    const ls_hudi_instant **writes; /* the complete ones that change data, by `end` */
    size_t write_count;
    const char *first_active; /* an unknown instant before it was archived; "" if there is none */
    const char *left_behind;  /* the first savepointed commit before that; NULL if there is none */
} ls_hudi_timeline;

/* Instants, in order. */
typedef struct ls_hudi_times {
    ls_slice *times;
    size_t count;
} ls_hudi_times;

/* For qsort and bsearch, on slices or on structs that start with one. */
int ls_hudi_compare_times(const void *a, const void *b);

void ls_hudi_times_sort(ls_hudi_times *times);
bool ls_hudi_times_have(const ls_hudi_times *times, ls_slice time);

/* False when memory is out. */
bool ls_hudi_times_add(ls_hudi_times *times, const char *time, ls_arena *arena);

/* The instants that are complete, for one who has no timeline. */
typedef struct ls_hudi_commits {
    bool listed; /* else all are */
    ls_hudi_times active;
    ls_hudi_times excluded;
    ls_slice latest;          /* without data for no bound */
    ls_slice archived_before; /* earlier ones are complete too, unless they are excluded */
} ls_hudi_commits;

/* The commits that a read sees. */
typedef struct ls_hudi_view {
    const ls_hudi_timeline *timeline;
    const char *latest;      /* NULL for all */
    bool by_end;             /* `latest` bounds completion times, not requested ones */
    ls_hudi_commits commits; /* say the same for a split's payload */
} ls_hudi_view;

/* Lists the active timeline in `timeline->folder`. */
ls_status ls_hudi_timeline_list(const ls_runtime *runtime, bool with_times, ls_arena *arena,
                                ls_hudi_timeline *timeline, ls_error *error);

/* Adds instants in any order, and then puts them in order. Pointers to instants go stale. */
ls_status ls_hudi_timeline_add(ls_hudi_timeline *timeline, ls_hudi_instant instant, ls_arena *arena,
                               ls_error *error);
ls_status ls_hudi_timeline_settle(ls_hudi_timeline *timeline, ls_arena *arena, ls_error *error);

const ls_hudi_instant *ls_hudi_timeline_find(const ls_hudi_timeline *timeline, const char *time);

/* When the instant completed, or the instant itself where that is not known. */
const char *ls_hudi_timeline_end(const ls_hudi_timeline *timeline, const char *time);

bool ls_hudi_is_write(const char *action);

/* Whether what was written at this instant is committed, and no later than the view. */
bool ls_hudi_view_has(const ls_hudi_view *view, const char *time);

/* Sets `commits`. That takes a pass over the whole archive, so it is done once for all splits. */
ls_status ls_hudi_view_list(ls_hudi_view *view, ls_arena *arena, ls_error *error);

static inline size_t ls_hudi_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* Its first 17 digits, as a version. */
int64_t ls_hudi_instant_number(const char *time);

/* Milliseconds since 1970, if the instant is a time on the clock of `zone`; else 0. */
int64_t ls_hudi_instant_milliseconds(const char *time, const ls_zone *zone);

/* The instant of a moment on the clock of `zone`. NULL if memory is out. */
const char *ls_hudi_instant_of_moment(ls_moment moment, const ls_zone *zone, ls_arena *arena);

#endif
