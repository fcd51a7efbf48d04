/* Locations of files and folders. Inside the library one is a plain path, or scheme://host/path
 * with nothing percent-encoded. */
#ifndef LS_BASE_LOCATION_H
#define LS_BASE_LOCATION_H

#include "base/arena.h"

/* The length of the scheme in "scheme:/...", or 0 for a plain path. */
size_t ls_location_scheme_length(ls_slice location);

/* The path in a plain path or a file: location, or NULL if it is on another host or store. */
const char *ls_location_local_path(const char *location);

/* What follows the last slash. */
const char *ls_location_name(const char *location);

/* A location as users give it: a path is taken literally and made absolute, a file: URL is decoded,
 * and trailing slashes go. */
ls_status ls_location_from_user(const char *given, ls_arena *arena, const char **location,
                                ls_error *error);

/* Appends the location of a percent-encoded URI, which is absolute or relative to `folder`. */
ls_status ls_location_resolve(const char *folder, ls_slice uri, ls_text *out, ls_error *error);

/* Appends a line with a command that reads `location`, ready to be copied into a shell. */
void ls_location_add_command(const char *location, const char *options, ls_text *out);

/* Decodes %XX once. A plus stays a plus, and so does a percent sign without two digits. */
void ls_percent_decode(ls_slice encoded, ls_text *out);

#endif
