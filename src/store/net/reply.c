/* Writing messages, and making sense of replies. */
#include <inttypes.h>
#include <stdio.h>

#include "base/location.h"
#include "store/net/http.h"
#include "store/net/url.h"
#include "store/net/xml.h"

void ls_http_add_header(ls_http_message *message, const char *name, const char *value) {
    if (value) {
        message->malformed |= strpbrk(value, "\r\n") != NULL;
        ls_text_format(&message->headers, "%s: %s", name, value);
        ls_text_append(&message->headers, "", 1);
    }
}

const char *ls_http_find_header(const ls_http_message *message, const char *name) {
    const ls_text *headers = &message->headers;
    for (size_t at = 0; !headers->failed && at < headers->length;
         at += strlen(headers->data + at) + 1) {
        const ls_slice found = {headers->data + at, strcspn(headers->data + at, ":")};
        if (found.length == strlen(name) &&
            ls_slice_equal_ignoring_case(found, ls_slice_of(name))) {
            return found.data + found.length + strlen(": ");
        }
    }
    return NULL;
}

void ls_http_set_header(ls_http_message *message, const char *name, const char *value) {
    ls_text *headers = &message->headers;
    const char *old = ls_http_find_header(message, name);
    if (old) {
        const size_t start = (size_t)(old - headers->data) - strlen(name) - strlen(": ");
        const size_t end = start + strlen(headers->data + start) + 1;
        memmove(headers->data + start, headers->data + end, headers->length - end + 1);
        headers->length -= end - start;
    }
    ls_http_add_header(message, name, value);
}

void ls_http_add_bearer(ls_http_message *message, const char *token) {
    ls_text value = {0};
    ls_text_format(&value, "Bearer %s", token ? token : "");
    message->headers.failed |= value.failed;
    message->has_secret |= token != NULL;
    ls_http_add_header(message, "Authorization", token ? value.data : NULL);
    ls_text_free(&value);
}

void ls_http_message_free(ls_http_message *message) {
    ls_text_free(&message->url);
    ls_text_free(&message->headers);
    ls_text_free(&message->body);
    *message = (ls_http_message){0};
}

void ls_http_request_free(ls_http_request *request) {
    ls_http_message_free(&request->message);
    ls_text_free(&request->body);
}

ls_status ls_http_exchange(ls_http *http, ls_http_request *request, const ls_runtime *runtime,
                           ls_error *error) {
    LS_TRY(ls_runtime_check(runtime, error));
    LS_TRY(ls_http_submit(http, request, error));
    const ls_status status = ls_http_wait(http, request, runtime, error);
    ls_http_abandon(http, request);
    LS_TRY(status);
    return request->status == LAKESCAN_OK ? LAKESCAN_OK : ls_http_check_reply(request, error);
}

static void take_line(ls_slice text, char *out, size_t size) {
    text.length = LS_MIN(text.length, size - 1);
    while (text.length > 0 && !ls_slice_is_utf8(text)) {
        text.length--;
    }
    snprintf(out, size, "%.*s", (int)text.length, text.data ? text.data : "");
    out[strcspn(out, "\r\n")] = '\0';
}

/* Copies the first line of the first of these members that is a string. */
static void take_first(const ls_json *object, const char *const *keys, char *out, size_t size) {
    for (; *keys && !*out; keys++) {
        take_line(ls_json_get_string(object, *keys), out, size);
    }
}

ls_http_complaint ls_http_complaint_of(const ls_http_request *request) {
    ls_http_complaint complaint = {.code = ""};
    const ls_slice body = ls_text_slice(&request->body);
    ls_json_parser *parser = NULL;
    ls_arena arena = {0};
    const ls_json *root = NULL;
    ls_error ignored;
    if (body.data[strspn(body.data, " \r\n\t")] != '{') {
        ls_xml_parse(body, &arena, &root, &ignored);
    } else if ((parser = ls_json_parser_create())) {
        ls_json_parse(parser, body, &root, &ignored);
    }
    const ls_json *inner = ls_json_get(root, parser ? "error" : "Error");
    root = inner && inner->kind == LS_JSON_OBJECT ? inner : root;
    take_first(root,
               (const char *[]){"Code", "type", "error_code", "status", "error", "code", NULL},
               complaint.code, sizeof complaint.code);
    /* AWS's JSON protocol may put a namespace before the code, and a URL after it. */
    if (ls_json_get(root, "__type")) {
        ls_slice code = ls_json_get_string(root, "__type");
        const char *mark = code.data ? memchr(code.data, '#', code.length) : NULL;
        code = mark ? (ls_slice){mark + 1, code.length - (size_t)(mark + 1 - code.data)} : code;
        take_line(code, complaint.code, sizeof complaint.code);
        complaint.code[strcspn(complaint.code, ":")] = '\0';
    }
    take_first(root, (const char *[]){"Message", "message", "error_description", NULL},
               complaint.message, sizeof complaint.message);
    take_first(root, (const char *[]){"Region", NULL}, complaint.region, sizeof complaint.region);
    if (!root && ls_is_plain_name((ls_slice){body.data, LS_MIN(body.length, 1)}, "")) {
        /* Google's downloads and metadata servers complain in plain text. */
        take_line(body, complaint.message, sizeof complaint.message);
    }
    if (!*complaint.region && strcmp(complaint.code, "IllegalLocationConstraintException") == 0) {
        /* A region that accounts must opt in to is named only in the sentence. */
        const char *word = complaint.message + strcspn(complaint.message, " ");
        word += *word != '\0';
        const size_t length = strcspn(word, " ");
        take_line((ls_slice){word, memchr(word, '-', length) ? length : 0}, complaint.region,
                  sizeof complaint.region);
    }
    ls_json_parser_free(parser);
    ls_arena_free(&arena);
    return complaint;
}

