/* The merge reads only keys and ordering values, and decides which rows of which source survive.
 * The rows themselves are then read like any file's under a mask, so they stream, and a filter can
 * prune them without letting a beaten version out.
 *
 * The blocks are folded in order into one entry for each key. Each row of the base file then meets
 * its entry, and the entries that none has met are new rows. For a change feed, an entry has a
 * second version that leaves the commit out, and what differs between the two is the change. */
#include "table/hudi/merge.h"

#include "base/location.h"
#include "table/hudi/entries.h"
#include "table/hudi/files.h"
#include "table/hudi/spark.h"

enum { AFTER, BEFORE };

typedef struct merger {
    ls_hudi_slice *slice;
    ls_hudi_entries entries;
    ls_filter key_filter;   /* the conjuncts that all versions of a record meet or fail alike */
    bool by_position;       /* records are known by their row in the base file, not by key */
    ls_hudi_rows updated;   /* if so: the rows that have an entry */
    ls_hudi_rows positions; /* and those of the block at hand */
    size_t position;        /* the least that its next record can have */
    size_t source;          /* at hand */
    double rows_done;       /* in this pass, of the blocks' */
    double rows;
    size_t sound_pairs; /* made by the passes that have finished */
} merger;

static ls_hudi_version version_of(const merger *self, const ls_hudi_record *record) {
    const ls_hudi_block *source = &self->slice->sources.blocks[self->source];
    return (ls_hudi_version){
        record->ordering.value,           ls_hudi_origin_of(self->source, record->row),
        (uint8_t)record->ordering.domain, .present = true,
        .deleted = record->deleted,       .partial = ls_hudi_block_is_partial(source)};
}

static bool is_from_delete_block(const ls_hudi_slice *slice, const ls_hudi_version *version) {
    return version->deleted && slice->sources.blocks[ls_hudi_origin_source(version->origin)].type ==
                                   LS_HUDI_DELETE_BLOCK;
}

/* Values that cannot be compared, or are missing as under commit time, leave it to the later. A
 * delete without a value yields to any record of a data block, but not to another delete block. */
static bool newer_wins(const ls_hudi_slice *slice, const ls_hudi_version *older,
                       const ls_hudi_version *newer) {
    /* In Hudi 0.x, such a delete yields to whatever follows it, and removes any base row. */
    if (slice->rules.hudi_0 && (is_from_delete_block(slice, older) ||
                                (is_from_delete_block(slice, newer) &&
                                 ls_hudi_origin_source(older->origin) == slice->block_count))) {
        return true;
    }
    if (older->deleted && newer->deleted && older->domain == LS_DOMAIN_NONE) {
        return !is_from_delete_block(slice, newer);
    }
    return !older->present || older->domain != newer->domain ||
           ls_value_compare((ls_domain)newer->domain, newer->ordering, older->ordering) >= 0;
}

static ls_status append(const ls_hudi_slice *slice, ls_buffer **buffer, size_t *count,
                        const void *item, size_t size, ls_error *error) {
    LS_TRY(ls_buffer_reserve(slice->runtime->account, buffer, (*count + 1) * size, *count * size,
                             error));
    memcpy((*buffer)->data + (*count)++ * size, item, size);
    return LAKESCAN_OK;
}

/* Replaces `*older` by what comes of the two. */
static ls_status combine(ls_hudi_slice *slice, ls_hudi_version *older, const ls_hudi_version *newer,
                         ls_error *error) {
    if (!newer->present) {
        return LAKESCAN_OK;
    }
    const bool later = newer_wins(slice, older, newer);
    const ls_hudi_version loser = later ? *older : *newer;
    *older = later ? *newer : *older;
    if (!older->partial || older->deleted || !loser.present || loser.deleted) {
        return LAKESCAN_OK;
    }
    const ls_hudi_pair pair = {older->origin, loser.origin};
    older->origin = LS_HUDI_PAIR | slice->pair_count;
    older->partial = loser.partial;
    if (older->domain == LS_DOMAIN_NONE) {
        older->ordering = loser.ordering;
        older->domain = loser.domain;
    }
    return append(slice, &slice->pairs, &slice->pair_count, &pair, sizeof pair, error);
}

/* Stands in for a key's fingerprint. Multiplying by an odd number maps each half one to one. */
static ls_uint128 key_of_position(uint64_t row) {
    const uint64_t mixed = row * 0x9E3779B97F4A7C15ULL;
    return (ls_uint128)mixed << 64 | (mixed ^ mixed >> 32);
}

