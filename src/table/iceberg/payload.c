#include "table/iceberg/payload.h"

#include <inttypes.h>

#include "scan/schema_json.h"

static void write_file(const ls_iceberg_delete_file *file, ls_text *out) {
    ls_text_add(out, "{");
    ls_json_write_member("path", file->location, out);
    if (!file->format) {
        ls_text_format(out,
                       "\"offset\":%" PRId64 ",\"size\":%" PRId64 ",\"cardinality\":%" PRId64 "}",
                       file->offset, file->size, file->cardinality);
        return;
    }
    ls_text_add(out, file->shared ? "\"shared\":true," : "");
    ls_json_write_member("format", file->format, out);
    ls_text_format(out, "\"sequence\":%" PRId64 "}", file->sequence);
}

static void write_files(const ls_iceberg_payload *payload, bool vectors, ls_text *out) {
    size_t written = 0;
    for (size_t i = 0; i < payload->file_count; i++) {
        if (!payload->files[i]->format == vectors) {
            ls_text_add(out, written++ ? "," : vectors ? "\"vectors\":[" : "\"positions\":[");
            write_file(payload->files[i], out);
        }
    }
    ls_text_add(out, written ? "]," : "");
}

static void write_group(const ls_iceberg_delete_group *group, ls_text *out) {
    for (size_t i = 0; i < group->keys.child_count; i++) {
        ls_text_add(out, i ? "," : "{\"keys\":[");
        ls_field_write_json(&group->keys.children[i], out);
    }
    ls_text_add(out, "],\"files\":[");
    for (const ls_iceberg_delete_file *file = group->files; file; file = file->next) {
        write_file(file, out);
        ls_text_add(out, file->next ? "," : "");
    }
    ls_text_add(out, "]}");
}

static void write_payload(const ls_payload *base, ls_text *out) {
    const ls_iceberg_payload *payload = (const ls_iceberg_payload *)base;
    ls_text_add(out, "{");
    write_files(payload, true, out);
    write_files(payload, false, out);
    for (size_t i = 0; i < payload->group_count; i++) {
        ls_text_add(out, i ? "" : "\"equality\":[");
        write_group(payload->groups[i], out);
        ls_text_add(out, i + 1 < payload->group_count ? "," : "],");
    }
    if (payload->edges.positions) {
        ls_text_add(out, "\"rows\":[");
        for (size_t i = 0; i < payload->edges.count; i++) {
            ls_text_format(out, "%s%" PRId64, i ? "," : "", payload->edges.positions[i]);
        }
        ls_text_add(out, "]");
    }
    if (!payload->edges.positions || payload->file_count + payload->group_count > 0) {
        ls_text_format(out, "%s\"sequence\":%" PRId64, payload->edges.positions ? "," : "",
                       payload->sequence);
        if (payload->file.data) {
            ls_text_add(out, ",\"file\":");
            ls_json_write_string(payload->file, out);
        }
    }
    ls_text_add(out, "}");
}

ls_iceberg_payload *ls_iceberg_payload_create(void) {
    return ls_payload_create(sizeof(ls_iceberg_payload), write_payload);
}

/* Gives the array, which may have moved. */
static void *append(ls_payload *payload, void *items, size_t *count, const void *item) {
    const void **grown = ls_arena_grow(&payload->arena, items, *count, sizeof item);
    payload->failed |= !grown;
    if (grown) {
        grown[(*count)++] = item;
    }
    return grown ? (void *)grown : items;
}

void ls_iceberg_payload_add_file(ls_iceberg_payload *payload, const ls_iceberg_delete_file *file) {
    payload->files = append(&payload->base, payload->files, &payload->file_count, file);
}

void ls_iceberg_payload_add_group(ls_iceberg_payload *payload,
                                  const ls_iceberg_delete_group *group) {
    payload->groups = append(&payload->base, payload->groups, &payload->group_count, group);
}

static bool is_same_file(const ls_iceberg_delete_file *a, const ls_iceberg_delete_file *b) {
    return strcmp(a->location, b->location) == 0 && a->sequence == b->sequence &&
           a->offset == b->offset && a->size == b->size;
}

bool ls_iceberg_same_deletes(const ls_payload *before, const ls_payload *after) {
    const ls_iceberg_payload *a = (const ls_iceberg_payload *)before;
    const ls_iceberg_payload *b = (const ls_iceberg_payload *)after;
    if (!a || !b) {
        return a == b;
    }
    bool same = a->sequence == b->sequence && a->file_count == b->file_count &&
                a->group_count == b->group_count;
    for (size_t i = 0; same && i < a->file_count; i++) {
        same = is_same_file(a->files[i], b->files[i]);
    }
    for (size_t i = 0; same && i < a->group_count; i++) {
        const ls_iceberg_delete_file *left = a->groups[i]->files;
        const ls_iceberg_delete_file *right = b->groups[i]->files;
        for (; left && right && is_same_file(left, right); left = left->next) {
            right = right->next;
        }
        same = !left && !right;
    }
    return same;
}

