#include "table/hudi/batches.h"

#include "column/builder.h"
#include "column/concatenate.h"

static bool is_needed(const ls_hudi_slice *slice, const ls_field *column) {
    const ls_query *query = slice->query;
    bool needed =
        slice->payload->range_start.data && strcmp(column->name, LS_HUDI_COMMIT_TIME) == 0;
    for (size_t i = 0; !needed && i < query->output.child_count; i++) {
        needed = query->output.children[i].origin == column->origin;
    }
    for (size_t i = 0; !needed && i < query->filter.column_count; i++) {
        needed = query->filter.columns[i].path[0]->origin == column->origin;
    }
    return needed && !column->hidden;
}

ls_status ls_hudi_needed_columns(const ls_hudi_slice *slice, ls_arena *arena, ls_field *schema,
                                 ls_error *error) {
    const ls_field *table = &slice->query->shape.schema;
    *schema = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    schema->children = LS_ARENA_NEW(arena, ls_field, table->child_count);
    LS_TRY_ALLOCATE(schema->children, error);
    for (size_t i = 0; i < table->child_count; i++) {
        if (is_needed(slice, &table->children[i])) {
            ls_field *column = &schema->children[schema->child_count++];
            *column = table->children[i];
            column->name = ls_field_physical_name(column);
            column->nullable = true;
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_batches_add(void *batches, const ls_array *batch, ls_error *error) {
    ls_hudi_batches *self = batches;
    ls_array **grown = ls_arena_grow(self->arena, self->batches, self->count, sizeof(ls_array *));
    LS_TRY_ALLOCATE(grown, error);
    self->batches = grown;
    grown[self->count++] = ls_array_retain((ls_array *)batch); /* only its count changes */
    return LAKESCAN_OK;
}

ls_status ls_hudi_batches_join(ls_status status, const ls_runtime *runtime,
                               ls_hudi_batches *batches, const ls_field *schema, ls_array **joined,
                               ls_error *error) {
    if (status == LAKESCAN_OK) {
        status = batches->count ? ls_array_concatenate(runtime, batches->batches, batches->count,
                                                       joined, error)
                                : ls_array_nulls(runtime, schema, 0, joined, error);
    }
    while (batches->count > 0) {
        ls_array_release(batches->batches[--batches->count]);
    }
    return status;
}
