/* The context's cache: one load for all, eviction in order, private failures, and forks. */
#include "testing.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exec/context_cache.h"
#include "os/thread.h"

enum { VALUE_BYTES = 10000, ROOM_FOR_THREE = 35000, THREADS = 6 };

typedef struct fixture {
    ls_pool *pool;
    ls_runtime runtime;
    atomic_int loads;
    atomic_int alive;
} fixture;

typedef struct request {
    fixture *with;
    ls_runtime runtime;
    uint64_t key;
    size_t bytes;
    bool fail;
    bool transient;
    atomic_bool started;
    atomic_bool *gate; /* the load waits for it, unless it is NULL */
    const ls_cached *got;
    ls_status status;
} request;

typedef struct value {
    fixture *with;
    uint64_t key;
} value;

static void free_value(void *state) {
    ((value *)state)->with->alive--;
    free(state);
}

static ls_cached make(fixture *with, uint64_t key, size_t bytes) {
    value *made = malloc(sizeof *made);
    *made = (value){with, key};
    with->alive++;
    return (ls_cached){made, free_value, .bytes = bytes};
}

static ls_status load(void *state, ls_cached *made, ls_error *error) {
    request *asked = state;
    asked->with->loads++;
    asked->started = true;
    while (asked->gate && !*asked->gate) {
        ls_thread_yield();
    }
    *made = make(asked->with, asked->key, asked->bytes ? asked->bytes : VALUE_BYTES);
    made->transient = asked->transient;
    return asked->fail ? LS_CORRUPT(error, "no") : LAKESCAN_OK;
}

static void *get(void *state) {
    request *asked = state;
    ls_error error;
    asked->status =
        ls_context_cache_get(&asked->runtime, asked->key, load, asked, &asked->got, &error);
    return NULL;
}

static const ls_cached *hold(fixture *with, uint64_t key) {
    request asked = {with, with->runtime, .key = key};
    get(&asked);
    assert_int_equal(asked.status, LAKESCAN_OK);
    assert_int_equal(((value *)asked.got->value)->key, key);
    return asked.got;
}

static bool has(fixture *with, uint64_t key) {
    const ls_cached *found = ls_context_cache_find(&with->runtime, key);
    ls_cached_release(found);
    return found != NULL;
}

static int set_up(void **state) {
    fixture *with = *state = calloc(1, sizeof *with);
    with->pool = ls_pool_create(1 << 20, 0);
    with->runtime.context_cache = ls_context_cache_create(with->pool, ROOM_FOR_THREE);
    return 0;
}

static int tear_down(void **state) {
    fixture *with = *state;
    ls_context_cache_free(with->runtime.context_cache);
    const bool clean = with->alive == 0 && ls_pool_charged_exactly(with->pool) == 0;
    ls_pool_release(with->pool);
    free(with);
    return clean ? 0 : -1;
}

static void the_least_recently_used_goes_first(void **state) {
    fixture *with = *state;
    static const uint64_t USES[] = {1, 2, 3, 1, 4};
    for (size_t i = 0; i < LS_COUNT(USES); i++) {
        ls_cached_release(hold(with, USES[i]));
    }
    assert_int_equal(with->loads, 4);
    assert_in_range(ls_pool_charged_exactly(with->pool), 3 * VALUE_BYTES, ROOM_FOR_THREE);
    assert_false(has(with, 2));
    assert_in_range(ls_context_cache_evict(&with->runtime, 1), VALUE_BYTES, 2 * VALUE_BYTES - 1);
    assert_false(has(with, 3));
    assert_true(has(with, 1) && has(with, 4));
}

static void what_is_in_use_stays(void **state) {
    fixture *with = *state;
    const ls_cached *held[500];
    for (size_t i = 0; i < LS_COUNT(held); i++) {
        held[i] = hold(with, i);
    }
    assert_int_equal(ls_context_cache_evict(&with->runtime, INT64_MAX), 0);
    for (size_t i = 0; i < LS_COUNT(held); i++) {
        assert_true(has(with, i));
        ls_cached_release(held[i]);
    }
    assert_int_equal(with->alive, 3);
}