static ls_status fold_record(merger *self, const ls_hudi_record *record, ls_error *error) {
    ls_hudi_slice *slice = self->slice;
    ls_hudi_version version = version_of(self, record);
    ls_hudi_entry *entry = NULL;
    LS_TRY(ls_hudi_entries_add(&self->entries, record->key, &entry, error));
    if (!entry) {
        return LAKESCAN_OK;
    }
    if (version.domain == LS_DOMAIN_BYTES) {
        LS_TRY(ls_hudi_entries_keep(&self->entries, &version.ordering.bytes, error));
    }
    if (!slice->payload->change.data ||
        ls_slice_equal(slice->sources.blocks[self->source].header[LS_HUDI_INSTANT],
                       slice->payload->change)) {
        return combine(slice, &entry->versions[AFTER], &version, error);
    }
    /* Until the commit touches the key, its two versions are one and the same. */
    const bool same = entry->versions[AFTER].present == entry->versions[BEFORE].present &&
                      entry->versions[AFTER].origin == entry->versions[BEFORE].origin;
    LS_TRY(combine(slice, &entry->versions[BEFORE], &version, error));
    if (same) {
        entry->versions[AFTER] = entry->versions[BEFORE];
        return LAKESCAN_OK;
    }
    return combine(slice, &entry->versions[AFTER], &version, error);
}

