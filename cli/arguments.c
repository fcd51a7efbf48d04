/* From the words of the command line to a request. Options may stand before the command, so the
 * words are walked twice: for the command and the table, then for the options. */
#include "arguments.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

/* A walk over the words. */
typedef struct word_cursor {
    char **next;        /* the words to come, ending with NULL */
    bool options_ended; /* "--" was passed */
} word_cursor;

/* An option with its value, or an operand. */
typedef struct argument {
    const cli_option *option; /* NULL for an operand */
    const char *value;        /* empty for an option that takes none; NULL after the last word */
} argument;

/* How much of a misplaced word a message may repeat: no password, signature or setting's value. */
static int shown_length(const char *word) {
    const char *authority = strstr(word, "://");
    const size_t length =
        authority && strchr(authority, '@') ? (size_t)(authority - word) + 2 : strcspn(word, "?=");
    return (int)(length + (word[length] != '\0'));
}

#define SHOWN(word) shown_length(word), (word), (word)[shown_length(word)] ? "..." : ""

static lakescan_status find_option(ls_slice given, const cli_option **found,
                                   lakescan_error *error) {
    const size_t dashes = given.data[1] == '-' ? 2 : 1;
    ls_nearest nearest = {.typed = {given.data + dashes, given.length - dashes}};
    for (const cli_option *option = cli_options; option->name; option++) {
        if (dashes == 2 ? ls_slice_equal(nearest.typed, ls_slice_of(option->name))
                        : given.length == 2 && given.data[1] == option->letter) {
            *found = option;
            return LAKESCAN_OK;
        }
        ls_nearest_offer(&nearest, option->name);
    }
    if (nearest.best && nearest.typed.length > 1) {
        return LS_INVALID(error, "unknown option '%.*s'; did you mean '--%s'?", (int)given.length,
                          given.data, nearest.best);
    }
    return LS_INVALID(error, "unknown option '%.*s'; see 'lakescan --help'", (int)given.length,
                      given.data);
}

static lakescan_status next_argument(word_cursor *cursor, argument *out, lakescan_error *error) {
    if (!cursor->options_ended && *cursor->next && strcmp(*cursor->next, "--") == 0) {
        cursor->options_ended = true;
        cursor->next++;
    }
    const char *word = *cursor->next;
    *out = (argument){.value = word};
    if (!word) {
        return LAKESCAN_OK;
    }
    cursor->next++;
    /* A query may begin with a comment. */
    const bool comment = word[0] == '-' && word[strcspn(word, "= \n")] != '=' && strchr(word, '\n');
    if (cursor->options_ended || word[0] != '-' || word[1] == '\0' || comment) {
        return LAKESCAN_OK;
    }
    const ls_slice given = {word, strcspn(word, "=")};
    LS_TRY(find_option(given, &out->option, error));
    const bool attached = word[given.length] == '=';
    if (!out->option->value) {
        out->value = "";
        return attached ? LS_INVALID(error, "--%s takes no value", out->option->name) : LAKESCAN_OK;
    }
    if (!attached && !*cursor->next) {
        return LS_INVALID(error, "%s needs a value: %s %s", word, word, out->option->value);
    }
    out->value = attached ? word + given.length + 1 : *cursor->next++;
    return LAKESCAN_OK;
}

static lakescan_status find_command(const char *word, cli_command *command, lakescan_error *error) {
    ls_nearest nearest = {.typed = ls_slice_of(word)};
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        if (strcmp(word, cli_commands[i].name) == 0) {
            *command = (cli_command)i;
            return LAKESCAN_OK;
        }
        ls_nearest_offer(&nearest, cli_commands[i].name);
    }
    ls_nearest_offer(&nearest, "help");
    ls_nearest_offer(&nearest, "--version");
    if (strpbrk(word, "/.")) {
        return LS_INVALID(error, "the command comes first; did you mean 'lakescan read %.*s%s'?",
                          SHOWN(word));
    }
    if (nearest.best) {
        return LS_INVALID(error, "unknown command '%s'; did you mean '%s'?", word, nearest.best);
    }
    return LS_INVALID(error, "unknown command '%.*s%s'; see 'lakescan --help'", SHOWN(word));
}

