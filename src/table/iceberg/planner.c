#include "table/iceberg/planner.h"

#include <stdlib.h>

#include "column/value_text.h"
#include "exec/workers.h"
#include "table/added_columns.h"
#include "table/iceberg/delete_index.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/statistics.h"

enum { WIDEST_WAVE = 16 };

/* One data manifest's turn. */
typedef struct sifting {
    const struct planner *plan;
    const ls_iceberg_manifest *manifest;
    ls_arena arena;    /* holds `splits` and `bounds` */
    ls_arena scratch;  /* for one entry */
    ls_text text;      /* a path or a payload on its way */
    ls_bounds *bounds; /* by slot */
    ls_split **splits;
    size_t split_count;
    size_t splits_given;
    int64_t pruned;
    ls_error failure; /* kept until the manifest's turn, so that timing decides nothing */
} sifting;

typedef struct planner {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_iceberg_table *table;
    const ls_query *query;
    const ls_iceberg_snapshot *snapshot; /* NULL once its manifests are listed */
    int64_t added_by;                    /* the snapshot whose additions alone count, or none */
    ls_arena arena;                      /* holds `manifests` */
    ls_iceberg_manifests manifests;      /* those not yet read */
    ls_iceberg_manifests listed;         /* all of them */
    ls_prefetch ahead;
    ls_iceberg_delete_index deletes;
    const ls_iceberg_spec *indexing; /* the spec of the delete manifest being read */
    sifting wave[WIDEST_WAVE];
    size_t wave_count;
    size_t wave_at;    /* the first of them that has splits left */
    size_t wave_width; /* starts small, so that the first split comes early */
} planner;

static ls_verdict judge(sifting *sift, const ls_iceberg_entry *entry) {
    const ls_filter *filter = &sift->plan->query->filter;
    const ls_iceberg_spec *spec = sift->manifest->spec;
    if (sift->plan->runtime->reference) {
        return LS_SOME_ROWS;
    }
    ls_arena_reset(&sift->scratch);
    ls_iceberg_file_bounds(entry, filter, &sift->scratch, sift->bounds);
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        const ls_constant *value = &entry->partition[i];
        if (field->slot == SIZE_MAX) {
            continue;
        }
        const ls_bounds results =
            ls_bounds_of_constant(value->type, value->is_null ? NULL : &value->value);
        if (field->column) {
            /* The rows get this value, whatever the file holds. */
            sift->bounds[field->slot] = results;
        } else {
            ls_iceberg_transform_apply(&field->transform, &results, &sift->scratch,
                                       &sift->bounds[field->slot]);
        }
    }
    return ls_filter_judge(filter, sift->bounds);
}

static void spell_partition(const ls_iceberg_spec *spec, const ls_constant *values, ls_text *out) {
    for (size_t i = 0; i < spec->field_count; i++) {
        ls_text_format(out, "%s%.*s=%s", i ? ", " : "", LS_SLICE_SHOWN(spec->fields[i].name),
                       values[i].is_null ? "NULL" : "");
        if (!values[i].is_null) {
            ls_value_spell(values[i].type, values[i].value, out);
        }
    }
}

static ls_status need_sequence(const ls_iceberg_entry *entry, ls_error *error) {
    return entry->sequence < 0
               ? LS_CORRUPT(error, "%.*s has no sequence number, which applying deletes needs",
                            LS_SLICE_SHOWN(entry->path))
               : LAKESCAN_OK;
}

/* An identity value also proves that the structs around its field are not null. */
static ls_status add_inner_identity(const ls_filter_column *inner, ls_constant value,
                                    ls_split *split, ls_error *error) {
    for (size_t i = 0; !value.is_null && i + 1 < inner->depth; i++) {
        const ls_field_value around = {inner->path[i]->id, {.type = {.kind = LS_STRUCT}}};
        LS_TRY(ls_split_add_field_value(split, around, error));
    }
    return ls_split_add_field_value(split, (ls_field_value){inner->field->id, value}, error);
}

