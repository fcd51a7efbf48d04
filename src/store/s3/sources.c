#include "store/s3/sources.h"

#include "store/net/url.h"
#include "store/net/xml.h"
#include "store/s3/endpoint.h"
#include "store/s3/signature.h"

#define CONTAINER_HOST "169.254.170.2"
#define INSTANCE_ENDPOINT "http://169.254.169.254"

/* The services name the same four members in three ways. */
static ls_status take_members(ls_search *search, const ls_json *json, const char *key_id,
                              const char *key, const char *token) {
    ls_credentials *found = search->found;
    found->key_id = ls_search_member(search, json, key_id);
    found->key = ls_search_member(search, json, key);
    found->token = ls_search_member(search, json, token);
    found->expires = ls_json_integer(ls_json_get(json, "expiration"),
                                     ls_iso_milliseconds(ls_json_get_string(json, "Expiration")));
    return found->key_id && found->key
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED, "it gave no %s and %s", key_id, key);
}

static ls_status take_json(ls_search *search, const char *text, const char *token) {
    const ls_json *root = NULL;
    LS_TRY(ls_search_parse(search, text, &root));
    return take_members(search, root, "AccessKeyId", "SecretAccessKey", token);
}

ls_status ls_aws_assume_role(ls_search *search, const ls_aws_role *role) {
    const char *region = search->site->own_region; /* the bucket's may be closed to the account */
    const char *token = NULL;
    ls_http_message message = {.method = "POST"};
    if (role->token_file) {
        LS_TRY(ls_search_read_file(search, role->token_file, &token));
    }
    LS_TRY(ls_aws_add_endpoint(search, LS_STS, region, &message.url));
    ls_text_add(&message.url, "/");
    ls_url_add_parameter(&message.body, "Action",
                         token ? "AssumeRoleWithWebIdentity" : "AssumeRole");
    ls_url_add_parameter(&message.body, "Version", "2011-06-15");
    ls_url_add_parameter(&message.body, "RoleArn", role->name);
    ls_url_add_parameter(&message.body, "RoleSessionName",
                         role->session ? role->session : "lakescan");
    ls_url_add_parameter(&message.body, "DurationSeconds", role->seconds);
    ls_url_add_parameter(&message.body, token ? "WebIdentityToken" : "ExternalId",
                         token ? token : role->external_id);
    if (!token) {
        ls_aws_sign(&message, search->found, (ls_aws_scope){region, .service = "sts"});
    }
    const char *reply = NULL;
    const ls_json *root = NULL;
    LS_TRY(
        ls_search_ask(search, &message, LS_REMOTE, token ? token : search->found->token, &reply));
    LS_TRY(ls_xml_parse(ls_slice_of(reply), &search->found->arena, &root, search->error));
    root = ls_json_get(root, token ? "AssumeRoleWithWebIdentityResult" : "AssumeRoleResult");
    search->found->fixed = false;
    return take_members(search, ls_json_get(root, "Credentials"), "AccessKeyId", "SecretAccessKey",
                        "SessionToken");
}

ls_status ls_aws_ask_process(ls_search *search, const char *command) {
    const char *output = NULL;
    LS_TRY(ls_search_run(search, (const char *[]){"/bin/sh", "-c", command, NULL}, true, &output));
    return take_json(search, output, "SessionToken");
}

ls_status ls_aws_ask_sso(ls_search *search, const ls_aws_profiles *profiles, const char *profile) {
    const char *session = ls_aws_profile_value(profiles, profile, "sso_session");
    const char *region =
        session ? ls_aws_section_value(profiles, "sso-session", session, NULL, "sso_region")
                : ls_aws_profile_value(profiles, profile, "sso_region");
    const char *token = NULL;
    const char *reply = NULL;
    const ls_json *root = NULL;
    ls_http_message message = {0};
    const char *account = ls_aws_profile_value(profiles, profile, "sso_account_id");
    const char *role = ls_aws_profile_value(profiles, profile, "sso_role_name");
    if (!account || !role) {
        return LS_FAIL(search->error, LAKESCAN_DENIED,
                       "sso_account_id and sso_role_name go together");
    }
    session = session ? session : ls_aws_profile_value(profiles, profile, "sso_start_url");
    LS_TRY(ls_aws_sso_token(search, session ? session : "", region, &token));
    LS_TRY(ls_aws_add_endpoint(search, LS_SSO, region, &message.url));
    ls_text_add(&message.url, "/federation/credentials?");
    ls_url_add_parameter(&message.url, "account_id", account);
    ls_url_add_parameter(&message.url, "role_name", role);
    ls_http_add_header(&message, "x-amz-sso_bearer_token", token);
    LS_TRY(ls_search_ask(search, &message, LS_REMOTE, token, &reply));
    LS_TRY(ls_search_parse(search, reply, &root));
    return take_members(search, ls_json_get(root, "roleCredentials"), "accessKeyId",
                        "secretAccessKey", "sessionToken");
}

