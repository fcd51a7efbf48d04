/* Reads the actions of a JSON log file, or of a range of it, through a small buffer. */
#ifndef LS_TABLE_DELTA_LINES_H
#define LS_TABLE_DELTA_LINES_H

#include "base/json.h"
#include "table/delta/log.h"

typedef struct ls_delta_lines {
    const ls_runtime *runtime;
    const char *folder;
    const ls_delta_log_file *file;
    int64_t start;      /* ranges [start, end) that cover a file give each action once */
    int64_t end;        /* 0 for the file's end */
    bool without_files; /* add, remove and cdc actions may be left out, unparsed */
    /* Gets each action's object, and sets `*done` to stop early. */
    ls_status (*visit)(void *state, const ls_json *action, bool *done, ls_error *error);
    void *state;  /* its first argument */
    int64_t size; /* set to the file's */
} ls_delta_lines;

/* A failure names the file, and so its version. */
ls_status ls_delta_lines_read(ls_delta_lines *lines, ls_error *error);

#endif
