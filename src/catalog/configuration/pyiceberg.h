/* A catalog's properties as pyiceberg finds them: in .pyiceberg.yaml, and over those in the
 * variables PYICEBERG_CATALOG__NAME__KEY. */
#ifndef LS_CATALOG_CONFIGURATION_PYICEBERG_H
#define LS_CATALOG_CONFIGURATION_PYICEBERG_H

#include "base/arena.h"

typedef struct ls_property {
    const char *key;    /* in lower case, with dots between the keys of nested maps */
    const char *value;  /* a list's items have spaces between them */
    const char *source; /* the file's path, or the variable's name */
} ls_property;

typedef struct ls_pyiceberg_entry {
    const char *name;        /* as it was asked for, or the default catalog's */
    ls_property *properties; /* each key once */
    size_t count;
    bool in_file;
    bool in_variables;
    const char *file;       /* that pyiceberg reads; NULL if there is none */
    bool in_working_folder; /* the file was found only there */
    const char *searched;   /* the folders, for a message */
    const char *nearest;    /* among the names that are configured; NULL if none is near */
    const char *names;      /* all of those, for a message */
} ls_pyiceberg_entry;

/* An empty `name` stands for the default catalog. A name that is not configured is no failure. */
ls_status ls_pyiceberg_find(const char *name, ls_arena *arena, ls_pyiceberg_entry *entry,
                            ls_error *error);

#endif
