/* The settings of stores and catalogs, under the names that other readers' users already type.
 * Values are checked when they are set, and no message repeats one. Start from {0}. */
#ifndef LS_STORE_OPTIONS_H
#define LS_STORE_OPTIONS_H

#include "base/runtime.h"
#include "base/text.h"

typedef enum ls_option {
    /* Any store. The first three are for the cloud that the table itself is in. */
    LS_OPTION_ENDPOINT,
    LS_OPTION_TOKEN, /* with a catalog, the catalog's */
    LS_OPTION_ANONYMOUS,
    LS_OPTION_INSTANCE_METADATA,
    LS_OPTION_ALLOW_HTTP,
    LS_OPTION_CA_FILE,
    LS_OPTION_CA_FOLDER,
    LS_OPTION_REQUESTS_CA, /* a file or a folder */
    LS_OPTION_PROXY,
    LS_OPTION_PROXY_EXCLUDES,
    LS_OPTION_USER_AGENT,
    LS_OPTION_TIMEOUT,
    LS_OPTION_CONNECT_TIMEOUT,
    LS_OPTION_MAX_RETRIES,
    LS_OPTION_RETRY_DELAY,
    LS_OPTION_RETRY_TIMEOUT,
    LS_OPTION_MAX_REQUESTS,
    /* Other readers' options: those that change no read, and those that we cannot honour. */
    LS_OPTION_IGNORED,
    LS_OPTION_UNSUPPORTED,
    LS_OPTION_UNSUPPORTED_SWITCH,

    /* Each cloud's secrets come first, up to its ANONYMOUS. */
    LS_AWS_KEY_ID,
    LS_AWS_SECRET_KEY,
    LS_AWS_SESSION_TOKEN,
    LS_AWS_PROFILE,
    LS_AWS_ANONYMOUS,
    LS_AWS_REGION,
    LS_AWS_ENDPOINT, /* of all services */
    LS_AWS_S3_ENDPOINT,
    LS_AWS_IGNORE_ENDPOINTS,
    LS_AWS_ADDRESSING_STYLE,
    LS_AWS_VIRTUAL_HOSTED,
    LS_AWS_PATH_STYLE,
    LS_AWS_REQUEST_PAYER,
    LS_AWS_CA_FILE,
    LS_AWS_CONFIG_FILE,
    LS_AWS_CREDENTIALS_FILE,
    LS_AWS_ROLE,
    LS_AWS_ROLE_SESSION,
    LS_AWS_WEB_IDENTITY_FILE,
    LS_AWS_STS_ENDPOINT,
    LS_AWS_SSO_ENDPOINT,
    LS_AWS_OIDC_ENDPOINT,
    LS_AWS_GLUE_ENDPOINT,
    LS_AWS_CONTAINER_PATH,
    LS_AWS_CONTAINER_URL,
    LS_AWS_CONTAINER_ENDPOINT,
    LS_AWS_CONTAINER_TOKEN,
    LS_AWS_CONTAINER_TOKEN_FILE,
    LS_AWS_METADATA_ENDPOINT,
    LS_AWS_METADATA_DISABLED,

    LS_AZURE_KEY,
    LS_AZURE_SAS,
    LS_AZURE_ACCOUNT_SAS, /* a "name: value" line for each adls.sas-token.NAME */
    LS_AZURE_TOKEN,
    LS_AZURE_CONNECTION_STRING,
    LS_AZURE_ANONYMOUS,
    LS_AZURE_ACCOUNT,
    LS_AZURE_ENDPOINT,
    LS_AZURE_ACCOUNT_HOST,
    LS_AZURE_BLOB_AUTHORITY, /* a domain if it starts with a dot, else a host of many accounts */
    LS_AZURE_BLOB_SCHEME,
    LS_AZURE_USE_EMULATOR,
    LS_AZURE_EMULATOR_URL,
    LS_AZURE_USE_FABRIC,
    LS_AZURE_CREDENTIAL_TYPE,
    LS_AZURE_TOKEN_CREDENTIALS,
    LS_AZURE_TENANT,
    LS_AZURE_CLIENT_ID,
    LS_AZURE_CLIENT_SECRET,
    LS_AZURE_FEDERATED_FILE,
    LS_AZURE_AUTHORITY,
    LS_AZURE_IDENTITY_ENDPOINT,
    LS_AZURE_IDENTITY_HEADER,
    LS_AZURE_METADATA_ENDPOINT,
    LS_AZURE_MSI_ENDPOINT, /* Azure ML's, or without the secret Cloud Shell's */
    LS_AZURE_MSI_SECRET,
    LS_AZURE_ML_CLIENT_ID,
    LS_AZURE_OBJECT_ID,
    LS_AZURE_RESOURCE_ID,
    LS_AZURE_USE_CLI,
    LS_AZURE_FABRIC_TOKEN_URL,
    LS_AZURE_FABRIC_SESSION,
    LS_AZURE_FABRIC_CLUSTER,
    LS_AZURE_FABRIC_HOST,
    LS_AZURE_CERTIFICATE, /* these four tell of identities that are not supported */
    LS_AZURE_PASSWORD,
    LS_AZURE_ARC_ENDPOINT,
    LS_AZURE_SERVICE_FABRIC,

    LS_GOOGLE_TOKEN,
    LS_GOOGLE_KEY,
    LS_GOOGLE_KEY_FILE,
    LS_GOOGLE_ANONYMOUS,
    LS_GOOGLE_ENDPOINT,
    LS_GOOGLE_EMULATOR,
    LS_GOOGLE_USER_PROJECT,
    LS_GOOGLE_PROJECT,
    LS_GOOGLE_REQUESTER_PAYS,
    LS_GOOGLE_CONFIG_FOLDER,
    LS_GOOGLE_TOKEN_ENDPOINT,
    LS_GOOGLE_METADATA_HOST,

    LS_CATALOG_TYPE,
    LS_CATALOG_URI,      /* of one that is asked for by name */
    LS_CATALOG_SQL_NAME, /* among those in one database */
    LS_CATALOG_SQL_USER,
    LS_CATALOG_SQL_PASSWORD,
    LS_CATALOG_TOKEN,
    LS_CATALOG_CREDENTIAL,
    LS_CATALOG_TOKEN_ENDPOINT,
    LS_CATALOG_SCOPE,
    LS_CATALOG_AUDIENCE,
    LS_CATALOG_RESOURCE,
    LS_CATALOG_WAREHOUSE,
    LS_CATALOG_PREFIX,
    LS_CATALOG_HEADERS, /* a "name: value" line for each header.NAME */
    LS_CATALOG_LOCAL_FILES,
    LS_CATALOG_TRUST_ENDPOINTS,
    LS_CATALOG_AUTH,
    LS_CATALOG_USER,
    LS_CATALOG_PASSWORD,
    LS_CATALOG_CLIENT_ID,
    LS_CATALOG_CLIENT_SECRET,
    LS_CATALOG_CLOUD_SCOPES,
    LS_CATALOG_REMOTE_SIGNING,
    LS_CATALOG_SIGNER,
    LS_CATALOG_SIGNER_URL,
    LS_CATALOG_SIGNER_PATH,
    LS_CATALOG_SIGV4,
    LS_CATALOG_SIGV4_AUTH, /* the auth.type beside a signature */
    LS_CATALOG_SIGNING_NAME,
    LS_CATALOG_KEY_ID, /* these eight stand in for the store's, in requests to the catalog */
    LS_CATALOG_SECRET_KEY,
    LS_CATALOG_SESSION_TOKEN,
    LS_CATALOG_PROFILE,
    LS_CATALOG_REGION,
    LS_CATALOG_GOOGLE_KEY,
    LS_CATALOG_GOOGLE_KEY_FILE,
    LS_CATALOG_ENTRA_CLIENT_ID,
    LS_CATALOG_GLUE_ID,
    LS_CATALOG_HIVE_USER,
    LS_CATALOG_KERBEROS,

    /* These have no name. */
    LS_DATABRICKS_HOST, /* the only catalog that gets the next three */
    LS_DATABRICKS_TOKEN,
    LS_DATABRICKS_CLIENT_ID,
    LS_DATABRICKS_CLIENT_SECRET,
    LS_OPTION_HOME,   /* the user's folder */
    LS_OPTION_ORIGIN, /* where the table's metadata comes from, which limits what it may name */
    LS_OPTION_URL,    /* an HTTP origin as the user wrote it, with any query */
    LS_OPTION_COUNT
} ls_option;

