/* HTTP requests, many at a time, over connections that are reused.
 *
 * One thread, started on first use, runs them all. It retries what may pass by itself, and resumes
 * a range at the byte reached. Whatever needs thought, such as new credentials, is left to whoever
 * waits for the request. */
#ifndef LS_STORE_NET_HTTP_H
#define LS_STORE_NET_HTTP_H

#include "base/arena.h"
#include "base/runtime.h"

typedef struct ls_http ls_http;

enum { LS_RANGE_NOT_SATISFIABLE = 416 };

/* What may be sent without TLS. */
typedef enum ls_plain_http {
    LS_PLAIN_NO_SECRETS, /* except to a loopback host */
    LS_PLAIN_ANYTHING,
    LS_PLAIN_NOTHING
} ls_plain_http;

typedef struct ls_http_policy {
    const char *ca_file; /* these three may be NULL */
    const char *ca_folder;
    const char *proxy;          /* NULL: as the proxy variables say; empty: none */
    const char *proxy_excludes; /* NULL: as no_proxy says */
    const char *user_agent;     /* NULL for our own */
    int64_t stall_milliseconds;
    int64_t connect_milliseconds;
    int64_t retry_milliseconds;       /* the first pause, which then doubles */
    int64_t retries;                  /* in a row without progress */
    int64_t retry_limit_milliseconds; /* after which those end sooner; 0 for none */
    size_t most_active;               /* it waits while so many requests are in flight */
    bool probing;                     /* nobody may be there, so silence is retried only once */
    ls_plain_http plain;
    bool follow; /* redirects; only for requests without credentials */
} ls_http_policy;

typedef struct ls_http_message {
    const char *method; /* NULL for GET */
    ls_text url;
    ls_text headers;      /* each ends with a zero */
    ls_text body;         /* a form, unless a header says otherwise */
    bool may_be_updating; /* so 404 and 410 pass by themselves */
    bool has_secret;      /* whoever overhears it, or its reply, could use that again */
    bool malformed;       /* a header's value would have broken out of its line */
} ls_http_message;

/* Start from {0}. It must not move, and belongs to the client from submitting until it is done. */
typedef struct ls_http_request {
    const ls_http_policy *policy;
    ls_http_message message;
    /* Optional: writes the emptied message for each attempt, on the client's thread. `range` is the
     * Range header's value, or NULL. It may fail the request, by setting `status`. */
    void (*compose)(struct ls_http_request *request, const char *range);
    uint8_t *out;   /* where a range goes; NULL to get a whole reply in `body` */
    int64_t offset; /* of the range; -1 for the last bytes, until the reply tells where they are */
    int64_t length; /* of the range, which the object's end may cut short */
    /* Optional: it is submitted, hurried and abandoned with this one, which begins after its end.
     */
    struct ls_http_request *prerequisite;

    /* The outcome: */
    ls_status status;  /* LAKESCAN_OK if a whole reply came, whatever its code */
    char failure[256]; /* else, why not */
    int code;
    ls_text body;      /* also the start of an error reply to a range */
    int64_t received;  /* bytes in `out` */
    int64_t total;     /* the object's size; -1 if the reply does not tell */
    char version[128]; /* its ETag, or what stands for one; may be empty */
    char region[64];   /* where the reply says that the bucket is; may be empty */
    bool gzip_encoded; /* by the reply's Content-Encoding */
    bool reusable;     /* by the reply's Cache-Control: private */
    int64_t attempts;  /* these two add up over submissions */
    int64_t transferred;

    /* The client's own: */
    struct ls_http_request *next;
    enum { LS_HTTP_IDLE, LS_HTTP_QUEUED, LS_HTTP_ACTIVE } state;
    bool abandoned;
    bool urgent;
    int64_t failures;
    int64_t first_failure; /* these two are on the steady clock */
    int64_t not_before;
} ls_http_request;

/* Loads and starts nothing yet. NULL when memory is out. No request may be left on freeing. */
ls_http *ls_http_create(void);
void ls_http_free(ls_http *http);

ls_status ls_http_submit(ls_http *http, ls_http_request *request, ls_error *error);

/* Moves the request to the front, and waits. It fails only by cancellation, and the request then
 * goes on. For one thread at a time. */
ls_status ls_http_wait(ls_http *http, ls_http_request *request, const ls_runtime *runtime,
                       ls_error *error);

/* Returns once the client has let go of the request, which need not have been submitted. */
void ls_http_abandon(ls_http *http, ls_http_request *request);

/* ---- Messages and replies ---- */

/* A NULL value adds nothing. */
void ls_http_add_header(ls_http_message *message, const char *name, const char *value);
/* The same, in place of any header of that name. `value` must not lie in the message. */
void ls_http_set_header(ls_http_message *message, const char *name, const char *value);
/* Its value, or NULL. */
const char *ls_http_find_header(const ls_http_message *message, const char *name);
void ls_http_add_bearer(ls_http_message *message, const char *token);
void ls_http_message_free(ls_http_message *message);
void ls_http_request_free(ls_http_request *request);

/* Submits and waits. It fails unless a whole reply came. */
ls_status ls_http_exchange(ls_http *http, ls_http_request *request, const ls_runtime *runtime,
                           ls_error *error);

/* What an error reply says, in whichever of the services' forms. Each may be empty. */
typedef struct ls_http_complaint {
    char code[64];
    char message[400];
    char region[64];
} ls_http_complaint;

ls_http_complaint ls_http_complaint_of(const ls_http_request *request);

/* Whether the same request may fare better than this whole reply says. */
bool ls_http_may_pass(const ls_http_request *request);

/* The status that a finished request amounts to, with a message unless it is a success. */
ls_status ls_http_check_reply(const ls_http_request *request, ls_error *error);

/* Blanks a secret, which may be NULL, that a server has echoed. */
void ls_error_conceal(ls_error *error, const char *secret);

#endif