static ls_status parse_file(const ls_json *json, const char *const *keys, ls_payload *payload,
                            ls_iceberg_delete_file **out, ls_error *error) {
    ls_iceberg_delete_file *file = *out = ls_payload_allocate(payload, 1, sizeof *file);
    LS_TRY_ALLOCATE(file, error);
    LS_TRY(ls_json_check_members(json, keys, error));
    *file = (ls_iceberg_delete_file){.sequence = ls_json_integer(ls_json_get(json, "sequence"), -1),
                                     ls_json_boolean(ls_json_get(json, "shared"), false),
                                     ls_json_integer(ls_json_get(json, "offset"), -1),
                                     ls_json_integer(ls_json_get(json, "size"), -1),
                                     ls_json_integer(ls_json_get(json, "cardinality"), -1)};
    LS_TRY(ls_json_copy_member(json, "path", &payload->arena, &file->location, error));
    return ls_json_copy_member(json, "format", &payload->arena, &file->format, error);
}

/* Each column must lead, through structs of one field, to a plain one. */
static bool is_key(const ls_field *schema) {
    for (size_t i = 0; i < schema->child_count; i++) {
        const ls_field *field = &schema->children[i];
        while (field->type.kind == LS_STRUCT && field->child_count == 1) {
            field = field->children;
        }
        if (ls_type_is_nested(field->type)) {
            return false;
        }
    }
    return schema->child_count > 0;
}

static ls_status parse_group(const ls_json *json, ls_iceberg_payload *payload, ls_error *error) {
    static const char *const KEYS[] = {"s path", "s format", "i sequence", NULL};
    ls_iceberg_delete_group *group = ls_payload_allocate(&payload->base, 1, sizeof *group);
    LS_TRY_ALLOCATE(group, error);
    LS_TRY(
        ls_schema_parse_json(ls_json_get(json, "keys"), &payload->base.arena, &group->keys, error));
    if (!is_key(&group->keys)) {
        return LS_INVALID(error, "the keys of an equality delete are not plain columns");
    }
    const ls_iceberg_delete_file **link = &group->files;
    for (const ls_json *item = ls_json_members(ls_json_get(json, "files"), LS_JSON_ARRAY); item;
         item = item->next) {
        ls_iceberg_delete_file *file = NULL;
        LS_TRY(parse_file(item, KEYS, &payload->base, &file, error));
        if (!file->location || !file->format || file->sequence < 0) {
            return LS_INVALID(error, "an equality delete file has no path, format or sequence");
        }
        *link = file;
        link = &file->next;
    }
    ls_iceberg_payload_add_group(payload, group);
    return LAKESCAN_OK;
}

static ls_status parse_edges(const ls_json *json, ls_iceberg_payload *payload, ls_error *error) {
    int64_t *edges = ls_payload_allocate(&payload->base, json->count, sizeof *edges);
    LS_TRY_ALLOCATE(edges, error);
    size_t count = 0;
    for (const ls_json *edge = json->first; edge; edge = edge->next, count++) {
        edges[count] = ls_json_integer(edge, -1);
        if (edges[count] <= (count ? edges[count - 1] : -1)) {
            return LS_INVALID(error, "the payload's 'rows' do not rise");
        }
    }
    payload->edges = (ls_iceberg_rows){edges, count};
    return LAKESCAN_OK;
}

static const ls_json *items_of(const ls_json *root, const char *key) {
    return ls_json_members(ls_json_get(root, key), LS_JSON_ARRAY);
}

static ls_status parse(const ls_json *root, ls_iceberg_payload *payload, ls_error *error) {
    static const char *const KEYS[] = {"s file",     "i sequence", "a vectors", "a positions",
                                       "a equality", "a rows",     NULL};
    static const char *const VECTOR[] = {"s path", "i offset", "i size", "i cardinality", NULL};
    static const char *const POSITIONS[] = {"s path", "s format", "i sequence", "b shared", NULL};
    ls_iceberg_delete_file *file = NULL;
    LS_TRY(ls_json_check_members(root, KEYS, error));
    payload->file = ls_payload_copy(&payload->base, ls_json_get_string(root, "file"));
    payload->sequence = ls_json_integer(ls_json_get(root, "sequence"), 0);
    for (const ls_json *json = items_of(root, "vectors"); json; json = json->next) {
        LS_TRY(parse_file(json, VECTOR, &payload->base, &file, error));
        file->location = file->location ? file->location : "";
        ls_iceberg_payload_add_file(payload, file);
    }
    for (const ls_json *json = items_of(root, "positions"); json; json = json->next) {
        LS_TRY(parse_file(json, POSITIONS, &payload->base, &file, error));
        if (!file->location || !file->format || !payload->file.data) {
            return LS_INVALID(error,
                              "position deletes need a path, a format, and the payload's 'file'");
        }
        ls_iceberg_payload_add_file(payload, file);
    }
    for (const ls_json *json = items_of(root, "equality"); json; json = json->next) {
        LS_TRY(parse_group(json, payload, error));
    }
    const ls_json *rows = ls_json_get(root, "rows");
    return rows ? parse_edges(rows, payload, error) : LAKESCAN_OK;
}

ls_status ls_iceberg_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error) {
    ls_iceberg_payload *made = ls_iceberg_payload_create();
    LS_TRY_ALLOCATE(made, error);
    return ls_payload_deliver(parse(json, made, error), &made->base, out, error);
}
