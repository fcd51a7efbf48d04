/* What tasks are made of: first a whole split, and once that is open, rows of one of its row
 * groups.
 *
 *   split --open--> row group --prune--> ready --read--> finished
 *                       ^----suspend----'
 *
 * Opening leaves the split's other row groups, or its parts, as further fragments. Any step may
 * finish it. Each is a bounded piece of work that leaves nothing on the thread that ran it, and a
 * fragment is for one thread at a time. */
#ifndef LS_EXEC_FRAGMENT_H
#define LS_EXEC_FRAGMENT_H

#include "exec/prefetch.h"
#include "exec/shared_group.h"

/* What all fragments and tasks of one reading of a scan have in common. */
typedef struct ls_execution {
    ls_runtime runtime;
    const ls_query *query;
    ls_gate gate;
    bool internal;                 /* a table format reads the file for its own use */
    atomic_size_t throttled_tasks; /* those whose requests the budget holds back */
    _Atomic double rows_per_byte;  /* of the file that was opened last */
} ls_execution;

typedef struct ls_fragment {
    struct ls_fragment *next; /* in the order of the output */
    size_t split_number;      /* of the planned split that it comes from */
    ls_prefetch_state prefetch;
    bool ready; /* it can be read; after a cut, the first read finds it a decoder */
    bool finished;
    int64_t cost;      /* of reading it, in bytes of its file; 0 if only opening it will tell */
    size_t held_bytes; /* of memory that its split takes */
    int64_t bytes;     /* its share of the planned bytes that is not yet counted as finished */

    /* Until it is opened: */
    ls_split *split;
    ls_prefetch files;

    /* From then on: */
    ls_shared_group *shared;
    ls_row_range rows; /* that are still to be read */
    bool follows;      /* another task has the rows before them */
    bool precedes;     /* likewise, the rows after them */
    ls_group *group;   /* NULL until it is needed, and while it is suspended */
    ls_group_prefetch ranges;
    size_t ranges_read;

    /* Once it has been ready: */
    int64_t seek_rows; /* what each cut adds to the work; 0 until then */
    double row_bytes;  /* a guess at what each row adds to the output; 0 if a filter decides */

    /* The queue's view, under its mutex, which holds still while a step changes the rest. */
    struct {
        bool busy;
        bool failed;
        ls_prefetch_state prefetch;
        uint64_t ticket;     /* tells whose requests are older */
        int64_t asked_bytes; /* of `files` */
    } queued;
} ls_fragment;

/* Takes `split`, whether or not it succeeds. */
ls_status ls_fragment_create(const ls_execution *execution, ls_split *split, ls_fragment **fragment,
                             ls_error *error);
void ls_fragment_free(ls_fragment *fragment);
void ls_fragment_free_list(ls_fragment *fragment);

/* Does one step towards being ready, or starts requests that were held back. `*siblings` is a list
 * of fragments that come next, after a failure too. */
ls_status ls_fragment_prepare(ls_fragment *fragment, ls_execution *execution,
                              ls_fragment **siblings, ls_error *error);

/* Rows on their way to the output. */
typedef struct ls_chunk {
    ls_array *batch; /* NULL if no row is left */
    size_t span;     /* the rows of the files that it was chosen from */
    size_t split_number;
} ls_chunk;

/* Reads the next row range of one that is ready. */
ls_status ls_fragment_read(ls_fragment *fragment, const ls_execution *execution, ls_chunk *chunk,
                           ls_error *error);

/* Cuts `rows` off the front of one that is ready and has more. */
ls_status ls_fragment_cut(ls_fragment *fragment, int64_t rows, ls_fragment **front,
                          ls_error *error);

/* Lets go of its decoder and of what was fetched for it. It must be prepared again; returns
 * whether that is costly, as requests or a long seek are. */
bool ls_fragment_suspend(ls_fragment *fragment, const ls_execution *execution);

#endif
