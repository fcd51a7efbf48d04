/* Unshredding. The cases follow VariantShredding.md, and the bytes VariantEncoding.md. */
#include "column/variant.h"

#include <stdlib.h>

#include "column/builder.h"
#include "simd/kernels.h"
#include "testing.h"

enum { MOST_ARRAYS = 1000 };

/* A field with its rows. */
typedef struct column {
    ls_field field;
    ls_array *array;
} column;

static struct {
    ls_account account;
    ls_kernels kernels;
    ls_runtime runtime;
    ls_arena arena;
    ls_error error;
    ls_array *arrays[MOST_ARRAYS]; /* released when the test ends */
    size_t array_count;
} shared;

#define COUNTED(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define CELLS(...) COUNTED(const char *, __VA_ARGS__)
#define BINARY(name, ...) leaf(name, (ls_type){.kind = LS_BINARY}, CELLS(__VA_ARGS__))
#define METADATA(...) BINARY("metadata", __VA_ARGS__)
#define VALUE(...) BINARY("value", __VA_ARGS__)
#define TYPED(of_kind, ...) leaf("typed_value", (ls_type){.kind = (of_kind)}, CELLS(__VA_ARGS__))
#define GROUP(name, ...) nest(name, LS_STRUCT, COUNTED(column, __VA_ARGS__))
#define VARIANT(...) GROUP("v", __VA_ARGS__)
#define OBJECT(...) GROUP("typed_value", __VA_ARGS__)
#define ARRAY(element, ...) list(element, COUNTED(int32_t, __VA_ARGS__))
#define EXPECT(variant, ...) expect(variant, CELLS(__VA_ARGS__))

#define NO_NAMES "01 00 00"
#define A_B_C "11 03 00 01 02 03 61 62 63"
#define C_B_A "01 03 00 01 02 03 63 62 61"

static int set_up(void **state) {
    (void)state;
    shared.account.pool = ls_pool_create(INT64_MAX, 0);
    ls_kernels_select(LS_SIMD_AVX512, &shared.kernels);
    shared.runtime = (ls_runtime){.account = &shared.account, .kernels = &shared.kernels};
    return shared.account.pool ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    while (shared.array_count > 0) {
        ls_array_release(shared.arrays[--shared.array_count]);
    }
    ls_arena_free(&shared.arena);
    ls_pool_release(shared.account.pool);
    return ls_gauge_sum(&shared.account.held) == 0 ? 0 : -1;
}

static void succeed(ls_status status) {
    if (status != LAKESCAN_OK) {
        fail_msg("%s", shared.error.message);
    }
}

static ls_array *keep(ls_array *array) {
    assert_true(shared.array_count < MOST_ARRAYS);
    return shared.arrays[shared.array_count++] = array;
}

static ls_slice from_hex(const char *hex) {
    char *bytes = LS_ARENA_NEW(&shared.arena, char, strlen(hex));
    size_t length = 0;
    for (hex += strspn(hex, " "); *hex; hex += 2 + strspn(hex + 2, " ")) {
        bytes[length++] = (char)(ls_hex_digit(hex[0]) * 16 + ls_hex_digit(hex[1]));
    }
    return (ls_slice){bytes, length};
}

static const char *repeat(const char *before, const char *piece, size_t times) {
    ls_text text = {0};
    ls_text_add(&text, before);
    while (times-- > 0) {
        ls_text_add(&text, piece);
    }
    return ls_arena_adopt(&shared.arena, &text);
}

/* Binaries are hexadecimal, and decimals, dates and times are their integers. */
static ls_value parse_cell(ls_type type, const char *cell) {
    ls_value value = {.integer = 0};
    if (ls_type_domain(type) == LS_DOMAIN_BYTES) {
        value.bytes = type.kind == LS_STRING ? ls_slice_of(cell) : from_hex(cell);
    } else if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        value.real = strtod(cell, NULL);
    } else {
        for (const char *digit = cell + (*cell == '-'); *digit; digit++) {
            value.integer = value.integer * 10 + (*cell == '-' ? '0' - *digit : *digit - '0');
        }
    }
    return value;
}

