/* Runs the C of the README and of docs/c-api.md, which test_build_manual.py cuts out of them.
 * Prints the rows that each example gives. */
#include <inttypes.h>
#include <stdio.h>

#include "c_api.inc"

static int64_t readme_rows(void) {
    lakescan_error error;
    lakescan_context *context = NULL;
    lakescan_table *table = NULL;
    lakescan_options *options = NULL;
    lakescan_scan *scan = NULL;
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    int64_t rows = 0;
#include "readme.inc"
    while (stream.get_next(&stream, &batch) == 0 && batch.release) {
        rows += batch.length;
        batch.release(&batch);
    }
    return rows;
}

static int add_splits(lakescan_context *context, lakescan_scan *scan, int64_t *rows,
                      lakescan_error *error) {
    lakescan_plan *plan = NULL;
    lakescan_split *split = NULL;
    int failed = lakescan_scan_plan(scan, &plan, error) || lakescan_plan_next(plan, &split, error);
    while (!failed && split) {
        char *json = NULL;
        failed = lakescan_split_serialize(split, &json, error) ||
                 add_split(context, json, rows, error) || lakescan_plan_next(plan, &split, error);
    }
    return failed;
}

int main(void) {
    lakescan_error error;
    lakescan_context *context = NULL;
    lakescan_scan *scan = NULL;
    int64_t streamed = 0;
    int64_t split = 0;
    int64_t in_tasks = 0;
    lakescan_tasks *tasks = NULL;
    if (lakescan_context_create(NULL, &context, &error) ||
        !(scan = large_orders(context, "build/demo/orders", &error)) ||
        add_rows(scan, &streamed, &error) || add_splits(context, scan, &split, &error) ||
        lakescan_scan_tasks(scan, 2, &tasks, &error) || add_tasks(tasks, &in_tasks, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", readme_rows(), streamed, split,
           in_tasks);
    return 0;
}
