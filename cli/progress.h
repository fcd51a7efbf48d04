/* The progress bar. A thread of its own draws it, since a scan can work for long without giving
 * the main thread a batch. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/error.h"
#include "os/thread.h"

/* Start from {0}. */
typedef struct cli_progress {
    const lakescan_scan *scan; /* whose metrics are shown; NULL while no thread runs */
    ls_thread thread;          /* draws the bar */
    int wake[2];               /* a pipe; closing its writing end stops the thread */
} cli_progress;

/* Does nothing unless standard error is a terminal, or if the thread cannot start. */
void cli_progress_start(cli_progress *progress, const lakescan_scan *scan);

/* Stops the thread and erases the bar. */
void cli_progress_stop(cli_progress *progress);

#endif
