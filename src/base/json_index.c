#include "base/json_index.h"

#include <stdlib.h>

typedef struct ls_json_item {
    ls_slice key;
    const ls_json *member;
} item;

const ls_json *ls_json_index_find(const ls_json_index *index, ls_slice key) {
    ls_probe probe = ls_hash_table_probe(&index->table, ls_hash(key));
    for (size_t i; ls_probe_next(&probe, &i);) {
        if (ls_slice_equal(index->items[i].key, key)) {
            return index->items[i].member;
        }
    }
    return NULL;
}

bool ls_json_index_build(ls_json_index *index, const ls_json *parent, const char *by) {
    const ls_json *member = ls_json_members(parent, by ? LS_JSON_ARRAY : LS_JSON_OBJECT);
    if (member && !(index->items = calloc(parent->count, sizeof(item)))) {
        return false;
    }
    for (size_t i = 0; member; member = member->next, i++) {
        const ls_json *named = by ? ls_json_get(member, by) : NULL;
        index->items[i] = (item){named ? named->text : member->key, member};
        const ls_slice key = index->items[i].key;
        if (!ls_json_index_find(index, key) && !ls_hash_table_add(&index->table, ls_hash(key), i)) {
            return false;
        }
    }
    return true;
}

void ls_json_index_free(ls_json_index *index) {
    ls_hash_table_free(&index->table);
    free(index->items);
    index->items = NULL;
}
