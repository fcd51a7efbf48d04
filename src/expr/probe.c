#include "expr/probe.h"

#include "column/export.h"

ls_status ls_row_probe_set_column(ls_row_probe *probe, const ls_field *field, ls_error *error) {
    ls_field column = *field;
    column.nullable = true; /* as a field of a struct is, where the struct is null */
    const ls_field schema = {.type.kind = LS_STRUCT, .child_count = 1, .children = &column};
    return ls_export_schema(&schema, (ls_layouts){0}, true, &probe->schema, error);
}

static void end_loan(struct ArrowArray *array) {
    array->release = NULL;
}

ls_status ls_row_probe_run(const ls_row_probe *probe, const ls_array *array, size_t rows,
                           uint64_t *out, ls_error *error) {
    assert(array->layout == LS_LAYOUT_PLAIN && array->length == rows);
    /* Not exported, since that would take the buffers out of the budget. */
    const void *buffers[] = {ls_array_validity(array),
                             array->offsets ? array->offsets->data : array->values->data,
                             array->values->data};
    struct ArrowArray lent = {.length = (int64_t)rows,
                              .null_count = (int64_t)array->null_count,
                              .n_buffers = array->offsets ? 3 : 2,
                              .buffers = buffers,
                              .release = end_loan};
    const struct ArrowSchema *type = probe->schema.children[0];
    ls_error said = {0};
    ls_bits_fill(out, rows, true);
    const ls_status status =
        probe->callbacks.test(probe->callbacks.state, type, &lent, (uint8_t *)out, &said);
    ls_bits_trim(out, rows);
    if (status != LAKESCAN_OK) {
        return LS_FAIL(error, status, "the probe of \"%.200s\" failed%s%.1500s", type->name,
                       *said.message ? ": " : "", said.message);
    }
    return LAKESCAN_OK;
}

void ls_row_probe_close(ls_row_probe *probe) {
    if (probe->schema.release) {
        probe->schema.release(&probe->schema);
    }
    if (probe->callbacks.release) {
        probe->callbacks.release(probe->callbacks.state);
    }
}