static ls_status fill_split(sifting *sift, const ls_iceberg_entry *entry, ls_split *split,
                            ls_error *error) {
    const planner *plan = sift->plan;
    const ls_iceberg_spec *spec = sift->manifest->spec;
    ls_text *text = &sift->text;
    int64_t deleted = 0;
    split->file_format = entry->format;
    split->size = LS_MAX(entry->size, -1);
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        if (field->column) {
            LS_TRY(ls_split_add_constant(split, entry->partition[i], error));
        } else if (field->inner.depth > 0) {
            LS_TRY(add_inner_identity(&field->inner, entry->partition[i], split, error));
        }
    }
    LS_TRY(ls_add_lineage(plan->table->row_id, entry->first_row_id, true, split, error));
    LS_TRY(ls_add_lineage(plan->table->row_commit_version,
                          entry->first_row_id < 0 ? -1 : entry->sequence, false, split, error));
    LS_TRY(plan->deletes.scopes.count > 0 ? need_sequence(entry, error) : LAKESCAN_OK);
    ls_iceberg_index_look_up(&plan->deletes, spec, entry, text, &deleted);
    if (text->length > 0) {
        split->payload = ls_arena_copy(&split->arena, ls_text_slice(text));
        LS_TRY_ALLOCATE(split->payload, error);
    }
    /* Some writers record 0 for a file whose rows they did not count. */
    if (entry->rows > 0 && deleted >= 0 && deleted <= entry->rows) {
        split->rows = entry->rows - deleted;
        split->deleted_rows = deleted;
    }
    if (plan->query->counting) {
        ls_text_clear(text);
        spell_partition(spec, entry->partition, text);
        split->partition = ls_arena_copy(&split->arena, ls_text_slice(text));
        LS_TRY_ALLOCATE(split->partition, error);
    }
    return ls_text_check(text, error);
}

static ls_status sift_entry(void *state, const ls_iceberg_entry *entry, ls_error *error) {
    sifting *sift = state;
    const planner *plan = sift->plan;
    if (plan->added_by != LS_ICEBERG_NONE && (!entry->added || entry->snapshot != plan->added_by)) {
        return LAKESCAN_OK;
    }
    const ls_verdict verdict = judge(sift, entry);
    if (verdict == LS_NO_ROW) {
        sift->pruned++;
        return LAKESCAN_OK;
    }
    ls_split *split = NULL;
    ls_split **splits = ls_arena_grow(&sift->arena, sift->splits, sift->split_count, sizeof split);
    LS_TRY_ALLOCATE(splits, error);
    sift->splits = splits;
    ls_text_clear(&sift->text);
    LS_TRY(ls_iceberg_locate(plan->table, entry->path, &sift->text, error));
    LS_TRY(ls_split_create(ls_text_slice(&sift->text),
                           sift->manifest->spec->field_count + LS_ADDED_COLUMNS, &split, error));
    splits[sift->split_count++] = split;
    split->every_row = verdict == LS_EVERY_ROW;
    return fill_split(sift, entry, split, error);
}

static ls_status sift_manifest(void *state, size_t index, ls_error *error) {
    planner *self = state;
    sifting *sift = &self->wave[index];
    const size_t slots = self->query->filter.column_count;
    /* The threads are busy with the wave's other manifests. */
    ls_runtime alone = *self->runtime;
    alone.workers = NULL;
    sift->bounds = LS_ARENA_NEW(&sift->arena, ls_bounds, slots);
    LS_TRY_ALLOCATE(sift->bounds, error);
    if (ls_iceberg_read_manifest(&alone, sift->manifest, slots > 0 && !alone.reference, sift_entry,
                                 sift, error) != LAKESCAN_OK) {
        sift->failure = *error;
    }
    return LAKESCAN_OK;
}

static void clear_wave(planner *self) {
    for (size_t i = 0; i < self->wave_count; i++) {
        sifting *sift = &self->wave[i];
        while (sift->splits_given < sift->split_count) {
            ls_split_free(sift->splits[sift->splits_given++]);
        }
        ls_text_free(&sift->text);
        ls_arena_free(&sift->scratch);
        ls_arena_free(&sift->arena);
    }
    self->wave_count = self->wave_at = 0;
}

static bool has_deletes_to_apply(const planner *self, const ls_iceberg_manifest *manifest) {
    return self->added_by == LS_ICEBERG_NONE && manifest->deletes && !manifest->pruned;
}

static bool has_data(const planner *self, const ls_iceberg_manifest *manifest) {
    const bool foreign = self->added_by != LS_ICEBERG_NONE &&
                         manifest->snapshot != LS_ICEBERG_NONE &&
                         manifest->snapshot != self->added_by;
    return !manifest->deletes && !foreign &&
           (manifest->live_files != 0 || self->runtime->reference);
}

