/* The thread pool: every turn runs once, failures are orderly, and jobs can be waited for. */
#include "testing.h"

#include <stdatomic.h>

#include "exec/workers.h"
#include "os/thread.h"

enum { OUTER = 12, INNER = 50 };

typedef struct tally {
    ls_workers *workers;
    atomic_int runs[OUTER * INNER];
    ls_event done;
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
        tally count = {.workers = threads ? ls_workers_create(threads, 4) : NULL};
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
    ls_workers *workers = ls_workers_create(3, 4);
    for (int round = 0; round < 200; round++) {
        ls_error error;
        assert_int_equal(ls_workers_loop(workers, 40, failing_turn, NULL, &error),
                         LAKESCAN_CORRUPT);
        assert_string_equal(error.message, "turn 7");
    }
    ls_workers_free(workers);
}

static bool count_step(void *state) {
    tally *count = state;
    const int steps = ++count->runs[0];
    if (steps == INNER) {
        ls_workers_signal(count->workers, &count->done);
    }
    return true;
}

static void a_job_steps_until_it_is_cancelled(void **state) {
    (void)state;
    ls_workers *workers = ls_workers_create(3, 4);
    for (int round = 0; round < 200; round++) {
        tally count = {.workers = workers};
        ls_job job = {count_step, &count, .next = NULL};
        ls_workers_submit(workers, &job);
        ls_workers_submit(workers, &job);
        if (round % 2) {
            ls_workers_wait(workers, &count.done, 0, false);
            assert_true(count.runs[0] >= INNER);
        }
        ls_workers_cancel(workers, &job);
        const int steps = count.runs[0];
        ls_error error;
        assert_int_equal(ls_workers_loop(workers, INNER, inner_turn, count.runs + 1, &error),
                         LAKESCAN_OK);
        assert_int_equal(count.runs[0], steps);
    }
    ls_workers_free(workers);
}

/* Each turn ends only once both have begun, so one thread cannot do them alone. */
static ls_status meet(void *state, size_t index, ls_error *error) {
    (void)index, (void)error;
    atomic_int *arrived = state;
    for (++*arrived; *arrived < 2;) {
        ls_thread_yield();
    }
    return LAKESCAN_OK;
}

static void *wait_until_done(void *state) {
    tally *count = state;
    ls_workers_wait(count->workers, &count->done, 0, false);
    return NULL;
}

static void a_thread_that_waits_takes_turns(void **state) {
    (void)state;
    tally count = {.workers = ls_workers_create(0, 4)};
    ls_thread waiter;
    ls_error error;
    assert_true(ls_thread_start(&waiter, wait_until_done, &count));
    assert_int_equal(ls_workers_loop(count.workers, 2, meet, count.runs, &error), LAKESCAN_OK);
    ls_workers_signal(count.workers, &count.done);
    ls_thread_join(waiter);
    ls_workers_free(count.workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nested_loops_run_each_turn_once),
                                       cmocka_unit_test(the_earliest_failure_is_reported),
                                       cmocka_unit_test(a_job_steps_until_it_is_cancelled),
                                       cmocka_unit_test(a_thread_that_waits_takes_turns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
