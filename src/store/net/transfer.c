#include "store/net/transfer.h"

#include <inttypes.h>
#include <stdio.h>

#include "os/clock.h"
#include "store/net/url.h"

enum {
    LONGEST_BODY = 256 << 20,
    LONGEST_COMPLAINT = 64 << 10,
    RECEIVE_BYTES = 256 << 10,
    MOST_REDIRECTS = 5,
    UNREACHABLE_RETRIES = 3, /* a wrong host or port should not take a minute to report */
    PROXY_AUTHENTICATION_REQUIRED = 407
};

static bool fail(ls_http_request *request, ls_status status, const char *format, ...) LS_PRINTF(3);

static bool fail(ls_http_request *request, ls_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request->failure, sizeof request->failure, format, arguments);
    va_end(arguments);
    request->status = status;
    return false;
}

/* The digits at the start of the text, or -1. */
static int64_t number_at(const char *text) {
    int64_t number = -1;
    return text && ls_slice_to_int64((ls_slice){text, strspn(text, "0123456789")}, &number) ? number
                                                                                            : -1;
}

static const char *after(const char *text, const char *prefix) {
    const size_t length = strlen(prefix);
    const ls_slice start = {text, strnlen(text, length)};
    return ls_slice_equal_ignoring_case(start, (ls_slice){prefix, length})
               ? text + length + strspn(text + length, " \t")
               : NULL;
}

static size_t take_header(char *data, size_t one, size_t size, void *state) {
    ls_transfer *transfer = state;
    ls_reply_head *head = &transfer->head;
    char line[256] = {0};
    const char *value;
    (void)one;
    memcpy(line, data, LS_MIN(size, sizeof line - 1));
    line[strcspn(line, "\r\n")] = '\0';
    transfer->last_progress = ls_clock_nanoseconds();
    if ((value = after(line, "HTTP/"))) {
        value += strcspn(value, " ");
        *head = (ls_reply_head){
            (int)number_at(value + strspn(value, " ")), -1, -1, -1, -1, .chunked = false};
    } else if ((value = after(line, "transfer-encoding:"))) {
        head->chunked = after(value, "chunked") != NULL;
    } else if ((value = after(line, "content-encoding:"))) {
        transfer->request->gzip_encoded = after(value, "gzip") != NULL;
    } else if ((value = after(line, "cache-control:"))) {
        transfer->request->reusable = strcmp(value, "private") == 0;
    } else if ((value = after(line, "content-length:"))) {
        head->content_length = number_at(value);
    } else if ((value = after(line, "content-range:")) && (value = after(value, "bytes"))) {
        const char *slash = strchr(value, '/');
        head->range_start = number_at(value);
        head->range_total = number_at(slash ? slash + 1 : NULL);
    } else if ((value = after(line, "retry-after:"))) {
        head->retry_after = number_at(value);
    } else if ((value = after(line, "x-goog-generation:"))) {
        snprintf(head->generation, sizeof head->generation, "%s", value);
    } else if ((value = after(line, "etag:"))) {
        snprintf(head->etag, sizeof head->etag, "%s", value);
    } else if ((value = after(line, "last-modified:"))) {
        snprintf(head->modified, sizeof head->modified, "%s", value);
    } else if ((value = after(line, "x-amz-bucket-region:"))) {
        snprintf(transfer->request->region, sizeof transfer->request->region, "%s", value);
    }
    return size;
}

static bool brings_range(const ls_transfer *transfer) {
    return transfer->request->out && transfer->head.code / 100 == 2;
}

/* Finds where the body lies in the object. A server may ignore the range, and send all of it. */
static bool begin_range(ls_transfer *transfer) {
    ls_http_request *request = transfer->request;
    const ls_reply_head *head = &transfer->head;
    const bool partial = head->code == 206 || head->range_start >= 0;
    const int64_t total = partial ? head->range_total : head->content_length;
    const char *version = *head->generation ? head->generation
                          : *head->etag     ? head->etag
                                            : head->modified;
    if (head->code != 200 && head->code != 206) {
        return fail(request, LAKESCAN_IO, "the server sent HTTP %d in place of the content",
                    head->code);
    }
    transfer->body_begun = true;
    transfer->position = partial ? head->range_start : 0;
    if (request->received > 0 &&
        (total != request->total || strcmp(version, request->version) != 0)) {
        return fail(request, LAKESCAN_IO, "it changed while it was being read");
    }
    request->total = total;
    snprintf(request->version, sizeof request->version, "%s", version);
    if (request->offset < 0) {
        request->offset = LS_MAX(total - request->length, 0);
    }
    if (partial && (total < 0 || transfer->position < 0 ||
                    transfer->position > request->offset + request->received)) {
        return fail(request, LAKESCAN_IO, "the server sent another range than was asked for");
    }
    return true;
}

