/* Builds arrays by hand, and runs a filter in every way that there is. */
#include "fixture.h"

#include "column/value_text.h"

int fixture_set_up(void **state) {
    fixture *table = test_calloc(1, sizeof *table);
    table->account.pool = ls_pool_create(INT64_MAX, 1 << 20);
    ls_kernels_select(LS_SIMD_AVX512, &table->kernels);
    table->runtime = (ls_runtime){.account = &table->account, .kernels = &table->kernels};
    table->schema = (ls_field){.name = "", .type.kind = LS_STRUCT, .children = table->fields};
    *state = table;
    return table->account.pool ? 0 : -1;
}

void fixture_clear(fixture *table) {
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        ls_array_replace(&table->plain[i], NULL);
        ls_array_replace(&table->encoded[i], NULL);
    }
    table->schema.child_count = 0;
    ls_arena_free(&table->arena);
}

int fixture_tear_down(void **state) {
    fixture *table = *state;
    fixture_clear(table);
    const int64_t held = ls_gauge_sum(&table->account.held);
    ls_pool_release(table->account.pool);
    test_free(table);
    return held == 0 ? 0 : -1;
}

/* Zeroed, and followed by padding that is not. */
static ls_buffer *make_buffer(fixture *table, size_t size) {
    ls_buffer *buffer = NULL;
    assert_int_equal(ls_buffer_create(&table->account, size, &buffer, &table->error), LAKESCAN_OK);
    memset(buffer->data, 'a', size + LS_PADDING);
    memset(buffer->data, 0, size);
    return buffer;
}

static ls_array *make_array(fixture *table, ls_type type, const char *const *cells, size_t rows) {
    ls_array *array = NULL;
    assert_int_equal(ls_array_create(type, rows, 0, &array, &table->error), LAKESCAN_OK);
    if (type.kind == LS_NULL) {
        return array;
    }
    ls_buffer *validity = make_buffer(table, ls_bits_bytes(rows));
    for (size_t row = 0; row < rows; row++) {
        ls_bits_assign(LS_BUFFER_AS(validity, uint64_t), row, row + 1, cells[row] != NULL);
    }
    ls_array_set_validity(&table->runtime, array, validity);
    return array;
}

static ls_value parse_cell(ls_type type, const char *cell) {
    ls_value value;
    assert_int_equal(type.kind == LS_DECIMAL
                         ? ls_decimal_parse(ls_slice_of(cell), type.scale, &value.integer)
                         : ls_value_parse(type, ls_slice_of(cell), NULL, &value),
                     LS_PARSED_EXACT);
    return value;
}

static void fill_strings(fixture *table, ls_array *array, const char *const *cells) {
    array->offsets = make_buffer(table, (array->length + 2) * sizeof(int32_t));
    int32_t *offsets = LS_BUFFER_AS(array->offsets, int32_t);
    ls_text bytes = {0};
    for (size_t row = 0; row <= array->length; row++) {
        ls_text_add(&bytes, row < array->length && cells[row] ? cells[row] : "");
        offsets[row + 1] = (int32_t)bytes.length;
    }
    array->values = make_buffer(table, bytes.length);
    memcpy(array->values->data, ls_text_string(&bytes), bytes.length);
    ls_text_free(&bytes);
}

/* It has the one further entry that a dictionary needs. */
static ls_array *make_plain(fixture *table, ls_type type, const char *const *cells, size_t rows) {
    ls_array *array = make_array(table, type, cells, rows);
    if (ls_type_is_variable(type)) {
        fill_strings(table, array, cells);
    } else if (ls_type_domain(type) != LS_DOMAIN_NONE) {
        const size_t width = ls_type_width(type);
        array->values = make_buffer(table, width ? (rows + 1) * width : ls_bits_bytes(rows + 1));
        for (size_t row = 0; row < rows; row++) {
            if (cells[row] && width) {
                ls_value_store(type, parse_cell(type, cells[row]),
                               array->values->data + row * width);
            } else if (cells[row] && parse_cell(type, cells[row]).integer) {
                ls_bits_set(LS_BUFFER_AS(array->values, uint64_t), row);
            }
        }
    }
    return array;
}

static ls_array *make_encoded(fixture *table, ls_type type, const char *const *cells, size_t rows) {
    ls_array *array = make_array(table, type, cells, rows);
    if (ls_type_domain(type) == LS_DOMAIN_NONE) {
        return array;
    }
    array->layout = LS_LAYOUT_DICTIONARY;
    array->values = make_buffer(table, rows * sizeof(uint32_t));
    uint32_t *codes = LS_BUFFER_AS(array->values, uint32_t);
    const char *entries[MOST_ROWS] = {0};
    uint32_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        while (cells[row] && codes[row] < count && strcmp(entries[codes[row]], cells[row]) != 0) {
            codes[row]++;
        }
        if (cells[row] && codes[row] == count) {
            entries[count++] = cells[row];
        }
    }
    for (size_t row = 0; row < rows; row++) {
        codes[row] = cells[row] ? codes[row] : count;
    }
    array->dictionary = make_plain(table, type, entries, count);
    return array;
}

ls_field field_of(fixture *table, const char *name, const char *type, const ls_field *children,
                  size_t count) {
    ls_field field = ls_field_of(name, (ls_type){0});
    assert_true(ls_type_from_name(ls_slice_of(type), &field.type));
    assert_true(ls_field_allocate_children(&field, count, &table->arena));
    for (size_t i = 0; i < count; i++) {
        field.children[i] = children[i];
    }
    return field;
}