static column leaf(const char *name, ls_type type, const char *const *cells, size_t rows) {
    ls_builder builder = {.runtime = &shared.runtime, .type = type};
    for (size_t row = 0; row < rows; row++) {
        const ls_value value = parse_cell(type, cells[row] ? cells[row] : "");
        succeed(ls_builder_append(&builder, cells[row] ? &value : NULL, &shared.error));
    }
    column made = {.field = ls_field_of(name, type)};
    succeed(ls_builder_finish(&builder, &made.array, &shared.error));
    keep(made.array);
    return made;
}

static column nest(const char *name, ls_kind kind, const column *children, size_t count) {
    column made = {.field = ls_field_of(name, (ls_type){.kind = kind})};
    assert_true(ls_field_allocate_children(&made.field, count, &shared.arena));
    succeed(ls_array_create(made.field.type, children[0].array->length, count, &made.array,
                            &shared.error));
    for (size_t i = 0; i < count; i++) {
        made.field.children[i] = children[i].field;
        made.array->children[i] = ls_array_retain(children[i].array);
    }
    keep(made.array);
    return made;
}

static column list(column element, const int32_t *offsets, size_t count) {
    const column made = nest("typed_value", LS_LIST, &element, 1);
    made.array->length = count - 1;
    succeed(ls_buffer_create(&shared.account, count * sizeof *offsets, &made.array->offsets,
                             &shared.error));
    memcpy(made.array->offsets->data, offsets, count * sizeof *offsets);
    return made;
}

static column null_at(size_t row, column of) {
    ls_buffer *bits = NULL;
    succeed(ls_buffer_create(&shared.account, sizeof(uint64_t), &bits, &shared.error));
    ls_bits_fill(LS_BUFFER_AS(bits, uint64_t), of.array->length, true);
    ls_bits_clear(LS_BUFFER_AS(bits, uint64_t), row);
    ls_array_set_validity(&shared.runtime, of.array, bits);
    return of;
}

static ls_status unshred(column variant, size_t most_bytes, ls_array **out) {
    const ls_status status = ls_variant_unshred(&shared.runtime, &variant.field, variant.array,
                                                most_bytes, out, &shared.error);
    keep(*out);
    return status;
}

static void expect(column variant, const char *const *values, size_t rows) {
    ls_array *out = NULL;
    succeed(unshred(variant, SIZE_MAX, &out));
    assert_int_equal(out->length, rows);
    assert_int_equal(out->child_count, 2);
    const ls_field *metadata = ls_field_child(&variant.field, "metadata");
    assert_ptr_equal(out->children[0], variant.array->children[metadata - variant.field.children]);
    for (size_t row = 0; row < rows; row++) {
        assert_int_equal(ls_array_is_null(out, row), !values[row]);
        assert_int_equal(ls_array_is_null(out->children[1], row), !values[row]);
        const ls_slice wanted = from_hex(values[row] ? values[row] : "");
        const ls_slice actual = ls_array_bytes(out->children[1], row);
        assert_int_equal(actual.length, wanted.length);
        assert_memory_equal(actual.data, wanted.data, wanted.length);
    }
}

static void expect_failure(column variant, ls_status status, const char *words) {
    ls_array *out = NULL;
    assert_int_equal(unshred(variant, SIZE_MAX, &out), status);
    assert_null(out);
    if (!strstr(shared.error.message, words)) {
        fail_msg("\"%s\" lacks \"%s\"", shared.error.message, words);
    }
}

static void expect_corrupt(column variant, const char *words) {
    expect_failure(variant, LAKESCAN_CORRUPT, words);
}

