/* The cache of SSO logins, which AWS's tools share: a JSON file for each session. */

#include "os/disk.h"
#include "store/net/crypto.h"
#include "store/s3/endpoint.h"
#include "store/s3/sources.h"

enum { MARGIN_MILLISECONDS = 60 * 1000, LONGEST_SECONDS = 366 * 24 * 3600 };

typedef struct login {
    const char *path;
    const char *content; /* of the file */
    const char *token;   /* these four may be NULL */
    const char *refresh_token;
    const char *client_id;
    const char *client_secret;
    int64_t expires; /* milliseconds since 1970; 0 if it is not known */
    int64_t registration_expires;
} login;

/* Without a file, it has no token. */
static ls_status load(ls_search *search, const char *session, login *out) {
    const char *home = ls_stores_option(search->runtime->stores, LS_OPTION_HOME);
    const ls_json *root = NULL;
    ls_text path = {0};
    ls_text_format(&path, "%s/.aws/sso/cache/", home ? home : "");
    ls_digest_add_hex(ls_sha1(ls_slice_of(session)), &path);
    ls_text_add(&path, ".json");
    out->path = ls_arena_adopt(&search->found->arena, &path);
    LS_TRY_ALLOCATE(out->path, search->error);
    const ls_status status = ls_search_read_file(search, out->path, &out->content);
    if (status != LAKESCAN_OK) {
        return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status;
    }
    LS_TRY(ls_search_parse(search, out->content, &root));
    out->token = ls_search_member(search, root, "accessToken");
    out->refresh_token = ls_search_member(search, root, "refreshToken");
    out->client_id = ls_search_member(search, root, "clientId");
    out->client_secret = ls_search_member(search, root, "clientSecret");
    out->expires = ls_iso_milliseconds(ls_json_get_string(root, "expiresAt"));
    out->registration_expires =
        ls_iso_milliseconds(ls_json_get_string(root, "registrationExpiresAt"));
    return LAKESCAN_OK;
}

/* The old refresh token may be spent, so other tools need the new one. A cache that cannot be
 * written is no reason to fail a read. */
static void save(ls_search *search, const login *self) {
    const ls_json *root = NULL;
    if (ls_search_parse(search, self->content, &root) != LAKESCAN_OK) {
        return;
    }
    ls_text text = {0};
    ls_text_add(&text, "{");
    for (const ls_json *member = root->first; member; member = member->next) {
        if (!ls_slice_is(member->key, "accessToken") && !ls_slice_is(member->key, "refreshToken") &&
            !ls_slice_is(member->key, "expiresAt")) {
            ls_json_write_string(member->key, &text);
            ls_text_add(&text, ":");
            ls_json_write(member, &text);
            ls_text_add(&text, ",");
        }
    }
    char time[sizeof "2024-01-31T12:00:00Z"];
    const struct tm parts = ls_clock_utc(self->expires);
    strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%SZ", &parts);
    ls_json_write_member("accessToken", self->token, &text);
    ls_json_write_member("refreshToken", self->refresh_token, &text);
    ls_text_format(&text, "\"expiresAt\":\"%s\"}", time);
    if (!text.failed) {
        ls_disk_replace(self->path, text.data, text.length);
    }
    ls_text_free(&text);
}

/* OIDC's CreateToken. */
static ls_status renew(ls_search *search, const char *region, login *self) {
    ls_http_message message = {.method = "POST"};
    LS_TRY(ls_aws_add_endpoint(search, LS_SSO_OIDC, region, &message.url));
    ls_text_add(&message.url, "/token");
    ls_http_add_header(&message, "Content-Type", "application/json");
    ls_text_add(&message.body, "{");
    ls_json_write_member("clientId", self->client_id, &message.body);
    ls_json_write_member("clientSecret", self->client_secret, &message.body);
    ls_json_write_member("refreshToken", self->refresh_token, &message.body);
    ls_text_add(&message.body, "\"grantType\":\"refresh_token\"}");
    const char *reply = NULL;
    const ls_json *root = NULL;
    const ls_status status =
        ls_search_ask(search, &message, LS_REMOTE, self->refresh_token, &reply);
    if (status != LAKESCAN_OK) {
        ls_error_conceal(search->error, self->client_secret);
        return status;
    }
    LS_TRY(ls_search_parse(search, reply, &root));
    const char *token = ls_search_member(search, root, "accessToken");
    const char *refresh_token = ls_search_member(search, root, "refreshToken");
    const int64_t seconds = ls_json_integer(ls_json_get(root, "expiresIn"), 0);
    if (!token || seconds <= 0) {
        return LS_FAIL(search->error, LAKESCAN_DENIED,
                       "the reply has no accessToken and expiresIn");
    }
    self->token = token;
    self->refresh_token = refresh_token ? refresh_token : self->refresh_token;
    self->expires = ls_wall_clock() + LS_MIN(seconds, LONGEST_SECONDS) * 1000;
    save(search, self);
    return LAKESCAN_OK;
}

static bool lasts(const login *self, int64_t milliseconds) {
    return self->token && (!self->expires || self->expires > ls_wall_clock() + milliseconds);
}

ls_status ls_aws_sso_token(ls_search *search, const char *session, const char *region,
                           const char **token) {
    login self = {0};
    LS_TRY(load(search, session, &self));
    if (!lasts(&self, MARGIN_MILLISECONDS) && self.refresh_token && self.client_id &&
        self.client_secret && self.registration_expires > ls_wall_clock()) {
        const ls_status status = renew(search, region, &self);
        if (status != LAKESCAN_OK && !lasts(&self, 0)) {
            ls_error_prefix(
                search->error,
                "its SSO session has expired, so run `aws sso login`; renewing it failed");
            return status;
        }
    }
    *token = self.token;
    return lasts(&self, 0)
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED,
                         "its SSO session is missing or has expired; run `aws sso login`");
}
