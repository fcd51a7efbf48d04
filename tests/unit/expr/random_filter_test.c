/* Random filters on random tables, against a naive three-valued evaluator. It never looks at a
 * value: all come from ladders that are written in ascending order, and it compares their rungs. */
#include "fixture.h"

enum { NO = 0, UNKNOWN = 1, YES = 2, NULL_RUNG = -1 };

/* Doubles hold each exactly. "-0" shares the rung of "0". */
static const char *const NUMBERS[] = {
    "-inf", "-4294967296", "-129", "-128", "-2.5", "-2",    "-1",         "0",   "0.25",
    "1",    "2",           "2.5",  "3",    "5",    "7",     "9",          "11",  "13",
    "127",  "128",         "255",  "256",  "2048", "65536", "4294967296", "inf", "NaN"};
static const char *const STRINGS[] = {
    "",   "a", "aa", "aaaaaaaa",   "aaaaaaaaa", "aaaaaaaab", "aaaaaaab", "aab", "ab", "abab",
    "aé", "b", "ba", "baaaaaaaab", "bab",       "é",         "éa",       "éé",  "😀"};

typedef struct column_kind {
    const char *name; /* of the column */
    const char *type; /* of its values */
    int lowest;       /* the first rung that it can hold */
    int highest;      /* the last */
    bool whole;       /* it holds no fractions */
} column_kind;

enum { FIRST_REAL = 5, FIRST_STRING = 8, COLUMNS = 10 };

static const column_kind KINDS[COLUMNS] = {
    {"i8", "int8", 3, 18, true},
    {"u16", "uint16", 7, 22, true},
    {"i32", "int32", 2, 23, true},
    {"i64", "int64", 1, 24, true},
    {"dec", "decimal(12,2)", 1, 24, false},
    {"h", "float16", 2, 22, false},
    {"f", "float", 0, 26, false},
    {"d", "double", 0, 26, false},
    {"s", "string", 0, 18, false},
    {"t", "string", 0, 18, false},
};

typedef struct trial {
    fixture *table;                /* the rows */
    uint64_t seed;                 /* of every choice */
    int rungs[COLUMNS][MOST_ROWS]; /* each cell's, or NULL_RUNG */
    ls_text text;                  /* the filter so far */
} trial;

static int pick(trial *test, int bound) {
    return (int)random_below(&test->seed, (uint64_t)bound);
}

static const char *text_of(int column, int rung) {
    return column >= FIRST_STRING ? STRINGS[rung] : NUMBERS[rung];
}

/* Narrow spans are common, so that bounds often decide. */
static void fill_column(trial *test, int column, size_t rows) {
    const column_kind *kind = &KINDS[column];
    const int low = kind->lowest + pick(test, kind->highest - kind->lowest + 1);
    const int span = 1 + pick(test, pick(test, 2) ? 3 : 30);
    const int nulls = pick(test, 2) ? 0 : pick(test, 9);
    const char *cells[MOST_ROWS];
    for (size_t row = 0; row < rows; row++) {
        int rung = low + pick(test, LS_MIN(span, kind->highest - low + 1));
        rung += kind->whole && strchr(NUMBERS[rung], '.');
        const bool null = pick(test, 8) < nulls;
        test->rungs[column][row] = null ? NULL_RUNG : rung;
        cells[row] = null ? NULL : text_of(column, rung);
        if (cells[row] && strcmp(cells[row], "0") == 0 && pick(test, 2)) {
            cells[row] = "-0";
        }
    }
    add_cells(test->table, kind->name, kind->type, cells, rows);
}

static int write_literal(trial *test, int column) {
    if (pick(test, 40) == 0) {
        ls_text_add(&test->text, "NULL");
        return NULL_RUNG;
    }
    const bool finite = column <= FIRST_REAL;
    const int rung = column >= FIRST_STRING ? pick(test, LS_COUNT(STRINGS))
                                            : finite + pick(test, LS_COUNT(NUMBERS) - 3 * finite);
    const char *text = text_of(column, rung);
    ls_text_format(&test->text, column >= FIRST_STRING || strpbrk(text, "nN") ? "'%s'" : "%s",
                   text);
    return rung;
}

static const char *const COMPARATORS[] = {"=", "<>", "<", "<=", ">", ">="};
enum { EQUAL = 0, AT_MOST = 3, AT_LEAST = 5 };

