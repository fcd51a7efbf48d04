/* The kernels for strings, against naive loops and Unicode's table of well-formed sequences. */
#include <string.h>

#include "harness.h"

KERNEL_TEST(strings_are_gathered, 3000) {
    static const size_t longests[] = {0, 1, 2, 8, 9, 16, 17, 32, 33, 64, 65, 255, 256};
    const size_t longest = longests[run->number % LS_COUNT(longests)];
    const size_t value_count = 1 + trial_below(run, run->number % 2 ? 36 : 70);
    const bool same = trial_below(run, 3) == 0;
    int32_t *offsets = trial_bytes(run, (value_count + 1) * 4);
    offsets[0] = trial_below(run, 5);
    for (size_t i = 0; i < value_count; i++) {
        offsets[i + 1] = offsets[i] + (same ? longest : trial_below(run, longest + 1));
    }
    const uint8_t *bytes = trial_unaligned(run, offsets[value_count]);
    const uint32_t *indices = trial_indices(run, run->count, value_count);
    int32_t *ends = trial_bytes(run, (run->count + 1) * 4);
    const int32_t first = ends[0] = trial_below(run, 50);
    const int64_t total =
        run->kernels->gather_offsets(offsets, value_count, longest, indices, run->count, ends);
    EXPECT(ends[0] == first && ends[run->count] == first + total);
    uint8_t *out = memset(trial_unaligned(run, first + total), '-', first);
    run->kernels->gather_bytes(offsets, bytes, value_count, longest, indices, run->count, ends,
                               out);
    EXPECT(first == 0 || out[first - 1] == '-');
    for (size_t i = 0; i < run->count; i++) {
        const int32_t *bounds = offsets + indices[i];
        EXPECT(ends[i + 1] - ends[i] == bounds[1] - bounds[0]);
        EXPECT(memcmp(out + ends[i], bytes + bounds[0], bounds[1] - bounds[0]) == 0);
    }
}

KERNEL_TEST(a_total_beyond_the_offsets_is_exact, 100) {
    const int32_t lengths[] = {1 << (20 + run->number % 10), 1 << 21};
    const int32_t bounds[] = {0, lengths[0], lengths[0] + lengths[1]};
    const int32_t *offsets = (void *)trial_copy(run, bounds, sizeof bounds);
    const uint32_t *indices = trial_indices(run, run->count, 2);
    int32_t *ends = trial_bytes(run, (run->count + 1) * 4);
    int64_t total = 0;
    for (size_t i = 0; i < run->count; i++) {
        total += lengths[indices[i]];
    }
    ends[0] = INT32_MAX - 5;
    EXPECT(run->kernels->gather_offsets(offsets, 2, LS_MAX(lengths[0], lengths[1]), indices,
                                        run->count, ends) == total);
}

/* Text, with now and then a value that is empty, long or full of zeros. */
static size_t write_prefixed(trial *run, uint8_t *page) {
    const size_t rarity = (size_t)1 << trial_below(run, 14);
    const size_t longest = 1 + trial_below(run, 70);
    size_t size = 0;
    for (size_t i = 0; i < run->count; i++) {
        const bool odd = trial_below(run, rarity) == 0;
        const uint32_t length = odd ? trial_below(run, 3) * 130 : 1 + trial_below(run, longest);
        memcpy(page + size, &length, 4);
        size += 4;
        for (size_t at = 0; at < length; at++) {
            page[size++] = odd && i % 2 ? trial_below(run, 2) : 'a' + (i + at) % 26;
        }
    }
    return size;
}

KERNEL_TEST(prefixed_values_are_split_within_every_bound, 1500) {
    static uint8_t page[1200 * 264];
    size_t size = write_prefixed(run, page);
    size = trial_below(run, 4) ? size : trial_below(run, size + 1);
    page[trial_below(run, 4 * size + 1) % sizeof page] ^= 0x41;
    const size_t room = trial_below(run, 4) ? size : trial_below(run, size + 1);
    const size_t wanted = trial_below(run, 4) ? run->count : trial_below(run, 2 * run->count + 1);
    const uint8_t *input = trial_copy(run, page, size);
    const uint8_t *after = input;
    int32_t *ends = trial_bytes(run, (wanted + 1) * 4);
    const size_t first = ends[0] = trial_below(run, 50);
    uint8_t *out = trial_unaligned(run, first + room);
    const size_t read = run->kernels->split_prefixed(&after, input + size, wanted, ends, out, room);
    size_t at = 0;
    size_t used = 0;
    size_t i = 0;
    for (; i < wanted && size - at >= 4; i++) {
        uint32_t length;
        memcpy(&length, input + at, 4);
        if (length > size - at - 4 || length > room - used) {
            break;
        }
        EXPECT(i < read && (size_t)ends[i + 1] == first + used + length);
        EXPECT(memcmp(out + first + used, input + at + 4, length) == 0);
        at += 4 + length;
        used += length;
    }
    EXPECT(read == i && after == input + at);
}