static void every_primitive(void **state) {
    (void)state;
    const struct {
        ls_type type;
        const char *cell;
        const char *value;
    } cases[] = {
        {{.kind = LS_BOOLEAN}, "1", "04"},
        {{.kind = LS_BOOLEAN}, "0", "08"},
        {{.kind = LS_INT8}, "-128", "0c 80"},
        {{.kind = LS_INT16}, "128", "10 8000"},
        {{.kind = LS_INT32}, "-32769", "14 ff7fffff"},
        {{.kind = LS_INT64}, "127", "0c 7f"},
        {{.kind = LS_INT64}, "2147483648", "18 0000008000000000"},
        {{.kind = LS_FLOAT}, "1.5", "38 0000c03f"},
        {{.kind = LS_DOUBLE}, "-2", "1c 00000000000000c0"},
        {{LS_DECIMAL, 38, 2}, "-999999999", "20 02 013665c4"},
        {{LS_DECIMAL, 18, 2}, "1000000000", "24 02 00ca9a3b00000000"},
        {{LS_DECIMAL, 18, 10}, "1", "24 0a 0100000000000000"},
        {{LS_DECIMAL, 38, 0}, "1000000000000000000", "28 00 000064a7b3b6e00d 0000000000000000"},
        {{LS_DECIMAL, 38, 19}, "-1", "28 13 ffffffffffffffff ffffffffffffffff"},
        {{.kind = LS_DATE}, "-2", "2c feffffff"},
        {{LS_TIME, 0, 6}, "1", "44 0100000000000000"},
        {{LS_TIMESTAMP_TZ, 0, 6}, "2", "30 0200000000000000"},
        {{LS_TIMESTAMP, 0, 6}, "3", "34 0300000000000000"},
        {{LS_TIMESTAMP_TZ, 0, 9}, "4", "48 0400000000000000"},
        {{LS_TIMESTAMP, 0, 9}, "5", "4c 0500000000000000"},
        {{.kind = LS_BINARY}, "00ff", "3c 02000000 00ff"},
        {{.kind = LS_STRING}, "", "01"},
        {{.kind = LS_STRING}, repeat("", "a", 63), repeat("fd", "61", 63)},
        {{.kind = LS_STRING}, repeat("", "a", 64), repeat("40 40000000", "61", 64)},
        {{LS_FIXED, 16, 0}, repeat("01", "ab", 15), repeat("50 01", "ab", 15)},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        column typed = leaf("typed_value", cases[i].type, &cases[i].cell, 1);
        if (cases[i].type.kind == LS_FIXED) {
            typed.field.extension = LS_EXTENSION_UUID;
        }
        EXPECT(VARIANT(typed, METADATA(NO_NAMES)), cases[i].value);
    }
}

static void typed_untyped_missing_and_null_rows(void **state) {
    (void)state;
    const column variant = VARIANT(VALUE(NULL, "00", "0d 6e2f61", NULL, NULL, NULL),
                                   METADATA("01 00", "01 00", "01 00", "01 00", NULL, "01 00"),
                                   TYPED(LS_INT64, "34", NULL, NULL, NULL, NULL, "100"));
    EXPECT(null_at(4, variant), "0c 22", "00", "0d 6e2f61", "00", NULL, "0c 64");
    EXPECT(VARIANT(METADATA(NO_NAMES), VALUE("04")), "04");
}

static void arrays(void **state) {
    (void)state;
    const column element =
        GROUP("element", VALUE(NULL, NULL, "00", NULL), TYPED(LS_STRING, "a", "bc", NULL, NULL));
    EXPECT(VARIANT(METADATA(NO_NAMES, NO_NAMES, NO_NAMES, NO_NAMES), VALUE(NULL, NULL, "04", NULL),
                   null_at(2, ARRAY(element, 0, 2, 2, 2, 4))),
           "03 02 00 02 05 0561 096263", "03 00 00", "04", "03 02 00 01 02 00 00");
}

static void objects_take_their_ids_from_each_row(void **state) {
    (void)state;
    const column c =
        GROUP("c", VALUE(NULL, NULL, "00", NULL), TYPED(LS_INT8, "1", "1", NULL, NULL));
    const column a = GROUP("a", TYPED(LS_BOOLEAN, "1", "1", NULL, NULL));
    EXPECT(VARIANT(METADATA(A_B_C, C_B_A, C_B_A, NO_NAMES), OBJECT(c, a)),
           "02 02 00 02 02 00 03 0c01 04", "02 02 02 00 02 00 03 0c01 04", "02 01 00 00 01 00",
           "02 00 00");
}

static column beside_b(const char *metadata, const char *value) {
    return VARIANT(METADATA(metadata), VALUE(value), OBJECT(GROUP("b", TYPED(LS_INT8, "7"))));
}

