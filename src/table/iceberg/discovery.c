#include "table/iceberg/discovery.h"

#include <time.h>

#include "base/cursor.h"
#include "base/location.h"
#include "file/codec.h"

enum { UUID_LENGTH = 36, LARGEST_METADATA = 1 << 30 };

/* The name without its extensions; no data unless it is a metadata file's. */
static ls_slice stem_of(const char *name) {
    static const char *const ENDINGS[] = {".gz.metadata.json", ".metadata.json.gz",
                                          ".metadata.json"};
    const ls_slice whole = ls_slice_of(name);
    for (size_t i = 0; i < LS_COUNT(ENDINGS); i++) {
        if (ls_slice_ends_with(whole, ENDINGS[i])) {
            return (ls_slice){name, whole.length - strlen(ENDINGS[i])};
        }
    }
    return (ls_slice){0};
}

bool ls_iceberg_is_metadata_file(const char *location) {
    return stem_of(location).data != NULL;
}

/* The number in "v12" or "00012-anything", else -1. A bare UUID names a commit under way. */
static int64_t number_of(ls_slice stem) {
    const size_t skipped = ls_slice_starts_with(stem, "v");
    size_t end = skipped;
    while (end < stem.length && stem.data[end] >= '0' && stem.data[end] <= '9') {
        end++;
    }
    int64_t number = -1;
    if (end == stem.length ||
        (stem.data[end] == '-' && !(end == 8 && stem.length == UUID_LENGTH))) {
        ls_slice_to_int64((ls_slice){stem.data ? stem.data + skipped : NULL, end - skipped},
                          &number);
    }
    return number;
}

static ls_status parse_content(const ls_runtime *runtime, ls_slice content, ls_json_parser *parser,
                               const ls_json **root, ls_error *error) {
    if (!ls_slice_starts_with(content, "\x1F\x8B") || content.length < 8) {
        return ls_json_parse(parser, content, root, error);
    }
    /* A gzip file ends with its size. */
    ls_cursor trailer = ls_cursor_over(content.data + content.length - 4, 4);
    const size_t size = ls_cursor_uint32(&trailer);
    if (size > LARGEST_METADATA) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "it is damaged, or over the limit of 1 GiB");
    }
    ls_buffer *plain = NULL;
    ls_status status = ls_decompress(runtime, LS_CODEC_GZIP, (const uint8_t *)content.data,
                                     content.length, size, &plain, error);
    if (status == LAKESCAN_OK) {
        status = ls_json_parse(parser, (ls_slice){(const char *)plain->data, size}, root, error);
    }
    ls_buffer_release(plain);
    return status;
}

static ls_status read_metadata(const ls_runtime *runtime, const char *location,
                               ls_json_parser *parser, const ls_json **root, ls_error *error) {
    ls_buffer *buffer = NULL;
    ls_slice content;
    ls_status status = ls_store_read(runtime, location, &buffer, &content, error);
    if (status == LAKESCAN_OK) {
        status = parse_content(runtime, content, parser, root, error);
    }
    ls_buffer_release(buffer);
    return ls_file_blame(status, location, error);
}

typedef struct search {
    const ls_runtime *runtime;
    ls_iceberg_table *table;
    const char *folder; /* the metadata folder */
    ls_listing listing; /* its metadata files */
    ls_slice hint;      /* what version-hint.text says; empty if nothing */
    ls_error *error;
} search;

static ls_status list_files(search *find) {
    ls_arena *arena = &find->table->base.arena;
    ls_listing all;
    LS_TRY(ls_store_list(find->runtime, find->folder, "", false, arena, &all, find->error));
    find->listing = (ls_listing){all.entries, 0};
    for (size_t i = 0; i < all.count; i++) {
        const ls_entry entry = all.entries[i];
        if (strcmp(entry.name, "version-hint.text") == 0) {
            const char *location = ls_arena_format(arena, "%s/%s", find->folder, entry.name);
            ls_buffer *buffer = NULL;
            ls_slice text = {0};
            LS_TRY_ALLOCATE(location, find->error);
            const ls_status status =
                ls_store_read(find->runtime, location, &buffer, &text, find->error);
            const char *hint = ls_arena_copy(arena, text);
            ls_buffer_release(buffer);
            LS_TRY(status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status);
            LS_TRY_ALLOCATE(hint, find->error);
            hint += strspn(hint, " \t\r\n");
            find->hint =
                stem_of(hint).data ? stem_of(hint) : (ls_slice){hint, strcspn(hint, " \t\r\n")};
        } else if (!entry.folder && entry.name[0] != '.' && stem_of(entry.name).data) {
            find->listing.entries[find->listing.count++] = entry;
        }
    }
    return LAKESCAN_OK;
}

static int64_t number_at(const search *find, size_t index) {
    return number_of(stem_of(find->listing.entries[index].name));
}

