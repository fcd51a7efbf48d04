/* The unit of work of a stream: first a whole split, and once that is open, one of its row groups.
 * Each step does a bounded piece of work and leaves nothing on the thread that ran it. */
#ifndef LS_EXEC_UNIT_H
#define LS_EXEC_UNIT_H

#include "scan/group.h"

typedef struct ls_queued_batch {
    ls_array *batch;
    size_t bytes; /* what holding it costs */
    struct ls_queued_batch *next;
} ls_queued_batch;

typedef struct ls_unit {
    /* For whoever runs its step: */
    ls_split *split;      /* until it is opened */
    ls_reader *reader;    /* from then until it is finished */
    size_t index;         /* of its row group in the file */
    ls_group *group;      /* from that row group's first step */
    ls_prefetch prefetch; /* of a remote split's files, until they are open */
    size_t payload_bytes; /* of its split */
    int64_t bytes;        /* its share of the planned bytes */
    int64_t bytes_done;   /* the part of that counted as finished */
    /* Under the stream's lock: */
    struct ls_unit *next;     /* in the order of the output */
    ls_queued_batch *batches; /* the oldest first */
    size_t batch_count;       /* entries in `batches` */
    ls_supply supply;
    uint64_t ticket;     /* tells whose requests are older */
    int64_t asked_bytes; /* of `prefetch` */
    double bulk;         /* as its last step left it */
    bool running;
    bool finished;
    bool failed;
} ls_unit;

/* What a step leaves for the stream. */
typedef struct ls_step {
    ls_queued_batch *batch; /* may be NULL */
    ls_unit *siblings;      /* the units of the split's parts or other row groups; they come next */
    ls_supply supply;
    double bulk; /* the bytes that it will still yield, if all threads can share in them; else 0 */
    bool finished;
} ls_step;

/* Takes `split`, whether or not it succeeds. */
ls_status ls_unit_create(const ls_runtime *runtime, ls_split *split, ls_unit **unit,
                         ls_error *error);

/* Frees the unit and those after it. */
void ls_unit_free_list(ls_unit *unit);

typedef enum ls_errand {
    LS_READ,   /* whatever brings the next batch nearer */
    LS_SUPPLY, /* only what gets more requests under way */
    LS_SKIP    /* an unopened split is not wanted after all */
} ls_errand;

/* `step` is valid after a failure too. */
ls_status ls_unit_step(ls_unit *unit, const ls_runtime *runtime, const ls_query *query,
                       ls_errand errand, ls_step *step, ls_error *error);

#endif