static void partially_shredded_objects(void **state) {
    (void)state;
    EXPECT(beside_b(A_B_C, "02 00 00"), "02 01 01 00 02 0c07");
    /* The value of c lies before that of a. */
    EXPECT(beside_b(A_B_C, "02 02 00 02 05 00 0b 0301000104 4001000000 78"),
           "02 03 00 01 02 02 00 08 0d 0c07 4001000000 78 0301000104");
}

static void nesting(void **state) {
    (void)state;
    /* {"a": [{"a": 1, "b": true}, {"b": false}], "b": null} */
    const column element = GROUP("element", VALUE("02 01 01 00 01 04", "02 01 01 00 01 08"),
                                 OBJECT(GROUP("a", TYPED(LS_INT32, "1", NULL))));
    EXPECT(
        VARIANT(METADATA(A_B_C), OBJECT(GROUP("a", ARRAY(element, 0, 2)), GROUP("b", VALUE("00")))),
        "02 02 00 01 00 15 16  03 02 00 0a 10  02 02 00 01 00 02 03 0c01 04  02 01 01 00 01 08"
        "00");
}

static void large_containers(void **state) {
    (void)state;
    enum { COUNT = 257 };
    const char *truths[COUNT];
    column fields[COUNT];
    const column value = VALUE("04");
    const char *offsets = "", *name_offsets = "", *names = "";
    for (int i = 0; i < COUNT; i++) {
        truths[i] = "04";
        const char *name = ls_arena_format(&shared.arena, "%03d", i);
        fields[i] = GROUP(name, value);
        offsets = ls_arena_format(&shared.arena, "%s%02x%02x", offsets, i % 256, i / 256);
        name_offsets =
            ls_arena_format(&shared.arena, "%s%02x%02x", name_offsets, 3 * i % 256, 3 * i / 256);
        names = ls_arena_format(&shared.arena, "%s%x%x%x", names, name[0], name[1], name[2]);
    }
    const column element =
        GROUP("element", leaf("value", (ls_type){.kind = LS_BINARY}, truths, COUNT));
    EXPECT(VARIANT(METADATA(NO_NAMES), ARRAY(element, 0, COUNT)),
           repeat(ls_arena_format(&shared.arena, "17 01010000 %s 0101", offsets), "04", COUNT));
    EXPECT(
        VARIANT(METADATA(ls_arena_format(&shared.arena, "51 0101 %s 0303 %s", name_offsets, names)),
                nest("typed_value", LS_STRUCT, fields, COUNT)),
        repeat(ls_arena_format(&shared.arena, "56 01010000 %s %s 0101", offsets, offsets), "04",
               COUNT));
    EXPECT(VARIANT(METADATA(NO_NAMES),
                   ARRAY(GROUP("element", TYPED(LS_STRING, repeat("", "a", 65536))), 0, 1)),
           repeat("0b 01 000000 050001 40 00000100", "61", 65536));
}

/* Probing past each field of the same name in turn would take a minute. */
static void many_objects_share_a_name(void **state) {
    (void)state;
    enum { COUNT = 250000 };
    const column absent = GROUP("", null_at(0, OBJECT(GROUP("a", VALUE(NULL)))));
    column *fields = LS_ARENA_NEW(&shared.arena, column, COUNT);
    for (int i = 0; i < COUNT; i++) {
        fields[i] = absent;
        fields[i].field.name = ls_arena_format(&shared.arena, "%d", i);
    }
    /* {"b": {"a": true}} */
    fields[COUNT - 1] = GROUP("b", OBJECT(GROUP("a", VALUE("04"))));
    EXPECT(VARIANT(METADATA(A_B_C), nest("typed_value", LS_STRUCT, fields, COUNT)),
           "02 01 01 00 06  02 01 00 00 01 04");
}