static int64_t wanted_bytes(const ls_http_request *request) {
    return request->total < 0
               ? request->length
               : LS_MIN(request->length, LS_MAX(request->total - request->offset, 0));
}

/* False to end the attempt. */
static bool take_range(ls_transfer *transfer, const char *data, int64_t size) {
    ls_http_request *request = transfer->request;
    if (!transfer->body_begun && !begin_range(transfer)) {
        return false;
    }
    const int64_t skipped = LS_MIN(request->offset + request->received - transfer->position, size);
    const int64_t taken = LS_MIN(size - skipped, wanted_bytes(request) - request->received);
    memcpy(request->out + request->received, data + skipped, (size_t)taken);
    request->received += taken;
    transfer->position += size;
    transfer->complete = skipped + taken < size;
    return !transfer->complete;
}

static size_t take_body(char *data, size_t one, size_t size, void *state) {
    ls_transfer *transfer = state;
    ls_http_request *request = transfer->request;
    (void)one;
    transfer->last_progress = ls_clock_nanoseconds();
    request->transferred += (int64_t)size;
    if (brings_range(transfer)) {
        return take_range(transfer, data, (int64_t)size) ? size : 0;
    }
    if (transfer->head.code / 100 != 2 && request->body.length > LONGEST_COMPLAINT) {
        transfer->complete = true;
        return 0;
    }
    ls_text_append(&request->body, data, size);
    if (request->body.failed) {
        return fail(request, LAKESCAN_OUT_OF_MEMORY, "out of memory");
    }
    return request->body.length <= LONGEST_BODY
               ? size
               : fail(request, LAKESCAN_LIMIT_EXCEEDED, "the reply is over the limit of 256 MiB");
}

static void compose(ls_http_request *request) {
    char range[64];
    if (request->offset < 0) {
        snprintf(range, sizeof range, "bytes=-%" PRId64, request->length);
    } else {
        snprintf(range, sizeof range, "bytes=%" PRId64 "-%" PRId64,
                 request->offset + request->received, request->offset + request->length - 1);
    }
    ls_http_message_free(&request->message);
    request->compose(request, request->out ? range : NULL);
}

static bool list_headers(ls_transfer *transfer, const ls_text *headers) {
    for (size_t at = 0; at < headers->length; at += strlen(headers->data + at) + 1) {
        struct curl_slist *list = ls_curl.curl_slist_append_(transfer->headers, headers->data + at);
        if (!list) {
            return false;
        }
        transfer->headers = list;
    }
    return true;
}

#define SET(option, value) (ls_curl.curl_easy_setopt_(transfer->easy, CURLOPT_##option, (value)))

static bool apply_policy(ls_transfer *transfer, const ls_http_policy *policy, bool secure) {
    const char *ca_file = policy->ca_file ? policy->ca_file : ls_curl_system_ca_file();
    SET(CONNECTTIMEOUT_MS, (long)policy->connect_milliseconds);
    SET(FOLLOWLOCATION, (long)policy->follow);
    SET(MAXREDIRS, (long)MOST_REDIRECTS);
    if (ca_file || policy->ca_folder) {
        /* With a folder, even its built-in one, libcurl parses the file for each connection. */
        SET(CAPATH, policy->ca_folder);
    }
    if (ca_file) {
        SET(PROXY_CAINFO, ca_file);
    }
    /* The option's newer form is unknown to the libcurl of many systems. */
    const CURLoption redirect_protocols = CURLOPTTYPE_LONG + 182;
    return ls_curl.curl_easy_setopt_(transfer->easy, redirect_protocols,
                                     (long)(CURLPROTO_HTTPS | (secure ? 0 : CURLPROTO_HTTP))) ==
               CURLE_OK &&
           (!ca_file || SET(CAINFO, ca_file) == CURLE_OK) &&
           SET(PROXY, policy->proxy) == CURLE_OK &&
           SET(NOPROXY, policy->proxy_excludes) == CURLE_OK &&
           SET(USERAGENT, policy->user_agent ? policy->user_agent : "lakescan/" LAKESCAN_VERSION) ==
               CURLE_OK;
}

