/* The name of a table or a namespace: its levels, and the text that users type for it. */
#ifndef LS_CATALOG_NAME_H
#define LS_CATALOG_NAME_H

#include "base/arena.h"

enum { LS_DEEPEST_NAME = 32 };

/* The levels are borrowed. Those of a parsed name end with a zero. */
typedef struct ls_name {
    ls_slice levels[LS_DEEPEST_NAME];
    size_t depth;
} ls_name;

ls_status ls_name_parse(const char *text, ls_arena *arena, ls_name *name, ls_error *error);

/* Appends its first `depth` levels, quoted where they need it. */
void ls_name_format(const ls_name *name, size_t depth, ls_text *out);

#endif
