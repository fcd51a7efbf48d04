/* Where the data goes: standard output, a device, or a file that appears whole or not at all. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <limits.h>
#include <sys/uio.h>

#include "base/text.h"

typedef struct cli_output {
    const char *name;         /* for messages */
    int descriptor;           /* -1 once closed */
    bool terminal;            /* the descriptor is one */
    bool reader_left;         /* a write failed because nobody reads the pipe any more */
    char target[PATH_MAX];    /* the file that `temporary` will replace, its symlinks followed */
    char temporary[PATH_MAX]; /* the file being written; empty if writing is direct */
} cli_output;

/* A NULL `path` is standard output. Call it before any thread has started, and call
 * cli_output_release even if it fails. */
lakescan_status cli_output_open(cli_output *output, const char *path, lakescan_error *error);

/* Writes all the pieces, and may change them. */
lakescan_status cli_output_write_pieces(cli_output *output, struct iovec *pieces, size_t count,
                                        lakescan_error *error);

/* Writes the text and empties it. Fails if the text has failed. */
lakescan_status cli_output_write(cli_output *output, ls_text *text, lakescan_error *error);

/* Closes the output and puts the file in place. */
lakescan_status cli_output_commit(cli_output *output, lakescan_error *error);

/* Removes a file that was not committed. */
void cli_output_release(cli_output *output);

/* Fails if writing to `path` would touch the files or the table at `location`. */
lakescan_status cli_output_check_apart(const char *path, const char *location,
                                       lakescan_error *error);

#endif
