/* Times every kernel on a batch that fits the cache. Prints plain C's nanoseconds for each value,
 * and how many times faster each twin is; a dash means that a level has no twin of its own.
 *
 *     kernel_bench [FILE...]
 *
 * Snappy is timed against libsnappy, on made-up pages and on the start of each FILE. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <snappy-c.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "simd/kernels.h"
#include "testing.h"

enum { COUNT = 32768, RUN = 504, SIZE = 1 << 21, PAGE = 1 << 20, LEVELS = 3, ROUNDS = 100 };

typedef struct bench {
    ls_kernels levels[LEVELS]; /* plain C, then the twins */
    uint64_t seed;             /* of all input */
    uint8_t *random;           /* SIZE random bytes */
    uint8_t *text;             /* what a benchmark makes for itself */
    void *out;                 /* SIZE bytes */
    uint64_t *mask;            /* COUNT bits */
    uint32_t *indices;         /* COUNT of them */
    int32_t *offsets;          /* of a dictionary in `random` */
    int32_t *out_offsets;      /* COUNT + 1 of them */
} bench;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void keep_best(double *best, double start) {
    const double elapsed = now() - start;
    *best = *best > 0 ? LS_MIN(*best, elapsed) : elapsed;
}

static void report(const char *name, size_t parameter, const double *best, const bool *own) {
    printf("%-32s %7zu %8.3f", name, parameter, best[0] / COUNT);
    for (int level = 1; level < LEVELS; level++) {
        printf(own[level] ? " %7.2fx" : "        -", best[0] / best[level]);
    }
    printf("\n");
}