static void large_and_transient_values_go_after_their_last_use(void **state) {
    fixture *with = *state;
    request asked[] = {{with, with->runtime, 2, .bytes = ROOM_FOR_THREE + 1},
                       {with, with->runtime, 3, .transient = true}};
    ls_cached_release(hold(with, 1));
    for (size_t i = 0; i < LS_COUNT(asked); i++) {
        get(&asked[i]);
        assert_true(has(with, asked[i].key));
        ls_cached_release(asked[i].got);
        assert_false(has(with, asked[i].key));
    }
    assert_true(has(with, 1));
}

static void replaced_and_forgotten_values_stay_with_their_holders(void **state) {
    fixture *with = *state;
    const ls_cached *old = hold(with, 1);
    const ls_cached *put = ls_context_cache_put(&with->runtime, 1, make(with, 1, 5));
    const ls_cached *found = hold(with, 1);
    assert_ptr_equal(found, put);
    ls_cached_forget(old);
    assert_true(has(with, 1));
    ls_cached_forget(put);
    assert_false(has(with, 1));
    assert_int_equal(with->alive, 2);
    ls_cached_release(old);
    ls_cached_release(put);
    ls_cached_release(found);
    assert_int_equal(with->alive, 0);
}

static void race(fixture *with, bool first_fails) {
    atomic_bool gate = false;
    request asked[THREADS];
    ls_thread threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        asked[i] = (request){with, with->runtime, 7, .fail = first_fails && i == 0, .gate = &gate};
        assert_true(ls_thread_start(&threads[i], get, &asked[i]));
        while (!asked[0].started) {
            ls_thread_yield();
        }
    }
    assert_false(has(with, 7));
    gate = true;
    for (size_t i = 0; i < THREADS; i++) {
        ls_thread_join(threads[i]);
        assert_int_equal(asked[i].status, asked[i].fail ? LAKESCAN_CORRUPT : LAKESCAN_OK);
        ls_cached_release(asked[i].got);
    }
    assert_int_equal(with->loads, first_fails ? 2 : 1);
}

static void many_threads_load_once(void **state) {
    race(*state, false);
}

static void a_failure_is_given_to_nobody_else(void **state) {
    race(*state, true);
}

static void a_waiter_can_be_cancelled_and_a_child_does_not_wait(void **state) {
    fixture *with = *state;
    const ls_cached *held = hold(with, 1);
    atomic_bool gate = false;
    atomic_bool cancelled = false;
    request asked[] = {{with, with->runtime, 7, .gate = &gate}, {with, with->runtime, .key = 7}};
    ls_thread threads[2];
    asked[1].runtime.cancelled = &cancelled;
    assert_true(ls_thread_start(&threads[0], get, &asked[0]));
    while (!asked[0].started) {
        ls_thread_yield();
    }
    assert_true(ls_thread_start(&threads[1], get, &asked[1]));
    const pid_t child = fork();
    if (child == 0) {
        ls_cached_forget(held);
        ls_cached_release(held);
        _exit(with->alive == 1 ? 0 : 1);
    }
    int outcome = -1;
    waitpid(child, &outcome, 0);
    assert_int_equal(outcome, 0);
    cancelled = true;
    ls_thread_join(threads[1]);
    assert_int_equal(asked[1].status, LAKESCAN_CANCELLED);
    gate = true;
    ls_thread_join(threads[0]);
    assert_int_equal(asked[0].status, LAKESCAN_OK);
    ls_cached_release(asked[0].got);
    ls_cached_release(held);
}

static void without_a_cache_values_are_private(void **state) {
    (void)state;
    fixture with = {0};
    const ls_cached *held[] = {hold(&with, 1), hold(&with, 1),
                               ls_context_cache_put(&with.runtime, 1, make(&with, 1, 5))};
    assert_false(has(&with, 1));
    assert_int_equal(with.alive, 3);
    for (size_t i = 0; i < LS_COUNT(held); i++) {
        ls_cached_release(held[i]);
    }
    assert_int_equal(with.alive, 0);
}

#define WITH_CACHE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_CACHE(the_least_recently_used_goes_first),
        WITH_CACHE(what_is_in_use_stays),
        WITH_CACHE(large_and_transient_values_go_after_their_last_use),
        WITH_CACHE(replaced_and_forgotten_values_stay_with_their_holders),
        WITH_CACHE(many_threads_load_once),
        WITH_CACHE(a_failure_is_given_to_nobody_else),
        WITH_CACHE(a_waiter_can_be_cancelled_and_a_child_does_not_wait),
        cmocka_unit_test(without_a_cache_values_are_private),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
