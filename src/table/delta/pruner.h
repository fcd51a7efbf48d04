/* Decides whether a file can hold rows that match, and makes its split if so. It asks the partition
 * values first, and parses the statistics only if those leave the question open. */
#ifndef LS_TABLE_DELTA_PRUNER_H
#define LS_TABLE_DELTA_PRUNER_H

#include "table/delta/action.h"
#include "table/delta/snapshot.h"

/* For one thread at a time. */
typedef struct ls_delta_pruner ls_delta_pruner;

ls_status ls_delta_pruner_create(const ls_runtime *runtime, const ls_delta_table *table,
                                 const ls_query *query, ls_delta_pruner **pruner, ls_error *error);
void ls_delta_pruner_free(ls_delta_pruner *pruner);

/* Whether planning the query has any use for statistics. */
bool ls_delta_wants_statistics(const ls_runtime *runtime, const ls_query *query);

/* `*split` is NULL if the file is pruned. It reads the file's rows less those of its deletion
 * vector; with `only`, just those of them that are in that vector. */
ls_status ls_delta_prune(ls_delta_pruner *pruner, const ls_delta_action *action,
                         const ls_delta_vector *only, ls_split **split, ls_error *error);

/* The bounds, by slot, that the last action was pruned by. They are `final` unless its partition
 * values made its statistics needless. */
const ls_bounds *ls_delta_pruner_bounds(const ls_delta_pruner *pruner, bool *final);

/* Stands for the action's path, however it is written, and if `with_vector` for its vector too. */
ls_status ls_delta_identify(ls_delta_pruner *pruner, const ls_delta_action *action,
                            bool with_vector, ls_uint128 *identity, ls_error *error);

#endif
