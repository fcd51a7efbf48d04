/* What filters mean, type by type. */
#include "fixture.h"

static void logic_is_three_valued(void **state) {
    fixture *table = *state;
    add_column(table, "a", "boolean", "true|true|true|false|false|false|NULL|NULL|NULL");
    add_column(table, "b", "boolean", "true|false|NULL|true|false|NULL|true|false|NULL");
    expect_rows(table, "a AND b", "100000000");
    expect_rows(table, "NOT (a AND b)", "010111010");
    expect_rows(table, "a or b", "111100100");
    expect_rows(table, "not (a OR b)", "000010000");
    expect_rows(table, "NOT a AND b OR a", "111100000");
    expect_rows(table, "NOT NOT a", "111000000");
    expect_rows(table, "a IS NOT TRUE", "000111111");
    expect_rows(table, "a IS FALSE", "000111000");
    expect_rows(table, "(a OR b) IS NOT FALSE", "111101111");
    expect_rows(table, "a = b IS NOT TRUE", "011101111");
    expect_rows(table, "a > b", "010000000");
    expect_rows(table, "a < TRUE AND b == 'False'", "000010000");
    expect_rows(table, "NULL OR a", "111000000");
    expect_rows(table, "NOT (NULL AND a)", "000111000");
    expect_rows(table, "NULL IS NOT TRUE", "111111111");
}

static void integers_compare_exactly(void **state) {
    fixture *table = *state;
    add_column(table, "i", "int8", "-128|-3|2|3|127|NULL");
    add_column(table, "u", "uint64",
               "0|1|9007199254740992|9007199254740993|18446744073709551615|0");
    expect_rows(table, "i > 2.5", "000110");
    expect_rows(table, "i <= -2.5", "110000");
    expect_rows(table, "2.5 > i", "111000");
    expect_rows(table, "i = 2.5", "000000");
    expect_rows(table, "i <> 2.5", "111110");
    expect_rows(table, "i = 0.3e1 OR i = - 3.", "010100");
    expect_rows(table, "i < 1e30 AND i > -1e999999999999999999999", "111110");
    expect_rows(table, "i > 127 OR i < -128 OR i = 258", "000000");
    expect_rows(table, "i >= 127.000000000000000000000000000000000000000000001", "000000");
    expect_rows(table, "i > 1.999999999999999999999999999999999999999999999", "001110");
    expect_rows(table, "i NOT BETWEEN -3 AND '2'", "100110");
    expect_rows(table, "i BETWEEN 3 AND 2", "000000");
    expect_rows(table, "i NOT BETWEEN NULL AND 2", "000110");
    expect_rows(table, "i IN (2, 3.5, NULL, 1000)", "001000");
    expect_rows(table, "i NOT IN (2, NULL)", "000000");
    expect_rows(table, "i NOT IN (2, 3)", "110010");
    expect_rows(table, "u = 9007199254740993", "000100");
    expect_rows(table, "u > 9223372036854775807", "000010");
    expect_rows(table, "u > -1", "111111");
    expect_rows(table, "i < u", "111110");
    expect_rows(table, "0 IN (i, u)", "100001");
}

static void decimals_may_exceed_their_precision(void **state) {
    fixture *table = *state;
    add_column(table, "d", "decimal(3,2)", "-12.50|-0.05|0.10|9.99|12.50");
    add_column(table, "wide", "decimal(38,0)", "-9e37|0|1|9e37|12");
    add_column(table, "real", "double", "-12.5|-0.06|0.1|NaN|12");
    expect_rows(table, "d > 9.99", "00001");
    expect_rows(table, "d < 10", "11110");
    expect_rows(table, "d = 12.5 OR d = '.1'", "00101");
    expect_rows(table, "d BETWEEN -0.055 AND 0.099", "01000");
    expect_rows(table, "d < 1e60", "11111");
    expect_rows(table, "wide > 170141183460469231731687303715884105727", "00000");
    expect_rows(table, "d < wide", "01110");
    expect_rows(table, "wide < d", "10001");
    expect_rows(table, "d = real", "10100");
}

