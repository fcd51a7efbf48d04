/* Column lists. */
#include "fixture.h"

#include "expr/projection.h"

static fixture *with_columns(void **state) {
    fixture *table = *state;
    const ls_field parts[] = {field_of(table, "x", "int8", NULL, 0),
                              field_of(table, "y", "date", NULL, 0)};
    const ls_field pair[] = {field_of(table, "key", "string", NULL, 0),
                             field_of(table, "value", "struct", parts, 2)};
    const ls_field entries = field_of(table, "entries", "struct", pair, 2);
    const ls_field columns[] = {
        field_of(table, "id", "int64", NULL, 0),      field_of(table, "id.num", "int8", NULL, 0),
        field_of(table, "odd name", "int8", NULL, 0), field_of(table, "a,\"b", "int8", NULL, 0),
        field_of(table, "s", "struct", parts, 2),     field_of(table, "l", "list", &pair[1], 1),
        field_of(table, "m", "map", &entries, 1),     field_of(table, "v", "struct", parts, 2),
        field_of(table, "_pos", "int64", NULL, 0),
    };
    memcpy(table->fields, columns, sizeof columns);
    table->schema.child_count = LS_COUNT(columns);
    table->fields[7].extension = LS_EXTENSION_VARIANT;
    table->fields[8].hidden = true;
    ls_schema_number(&table->schema);
    return table;
}

static ls_field project(fixture *table, const char *text) {
    ls_field projected;
    if (ls_projection_bind(text, &table->schema, &table->arena, &projected, &table->error)) {
        fail_msg("%s", table->error.message);
    }
    return projected;
}

static void expect_schema(fixture *table, const char *text, const char *expected) {
    const ls_field projected = project(table, text);
    ls_text described = {0};
    ls_field_describe(&projected, &described);
    assert_string_equal(ls_arena_adopt(&table->arena, &described), expected);
}

static void expect_refused(fixture *table, const char *text, ls_status status, const char *part) {
    ls_field projected;
    assert_int_equal(
        ls_projection_bind(text, &table->schema, &table->arena, &projected, &table->error), status);
    expect_contains(table->error.message, part);
}

static void columns_come_in_the_order_named(void **state) {
    fixture *table = with_columns(state);
    assert_int_equal(project(table, NULL).child_count, 8);
    expect_schema(table, "", "struct<>");
    expect_schema(table, " _pos , ID ", "struct<_pos: int64, id: int64>");
    expect_schema(table, "odd name,id.num", "struct<odd name: int8, id.num: int8>");
    expect_schema(table, "\"a,\"\"b\",`id.num`", "struct<a,\"b: int8, id.num: int8>");
}

static void paths_merge(void **state) {
    fixture *table = with_columns(state);
    expect_schema(table, "s.y,id,\"s\".`x`", "struct<s: struct<y: date, x: int8>, id: int64>");
    expect_schema(table, "s.y,s", "struct<s: struct<x: int8, y: date>>");
    expect_schema(table, "s,s.y", "struct<s: struct<x: int8, y: date>>");
    expect_schema(table, "l.y", "struct<l: list<struct<y: date>>>");
    expect_schema(table, "m.y,m.x", "struct<m: map<string, struct<y: date, x: int8>>>");
    assert_int_equal(project(table, "s.y").children[0].children[0].origin, 7);
}

static void wrong_lists_are_explained(void **state) {
    fixture *table = with_columns(state);
    const ls_status invalid = LAKESCAN_INVALID_ARGUMENT;
    expect_refused(table, "id,ID", invalid, "\"id\" is named twice");
    expect_refused(table, "s.x,s.x", invalid, "\"s.x\" is named twice");
    expect_refused(table, "od name", invalid, "did you mean \"odd name\"?");
    expect_refused(table, "v.x", invalid, "which is variant");
    expect_refused(table, "id,,s", invalid, "expected a name\n  id,,s\n     ^");
    expect_refused(table, "id,", invalid, "expected a name");
    expect_refused(table, "\"id", invalid, "a closing quote");
    expect_refused(table, "\"id\" s", invalid, "',' or '.'");
}

static void refused_fields_fail_only_when_touched(void **state) {
    fixture *table = with_columns(state);
    table->fields[4].children[1].refusal = "its type is unknown";
    expect_schema(table, "s.x", "struct<s: struct<x: int8>>");
    expect_refused(table, NULL, LAKESCAN_UNSUPPORTED, "\"s.y\" cannot be read: its type");
    expect_refused(table, "s", LAKESCAN_UNSUPPORTED, "\"s.y\"");
    table->fields[4].refusal = "it is encrypted";
    expect_refused(table, "s.x", LAKESCAN_UNSUPPORTED, "\"s\" cannot be read");
}

static void wide_schemas(void **state) {
    enum { WIDTH = 10000 };
    fixture *table = *state;
    assert_true(ls_field_allocate_children(&table->schema, WIDTH, &table->arena));
    ls_text text = {0};
    for (int i = 0; i < WIDTH; i++) {
        table->schema.children[i] =
            field_of(table, ls_arena_format(&table->arena, "c%d", i), "int8", NULL, 0);
        ls_text_format(&text, "%sC%d", i ? "," : "", WIDTH - 1 - i);
    }
    const ls_field projected = project(table, ls_arena_adopt(&table->arena, &text));
    assert_int_equal(projected.child_count, WIDTH);
    assert_string_equal(projected.children[1].name, "c9998");
}

/* As wide as a Parquet schema may be. Probing past each namesake in turn would take minutes. */
static void one_name_repeated(void **state) {
    enum { WIDTH = 1000000 };
    fixture *table = *state;
    assert_true(ls_field_allocate_children(&table->schema, WIDTH, &table->arena));
    for (int i = 0; i < WIDTH; i++) {
        table->schema.children[i] = ls_field_of(i == 7 ? "A" : "a", (ls_type){.kind = LS_INT8});
    }
    expect_schema(table, "A", "struct<A: int8>");
    expect_refused(table, "a", LAKESCAN_INVALID_ARGUMENT, "ambiguous column \"a\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(columns_come_in_the_order_named),
        FIXTURE_TEST(paths_merge),
        FIXTURE_TEST(wrong_lists_are_explained),
        FIXTURE_TEST(refused_fields_fail_only_when_touched),
        FIXTURE_TEST(wide_schemas),
        FIXTURE_TEST(one_name_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