/* Its token may cross the network in the clear only to where AWS puts the agent. */
static bool is_container_agent(const char *text) {
    static const char *const HOSTS[] = {"localhost", "[::1]", CONTAINER_HOST, "169.254.170.23",
                                        "[fd00:ec2::23]"};
    ls_url url;
    if (!ls_url_parse(text, &url)) {
        return false;
    }
    bool known = url.secure || (ls_slice_starts_with(url.host, "127.") &&
                                strspn(url.host.data, "0123456789.") == url.host.length);
    for (size_t i = 0; i < LS_COUNT(HOSTS); i++) {
        known |= ls_slice_is(url.host, HOSTS[i]);
    }
    return known;
}

ls_status ls_aws_ask_container(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    const char *path = ls_stores_option(stores, LS_AWS_CONTAINER_PATH);
    const char *url = ls_stores_option(stores, LS_AWS_CONTAINER_URL);
    const char *endpoint = ls_stores_option(stores, LS_AWS_CONTAINER_ENDPOINT);
    const char *token = ls_stores_option(stores, LS_AWS_CONTAINER_TOKEN);
    const char *token_file = ls_stores_option(stores, LS_AWS_CONTAINER_TOKEN_FILE);
    if (path) {
        url = ls_arena_format(&search->found->arena, "%s%s%s",
                              endpoint ? endpoint : "http://" CONTAINER_HOST,
                              *path == '/' ? "" : "/", path);
    }
    if (!url || !is_container_agent(url)) {
        return LS_FAIL(search->error, LAKESCAN_DENIED,
                       "its URL must be https, or on loopback or the container agent's address");
    }
    if (token_file) {
        LS_TRY(ls_search_read_file(search, token_file, &token));
    }
    ls_http_message message = {0};
    const char *reply = NULL;
    ls_text_add(&message.url, url);
    ls_http_add_header(&message, "Authorization", token);
    LS_TRY(ls_search_ask(search, &message, LS_LOCAL, token, &reply));
    return take_json(search, reply, "Token");
}

/* Without a `path`, it asks for a session's token. */
static ls_status ask_instance(ls_search *search, const char *token, const char *path,
                              const char **reply) {
    const char *endpoint = ls_stores_option(search->runtime->stores, LS_AWS_METADATA_ENDPOINT);
    const ls_slice root =
        ls_without_end_slashes(ls_slice_of(endpoint ? endpoint : INSTANCE_ENDPOINT));
    ls_http_message message = {.method = path ? NULL : "PUT"};
    ls_text_format(&message.url, "%.*s/latest/%s", (int)root.length, root.data,
                   path ? "meta-data/iam/security-credentials/" : "api/token");
    ls_url_encode((ls_slice){path, path ? strcspn(path, "\r\n") : 0}, "+=,@", &message.url);
    ls_http_add_header(&message, "X-aws-ec2-metadata-token", token);
    ls_http_add_header(&message, "X-aws-ec2-metadata-token-ttl-seconds", path ? NULL : "600");
    return ls_search_ask(search, &message, LS_PROBED, token, reply);
}

ls_status ls_aws_ask_instance(ls_search *search) {
    const char *token = NULL;
    const char *reply = NULL;
    const ls_status status = ask_instance(search, NULL, NULL, &token);
    /* An older service has no tokens, and a newer one's reply may not reach into a container. */
    if (status != LAKESCAN_OK && strstr(search->error->message, "cannot reach")) {
        return status;
    }
    token = status == LAKESCAN_OK ? token : NULL;
    LS_TRY(ask_instance(search, token, "", &reply));
    LS_TRY(ask_instance(search, token, reply, &reply));
    return take_json(search, reply, "Token");
}