static void floats_have_a_total_order(void **state) {
    fixture *table = *state;
    add_column(table, "d", "double", "-inf|-0.0|0|0.1|inf|NaN|NULL");
    add_column(table, "f", "float", "-inf|-0.0|0|0.1|inf|NaN|NULL");
    add_column(table, "h", "float16", "-inf|-0.0|0|0.1|inf|NaN|NULL");
    expect_rows(table, "d = 0 AND f = -0.0 AND h = 0", "0110000");
    expect_rows(table, "d > 0", "0001110");
    expect_rows(table, "d < -0.0", "1000000");
    expect_rows(table, "d <> 0.1", "1110110");
    expect_rows(table, "d = 'NaN' AND f >= 'nan'", "0000010");
    expect_rows(table, "d > 'Infinity'", "0000010");
    expect_rows(table, "d < 'NaN'", "1111100");
    expect_rows(table, "d > 'NaN' OR d < '-inf'", "0000000");
    expect_rows(table, "f = 0.1 OR h = 0.1", "0000000");
    expect_rows(table, "f = '0.1' AND h = '0.1'", "0001000");
    expect_rows(table, "f = 0.10000000149011612", "0001000");
    expect_rows(table, "f > 0.1", "0001110");
    expect_rows(table, "h < 0.1", "1111000");
    expect_rows(table, "f < 1e300", "1111000");
    expect_rows(table, "f >= 1e-300", "0001110");
    expect_rows(table, "f = d", "1110110");
}

static void times_compare_by_value(void **state) {
    fixture *table = *state;
    add_column(table, "date", "date", "1969-12-31|1970-01-01|2024-01-02");
    add_column(table, "timestamp", "timestamp(3)",
               "1969-12-31 23:59:59.999|1970-01-01|2024-01-01 23:00");
    add_column(table, "zoned", "timestamptz(9)",
               "1969-12-31|1970-01-01 00:00:00.000000001|2024-01-02");
    add_column(table, "time", "time(6)", "00:00|12:00:00.000001|23:59:59");
    expect_rows(table, "date = DATE '1970-01-01'", "010");
    expect_rows(table, "date < timestamp '1970-01-01 00:00:01'", "110");
    expect_rows(table, "date = TIMESTAMP '1970-01-01 00:00:01'", "000");
    expect_rows(table, "timestamp > TIMESTAMP '1969-12-31 23:59:59.9985'", "111");
    expect_rows(table, "timestamp >= '1969-12-31T23:59:59.9995Z'", "011");
    expect_rows(table, "timestamp = '2024-01-02 00:00:00+01:00'", "001");
    expect_rows(table, "zoned >= '2024-01-02'", "001");
    expect_rows(table, "zoned BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'", "111");
    expect_rows(table, "time > TIME '12:00' AND time < '23:00:00'", "010");
    expect_rows(table, "date = zoned", "101");
    expect_rows(table, "timestamp < zoned", "011");
}

static void strings_compare_by_bytes(void **state) {
    fixture *table = *state;
    add_column(table, "s", "string", "|B|a|it's|é|😀|a_%\\|NULL");
    add_column(table, "b", "binary", "|B|a|it's|é|😀|a_%\\|NULL");
    expect_rows(table, "s < 'a'", "11000000");
    expect_rows(table, "s > '￮'", "00000100");
    expect_rows(table, "s IN ('', 'it''s', 'b')", "10010000");
    expect_rows(table, "s LIKE '_'", "01101100");
    expect_rows(table, "b LIKE '_'", "01100000");
    expect_rows(table, "s NOT LIKE '%'", "00000000");
    expect_rows(table, "s LIKE ''", "10000000");
    expect_rows(table, "s LIKE '%\\'", "00000010");
    expect_rows(table, "s LIKE '%Ba%'", "00000000");
    expect_rows(table, "s LIKE '_!_!%%' ESCAPE '!'", "00000010");
    expect_rows(table, "s LIKE 'éé' escape 'é'", "00001000");
    expect_rows(table, "s NOT LIKE NULL", "00000000");
    expect_rows(table, "b = x'C3a9'", "00001000");
    expect_rows(table, "s = b", "11111110");
}