struct ls_store_options;

/* Credentials from outside: the caller's callback, or a catalog. */
typedef struct ls_provider {
    /* Sets options in `out`, and `*expires` in milliseconds since 1970 if they do. */
    ls_status (*provide)(const struct ls_provider *provider, const ls_runtime *runtime,
                         const char *scope, struct ls_store_options *out, int64_t *expires,
                         ls_error *error);
    lakescan_credential_provider callback; /* the caller's, if it is theirs */
    void *state;
} ls_provider;

/* The credentials of a table from a catalog; the first member of what that has said of it. */
typedef struct ls_vended_credentials {
    ls_provider provider; /* gives what came with the answer, while that lasts; may be unset */
    ls_provider renewer;  /* asks again */
    atomic_long references;
    const char *const *scopes; /* the starts of the locations that it vends credentials for */
    size_t scope_count;
    const char *denial_cause;       /* why its store may deny access; may be NULL */
    const struct ls_signer *signer; /* of all requests to S3, in place of keys; may be NULL */
    void (*free)(struct ls_vended_credentials *vended);
} ls_vended_credentials;

typedef struct ls_store_options {
    char *values[LS_OPTION_COUNT];      /* from malloc; NULL where unset, and never empty */
    bool named_for_s3[LS_OPTION_COUNT]; /* the value's key began with "s3." */
    ls_provider provider;               /* `provide` is NULL where unset */
    ls_vended_credentials *vended;      /* retained; may be NULL */
} ls_store_options;