static int compare(int left, int comparator, int right) {
    const bool results[] = {left == right, left != right,  (left < right),
                            left <= right, (left > right), left >= right};
    return left == NULL_RUNG || right == NULL_RUNG ? UNKNOWN : results[comparator] ? YES : NO;
}

static bool naive_like(const char *text, const char *pattern) {
    if (!*pattern || (!*text && *pattern != '%')) {
        return !*pattern && !*text;
    }
    const char *next = text + (*text != '\0');
    while ((*next & 0xC0) == 0x80) {
        next++;
    }
    if (*pattern == '%') {
        return naive_like(text, pattern + 1) || (*text && naive_like(next, pattern));
    }
    return *pattern == '_' ? naive_like(next, pattern + 1)
                           : *text == *pattern && naive_like(text + 1, pattern + 1);
}

#define EACH_ROW(test) for (size_t row = 0; row < (test)->table->rows; row++)

static void write_like(trial *test, const int *cells, int *truth) {
    static const char *const PARTS[] = {"%", "%", "%", "_", "a", "a", "b", "é", "aaaaaaaa"};
    ls_text pattern = {0};
    for (int parts = pick(test, 6); parts > 0; parts--) {
        ls_text_add(&pattern, PARTS[pick(test, LS_COUNT(PARTS))]);
    }
    ls_text_format(&test->text, " LIKE '%s'", ls_text_string(&pattern));
    EACH_ROW(test) {
        truth[row] = cells[row] == NULL_RUNG
                         ? UNKNOWN
                         : YES * naive_like(STRINGS[cells[row]], ls_text_string(&pattern));
    }
    ls_text_free(&pattern);
}

static void write_list(trial *test, int column, int *truth) {
    ls_text_add(&test->text, " IN (");
    for (int left = 1 + pick(test, pick(test, 2) ? 4 : 30); left > 0; left--) {
        const int rung = write_literal(test, column);
        ls_text_add(&test->text, left > 1 ? ", " : ")");
        EACH_ROW(test) {
            truth[row] = LS_MAX(truth[row], compare(test->rungs[column][row], EQUAL, rung));
        }
    }
}

static void write_between(trial *test, int column, int *truth) {
    ls_text_add(&test->text, " BETWEEN ");
    const int low = write_literal(test, column);
    ls_text_add(&test->text, " AND ");
    const int high = write_literal(test, column);
    EACH_ROW(test) {
        const int cell = test->rungs[column][row];
        truth[row] = LS_MIN(compare(cell, AT_LEAST, low), compare(cell, AT_MOST, high));
    }
}

static void write_comparison(trial *test, int column, int *truth) {
    const int comparator = pick(test, LS_COUNT(COMPARATORS));
    const int other = column < FIRST_STRING ? pick(test, FIRST_STRING) : FIRST_STRING;
    const bool paired = pick(test, 4) == 0;
    ls_text_format(&test->text, " %s %s", COMPARATORS[comparator], paired ? KINDS[other].name : "");
    const int rung = paired ? NULL_RUNG : write_literal(test, column);
    EACH_ROW(test) {
        truth[row] =
            compare(test->rungs[column][row], comparator, paired ? test->rungs[other][row] : rung);
    }
}

static void write_predicate(trial *test, int column, int *truth) {
    const int choice = pick(test, column >= FIRST_STRING ? 13 : 8);
    ls_text_add(&test->text, KINDS[column].name);
    if (choice == 0) {
        ls_text_add(&test->text, " IS NULL");
        EACH_ROW(test) {
            truth[row] = YES * (test->rungs[column][row] == NULL_RUNG);
        }
    } else if (choice == 1) {
        write_between(test, column, truth);
    } else if (choice < 4) {
        write_list(test, column, truth);
    } else if (choice < 8) {
        write_comparison(test, column, truth);
    } else {
        write_like(test, test->rungs[column], truth);
    }
}

/* `truth` starts as all NO. Most predicates stay on one column, so that ranges merge. */
static void write_condition(trial *test, int depth, int column, int *truth) {
    const int choice = depth == 0 ? 0 : pick(test, 7);
    if (choice < 2) {
        write_predicate(test, pick(test, 4) ? column : pick(test, COLUMNS), truth);
        return;
    }
    static const char *const CLOSINGS[] = {")", ") IS NOT TRUE", ") IS FALSE", " AND ", " OR "};
    int other[MOST_ROWS] = {NO};
    ls_text_add(&test->text, choice == 2 ? "(NOT (" : choice < 5 ? "((" : "(");
    write_condition(test, depth - 1, column, truth);
    ls_text_add(&test->text, CLOSINGS[choice - 2]);
    if (choice >= 5) {
        write_condition(test, depth - 1, column, other);
    }
    ls_text_add(&test->text, ")");
    EACH_ROW(test) {
        const int results[] = {YES - truth[row], YES * (truth[row] != YES),
                               YES * (truth[row] == NO), LS_MIN(truth[row], other[row]),
                               LS_MAX(truth[row], other[row])};
        truth[row] = results[choice - 2];
    }
}

