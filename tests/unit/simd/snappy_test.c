/* The Snappy decoders against libsnappy: they must accept the same blocks, with the same output. */
#include <string.h>

#include <snappy-c.h>

#include "harness.h"

enum { MOST = 1 << 18, HEADER = 3 };

/* The elements follow a length that is always written in HEADER bytes. */
static uint8_t block[2 * MOST];
static uint8_t *const elements = block + HEADER;

static bool compare_decoders(trial *run, size_t length, size_t size) {
    static char expected[MOST];
    size_t room = sizeof expected;
    block[0] = size | 0x80;
    block[1] = size >> 7 | 0x80;
    block[2] = size >> 14;
    const bool valid =
        snappy_uncompress((const char *)block, HEADER + length, expected, &room) == SNAPPY_OK;
    uint8_t *out = trial_bytes(run, size);
    EXPECT(run->kernels->snappy_decode(trial_copy(run, elements, length), length, out, size) ==
           valid);
    EXPECT(!valid || memcmp(out, expected, size) == 0);
    return valid;
}

static void compare_whole_and_damaged(trial *run, size_t length, size_t size) {
    EXPECT(compare_decoders(run, length, size));
    EXPECT(!compare_decoders(run, length, size + 1));
    if (length) {
        EXPECT(!compare_decoders(run, length, trial_below(run, size)));
        EXPECT(!compare_decoders(run, trial_below(run, length), size));
        for (int i = 0; i < 4; i++) {
            uint8_t *byte = elements + trial_below(run, length);
            const uint8_t original = *byte;
            *byte = i ? random_next(&run->seed) : 0;
            compare_decoders(run, length, size);
            *byte = original;
        }
    }
}

KERNEL_TEST(compressed_integers_are_decoded, 300) {
    static uint64_t values[MOST / 16];
    const size_t count = run->count * (run->number % 10 ? 1 : 12);
    const size_t spread = (size_t)2 << trial_below(run, 40);
    for (size_t i = 0; i < count; i++) {
        values[i] = (i && run->number % 2 ? values[i - 1] : 0) + trial_below(run, spread);
    }
    size_t length = sizeof block - HEADER;
    snappy_compress((const char *)values, count * 8, (char *)elements, &length);
    const size_t header = 1 + (count * 8 >= 1 << 7) + (count * 8 >= 1 << 14);
    memmove(elements, elements + header, length - header);
    compare_whole_and_damaged(run, length - header, count * 8);
}

static uint8_t *write_tag(uint8_t *at, size_t tag, uint32_t trailer, size_t trailer_length) {
    *at = tag;
    memcpy(at + 1, &trailer, trailer_length);
    return at + 1 + trailer_length;
}

/* Every form of element, also those that libsnappy never writes. */
KERNEL_TEST(made_up_elements_are_decoded, 800) {
    const size_t longest = (size_t)8 << trial_below(run, 4);
    const size_t farthest = (size_t)1 << trial_below(run, 20);
    const size_t rarity = (size_t)1 << trial_below(run, 12);
    uint8_t *at = elements;
    size_t size = 0;
    for (size_t i = 0; i < run->count * 4 && size < MOST / 2; i++) {
        const bool rare = trial_below(run, rarity) == 0;
        const size_t length = 1 + trial_below(run, trial_below(run, 40) ? longest : 64);
        if (size == 0 || trial_below(run, 3) == 0) {
            const size_t extra = rare || length > 60 ? 1 + trial_below(run, 4) : 0;
            at = write_tag(at, (extra ? 59 + extra : length - 1) << 2, length - 1, extra);
            for (size_t byte = 0; byte < length; byte++) {
                *at++ = random_next(&run->seed);
            }
        } else {
            const size_t offset = 1 + trial_below(run, LS_MIN(size, farthest));
            if (rare || offset > 0xFFFF) {
                at = write_tag(at, (length - 1) << 2 | 3, offset, 4);
            } else if (length >= 4 && length < 12 && offset < 2048) {
                at = write_tag(at, offset >> 8 << 5 | (length - 4) << 2 | 1, offset, 1);
            } else {
                at = write_tag(at, (length - 1) << 2 | 2, offset, 2);
            }
        }
        size += length;
    }
    compare_whole_and_damaged(run, at - elements, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_integers_are_decoded),
        cmocka_unit_test(made_up_elements_are_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
