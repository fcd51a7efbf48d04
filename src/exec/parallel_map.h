/* The one way in which planners work in parallel: items run on several threads, and come back in
 * the order in which they were added. A failure is reported when its item's turn comes, so timing
 * decides nothing.
 *
 * Items run in waves, and only while the caller waits for one: nothing goes on in the background.
 * The first waves are narrow, so that a caller who wants only the first item pays for no others. */
#ifndef LS_EXEC_PARALLEL_MAP_H
#define LS_EXEC_PARALLEL_MAP_H

#include "base/runtime.h"

enum { LS_WIDEST_WAVE = 64 };

/* The first member of each user's own struct. Start from {0}. */
typedef struct ls_map_item {
    struct ls_map_item *next;
    struct ls_map_item *found; /* a chain of further items, which `run` wants right after this */
    ls_error *failure;
    bool done;
} ls_map_item;

/* Start from the members up to `widest`. For one thread at a time. */
typedef struct ls_parallel_map {
    const ls_runtime *runtime;
    void *state;
    /* On the caller's thread, while the next wave has room: adds items, or none if there are no
     * more for now. If the map is empty too, that is its end. */
    ls_status (*feed)(void *state, ls_error *error);
    ls_status (*run)(void *state, ls_map_item *item, ls_error *error); /* on any thread */
    void (*free)(ls_map_item *item);
    size_t width; /* of the next wave; it doubles up to `widest`, at most LS_WIDEST_WAVE */
    size_t widest;
    ls_map_item *first; /* those that have not been given yet */
    ls_map_item *last;
    size_t count;
    ls_map_item *given;
} ls_parallel_map;

/* Takes the item. */
void ls_parallel_map_add(ls_parallel_map *map, ls_map_item *item);

/* Gives the next item, which has run, or NULL at the end. It lasts until the next call. */
ls_status ls_parallel_map_next(ls_parallel_map *map, ls_map_item **item, ls_error *error);
void ls_parallel_map_free(ls_parallel_map *map);

#endif
