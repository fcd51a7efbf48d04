#include "table/hudi/cdc.h"

#include "file/avro/schema.h"
#include "table/hudi/batches.h"
#include "table/hudi/entries.h"

static const struct {
    const char *operation;
    const char *image;
} CHANGES[LS_HUDI_CHANGE_COUNT] = {[LS_HUDI_INSERT] = {"i", "after"},
                                   [LS_HUDI_DELETE] = {"d", "before"},
                                   [LS_HUDI_PREIMAGE] = {"u", "before"},
                                   [LS_HUDI_POSTIMAGE] = {"u", "after"}};

ls_status ls_hudi_cdc_has_images(const ls_hudi_block *block, ls_hudi_change change, bool *has,
                                 ls_error *error) {
    ls_arena arena = {0};
    ls_avro_schema schema;
    const ls_status status =
        ls_avro_schema_parse(block->header[LS_HUDI_SCHEMA], &arena, &schema, error);
    *has = status == LAKESCAN_OK && ls_field_child(&schema.fields, CHANGES[change].image);
    ls_arena_free(&arena);
    return ls_file_blame(status, block->path, error);
}

static ls_status take_images(void *batches, const ls_array *batch, ls_error *error) {
    const ls_array *images = batch->children[1];
    return images->null_count > 0 ? LS_CORRUPT(error, "a CDC record lacks the image of its row")
                                  : ls_hudi_batches_add(batches, images, error);
}

ls_status ls_hudi_cdc_read_images(const ls_hudi_slice *slice, const ls_hudi_block *block,
                                  size_t run, ls_hudi_change change, const ls_field *schema,
                                  ls_array **rows, ls_error *error) {
    ls_arena arena = {0};
    ls_hudi_batches batches = {&arena, NULL, 0};
    ls_hudi_block one_run = *block;
    ls_field columns[] = {ls_field_of("op", (ls_type){.kind = LS_STRING}), *schema};
    ls_hudi_scan scan = {&one_run, .schema = *schema,
                         .where = ls_arena_format(&arena, "op = '%s'", CHANGES[change].operation)};
    one_run.runs += run;
    one_run.run_count = 1;
    columns[0].origin = -1;
    columns[1].name = CHANGES[change].image;
    scan.schema.children = columns;
    scan.schema.child_count = LS_COUNT(columns);
    ls_status status = scan.where ? ls_hudi_slice_scan(slice, &scan, take_images, &batches, error)
                                  : LS_OUT_OF_MEMORY(error);
    status = ls_hudi_batches_join(status, slice->runtime, &batches, schema, rows, error);
    ls_arena_free(&arena);
    return status;
}

/* An entry has a version for each kind of change, present until its image has been found. */
typedef struct finder {
    ls_hudi_slice *slice;
    ls_hudi_entries entries;
    bool logged[LS_HUDI_CHANGE_COUNT]; /* the block at hand holds these images */
    size_t source;                     /* at hand */
    size_t missing;                    /* images that are wanted and not found */
} finder;

/* The operation comes in the place of an ordering value. */
static ls_status note_keys(void *state, ls_hudi_record *records, size_t count, ls_error *error) {
    finder *self = state;
    for (size_t i = 0; i < count; i++) {
        ls_hudi_entry *entry = NULL;
        LS_TRY(ls_hudi_entries_add(&self->entries, records[i].key, &entry, error));
        for (size_t change = 0; entry && change < LS_HUDI_CHANGE_COUNT; change++) {
            if (!self->logged[change] && !entry->versions[change].present &&
                records[i].ordering.domain == LS_DOMAIN_BYTES &&
                ls_slice_is(records[i].ordering.value.bytes, CHANGES[change].operation)) {
                entry->versions[change].present = true;
                self->missing++;
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status find_images(void *state, ls_hudi_record *records, size_t count, ls_error *error) {
    finder *self = state;
    ls_hudi_slice *slice = self->slice;
    const char *image = self->source == slice->block_count ? "after" : "before";
    for (size_t i = 0; i < count; i++) {
        ls_hudi_entry *entry = ls_hudi_entries_find(&self->entries, records[i].key);
        for (size_t change = 0; entry && change < LS_HUDI_CHANGE_COUNT; change++) {
            if (entry->versions[change].present && strcmp(CHANGES[change].image, image) == 0) {
                entry->versions[change].present = false;
                self->missing--;
                LS_TRY(ls_hudi_rows_add(slice->runtime,
                                        &slice->selections[change].rows[self->source],
                                        records[i].row, error));
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status run_pass(void *state, ls_error *error) {
    finder *self = state;
    const ls_hudi_slice *slice = self->slice;
    const char *columns[] = {"record_key", "op"};
    ls_hudi_rules rules = {.keys = {&columns[0], 1}, .ordering = {&columns[1], 1}};
    ls_hudi_reading reading = {slice, &rules, true, .visit = note_keys, .state = self};
    self->missing = 0;
    for (self->source = 0; self->source < slice->block_count; self->source++) {
        const ls_hudi_block *block = &slice->sources.blocks[self->source];
        for (ls_hudi_change change = 0; change < LS_HUDI_CHANGE_COUNT; change++) {
            LS_TRY(ls_hudi_cdc_has_images(block, change, &self->logged[change], error));
        }
        self->entries.progress = (double)(self->source + 1) / (double)slice->block_count;
        if (!self->logged[LS_HUDI_INSERT]) {
            LS_TRY(ls_hudi_records_read(&reading, block, error));
        }
    }
    rules = (ls_hudi_rules){.keys = slice->rules.keys};
    reading.visit = find_images;
    for (; self->missing > 0 && self->source < slice->sources.count; self->source++) {
        LS_TRY(ls_hudi_records_read(&reading, &slice->sources.blocks[self->source], error));
    }
    return self->missing == 0
               ? LAKESCAN_OK
               : LS_CORRUPT(error, "%s logs changes to rows that its base files lack",
                            slice->sources.blocks[0].path);
}

ls_status ls_hudi_cdc_select(ls_hudi_slice *slice, ls_error *error) {
    finder self = {slice, {slice->runtime, .version_count = LS_HUDI_CHANGE_COUNT}, .source = 0};
    return ls_hudi_entries_run(&self.entries, run_pass, &self, error);
}
