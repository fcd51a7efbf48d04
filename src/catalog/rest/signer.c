#include "catalog/rest/signer.h"

#include "catalog/rest/table.h"
#include "store/net/url.h"

#define OLD_ROUTE "v1/aws/s3/sign"
#define TABLE_ROUTE "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign"

enum { MOST_HEADERS = 100 };

static bool is_one_line(ls_slice text) {
    return text.data && !memchr(text.data, '\0', text.length) &&
           !memchr(text.data, '\r', text.length) && !memchr(text.data, '\n', text.length);
}

/* False unless it is a list of lines. */
static bool join_values(const ls_json *header, ls_text *out) {
    bool valid = header->kind == LS_JSON_ARRAY;
    for (const ls_json *part = ls_json_members(header, LS_JSON_ARRAY); part; part = part->next) {
        const ls_slice value = ls_json_string(part);
        valid &= is_one_line(value);
        ls_text_add(out, part == header->first ? "" : ",");
        ls_text_append(out, value.data, value.length);
    }
    return valid;
}

static bool set_header(const ls_json *header, ls_http_message *message) {
    ls_text name = {0};
    ls_text value = {0};
    const bool valid = join_values(header, &value) && ls_is_plain_name(header->key, "-_.");
    ls_text_append(&name, header->key.data, header->key.length);
    if (valid) {
        ls_http_set_header(message, ls_text_string(&name), value.data);
        message->headers.failed |= name.failed || value.failed;
        message->has_secret |= ls_is_secret_name(header->key);
    }
    ls_text_free(&name);
    ls_text_free(&value);
    return valid;
}

/* `headers`, which may be NULL, has a list of values under each name. */
static ls_status set_headers(const ls_json *headers, ls_http_message *message, ls_error *error) {
    bool valid = !headers || (headers->kind == LS_JSON_OBJECT && headers->count <= MOST_HEADERS);
    for (const ls_json *header = ls_json_members(headers, LS_JSON_OBJECT); valid && header;
         header = header->next) {
        valid = set_header(header, message);
    }
    return valid ? LAKESCAN_OK
                 : LS_FAIL(error, LAKESCAN_IO, "the headers for remote signing are malformed");
}

static void write_question(const ls_rest_signer *self, const char *region,
                           const ls_http_message *message, ls_text *out) {
    const ls_text *headers = &message->headers;
    const ls_json *properties = ls_json_get(self->config, "properties");
    ls_text_add(out, "{");
    ls_json_write_member("method", "GET", out);
    ls_json_write_member("region", region, out);
    ls_json_write_member("uri", ls_text_string(&message->url), out);
    ls_text_add(out, "\"headers\":{");
    for (size_t at = 0; at < headers->length; at += strlen(headers->data + at) + 1) {
        const ls_slice name = {headers->data + at, strcspn(headers->data + at, ":")};
        ls_text_add(out, at ? "," : "");
        ls_json_write_string(name, out);
        ls_text_add(out, ":[");
        ls_json_write_string(ls_slice_of(name.data + name.length + strlen(": ")), out);
        ls_text_add(out, "]");
    }
    ls_text_add(out, "}");
    if (properties) {
        ls_text_add(out, ",\"properties\":");
        ls_json_write(properties, out);
    }
    ls_text_add(out, "}");
}

static ls_status ask(const ls_signer *signer, const ls_runtime *runtime, const char *region,
                     const ls_http_message *message, ls_catalog_request *request, ls_error *error) {
    const ls_rest_signer *self = (const ls_rest_signer *)signer;
    ls_text body = {0};
    write_question(self, region, message, &body);
    const ls_catalog_call call = {&self->url, &body, .foreign = self->foreign};
    const ls_status status =
        ls_catalog_client_prepare(self->client, runtime, &call, request, error);
    ls_text_free(&body);
    LS_TRY(status);
    ls_http_add_bearer(&request->http.message, self->token);
    return set_headers(ls_json_get(self->config, "headers"), &request->http.message, error);
}

static void conceal_vended(const ls_rest_signer *self, ls_error *error) {
    const ls_json *headers = ls_json_get(self->config, "headers");
    ls_error_conceal(error, self->token);
    for (const ls_json *header = ls_json_members(headers, LS_JSON_OBJECT); header;
         header = header->next) {
        ls_text value = {0};
        join_values(header, &value);
        ls_error_conceal(error, value.data);
        ls_text_free(&value);
    }
}

static ls_status explain_refusal(const ls_rest_signer *self, ls_error *error) {
    ls_url url;
    ls_url_parse(ls_text_string(&self->url), &url);
    conceal_vended(self, error);
    /* A missing route must not pass for a missing file. */
    const ls_status status = error->code == LAKESCAN_NOT_FOUND ? LAKESCAN_IO : error->code;
    if (status == LAKESCAN_DENIED && self->foreign) {
        return LS_FAIL(error, status,
                       "%s; your credentials were held back from %.*s, which is not the catalog's "
                       "origin: to send them, name it as s3.signer.uri, or set "
                       "trust_catalog_endpoints=true",
                       error->message, LS_SLICE_SHOWN(url.root));
    }
    return LS_FAIL(error, status,
                   "%s; to read with your own credentials, set s3.remote-signing-enabled=false",
                   error->message);
}

static ls_status take_answer(ls_json_parser *parser, ls_slice reply, ls_http_message *message,
                             ls_error *error) {
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(parser, error);
    if (ls_json_parse(parser, reply, &root, error) != LAKESCAN_OK ||
        !is_one_line(ls_json_get_string(root, "uri")) || !ls_json_get(root, "headers")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no uri, or no headers");
    }
    const ls_slice uri = ls_json_get_string(root, "uri");
    ls_text_clear(&message->url);
    ls_text_append(&message->url, uri.data, uri.length);
    return set_headers(ls_json_get(root, "headers"), message, error);
}