/* Takes the command and the table, and notes a wish for help or the version. */
static lakescan_status take_operands(cli_request *request, char **words, lakescan_error *error) {
    word_cursor cursor = {.next = words};
    const char *surplus = NULL;
    for (;;) {
        argument given;
        LS_TRY(next_argument(&cursor, &given, error));
        if (!given.value) {
            break;
        }
        if (given.option) {
            request->help |= given.option->action == CLI_SHOW_HELP;
            request->version |= given.option->action == CLI_SHOW_VERSION;
        } else if (request->command == CLI_NO_COMMAND && strcmp(given.value, "help") == 0) {
            request->help = true;
        } else if (request->command == CLI_NO_COMMAND) {
            LS_TRY(find_command(given.value, &request->command, error));
        } else if (!request->location) {
            request->location = given.value;
        } else if (!surplus) {
            surplus = given.value;
        }
    }
    if (request->help || (request->version && request->command == CLI_NO_COMMAND)) {
        return LAKESCAN_OK;
    }
    if (request->command == CLI_NO_COMMAND) {
        return LS_INVALID(error,
                          "no command given, such as 'lakescan read TABLE'; see 'lakescan --help'");
    }
    const char *name = cli_commands[request->command].name;
    if (request->version) {
        return LS_INVALID(error, "--version does not apply to %s; --at picks a table's version",
                          name);
    }
    const char *operand = request->command == CLI_SQL ? "query" : "table";
    if (request->command != CLI_TABLES && (!request->location || !request->location[0])) {
        return LS_INVALID(error, "%s needs a %s; see 'lakescan help %s'", name, operand, name);
    }
    if (surplus) {
        return LS_INVALID(error,
                          "unexpected argument '%.*s%s': %s takes one %s, and a value with "
                          "spaces or a glob needs quotes",
                          SHOWN(surplus), name, operand);
    }
    if (request->command == CLI_SQL) {
        request->query = request->location;
        request->location = NULL;
    }
    return LAKESCAN_OK;
}

static lakescan_status note_given(cli_request *request, const char *key, const char *value,
                                  lakescan_error *error) {
    ls_text_append(&request->given, key, strlen(key) + 1);
    ls_text_append(&request->given, value, strlen(value) + 1);
    return ls_text_check(&request->given, error);
}

static lakescan_status set_setting(cli_request *request, const char *key, const char *value,
                                   lakescan_error *error) {
    LS_TRY(lakescan_options_set(request->settings, key, value, error));
    if (strcmp(key, "limit") == 0) {
        request->limit = strtoll(value, NULL, 10);
    } else if (strcmp(key, "threads") == 0) {
        request->threads = strtoll(value, NULL, 10);
    }
    return note_given(request, key, value, error);
}

static lakescan_status set_any_setting(cli_request *request, const char *assignment,
                                       lakescan_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) {
        /* The word is not repeated, as it may be a secret. */
        return LS_INVALID(error, "--set needs KEY=VALUE");
    }
    char *key = strndup(assignment, (size_t)(equals - assignment));
    if (!key) {
        return LS_OUT_OF_MEMORY(error);
    }
    const lakescan_status status = set_setting(request, key, equals + 1, error);
    free(key);
    return status;
}

static lakescan_status take_option(cli_request *request, argument given, lakescan_error *error) {
    switch (given.option->action) {
    case CLI_SET_SETTING:
    case CLI_SET_SETTING_ONCE:
        return set_setting(request, given.option->setting, given.value, error);
    case CLI_SWITCH_ON: return set_setting(request, given.option->setting, "true", error);
    case CLI_SET_ANY_SETTING: return set_any_setting(request, given.value, error);
    case CLI_SET_CATALOG:
        request->catalog = given.value;
        return note_given(request, "catalog", given.value, error);
    case CLI_SET_FORMAT: return cli_format_by_name(given.value, &request->format, error);
    case CLI_SET_OUTPUT:
        request->output = strcmp(given.value, "-") == 0 ? NULL : given.value;
        return given.value[0] ? LAKESCAN_OK : LS_INVALID(error, "-o needs a file name");
    case CLI_SHOW_METRICS: request->metrics = true; break;
    case CLI_SHOW_HELP:
    case CLI_SHOW_VERSION: break;
    }
    return LAKESCAN_OK;
}

