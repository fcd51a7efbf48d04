/* Finds the members of a long object or array without a search for each. Start from {0}. */
#ifndef LS_BASE_JSON_INDEX_H
#define LS_BASE_JSON_INDEX_H

#include "base/hash_table.h"
#include "base/json.h"

typedef struct ls_json_index {
    ls_hash_table table;        /* over `items` */
    struct ls_json_item *items; /* from malloc */
} ls_json_index;

/* Indexes an object's members by their keys or, given `by`, an array's objects by the text of their
 * member of that name. Any other `parent` leaves it empty. False when memory is out. */
bool ls_json_index_build(ls_json_index *index, const ls_json *parent, const char *by);

/* The first member with this key, or NULL. */
const ls_json *ls_json_index_find(const ls_json_index *index, ls_slice key);
void ls_json_index_free(ls_json_index *index);

#endif