static ls_status apply(const ls_signer *signer, const ls_catalog_request *request,
                       ls_http_message *message, ls_error *error) {
    const ls_rest_signer *self = (const ls_rest_signer *)signer;
    if (ls_catalog_client_check(self->client, request, error) != LAKESCAN_OK) {
        return explain_refusal(self, error);
    }
    ls_json_parser *parser = ls_json_parser_create();
    const ls_status status =
        take_answer(parser, ls_text_slice(&request->http.body), message, error);
    ls_json_parser_free(parser);
    return status;
}

static ls_slice setting(const ls_rest_table *table, const char *key) {
    return ls_rest_store_setting(table, LS_STORE_S3, key);
}

/* The user's, or else the catalog's under either name. A remote-signing-config outdates those. */
static ls_slice route_setting(const ls_rest_table *table, const char *given, const char *old_key) {
    if (given || table->signer.config) {
        return ls_slice_of(given ? given : "");
    }
    const ls_slice value = setting(table, old_key + strlen("s3."));
    return value.length ? value : setting(table, old_key);
}

/* A server from before the table's own route lists its endpoints without that, or uses old keys. */
static bool has_table_route(const ls_rest_table *table, char *const *given) {
    const ls_json *routes = ls_json_get(table->rest->configuration.root, "endpoints");
    bool listed = false;
    for (const ls_json *route = ls_json_members(routes, LS_JSON_ARRAY); route;
         route = route->next) {
        listed |= ls_slice_is(ls_json_string(route), TABLE_ROUTE);
    }
    return listed || table->signer.config ||
           !(routes || given[LS_CATALOG_SIGNER] || setting(table, "s3.signer").length ||
             setting(table, "s3.signer.uri").length);
}

static void find_url(const ls_rest_table *table, char *const *given, ls_text *out) {
    const char *catalog = table->rest->base.url;
    ls_slice root = route_setting(table, given[LS_CATALOG_SIGNER_URL], "s3.signer.uri");
    const ls_slice path = route_setting(table, given[LS_CATALOG_SIGNER_PATH], "s3.signer.endpoint");
    if (!ls_slice_starts_with(path, "http://") && !ls_slice_starts_with(path, "https://")) {
        root = ls_without_end_slashes(root.length ? root : ls_slice_of(catalog));
        ls_text_append(out, root.data, root.length);
        ls_text_add(out, ls_slice_starts_with(path, "/") ? "" : "/");
    }
    if (path.length) {
        ls_text_append(out, path.data, path.length);
    } else if (has_table_route(table, given)) {
        ls_text_format(out, "%s/sign", ls_text_string(&table->url) + strlen(catalog) + 1);
    } else {
        ls_text_add(out, OLD_ROUTE);
    }
}

static bool is_at(const ls_url *url, const char *other) {
    ls_url parts;
    return other && ls_url_parse(other, &parts) && ls_url_same_origin(url, &parts);
}

static bool is_wanted(const ls_rest_table *table, char *const *given) {
    if (given[LS_CATALOG_REMOTE_SIGNING] || given[LS_CATALOG_SIGNER]) {
        return ls_option_boolean(given[LS_CATALOG_REMOTE_SIGNING], true);
    }
    /* Who brings keys and an endpoint often reaches the store by a name that the signer refuses. */
    if (given[LS_AWS_KEY_ID] &&
        (given[LS_AWS_S3_ENDPOINT] || given[LS_AWS_ENDPOINT] || given[LS_OPTION_ENDPOINT])) {
        return false;
    }
    return setting(table, "s3.signer").length ||
           ls_slice_equal_ignoring_case(setting(table, "s3.remote-signing-enabled"),
                                        ls_slice_of("true"));
}

ls_status ls_rest_choose_signer(ls_rest_table *table, const ls_store_options *given,
                                ls_error *error) {
    ls_rest_signer *self = &table->signer;
    char *const *values = given->values;
    const ls_slice kind = setting(table, "s3.signer");
    ls_url url;
    if (!is_wanted(table, values)) {
        return LAKESCAN_OK;
    }
    if (kind.length && !values[LS_CATALOG_SIGNER] && !ls_slice_is(kind, "S3V4RestSigner")) {
        return LS_UNSUPPORTED(error, "its s3.signer, %.*s, is not supported", LS_SLICE_SHOWN(kind));
    }
    *self = (ls_rest_signer){{ask, apply},
                             &table->rest->client,
                             .config = ls_json_get(table->reply.root, "remote-signing-config")};
    find_url(table, values, &self->url);
    LS_TRY(ls_text_check(&self->url, error));
    if (!is_one_line(ls_text_slice(&self->url)) || !ls_url_parse(self->url.data, &url)) {
        return LS_FAIL(error, LAKESCAN_IO, "its signer is not at an http:// or https:// URL");
    }
    self->foreign = !is_at(&url, self->client->url) &&
                    !is_at(&url, values[LS_CATALOG_SIGNER_URL]) &&
                    !is_at(&url, values[LS_CATALOG_SIGNER_PATH]) &&
                    !ls_option_boolean(values[LS_CATALOG_TRUST_ENDPOINTS], false);
    if (self->foreign) {
        LS_TRY(ls_json_copy_member(ls_json_get(table->reply.root, "config"), "token",
                                   &table->base.arena, &self->token, error));
    }
    table->base.credentials.signer = &self->base;
    table->base.stores[LS_STORE_S3].has_credentials = true;
    return LAKESCAN_OK;
}
