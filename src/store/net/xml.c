#include "store/net/xml.h"

#include <limits.h>

#include <expat.h>

#include "base/library.h"
#include "os/once.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(XML_ParserCreate) X(XML_ParserFree) X(XML_SetUserData) X(XML_SetElementHandler) \
    X(XML_SetCharacterDataHandler) X(XML_SetStartDoctypeDeclHandler) X(XML_StopParser) \
    X(XML_Parse)
/* clang-format on */

enum { DEEPEST = 16 };

static struct { FUNCTIONS(LS_FUNCTION_MEMBER) } expat;
static ls_error failure;

static void load(void) {
    static const char *const FILES[] = {LS_EXPAT_LIBRARY, "libexpat.so.1", "libexpat.1.dylib",
                                        NULL};
    static const char *const NAMES[] = {FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &expat, "remote files", "libexpat1", &failure);
}

typedef struct builder {
    XML_Parser parser;
    ls_arena *arena;
    ls_json *open[DEEPEST]; /* the document, then the elements that have not ended */
    ls_json *last[DEEPEST]; /* the last member of each */
    size_t depth;           /* the innermost of them */
    ls_text text;           /* since the last tag */
    bool failed;
} builder;

static void stop(builder *build) {
    build->failed = true;
    expat.XML_StopParser_(build->parser, XML_FALSE);
}

static ls_json *add_member(builder *build, const char *name, const char *text) {
    ls_json *parent = build->open[build->depth];
    ls_json *member = LS_ARENA_NEW(build->arena, ls_json, 1);
    const char *key = ls_arena_copy(build->arena, ls_slice_of(name));
    if (build->failed || !member || !key || !text) {
        return NULL;
    }
    *member = (ls_json){LS_JSON_STRING, .key = ls_slice_of(key), .text = ls_slice_of(text)};
    *(parent->count++ ? &build->last[build->depth]->next : &parent->first) = member;
    parent->kind = LS_JSON_OBJECT;
    return build->last[build->depth] = member;
}

static void start_element(void *state, const char *name, const char **attributes) {
    builder *build = state;
    for (; build->depth > 0 && *attributes; attributes += 2) {
        build->failed |= !add_member(
            build, "@", ls_arena_format(build->arena, "%s=%s", attributes[0], attributes[1]));
    }
    ls_json *element = add_member(build, name, "");
    if (!element || build->depth + 1 == DEEPEST) {
        stop(build);
        return;
    }
    build->open[++build->depth] = element;
    ls_text_clear(&build->text);
}

static void end_element(void *state, const char *name) {
    builder *build = state;
    const char *text = ls_arena_copy(build->arena, ls_text_slice(&build->text));
    (void)name;
    if (build->failed || !text || build->text.failed) {
        stop(build);
        return;
    }
    build->open[build->depth--]->text = ls_slice_of(text);
    ls_text_clear(&build->text);
}

static void add_text(void *state, const char *text, int length) {
    ls_text_append(&((builder *)state)->text, text, (size_t)length);
}

/* No store sends one, and its entities could multiply the text. */
static void refuse_doctype(void *state, const char *name, const char *system, const char *public,
                           int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    stop(state);
}

ls_status ls_xml_parse(ls_slice text, ls_arena *arena, const ls_json **root, ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    ls_once_run(&once, load);
    LS_TRY(ls_library_check(&failure, error));
    ls_json document = {.kind = LS_JSON_OBJECT};
    builder build = {expat.XML_ParserCreate_(NULL), arena, .open = {&document}};
    LS_TRY_ALLOCATE(build.parser, error);
    expat.XML_SetUserData_(build.parser, &build);
    expat.XML_SetElementHandler_(build.parser, start_element, end_element);
    expat.XML_SetCharacterDataHandler_(build.parser, add_text);
    expat.XML_SetStartDoctypeDeclHandler_(build.parser, refuse_doctype);
    const bool parsed =
        text.length <= INT_MAX &&
        expat.XML_Parse_(build.parser, text.data, (int)text.length, XML_TRUE) == XML_STATUS_OK;
    expat.XML_ParserFree_(build.parser);
    ls_text_free(&build.text);
    if (!parsed || build.failed || !document.first) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply is not well-formed XML");
    }
    *root = document.first;
    return LAKESCAN_OK;
}
