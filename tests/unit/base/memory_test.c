#include <string.h>

#include "base/memory.h"
#include "testing.h"

enum { SLOTS = 48, TURNS = 600 };

static void fill(ls_buffer *buffer, size_t slot) {
    memset(buffer->data, (int)slot + 1, buffer->capacity + LS_PADDING);
}

static void expect_filled(const ls_buffer *buffer, size_t slot) {
    assert_int_equal(buffer->data[0], slot + 1);
    assert_true(memcmp(buffer->data, buffer->data + 1, buffer->capacity + LS_PADDING - 1) == 0);
}

/* A pool that keeps little frees pieces of its slabs right beside those in use. */
static void a_buffer_is_untouched_by_what_happens_to_others(void **state) {
    (void)state;
    ls_account account = {.pool = ls_pool_create(1 << 30, 1 << 20)};
    ls_buffer *buffers[SLOTS] = {0};
    ls_error error;
    uint64_t seed = 1;
    for (size_t turn = 0; turn < TURNS; turn++) {
        const size_t slot = random_below(&seed, SLOTS);
        const size_t size = random_below(&seed, (size_t)4096 << random_below(&seed, 11));
        if (buffers[slot]) {
            expect_filled(buffers[slot], slot);
        }
        ls_buffer_drop(&buffers[slot]);
        assert_int_equal(ls_buffer_create(&account, size, &buffers[slot], &error), LAKESCAN_OK);
        assert_true(buffers[slot]->capacity >= size);
        assert_int_equal((uintptr_t)buffers[slot]->data % 64, 0);
        fill(buffers[slot], slot);
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        ls_buffer_leave_budget(buffers[slot]); /* as on export, after which they keep the pool */
    }
    ls_pool_release(account.pool);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        expect_filled(buffers[slot], slot);
        ls_buffer_release(buffers[slot]);
    }
    assert_int_equal(ls_gauge_sum(&account.held), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_untouched_by_what_happens_to_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