ls_field *add_cells(fixture *table, const char *name, const char *type, const char *const *cells,
                    size_t rows) {
    const size_t index = table->schema.child_count++;
    ls_field *field = &table->fields[index];
    *field = field_of(table, name, type, NULL, 0);
    table->rows = rows;
    table->plain[index] = make_plain(table, field->type, cells, rows);
    table->encoded[index] = make_encoded(table, field->type, cells, rows);
    return field;
}

ls_field *add_column(fixture *table, const char *name, const char *type, const char *cells) {
    const char *split[MOST_ROWS] = {0};
    size_t rows = 0;
    for (bool more = true; more; rows++) {
        const ls_slice cell = {cells, strcspn(cells, "|")};
        split[rows] = ls_slice_is(cell, "NULL") ? NULL : ls_arena_copy(&table->arena, cell);
        more = cells[cell.length] != '\0';
        cells += cell.length + more;
    }
    return add_cells(table, name, type, split, rows);
}

ls_status bind_texts(fixture *table, const char *const *texts, size_t count, ls_filter *filter) {
    const ls_filter_source source = {.texts = texts, .text_count = count};
    return ls_filter_bind(&source, &table->schema, &table->arena, filter, &table->error);
}

ls_filter bind_filter(fixture *table, const char *text) {
    ls_filter filter;
    if (bind_texts(table, &text, 1, &filter)) {
        fail_msg("%.500s: %s", text, table->error.message);
    }
    return filter;
}

const char *describe_filter(fixture *table, const ls_filter *filter) {
    ls_text text = {0};
    ls_text_add(&text, filter->conjunct_count ? "" : "TRUE");
    for (size_t i = 0; i < filter->conjunct_count; i++) {
        ls_text_add(&text, i ? " AND " : "");
        ls_conjunct_describe(filter, &filter->conjuncts[i], &text);
    }
    return ls_arena_adopt(&table->arena, &text);
}

size_t column_of_slot(const fixture *table, const ls_filter *filter, size_t slot) {
    return (size_t)(filter->columns[slot].path[0] - table->fields);
}

static void run(fixture *table, const ls_filter *filter, ls_array *const *columns, bool reference,
                char *result) {
    ls_runtime runtime = table->runtime;
    runtime.reference = reference;
    ls_evaluator *evaluator = ls_evaluator_create(&runtime);
    ls_buffer *buffer = make_buffer(table, ls_bits_bytes(table->rows));
    uint64_t *bits = LS_BUFFER_AS(buffer, uint64_t);
    memset(result, '1', table->rows);
    for (size_t i = 0; i < filter->conjunct_count; i++) {
        const ls_conjunct *conjunct = &filter->conjuncts[i];
        ls_array *inputs[MOST_COLUMNS] = {0};
        for (size_t j = 0; j < conjunct->slot_count; j++) {
            const size_t slot = conjunct->slots[j];
            inputs[slot] = columns[column_of_slot(table, filter, slot)];
        }
        memset(bits, 0xA5, ls_bits_bytes(table->rows));
        assert_int_equal(ls_evaluate(evaluator, conjunct, inputs, table->rows, bits, &table->error),
                         LAKESCAN_OK);
        for (size_t row = 0; row < table->rows; row++) {
            result[row] = ls_bits_get(bits, row) ? result[row] : '0';
        }
        const size_t end = ls_bits_words(table->rows) * 64;
        assert_int_equal(ls_bits_find(bits, table->rows, end, true), end);
    }
    ls_buffer_release(buffer);
    ls_evaluator_free(evaluator);
}

static void evaluate_as_constants(const fixture *table, const ls_filter *filter, char *result) {
    for (size_t row = 0; row < table->rows; row++) {
        ls_bounds bounds[MOST_COLUMNS];
        for (size_t slot = 0; slot < filter->column_count; slot++) {
            const ls_array *array = table->plain[column_of_slot(table, filter, slot)];
            const bool null = ls_array_is_null(array, row);
            const ls_value value =
                null || ls_type_is_nested(array->type) ? (ls_value){0} : ls_array_value(array, row);
            bounds[slot] = ls_bounds_of_constant(array->type, null ? NULL : &value);
        }
        result[row] = "0?1"[ls_filter_evaluate_bounds(filter, bounds)];
    }
}

void expect_rows(fixture *table, const char *text, const char *expected) {
    static const char *const WAYS[] = {"plain",     "dictionary", "reference",
                                       "constants", "described",  "reference on a dictionary"};
    char results[LS_COUNT(WAYS)][MOST_ROWS + 1] = {0};
    const ls_filter filter = bind_filter(table, text);
    const char *described = describe_filter(table, &filter);
    const ls_filter again = bind_filter(table, described);
    run(table, &filter, table->plain, false, results[0]);
    run(table, &filter, table->encoded, false, results[1]);
    run(table, &filter, table->plain, true, results[2]);
    evaluate_as_constants(table, &filter, results[3]);
    run(table, &again, table->plain, false, results[4]);
    run(table, &filter, table->encoded, true, results[5]);
    for (size_t i = 0; i < LS_COUNT(WAYS); i++) {
        if (strcmp(results[i], expected) != 0) {
            fail_msg("%s: %s instead of %s\n%.300s\n%.300s", WAYS[i], results[i], expected, text,
                     described);
        }
    }
}

void expect_contains(const char *message, const char *part) {
    if (!strstr(message, part)) {
        fail_msg("<%s> does not contain <%s>", message, part);
    }
}

void expect_failure(fixture *table, const char *text, ls_status status, const char *part) {
    ls_filter filter;
    if (bind_texts(table, &text, 1, &filter) != status) {
        fail_msg("%.500s did not fail with status %d", text, status);
    }
    expect_contains(table->error.message, part);
}
