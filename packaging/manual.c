/* The manual page, in roff. */
#include "describe_cli.h"

static const char opening[] =
    ".TH LAKESCAN 1 \"\" \"lakescan " LAKESCAN_VERSION "\"\n"
    ".SH NAME\n"
    "lakescan \\- read Delta Lake, Iceberg and Hudi tables\n"
    ".SH SYNOPSIS\n"
    ".B lakescan\n"
    ".I command table\n"
    ".RI [ options ]\n"
    ".br\n"
    ".B lakescan sql\n"
    ".I query\n"
    ".RI [ options ]\n"
    ".SH DESCRIPTION\n"
    ".I table\n"
    "is the path or URL of a table's folder, or of one Parquet, ORC or Avro file.\n"
    "lakescan never writes to it.\n"
    "Data goes to standard output and all else to standard error.\n"
    "A terminal gets the first rows as a table, and a pipe gets all as CSV.\n"
    ".SH COMMANDS\n"
    "Each prints:\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    ".TP\n"
    ".B LAKESCAN_PYTHON\n"
    "The Python that runs DuckDB for sql and for Parquet output; by default python3.\n"
    "It needs the package lakescan[duckdb].\n"
    ".TP\n"
    ".BR PYICEBERG_HOME \", \" PYICEBERG_CATALOG__*\n"
    "The folder of .pyiceberg.yaml, and catalogs that are configured by variables.\n"
    ".SH EXIT STATUS\n"
    "0; 1 if reading or writing failed; 2 for a wrong call.\n"
    ".SH SEE ALSO\n"
    "The whole manual is in\n"
    ".I share/doc/lakescan\n"
    "under the prefix that lakescan was installed to.\n";

/* Left alone, roff would print dashes and quotes that a shell does not take. */
static void print_text(FILE *out, const char *text) {
    for (; *text; text++) {
        switch (*text) {
        case '-': fputs("\\-", out); break;
        case '\\': fputs("\\e", out); break;
        case '\'': fputs("\\(aq", out); break;
        case '"': fputs("\\(dq", out); break;
        default: fputc(*text, out);
        }
    }
}

static void print_option(FILE *out, const cli_option *option) {
    fputs(".TP\n", out);
    if (option->letter) {
        fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
    }
    fputs("\\fB\\-\\-", out);
    print_text(out, option->name);
    fputs("\\fR", out);
    if (option->value) {
        fprintf(out, " \\fI%s\\fR", option->value);
    }
    fputs("\n\\&", out);
    print_text(out, option->summary);
    if (option->commands != 0 && option->commands != CLI_ALL_COMMANDS) {
        fputs("\n.br\nFor ", out);
        print_commands(out, option->commands, ", ");
        fputc('.', out);
    }
    fputc('\n', out);
}

void print_manual(FILE *out) {
    fputs(opening, out);
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        fprintf(out, ".TP\n.B %s\n", cli_commands[i].name);
        print_text(out, cli_commands[i].summary);
        fputc('\n', out);
    }
    fputs(".SH OPTIONS\n", out);
    for (const cli_option *option = cli_options; option->name; option++) {
        print_option(out, option);
    }
    fputs(".PP\n", out);
    print_text(out, cli_about_catalogs);
    fputs(".SH EXAMPLES\n.nf\n", out);
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        print_text(out, cli_commands[i].examples);
    }
    fputs(".fi\n", out);
    fputs(closing, out);
}
