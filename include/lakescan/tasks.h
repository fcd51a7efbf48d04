/* Tasks, for an engine's own threads. Part of lakescan.h, which is the header to include.
 *
 * A scan is a list of tasks of about equal cost. Each thread takes the next and decodes it:
 *
 *   while (lakescan_tasks_next(tasks, &task, &index, &error) == LAKESCAN_OK && task.release) {
 *       while (task.get_next(&task, &batch) == 0 && batch.release) { ... }
 *       task.release(&task);
 *   }
 *
 * All decoding and planning happens inside those calls; the context's threads are not used. The
 * tasks' rows, put in the order of their indexes, are exactly those of the scan's stream. */
#ifndef LAKESCAN_TASKS_H
#define LAKESCAN_TASKS_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lakescan_tasks lakescan_tasks;

/* 1 if its table, or each of its splits, is read from the local disk. Otherwise tasks and
 * statistics wait for a store or a lakescan_io, which the threads of an asynchronous engine should
 * not. */
LAKESCAN_API int lakescan_scan_is_local(const lakescan_scan *scan);

/* Starts from the beginning; call it as often as you like. `threads` is how many will take tasks,
 * or 0 for the context's number. It only decides how finely the work is cut; a remote row group
 * never is. A scan with a limit, or with the kernel engine, is one task: an engine that wants any
 * rows, on many threads, sets no limit and stops when it has enough. The functions of a lakescan_io
 * are called on all the threads that take and read tasks. */
LAKESCAN_API lakescan_status lakescan_scan_tasks(lakescan_scan *scan, size_t threads,
                                                 lakescan_tasks **tasks, lakescan_error *error);

/* Tasks that have been taken stay usable. */
LAKESCAN_API void lakescan_tasks_release(lakescan_tasks *tasks);

/* Takes the next task, as a stream with the scan's schema; its `release` is NULL after the last.
 * Threads may call this at the same time, and a task may move between threads. Indexes count from
 * 0, in the order in which the tasks are taken. A task may turn out to have no rows. Once this has
 * failed it fails again. How the rows are dealt into tasks may differ from one run to the next. */
LAKESCAN_API lakescan_status lakescan_tasks_next(lakescan_tasks *tasks,
                                                 struct ArrowArrayStream *task, int64_t *index,
                                                 lakescan_error *error);

#ifdef __cplusplus
}
#endif

#endif
