/* The names, environment variables and forms of the options. */
#ifndef LS_STORE_OPTION_NAMES_H
#define LS_STORE_OPTION_NAMES_H

#include "store/options.h"

typedef enum ls_option_form {
    LS_FORM_TEXT,
    LS_FORM_LINE,
    LS_FORM_BOOLEAN,
    LS_FORM_NUMBER,
    LS_FORM_POSITIVE,
    LS_FORM_DURATION,
    LS_FORM_URL,
    LS_FORM_HOST,
    LS_FORM_CHOICE,
    LS_FORM_FALSE,  /* true is not supported */
    LS_FORM_NOTHING /* no value is */
} ls_option_form;

typedef struct ls_option_entry {
    const char *names;     /* with spaces between them */
    const char *variables; /* likewise; the first that is set counts */
    ls_option_form form;
} ls_option_entry;

extern const ls_option_entry ls_option_entries[LS_OPTION_COUNT];

/* The words that are valid beside what the form allows, or NULL. */
extern const char *const ls_option_choices[LS_OPTION_COUNT];

#endif
