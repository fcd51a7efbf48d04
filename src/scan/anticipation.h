/* Asks a remote store for a row group's bytes before they are decoded. What is needed shows only in
 * stages: the group's own metadata, then what pruning consults, then the pages that it leaves. */
#ifndef LS_SCAN_ANTICIPATION_H
#define LS_SCAN_ANTICIPATION_H

#include "scan/decoding.h"
#include "scan/pruning.h"

/* Start from {0}. Each of the ranges is NULL where nothing had to be fetched. */
typedef struct ls_anticipation {
    ls_ranges *metadata;
    ls_ranges *evidence;
    ls_ranges *rows;
    bool whole;    /* the group is so small that its rows came with the evidence */
    bool yielding; /* its rows are so many that the groups before it get to ask first */
} ls_anticipation;

void ls_anticipate_metadata(ls_anticipation *ahead, const ls_decoding *decoding);

/* The filter's columns must be open. */
ls_status ls_anticipate_evidence(ls_anticipation *ahead, ls_decoding *decoding, ls_arena *arena,
                                 ls_error *error);

/* All columns must be open. */
ls_status ls_anticipate_rows(ls_anticipation *ahead, const ls_decoding *decoding,
                             const ls_pruning *pruning, ls_error *error);

/* Starts more requests while there is room, and returns whether none is left to start. */
bool ls_anticipation_advance(ls_anticipation *ahead);
void ls_anticipation_free(ls_anticipation *ahead);

#endif
