/* Decodes one row group, a batch at a time. Between batches it holds no thread, so any can go on.
 *
 * Each batch starts as a range of rows. Page pruning, the split's mask and each conjunct in turn
 * narrow its one selection, and every column is decoded only for the rows that are left by then.
 *
 * It only goes forwards. Several of them can read different rows of the same row group. */
#ifndef LS_SCAN_GROUP_H
#define LS_SCAN_GROUP_H

#include "scan/decoding.h"
#include "scan/pruning.h"

typedef struct ls_group {
    ls_reader *reader; /* retained */
    ls_row_group rows;
    ls_arena arena;
    ls_decoding decoding;
    bool pruned;           /* `pruning` and all that follows it are set */
    ls_row_range wanted;   /* the rows that are still to be read */
    ls_pruning pruning;    /* its ranges shrink as they are read */
    bool kept;             /* pruning left some rows of the whole row group */
    double row_bytes;      /* a guess at the decoded size of one row */
    size_t aim;            /* the bytes that a batch aims at */
    size_t range_rows;     /* what the next row range spans */
    struct ls_test *tests; /* the open conjuncts, in the order to run them */
    size_t test_count;
    int64_t test_nanoseconds; /* that they take for a row range, as a running average */
    ls_conjunct keys;         /* where the mask has keys, the last test: only its slots are set */
    size_t *last_use;         /* by read: the last test that needs it, plus one */
    struct ls_evaluator *evaluator;
    ls_array **inputs;    /* by slot, while a test runs */
    ls_buffer *selection; /* of the range */
    ls_buffer *matches;   /* of the test that ran last, over the rows that were selected then */
} ls_group;

/* Reads nothing yet. It is to be freed after a failure too. Failures here do not name the file. */
ls_status ls_group_create(ls_reader *reader, size_t index, ls_group **group, ls_error *error);

/* Gives the pages that it has met, which are all of them if it is `finished`. Accepts NULL. */
ls_page_counts ls_group_free(ls_group *group, bool finished);

/* Sets the rows to read, which are all at first. None of them may be behind it. */
void ls_group_seek(ls_group *group, ls_row_range rows);

/* Pruning does that by itself; a remote file's indexes can be asked for in between. */
ls_status ls_group_open_filter_columns(ls_group *group, ls_error *error);

/* Call it once, before any of the following. The group may then be finished already. */
ls_status ls_group_prune(ls_group *group, ls_error *error);

static inline bool ls_group_finished(const ls_group *group) {
    assert(group->pruned);
    return group->pruning.range_count == 0 || group->pruning.ranges[0].start >= group->wanted.end;
}

/* Reads the next row range, which spans `*span` rows. `*batch` is NULL if none of them is left. */
ls_status ls_group_next(ls_group *group, ls_array **batch, size_t *span, ls_error *error);

/* What it costs to start in the middle, as a number of rows; all of them if that can't be done. */
int64_t ls_group_seek_rows(const ls_group *group);

/* The share of all threads' time that is used if they only share out its batches' columns. */
double ls_group_efficiency(const ls_group *group);

#endif
