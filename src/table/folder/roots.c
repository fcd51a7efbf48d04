#include "table/folder/roots.h"

#include "store/address.h"
#include "table/folder/folder.h"
#include "table/folder/glob.h"
#include "table/folder/guard.h"
#include "table/folder/partitions.h"

static ls_status make_roots(ls_folder_table *table, size_t count, ls_error *error) {
    table->top.children = LS_ARENA_NEW(&table->base.arena, ls_folder, count);
    LS_TRY_ALLOCATE(table->top.children, error);
    table->top.child_count = count;
    table->top.listed = true;
    return LAKESCAN_OK;
}

static ls_status start_root(const ls_runtime *runtime, ls_folder_table *table, const char *location,
                            ls_folder *root, ls_error *error) {
    bool is_glob = false;
    LS_TRY(ls_folder_is_glob(runtime, location, &is_glob, error));
    *root = (ls_folder){location, .pattern = is_glob ? location : NULL, .checks_above = !is_glob};
    return is_glob ? ls_glob_parse(runtime, location, &table->base.arena, &root->location,
                                   &root->glob, error)
                   : LAKESCAN_OK;
}

/* The length of the folder that both lie in, or are. `folder` is the start of a location. */
static size_t common_length(ls_slice folder, const char *location) {
    size_t common = 0;
    for (size_t i = 0;; i++) {
        const bool ended = i == folder.length;
        if ((ended || folder.data[i] == '/') && (!location[i] || location[i] == '/')) {
            common = i;
        }
        if (ended || folder.data[i] != location[i]) {
            return common;
        }
    }
}

/* The length of the folder without the key=value folders at its end. */
static size_t length_above_partitions(ls_slice folder) {
    for (;;) {
        size_t start = folder.length;
        while (start > 0 && folder.data[start - 1] != '/') {
            start--;
        }
        const ls_slice name = {folder.data + start, folder.length - start};
        if (start == 0 ||
            !(name.length == 0 || ls_slice_is(name, ".") || memchr(name.data, '=', name.length))) {
            return folder.length;
        }
        folder.length = start - 1;
    }
}

/* The last name counts only if it is a folder's, which it is unless it looks like a data file's. */
static ls_status add_path_values(ls_folder_table *table, ls_folder *root, size_t start,
                                 ls_error *error) {
    const char *rest = root->location + start;
    for (ls_slice name; (name = ls_next_word(&rest, "/")).length > 0;) {
        const bool last = name.data[name.length] == '\0';
        if (!last || !root->maybe_file || !ls_file_format_by_extension(name.data)) {
            LS_TRY(ls_folder_add_named_value(table, name, root->location, &root->values, error));
        }
    }
    return LAKESCAN_OK;
}

/* A glob or a list picks from a table, so its partitions may start above what all paths share. */
static ls_status add_shared_values(ls_folder_table *table, ls_slice shared, ls_error *error) {
    const size_t start = length_above_partitions(shared);
    for (size_t i = 0; i < table->top.child_count; i++) {
        LS_TRY(add_path_values(table, &table->top.children[i], start, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_folder_start_at_location(const ls_runtime *runtime, ls_folder_table *table,
                                      ls_error *error) {
    LS_TRY(make_roots(table, 1, error));
    ls_folder *root = table->top.children;
    LS_TRY(start_root(runtime, table, table->base.location, root, error));
    if (root->glob.next) {
        return add_shared_values(table, ls_slice_of(root->location), error);
    }
    ls_folder_prefetch(runtime, root->location);
    return LAKESCAN_OK;
}

ls_status ls_folder_start_at_list(const ls_runtime *runtime, ls_folder_table *table,
                                  const char *const *locations, size_t count, ls_error *error) {
    ls_arena *arena = &table->base.arena;
    table->base.location = count == 1
                               ? locations[0]
                               : ls_arena_format(arena, "%s and %zu more", locations[0], count - 1);
    LS_TRY_ALLOCATE(table->base.location, error);
    LS_TRY(make_roots(table, count, error));
    ls_slice shared = {0};
    for (size_t i = 0; i < count; i++) {
        ls_folder *root = &table->top.children[i];
        LS_TRY(start_root(runtime, table, locations[i], root, error));
        root->maybe_file = !root->glob.next;
        const char *slash = root->maybe_file ? strrchr(root->location, '/') : NULL;
        const size_t length = slash ? (size_t)(slash - root->location) : strlen(root->location);
        shared = i == 0 ? (ls_slice){root->location, length} : shared;
        shared.length = LS_MIN(common_length(shared, root->location), length);
    }
    return add_shared_values(table, shared, error);
}

/* Between a table's folder and such a partition's, there is none that could be another table. */
static bool lies_as_usual(const char *table, const char *partition) {
    ls_text scratch = {0};
    const ls_slice path = ls_address_identity(table, partition, &scratch);
    const char *rest = path.data;
    bool usual = !scratch.data && *rest != '/';
    for (ls_slice name; usual && (name = ls_next_word(&rest, "/")).length > 0;) {
        usual = memchr(name.data, '=', name.length) || name.data[name.length] == '\0';
    }
    ls_text_free(&scratch);
    return usual;
}

static ls_status start_partition(ls_folder_table *table, const ls_catalog_partition *partition,
                                 ls_folder *root, ls_error *error) {
    const ls_catalog_entry *entry = table->entry;
    const ls_field *columns = entry->columns + entry->column_count - entry->partition_column_count;
    ls_slice location = ls_slice_of(partition->location);
    while (location.length > 1 && ls_slice_ends_with(location, "/")) {
        location.length--;
    }
    root->location = ls_arena_copy(&table->base.arena, location);
    LS_TRY_ALLOCATE(root->location, error);
    root->checks_above = !lies_as_usual(table->base.location, root->location);
    for (size_t i = 0; i < entry->partition_column_count; i++) {
        LS_TRY(ls_folder_add_value(table, ls_slice_of(columns[i].name),
                                   ls_slice_of(partition->values[i]), root->location, &root->values,
                                   error));
    }
    return LAKESCAN_OK;
}

ls_status ls_folder_start_at_partitions(const ls_runtime *runtime, ls_folder_table *table,
                                        ls_error *error) {
    const ls_catalog_entry *entry = table->entry;
    LS_TRY(ls_folder_guard_above(runtime, table, table->base.location, true, error));
    LS_TRY(make_roots(table, entry->partition_count, error));
    for (size_t i = 0; i < entry->partition_count; i++) {
        LS_TRY(start_partition(table, &entry->partitions[i], &table->top.children[i], error));
    }
    return LAKESCAN_OK;
}
