/* The shortest digits of a float, which C++ has and C lacks. */
#ifndef LS_BASE_SHORTEST_H
#define LS_BASE_SHORTEST_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the fewest digits that read back as `value`, as a float if `single`, else as a double;
 * with an exponent unless `plain`. Returns the end of what it wrote. */
char *ls_shortest(char *out, char *limit, double value, bool single, bool plain);

#ifdef __cplusplus
}
#endif

#endif
