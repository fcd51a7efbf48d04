#include "catalog/configuration/yaml_tree.h"

#include <yaml.h>

#include "base/library.h"
#include "os/once.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(yaml_parser_initialize) X(yaml_parser_set_input_string) X(yaml_parser_parse) \
    X(yaml_event_delete) X(yaml_parser_delete)
/* clang-format on */

enum { DEEPEST = 16 };

static struct { FUNCTIONS(LS_FUNCTION_MEMBER) } yaml;
static ls_error failure;

static void load(void) {
    static const char *const FILES[] = {LS_YAML_LIBRARY, "libyaml-0.so.2", "libyaml-0.2.dylib",
                                        NULL};
    static const char *const NAMES[] = {FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &yaml, "YAML files", "libyaml-0-2", &failure);
}

typedef struct builder {
    ls_arena *arena;
    ls_json *open[DEEPEST]; /* the stream, then the maps and lists that have not ended */
    ls_json *last[DEEPEST]; /* the last member of each */
    size_t depth;           /* the innermost of them */
    ls_slice key;           /* of the next member of a map; without data until it has come */
    ls_error *error;
} builder;

static ls_status add_node(builder *build, ls_json_kind kind, ls_slice text) {
    ls_json *parent = build->open[build->depth];
    if (parent->kind == LS_JSON_OBJECT && !build->key.data) {
        build->key = text;
        return text.data ? LAKESCAN_OK : LS_INVALID(build->error, "a key is not plain text");
    }
    if (build->depth == 0 && parent->count > 0) {
        return LS_INVALID(build->error, "a second document starts");
    }
    if (build->depth + 1 == DEEPEST) {
        return LS_INVALID(build->error, "it is nested too deeply");
    }
    ls_json *node = LS_ARENA_NEW(build->arena, ls_json, 1);
    LS_TRY_ALLOCATE(node, build->error);
    *node = (ls_json){kind, .key = build->key, .text = text};
    build->key = (ls_slice){0};
    *(parent->count++ ? &build->last[build->depth]->next : &parent->first) = node;
    build->last[build->depth] = node;
    if (kind != LS_JSON_STRING) {
        build->open[++build->depth] = node;
    }
    return LAKESCAN_OK;
}

static ls_status add_scalar(builder *build, ls_slice text) {
    if (memchr(text.data, 0, text.length)) {
        return LS_INVALID(build->error, "a string holds a zero byte");
    }
    text.data = ls_arena_copy(build->arena, text);
    LS_TRY_ALLOCATE(text.data, build->error);
    return add_node(build, LS_JSON_STRING, text);
}

static ls_status take_event(builder *build, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(
            build, (ls_slice){(const char *)event->data.scalar.value, event->data.scalar.length});
    case YAML_MAPPING_START_EVENT: return add_node(build, LS_JSON_OBJECT, (ls_slice){0});
    case YAML_SEQUENCE_START_EVENT: return add_node(build, LS_JSON_ARRAY, (ls_slice){0});
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT: build->depth -= build->depth > 0; return LAKESCAN_OK;
    case YAML_ALIAS_EVENT: return LS_INVALID(build->error, "aliases are not supported");
    default: return LAKESCAN_OK;
    }
}

static ls_status refuse(const yaml_parser_t *parser, ls_error *error) {
    if (parser->error == YAML_MEMORY_ERROR) {
        return LS_OUT_OF_MEMORY(error);
    }
    if (parser->error == YAML_READER_ERROR) {
        return LS_INVALID(error, "byte %zu: %s", parser->problem_offset, parser->problem);
    }
    return LS_INVALID(error, "line %zu: %s", parser->problem_mark.line + 1, parser->problem);
}

static ls_status take_events(builder *build, yaml_parser_t *parser) {
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml.yaml_parser_parse_(parser, &event)) {
            return refuse(parser, build->error);
        }
        const ls_status status = take_event(build, &event);
        if (status != LAKESCAN_OK) {
            ls_error_prefix(build->error, "line %zu", event.start_mark.line + 1);
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml.yaml_event_delete_(&event);
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}

ls_status ls_yaml_parse(ls_slice text, ls_arena *arena, const ls_json **root, ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    ls_once_run(&once, load);
    LS_TRY(ls_library_check(&failure, error));
    yaml_parser_t parser;
    LS_TRY_ALLOCATE(yaml.yaml_parser_initialize_(&parser), error);
    yaml.yaml_parser_set_input_string_(&parser, (const unsigned char *)text.data, text.length);
    ls_json stream = {.kind = LS_JSON_ARRAY};
    builder build = {arena, {&stream}, .error = error};
    const ls_status status = take_events(&build, &parser);
    yaml.yaml_parser_delete_(&parser);
    *root = stream.first;
    return status;
}
