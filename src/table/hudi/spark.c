#include "table/hudi/spark.h"

#include "column/decoded.h"
#include "table/hudi/records.h"

ls_status ls_hudi_spark_allow_partial(const ls_hudi_slice *slice, ls_error *error) {
    return slice->payload->as_spark
               ? LS_UNSUPPORTED(error, "a partial update has no row to complete it")
               : LAKESCAN_OK;
}

static bool holds(const ls_field *field, ls_kind kind) {
    bool found = field->type.kind == kind;
    for (size_t i = 0; !found && i < field->child_count; i++) {
        found = holds(&field->children[i], kind);
    }
    return found;
}

static bool is_utf8(const ls_runtime *runtime, const ls_array *array) {
    bool valid = array->type.kind != LS_STRING || array->null_count == array->length ||
                 ls_array_is_utf8(runtime, array->dictionary ? array->dictionary : array);
    for (size_t i = 0; valid && i < array->child_count; i++) {
        valid = is_utf8(runtime, array->children[i]);
    }
    return valid;
}

static ls_status check_batch(void *state, const ls_array *batch, ls_error *error) {
    return is_utf8(*(const ls_runtime **)state, batch)
               ? LAKESCAN_OK
               : LS_UNSUPPORTED(error, "Spark would change a string that is not valid UTF-8");
}

static bool mentions(ls_slice text, const char *word) {
    return memmem(text.data, text.length, word, strlen(word)) != NULL;
}

static ls_status check_columns(const ls_hudi_slice *slice, const ls_hudi_block *block, bool all,
                               ls_arena *arena, ls_error *error) {
    const ls_field *table = &slice->query->shape.schema;
    const ls_runtime *runtime = slice->runtime;
    ls_hudi_scan scan = {block, .schema = ls_field_of("", (ls_type){.kind = LS_STRUCT})};
    ls_avro_schema stored;
    LS_TRY(ls_file_blame(ls_avro_schema_parse(block->header[LS_HUDI_SCHEMA], arena, &stored, error),
                         block->path, error));
    scan.schema.children = LS_ARENA_NEW(arena, ls_field, table->child_count);
    LS_TRY_ALLOCATE(scan.schema.children, error);
    for (size_t i = 0; i < table->child_count; i++) {
        const ls_field *column = &table->children[i];
        const ls_field *own =
            ls_hudi_child(&stored.fields, ls_slice_of(ls_field_physical_name(column)));
        if (own && holds(column, LS_STRING) && (all || holds(own, LS_BINARY))) {
            scan.schema.children[scan.schema.child_count++] = *column;
        }
    }
    return scan.schema.child_count > 0
               ? ls_hudi_slice_scan(slice, &scan, check_batch, &runtime, error)
               : LAKESCAN_OK;
}

ls_status ls_hudi_spark_check_strings(const ls_hudi_slice *slice, const ls_hudi_block *block,
                                      ls_error *error) {
    const ls_slice schema = block->header[LS_HUDI_SCHEMA];
    if (!slice->payload->as_spark || !slice->runtime->unchecked_strings || !schema.data) {
        return LAKESCAN_OK;
    }
    const bool all = mentions(schema, "avro.java.string");
    if (!all && !mentions(schema, "\"bytes\"")) {
        return LAKESCAN_OK;
    }
    ls_arena arena = {0};
    const ls_status status = check_columns(slice, block, all, &arena, error);
    ls_arena_free(&arena);
    return status;
}
