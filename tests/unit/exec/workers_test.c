/* The thread pool: every turn runs once, failures are orderly, and tasks can be waited for. */
#include "testing.h"

#include <stdatomic.h>

#include "exec/workers.h"

enum { OUTER = 12, INNER = 50 };

typedef struct tally {
    ls_workers *workers;
    atomic_int runs[OUTER * INNER];
    atomic_bool done;
} tally;

static ls_status inner_turn(void *state, size_t index, ls_error *error) {
    (void)error;
    ((atomic_int *)state)[index]++;
    return LAKESCAN_OK;
}

static ls_status outer_turn(void *state, size_t index, ls_error *error) {
    tally *count = state;
    return ls_workers_loop(count->workers, INNER, inner_turn, count->runs + index * INNER, error);
}

static void nested_loops_run_each_turn_once(void **state) {
    (void)state;
    for (size_t threads = 0; threads < 5; threads++) {
        tally count = {.workers = threads ? ls_workers_create(threads) : NULL};
        ls_error error;
        assert_int_equal(ls_workers_loop(count.workers, OUTER, outer_turn, &count, &error),
                         LAKESCAN_OK);
        for (size_t i = 0; i < LS_COUNT(count.runs); i++) {
            assert_int_equal(count.runs[i], 1);
        }
        ls_workers_free(count.workers);
    }
}

static ls_status failing_turn(void *state, size_t index, ls_error *error) {
    (void)state;
    return index < 7 ? LAKESCAN_OK : LS_CORRUPT(error, "turn %zu", index);
}

static void the_earliest_failure_is_reported(void **state) {
    (void)state;
    ls_workers *workers = ls_workers_create(3);
    for (int round = 0; round < 200; round++) {
        ls_error error;
        assert_int_equal(ls_workers_loop(workers, 40, failing_turn, NULL, &error),
                         LAKESCAN_CORRUPT);
        assert_string_equal(error.message, "turn 7");
    }
    ls_workers_free(workers);
}

static void finish(void *state) {
    tally *count = state;
    ls_workers *workers = count->workers;
    count->runs[0]++;
    count->done = true;
    ls_workers_notify(workers);
}

static void a_task_is_either_withdrawn_or_run(void **state) {
    (void)state;
    ls_workers *workers = ls_workers_create(1);
    for (int round = 0; round < 200; round++) {
        tally count = {.workers = workers};
        ls_task task = {finish, &count, NULL};
        ls_workers_submit(workers, &task);
        const bool withdrawn = round % 2 && ls_workers_withdraw(workers, &task);
        for (uint64_t epoch; epoch = ls_workers_epoch(workers), !withdrawn && !count.done;) {
            ls_workers_wait(workers, epoch);
        }
        assert_int_equal(count.runs[0], !withdrawn);
    }
    ls_workers_free(workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nested_loops_run_each_turn_once),
                                       cmocka_unit_test(the_earliest_failure_is_reported),
                                       cmocka_unit_test(a_task_is_either_withdrawn_or_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
