/* The file list of an open table, in the context's cache, so that later scans read no metadata.
 *
 * A list has a part for each manifest, or each block of a log. A part holds the format's records of
 * its files, and the bounds that scans have worked out from them, by column. A scan passes over the
 * files that those bounds rule out, and prunes the others as if it had just read them. So a list
 * changes no split and no metric.
 *
 * A list in the cache never changes. A scan that has learnt more puts a new one in its place, which
 * shares the old one's blocks. A list belongs to one opening of a table, and serves only scans that
 * reach the table's files as that opening did, and only while the table's stamp is the same. */
#ifndef LS_EXEC_FILE_LIST_H
#define LS_EXEC_FILE_LIST_H

#include "base/context_cache_interface.h"
#include "scan/format.h"
#include "store/prefetch.h"

/* The stamps (store/stamp.h) of the table's version file. What is made of its metadata goes with
 * the first, taken before that is read, and holds for as long as the second is the same. */
ls_uint128 ls_table_stamp_for_reading(const ls_runtime *runtime, const ls_table *table,
                                      ls_prefetch *held);
ls_uint128 ls_table_stamp_now(const ls_runtime *runtime, const ls_table *table);

/* Start from {0}. */
typedef struct ls_list_part {
    ls_file_block *block;       /* holds all of it; NULL if the list lacks this part */
    const void *const *records; /* NULL for a file that is not live */
    size_t count;
    size_t live_count;
    const struct ls_list_column *columns;
    bool lacks_statistics; /* the records do not have all that the table stores */
} ls_list_part;

/* One planner's hold on the list. For one thread at a time. */
typedef struct ls_file_list {
    const ls_runtime *runtime;
    const ls_table *table;
    ls_uint128 stamp;
    ls_prefetch version_file;
    ls_prefetch first_files; /* of the scan, asked for while the stamp was checked */
    const ls_cached *cached;
    const ls_list_part *parts; /* as they were found; threads can share them */
    size_t part_count;
    bool keeping;                /* what is read or learnt is to be kept */
    struct ls_list_value *draft; /* the list to be, once it differs */
    int64_t charged;             /* to the runtime's account, for the draft */
} ls_file_list;

/* Whether a plan of this query would make a list, if there is none. */
bool ls_file_list_is_due(const ls_table *table, const ls_query *query);

/* It may wait for the store. A list that is {0} instead is empty, and keeps nothing. */
void ls_file_list_open(ls_file_list *list, const ls_runtime *runtime, const ls_table *table,
                       const ls_query *query);

/* A look-up with a limit would stop before its list is whole, and so would every later one. If the
 * list is empty, this plans such a query to its end, and takes the list that comes of that. */
void ls_file_list_fill(ls_file_list *list, const ls_query *query);

/* Goes on as if no list had been found. */
void ls_file_list_discard(ls_file_list *list);

/* NULL if the list lacks it. */
static inline const ls_list_part *ls_file_list_part(const ls_file_list *list, size_t index) {
    return index < list->part_count && list->parts[index].block ? &list->parts[index] : NULL;
}

/* Retains the part, if the list is keeping and the part is new. A list that outgrows the cache is
 * given up. */
ls_status ls_file_list_keep(ls_file_list *list, size_t index, const ls_list_part *part,
                            ls_error *error);

/* Gives the list up early, if what it has kept is only this share of what is to come. */
void ls_file_list_expect(ls_file_list *list, double share);

/* Puts what has been kept into the cache, and keeps no more. */
void ls_file_list_publish(ls_file_list *list);
void ls_file_list_close(ls_file_list *list);

/* For a table that is being closed. */
void ls_file_list_forget(const ls_runtime *runtime, const ls_table *table);

/* One scan's pass over one part. For one thread at a time. Start from the first three members. */
typedef struct ls_list_pass {
    const ls_runtime *runtime;
    const ls_query *query;
    bool keeping;
    ls_list_part part;    /* its block is retained, and is where new records go */
    bool listed;          /* the part is from the list */
    size_t next;          /* the file after the one at hand */
    const void **records; /* of a new part, until it is finished */
    size_t capacity;
    struct ls_list_slot *slots; /* beside the filter's columns */
    ls_bounds *bounds;          /* likewise */
} ls_list_pass;

/* Makes it a pass over a part of the list. */
ls_status ls_list_pass_start(ls_list_pass *pass, const ls_list_part *part, ls_error *error);

/* The next record that the known bounds do not rule out, or NULL. Adds those that they do to
 * `*pruned`. */
const void *ls_list_pass_next(ls_list_pass *pass, int64_t *pruned);

/* Adds a file to a new part. Until the part is finished, its entry of `records` can be cleared. */
ls_status ls_list_pass_add(ls_list_pass *pass, const void *record, ls_error *error);

/* Notes the bounds, by slot, of the file at hand. `final`: another scan would find no better. */
ls_status ls_list_pass_learn(ls_list_pass *pass, const ls_bounds *bounds, bool final,
                             ls_error *error);

/* Completes `part` with what has been added and learnt. */
ls_status ls_list_pass_finish(ls_list_pass *pass, ls_error *error);
void ls_list_pass_free(ls_list_pass *pass);

#endif
