#include "catalog/configuration/pyiceberg.h"

#include <stdlib.h>

#include "catalog/configuration/yaml_tree.h"
#include "os/disk.h"
#include "os/process.h"
#include "store/net/url.h"

#define FILE_NAME ".pyiceberg.yaml"
#define CATALOG_PREFIX "pyiceberg_catalog__"
#define DEFAULT_PREFIX "pyiceberg_default_catalog="

enum { LARGEST_FILE = 1 << 20, MOST_PROPERTIES = 1024, MOST_NAMES_SHOWN = 500 /* bytes */ };

typedef struct finder {
    ls_pyiceberg_entry *entry;
    ls_arena *arena;
    const ls_json *root; /* of the file; NULL without one */
    ls_nearest nearest;
    ls_error *error;
} finder;

static ls_status read_yaml(finder *find, const char *path) {
    int descriptor = -1;
    ls_disk_status file;
    size_t length = 0;
    int cause = ls_disk_open(path, &descriptor, &file);
    if (cause) {
        return LS_FAIL(find->error, LAKESCAN_IO, "%s", strerror(cause));
    }
    const size_t size = (size_t)LS_MIN(file.size, LARGEST_FILE + 1);
    char *text = ls_arena_allocate(find->arena, size + 1, 1);
    cause = text ? ls_disk_read(descriptor, 0, size, text, &length) : 0;
    ls_disk_close(descriptor);
    LS_TRY_ALLOCATE(text, find->error);
    if (cause) {
        return LS_FAIL(find->error, LAKESCAN_IO, "%s", strerror(cause));
    }
    if (length > LARGEST_FILE) {
        return LS_INVALID(find->error, "it is larger than %d MiB", LARGEST_FILE >> 20);
    }
    return ls_yaml_parse((ls_slice){text, length}, find->arena, &find->root, find->error);
}

static bool is_empty(const ls_json *json) {
    return !json || (json->count == 0 && json->text.length == 0);
}

/* The first that has any content is the only one. */
static ls_status find_file(finder *find) {
    ls_pyiceberg_entry *entry = find->entry;
    char working[LS_PATH_BYTES];
    const char *const folders[] = {getenv("PYICEBERG_HOME"), getenv("HOME"),
                                   ls_disk_working_folder(working) ? working : NULL};
    for (size_t i = 0; i < LS_COUNT(folders) && is_empty(find->root); i++) {
        if (!folders[i] || !*folders[i]) {
            continue;
        }
        const ls_slice folder = ls_without_end_slashes(ls_slice_of(folders[i]));
        const char *path =
            ls_arena_format(find->arena, "%.*s/" FILE_NAME, (int)folder.length, folder.data);
        entry->searched = ls_arena_format(find->arena, "%s%s%s", entry->searched,
                                          *entry->searched ? ", " : "", folders[i]);
        LS_TRY_ALLOCATE(path && entry->searched, find->error);
        if (ls_disk_kind_of(path) == LS_DISK_FILE) {
            entry->file = path;
            entry->in_working_folder = folders[i] == working;
            LS_TRY(read_yaml(find, path));
        }
    }
    entry->file = is_empty(find->root) ? NULL : entry->file;
    return LAKESCAN_OK;
}

/* In any case; of keys that differ only in that, the last. `map` may be empty. */
static ls_status find_member(finder *find, const ls_json *map, const char *what, const char *key,
                             const ls_json **found) {
    *found = NULL;
    if (!is_empty(map) && map->kind != LS_JSON_OBJECT) {
        return LS_INVALID(find->error, "%s must be a map", what);
    }
    for (const ls_json *member = ls_json_members(map, LS_JSON_OBJECT); member;
         member = member->next) {
        if (*found && ls_slice_equal(member->key, (*found)->key)) {
            return LS_INVALID(find->error, "'%s' is there twice", member->key.data);
        }
        *found = ls_slice_equal_ignoring_case(member->key, ls_slice_of(key)) ? member : *found;
    }
    return LAKESCAN_OK;
}

static char lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* Takes over the key's text. */
static ls_status set_property(finder *find, ls_text *key, const char *value, const char *source) {
    ls_pyiceberg_entry *entry = find->entry;
    for (size_t i = 0; i < key->length; i++) {
        key->data[i] = lower(key->data[i]);
    }
    const ls_property property = {ls_arena_adopt(find->arena, key), value, source};
    LS_TRY_ALLOCATE(property.key && value && source, find->error);
    size_t kept = 0;
    for (size_t i = 0; i < entry->count; i++) {
        if (strcmp(entry->properties[i].key, property.key) != 0) {
            entry->properties[kept++] = entry->properties[i];
        }
    }
    if (kept == MOST_PROPERTIES) {
        return LS_INVALID(find->error, "a catalog has more than %d keys", MOST_PROPERTIES);
    }
    entry->properties[kept] = property;
    entry->count = kept + 1;
    return LAKESCAN_OK;
}

static const char *text_of(finder *find, const ls_json *value) {
    if (value->kind == LS_JSON_STRING) {
        return value->text.data;
    }
    ls_text items = {0};
    for (const ls_json *item = value->first; item; item = item->next) {
        ls_text_add(&items, item == value->first ? "" : " ");
        ls_text_append(&items, item->text.data, item->text.length);
    }
    return ls_arena_adopt(find->arena, &items);
}

