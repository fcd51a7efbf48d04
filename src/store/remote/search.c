#include "store/remote/search.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "store/local.h"
#include "store/remote/stores.h"

enum {
    PROBE_CONNECT_MILLISECONDS = 1000,
    PROBE_STALL_MILLISECONDS = 2000,
    PROBE_RETRIES = 4, /* having no credentials must show within seconds */
    GONE = 410,
    UPDATE_MILLISECONDS = 70000, /* for so long, Azure's may say GONE */
    UPDATE_PAUSE_MILLISECONDS = 500,
    LONGEST_PATH_SHOWN = 255,
    LARGEST_FILE = 16 << 20
};

void ls_search_free(ls_search *search) {
    ls_text_free(&search->tried);
    ls_json_parser_free(search->parser);
}

ls_status ls_search_conclude(ls_search *search, const char *source, ls_status status) {
    if (status == LAKESCAN_OK) {
        search->found->source = source;
    } else if (status != LAKESCAN_CANCELLED) {
        ls_error_prefix(search->error, "no credentials from %s", source);
    }
    return status;
}

ls_status ls_search_attempt(ls_search *search, const char *source, ls_status status) {
    if (status == LAKESCAN_OK || status == LAKESCAN_CANCELLED || status == LAKESCAN_OUT_OF_MEMORY) {
        return ls_search_conclude(search, source, status);
    }
    ls_text_format(&search->tried, ", %s (%s)", source, search->error->message);
    return LAKESCAN_OK;
}

bool ls_search_may_probe(ls_search *search, const char *source, bool disabled) {
    const char *wanted = ls_stores_option(search->runtime->stores, LS_OPTION_INSTANCE_METADATA);
    const bool allowed = !disabled && ls_option_boolean(wanted, true);
    if (!allowed) {
        ls_text_format(&search->tried, ", %s (switched off)", source);
    }
    return allowed;
}

/* Each exchange has its own retries, whose pauses keep this from spinning. */
static ls_status outlast_update(const ls_search *search, ls_http_request *request,
                                ls_http_policy *policy) {
    const int64_t limit = policy->retry_limit_milliseconds;
    const int64_t end = ls_clock_nanoseconds() + (limit ? limit : UPDATE_MILLISECONDS) * 1000000;
    for (;;) {
        LS_TRY(ls_http_exchange(search->runtime->stores->http, request, search->runtime,
                                search->error));
        if (!request->message.may_be_updating || request->code != GONE || policy->retries == 0 ||
            ls_clock_nanoseconds() > end) {
            return ls_http_check_reply(request, search->error);
        }
        policy->retry_milliseconds = LS_MAX(policy->retry_milliseconds, UPDATE_PAUSE_MILLISECONDS);
    }
}

ls_status ls_search_ask(ls_search *search, ls_http_message *message, ls_distance distance,
                        const char *secret, const char **reply) {
    const ls_stores *stores = search->runtime->stores;
    ls_http_policy policy = search->site ? search->site->policy : stores->policy;
    ls_http_request request = {&policy, .message = *message};
    *message = (ls_http_message){0};
    request.message.has_secret = true; /* in its reply, if nowhere else */
    if (distance != LS_REMOTE) {
        policy.proxy = "";
        policy.plain = LS_PLAIN_ANYTHING;
    }
    if (distance >= LS_METADATA) {
        policy.retries = LS_MIN(policy.retries, PROBE_RETRIES);
    }
    if (distance == LS_PROBED) {
        policy.connect_milliseconds = PROBE_CONNECT_MILLISECONDS;
        policy.stall_milliseconds = PROBE_STALL_MILLISECONDS;
        policy.probing = true;
    }
    const ls_status status = outlast_update(search, &request, &policy);
    search->code = request.status == LAKESCAN_OK ? request.code : 0;
    *reply = ls_arena_copy(&search->found->arena, ls_text_slice(&request.body));
    ls_http_request_free(&request);
    LS_TRY_ALLOCATE(*reply, search->error);
    if (status != LAKESCAN_OK) {
        ls_error_conceal(search->error, secret);
    }
    return status;
}

/* Some services quote their numbers. */
static int64_t seconds_in(const ls_json *root, const char *key) {
    const ls_json *member = ls_json_get(root, key);
    int64_t seconds = 0;
    return member && ls_slice_to_int64(member->text, &seconds) && seconds > 0 &&
                   seconds < INT64_MAX / 2000
               ? seconds
               : 0;
}

ls_status ls_search_ask_token(ls_search *search, ls_http_message *message, ls_distance distance,
                              const char *secret) {
    const char *reply = NULL;
    const ls_json *root = NULL;
    const int64_t asked = ls_wall_clock();
    LS_TRY(ls_search_ask(search, message, distance, secret, &reply));
    LS_TRY(ls_search_parse(search, reply, &root));
    const int64_t lifetime = seconds_in(root, "expires_in");
    const int64_t end = seconds_in(root, "expires_on");
    search->found->expires = end ? end * 1000 : lifetime ? asked + lifetime * 1000 : 0;
    search->found->token = ls_search_member(search, root, "access_token");
    return search->found->token
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED, "the reply has no access_token");
}

static ls_status read_open_file(ls_search *search, int descriptor, int64_t size,
                                const char **content) {
    if (size > LARGEST_FILE) {
        return LS_FAIL(search->error, LAKESCAN_LIMIT_EXCEEDED, "it is over the limit of 16 MiB");
    }
    char *text = LS_ARENA_NEW(&search->found->arena, char, (size_t)size + 1);
    LS_TRY_ALLOCATE(text, search->error);
    LS_TRY(ls_local_read(descriptor, 0, (size_t)size, text, search->error));
    while (size > 0 && strchr(" \t\r\n", text[size - 1])) {
        text[--size] = '\0';
    }
    *content = text;
    return LAKESCAN_OK;
}

ls_status ls_search_read_file(ls_search *search, const char *path, const char **content) {
    int descriptor = -1;
    int64_t size = 0;
    ls_status status = ls_local_open(path, &descriptor, &size, search->error);
    if (status == LAKESCAN_OK) {
        status = read_open_file(search, descriptor, size, content);
        ls_local_close(descriptor);
    }
    if (status != LAKESCAN_OK) {
        /* Users give a key or a token, as JSON or in base64, where its path is due. */
        const bool secret = strpbrk(path, "{\n") || strlen(path) > LONGEST_PATH_SHOWN ||
                            ls_slice_starts_with(ls_slice_of(path), "eyJ");
        ls_error_prefix(search->error, "%s", secret ? "its path is no path" : path);
    }
    return status;
}

ls_status ls_search_parse(ls_search *search, const char *json, const ls_json **root) {
    search->parser = search->parser ? search->parser : ls_json_parser_create();
    LS_TRY_ALLOCATE(search->parser, search->error);
    return ls_json_parse(search->parser, ls_slice_of(json), root, search->error) == LAKESCAN_OK
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED, "it did not give a JSON object");
}

const char *ls_search_member(ls_search *search, const ls_json *object, const char *key) {
    const ls_slice text = ls_json_get_string(object, key);
    return text.length ? ls_arena_copy(&search->found->arena, text) : NULL;
}

int64_t ls_iso_milliseconds(ls_slice text) {
    ls_moment moment;
    return text.data && ls_moment_parse(text, &moment)
               ? (int64_t)(ls_moment_nanoseconds(moment) / 1000000)
               : 0;
}
