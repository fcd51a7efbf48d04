/* The help text, made from the grammar's tables. Its lines fit 80 cells. */
#include "help.h"

enum { SUMMARY_COLUMN = 25 };

static const char about_tables[] =
    "TABLE is the path or URL of a table, a data file, or a folder or glob of files.\n";

static const char about_queries[] =
    "QUERY is DuckDB's SQL, or - for standard input. lakescan('TABLE') reads a table.\n";

static void add_options(ls_text *out, cli_command command) {
    ls_text_add(out, "\nOptions:\n");
    for (const cli_option *option = cli_options; option->name; option++) {
        if (command != CLI_NO_COMMAND && !cli_command_in(command, option->commands)) {
            continue;
        }
        const size_t start = out->length;
        ls_text_add(out, "  ");
        if (option->letter) {
            ls_text_format(out, "-%c, ", option->letter);
        }
        ls_text_format(out, "--%s %s", option->name, option->value ? option->value : "");
        ls_text_repeat(out, ' ', SUMMARY_COLUMN - LS_MIN(out->length - start, SUMMARY_COLUMN));
        ls_text_format(out, "%s\n", option->summary);
    }
    ls_text_format(out, "\n%s", cli_about_catalogs);
}

static void add_overview(ls_text *out) {
    ls_text_format(out,
                   "lakescan reads lake tables.\n\nUsage: lakescan COMMAND TABLE [OPTIONS]\n"
                   "       lakescan sql QUERY [OPTIONS]\n\n%s",
                   about_tables);
    ls_text_add(out, "\nCommands, and what they print:\n");
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        ls_text_format(out, "  %-9s%s\n", cli_commands[i].name, cli_commands[i].summary);
    }
    add_options(out, CLI_NO_COMMAND);
    ls_text_format(out, "\nExamples:\n%s", cli_commands[CLI_READ].examples);
    ls_text_add(out, "\nExit status: 0; 1 if reading or writing failed; 2 for a wrong call.\n"
                     "'lakescan help COMMAND' shows a command's own options and examples.\n");
}

void cli_help_add(ls_text *out, cli_command command) {
    if (command == CLI_NO_COMMAND) {
        add_overview(out);
        return;
    }
    const cli_command_entry *entry = &cli_commands[command];
    const char *operand = "TABLE", *about = about_tables;
    if (command == CLI_SQL) {
        operand = "QUERY";
        about = about_queries;
    } else if (command == CLI_TABLES) {
        operand = "[NAMESPACE] --catalog CATALOG";
        about = "";
    }
    ls_text_format(out, "Usage: lakescan %s %s [OPTIONS]\n\nPrints %s.\n%s", entry->name, operand,
                   entry->summary, about);
    if (cli_command_in(command, CLI_ROW_COMMANDS)) {
        ls_text_add(out,
                    "A terminal gets the first rows as a table, and a pipe gets all as CSV.\n");
    }
    add_options(out, command);
    ls_text_format(out, "\nExamples:\n%s", entry->examples);
}
