/* Shorthands for the public API's tests, which run in a folder that make_files.py has filled.
 *
 * Every file has the columns id (int64, field id 1), which counts from 0, and name (string, field
 * id 2), which is "row " and the id in ten digits.
 *   large.parquet    LARGE_GROUPS row groups of the same size in bytes
 *   small.parquet    its first two, with key/value metadata
 *   damaged.parquet  its first six, with the names of the third unreadable
 *   table            a Delta table whose version N adds FILE_ROWS rows in the partition part=N
 *   empty            a folder */
#ifndef LS_TEST_API_FIXTURE_H
#define LS_TEST_API_FIXTURE_H

#include <stdbool.h>
#include <string.h>

#include <lakescan/lakescan.h>

#include "testing.h"

enum {
    GROUP_ROWS = 5000,
    GROUP_BYTES = GROUP_ROWS * 26, /* without the page headers */
    LARGE_GROUPS = 40,
    LARGE_ROWS = LARGE_GROUPS * GROUP_ROWS,
    SMALL_ROWS = 2 * GROUP_ROWS,
    TABLE_FILES = 8,
    FILE_ROWS = 100
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Keys and values in turn. Wherever these are taken, NULL stands for none. */
typedef const char *const *settings;
#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Where the main thread's calls put their errors. */
extern lakescan_error last_error;

#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
/* `code` and `phase` go without their prefixes; `words` are part of the message. */
#define assert_fails(call, code, phase, words)                                                     \
    check_failure(call, LAKESCAN_##code, LAKESCAN_PHASE_##phase, words, __FILE__, __LINE__)

void check_ok(lakescan_status status, const char *file, int line);
void check_failure(lakescan_status status, lakescan_status code, lakescan_phase phase,
                   const char *words, const char *file, int line);

/* These fail the test unless they succeed. */
lakescan_options *make_options(settings pairs);
lakescan_context *make_context(settings pairs);
lakescan_table *make_table(lakescan_context *context, const char *location, settings pairs);
lakescan_scan *make_scan(const lakescan_table *table, settings pairs);
lakescan_split *make_split(const char *json);
struct ArrowArrayStream make_stream(lakescan_scan *scan);
struct ArrowArray next_batch(struct ArrowArrayStream *stream);

/* A table with a context of its own, which takes the settings; and a scan of such a table. */
lakescan_table *table_of(const char *location, settings pairs);
lakescan_scan *scan_of(const char *location, settings pairs);

/* A scan of the splits with these texts, with a context of its own. */
lakescan_status try_splits(const char *const *texts, size_t count, settings pairs,
                           lakescan_scan **scan);

int64_t int64_at(const struct ArrowArray *batch, int column, int64_t row);

/* What a stream gave, summed up by its first column, if it has one: that must be an int64. */
typedef struct tally {
    lakescan_error error; /* its code is LAKESCAN_OK if the stream ended well */
    int64_t rows;
    int64_t batches;
    int64_t first;
    int64_t sum;
    int64_t jumps; /* values that are not one more than the value before */
} tally;

/* Each reads to the end and releases the stream. They assert nothing, so any thread can call. */
tally drain(struct ArrowArrayStream *stream);
tally read_scan(lakescan_scan *scan);

/* Reads the scan and releases it. */
tally finish_scan(lakescan_scan *scan);

/* The stream ended well and gave first, first + 1 and so on. */
#define assert_sequence(result, first, rows) check_sequence(result, first, rows, __FILE__, __LINE__)
void check_sequence(tally result, int64_t first, int64_t rows, const char *file, int line);

/* The entries of a folder such as /proc/self/fd. */
int count_entries(const char *folder);

#endif
