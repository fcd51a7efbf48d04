/* Writes the manual page, or the completions for a shell. */
#include "describe_cli.h"

#include <string.h>

static const struct {
    const char *name;
    void (*print)(FILE *out);
} kinds[] = {{"man", print_manual},
             {"bash", print_bash_completion},
             {"zsh", print_zsh_completion},
             {"fish", print_fish_completion}};

void print_commands(FILE *out, unsigned commands, const char *separator) {
    const char *before = "";
    for (cli_command command = 0; command < CLI_NO_COMMAND; command++) {
        if (cli_command_in(command, commands)) {
            fprintf(out, "%s%s", before, cli_commands[command].name);
            before = separator;
        }
    }
}

static int write_file(const char *path, void (*print)(FILE *out)) {
    FILE *out = fopen(path, "w");
    if (out) {
        print(out);
        const bool failed = ferror(out);
        if (fclose(out) == 0 && !failed) {
            return 0;
        }
    }
    perror(path);
    return 1;
}

int main(int count, char **words) {
    for (size_t i = 0; count == 3 && i < LS_COUNT(kinds); i++) {
        if (strcmp(words[1], kinds[i].name) == 0) {
            return write_file(words[2], kinds[i].print);
        }
    }
    fputs("Usage: describe_cli man|bash|zsh|fish FILE\n", stderr);
    return 2;
}
