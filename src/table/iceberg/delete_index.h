/* The delete files of a snapshot, by what they apply to: one data file, a partition, or all. */
#ifndef LS_TABLE_ICEBERG_DELETE_INDEX_H
#define LS_TABLE_ICEBERG_DELETE_INDEX_H

#include "base/hash_table.h"
#include "table/iceberg/manifest.h"
#include "table/iceberg/payload.h"

/* Must not move once it is started. Threads can look files up once all are added. From then on,
 * nothing that payloads point to needs the table. */
typedef struct ls_iceberg_delete_index {
    const ls_iceberg_table *table;
    ls_arena arena;
    ls_hash_table scopes;           /* over `heads` */
    struct ls_iceberg_scope *heads; /* what each scope has */
    ls_iceberg_finder finder;       /* of the keys of equality deletes */
    ls_text text;                   /* scratch */
} ls_iceberg_delete_index;

void ls_iceberg_index_start(ls_iceberg_delete_index *index, const ls_iceberg_table *table);
ls_status ls_iceberg_index_add(ls_iceberg_delete_index *index, const ls_iceberg_spec *spec,
                               const ls_iceberg_entry *entry, ls_error *error);
void ls_iceberg_index_free(ls_iceberg_delete_index *index);

/* Gives the payload of a data file, unless no delete applies. It retains `owner`, the block that
 * holds the index. `*deleted` is the number of rows deleted, or -1 where only reading can tell. */
ls_status ls_iceberg_index_look_up(const ls_iceberg_delete_index *index, ls_file_block *owner,
                                   const ls_iceberg_spec *spec, const ls_iceberg_entry *entry,
                                   ls_text *scratch, const ls_payload **out, int64_t *deleted,
                                   ls_error *error);

#endif
