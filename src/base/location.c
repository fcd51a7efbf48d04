#include "base/location.h"

#include "os/disk.h"

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

size_t ls_location_scheme_length(ls_slice location) {
    for (size_t i = 0; i + 1 < location.length; i++) {
        const char c = location.data[i];
        if (c == ':') {
            return location.data[i + 1] == '/' ? i : 0;
        }
        const bool may_follow = (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '.';
        if (!is_letter(c) && !(i > 0 && may_follow)) {
            break;
        }
    }
    return 0;
}

const char *ls_location_local_path(const char *location) {
    const size_t length = ls_location_scheme_length(ls_slice_of(location));
    if (length == 0) {
        return location;
    }
    if (!ls_slice_equal_ignoring_case((ls_slice){location, length}, ls_slice_of("file"))) {
        return NULL;
    }
    const char *rest = location + length + 1;
    if (rest[1] != '/') {
        return rest;
    }
    rest += strncmp(rest, "//localhost/", 12) == 0 ? 11 : 2;
    return *rest == '/' ? rest : NULL;
}

const char *ls_location_name(const char *location) {
    const char *slash = strrchr(location, '/');
    return slash ? slash + 1 : location;
}

void ls_location_add_command(const char *location, const char *options, ls_text *out) {
    bool plain = true;
    for (const char *at = location; *at; at++) {
        plain &= is_letter(*at) || strchr("0123456789%+,-./:=@_", *at);
    }
    ls_text_add(out, plain ? "\n  lakescan read " : "\n  lakescan read '");
    for (const char *at = location; *at; at++) {
        ls_text_append(out, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    }
    ls_text_format(out, "%s%s", plain ? "" : "'", options);
}

void ls_percent_decode(ls_slice encoded, ls_text *out) {
    const char *end = encoded.data + encoded.length;
    for (const char *at = encoded.data; at < end;) {
        const char *percent = memchr(at, '%', (size_t)(end - at));
        if (!percent || end - percent < 3) {
            ls_text_append(out, at, (size_t)(end - at));
            return;
        }
        ls_text_append(out, at, (size_t)(percent - at));
        const int high = ls_hex_digit(percent[1]);
        const int low = ls_hex_digit(percent[2]);
        const bool valid = high >= 0 && low >= 0;
        const uint8_t byte = valid ? (uint8_t)(high * 16 + low) : '%';
        ls_text_append(out, &byte, 1);
        at = percent + (valid ? 3 : 1);
    }
}

static ls_status check_decoded(const ls_text *text, ls_status code, ls_error *error) {
    LS_TRY(ls_text_check(text, error));
    if (strlen(ls_text_string(text)) != text->length) {
        return LS_FAIL(error, code, "a path holds a zero byte after '%s'", ls_text_string(text));
    }
    return LAKESCAN_OK;
}

ls_status ls_location_from_user(const char *given, ls_arena *arena, const char **location,
                                ls_error *error) {
    if (!*given) {
        return LS_INVALID(error, "the table's location is empty");
    }
    const char *path = ls_location_local_path(given);
    ls_text text = {0};
    char folder[LS_PATH_BYTES];
    if (path && path != given) {
        ls_percent_decode(ls_slice_of(path), &text);
    } else if (path && path[0] != '/' && ls_disk_working_folder(folder)) {
        ls_text_format(&text, "%s/%s", folder, strncmp(path, "./", 2) == 0 ? path + 2 : path);
    } else {
        ls_text_add(&text, given);
    }
    const ls_status status = check_decoded(&text, LAKESCAN_INVALID_ARGUMENT, error);
    while (text.length > 1 && (ls_slice_ends_with(ls_text_slice(&text), "/") ||
                               ls_slice_ends_with(ls_text_slice(&text), "/."))) {
        text.length--;
    }
    *location = ls_arena_adopt(arena, &text);
    LS_TRY(status);
    LS_TRY_ALLOCATE(*location, error);
    return LAKESCAN_OK;
}

ls_status ls_location_resolve(const char *folder, ls_slice uri, ls_text *out, ls_error *error) {
    if (ls_slice_starts_with(uri, "/")) {
        /* The same store and host as the folder. */
        const size_t scheme = ls_location_scheme_length(ls_slice_of(folder));
        if (scheme > 0 && folder[scheme + 2] == '/') {
            ls_text_append(out, folder, scheme + 3 + strcspn(folder + scheme + 3, "/"));
        }
    } else if (ls_location_scheme_length(uri) == 0) {
        ls_text_add(out, folder);
        ls_text_add(out, "/");
    }
    ls_percent_decode(uri, out);
    return check_decoded(out, LAKESCAN_CORRUPT, error);
}