/* Two letters make near misses common. A part that runs into the padding must not count. */
KERNEL_TEST(a_part_is_found_where_it_first_stands, 3000) {
    const size_t length = run->count;
    const size_t part_length = 1 + trial_below(run, run->number % 2 ? 12 : 80);
    uint8_t *bytes = trial_unaligned(run, length);
    uint8_t part[80];
    for (size_t i = 0; i < length; i++) {
        bytes[i] &= 0x80;
    }
    for (size_t i = 0; i < part_length; i++) {
        part[i] = (uint8_t)(trial_below(run, 2) << 7);
    }
    const size_t from_end = trial_below(run, run->number % 3 ? part_length + 2 : length);
    memcpy(bytes + length - LS_MIN(from_end, length), part, part_length);
    size_t first = 0;
    while (first + part_length <= length && memcmp(bytes + first, part, part_length) != 0) {
        first++;
    }
    EXPECT(run->kernels->find(bytes, length, part, part_length) ==
           (first + part_length <= length ? first : length));
}

KERNEL_TEST(one_high_byte_is_not_ascii, 1000) {
    uint8_t *bytes = memset(trial_unaligned(run, run->count), 0x7F, run->count);
    EXPECT(run->kernels->is_ascii(bytes, run->count) && run->kernels->is_utf8(bytes, run->count));
    if (run->count) {
        bytes[trial_below(run, run->count)] = 0x80;
        EXPECT(!run->kernels->is_ascii(bytes, run->count));
    }
}

static bool is_well_formed(const uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        const uint8_t lead = bytes[at++];
        if ((lead >= 0x80 && lead < 0xC2) || lead > 0xF4) {
            return false;
        }
        uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (int left = (lead >= 0xC2) + (lead >= 0xE0) + (lead >= 0xF0); left; left--, at++) {
            if (at == length || bytes[at] < low || bytes[at] > high) {
                return false;
            }
            low = 0x80;
            high = 0xBF;
        }
    }
    return true;
}

/* Each trial is one lead byte, before every boundary of the ranges that may follow it. */
KERNEL_TEST(utf8_is_strict, 256) {
    static const uint8_t edges[] = {'a', 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC2};
    uint8_t *bytes = trial_unaligned(run, 200);
    for (size_t i = 0; i < 512; i++) {
        const uint8_t sequence[] = {run->number, edges[i % 8], edges[i / 8 % 8], edges[i / 64]};
        const size_t at = trial_below(run, 66);
        const size_t length = at + 1 + trial_below(run, i % 3 ? 134 : 4);
        memcpy((uint8_t *)memset(bytes, 'x', 200) + at, sequence, sizeof sequence);
        EXPECT(run->kernels->is_utf8(bytes, length) == is_well_formed(bytes, length));
    }
}

/* A twin that skips blocks of ASCII must not join the bytes on either side of them. */
KERNEL_TEST(ascii_does_not_fit_inside_a_sequence, 128) {
    for (size_t gap = 0; gap <= 128; gap += 16) {
        const size_t length = run->number + gap + 2;
        uint8_t *bytes = memset(trial_unaligned(run, length), 'x', length);
        bytes[run->number] = 0xC3;
        bytes[length - 1] = 0xA9;
        EXPECT(run->kernels->is_utf8(bytes, length) == (gap == 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_gathered),
        cmocka_unit_test(a_total_beyond_the_offsets_is_exact),
        cmocka_unit_test(prefixed_values_are_split_within_every_bound),
        cmocka_unit_test(a_part_is_found_where_it_first_stands),
        cmocka_unit_test(one_high_byte_is_not_ascii),
        cmocka_unit_test(utf8_is_strict),
        cmocka_unit_test(ascii_does_not_fit_inside_a_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
