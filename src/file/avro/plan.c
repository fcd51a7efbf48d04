/* Compiles a plan, and looks after its columns from empty buffers to finished arrays. */
#include "file/avro/plan.h"

#include "column/builder.h"
#include "column/select.h"

static ls_avro_action action_of(const ls_avro_type *type) {
    static const ls_avro_action PLAIN[] = {
        [LS_AVRO_NULL] = LS_AVRO_READ_NOTHING,  [LS_AVRO_BOOLEAN] = LS_AVRO_READ_BOOLEAN,
        [LS_AVRO_INT] = LS_AVRO_READ_INT,       [LS_AVRO_LONG] = LS_AVRO_READ_LONG,
        [LS_AVRO_FLOAT] = LS_AVRO_READ_FLOAT,   [LS_AVRO_DOUBLE] = LS_AVRO_READ_DOUBLE,
        [LS_AVRO_BYTES] = LS_AVRO_READ_BYTES,   [LS_AVRO_STRING] = LS_AVRO_READ_BYTES,
        [LS_AVRO_FIXED] = LS_AVRO_READ_FIXED,   [LS_AVRO_ENUM] = LS_AVRO_READ_ENUM,
        [LS_AVRO_RECORD] = LS_AVRO_READ_RECORD, [LS_AVRO_ARRAY] = LS_AVRO_READ_ARRAY,
        [LS_AVRO_UNION] = LS_AVRO_SKIP,         [LS_AVRO_RECURSION] = LS_AVRO_SKIP};
    if (type->reads_as.kind == LS_DECIMAL) {
        return LS_AVRO_READ_DECIMAL;
    }
    if (type->kind == LS_AVRO_INT && type->reads_as.kind == LS_TIME) {
        return LS_AVRO_READ_MILLISECONDS;
    }
    if (type->kind == LS_AVRO_STRING && type->extension == LS_EXTENSION_UUID) {
        return LS_AVRO_READ_UUID_TEXT;
    }
    return PLAIN[type->kind];
}

static bool has_offsets(const ls_avro_step *step) {
    return step->action == LS_AVRO_READ_BYTES || step->action == LS_AVRO_READ_ARRAY;
}

/* `wanted` is indexed by the fields' origins. */
static bool compile(ls_avro_plan *plan, const bool *wanted, const ls_avro_type *outer,
                    const ls_field *field, bool in_nullable, ls_avro_step *step) {
    *step = (ls_avro_step){LS_AVRO_SKIP, .type = outer, .field = field};
    if (!wanted[field->origin] || field->refusal) {
        return true;
    }
    const ls_avro_type *type = ls_avro_unwrap(outer);
    if (type != outer) {
        step->branches = (uint8_t)outer->member_count;
        step->value_branch = ls_avro_null_branch(outer) == 0;
    }
    step->type = type;
    step->action = action_of(type);
    step->nullable = (in_nullable || step->branches > 1) && type->kind != LS_AVRO_NULL;
    step->width = has_offsets(step) || type->kind == LS_AVRO_ENUM ? sizeof(int32_t)
                                                                  : ls_type_width(field->type);
    step->slot_bytes = LS_MAX(step->width, 1);
    step->children = LS_ARENA_NEW(&plan->arena, ls_avro_step, field->child_count);
    if (!step->children) {
        return false;
    }
    const bool record = type->kind == LS_AVRO_RECORD;
    for (size_t i = 0; i < field->child_count; i++) {
        ls_avro_step *child = &step->children[step->child_count];
        if (!compile(plan, wanted, type->members[i].type, &field->children[i],
                     record && step->nullable, child)) {
            return false;
        }
        step->slot_bytes += record ? child->slot_bytes : 0;
        step->child_count += !record || child->action != LS_AVRO_SKIP || child->type->width != 0;
    }
    return true;
}

ls_status ls_avro_plan_compile(ls_avro_plan *plan, const ls_runtime *runtime,
                               const ls_avro_schema *schema, const ls_leaf *const *leaves,
                               size_t leaf_count, ls_error *error) {
    *plan = (ls_avro_plan){.runtime = runtime, .schema = schema};
    bool *wanted = LS_ARENA_NEW(&plan->arena, bool, schema->field_count);
    plan->symbols = LS_ARENA_NEW(&plan->arena, ls_array *, schema->enum_count);
    LS_TRY_ALLOCATE(wanted && plan->symbols, error);
    wanted[0] = true;
    for (size_t i = 0; i < leaf_count; i++) {
        for (size_t depth = 0; depth < leaves[i]->depth; depth++) {
            wanted[leaves[i]->path[depth]->origin] = true;
        }
    }
    LS_TRY_ALLOCATE(compile(plan, wanted, schema->root, &schema->fields, false, &plan->root),
                    error);
    return LAKESCAN_OK;
}

static void empty_columns(ls_avro_step *step) {
    ls_buffer_drop(&step->validity);
    ls_buffer_drop(&step->offsets);
    ls_buffer_drop(&step->values);
    step->used = 0;
    step->room = 0;
    for (size_t i = 0; i < step->child_count; i++) {
        empty_columns(&step->children[i]);
    }
}

