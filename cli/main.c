/* The lakescan command as a program of its own. docs/cli.md describes it for users. */
#include "program.h"

int main(int count, char **words) {
    return cli_program_run(count > 0 ? words + 1 : words, NULL);
}
