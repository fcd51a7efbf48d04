/* The words may hold secrets, so they travel in the environment, which other users cannot read.
 * lakescan/__main__.py takes them out again. */
#include "python.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "run pip install 'lakescan[duckdb]', or set LAKESCAN_PYTHON to a Python that has it"

/* With -c, Python would look in the current folder first, which may hold anybody's files. */
static char start_script[] =
    "import sys\n"
    "sys.path = list(filter(None, sys.path))\n"
    "try:\n"
    "    from lakescan.__main__ import resume\n"
    "except ImportError as error:\n"
    "    sys.exit('lakescan: %s needs DuckDB through Python (%s: %s); %s'\n"
    "             % (sys.argv[1], sys.executable, error, sys.argv[2]))\n"
    "resume()\n";

static bool export_words(char **words) {
    for (size_t i = 0;; i++) {
        char name[40];
        snprintf(name, sizeof name, "LAKESCAN_WORD_%zu", i);
        if (!words[i]) {
            return unsetenv(name) == 0;
        }
        if (setenv(name, words[i], true) != 0) {
            return false;
        }
    }
}

lakescan_status cli_python_take_over(char **words, const char *purpose, lakescan_error *error) {
    char *chosen = getenv("LAKESCAN_PYTHON");
    char *python = chosen && chosen[0] ? chosen : "python3";
    if (export_words(words)) {
        execvp(python, (char *[]){python, "-c", start_script, (char *)purpose, ADVICE, NULL});
    }
    return LS_FAIL(error, LAKESCAN_UNSUPPORTED, "%s needs DuckDB through Python (%s: %s); " ADVICE,
                   purpose, python, strerror(errno));
}
