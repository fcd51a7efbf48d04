/* Completions for bash, zsh and fish: the commands, each one's own options, and their values. */
#include <string.h>

#include "describe_cli.h"

/* The values of an option, with spaces between them; empty if it takes free text or a file. Parquet
 * is left out: only some commands write it, to a file whose name already says so. */
static const char *choices_of(const cli_option *option) {
    static const char *const known[][2] = {{"format", "table csv spreadsheet jsonl arrow none"},
                                           {"engine", "auto native reference kernel"},
                                           {"table-format", "delta iceberg hudi"}};
    for (size_t i = 0; i < LS_COUNT(known); i++) {
        if (strcmp(option->name, known[i][0]) == 0) {
            return known[i][1];
        }
    }
    return "";
}

static bool takes_file(const cli_option *option) {
    return option->action == CLI_SET_OUTPUT;
}

/* For use between single quotes. Each of `special` gets a backslash. */
static void print_quoted(FILE *out, const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", out);
        } else {
            fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

/* Before a command is known, only help and the version are offered. */
static bool is_offered(const cli_option *option, cli_command command) {
    return command == CLI_NO_COMMAND
               ? option->action == CLI_SHOW_HELP || option->action == CLI_SHOW_VERSION
               : cli_command_in(command, option->commands);
}

static const char *pattern_of(cli_command command) {
    return command == CLI_NO_COMMAND ? "*" : cli_commands[command].name;
}

void print_bash_completion(FILE *out) {
    fputs("_lakescan() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local command= offers= each\n"
          "    # bash cuts --name=value into three words.\n"
          "    [[ $word == = ]] && word=\n"
          "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    for each in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
          "        case $each in ",
          out);
    print_commands(out, CLI_ALL_COMMANDS, "|");
    fputs(") command=$each; break ;; esac\n    done\n    case $before in\n", out);
    for (const cli_option *option = cli_options; option->name; option++) {
        if (takes_file(option)) {
            fprintf(out, "    -%c|--%s) ;;\n", option->letter, option->name);
        } else if (option->value) {
            fprintf(out, "    --%s) offers='%s'; compopt +o default 2>/dev/null ;;\n", option->name,
                    choices_of(option));
        }
    }
    fputs("    *) if [[ $word == -* ]]; then\n        case $command in\n", out);
    for (cli_command command = 0; command <= CLI_NO_COMMAND; command++) {
        fprintf(out, "        %s) offers='", pattern_of(command));
        for (const cli_option *option = cli_options; option->name; option++) {
            if (is_offered(option, command)) {
                fprintf(out, " --%s", option->name);
            }
        }
        fputs("' ;;\n", out);
    }
    fputs("        esac\n    elif [[ -z $command ]]; then\n        offers='help ", out);
    print_commands(out, CLI_ALL_COMMANDS, " ");
    fputs("'\n    fi ;;\n    esac\n"
          "    COMPREPLY=($(compgen -W \"$offers\" -- \"$word\"))\n"
          "}\ncomplete -o default -F _lakescan lakescan\n",
          out);
}

static void print_zsh_option(FILE *out, const cli_option *option, bool by_letter) {
    if (by_letter) {
        fprintf(out, "        '-%c[", option->letter);
    } else {
        fprintf(out, "        '%s--%s%s[", option->action == CLI_SET_ANY_SETTING ? "*" : "",
                option->name, option->value ? "=" : "");
    }
    print_quoted(out, option->summary, "[]:\\");
    if (!option->value) {
        fputs("]' \\\n", out);
    } else if (*choices_of(option)) {
        fprintf(out, "]:%s:(%s)' \\\n", option->value, choices_of(option));
    } else {
        fprintf(out, "]:%s:%s' \\\n", option->value, takes_file(option) ? "_files" : " ");
    }
}

void print_zsh_completion(FILE *out) {
    fputs("#compdef lakescan\n\nlocal -a known=(\n", out);
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        fprintf(out, "    '%s:", cli_commands[i].name);
        print_quoted(out, cli_commands[i].summary, "\\");
        fputs("'\n", out);
    }
    fputs(")\ncase ${words[2,CURRENT-1][(r)(", out);
    print_commands(out, CLI_ALL_COMMANDS, "|");
    fputs(")]} in\n", out);
    for (cli_command command = 0; command <= CLI_NO_COMMAND; command++) {
        fprintf(out, "%s)\n    _arguments \\\n", pattern_of(command));
        for (const cli_option *option = cli_options; option->name; option++) {
            if (is_offered(option, command)) {
                print_zsh_option(out, option, false);
            }
            if (is_offered(option, command) && option->letter) {
                print_zsh_option(out, option, true);
            }
        }
        if (command == CLI_NO_COMMAND) {
            fputs("        '*: :{_describe command known}' ;;\n", out);
        } else {
            fprintf(out, "        '1:command:' '2:%s' ;;\n",
                    command == CLI_SQL ? "query: " : "table:_files");
        }
    }
    fputs("esac\n", out);
}

void print_fish_completion(FILE *out) {
    fputs("set -l commands ", out);
    print_commands(out, CLI_ALL_COMMANDS, " ");
    fputc('\n', out);
    const char *at_start = "complete -c lakescan -n \"not __fish_seen_subcommand_from $commands\"";
    for (size_t i = 0; i < CLI_NO_COMMAND; i++) {
        fprintf(out, "%s -f -a %s -d '", at_start, cli_commands[i].name);
        print_quoted(out, cli_commands[i].summary, "\\");
        fputs("'\n", out);
    }
    for (const cli_option *option = cli_options; option->name; option++) {
        if (option->commands == 0) {
            fputs(at_start, out);
        } else if (option->action == CLI_SHOW_HELP) {
            fputs("complete -c lakescan", out);
        } else {
            fputs("complete -c lakescan -n '__fish_seen_subcommand_from ", out);
            print_commands(out, option->commands, " ");
            fputc('\'', out);
        }
        fprintf(out, " -l %s", option->name);
        if (option->letter) {
            fprintf(out, " -s %c", option->letter);
        }
        if (takes_file(option)) {
            fputs(" -r", out);
        } else if (option->value) {
            fprintf(out, " -x -a '%s'", choices_of(option));
        }
        fputs(" -d '", out);
        print_quoted(out, option->summary, "\\");
        fputs("'\n", out);
    }
}