/* Like a Bloom filter, it goes by a float's bits. */
static bool holds(const void *state, ls_value value) {
    const ls_array *dictionary = state;
    const ls_domain domain = ls_type_domain(dictionary->type);
    for (size_t i = 0; i < dictionary->length; i++) {
        const ls_value entry = ls_array_value(dictionary, i);
        if (ls_value_compare(domain, entry, value) == 0 &&
            (domain != LS_DOMAIN_REAL || !signbit(entry.real) == !signbit(value.real))) {
            return true;
        }
    }
    return false;
}

/* True bounds, with some of the knowledge left out. */
static ls_bounds make_bounds(trial *test, size_t column) {
    ls_bounds bounds = {.maybe_null = pick(test, 8) == 0, .maybe_nan = pick(test, 8) == 0};
    int lowest = INT32_MAX;
    int highest = NULL_RUNG;
    EACH_ROW(test) {
        const int rung = test->rungs[column][row];
        if (rung == NULL_RUNG) {
            bounds.maybe_null = true;
        } else if (rung == LS_COUNT(NUMBERS) - 1) {
            bounds.maybe_nan = true;
        } else {
            const ls_value value = ls_array_value(test->table->plain[column], row);
            bounds.min = rung < lowest ? value : bounds.min;
            bounds.max = rung > highest ? value : bounds.max;
            lowest = LS_MIN(lowest, rung);
            highest = LS_MAX(highest, rung);
        }
    }
    bounds.maybe_value = highest != NULL_RUNG || pick(test, 4) == 0;
    bounds.has_min = highest != NULL_RUNG && pick(test, 5);
    bounds.has_max = highest != NULL_RUNG && pick(test, 5);
    if (bounds.has_min && column >= FIRST_STRING && pick(test, 2)) {
        bounds.min.bytes.length = (size_t)pick(test, (int)bounds.min.bytes.length + 1);
    }
    const ls_array *dictionary = test->table->encoded[column]->dictionary;
    bounds.dictionary = pick(test, 4) ? NULL : dictionary;
    bounds.may_contain = pick(test, 3) ? NULL : holds;
    bounds.state = dictionary;
    return bounds;
}

static ls_verdict check_one_filter(trial *test) {
    int truth[MOST_ROWS] = {NO};
    char expected[MOST_ROWS + 1] = {0};
    ls_text_clear(&test->text);
    const int depth = pick(test, 4);
    write_condition(test, depth, pick(test, COLUMNS), truth);
    EACH_ROW(test) {
        expected[row] = truth[row] == YES ? '1' : '0';
    }
    const char *text = ls_text_string(&test->text);
    expect_rows(test->table, text, expected);

    const ls_filter filter = bind_filter(test->table, text);
    ls_bounds bounds[COLUMNS];
    for (size_t slot = 0; slot < filter.column_count; slot++) {
        bounds[slot] = make_bounds(test, column_of_slot(test->table, &filter, slot));
    }
    const ls_verdict verdict = ls_filter_evaluate_bounds(&filter, bounds);
    if (verdict != LS_SOME_ROWS && strchr(expected, verdict == LS_NO_ROW ? '1' : '0')) {
        fail_msg("verdict %d for the rows %s of %s", verdict, expected, text);
    }
    return verdict;
}

static void rows_are_right_and_verdicts_sound(void **state) {
    trial test = {.table = *state, .seed = 1};
    int verdicts[3] = {0};
    for (int round = 0; round < 300; round++) {
        const size_t rows = 1 + (size_t)pick(&test, round % 4 ? 12 : MOST_ROWS);
        fixture_clear(test.table);
        for (int column = 0; column < COLUMNS; column++) {
            fill_column(&test, column, rows);
        }
        for (int i = 0; i < 40; i++) {
            verdicts[check_one_filter(&test)]++;
        }
    }
    ls_text_free(&test.text);
    assert_true(verdicts[LS_NO_ROW] > 1000 && verdicts[LS_EVERY_ROW] > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(rows_are_right_and_verdicts_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
