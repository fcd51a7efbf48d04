/* The delete files of a snapshot, by what they apply to: one data file, a partition, or all. */
#ifndef LS_TABLE_ICEBERG_DELETE_INDEX_H
#define LS_TABLE_ICEBERG_DELETE_INDEX_H

#include "base/hash_table.h"
#include "table/iceberg/manifest.h"

/* Must not move once it is started. Threads can look files up once all are added. */
typedef struct ls_iceberg_delete_index {
    const ls_iceberg_table *table;
    ls_arena arena;
    ls_hash_table scopes;           /* over `heads` */
    struct ls_iceberg_scope *heads; /* what each scope has */
    ls_iceberg_finder finder;       /* of the keys of equality deletes */
    ls_text text;                   /* scratch */
    size_t bytes;                   /* about what it holds */
} ls_iceberg_delete_index;

/* Fails unless the entry has the sequence number that applying deletes needs. */
ls_status ls_iceberg_need_sequence(const ls_iceberg_entry *entry, ls_error *error);

void ls_iceberg_index_start(ls_iceberg_delete_index *index, const ls_iceberg_table *table);
ls_status ls_iceberg_index_add(ls_iceberg_delete_index *index, const ls_iceberg_spec *spec,
                               const ls_iceberg_entry *entry, ls_error *error);
void ls_iceberg_index_free(ls_iceberg_delete_index *index);

/* Writes the payload (see payload.h) of a data file to `out`, which stays empty if no delete
 * applies. `*deleted` is the number of rows deleted, or -1 where only reading can tell. */
void ls_iceberg_index_look_up(const ls_iceberg_delete_index *index, const ls_iceberg_spec *spec,
                              const ls_iceberg_entry *entry, ls_text *out, int64_t *deleted);

#endif
