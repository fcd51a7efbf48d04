/* One attempt at a request, on the client's thread. A transfer is reused for later ones. */
#ifndef LS_STORE_NET_TRANSFER_H
#define LS_STORE_NET_TRANSFER_H

#include "store/net/curl.h"
#include "store/net/http.h"

/* What the headers of a reply say. Numbers are -1 where they don't. */
typedef struct ls_reply_head {
    int code;
    int64_t content_length;
    int64_t range_start;
    int64_t range_total;
    int64_t retry_after; /* seconds */
    char generation[32]; /* Google's: unlike its ETag, it changes only with the content */
    char etag[128];
    char modified[64];
    bool chunked;
} ls_reply_head;

typedef struct ls_transfer {
    CURL *easy;
    ls_http_request *request;
    struct curl_slist *headers;
    ls_reply_head head;
    bool host_answered;    /* to this request or an earlier one; the client sets it */
    bool body_begun;       /* `head` has been checked */
    bool complete;         /* all that was wanted has come */
    int64_t position;      /* in the object, of the body's next byte */
    int64_t had;           /* bytes of the range that earlier attempts brought */
    int64_t last_progress; /* on the steady clock */
    char detail[CURL_ERROR_SIZE];
    struct ls_transfer *next; /* links the client's lists */
} ls_transfer;

/* False if the request has failed instead. */
bool ls_transfer_begin(ls_transfer *transfer, ls_http_request *request);

/* Leaves the outcome in the request. Returns whether another attempt may fare better. A stall is
 * CURLE_ABORTED_BY_CALLBACK. */
bool ls_transfer_end(ls_transfer *transfer, CURLcode result);

/* Lets go of what the attempt held, once libcurl has. */
void ls_transfer_clear(ls_transfer *transfer);

#endif
