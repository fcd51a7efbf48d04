/* The shortest digits of a float, from std::to_chars. */
#include "base/shortest.h"

#include <charconv>

char *ls_shortest(char *out, char *limit, double value, bool single, bool plain) {
    const auto notation = plain ? std::chars_format::fixed : std::chars_format::scientific;
    return single ? std::to_chars(out, limit, static_cast<float>(value), notation).ptr
                  : std::to_chars(out, limit, value, notation).ptr;
}
