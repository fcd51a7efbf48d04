/* The progress bar. It stays away from short jobs, and the console ends it as soon as data goes
 * to a terminal. */
#include "progress.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

enum { FIRST_MILLISECONDS = 500, REDRAW_MILLISECONDS = 100, BAR_CELLS = 24 };

typedef struct byte_count {
    char text[24]; /* such as "1.5 GiB" */
} byte_count;

static byte_count format_bytes(int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < LS_COUNT(units); unit++) {
        amount /= 1024;
    }
    byte_count count;
    snprintf(count.text, sizeof count.text, "%.*f %s", unit > 0, amount, units[unit]);
    return count;
}

static void draw(const lakescan_scan *scan) {
    const bool planned = lakescan_scan_metric(scan, "plans_finished") > 0;
    const int64_t total = lakescan_scan_metric(scan, "bytes_planned");
    const int64_t finished = lakescan_scan_metric(scan, "bytes_finished");
    const int64_t rows = lakescan_scan_metric(scan, "rows");
    char line[160];
    if (planned && total > 0) {
        const double share = (double)LS_MIN(finished, total) / (double)total;
        char bar[BAR_CELLS + 1] = {0};
        for (int cell = 0; cell < BAR_CELLS; cell++) {
            bar[cell] = cell < (int)(share * BAR_CELLS) ? '#' : '-';
        }
        snprintf(line, sizeof line, "%3d%% [%s] %s of %s, %" PRId64 " rows", (int)(share * 100),
                 bar, format_bytes(finished).text, format_bytes(total).text, rows);
    } else {
        snprintf(line, sizeof line, "%s read, %" PRId64 " rows",
                 format_bytes(lakescan_scan_metric(scan, "bytes_read")).text, rows);
    }
    cli_console_show_status(line);
}

/* A background job would draw over the shell's prompt. */
static bool in_background(void) {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void *keep_drawing(void *state) {
    const cli_progress *progress = state;
    struct pollfd stop = {.fd = progress->wake[0], .events = POLLIN};
    for (int wait = FIRST_MILLISECONDS; poll(&stop, 1, wait) == 0; wait = REDRAW_MILLISECONDS) {
        if (!in_background()) {
            draw(progress->scan);
        }
    }
    return NULL;
}

void cli_progress_start(cli_progress *progress, const lakescan_scan *scan) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0) ||
        pipe(progress->wake) != 0) {
        return;
    }
    progress->scan = scan;
    if (!ls_thread_start(&progress->thread, keep_drawing, progress)) {
        progress->scan = NULL;
        close(progress->wake[0]);
        close(progress->wake[1]);
    }
}

void cli_progress_stop(cli_progress *progress) {
    if (progress->scan) {
        close(progress->wake[1]);
        ls_thread_join(progress->thread);
        close(progress->wake[0]);
        progress->scan = NULL;
        cli_console_end_status();
    }
}
