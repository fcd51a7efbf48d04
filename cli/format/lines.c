/* Formatting a batch on several threads: it costs far more than decoding the batch did.
 *
 * The batch is cut into chunks of rows. Each thread takes the next chunk, formats it, waits until
 * the chunks before it are written, and writes its own. So the output, and the first error, do not
 * depend on the number of threads. The threads last for one batch, and a small batch gets none. */
#include "format/lines.h"

#include <stdatomic.h>

#include "os/quota.h"
#include "os/thread.h"
#include "unicode.h"

/* A chunk of ordinary values is still in the cache when the kernel copies it. One of long values
 * is written in parts, which bounds memory. */
enum { CHUNK_VALUES = 16384, MOST_PENDING_BYTES = 4 << 20 };

/* One batch being written. */
typedef struct line_job {
    cli_lines *lines;               /* the threads' buffers */
    const cli_export *export;       /* the schema and the output */
    const struct ArrowArray *batch; /* the values */
    int64_t rows;                   /* to write */
    int64_t chunk_rows;             /* in each chunk but the last */
    cli_row_formatter format_row;   /* the format */
    atomic_size_t next_buffer;      /* the first that no thread has taken */
    _Atomic int64_t next_chunk;     /* the first that no thread has taken */
    ls_mutex lock;                  /* guards the rest */
    ls_condition turn_passed;       /* `turn` or `status` has changed */
    int64_t turn;                   /* the chunk that may write */
    lakescan_status status;         /* of the first chunk that failed */
    lakescan_error *error;          /* the caller's; only the chunk whose turn it is fills it */
} line_job;

/* Fails if an earlier chunk has. */
static lakescan_status wait_for_turn(line_job *job, int64_t chunk) {
    ls_mutex_lock(&job->lock);
    while (job->turn != chunk && job->status == LAKESCAN_OK) {
        ls_condition_wait(&job->turn_passed, &job->lock);
    }
    const lakescan_status status = job->status;
    ls_mutex_unlock(&job->lock);
    return status;
}

static void pass_turn(line_job *job, lakescan_status status) {
    ls_mutex_lock(&job->lock);
    if (job->status == LAKESCAN_OK) {
        job->status = status;
        job->turn++;
    }
    ls_condition_wake_all(&job->turn_passed);
    ls_mutex_unlock(&job->lock);
}

static lakescan_status flush(line_job *job, int64_t chunk, cli_line_buffer *buffer) {
    cli_output *output = job->export->output;
    LS_TRY(wait_for_turn(job, chunk));
    if (!output->terminal) {
        return cli_output_write(output, &buffer->lines, job->error);
    }
    LS_TRY(ls_text_check(&buffer->lines, job->error));
    buffer->scratch.length = 0;
    cli_text_add_escaped(&buffer->scratch, ls_text_slice(&buffer->lines), CLI_KEEP_NEWLINES);
    buffer->lines.length = 0;
    return cli_output_write(output, &buffer->scratch, job->error);
}

static lakescan_status write_chunk(line_job *job, int64_t chunk, cli_line_buffer *buffer) {
    cli_cell row = {&job->export->schema, job->batch, chunk * job->chunk_rows};
    const int64_t end = LS_MIN(row.row + job->chunk_rows, job->rows);
    for (; row.row < end; row.row++) {
        lakescan_error error;
        if (job->format_row(buffer, row, &error) != LAKESCAN_OK) {
            LS_TRY(wait_for_turn(job, chunk));
            *job->error = error;
            return error.code;
        }
        ls_text_add_byte(&buffer->lines, '\n');
        if (buffer->lines.length >= MOST_PENDING_BYTES) {
            LS_TRY(flush(job, chunk, buffer));
        }
    }
    return flush(job, chunk, buffer);
}

static void *write_chunks(void *state) {
    line_job *job = state;
    /* A copy on this thread's stack shares no cache line with the other buffers. */
    cli_line_buffer *kept = &job->lines->buffers[job->next_buffer++];
    cli_line_buffer buffer = *kept;
    for (lakescan_status status = LAKESCAN_OK; status == LAKESCAN_OK;) {
        const int64_t chunk = job->next_chunk++;
        if (chunk * job->chunk_rows >= job->rows) {
            break;
        }
        status = write_chunk(job, chunk, &buffer);
        pass_turn(job, status);
    }
    *kept = buffer;
    return NULL;
}

static int64_t thread_count(const line_job *job) {
    const int64_t whole_chunks = job->rows / job->chunk_rows;
    int64_t threads = job->export->threads;
    if (threads <= 0 && whole_chunks > 1) {
        if (job->lines->cores == 0) {
            job->lines->cores = ls_quota_of_process().cores;
        }
        threads = job->lines->cores;
    }
    threads = LS_MIN(threads, whole_chunks);
    return LS_MIN(threads, CLI_MOST_LINE_THREADS);
}

lakescan_status cli_lines_write(cli_lines *lines, const cli_export *export,
                                const struct ArrowArray *batch, int64_t rows,
                                cli_row_formatter format_row, lakescan_error *error) {
    line_job job = {.lines = lines,
                    .export = export,
                    .batch = batch,
                    .rows = rows,
                    .chunk_rows =
                        (int64_t)(CHUNK_VALUES / LS_MAX(export->schema.child_count, 1)) + 1,
                    .format_row = format_row,
                    .error = error};
    ls_mutex_start(&job.lock);
    ls_condition_start(&job.turn_passed);
    /* The work of a helper that cannot start falls to the others. */
    ls_thread helpers[CLI_MOST_LINE_THREADS];
    const int64_t wanted = thread_count(&job) - 1;
    int64_t started = 0;
    while (started < wanted && ls_thread_start(&helpers[started], write_chunks, &job)) {
        started++;
    }
    write_chunks(&job);
    while (started > 0) {
        ls_thread_join(helpers[--started]);
    }
    ls_condition_free(&job.turn_passed);
    ls_mutex_free(&job.lock);
    return job.status;
}

void cli_lines_release(cli_lines *lines) {
    for (size_t i = 0; i < CLI_MOST_LINE_THREADS; i++) {
        ls_text_free(&lines->buffers[i].lines);
        ls_text_free(&lines->buffers[i].scratch);
    }
}