static bool apply_message(ls_transfer *transfer, const ls_http_request *request) {
    const ls_http_message *message = &request->message;
    SET(PRIVATE, transfer);
    SET(NOSIGNAL, 1L);
    SET(PATH_AS_IS, 1L);
    /* Stores limit the speed of a connection, so requests must not share one. */
    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(TCP_KEEPALIVE, 1L);
    SET(SUPPRESS_CONNECT_HEADERS, 1L);
    SET(ERRORBUFFER, transfer->detail);
    SET(HEADERFUNCTION, take_header);
    SET(HEADERDATA, transfer);
    SET(WRITEFUNCTION, take_body);
    SET(WRITEDATA, transfer);
#if LIBCURL_VERSION_NUM >= 0x075700
    SET(QUICK_EXIT, 1L); /* cancelling does not wait for a name to resolve */
#endif
    if (request->length > RECEIVE_BYTES) {
        SET(BUFFERSIZE, (long)RECEIVE_BYTES);
    }
    return list_headers(transfer, &message->headers) &&
           SET(HTTPHEADER, transfer->headers) == CURLE_OK &&
           SET(URL, message->url.data) == CURLE_OK &&
           (!message->method || (SET(CUSTOMREQUEST, message->method) == CURLE_OK &&
                                 SET(COPYPOSTFIELDS, ls_text_string(&message->body)) == CURLE_OK));
}

/* The URL's host counts, not a proxy's. */
static bool check_plain_http(ls_http_request *request, const ls_url *url) {
    const ls_plain_http allowed = request->policy->plain;
    if (url->secure || allowed == LS_PLAIN_ANYTHING) {
        return true;
    }
    if (allowed == LS_PLAIN_NOTHING) {
        return fail(request, LAKESCAN_DENIED, "%.*s is not https, and allow_http is false",
                    LS_SLICE_SHOWN(url->root));
    }
    if (request->message.has_secret && !ls_url_is_loopback(url)) {
        return fail(request, LAKESCAN_DENIED,
                    "a secret would travel without TLS to %.*s; use https, or set allow_http=true",
                    LS_SLICE_SHOWN(url->root));
    }
    return true;
}

bool ls_transfer_begin(ls_transfer *transfer, ls_http_request *request) {
    const ls_http_message *message = &request->message;
    ls_url url;
    *transfer = (ls_transfer){transfer->easy, request, .had = request->received,
                              .last_progress = ls_clock_nanoseconds(), .next = transfer->next};
    request->status = LAKESCAN_OK;
    request->reusable = false;
    ls_text_clear(&request->body);
    if (request->compose) {
        compose(request);
    }
    if (request->status != LAKESCAN_OK) {
        return false;
    }
    request->attempts++;
    if (!transfer->easy || message->url.failed || message->headers.failed || message->body.failed) {
        return fail(request, LAKESCAN_OUT_OF_MEMORY, "out of memory");
    }
    if (message->malformed) {
        return fail(request, LAKESCAN_INVALID_ARGUMENT, "a credential holds a line break");
    }
    if (!ls_url_parse(ls_text_string(&message->url), &url)) {
        return fail(request, LAKESCAN_INVALID_ARGUMENT,
                    "the endpoint is not an http:// or https:// URL");
    }
    if (!check_plain_http(request, &url)) {
        return false;
    }
    return (apply_policy(transfer, request->policy, url.secure) &&
            apply_message(transfer, request)) ||
           fail(request, LAKESCAN_IO, "libcurl does not accept the request");
}

/* A host that has answered is the right one, and may well come back. */
static bool may_become_reachable(const ls_transfer *transfer) {
    return transfer->host_answered || transfer->request->failures < UNREACHABLE_RETRIES;
}

static bool note_proxy_refusal(ls_transfer *transfer, int code) {
    ls_http_request *request = transfer->request;
    ls_url url;
    ls_url_parse(request->message.url.data, &url);
    if (code == PROXY_AUTHENTICATION_REQUIRED || code == 401 || code == 403) {
        return fail(request, LAKESCAN_DENIED, "access to %.*s denied by the proxy (HTTP %d)%s",
                    LS_SLICE_SHOWN(url.authority), code,
                    code == 403 ? "" : "; its URL needs a valid USER:PASSWORD@ before the host");
    }
    fail(request, LAKESCAN_IO, "cannot reach %.*s: the proxy answered HTTP %d",
         LS_SLICE_SHOWN(url.authority), code);
    return (code == 408 || code == 429 || code >= 500) && may_become_reachable(transfer);
}

