#include "table/delta/reconcile.h"

#include <inttypes.h>
#include <stdlib.h>

/* An identity's lowest 32 bits are in the hash table. */
struct ls_delta_seen {
    uint64_t high;
    uint32_t middle;
    uint32_t block : 31; /* the last that named it, of the newest file that did */
    uint32_t added : 1;  /* its add was handed on */
};

static struct ls_delta_seen *find(const ls_delta_reconciler *reconciler, ls_uint128 identity) {
    ls_probe probe = ls_hash_table_probe(&reconciler->table, (uint64_t)identity);
    for (size_t item; ls_probe_next(&probe, &item);) {
        struct ls_delta_seen *seen = &reconciler->seen[item];
        if (seen->high == (uint64_t)(identity >> 64) &&
            seen->middle == (uint32_t)(identity >> 32)) {
            return seen;
        }
    }
    return NULL;
}

static ls_status remember(ls_delta_reconciler *reconciler, const ls_delta_entry *entry,
                          ls_error *error) {
    const size_t count = reconciler->table.count;
    if (count == reconciler->capacity) {
        const size_t capacity = LS_MAX(2 * count, 64);
        struct ls_delta_seen *seen = realloc(reconciler->seen, capacity * sizeof *seen);
        LS_TRY_ALLOCATE(seen, error);
        reconciler->seen = seen;
        reconciler->capacity = capacity;
    }
    reconciler->seen[count] =
        (struct ls_delta_seen){(uint64_t)(entry->identity >> 64), (uint32_t)(entry->identity >> 32),
                               reconciler->block & INT32_MAX, entry->kind == LS_DELTA_ADD};
    LS_TRY_ALLOCATE(ls_hash_table_add(&reconciler->table, (uint64_t)entry->identity, count), error);
    return LAKESCAN_OK;
}

static void drop(ls_delta_block *block, ls_delta_entry *entry) {
    if (entry->kind == LS_DELTA_ADD && block->pass.records) {
        block->pass.records[entry->place] = NULL;
    }
    ls_split_free(entry->split);
    *entry = (ls_delta_entry){.kind = LS_DELTA_REMOVE};
}

/* `seen` is from an earlier block of the entry's own commit, whose adds cannot be taken back. */
static ls_status overrule(struct ls_delta_seen *seen, uint32_t number, ls_delta_block *block,
                          ls_delta_entry *entry, ls_error *error) {
    if (seen->added && entry->kind == LS_DELTA_REMOVE) {
        return LS_CORRUPT(error,
                          "the commit of version %" PRId64 " adds a file and then removes it, "
                          "which the protocol forbids",
                          block->file->version);
    }
    seen->block = number & INT32_MAX;
    if (seen->added) {
        drop(block, entry);
    } else {
        seen->added = entry->kind == LS_DELTA_ADD;
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_reconcile(ls_delta_reconciler *reconciler, ls_delta_block *block,
                             ls_error *error) {
    enum { AHEAD = 8 }; /* a large table misses the processor's cache */
    const ls_delta_kind kind = block->file ? block->file->kind : LS_DELTA_CHECKPOINT;
    reconciler->block++;
    reconciler->first_block = block->start == 0 ? reconciler->block : reconciler->first_block;
    for (size_t i = 0; block->identify && i < block->entry_count; i++) {
        /* In a commit the later line wins. Compactions that were not reconciled list the newer
         * action first. */
        ls_delta_entry *entry =
            &block->entries[kind == LS_DELTA_COMMIT ? block->entry_count - 1 - i : i];
        const ls_hash_table *table = &reconciler->table;
        if (table->slots && i + AHEAD < block->entry_count) {
            const ls_delta_entry *later = kind == LS_DELTA_COMMIT ? entry - AHEAD : entry + AHEAD;
            __builtin_prefetch(&table->slots[(uint32_t)later->identity & table->mask]);
        }
        struct ls_delta_seen *seen =
            entry->kind == LS_DELTA_SIDECAR ? NULL : find(reconciler, entry->identity);
        if (!seen) {
            if (kind != LS_DELTA_CHECKPOINT) {
                LS_TRY(remember(reconciler, entry, error));
            }
        } else if (kind == LS_DELTA_COMMIT && seen->block >= reconciler->first_block &&
                   seen->block < reconciler->block) {
            LS_TRY(overrule(seen, reconciler->block, block, entry, error));
        } else {
            drop(block, entry);
        }
    }
    return LAKESCAN_OK;
}

void ls_delta_reconciler_free(ls_delta_reconciler *reconciler) {
    ls_hash_table_free(&reconciler->table);
    free(reconciler->seen);
}