static void other_types(void **state) {
    fixture *table = *state;
    add_column(table, "u", "fixed(16)", "0123456789abcdef|NULL|ffffffffffffffff")->extension =
        LS_EXTENSION_UUID;
    add_column(table, "f", "fixed(2)", "ab|ac|ba");
    add_column(table, "void", "null", "NULL|NULL|NULL");
    add_column(table, "s", "struct", "NULL|present|present");
    expect_rows(table, "u = '30313233-3435-3637-3839-616263646566'", "100");
    expect_rows(table, "u < '80000000-0000-0000-0000-000000000000'", "101");
    expect_rows(table, "f LIKE 'a%' AND f <> X'6162'", "010");
    expect_rows(table, "f NOT LIKE 'a'", "111");
    expect_rows(table, "void IS NULL AND s IS NOT NULL", "011");
    expect_rows(table, "void = 1 OR void <> 'a' OR void NOT IN (1) OR NOT void", "000");
}

static void literals_compare_with_literals(void **state) {
    fixture *table = *state;
    add_column(table, "unused", "int32", "1");
    expect_rows(table, "1 = 1.0 AND -0 = 0 AND 1e40 < 10000000000000000000000000000000000000001",
                "1");
    expect_rows(table, "'10' < '9' AND '10' > 9 AND FALSE < TRUE AND -2 < -1.5", "1");
    expect_rows(table, "DATE '2024-01-01' = TIMESTAMP '2024-01-01 01:00+01'", "1");
    expect_rows(table, "'abc' LIKE 'a%' AND 2 IN (1, 2) AND NULL IS NULL AND 1 IS NOT NULL", "1");
    expect_rows(table, "NULL = NULL OR NULL <> 1 OR 1 NOT IN (2, NULL)", "0");
}

static void like_does_not_blow_up(void **state) {
    fixture *table = *state;
    char text[2001] = {0};
    memset(text, 'a', sizeof text - 1);
    add_column(table, "s", "string", text);
    expect_rows(table, "s LIKE '%a%a_%a%a%a_a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a_b%'", "0");
}

static uint64_t evaluate_once(ls_evaluator *evaluator, const ls_filter *filter, ls_array *input) {
    uint64_t bits[1 + LS_PADDING / sizeof(uint64_t)];
    ls_error error;
    assert_int_equal(ls_evaluate(evaluator, filter->conjuncts, &input, input->length, bits, &error),
                     LAKESCAN_OK);
    return bits[0];
}

static void answers_follow_the_dictionary_and_the_filter(void **state) {
    fixture *table = *state;
    add_column(table, "s", "string", "a|b|NULL");
    add_column(table, "t", "string", "b|NULL|a");
    const ls_filter first = bind_filter(table, "s = 'a' OR s IS NULL");
    const ls_filter second = bind_filter(table, "s = 'b'");
    ls_evaluator *evaluator = ls_evaluator_create(&table->runtime);
    assert_int_equal(evaluate_once(evaluator, &first, table->encoded[0]), 5);
    assert_int_equal(evaluate_once(evaluator, &first, table->encoded[0]), 5);
    assert_int_equal(evaluate_once(evaluator, &first, table->encoded[1]), 6);
    assert_int_equal(evaluate_once(evaluator, &second, table->encoded[1]), 1);
    ls_evaluator_free(evaluator);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(logic_is_three_valued),
        FIXTURE_TEST(integers_compare_exactly),
        FIXTURE_TEST(decimals_may_exceed_their_precision),
        FIXTURE_TEST(floats_have_a_total_order),
        FIXTURE_TEST(times_compare_by_value),
        FIXTURE_TEST(strings_compare_by_bytes),
        FIXTURE_TEST(other_types),
        FIXTURE_TEST(literals_compare_with_literals),
        FIXTURE_TEST(like_does_not_blow_up),
        FIXTURE_TEST(answers_follow_the_dictionary_and_the_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
