/* From the words of the command line to a request. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "format/writer.h"
#include "grammar.h"

typedef struct cli_request {
    bool help;                  /* show help on `command` and do nothing else */
    bool version;               /* show the version and do nothing else */
    cli_command command;        /* CLI_NO_COMMAND only with `help` or `version` */
    const char *location;       /* of the table, or its name; for `tables`, a namespace or NULL */
    const char *query;          /* for `sql`, in place of a location; else NULL */
    const char *catalog;        /* its URL or name; NULL if there is none */
    const char *output;         /* the file to write; NULL for standard output */
    const cli_format *format;   /* NULL for the default */
    bool metrics;               /* print them when the scan ends */
    int64_t limit;              /* the `limit` setting, or -1 without one */
    int64_t threads;            /* the `threads` setting, or 0 without one */
    lakescan_options *settings; /* for context, table and scan alike */
    ls_text given;              /* for DuckDB: the settings and `catalog`, as key\0value\0 */
} cli_request;

/* The request borrows from `words`. Release it even if this fails. */
lakescan_status cli_request_parse(cli_request *request, char **words, lakescan_error *error);
void cli_request_release(cli_request *request);

#endif
