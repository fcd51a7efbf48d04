/* Threads scan the given tables on one context, each time in another way: to the end, cancelled at
 * a random moment, abandoned, stalled while others go on, or as tasks on two threads. Some batches
 * are read only after everything else has been released. Prints each table's rows. */
#include <inttypes.h>
#include <pthread.h>
#include <time.h>

#include "job.h"
#include "require.h"
#include "testing.h"

enum { THREADS = 4, MOST_TABLES = 16, MOST_KEPT = 4096 };

#define MUST(call, error) REQUIRE((call) == LAKESCAN_OK, "%s", (error)->message)

typedef struct subject {
    const char *location;
    lakescan_table *table;
    digest whole;
} subject;

typedef struct racer {
    pthread_t thread;
    uint64_t seed;
    long rounds;
    lakescan_context *context;
    const subject *subjects;
    size_t subject_count;
    lakescan_error error;
    const subject *kept_from; /* all of one scan of it is kept below */
    struct ArrowSchema schema;
    struct ArrowArray kept[MOST_KEPT];
} racer;

typedef struct canceller {
    lakescan_scan *scan;
    long nanoseconds;
} canceller;

static void *cancel_later(void *state) {
    const canceller *self = state;
    nanosleep(&(struct timespec){0, self->nanoseconds}, NULL);
    lakescan_scan_cancel(self->scan);
    return NULL;
}

/* Half of the scans are of a table that all threads share. */
static lakescan_scan *start(racer *self, const subject *of, struct ArrowArrayStream *stream) {
    lakescan_table *own = NULL;
    lakescan_scan *scan = NULL;
    if (random_below(&self->seed, 2)) {
        MUST(lakescan_table_open(self->context, of->location, NULL, &own, &self->error),
             &self->error);
    }
    MUST(lakescan_scan_create(own ? own : of->table, NULL, &scan, &self->error), &self->error);
    MUST(lakescan_scan_stream(scan, stream, &self->error), &self->error);
    lakescan_table_release(own);
    return scan;
}

static void finish(racer *self, const subject *of, struct ArrowArrayStream *stream, digest so_far,
                   bool may_be_cancelled) {
    const lakescan_status status = digest_stream(stream, &so_far, &self->error);
    if (!may_be_cancelled || status != LAKESCAN_CANCELLED) {
        MUST(status, &self->error);
        REQUIRE(digest_equal(so_far, of->whole), "%s gave other rows", of->location);
    }
}

static digest take_first(struct ArrowArrayStream *stream) {
    digest result = {0};
    struct ArrowSchema schema;
    struct ArrowArray batch;
    REQUIRE(stream->get_schema(stream, &schema) == 0 && stream->get_next(stream, &batch) == 0, "%s",
            stream->get_last_error(stream));
    digest_batch(&result, &schema, &batch);
    batch.release(&batch);
    schema.release(&schema);
    return result;
}

typedef struct taker {
    lakescan_tasks *tasks;
    digest result;
} taker;

static void *take_tasks(void *state) {
    taker *self = state;
    lakescan_error error;
    for (;;) {
        struct ArrowArrayStream task;
        int64_t index;
        MUST(lakescan_tasks_next(self->tasks, &task, &index, &error), &error);
        if (!task.release) {
            return NULL;
        }
        MUST(digest_stream(&task, &self->result, &error), &error);
    }
}

static void share_tasks(racer *self, const subject *of, lakescan_scan *scan) {
    pthread_t thread;
    taker mine = {0};
    MUST(lakescan_scan_tasks(scan, 2, &mine.tasks, &self->error), &self->error);
    taker other = mine;
    REQUIRE(pthread_create(&thread, NULL, take_tasks, &other) == 0, "no thread");
    take_tasks(&mine);
    pthread_join(thread, NULL);
    lakescan_tasks_release(mine.tasks);
    REQUIRE(mine.result.rows + other.result.rows == of->whole.rows, "%s gave other rows",
            of->location);
}