static bool note_failure(ls_transfer *transfer, CURLcode result) {
    ls_http_request *request = transfer->request;
    long tunnel_code = 0;
    ls_curl.curl_easy_getinfo_(transfer->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_code);
    if (tunnel_code >= 300) {
        return note_proxy_refusal(transfer, (int)tunnel_code);
    }
    if (after(transfer->detail, "Unsupported proxy")) {
        return fail(request, LAKESCAN_INVALID_ARGUMENT,
                    "the URL in proxy_url or a proxy variable is malformed, or its scheme unknown");
    }
    /* A detail that quotes a URL, or a part of the proxy's, may quote a password. */
    const bool quotes = result == CURLE_COULDNT_RESOLVE_PROXY || strpbrk(transfer->detail, "@?") ||
                        strstr(transfer->detail, "://");
    const char *summary = ls_curl.curl_easy_strerror_(result);
    const char *detail = *transfer->detail && !quotes ? transfer->detail : summary;
    ls_url url;
    ls_url_parse(request->message.url.data, &url);
    switch (result) {
    case CURLE_ABORTED_BY_CALLBACK:
        return !fail(request, LAKESCAN_IO, "timed out: %.*s sent nothing for %" PRId64 " ms",
                     LS_SLICE_SHOWN(url.authority), request->policy->stall_milliseconds);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return fail(request, LAKESCAN_IO,
                    "TLS: cannot verify %.*s: %s; ca_file or SSL_CERT_FILE names what to trust",
                    LS_SLICE_SHOWN(url.authority), detail);
    case CURLE_SSL_CONNECT_ERROR:
        fail(request, LAKESCAN_IO, "TLS: no handshake with %.*s: %s", LS_SLICE_SHOWN(url.authority),
             detail);
        return may_become_reachable(transfer);
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        fail(request, LAKESCAN_IO, "cannot reach %.*s: %s", LS_SLICE_SHOWN(url.authority), detail);
        return may_become_reachable(transfer);
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_FAIL_REWIND:
        return !fail(request, LAKESCAN_IO, "the connection to %.*s broke: %s",
                     LS_SLICE_SHOWN(url.authority), detail);
    default:
        return fail(request, LAKESCAN_IO, "the request to %.*s failed: %s",
                    LS_SLICE_SHOWN(url.authority), summary);
    }
}

static bool end_range(ls_transfer *transfer, CURLcode result) {
    ls_http_request *request = transfer->request;
    const ls_reply_head *head = &transfer->head;
    if (result == CURLE_OK && head->code == 200 && head->content_length < 0 &&
        head->range_total < 0 && !head->chunked) {
        /* Only the connection's end has ended it, as a break would have. */
        request->received = transfer->had;
        return !fail(request, LAKESCAN_IO, "the reply tells no length, so it may be cut short");
    }
    if (result == CURLE_OK && !transfer->body_begun && !begin_range(transfer)) {
        return false;
    }
    if (result == CURLE_OK && request->total < 0) {
        request->total = transfer->position;
    }
    if (transfer->body_begun && request->received == wanted_bytes(request)) {
        return false;
    }
    request->failures = request->received > transfer->had ? 0 : request->failures;
    return result == CURLE_OK ? !fail(request, LAKESCAN_IO, "the reply ended before its range")
                              : note_failure(transfer, result);
}

bool ls_transfer_end(ls_transfer *transfer, CURLcode result) {
    ls_http_request *request = transfer->request;
    request->code = transfer->head.code;
    if (request->status != LAKESCAN_OK) {
        return false;
    }
    if (brings_range(transfer)) {
        return end_range(transfer, result);
    }
    if (request->code == PROXY_AUTHENTICATION_REQUIRED) {
        return note_proxy_refusal(transfer, request->code);
    }
    /* These two must not pass for an empty object. */
    if (request->code == LS_RANGE_NOT_SATISFIABLE && request->received > 0) {
        return fail(request, LAKESCAN_IO, "it changed while it was being read");
    }
    if (request->code == LS_RANGE_NOT_SATISFIABLE && request->offset == 0 &&
        transfer->head.range_total > 0) {
        return fail(request, LAKESCAN_IO, "the server refuses a range from its first byte");
    }
    if (result != CURLE_OK && !transfer->complete) {
        return note_failure(transfer, result) &&
               !(request->policy->probing && request->failures > 0);
    }
    return ls_http_may_pass(request);
}

void ls_transfer_clear(ls_transfer *transfer) {
    if (transfer->easy) {
        ls_curl.curl_easy_reset_(transfer->easy);
    }
    ls_curl.curl_slist_free_all_(transfer->headers);
    transfer->headers = NULL;
    transfer->request = NULL;
}
