/* Taking HTTP URLs apart, and building their paths and queries. */
#ifndef LS_STORE_NET_URL_H
#define LS_STORE_NET_URL_H

#include "base/text.h"

typedef struct ls_url {
    bool secure;        /* https */
    ls_slice root;      /* scheme://authority */
    ls_slice authority; /* the host, with any port */
    ls_slice host;
    ls_slice path;  /* as it was written; may be empty */
    ls_slice query; /* without its question mark or a fragment */
} ls_url;

/* False unless it is http or https, with a plain host and no user name. */
bool ls_url_parse(const char *text, ls_url *url);

/* Whether the host is this machine by its name alone, whatever a name server says. */
bool ls_url_is_loopback(const ls_url *url);

/* Whether scheme, host and port are the same. */
bool ls_url_same_origin(const ls_url *a, const ls_url *b);

/* Whether a header or a parameter of this name is likely to hold a secret. */
bool ls_is_secret_name(ls_slice name);

/* Whether a parameter with such a name follows a question mark in the text. */
bool ls_has_secret_query(const char *text);

/* Whether the text is not empty, and holds only ASCII letters, digits and `others`. */
bool ls_is_plain_name(ls_slice text, const char *others);

/* Percent-encodes all but the unreserved characters and `kept`. */
void ls_url_encode(ls_slice text, const char *kept, ls_text *out);

/* Adds name=value to a query or a form, after any & that it needs. A NULL value adds nothing. */
void ls_url_add_parameter(ls_text *out, const char *name, const char *value);

static inline ls_slice ls_without_end_slashes(ls_slice text) {
    while (ls_slice_ends_with(text, "/")) {
        text.length--;
    }
    return text;
}

#endif