static lakescan_status take_options(cli_request *request, char **words, lakescan_error *error) {
    const char *name = cli_commands[request->command].name;
    word_cursor cursor = {.next = words};
    uint64_t seen = 0;
    for (;;) {
        argument given;
        LS_TRY(next_argument(&cursor, &given, error));
        if (!given.value) {
            return LAKESCAN_OK;
        }
        if (!given.option) {
            continue;
        }
        if (!cli_command_in(request->command, given.option->commands)) {
            return LS_INVALID(error, "--%s does not apply to %s; see 'lakescan help %s'",
                              given.option->name, name, name);
        }
        const uint64_t bit = UINT64_C(1) << (given.option - cli_options);
        if (given.option->action == CLI_SET_SETTING_ONCE && (seen & bit)) {
            return LS_INVALID(error, "--%s is given twice; join the two into one",
                              given.option->name);
        }
        seen |= bit;
        LS_TRY(take_option(request, given, error));
    }
}

/* Reads the 'text' that `cursor` starts with, if any. */
static void read_sql_string(const char *cursor, ls_text *content) {
    while (*cursor == '\'') {
        const size_t length = strcspn(++cursor, "'");
        const bool closed = cursor[length] != '\0';
        ls_text_append(content, cursor, length + (closed && cursor[length + 1] == '\''));
        cursor += length + closed;
    }
}

static lakescan_status check_apart_from_query(const char *output, const char *query,
                                              lakescan_error *error) {
    lakescan_status status = LAKESCAN_OK;
    ls_text location = {0};
    for (const char *call = query;
         status == LAKESCAN_OK && (call = strcasestr(call, "lakescan"));) {
        call += strlen("lakescan");
        call += strncasecmp(call, "_changes", strlen("_changes")) == 0 ? strlen("_changes") : 0;
        ls_text_clear(&location);
        read_sql_string(call + strspn(call, "( \t\r\n"), &location);
        if (location.length > 0) {
            status = cli_output_check_apart(output, ls_text_string(&location), error);
        }
    }
    ls_text_free(&location);
    return status;
}

static lakescan_status check_output_file(cli_request *request, lakescan_error *error) {
    if (request->query) {
        LS_TRY(check_apart_from_query(request->output, request->query, error));
    } else if (request->location && !request->catalog) {
        LS_TRY(cli_output_check_apart(request->output, request->location, error));
    }
    if (request->format == &cli_no_format) {
        return LS_INVALID(error, "--format none writes nothing, so it takes no -o");
    }
    if (request->format || request->command == CLI_COUNT_ROWS) {
        return LAKESCAN_OK;
    }
    return cli_format_by_extension(request->output, &request->format, error);
}

static lakescan_status check_parquet(const cli_request *request, lakescan_error *error) {
    if (!cli_command_in(request->command, CLI_ROW_COMMANDS)) {
        return LS_INVALID(error, "%s does not write Parquet; use .csv, .jsonl, .arrow or .txt",
                          cli_commands[request->command].name);
    }
    if (!request->output) {
        return LS_INVALID(error, "Parquet needs -o FILE; standard output takes table, csv, "
                                 "spreadsheet, jsonl, arrow or none");
    }
    return LAKESCAN_OK;
}

lakescan_status cli_request_parse(cli_request *request, char **words, lakescan_error *error) {
    *request = (cli_request){.command = CLI_NO_COMMAND, .limit = -1};
    LS_TRY(take_operands(request, words, error));
    if (request->help || request->version) {
        return LAKESCAN_OK;
    }
    LS_TRY(lakescan_options_create(&request->settings, error));
    /* The command scans once, so what it kept would only cost fresh pages. */
    LS_TRY(lakescan_options_set(request->settings, "cache", "false", error));
    LS_TRY(take_options(request, words, error));
    if (request->command == CLI_TABLES && !request->catalog) {
        return LS_INVALID(error, "tables needs --catalog CATALOG");
    }
    if (request->command == CLI_CHANGES) {
        LS_TRY(set_setting(request, "changes", "true", error));
    }
    if (request->output) {
        LS_TRY(check_output_file(request, error));
    }
    return request->format == &cli_parquet_format ? check_parquet(request, error) : LAKESCAN_OK;
}

void cli_request_release(cli_request *request) {
    lakescan_options_release(request->settings);
    ls_text_free(&request->given);
}