static ls_status take_map(finder *find, const ls_json *map, const char *prefix) {
    for (const ls_json *member = ls_json_members(map, LS_JSON_OBJECT); member;
         member = member->next) {
        ls_text key = {0};
        if (member->kind != LS_JSON_OBJECT) {
            ls_text_format(&key, "%s%s", prefix, member->key.data);
            LS_TRY(set_property(find, &key, text_of(find, member), find->entry->file));
        } else if (*prefix ||
                   ls_has_word("auth header ssl", " ", member->key, ls_slice_equal_ignoring_case)) {
            const char *longer =
                ls_arena_format(find->arena, "%s%.*s.", prefix, LS_SLICE_SHOWN(member->key));
            LS_TRY_ALLOCATE(longer, find->error);
            LS_TRY(take_map(find, member, longer));
        }
    }
    return LAKESCAN_OK;
}

static ls_status note_name(finder *find, const char *name) {
    ls_pyiceberg_entry *entry = find->entry;
    ls_nearest_offer(&find->nearest, name);
    if (strlen(entry->names) < MOST_NAMES_SHOWN &&
        !ls_has_word(entry->names, ", ", ls_slice_of(name), ls_slice_equal_ignoring_case)) {
        entry->names =
            ls_arena_format(find->arena, "%s%s%s", entry->names, *entry->names ? ", " : "", name);
    }
    LS_TRY_ALLOCATE(entry->names, find->error);
    return LAKESCAN_OK;
}

static bool starts_with(const char *variable, const char *prefix) {
    while (*prefix && lower(*variable) == *prefix) {
        variable++, prefix++;
    }
    return !*prefix;
}

static ls_status choose_default(finder *find) {
    const ls_json *named = NULL;
    LS_TRY(find_member(find, find->root, "the document", "default-catalog", &named));
    if (named && named->kind != LS_JSON_STRING) {
        return LS_INVALID(find->error, "default-catalog must be a name");
    }
    const char *name = named ? named->text.data : "";
    for (char *const *variable = ls_process_variables(); *variable; variable++) {
        name = starts_with(*variable, DEFAULT_PREFIX) ? *variable + strlen(DEFAULT_PREFIX) : name;
    }
    find->entry->name = *name ? ls_arena_copy(find->arena, ls_slice_of(name)) : "default";
    LS_TRY_ALLOCATE(find->entry->name, find->error);
    return LAKESCAN_OK;
}

static ls_status take_file(finder *find) {
    ls_pyiceberg_entry *entry = find->entry;
    const ls_json *catalogs = NULL;
    const ls_json *own = NULL;
    LS_TRY(find_file(find));
    if (!*entry->name) {
        LS_TRY(choose_default(find));
    }
    find->nearest.typed = ls_slice_of(entry->name);
    LS_TRY(find_member(find, find->root, "the document", "catalog", &catalogs));
    LS_TRY(find_member(find, catalogs, "catalog", entry->name, &own));
    for (const ls_json *other = ls_json_members(catalogs, LS_JSON_OBJECT); other;
         other = other->next) {
        LS_TRY(note_name(find, other->key.data));
    }
    if (!is_empty(own) && own->kind != LS_JSON_OBJECT) {
        return LS_INVALID(find->error, "the catalog '%s' must be a map of keys such as uri",
                          own->key.data);
    }
    entry->in_file = own != NULL;
    return take_map(find, own, "");
}

/* Two underscores stand for a dot, and one for a hyphen. */
static ls_text from_variable(const char *start, const char *end) {
    ls_text text = {0};
    for (const char *at = start; at < end; at++) {
        const bool dot = at + 1 < end && at[0] == '_' && at[1] == '_';
        ls_text_add_byte(&text, (char)(dot ? '.' : *at == '_' ? '-' : lower(*at)));
        at += dot;
    }
    return text;
}

static ls_status take_variable(finder *find, const char *variable) {
    const char *start = variable + strlen(CATALOG_PREFIX);
    const char *equals = strchr(start, '=');
    const char *parting = strstr(start, "__");
    if (!equals || !parting || parting > equals) {
        return LAKESCAN_OK;
    }
    ls_text text = from_variable(start, parting);
    const char *name = ls_arena_adopt(find->arena, &text);
    LS_TRY_ALLOCATE(name, find->error);
    LS_TRY(note_name(find, name));
    if (!ls_slice_equal_ignoring_case(ls_slice_of(name), ls_slice_of(find->entry->name))) {
        return LAKESCAN_OK;
    }
    find->entry->in_variables = true;
    text = from_variable(parting + 2, equals);
    return set_property(
        find, &text, ls_arena_copy(find->arena, ls_slice_of(equals + 1)),
        ls_arena_copy(find->arena, (ls_slice){variable, (size_t)(equals - variable)}));
}

ls_status ls_pyiceberg_find(const char *name, ls_arena *arena, ls_pyiceberg_entry *entry,
                            ls_error *error) {
    *entry = (ls_pyiceberg_entry){name, LS_ARENA_NEW(arena, ls_property, MOST_PROPERTIES),
                                  .searched = "", .names = ""};
    LS_TRY_ALLOCATE(entry->properties, error);
    finder find = {entry, arena, .error = error};
    const ls_status status = take_file(&find);
    if (status != LAKESCAN_OK && entry->file) {
        ls_error_prefix(error, "%s", entry->file);
    }
    LS_TRY(status);
    for (char *const *variable = ls_process_variables(); *variable; variable++) {
        if (starts_with(*variable, CATALOG_PREFIX)) {
            LS_TRY(take_variable(&find, *variable));
        }
    }
    entry->nearest = find.nearest.best;
    return LAKESCAN_OK;
}