static void run_round(racer *self, const subject *of) {
    struct ArrowArrayStream stream;
    struct ArrowArrayStream other;
    lakescan_scan *scan = start(self, of, &stream);
    switch (random_below(&self->seed, 5)) {
    case 0: finish(self, of, &stream, (digest){0}, false); break;
    case 1: {
        pthread_t thread;
        canceller later = {scan, 1L << random_below(&self->seed, 25)};
        REQUIRE(pthread_create(&thread, NULL, cancel_later, &later) == 0, "no thread");
        finish(self, of, &stream, (digest){0}, true);
        pthread_join(thread, NULL);
        break;
    }
    case 2:
        take_first(&stream);
        stream.release(&stream);
        break;
    case 3:
        share_tasks(self, of, scan);
        stream.release(&stream);
        break;
    default: {
        const digest first = take_first(&stream);
        lakescan_scan_release(start(self, of, &other));
        finish(self, of, &other, (digest){0}, false);
        finish(self, of, &stream, first, false);
    }
    }
    lakescan_scan_release(scan);
}

static void *race(void *state) {
    racer *self = state;
    for (long round = 0; round < self->rounds; round++) {
        run_round(self, &self->subjects[random_below(&self->seed, self->subject_count)]);
    }
    struct ArrowArrayStream stream;
    lakescan_scan_release(start(self, self->kept_from, &stream));
    REQUIRE(stream.get_schema(&stream, &self->schema) == 0, "no schema");
    for (size_t i = 0; i == 0 || self->kept[i - 1].release; i++) {
        REQUIRE(i < MOST_KEPT && stream.get_next(&stream, &self->kept[i]) == 0, "cannot keep all");
    }
    stream.release(&stream);
    return NULL;
}

static void *read_kept(void *state) {
    racer *self = state;
    digest result = {0};
    for (struct ArrowArray *batch = self->kept; batch->release; batch++) {
        digest_batch(&result, &self->schema, batch);
        batch->release(batch);
    }
    self->schema.release(&self->schema);
    REQUIRE(digest_equal(result, self->kept_from->whole), "kept batches have changed");
    return NULL;
}

static void on_all_threads(racer *racers, void *(*work)(void *state)) {
    for (size_t i = 0; i < THREADS; i++) {
        REQUIRE(pthread_create(&racers[i].thread, NULL, work, &racers[i]) == 0, "no thread");
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(racers[i].thread, NULL);
    }
}

int main(int count, char **words) {
    static racer racers[THREADS];
    static subject subjects[MOST_TABLES];
    const size_t tables = (size_t)count - 4;
    REQUIRE(count > 4 && tables <= MOST_TABLES,
            "Usage: race ROUNDS MEMORY_LIMIT BATCH_ROWS TABLE...");
    lakescan_error error;
    lakescan_options *options = NULL;
    lakescan_context *context = NULL;
    MUST(lakescan_options_create(&options, &error), &error);
    MUST(lakescan_options_set(options, "threads", "4", &error), &error);
    MUST(lakescan_options_set(options, "batch_rows", words[3], &error), &error);
    MUST(lakescan_options_set(options, "memory_limit", words[2], &error), &error);
    MUST(lakescan_context_create(options, &context, &error), &error);
    lakescan_options_release(options);
    for (size_t i = 0; i < tables; i++) {
        subject *each = &subjects[i];
        each->location = words[4 + i];
        const job alone = {JOB_READ, each->location,
                           (const char *[]){"memory_limit", words[2], NULL}, NULL};
        MUST(job_run(&alone, &each->whole, &error), &error);
        MUST(lakescan_table_open(context, each->location, NULL, &each->table, &error), &error);
        printf("%" PRId64 "\n", each->whole.rows);
    }
    for (size_t i = 0; i < THREADS; i++) {
        racers[i].seed = i;
        racers[i].rounds = strtol(words[1], NULL, 10);
        racers[i].context = context;
        racers[i].subjects = subjects;
        racers[i].subject_count = tables;
        racers[i].kept_from = &subjects[i % tables];
    }
    on_all_threads(racers, race);
    for (size_t i = 0; i < tables; i++) {
        lakescan_table_release(subjects[i].table);
    }
    lakescan_context_release(context);
    on_all_threads(racers, read_kept);
    return 0;
}
