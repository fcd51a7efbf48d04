/* Java properties files, as hoodie.properties is one. */
#ifndef LS_TABLE_HUDI_PROPERTIES_H
#define LS_TABLE_HUDI_PROPERTIES_H

#include "table/hudi/tree.h"

/* Gives an object of strings, each of which ends with a zero. */
ls_status ls_hudi_properties_parse(ls_slice text, ls_arena *arena, const ls_json **properties,
                                   ls_error *error);

static inline bool ls_hudi_flag(const ls_json *properties, const char *key, bool otherwise) {
    const ls_slice value = ls_json_get_string(properties, key);
    return value.length ? ls_slice_equal_ignoring_case(value, ls_slice_of("true")) : otherwise;
}

/* Takes the next item off a list, without the spaces around it; false at the list's end. */
bool ls_hudi_list_next(ls_slice *list, char separator, ls_slice *item);

typedef struct ls_hudi_names {
    const char **names;
    size_t count;
} ls_hudi_names;

/* The items of a comma-separated list, but for empty ones. */
ls_status ls_hudi_names_parse(ls_slice list, ls_arena *arena, ls_hudi_names *names,
                              ls_error *error);

#endif
