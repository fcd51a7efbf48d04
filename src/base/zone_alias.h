/* The names that Java, which wrote most zone names in files, reads otherwise than the system. */
#ifndef LS_BASE_ZONE_ALIAS_H
#define LS_BASE_ZONE_ALIAS_H

#include <stdbool.h>

/* Whether `name` is one of `names`, which stand between spaces. */
bool ls_zone_is_listed(const char *name, const char *names);

/* The name or offset that `name` stands for in Java; most often `name` itself. */
const char *ls_zone_resolve_alias(const char *name);

#endif