bool ls_http_may_pass(const ls_http_request *request) {
    /* AWS and Microsoft Entra report these as the client's fault. */
    static const char *const PASSING[] = {"RequestTimeout",        "Throttling",
                                          "ThrottlingException",   "RequestLimitExceeded",
                                          "IDPCommunicationError", "temporarily_unavailable"};
    const int code = request->code;
    if (code == 400) {
        const ls_http_complaint complaint = ls_http_complaint_of(request);
        bool passing = false;
        for (size_t i = 0; i < LS_COUNT(PASSING); i++) {
            passing |= strcmp(complaint.code, PASSING[i]) == 0;
        }
        return passing;
    }
    return code == 408 || code == 429 || (code / 100 == 5 && code != 501 && code != 505) ||
           (request->message.may_be_updating && (code == 404 || code == 410));
}

static ls_status status_of(int code, const ls_http_complaint *complaint) {
    if (code == 401 || code == 403 || code == 419 ||
        (code == 409 && strcmp(complaint->code, "PublicAccessNotPermitted") == 0) ||
        (code == 400 &&
         (strstr(complaint->code, "Token") || strstr(complaint->code, "invalid_") ||
          ls_has_word("AccessDeniedException UnrecognizedClientException InvalidSignatureException",
                      " ", ls_slice_of(complaint->code), ls_slice_equal)))) {
        return LAKESCAN_DENIED;
    }
    return code == 404 || strcmp(complaint->code, "EntityNotFoundException") == 0
               ? LAKESCAN_NOT_FOUND
               : LAKESCAN_IO;
}

ls_status ls_http_check_reply(const ls_http_request *request, ls_error *error) {
    if (request->status == LAKESCAN_OK && request->code / 100 == 2) {
        return LAKESCAN_OK;
    }
    char tries[48] = "";
    if (request->failures > 0) {
        snprintf(tries, sizeof tries, ", after %" PRId64 " attempts", request->failures + 1);
    }
    if (request->status != LAKESCAN_OK) {
        return LS_FAIL(error, request->status, "%s%s", request->failure, tries);
    }
    const ls_http_complaint complaint = ls_http_complaint_of(request);
    const ls_status status = status_of(request->code, &complaint);
    const char *meaning = status == LAKESCAN_DENIED      ? "access denied"
                          : status == LAKESCAN_NOT_FOUND ? "not found"
                          : request->code / 100 == 3
                              ? "redirected, but credentials do not follow a redirect"
                              : "the request failed";
    return LS_FAIL(error, status, "%s (HTTP %d%s%s%s%s)%s", meaning, request->code,
                   *complaint.code ? " " : "", complaint.code, *complaint.message ? ": " : "",
                   complaint.message, tries);
}

/* A message may have been cut inside the secret, so any run of it counts. */
static void conceal_runs(char *message, const char *secret) {
    enum { SHORTEST = 4, RUN = 12 };
    const size_t length = strlen(secret);
    const size_t run = LS_MIN(length, RUN);
    for (char *at = message; run >= SHORTEST && strlen(at) >= run; at++) {
        const char *found = memmem(secret, length, at, run);
        for (; found && *found && *at == *found; found++) {
            *at++ = '*';
        }
        at -= found != NULL;
    }
}

void ls_error_conceal(ls_error *error, const char *secret) {
    ls_text other = {0};
    if (secret) {
        conceal_runs(error->message, secret);
        ls_url_encode(ls_slice_of(secret), "", &other);
        conceal_runs(error->message, ls_text_string(&other));
        ls_text_clear(&other);
        ls_percent_decode(ls_slice_of(secret), &other);
        conceal_runs(error->message, ls_text_string(&other));
        ls_text_free(&other);
    }
}
