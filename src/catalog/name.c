#include "catalog/name.h"

static ls_slice take_quoted(const char **text, ls_arena *arena) {
    const char quote = *(*text)++;
    ls_text level = {0};
    for (; **text && (**text != quote || (*text)[1] == quote); *text += 1 + (**text == quote)) {
        ls_text_append(&level, *text, 1);
    }
    const size_t length = **text ? level.length : 0;
    *text += **text != '\0';
    return (ls_slice){ls_arena_adopt(arena, &level), length};
}

static ls_slice take_plain(const char **text, ls_arena *arena) {
    const ls_slice level = {*text, strcspn(*text, ".")};
    *text += level.length;
    return (ls_slice){ls_arena_copy(arena, level), level.length};
}

ls_status ls_name_parse(const char *text, ls_arena *arena, ls_name *name, ls_error *error) {
    *name = (ls_name){.depth = 0};
    for (const char *at = text; name->depth < LS_DEEPEST_NAME; at++) {
        const ls_slice level =
            *at == '"' || *at == '`' ? take_quoted(&at, arena) : take_plain(&at, arena);
        LS_TRY_ALLOCATE(level.data, error);
        if (level.length == 0 || (*at && *at != '.')) {
            break;
        }
        name->levels[name->depth++] = level;
        if (!*at) {
            return LAKESCAN_OK;
        }
    }
    return LS_INVALID(error, "'%s' is not a name such as sales.orders or sales.\"v1.2\"", text);
}

void ls_name_format(const ls_name *name, size_t depth, ls_text *out) {
    for (size_t i = 0; i < depth; i++) {
        const ls_slice level = name->levels[i];
        ls_text_add(out, i ? "." : "");
        if (memchr(level.data, '.', level.length) || ls_slice_starts_with(level, "\"") ||
            ls_slice_starts_with(level, "`")) {
            ls_text_add_quoted(out, level, '"');
        } else {
            ls_text_append(out, level.data, level.length);
        }
    }
}