/* The list is gone through twice: for the deletes, then for the data. */
static int64_t name_manifest(const void *state, size_t index, ls_text *location) {
    const planner *self = state;
    const ls_iceberg_manifest *manifest = &self->listed.items[index % self->listed.count];
    if (index < self->listed.count ? has_deletes_to_apply(self, manifest)
                                   : has_data(self, manifest) && !manifest->pruned) {
        ls_text_add(location, manifest->location);
    }
    return manifest->size;
}

static void look_ahead(planner *self, size_t first) {
    const ls_sequence sequence = {2 * self->listed.count, LS_NEED_ALL, name_manifest, self};
    ls_prefetch_slide(&self->ahead, self->runtime, sequence, first);
}

static ls_status sift_wave(planner *self, ls_error *error) {
    ls_iceberg_manifests *left = &self->manifests;
    clear_wave(self);
    look_ahead(self, 2 * self->listed.count - left->count);
    for (; left->count > 0 && self->wave_count < self->wave_width; left->items++, left->count--) {
        const ls_iceberg_manifest *manifest = left->items;
        if (!has_data(self, manifest)) {
            continue;
        }
        if (manifest->pruned) {
            ls_metrics_add(self->runtime->metrics, LS_FILES_PRUNED,
                           LS_MAX(manifest->live_files, 0));
        } else {
            self->wave[self->wave_count++] = (sifting){self, .manifest = manifest};
        }
    }
    self->wave_width =
        LS_MIN(LS_MIN(2 * self->wave_width, WIDEST_WAVE), 4 * self->runtime->threads);
    return ls_workers_loop(self->runtime->workers, self->wave_count, sift_manifest, self, error);
}

static ls_status index_entry(void *state, const ls_iceberg_entry *entry, ls_error *error) {
    planner *self = state;
    LS_TRY(need_sequence(entry, error));
    return ls_iceberg_index_add(&self->deletes, self->indexing, entry, error);
}

static ls_status start(planner *self, ls_error *error) {
    const ls_iceberg_snapshot *snapshot = self->snapshot;
    self->snapshot = NULL;
    LS_TRY(ls_iceberg_list_manifests(self->runtime, self->table, self->query, snapshot,
                                     &self->arena, &self->manifests, error));
    self->listed = self->manifests;
    for (size_t i = 0; i < self->manifests.count; i++) {
        const ls_iceberg_manifest *manifest = &self->manifests.items[i];
        self->indexing = manifest->spec;
        if (has_deletes_to_apply(self, manifest)) {
            look_ahead(self, i);
            LS_TRY(
                ls_iceberg_read_manifest(self->runtime, manifest, true, index_entry, self, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status advance(planner *self, ls_split **split, ls_error *error) {
    LS_TRY(self->snapshot ? start(self, error) : LAKESCAN_OK);
    while (self->wave_at < self->wave_count || self->manifests.count > 0) {
        if (self->wave_at == self->wave_count) {
            LS_TRY(sift_wave(self, error));
            continue;
        }
        sifting *sift = &self->wave[self->wave_at];
        if (sift->failure.code != LAKESCAN_OK) {
            *error = sift->failure;
            return error->code;
        }
        ls_metrics_add(self->runtime->metrics, LS_FILES_PRUNED, sift->pruned);
        sift->pruned = 0;
        if (sift->splits_given < sift->split_count) {
            ls_metrics_add(self->runtime->metrics, LS_FILES_KEPT, 1);
            *split = sift->splits[sift->splits_given++];
            return LAKESCAN_OK;
        }
        self->wave_at++;
    }
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *base, ls_split **split, ls_error *error) {
    *split = NULL;
    const ls_status status = advance((planner *)base, split, error);
    if (status != LAKESCAN_OK) {
        error->phase = LAKESCAN_PHASE_PLAN; /* even though it came from reading a file */
    }
    return status;
}

static void free_planner(ls_planner *base) {
    planner *self = (planner *)base;
    clear_wave(self);
    ls_prefetch_free(&self->ahead);
    ls_iceberg_index_free(&self->deletes);
    ls_arena_free(&self->arena);
    free(self);
}

ls_status ls_iceberg_plan(const ls_runtime *runtime, const ls_iceberg_table *table,
                          const ls_query *query, const ls_iceberg_snapshot *snapshot,
                          bool only_added, ls_planner **result, ls_error *error) {
    planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (planner){{next_split, free_planner},
                      runtime,
                      table,
                      query,
                      snapshot,
                      only_added ? snapshot->id : LS_ICEBERG_NONE,
                      .wave_width = 1};
    ls_iceberg_index_start(&made->deletes, table);
    *result = &made->base;
    return LAKESCAN_OK;
}
