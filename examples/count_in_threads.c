/* Decodes a table on the program's own threads, as a query engine would, and counts its rows.
 *
 *   count_in_threads TABLE THREADS [COLUMNS [FILTER]]
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <lakescan/lakescan.h>

enum { MOST_THREADS = 256 };

typedef struct worker {
    pthread_t thread;
    lakescan_tasks *tasks;
    int64_t task_count;
    int64_t rows;
    lakescan_error error;
} worker;

static void *work(void *state) {
    worker *self = state;
    struct ArrowArrayStream task;
    struct ArrowArray batch;
    int64_t index; /* an engine that needs the table's order sorts by it */
    while (!self->error.code && !lakescan_tasks_next(self->tasks, &task, &index, &self->error) &&
           task.release) {
        while (task.get_next(&task, &batch) == 0 && batch.release) {
            self->rows += batch.length;
            batch.release(&batch);
        }
        lakescan_stream_error(&task, &self->error);
        task.release(&task);
        self->task_count++;
    }
    return NULL;
}

static bool open_tasks(const char *location, const char *columns, const char *filter,
                       size_t threads, lakescan_tasks **tasks, lakescan_error *error) {
    lakescan_context *context = NULL;
    lakescan_table *table = NULL;
    lakescan_options *options = NULL;
    lakescan_scan *scan = NULL;
    bool failed = lakescan_context_create(NULL, &context, error) ||
                  lakescan_table_open(context, location, NULL, &table, error) ||
                  lakescan_options_create(&options, error) ||
                  lakescan_options_set(options, "columns", columns, error) ||
                  lakescan_options_set(options, "where", filter, error) ||
                  lakescan_scan_create(table, options, &scan, error) ||
                  lakescan_scan_tasks(scan, threads, tasks, error);
    lakescan_scan_release(scan);
    lakescan_options_release(options);
    lakescan_table_release(table);
    lakescan_context_release(context);
    return !failed;
}

int main(int count, char **words) {
    static worker workers[MOST_THREADS];
    const long threads = count > 2 ? strtol(words[2], NULL, 10) : 0;
    if (count > 5 || threads < 1 || threads > MOST_THREADS) {
        fprintf(stderr, "Usage: count_in_threads TABLE THREADS [COLUMNS [FILTER]]\n");
        return 2;
    }
    worker all = {0};
    if (!open_tasks(words[1], count > 3 ? words[3] : NULL, count > 4 ? words[4] : NULL,
                    (size_t)threads, &all.tasks, &all.error)) {
        fprintf(stderr, "%s\n", all.error.message);
        return 1;
    }
    for (long i = 0; i < threads; i++) {
        workers[i].tasks = all.tasks;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
            fprintf(stderr, "cannot start a thread\n");
            return 1;
        }
    }
    for (long i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        all.rows += workers[i].rows;
        all.task_count += workers[i].task_count;
        all.error = all.error.code ? all.error : workers[i].error;
    }
    lakescan_tasks_release(all.tasks);
    if (all.error.code) {
        fprintf(stderr, "%s\n", all.error.message);
        return 1;
    }
    printf("%" PRId64 " rows in %" PRId64 " tasks\n", all.rows, all.task_count);
    return 0;
}