/* Times `statement`, which calls `kernels->kernel`. The levels take turns, to share any noise. */
#define TIME_STATEMENT(kernel, parameter, statement)                                               \
    do {                                                                                           \
        double best[LEVELS] = {0};                                                                 \
        bool own[LEVELS] = {0};                                                                    \
        for (int turn = 0; turn < ROUNDS * LEVELS; turn++) {                                       \
            const ls_kernels *kernels = &with->levels[turn % LEVELS];                              \
            own[turn % LEVELS] = turn % LEVELS && kernels->kernel != kernels[-1].kernel;           \
            const double start = now();                                                            \
            statement;                                                                             \
            keep_best(&best[turn % LEVELS], start);                                                \
        }                                                                                          \
        report(#kernel, parameter, best, own);                                                     \
    } while (0)

#define TIME(kernel, parameter, ...) TIME_STATEMENT(kernel, parameter, kernels->kernel(__VA_ARGS__))

/* In calls as short as Parquet's bit-packed runs. */
#define TIME_RUNS(kernel, parameter, ...)                                                          \
    TIME_STATEMENT(                                                                                \
        kernel, parameter,                                                                         \
        for (int run = 0; run < COUNT / RUN; run++) { kernels->kernel(__VA_ARGS__); })

static void make_mask(bench *with, size_t percent) {
    memset(with->mask, 0, COUNT / 8);
    for (size_t i = 0; i < COUNT; i++) {
        with->mask[i / 64] |= (uint64_t)(random_below(&with->seed, 100) < percent) << i % 64;
    }
}

static void make_indices(bench *with, size_t bound) {
    for (size_t i = 0; i < COUNT; i++) {
        with->indices[i] = random_below(&with->seed, bound);
    }
}

static void time_masked(bench *with, size_t percent) {
    const uint64_t *bits = (const void *)with->random;
    make_mask(with, percent);
    printf("With %zu%% of the mask set:\n", percent);
    TIME(compact_bits, percent, bits, with->mask, COUNT, with->out);
    TIME(narrow_bits, percent, memcpy(with->out, with->mask, COUNT / 8), COUNT, bits);
    TIME(list_bits, percent, with->mask, COUNT, with->out);
    TIME(rank_bits, percent, bits, with->mask, COUNT, with->out);
    for (int width = 0; width < LS_WIDTHS; width++) {
        TIME(compact[width], 1 << width, bits, with->mask, COUNT, with->out);
        TIME(expand[width], 1 << width, bits, with->mask, COUNT, bits, with->out);
    }
}

static void time_unpacking(bench *with) {
    static const int bit_widths[] = {3, 12, 20, 30};
    printf("Unpacking, by width:\n");
    TIME_RUNS(unpack8, 2, with->random, 2, RUN, with->out);
    for (size_t i = 0; i < LS_COUNT(bit_widths); i++) {
        TIME_RUNS(unpack32, bit_widths[i], with->random, bit_widths[i], RUN, with->out);
    }
    TIME_RUNS(unpack64, 20, with->random, 20, RUN, with->out);
    TIME_RUNS(unpack64, 50, with->random, 50, RUN, with->out);
    TIME_RUNS(running_sum32, 32, with->out, RUN, 1, 2);
    TIME_RUNS(running_sum64, 64, with->out, RUN, 1, 2);
    TIME_RUNS(largest32, 32, with->out, RUN);
    TIME(interleave, 32, with->random, COUNT, 4, COUNT, with->out);
    TIME(interleave, 64, with->random, COUNT, 8, COUNT, with->out);
    TIME(widen32, 32, with->random, COUNT, with->out);
    TIME(widen64, 64, with->random, COUNT, with->out);
    TIME(widen_big_endian, 56, with->random, 7, COUNT, with->out);
}

static void time_comparing(bench *with) {
    printf("Comparing, by width:\n");
    TIME(count_bits, 0, with->mask, COUNT);
    TIME(bytes_at_least, 1, with->random, COUNT, 100, with->out);
    for (int width = 0; width < LS_WIDTHS; width++) {
        TIME(in_range[width], 1 << width, with->random, COUNT, 5, 100, with->out);
    }
    TIME(float_in_range, 4, (const void *)with->random, COUNT, 0, 1, with->out);
    TIME(double_in_range, 8, (const void *)with->random, COUNT, 0, 1, with->out);
}

static void time_dictionary(bench *with, size_t value_count) {
    make_indices(with, value_count);
    printf("From %zu values:\n", value_count);
    for (int width = ls_width_index(4); width < LS_WIDTHS; width++) {
        TIME(gather[width], 1 << width, with->random, value_count, with->indices, COUNT, with->out);
    }
    TIME(look_up_bits, 0, (const void *)with->random, value_count, with->indices, COUNT, with->out);
}

static void time_strings(bench *with, size_t value_count, size_t longest) {
    make_indices(with, value_count);
    with->offsets[0] = with->out_offsets[0] = 0;
    for (size_t i = 0; i < value_count; i++) {
        with->offsets[i + 1] = with->offsets[i] + longest - random_below(&with->seed, longest);
    }
    printf("From %zu strings, by the longest:\n", value_count);
    TIME(gather_offsets, longest, with->offsets, value_count, longest, with->indices, COUNT,
         with->out_offsets);
    TIME(gather_bytes, longest, with->offsets, with->random, value_count, longest, with->indices,
         COUNT, with->out_offsets, with->out);
}

/* A PLAIN page of COUNT comments like TPC-H's: cuts of 10 to 43 bytes from a stream of words. */
static size_t make_comments(bench *with) {
    static const char *const words[] = {
        "furiously ", "carefully ", "quickly ",  "slyly ",     "blithely ",  "final ",
        "ironic ",    "regular ",   "express ",  "pending ",   "special ",   "bold ",
        "deposits ",  "requests ",  "packages ", "accounts ",  "foxes ",     "ideas ",
        "sleep. ",    "wake, ",     "haggle ",   "among the ", "above the ", "theodolites "};
    uint8_t *at = with->text;
    for (size_t i = 0; i < COUNT; i++) {
        const uint32_t length = 10 + random_below(&with->seed, 34);
        memcpy(at, &length, 4);
        at += 4;
        for (size_t done = 0; done < length;) {
            const char *word = words[random_below(&with->seed, LS_COUNT(words))];
            word += done ? 0 : random_below(&with->seed, strlen(word));
            done += sprintf((char *)at + done, "%s", word);
        }
        at += length;
    }
    return at - with->text;
}

static size_t make_integers(bench *with, bool sorted) {
    uint64_t value = 0;
    for (size_t at = 0; at < PAGE; at += sizeof value) {
        value = sorted ? value + (random_below(&with->seed, 4) == 0)
                       : random_below(&with->seed, 10000000);
        memcpy(with->text + at, &value, sizeof value);
    }
    return PAGE;
}

static void time_text(bench *with) {
    const size_t length = make_comments(with);
    printf("Comments:\n");
    TIME(split_prefixed, 0, &(const uint8_t *){with->text}, with->text + length, COUNT,
         with->out_offsets, with->out, SIZE);
    TIME(find, 0, with->text, length, (const uint8_t *)"absent!", 7);
    TIME(is_ascii, 0, with->text, length);
    TIME(is_utf8, 0, with->text, length);
}

static void time_snappy(bench *with, const char *name, size_t size) {
    char *compressed = (char *)with->random;
    size_t length = SIZE;
    snappy_compress((const char *)with->text, size, compressed, &length);
    ls_cursor elements = ls_cursor_over(compressed, length);
    ls_cursor_varint(&elements);
    double library = 0;
    double best[LEVELS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        snappy_uncompress(compressed, length, with->out, &size);
        keep_best(&library, start);
        for (int level = 0; level < LEVELS; level++) {
            start = now();
            with->levels[level].snappy_decode(elements.at, ls_cursor_left(&elements), with->out,
                                              size);
            keep_best(&best[level], start);
        }
    }
    printf("%-31s %4.1f GB/s %7.2fx %7.2fx %7.2fx\n", name, (double)size / library,
           library / best[0], library / best[1], library / best[2]);
}

static void time_file(bench *with, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return;
    }
    time_snappy(with, path, fread(with->text, 1, PAGE, file));
    fclose(file);
}