void ls_avro_plan_free(ls_avro_plan *plan) {
    empty_columns(&plan->root);
    for (size_t i = 0; plan->symbols && i < plan->schema->enum_count; i++) {
        ls_array_release(plan->symbols[i]);
    }
    ls_arena_free(&plan->arena);
}

static ls_status reserve_bits(ls_account *account, ls_buffer **bits, size_t kept, size_t count,
                              bool value, ls_error *error) {
    const size_t filled = ls_bits_bytes(kept);
    LS_TRY(ls_buffer_reserve(account, bits, ls_bits_bytes(count), filled, error));
    memset((*bits)->data + filled, value ? 0xFF : 0, ls_bits_bytes(count) - filled);
    return LAKESCAN_OK;
}

ls_status ls_avro_plan_reserve(const ls_avro_plan *plan, ls_avro_step *step, size_t kept,
                               size_t count, ls_error *error) {
    ls_account *account = plan->runtime->account;
    if (step->nullable) {
        LS_TRY(reserve_bits(account, &step->validity, kept, count, true, error));
    }
    if (step->action == LS_AVRO_READ_BOOLEAN) {
        LS_TRY(reserve_bits(account, &step->values, kept, count, false, error));
        step->slots = step->values->data;
    } else if (has_offsets(step)) {
        LS_TRY(ls_buffer_reserve(account, &step->offsets, (count + 1) * step->width,
                                 kept ? (kept + 1) * step->width : 0, error));
        LS_BUFFER_AS(step->offsets, int32_t)[0] = 0;
        step->slots = step->offsets->data;
    } else if (step->width > 0) {
        LS_TRY(ls_buffer_reserve(account, &step->values, count * step->width, kept * step->width,
                                 error));
        step->slots = step->values->data;
    }
    if (step->action == LS_AVRO_READ_BYTES && !step->values) {
        /* A guess at short strings saves the first few doublings. */
        LS_TRY(ls_buffer_create(account, count * sizeof(uint64_t), &step->values, error));
        step->room = step->values->capacity;
    }
    for (size_t i = 0; step->action == LS_AVRO_READ_RECORD && i < step->child_count; i++) {
        LS_TRY(ls_avro_plan_reserve(plan, &step->children[i], kept, count, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_plan_start(ls_avro_plan *plan, size_t rows, size_t most_bytes, ls_error *error) {
    empty_columns(&plan->root);
    plan->rows = 0;
    plan->empty_items = 0;
    plan->budget = LS_MIN(most_bytes, INT32_MAX); /* which keeps every offset in range */
    if (rows > plan->budget / plan->root.slot_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    plan->budget -= rows * plan->root.slot_bytes;
    return ls_avro_plan_reserve(plan, &plan->root, 0, rows, error);
}

static ls_status list_symbols(const ls_runtime *runtime, const ls_avro_type *type,
                              ls_array **symbols, ls_error *error) {
    ls_builder builder = {.runtime = runtime, .type = type->reads_as};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < type->member_count; i++) {
        const ls_value symbol = {.bytes = ls_slice_of(type->members[i].name)};
        status = ls_builder_append(&builder, &symbol, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_builder_finish(&builder, symbols, error);
    }
    ls_builder_free(&builder);
    return status;
}

/* Sets `*out` at once, so that the caller can release what there is after a failure. */
static ls_status finish(ls_avro_plan *plan, ls_avro_step *step, size_t length, ls_array **out,
                        ls_error *error) {
    LS_TRY(ls_array_create(step->field->type, length, step->field->child_count, out, error));
    ls_array *array = *out;
    array->offsets = ls_buffer_retain(step->offsets);
    array->values = ls_buffer_retain(step->values);
    if (step->validity) {
        ls_bits_trim(LS_BUFFER_AS(step->validity, uint64_t), length);
        ls_array_set_validity(plan->runtime, array, ls_buffer_retain(step->validity));
    }
    if (step->action == LS_AVRO_READ_ENUM) {
        ls_array **symbols = &plan->symbols[step->type->enum_index];
        if (!*symbols) {
            LS_TRY(list_symbols(plan->runtime, step->type, symbols, error));
        }
        array->layout = LS_LAYOUT_DICTIONARY;
        array->dictionary = ls_array_retain(*symbols);
    }
    if (step->action == LS_AVRO_READ_ARRAY) {
        length = step->used;
        if (!length) {
            LS_TRY(ls_avro_plan_reserve(plan, step->children, 0, 0, error));
        }
    }
    for (size_t i = 0; i < step->child_count; i++) {
        ls_avro_step *child = &step->children[i];
        if (child->action != LS_AVRO_SKIP) {
            LS_TRY(finish(plan, child, length,
                          &array->children[child->field - step->field->children], error));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_plan_finish(ls_avro_plan *plan, ls_array **rows, ls_error *error) {
    ls_array *made = NULL;
    const ls_status status = finish(plan, &plan->root, plan->rows, &made, error);
    empty_columns(&plan->root);
    return ls_array_deliver(status, made, rows);
}
