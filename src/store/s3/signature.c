#include "store/s3/signature.h"

#include "store/net/crypto.h"
#include "store/net/url.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

enum { DATE_LENGTH = 8 };

const char *ls_aws_domain(const char *region) {
    static const char *const PARTITIONS[][2] = {
        {"cn-", "amazonaws.com.cn"},    {"eusc-", "amazonaws.eu"},
        {"us-iso-", "c2s.ic.gov"},      {"us-isob-", "sc2s.sgov.gov"},
        {"us-isof-", "csp.hci.ic.gov"}, {"eu-isoe-", "cloud.adc-e.uk"}};
    for (size_t i = 0; i < LS_COUNT(PARTITIONS); i++) {
        if (ls_slice_starts_with(ls_slice_of(region), PARTITIONS[i][0])) {
            return PARTITIONS[i][1];
        }
    }
    return "amazonaws.com";
}

typedef struct signing {
    ls_http_message *message;
    ls_text canonical; /* the request, in the form that is hashed */
    ls_text names;     /* of the signed headers */
} signing;

/* Headers must come in the order of their names. */
static void add_header(signing *sign, const char *name, const char *value) {
    if (value) {
        ls_http_add_header(sign->message, name, value);
        ls_text_format(&sign->canonical, "%s:%s\n", name, value);
        ls_text_format(&sign->names, "%s%s", sign->names.length ? ";" : "", name);
    }
}

/* Every service but S3 encodes the path a second time. */
static void add_path(ls_slice path, ls_aws_scope scope, ls_text *out) {
    if (strcmp(scope.service, "s3") == 0) {
        ls_text_append(out, path.data, path.length);
    } else {
        ls_url_encode(path, "/", out);
    }
}

static ls_digest derive_key(const char *secret, const char *time, ls_aws_scope scope,
                            ls_text *scratch) {
    ls_text_clear(scratch);
    ls_text_format(scratch, "AWS4%s", secret);
    ls_digest key = ls_hmac_sha256(ls_text_slice(scratch), (ls_slice){time, DATE_LENGTH});
    const char *const steps[] = {scope.region, scope.service, "aws4_request"};
    for (size_t i = 0; i < LS_COUNT(steps); i++) {
        key = ls_hmac_sha256(ls_digest_slice(&key), ls_slice_of(steps[i]));
    }
    return key;
}

void ls_aws_sign(ls_http_message *message, const ls_credentials *credentials, ls_aws_scope scope) {
    signing sign = {.message = message};
    ls_text text = {0};
    ls_url url;
    if (!ls_url_parse(ls_text_string(&message->url), &url)) {
        return; /* and it will not be sent */
    }
    char time[sizeof "20240131T120000Z"];
    const struct tm parts = ls_clock_utc(ls_wall_clock());
    strftime(time, sizeof time, "%Y%m%dT%H%M%SZ", &parts);
    ls_text_format(&sign.canonical, "%s\n", message->method ? message->method : "GET");
    add_path(url.path.length ? url.path : ls_slice_of("/"), scope, &sign.canonical);
    ls_text_format(&sign.canonical, "\n%.*s\n", (int)url.query.length, url.query.data);
    if (message->method) {
        add_header(&sign, "content-type",
                   scope.content_type ? scope.content_type : "application/x-www-form-urlencoded");
    }
    ls_text_append(&text, url.authority.data, url.authority.length);
    add_header(&sign, "host", ls_text_string(&text));
    ls_text_clear(&text);
    ls_digest_add_hex(ls_sha256(ls_text_slice(&message->body)), &text);
    add_header(&sign, "x-amz-content-sha256", ls_text_string(&text));
    add_header(&sign, "x-amz-date", time);
    add_header(&sign, "x-amz-request-payer", scope.requester_pays ? "requester" : NULL);
    add_header(&sign, "x-amz-security-token", credentials->token);
    add_header(&sign, "x-amz-target", scope.target);
    ls_text_format(&sign.canonical, "\n%s\n%s", ls_text_string(&sign.names), ls_text_string(&text));

    const ls_digest key = derive_key(credentials->key, time, scope, &text);
    ls_text_clear(&text);
    ls_text_format(&text, ALGORITHM "\n%s\n%.8s/%s/%s/aws4_request\n", time, time, scope.region,
                   scope.service);
    ls_digest_add_hex(ls_sha256(ls_text_slice(&sign.canonical)), &text);
    const ls_digest signature = ls_hmac_sha256(ls_digest_slice(&key), ls_text_slice(&text));
    ls_text_clear(&text);
    ls_text_format(
        &text, ALGORITHM " Credential=%s/%.8s/%s/%s/aws4_request, SignedHeaders=%s, Signature=",
        credentials->key_id, time, scope.region, scope.service, ls_text_string(&sign.names));
    ls_digest_add_hex(signature, &text);
    ls_http_add_header(message, "Authorization", ls_text_string(&text));
    message->headers.failed |= text.failed || sign.canonical.failed || sign.names.failed;
    ls_text_free(&text);
    ls_text_free(&sign.canonical);
    ls_text_free(&sign.names);
}
