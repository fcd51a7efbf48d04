/* The help text. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/text.h"
#include "grammar.h"

/* Appends the help of one command, or with CLI_NO_COMMAND the overview. */
void cli_help_add(ls_text *out, cli_command command);

#endif
