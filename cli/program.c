/* Parse the call, open the output, answer, and turn the outcome into an exit status. */
#include "program.h"

#include <fcntl.h>
#include <unistd.h>

#include "command.h"
#include "console.h"
#include "help.h"
#include "python.h"
#include "signals.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_WRONG_CALL = 2 };

/* Without this, a file opened later could take the place of a closed standard error and receive
 * the warnings. The stand-in is read-only, so writing to it still fails. */
static void occupy_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

static lakescan_status describe_program(const cli_request *request, cli_output *output,
                                        lakescan_error *error) {
    ls_text text = {0};
    if (request->help) {
        cli_help_add(&text, request->command);
    } else {
        ls_text_format(&text, "lakescan %s\n", lakescan_version());
    }
    const lakescan_status status = cli_output_write(output, &text, error);
    ls_text_free(&text);
    return status;
}

static lakescan_status answer(const cli_request *request, const cli_duckdb *duckdb,
                              cli_output *output, lakescan_error *error) {
    LS_TRY(cli_output_open(output, request->output, error));
    LS_TRY(request->help || request->version ? describe_program(request, output, error)
                                             : cli_command_run(request, duckdb, output, error));
    return cli_output_commit(output, error);
}

/* What in the request needs DuckDB, or NULL. */
static const char *need_for_duckdb(const cli_request *request) {
    if (request->query) {
        return "sql";
    }
    return request->format == &cli_parquet_format ? "writing Parquet" : NULL;
}

int cli_program_run(char **words, const cli_duckdb *duckdb) {
    occupy_standard_descriptors();
    cli_signals_install();

    lakescan_error error = {0};
    cli_request request;
    cli_output output = {.descriptor = -1};
    lakescan_status status = cli_request_parse(&request, words, &error);
    if (status == LAKESCAN_OK && !duckdb && need_for_duckdb(&request)) {
        status = cli_python_take_over(words, need_for_duckdb(&request), &error);
    }
    if (status == LAKESCAN_OK) {
        status = answer(&request, duckdb, &output, &error);
    }
    cli_output_release(&output);
    cli_request_release(&request);

    if (status == LAKESCAN_OK || output.reader_left) {
        return EXIT_DONE;
    }
    cli_console_print("lakescan: ", error.message);
    return status == LAKESCAN_INVALID_ARGUMENT ? EXIT_WRONG_CALL : EXIT_FAILED;
}