static ls_status fold(void *state, ls_hudi_record *records, size_t count, ls_error *error) {
    merger *self = state;
    for (size_t i = 0; self->by_position && i < count; i++) {
        const size_t row = ls_hudi_rows_next(&self->positions, self->position);
        if (row == self->positions.limit) {
            return LS_CORRUPT(error, "a log block has more records than positions");
        }
        LS_TRY(ls_hudi_rows_add(self->slice->runtime, &self->updated, row, error));
        records[i].key = key_of_position(row);
        self->position = row + 1;
    }
    self->rows_done += (double)count;
    self->entries.progress = self->rows_done / self->rows;
    ls_hudi_entries_prefetch(&self->entries, records, count);
    for (size_t i = 0; i < count; i++) {
        if (!records[i].absent) {
            LS_TRY(fold_record(self, &records[i], error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status give(ls_hudi_slice *slice, ls_hudi_change change, ls_hudi_origin origin,
                      ls_error *error) {
    ls_hudi_selection *selection = &slice->selections[change];
    return origin & LS_HUDI_PAIR
               ? append(slice, &selection->pieced, &selection->pieced_count, &origin, sizeof origin,
                        error)
               : ls_hudi_rows_add(slice->runtime, &selection->rows[ls_hudi_origin_source(origin)],
                                  ls_hudi_origin_row(origin), error);
}

static bool is_live(const ls_hudi_version *version) {
    return version->present && !version->deleted;
}

/* Gives what comes of an entry and the row that it meets, which need not be present. */
static ls_status settle(ls_hudi_slice *slice, const ls_hudi_entry *entry,
                        const ls_hudi_version *base, ls_error *error) {
    ls_hudi_version after = *base;
    ls_hudi_version before = *base;
    if (slice->payload->change.data) {
        if (entry->versions[BEFORE].present &&
            entry->versions[BEFORE].origin == entry->versions[AFTER].origin) {
            return LAKESCAN_OK;
        }
        LS_TRY(combine(slice, &before, &entry->versions[BEFORE], error));
    }
    LS_TRY(combine(slice, &after, &entry->versions[AFTER], error));
    if (before.present && before.origin == after.origin) {
        return LAKESCAN_OK;
    }
    if (is_live(&after) && after.partial) {
        LS_TRY(ls_hudi_spark_allow_partial(slice, error));
    }
    /* A snapshot notes the base file's rows that go beside the others that stay. */
    const bool update = slice->payload->change.data && is_live(&before) && is_live(&after);
    const ls_hudi_change removal = slice->payload->change.data ? LS_HUDI_DELETE : LS_HUDI_INSERT;
    if (is_live(&before)) {
        LS_TRY(give(slice, update ? LS_HUDI_PREIMAGE : removal, before.origin, error));
    }
    return is_live(&after)
               ? give(slice, update ? LS_HUDI_POSTIMAGE : LS_HUDI_INSERT, after.origin, error)
               : LAKESCAN_OK;
}

static ls_status meet(void *state, ls_hudi_record *records, size_t count, ls_error *error) {
    merger *self = state;
    for (size_t i = 0; self->by_position && i < count; i++) {
        records[i].key = key_of_position(records[i].row);
    }
    ls_hudi_entries_prefetch(&self->entries, records, count);
    for (size_t i = 0; i < count; i++) {
        ls_hudi_entry *entry = ls_hudi_entries_find(&self->entries, records[i].key);
        if (entry && !entry->versions[AFTER].met && !records[i].absent) {
            const ls_hudi_version base = version_of(self, &records[i]);
            LS_TRY(settle(self->slice, entry, &base, error));
            entry->versions[AFTER].met = true;
        }
    }
    return LAKESCAN_OK;
}

static ls_status load_positions(merger *self, ls_error *error) {
    const ls_hudi_block *block = &self->slice->sources.blocks[self->source];
    ls_buffer_release(self->positions.bits);
    self->positions = (ls_hudi_rows){0};
    self->position = 0;
    return ls_hudi_rows_parse(self->slice->runtime, block->header[LS_HUDI_POSITIONS], block->rows,
                              &self->positions, error);
}

static ls_status run_pass(void *state, ls_error *error) {
    merger *self = state;
    ls_hudi_slice *slice = self->slice;
    ls_hudi_reading reading = {slice, &slice->rules, !self->by_position, .visit = fold,
                               .state = self};
    reading.filter = self->key_filter.conjunct_count ? &self->key_filter : NULL;
    slice->pair_count = self->sound_pairs;
    self->rows_done = 0;
    for (self->source = 0; self->source < slice->block_count; self->source++) {
        if (self->by_position) {
            LS_TRY(load_positions(self, error));
        }
        LS_TRY(ls_hudi_records_read(&reading, &slice->sources.blocks[self->source], error));
    }
    if (ls_hudi_slice_has_base(slice) && self->entries.count > 0) {
        reading.visit = meet;
        reading.rows = self->by_position ? &self->updated : NULL;
        LS_TRY(ls_hudi_records_read(&reading, &slice->sources.blocks[self->source], error));
    }
    for (size_t i = 0; i < self->entries.count; i++) {
        const ls_hudi_entry *entry = ls_hudi_entries_at(&self->entries, i);
        if (!entry->versions[AFTER].met) {
            LS_TRY(settle(slice, entry, &(ls_hudi_version){0}, error));
        }
    }
    self->sound_pairs = slice->pair_count;
    return LAKESCAN_OK;
}

/* Positions hold only if every block has them, and for this very base file. */
static ls_status choose_positions(merger *self, ls_error *error) {
    const ls_hudi_slice *slice = self->slice;
    ls_hudi_file base;
    self->by_position =
        !slice->runtime->reference && ls_hudi_slice_has_base(slice) &&
        ls_hudi_file_parse(ls_location_name(slice->sources.blocks[slice->block_count].path), &base);
    for (self->source = 0; self->by_position && self->source < slice->block_count; self->source++) {
        const ls_hudi_block *block = &slice->sources.blocks[self->source];
        LS_TRY(load_positions(self, error));
        self->by_position =
            block->rows == 0 || (self->positions.bits &&
                                 ls_slice_is(block->header[LS_HUDI_POSITIONS_BASE], base.instant));
    }
    return LAKESCAN_OK;
}

/* What such a conjunct keeps out of the merge, it keeps out of the output too. */
static ls_status choose_key_filter(merger *self, ls_error *error) {
    ls_hudi_slice *slice = self->slice;
    const ls_filter *filter = &slice->query->filter;
    ls_conjunct *chosen = LS_ARENA_NEW(&slice->arena, ls_conjunct, filter->conjunct_count);
    LS_TRY_ALLOCATE(chosen, error);
    self->key_filter = (ls_filter){filter->columns, filter->column_count, chosen, 0};
    for (size_t i = 0; slice->query->exact && !slice->runtime->reference && !self->by_position &&
                       slice->rules.meta_fields && i < filter->conjunct_count;
         i++) {
        const ls_conjunct *conjunct = &filter->conjuncts[i];
        if (conjunct->slot_count == 1 && filter->columns[conjunct->slots[0]].depth == 1 &&
            strcmp(filter->columns[conjunct->slots[0]].field->name, LS_HUDI_RECORD_KEY) == 0) {
            chosen[self->key_filter.conjunct_count++] = *conjunct;
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_merge(ls_hudi_slice *slice, bool *whole, ls_error *error) {
    merger self = {
        slice, {slice->runtime, .version_count = slice->payload->change.data ? 2 : 1}, .rows = 1};
    *whole = true;
    if (slice->block_count == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_hudi_rules_check(&slice->rules, error));
    for (size_t i = 0; i < slice->block_count; i++) {
        self.rows += (double)slice->sources.blocks[i].rows;
    }
    ls_status status = choose_positions(&self, error);
    if (status == LAKESCAN_OK) {
        status = choose_key_filter(&self, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_hudi_entries_run(&self.entries, run_pass, &self, error);
    }
    *whole = self.key_filter.conjunct_count == 0;
    ls_buffer_release(self.updated.bits);
    ls_buffer_release(self.positions.bits);
    return status;
}
