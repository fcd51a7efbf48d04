#include "store/net/url.h"

#include <stdio.h>

#include "os/network.h"

static bool is_plain(char c, const char *others) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') ||
           (c && strchr(others, c));
}

bool ls_is_plain_name(ls_slice text, const char *others) {
    for (size_t i = 0; i < text.length; i++) {
        if (!is_plain(text.data[i], others)) {
            return false;
        }
    }
    return text.length > 0;
}

/* With its colon; empty if there is none. */
static ls_slice port_of(const ls_url *url) {
    return (ls_slice){url->host.data + url->host.length, url->authority.length - url->host.length};
}

bool ls_url_parse(const char *text, ls_url *url) {
    const ls_slice whole = ls_slice_of(text);
    *url = (ls_url){.secure = ls_slice_starts_ignoring_case(whole, ls_slice_of("https://"))};
    if (!url->secure && !ls_slice_starts_ignoring_case(whole, ls_slice_of("http://"))) {
        return false;
    }
    const char *start = text + 7 + url->secure;
    url->authority = (ls_slice){start, strcspn(start, "/?#")};
    url->host =
        (ls_slice){start, *start == '[' ? strcspn(start, "]/?#") + 1 : strcspn(start, ":/?#")};
    const char *path = start + url->authority.length;
    url->root = (ls_slice){text, (size_t)(path - text)};
    url->path = (ls_slice){path, strcspn(path, "?#")};
    const char *query = path + url->path.length + (path[url->path.length] == '?');
    url->query = (ls_slice){query, strcspn(query, "#")};
    if (url->host.length == 0 || url->host.length > url->authority.length) {
        return false;
    }
    /* What is no number may be the start of a password that has a slash. */
    const ls_slice port = port_of(url);
    return ls_is_plain_name(url->authority, "-._:[]") &&
           (port.length == 0 ||
            (*port.data == ':' && strspn(port.data + 1, "0123456789") == port.length - 1));
}

static bool ends_ignoring_case(ls_slice text, const char *end) {
    const size_t length = strlen(end);
    return text.length >= length &&
           ls_slice_equal_ignoring_case((ls_slice){text.data + text.length - length, length},
                                        (ls_slice){end, length});
}

bool ls_url_is_loopback(const ls_url *url) {
    const ls_slice host = url->host;
    const bool bracketed = *host.data == '[';
    char text[64]; /* longer than any address */
    snprintf(text, sizeof text, "%.*s", (int)host.length - 2 * bracketed, host.data + bracketed);
    if (bracketed) {
        return ls_ipv6_is_loopback(text);
    }
    return ls_ipv4_is_loopback(text) ||
           ls_slice_equal_ignoring_case(host, ls_slice_of("localhost")) ||
           ends_ignoring_case(host, ".localhost");
}

static ls_slice effective_port(const ls_url *url) {
    const ls_slice port = port_of(url);
    return port.length > 1 ? port : ls_slice_of(url->secure ? ":443" : ":80");
}

bool ls_url_same_origin(const ls_url *a, const ls_url *b) {
    return a->secure == b->secure && ls_slice_equal_ignoring_case(a->host, b->host) &&
           ls_slice_equal(effective_port(a), effective_port(b));
}

bool ls_is_secret_name(ls_slice name) {
    static const char *const WORDS[] = {"auth",      "token",  "secret",  "password",  "credential",
                                        "signature", "cookie", "session", "assertion", "jwt",
                                        "-key",      "_key",   "apikey"};
    for (ls_slice start = name; start.length > 0; start.length--) {
        for (size_t i = 0; i < LS_COUNT(WORDS); i++) {
            if (ends_ignoring_case(start, WORDS[i])) {
                return true;
            }
        }
    }
    return ls_slice_equal_ignoring_case(name, ls_slice_of("sig"));
}

bool ls_has_secret_query(const char *text) {
    for (const char *at = strchr(text, '?'); at; at = strpbrk(at + 1, "?&")) {
        const ls_slice name = {at + 1, strcspn(at + 1, "=?&")};
        if (name.data[name.length] == '=' && ls_is_plain_name(name, "-._") &&
            ls_is_secret_name(name)) {
            return true;
        }
    }
    return false;
}

void ls_url_encode(ls_slice text, const char *kept, ls_text *out) {
    static const char DIGITS[] = "0123456789ABCDEF";
    for (size_t i = 0; i < text.length; i++) {
        const uint8_t byte = (uint8_t)text.data[i];
        if (is_plain(text.data[i], "-._~") || is_plain(text.data[i], kept)) {
            ls_text_append(out, &byte, 1);
        } else {
            ls_text_append(out, (char[]){'%', DIGITS[byte >> 4], DIGITS[byte & 15]}, 3);
        }
    }
}

void ls_url_add_parameter(ls_text *out, const char *name, const char *value) {
    if (value) {
        const bool first = out->length == 0 || ls_slice_ends_with(ls_text_slice(out), "?");
        ls_text_format(out, "%s%s=", first ? "" : "&", name);
        ls_url_encode(ls_slice_of(value), "", out);
    }
}