int main(int argument_count, char **arguments) {
    enum { ARRAYS = 7, STRIDE = SIZE + 4 * LS_PADDING };
    uint8_t *memory = aligned_alloc(64, ARRAYS * STRIDE);
    if (!memory) {
        return EXIT_FAILURE;
    }
    memset(memory, 0, ARRAYS * STRIDE);
    bench with = {.seed = 1,
                  .random = memory,
                  .text = memory + STRIDE,
                  .out = memory + 2 * STRIDE,
                  .mask = (void *)(memory + 3 * STRIDE),
                  .indices = (void *)(memory + 4 * STRIDE),
                  .offsets = (void *)(memory + 5 * STRIDE),
                  .out_offsets = (void *)(memory + 6 * STRIDE)};
    for (size_t i = 0; i < SIZE; i++) {
        with.random[i] = random_next(&with.seed);
    }
    const ls_simd widest[LEVELS] = {LS_SIMD_NONE, LS_SIMD_AVX2, LS_SIMD_AVX512};
    for (int level = 0; level < LEVELS; level++) {
        ls_kernels_select(widest[level], &with.levels[level]);
    }
    printf("%49s %8s %8s\n", "plain ns", with.levels[1].name, with.levels[2].name);
    time_masked(&with, 2);
    time_masked(&with, 50);
    time_masked(&with, 98);
    time_unpacking(&with);
    time_comparing(&with);
    time_dictionary(&with, 11);
    time_dictionary(&with, 50);
    time_dictionary(&with, 2500);
    time_dictionary(&with, 100000);
    time_strings(&with, 3, 1);
    time_strings(&with, 7, 7);
    time_strings(&with, 4, 25);
    time_strings(&with, 10000, 43);
    time_text(&with);
    printf("%-31s %9s %8s %8s %8s\n", "Snappy:", "libsnappy", "plain", with.levels[1].name,
           with.levels[2].name);
    time_snappy(&with, "comments", make_comments(&with));
    time_snappy(&with, "random integers", make_integers(&with, false));
    time_snappy(&with, "sorted integers", make_integers(&with, true));
    for (int i = 1; i < argument_count; i++) {
        time_file(&with, arguments[i]);
    }
    free(memory);
    return EXIT_SUCCESS;
}