/* The option that a key names, in any case, or LS_OPTION_COUNT. */
ls_option ls_option_find(const char *key);

/* Offers every name. `storage` then holds the best, and is the caller's to free. */
void ls_option_offer_names(ls_nearest *nearest, ls_text *storage);

/* A NULL or empty value unsets it. */
ls_status ls_store_options_set(ls_store_options *options, ls_option option, const char *key,
                               const char *value, ls_error *error);

/* The same, unchecked. A slice without data unsets it. */
ls_status ls_store_options_put(ls_store_options *options, ls_option option, ls_slice value,
                               ls_error *error);

/* Whether it is set, and not to false. */
bool ls_store_options_has(const ls_store_options *options, ls_option option);

/* Takes the options that have an environment variable from there. */
ls_status ls_store_options_from_environment(ls_store_options *options, ls_error *error);

/* Copies in whatever `other` has set. One of a cloud's secrets replaces all of them. */
ls_status ls_store_options_overlay(ls_store_options *options, const ls_store_options *other,
                                   ls_error *error);

/* The same, where `options` are a configuration and `other` the user's word over it: headers are
 * replaced one by one, a secret completes a configured key, and a general option replaces the
 * particular ones that would win over it. */
ls_status ls_store_options_override(ls_store_options *options, const ls_store_options *other,
                                    ls_error *error);
bool ls_store_options_equal(const ls_store_options *a, const ls_store_options *b);
void ls_store_options_free(ls_store_options *options);

/* Whether the value, which may be NULL, is one of these words with spaces between them. */
bool ls_option_is(const char *value, const char *words);

/* What a value says; `otherwise` if it is NULL or malformed. */
bool ls_option_boolean(const char *value, bool otherwise);
int64_t ls_option_number(const char *value, int64_t otherwise);
int64_t ls_option_milliseconds(const char *value, int64_t otherwise);

#endif
