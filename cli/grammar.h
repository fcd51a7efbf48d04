/* The commands and options, as tables that both the parser and the help text read. */
#ifndef CLI_GRAMMAR_H
#define CLI_GRAMMAR_H

#include "base/error.h"

typedef enum cli_command {
    CLI_READ,
    CLI_CHANGES,
    CLI_SQL,
    CLI_COUNT_ROWS,
    CLI_SCHEMA,
    CLI_INFO,
    CLI_HISTORY,
    CLI_FILES,
    CLI_EXPLAIN,
    CLI_TABLES,
    CLI_NO_COMMAND
} cli_command;

/* Sets of commands, with a bit for each. */
enum {
    CLI_ALL_COMMANDS = (1 << CLI_NO_COMMAND) - 1,
    CLI_TABLE_COMMANDS = CLI_ALL_COMMANDS & ~(1 << CLI_TABLES),
    CLI_ROW_COMMANDS = 1 << CLI_READ | 1 << CLI_CHANGES | 1 << CLI_SQL,
    CLI_SCAN_COMMANDS =
        1 << CLI_READ | 1 << CLI_CHANGES | 1 << CLI_COUNT_ROWS | 1 << CLI_FILES | 1 << CLI_EXPLAIN
};

static inline bool cli_command_in(cli_command command, unsigned commands) {
    return commands >> command & 1;
}

typedef struct cli_command_entry {
    const char *name;     /* as typed */
    const char *summary;  /* what it prints, in one line */
    const char *examples; /* indented lines */
} cli_command_entry;

/* Indexed by cli_command. */
extern const char cli_about_catalogs[];
extern const cli_command_entry cli_commands[CLI_NO_COMMAND];

typedef enum cli_action {
    CLI_SET_SETTING,      /* the value replaces the option's setting */
    CLI_SET_SETTING_ONCE, /* the same, where replacing would silently drop what was asked for */
    CLI_SWITCH_ON,        /* the option's setting becomes true */
    CLI_SET_ANY_SETTING,  /* the value is KEY=VALUE */
    CLI_SET_CATALOG,
    CLI_SET_FORMAT,
    CLI_SET_OUTPUT,
    CLI_SHOW_METRICS,
    CLI_SHOW_HELP,
    CLI_SHOW_VERSION
} cli_action;

typedef struct cli_option {
    const char *name;    /* without the dashes */
    const char *value;   /* what help calls its value; NULL if it takes none */
    const char *setting; /* the library's name for it, if it is a setting */
    cli_action action;   /* what giving it does */
    unsigned commands;   /* the set of commands that take it */
    char letter;         /* its short form, or zero */
    const char *summary; /* one line of help */
} cli_option;

/* Ends with an entry that has no name. */
extern const cli_option cli_options[];

#endif