static void invalid_combinations(void **state) {
    (void)state;
    const column none = METADATA(NO_NAMES);
    expect_corrupt(VARIANT(none, VALUE("04"), TYPED(LS_INT8, "1")), "both value and typed_value");
    expect_corrupt(VARIANT(none, VALUE("04"), ARRAY(GROUP("element", VALUE("04")), 0, 1)), "both");
    expect_corrupt(VARIANT(none, ARRAY(null_at(0, GROUP("element", VALUE(NULL))), 0, 1)), "null");
    expect_corrupt(VARIANT(none, OBJECT(null_at(0, GROUP("a", VALUE(NULL))))), "null");
    expect_corrupt(VARIANT(METADATA(NULL), VALUE("04")), "metadata is null");
    expect_corrupt(VARIANT(none, VALUE("")), "empty");
    expect_corrupt(beside_b(A_B_C, "05 61"), "not an object");
    expect_corrupt(beside_b(A_B_C, "02 01 01 00 01 04"), "field b is in the value too");
    expect_corrupt(beside_b(A_B_C, "02 02 00 00 00 01 02 04 04"), "field a twice");
    expect_corrupt(
        VARIANT(METADATA(A_B_C), VALUE("02 01 01 00 01 04"), OBJECT(GROUP("b", VALUE(NULL)))),
        "field b is in the value too");
    expect_corrupt(VARIANT(METADATA(A_B_C, NO_NAMES), OBJECT(GROUP("b", VALUE("04", "04")))),
                   "field b is not in the metadata");
}

static void invalid_schemas(void **state) {
    (void)state;
    const column none = METADATA(NO_NAMES);
    const ls_type unlisted[] = {
        {.kind = LS_UINT32}, {LS_FIXED, 1, 0}, {LS_TIMESTAMP, 0, 3}, {LS_TIME, 0, 9}};
    for (size_t i = 0; i < LS_COUNT(unlisted); i++) {
        expect_corrupt(VARIANT(none, leaf("typed_value", unlisted[i], CELLS("01"))),
                       "no variant type");
    }
    expect_corrupt(VARIANT(VALUE("04")), "no binary metadata");
    expect_corrupt(VARIANT(none), "v is not a group");
    expect_corrupt(VARIANT(none, OBJECT(BINARY("a", "04"))), "a is not a group");
    expect_corrupt(VARIANT(none, GROUP("value", VALUE("04"))), "not binary");
}

static void damaged_bytes(void **state) {
    (void)state;
    const char *value = "02 02 00 02 05 00 0b 0301000104 4001000000 78";
    const column whole = beside_b(A_B_C, value);
    for (size_t child = 0; child < 2; child++) {
        int32_t *end = LS_BUFFER_AS(whole.array->children[child]->offsets, int32_t) + 1;
        const int32_t length = *end;
        for (*end = 0; *end < length; ++*end) {
            expect_corrupt(whole, "malformed variant");
        }
    }
    expect_corrupt(beside_b(A_B_C, "02 01 03 00 01 04"), "field id 3");
    expect_corrupt(beside_b(A_B_C, "02 01 00 02 01 04"), "past its object");
    expect_corrupt(beside_b(A_B_C, "02 01 00 00 01 0c 01"), "past its object");
    expect_corrupt(beside_b(A_B_C, "7e ffffffff"), "too early");
    expect_corrupt(beside_b("01 02 01 00 01 62", "02 00 00"), "out of range");
    expect_failure(beside_b("02 00 00", "02 00 00"), LAKESCAN_UNSUPPORTED, "version 2");
    expect_failure(beside_b(A_B_C, "02 01 00 00 01 54"), LAKESCAN_UNSUPPORTED, "type 21");
}

static void the_limit_is_exact(void **state) {
    (void)state;
    const column variant = beside_b(A_B_C, "02 00 00");
    ls_array *out = NULL;
    assert_int_equal(unshred(variant, 6, &out), LAKESCAN_LIMIT_EXCEEDED);
    assert_int_equal(unshred(variant, 7, &out), LAKESCAN_OK);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_primitive),
        TEST(typed_untyped_missing_and_null_rows),
        TEST(arrays),
        TEST(objects_take_their_ids_from_each_row),
        TEST(partially_shredded_objects),
        TEST(nesting),
        TEST(large_containers),
        TEST(many_objects_share_a_name),
        TEST(invalid_combinations),
        TEST(invalid_schemas),
        TEST(damaged_bytes),
        TEST(the_limit_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
