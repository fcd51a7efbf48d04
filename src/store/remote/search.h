/* One search for credentials, and what their sources have in common. */
#ifndef LS_STORE_REMOTE_SEARCH_H
#define LS_STORE_REMOTE_SEARCH_H

#include "base/json.h"
#include "store/net/http.h"
#include "store/remote/credentials.h"

/* Start from {runtime, found, error}. All texts live in the arena of `found`. */
typedef struct ls_search {
    const ls_runtime *runtime;
    ls_credentials *found; /* its `source` is set once the search is over */
    ls_error *error;
    const struct ls_site *site; /* that they are for; NULL for a catalog */
    bool renewal;               /* earlier ones are about to expire, or were rejected */
    const char *scope;          /* of a token from Google; NULL for reading its store */
    ls_text tried;              /* the sources that had none */
    int code;                   /* of the last request's reply; 0 if none came */
    ls_json_parser *parser;
} ls_search;

void ls_search_free(ls_search *search);

/* Names the source in a failure, or else ends the search with it. */
ls_status ls_search_conclude(ls_search *search, const char *source, ls_status status);

/* The same for a source that may just not be there: after a failure, the search goes on. */
ls_status ls_search_attempt(ls_search *search, const char *source, ls_status status);

/* Whether instance metadata may be asked; if not, that is noted as tried. */
bool ls_search_may_probe(ls_search *search, const char *source, bool disabled);

typedef enum ls_distance {
    LS_REMOTE,   /* a service on the internet */
    LS_LOCAL,    /* on this machine or its host, so never through a proxy */
    LS_METADATA, /* the same, and its refusals may only mean that it has no identity */
    LS_PROBED    /* the same, and it may not be there at all */
} ls_distance;

/* Sends and frees the message, which holds `secret` unless that is NULL. `*reply` ends with a zero.
 */
ls_status ls_search_ask(ls_search *search, ls_http_message *message, ls_distance distance,
                        const char *secret, const char **reply);

/* The same, for an OAuth 2 token. */
ls_status ls_search_ask_token(ls_search *search, ls_http_message *message, ls_distance distance,
                              const char *secret);

/* The content, without white space at its end. */
ls_status ls_search_read_file(ls_search *search, const char *path, const char **content);

/* What a program prints. It shares standard error only if it may `prompt` the user. */
ls_status ls_search_run(ls_search *search, const char *const *arguments, bool prompt,
                        const char **output);

/* The tree lasts until the next call. A failure quotes nothing. */
ls_status ls_search_parse(ls_search *search, const char *json, const ls_json **root);

/* A copy of a string member; NULL if it is absent or empty. */
const char *ls_search_member(ls_search *search, const ls_json *object, const char *key);

/* An ISO 8601 time as milliseconds since 1970, or 0. */
int64_t ls_iso_milliseconds(ls_slice text);

#endif
