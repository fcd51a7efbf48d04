/* Evaluates the filter on one row group: by its statistics, then its Bloom filters, its
 * dictionaries and its pages, each only as far as the one before left something open. */
#ifndef LS_SCAN_PRUNING_H
#define LS_SCAN_PRUNING_H

#include "scan/reader.h"

typedef struct ls_pruning {
    ls_row_range *ranges;     /* the rows that may match, in order; none if none can */
    size_t range_count;       /* entries in `ranges` */
    const ls_conjunct **open; /* the conjuncts that some of those rows may fail */
    size_t open_count;        /* entries in `open` */
} ls_pruning;

/* `columns` stands beside the reader's reads; those of the filter are open. */
ls_status ls_prune_group(const ls_reader *reader, size_t group, ls_column *const *columns,
                         ls_arena *arena, ls_pruning *pruning, ls_error *error);

/* Prunes by the statistics alone, which reads nothing. `*needed` is NULL if they settle the matter,
 * and else tells by slot which columns pruning would go on to consult. */
ls_status ls_prune_foresee(const ls_reader *reader, size_t group, ls_column *const *columns,
                           ls_arena *arena, const bool **needed, ls_error *error);

#endif