/* A hint can only lag, so the highest number wins; the hint settles a tie. */
static ls_status choose(search *find, const char **name) {
    int64_t highest = -1;
    for (size_t i = 0; i < find->listing.count; i++) {
        highest = LS_MAX(highest, number_at(find, i));
    }
    ls_text names = {0};
    size_t tied = 0;
    bool hinted = false;
    for (size_t i = 0; i < find->listing.count && !hinted; i++) {
        if (number_at(find, i) == highest) {
            *name = find->listing.entries[i].name;
            hinted = ls_slice_equal(stem_of(*name), find->hint);
            ls_text_format(&names, "%s%s", tied++ ? ", " : "", *name);
        }
    }
    ls_status status = LAKESCAN_OK;
    if (tied == 0) {
        status = LS_FAIL(find->error, LAKESCAN_NOT_A_TABLE,
                         "%s is not a table: its metadata folder holds no Iceberg metadata file",
                         find->table->base.location);
    } else if (tied > 1 && !hinted) {
        status = LS_CORRUPT(find->error,
                            "only the catalog knows which of these files in %s is current; open "
                            "one by its name: %s",
                            find->folder, ls_text_string(&names));
    } else if (!hinted && (highest < 0 || number_of(find->hint) != highest)) {
        ls_runtime_warn(find->runtime,
                        "reading %s, the highest-numbered metadata file; no version hint confirms "
                        "that it was committed",
                        *name);
    }
    ls_text_free(&names);
    return status;
}

static bool is_in_log(const ls_json *root, const char *name) {
    for (const ls_json *entry = ls_json_members(ls_json_get(root, "metadata-log"), LS_JSON_ARRAY);
         entry; entry = entry->next) {
        if (ls_slice_ends_with(ls_json_get_string(entry, "metadata-file"), name)) {
            return true;
        }
    }
    return false;
}

static ls_status check_same_table(search *find, const char *other, ls_json_parser *parser) {
    const char *location = ls_arena_format(&find->table->base.arena, "%s/%s", find->folder, other);
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(location && parser, find->error);
    const ls_status status = read_metadata(find->runtime, location, parser, &root, find->error);
    /* One that is damaged or gone tells nothing. */
    if (status != LAKESCAN_CORRUPT && status != LAKESCAN_LIMIT_EXCEEDED &&
        status != LAKESCAN_NOT_FOUND) {
        LS_TRY(status);
    }
    const ls_slice ours = ls_json_get_string(find->table->root, "table-uuid");
    const ls_slice theirs = ls_json_get_string(root, "table-uuid");
    if (ours.data && theirs.data && !ls_slice_equal(ours, theirs)) {
        return LS_CORRUPT(find->error,
                          "%s holds two tables; open one by its metadata file: %s has the UUID "
                          "%.*s, and %s has %.*s",
                          find->folder, ls_location_name(find->table->metadata_file),
                          LS_SLICE_SHOWN(ours), other, LS_SLICE_SHOWN(theirs));
    }
    return LAKESCAN_OK;
}

/* A table that was dropped and made again leaves its files behind, and their numbers may be higher.
 * Of the files that the chosen one does not know, the first and the last are looked at. */
static ls_status check_one_table(search *find, const char *chosen) {
    const char *strangers[2] = {NULL, NULL};
    for (size_t i = 0; i < find->listing.count; i++) {
        const char *name = find->listing.entries[i].name;
        if (name != chosen && number_at(find, i) >= 0 && !is_in_log(find->table->root, name)) {
            strangers[strangers[0] != NULL] = name;
        }
    }
    ls_json_parser *parser = ls_json_parser_create();
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < LS_COUNT(strangers) && strangers[i]; i++) {
        status = check_same_table(find, strangers[i], parser);
    }
    ls_json_parser_free(parser);
    return status;
}

/* A catalog's writer fills the file in place and commits afterwards, so one that no hint confirms
 * is given two seconds to become whole. An object store never shows part of a file. */
static ls_status read_newest(search *find, bool confirmed) {
    enum { LAST_NAP = 1024 }; /* milliseconds */
    ls_iceberg_table *table = find->table;
    const bool may_grow = !confirmed && ls_location_local_path(table->metadata_file);
    for (long nap = 2;; nap *= 2) {
        const ls_status status = read_metadata(find->runtime, table->metadata_file, table->parser,
                                               &table->root, find->error);
        if (status != LAKESCAN_CORRUPT || !may_grow || nap > LAST_NAP) {
            return status;
        }
        nanosleep(&(struct timespec){nap / 1000, nap % 1000 * 1000000}, NULL);
    }
}

ls_status ls_iceberg_discover(const ls_runtime *runtime, ls_iceberg_table *table, ls_error *error) {
    const char *location = table->base.location;
    ls_arena *arena = &table->base.arena;
    if (ls_iceberg_is_metadata_file(location)) {
        static const char ENDING[] = "/" LS_ICEBERG_METADATA_FOLDER "/";
        const ls_slice parent = {location, (size_t)(ls_location_name(location) - location)};
        table->metadata_file = location;
        if (ls_slice_ends_with(parent, ENDING)) {
            table->folder =
                ls_arena_copy(arena, (ls_slice){location, parent.length - strlen(ENDING)});
            LS_TRY_ALLOCATE(table->folder, error);
        }
        return read_metadata(runtime, location, table->parser, &table->root, error);
    }
    search find = {runtime, table,
                   ls_arena_format(arena, "%s/" LS_ICEBERG_METADATA_FOLDER, location),
                   .error = error};
    const char *name = NULL;
    LS_TRY_ALLOCATE(find.folder, error);
    LS_TRY(list_files(&find));
    LS_TRY(choose(&find, &name));
    table->folder = location;
    table->metadata_file = ls_arena_format(arena, "%s/%s", find.folder, name);
    LS_TRY_ALLOCATE(table->metadata_file, error);
    const ls_slice stem = stem_of(name);
    const bool confirmed = ls_slice_equal(stem, find.hint) ||
                           (number_of(stem) >= 0 && number_of(find.hint) == number_of(stem));
    LS_TRY(read_newest(&find, confirmed));
    return confirmed ? LAKESCAN_OK : check_one_table(&find, name);
}
