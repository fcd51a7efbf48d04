#include "exec/parallel_map.h"

#include <stdlib.h>

#include "exec/workers.h"

typedef struct wave {
    const ls_parallel_map *map;
    ls_map_item *items[LS_WIDEST_WAVE];
} wave;

static void insert_after(ls_parallel_map *map, ls_map_item *before, ls_map_item *item) {
    ls_map_item **link = before ? &before->next : &map->first;
    item->next = *link;
    *link = item;
    map->last = item->next ? map->last : item;
    map->count++;
}

void ls_parallel_map_add(ls_parallel_map *map, ls_map_item *item) {
    insert_after(map, map->first ? map->last : NULL, item);
}

static ls_status run_item(void *state, size_t index, ls_error *error) {
    const wave *self = state;
    ls_map_item *item = self->items[index];
    if (self->map->run(self->map->state, item, error) != LAKESCAN_OK) {
        item->failure = malloc(sizeof *error);
        LS_TRY_ALLOCATE(item->failure, error);
        *item->failure = *error;
    }
    item->done = true;
    return LAKESCAN_OK;
}

static void insert_found(ls_parallel_map *map, ls_map_item *finder) {
    for (ls_map_item *before = finder; finder->found; before = before->next) {
        ls_map_item *item = finder->found;
        finder->found = item->next;
        insert_after(map, before, item);
    }
}

static ls_status run_wave(ls_parallel_map *map, ls_error *error) {
    assert(map->width > 0 && map->widest <= LS_WIDEST_WAVE);
    LS_TRY(ls_runtime_check(map->runtime, error));
    for (size_t before = SIZE_MAX; map->count < map->width && map->count != before;) {
        before = map->count;
        LS_TRY(map->feed(map->state, error));
    }
    wave self = {.map = map};
    size_t count = 0;
    ls_map_item *item = map->first;
    for (size_t i = 0; item && i < map->width; i++, item = item->next) {
        if (!item->done) {
            self.items[count++] = item;
        }
    }
    map->width = LS_MIN(2 * map->width, map->widest);
    const ls_status status = ls_workers_loop(map->runtime->workers, count, run_item, &self, error);
    for (size_t i = 0; i < count; i++) {
        insert_found(map, self.items[i]);
    }
    return status;
}

static void give_first(ls_parallel_map *map) {
    if (map->given) {
        free(map->given->failure);
        map->free(map->given);
    }
    map->given = map->first;
    if (map->first) {
        map->first = map->first->next;
        map->count--;
    }
}

ls_status ls_parallel_map_next(ls_parallel_map *map, ls_map_item **item, ls_error *error) {
    *item = NULL;
    if (!map->first || !map->first->done) {
        LS_TRY(run_wave(map, error));
    }
    if (map->first && map->first->failure) {
        *error = *map->first->failure;
        return error->code;
    }
    give_first(map);
    *item = map->given;
    return LAKESCAN_OK;
}

void ls_parallel_map_free(ls_parallel_map *map) {
    while (map->given || map->first) {
        give_first(map);
    }
}
