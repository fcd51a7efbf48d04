/* Standard error. A failure to write there has nowhere to be reported, so it is ignored. */
#include "console.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "unicode.h"

#define ERASE_REST "\x1b[K"

static atomic_bool status_shown;
static atomic_bool status_ended;

static void erase_status(void) {
    static const char erase[] = "\r" ERASE_REST;
    if (atomic_exchange(&status_shown, false)) {
        const ssize_t ignored = write(STDERR_FILENO, erase, sizeof erase - 1);
        (void)ignored;
    }
}

void cli_console_print(const char *prefix, const char *message) {
    ls_text line = {0};
    ls_text_add(&line, prefix);
    cli_text_add_escaped(&line, ls_slice_of(message), CLI_KEEP_NEWLINES);
    ls_text_add_byte(&line, '\n');
    flockfile(stderr);
    erase_status();
    if (line.failed) {
        fprintf(stderr, "%sout of memory\n", prefix);
    } else {
        fwrite(line.data, 1, line.length, stderr);
    }
    funlockfile(stderr);
    ls_text_free(&line);
}

void cli_console_show_status(const char *line) {
    /* The last cell stays empty: a line that wraps can no longer be erased. */
    const int room = (int)cli_terminal_width(STDERR_FILENO) - 1;
    flockfile(stderr);
    if (!status_ended) {
        status_shown = true;
        fprintf(stderr, "\r%.*s" ERASE_REST, room, line);
    }
    funlockfile(stderr);
}

void cli_console_end_status(void) {
    flockfile(stderr);
    cli_console_abandon_status();
    funlockfile(stderr);
}

void cli_console_abandon_status(void) {
    status_ended = true;
    erase_status();
}

size_t cli_terminal_width(int descriptor) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
        return size.ws_col;
    }
    const char *variable = getenv("COLUMNS");
    const long columns = variable ? strtol(variable, NULL, 10) : 0;
    return columns > 0 && columns <= UINT16_MAX ? (size_t)columns : 80;
}
