#include "store/option_names.h"

const ls_option_entry ls_option_entries[LS_OPTION_COUNT] = {
    [LS_OPTION_ENDPOINT] = {"endpoint endpoint_url", "", LS_FORM_URL},
    [LS_OPTION_TOKEN] = {"token bearer_token", "", LS_FORM_TEXT},
    [LS_OPTION_ANONYMOUS] = {"anonymous skip_signature anon", "", LS_FORM_BOOLEAN},
    [LS_OPTION_INSTANCE_METADATA] = {"instance_metadata", "LAKESCAN_INSTANCE_METADATA",
                                     LS_FORM_BOOLEAN},
    [LS_OPTION_ALLOW_HTTP] = {"allow_http", "AWS_ALLOW_HTTP", LS_FORM_BOOLEAN},
    [LS_OPTION_CA_FILE] = {"ca_file ssl.cabundle certificate_path", "SSL_CERT_FILE CURL_CA_BUNDLE",
                           LS_FORM_TEXT},
    [LS_OPTION_CA_FOLDER] = {"ca_folder", "SSL_CERT_DIR", LS_FORM_TEXT},
    [LS_OPTION_REQUESTS_CA] = {"", "REQUESTS_CA_BUNDLE", LS_FORM_TEXT},
    [LS_OPTION_PROXY] = {"proxy_url s3.proxy-uri", "", LS_FORM_TEXT},
    [LS_OPTION_PROXY_EXCLUDES] = {"proxy_excludes", "", LS_FORM_TEXT},
    [LS_OPTION_USER_AGENT] = {"user_agent", "", LS_FORM_LINE},
    [LS_OPTION_TIMEOUT] = {"timeout read_timeout s3.request-timeout", "", LS_FORM_DURATION},
    [LS_OPTION_CONNECT_TIMEOUT] = {"connect_timeout s3.connect-timeout", "", LS_FORM_DURATION},
    [LS_OPTION_MAX_RETRIES] = {"max_retries", "", LS_FORM_NUMBER},
    [LS_OPTION_RETRY_DELAY] =
        {"retry_delay init_backoff backoff.init_backoff backoff_config.init_backoff", "",
         LS_FORM_DURATION},
    [LS_OPTION_RETRY_TIMEOUT] = {"retry_timeout", "", LS_FORM_DURATION},
    [LS_OPTION_MAX_REQUESTS] =
        {"max_requests max_concurrency concurrency_limit object_store_concurrency_limit", "",
         LS_FORM_POSITIVE},
    [LS_OPTION_IGNORED] =
        {/* For writers: */
         "allow_unsafe_rename mount_allow_unsafe_rename s3_allow_unsafe_rename s3_locking_provider "
         "conditional_put copy_if_not_exists checksum_algorithm unsigned_payload disable_tagging "
         "disable_bulk_delete default_content_type server_side_encryption sse_kms_key_id "
         "sse_bucket_key_enabled s3.server-side-encryption s3.sse-kms-key-id gcs.access "
         "gcs.consistency gcs.default-bucket-location gcs.default-location "
         "downcast-ns-timestamp-to-us-on-write delta_dynamo_table_name "
         "delta_dynamo_billing_mode delta_dynamo_max_elapsed_request_time endpoint_url_dynamodb "
         "region_dynamodb access_key_id_dynamodb secret_access_key_dynamodb session_token_dynamodb "
         /* For tuning other clients: */
         "pool_idle_timeout pool_max_idle_per_host http1_only http2_only http2_keep_alive_interval "
         "http2_keep_alive_timeout http2_keep_alive_while_idle http2_max_frame_size "
         "randomize_addresses max_backoff backoff.max_backoff backoff_config.max_backoff base "
         "backoff.base backoff_config.base imdsv1_fallback ec2_metadata_timeout "
         "force_credential_load s3_pool_idle_timeout_seconds sts_pool_idle_timeout_seconds "
         "s3_get_internal_server_error_retries py-io-impl s3.resolve-region s3.retry-strategy-impl "
         "gcs.cache-timeout gcs.session-kwargs gcs.version-aware gcs.oauth2.token-expires-at "
         "adls.dfs-storage-authority adls.dfs-storage-scheme max-workers snapshot-loading-mode "
         "rest-page-size view-endpoints-supported rest.sigv4.max-retries glue.max-retries "
         "glue.retry-mode glue.skip-archive glue.skip-name-validation "
         "echo pool_pre_ping init_catalog_tables schema_version jdbc.schema-version "
         "jdbc.init-catalog-tables jdbc.strict-mode "
         "auth.oauth2.refresh_margin auth.oauth2.expires_in auth.impl "
         "hive.hive2-compatible hive.kerberos-service-name "
         /* What the table's location says already: */
         "bucket bucket_name container_name",
         "", LS_FORM_TEXT},
    [LS_OPTION_UNSUPPORTED] =
        {"sse_customer_key_base64 encryption_key azure_storage_encryption_key proxy_ca_certificate "
         "adls.credential ssl.client.cert "
         "ssl.client.key py-catalog-impl",
         "", LS_FORM_NOTHING},
    [LS_OPTION_UNSUPPORTED_SWITCH] =
        {"allow_invalid_certificates disable_system_certificates s3_express", "", LS_FORM_FALSE},
    [LS_AWS_KEY_ID] = {"aws_access_key_id access_key_id s3.access-key-id client.access-key-id",
                       "AWS_ACCESS_KEY_ID", LS_FORM_TEXT},
    [LS_AWS_SECRET_KEY] =
        {"aws_secret_access_key secret_access_key s3.secret-access-key client.secret-access-key",
         "AWS_SECRET_ACCESS_KEY", LS_FORM_TEXT},
    [LS_AWS_SESSION_TOKEN] =
        {"aws_session_token aws_token session_token s3.session-token client.session-token",
         "AWS_SESSION_TOKEN", LS_FORM_TEXT},
    [LS_AWS_PROFILE] = {"aws_profile profile s3.profile-name client.profile-name",
                        "AWS_PROFILE AWS_DEFAULT_PROFILE", LS_FORM_TEXT},
    [LS_AWS_ANONYMOUS] = {"aws_skip_signature s3.anonymous", "AWS_SKIP_SIGNATURE", LS_FORM_BOOLEAN},
    [LS_AWS_REGION] =
        {"aws_region region aws_default_region default_region s3.region client.region",
         "AWS_REGION AWS_DEFAULT_REGION", LS_FORM_TEXT},
    [LS_AWS_ENDPOINT] = {"aws_endpoint_url aws_endpoint", "AWS_ENDPOINT_URL AWS_ENDPOINT",
                         LS_FORM_URL},
    [LS_AWS_S3_ENDPOINT] = {"aws_endpoint_url_s3 s3.endpoint", "AWS_ENDPOINT_URL_S3", LS_FORM_URL},
    [LS_AWS_IGNORE_ENDPOINTS] = {"aws_ignore_configured_endpoint_urls",
                                 "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", LS_FORM_BOOLEAN},
    [LS_AWS_ADDRESSING_STYLE] = {"aws_s3_addressing_style", "AWS_S3_ADDRESSING_STYLE",
                                 LS_FORM_CHOICE},
    [LS_AWS_VIRTUAL_HOSTED] = {"aws_virtual_hosted_style_request virtual_hosted_style_request "
                               "s3.force-virtual-addressing",
                               "AWS_VIRTUAL_HOSTED_STYLE_REQUEST", LS_FORM_BOOLEAN},
    [LS_AWS_PATH_STYLE] = {"s3.path-style-access", "", LS_FORM_BOOLEAN},
    [LS_AWS_REQUEST_PAYER] = {"aws_request_payer request_payer", "AWS_REQUEST_PAYER",
                              LS_FORM_BOOLEAN},
    [LS_AWS_CA_FILE] = {"aws_ca_bundle", "AWS_CA_BUNDLE", LS_FORM_TEXT},
    [LS_AWS_CONFIG_FILE] = {"aws_config_file", "AWS_CONFIG_FILE", LS_FORM_TEXT},
    [LS_AWS_CREDENTIALS_FILE] = {"aws_shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE",
                                 LS_FORM_TEXT},
    [LS_AWS_ROLE] = {"aws_role_arn role_arn aws_iam_role_arn aws_s3_assume_role_arn s3.role-arn "
                     "client.role-arn",
                     "AWS_ROLE_ARN", LS_FORM_TEXT},
    [LS_AWS_ROLE_SESSION] = {"aws_role_session_name role_session_name aws_iam_role_session_name "
                             "aws_s3_role_session_name "
                             "s3.role-session-name client.role-session-name",
                             "AWS_ROLE_SESSION_NAME", LS_FORM_TEXT},
    [LS_AWS_WEB_IDENTITY_FILE] = {"aws_web_identity_token_file web_identity_token_file",
                                  "AWS_WEB_IDENTITY_TOKEN_FILE", LS_FORM_TEXT},
    [LS_AWS_STS_ENDPOINT] = {"aws_endpoint_url_sts endpoint_url_sts", "AWS_ENDPOINT_URL_STS",
                             LS_FORM_URL},
    [LS_AWS_SSO_ENDPOINT] = {"aws_endpoint_url_sso", "AWS_ENDPOINT_URL_SSO", LS_FORM_URL},
    [LS_AWS_OIDC_ENDPOINT] = {"aws_endpoint_url_sso_oidc", "AWS_ENDPOINT_URL_SSO_OIDC",
                              LS_FORM_URL},
    [LS_AWS_GLUE_ENDPOINT] = {"glue.endpoint aws_endpoint_url_glue", "AWS_ENDPOINT_URL_GLUE",
                              LS_FORM_URL},
    [LS_AWS_CONTAINER_PATH] =
        {"aws_container_credentials_relative_uri container_credentials_relative_uri",
         "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", LS_FORM_TEXT},
    [LS_AWS_CONTAINER_URL] = {"aws_container_credentials_full_uri container_credentials_full_uri",
                              "AWS_CONTAINER_CREDENTIALS_FULL_URI", LS_FORM_TEXT},
    [LS_AWS_CONTAINER_ENDPOINT] = {"aws_container_endpoint", "LAKESCAN_AWS_CONTAINER_ENDPOINT",
                                   LS_FORM_URL},
    [LS_AWS_CONTAINER_TOKEN] = {"aws_container_authorization_token",
                                "AWS_CONTAINER_AUTHORIZATION_TOKEN", LS_FORM_TEXT},
    [LS_AWS_CONTAINER_TOKEN_FILE] =
        {"aws_container_authorization_token_file container_authorization_token_file",
         "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", LS_FORM_TEXT},
    [LS_AWS_METADATA_ENDPOINT] =
        {"aws_metadata_endpoint metadata_endpoint aws_ec2_metadata_service_endpoint",
         "AWS_EC2_METADATA_SERVICE_ENDPOINT AWS_METADATA_ENDPOINT", LS_FORM_URL},
    [LS_AWS_METADATA_DISABLED] = {"aws_ec2_metadata_disabled", "AWS_EC2_METADATA_DISABLED",
                                  LS_FORM_BOOLEAN},
    [LS_AZURE_KEY] =
        {"azure_storage_account_key azure_storage_access_key azure_storage_master_key account_key "
         "access_key master_key adls.account-key adls.auth.shared-key.account.key",
         "AZURE_STORAGE_ACCOUNT_KEY AZURE_STORAGE_ACCESS_KEY AZURE_STORAGE_MASTER_KEY "
         "AZURE_STORAGE_KEY",
         LS_FORM_TEXT},
    [LS_AZURE_SAS] =
        {"azure_storage_sas_token azure_storage_sas_key sas_token sas_key adls.sas-token",
         "AZURE_STORAGE_SAS_TOKEN AZURE_STORAGE_SAS_KEY", LS_FORM_TEXT},
    [LS_AZURE_ACCOUNT_SAS] = {"", "", LS_FORM_TEXT},
    [LS_AZURE_TOKEN] = {"azure_storage_token adls.token", "AZURE_STORAGE_TOKEN", LS_FORM_TEXT},
    [LS_AZURE_CONNECTION_STRING] =
        {"azure_storage_connection_string connection_string adls.connection-string",
         "AZURE_STORAGE_CONNECTION_STRING", LS_FORM_TEXT},
    [LS_AZURE_ANONYMOUS] = {"azure_skip_signature adls.anon", "AZURE_SKIP_SIGNATURE",
                            LS_FORM_BOOLEAN},
    [LS_AZURE_ACCOUNT] = {"azure_storage_account_name account_name adls.account-name "
                          "adls.auth.shared-key.account.name",
                          "AZURE_STORAGE_ACCOUNT_NAME AZURE_STORAGE_ACCOUNT", LS_FORM_TEXT},
    [LS_AZURE_ENDPOINT] = {"azure_storage_endpoint azure_endpoint", "AZURE_STORAGE_ENDPOINT",
                           LS_FORM_URL},
    [LS_AZURE_ACCOUNT_HOST] = {"adls.account-host", "", LS_FORM_HOST},
    [LS_AZURE_BLOB_AUTHORITY] = {"adls.blob-storage-authority", "", LS_FORM_HOST},
    [LS_AZURE_BLOB_SCHEME] = {"adls.blob-storage-scheme", "", LS_FORM_CHOICE},
    [LS_AZURE_USE_EMULATOR] = {"azure_storage_use_emulator use_emulator",
                               "AZURE_STORAGE_USE_EMULATOR", LS_FORM_BOOLEAN},
    [LS_AZURE_EMULATOR_URL] = {"azurite_blob_storage_url", "AZURITE_BLOB_STORAGE_URL", LS_FORM_URL},
    [LS_AZURE_USE_FABRIC] = {"azure_use_fabric_endpoint use_fabric_endpoint", "", LS_FORM_BOOLEAN},
    [LS_AZURE_CREDENTIAL_TYPE] = {"azure_credential_type credential_type", "AZURE_CREDENTIAL_TYPE",
                                  LS_FORM_CHOICE},
    [LS_AZURE_TOKEN_CREDENTIALS] = {"", "AZURE_TOKEN_CREDENTIALS", LS_FORM_TEXT},
    [LS_AZURE_TENANT] =
        {"azure_tenant_id azure_storage_tenant_id azure_authority_id "
         "azure_storage_authority_id tenant_id authority_id adls.tenant-id",
         "AZURE_TENANT_ID AZURE_STORAGE_TENANT_ID AZURE_AUTHORITY_ID AZURE_STORAGE_AUTHORITY_ID",
         LS_FORM_TEXT},
    [LS_AZURE_CLIENT_ID] = {"azure_client_id azure_storage_client_id client_id adls.client-id",
                            "AZURE_CLIENT_ID AZURE_STORAGE_CLIENT_ID", LS_FORM_TEXT},
    [LS_AZURE_CLIENT_SECRET] =
        {"azure_client_secret azure_storage_client_secret client_secret adls.client-secret",
         "AZURE_CLIENT_SECRET AZURE_STORAGE_CLIENT_SECRET", LS_FORM_TEXT},
    [LS_AZURE_FEDERATED_FILE] = {"azure_federated_token_file federated_token_file",
                                 "AZURE_FEDERATED_TOKEN_FILE", LS_FORM_TEXT},
    [LS_AZURE_AUTHORITY] = {"azure_authority_host azure_storage_authority_host authority_host",
                            "AZURE_AUTHORITY_HOST AZURE_STORAGE_AUTHORITY_HOST", LS_FORM_TEXT},
    [LS_AZURE_IDENTITY_ENDPOINT] =
        {"azure_msi_endpoint azure_identity_endpoint msi_endpoint identity_endpoint",
         "IDENTITY_ENDPOINT AZURE_MSI_ENDPOINT AZURE_IDENTITY_ENDPOINT", LS_FORM_URL},
    [LS_AZURE_IDENTITY_HEADER] = {"azure_identity_header", "IDENTITY_HEADER", LS_FORM_TEXT},
    [LS_AZURE_METADATA_ENDPOINT] = {"azure_metadata_endpoint", "AZURE_POD_IDENTITY_AUTHORITY_HOST",
                                    LS_FORM_URL},
    [LS_AZURE_MSI_ENDPOINT] = {"", "MSI_ENDPOINT", LS_FORM_URL},
    [LS_AZURE_MSI_SECRET] = {"", "MSI_SECRET", LS_FORM_TEXT},
    [LS_AZURE_ML_CLIENT_ID] = {"", "DEFAULT_IDENTITY_CLIENT_ID", LS_FORM_TEXT},
    [LS_AZURE_OBJECT_ID] = {"azure_object_id object_id", "AZURE_OBJECT_ID", LS_FORM_TEXT},
    [LS_AZURE_RESOURCE_ID] = {"azure_msi_resource_id msi_resource_id", "AZURE_MSI_RESOURCE_ID",
                              LS_FORM_TEXT},
    [LS_AZURE_USE_CLI] = {"azure_use_azure_cli use_azure_cli", "AZURE_USE_AZURE_CLI",
                          LS_FORM_BOOLEAN},
    [LS_AZURE_FABRIC_TOKEN_URL] = {"azure_fabric_token_service_url fabric_token_service_url",
                                   "AZURE_FABRIC_TOKEN_SERVICE_URL", LS_FORM_TEXT},
    [LS_AZURE_FABRIC_SESSION] = {"azure_fabric_session_token fabric_session_token",
                                 "AZURE_FABRIC_SESSION_TOKEN", LS_FORM_TEXT},
    [LS_AZURE_FABRIC_CLUSTER] = {"azure_fabric_cluster_identifier fabric_cluster_identifier",
                                 "AZURE_FABRIC_CLUSTER_IDENTIFIER", LS_FORM_TEXT},
    [LS_AZURE_FABRIC_HOST] = {"azure_fabric_workload_host fabric_workload_host",
                              "AZURE_FABRIC_WORKLOAD_HOST", LS_FORM_TEXT},
    [LS_AZURE_CERTIFICATE] = {"", "AZURE_CLIENT_CERTIFICATE_PATH", LS_FORM_TEXT},
    [LS_AZURE_PASSWORD] = {"", "AZURE_PASSWORD", LS_FORM_TEXT},
    [LS_AZURE_ARC_ENDPOINT] = {"", "IMDS_ENDPOINT", LS_FORM_TEXT},
    [LS_AZURE_SERVICE_FABRIC] = {"", "IDENTITY_SERVER_THUMBPRINT", LS_FORM_TEXT},
    [LS_GOOGLE_TOKEN] = {"google_bearer_token gcs.oauth2.token",
                         "GOOGLE_OAUTH_ACCESS_TOKEN GOOGLE_BEARER_TOKEN", LS_FORM_TEXT},
    [LS_GOOGLE_KEY] = {"google_service_account_key service_account_key",
                       "GOOGLE_SERVICE_ACCOUNT_KEY", LS_FORM_TEXT},
    [LS_GOOGLE_KEY_FILE] =
        {"google_service_account google_service_account_path service_account service_account_path "
         "google_application_credentials application_credentials",
         "GOOGLE_SERVICE_ACCOUNT GOOGLE_SERVICE_ACCOUNT_PATH GOOGLE_APPLICATION_CREDENTIALS",
         LS_FORM_TEXT},
    [LS_GOOGLE_ANONYMOUS] = {"google_skip_signature gcs.no-auth", "GOOGLE_SKIP_SIGNATURE",
                             LS_FORM_BOOLEAN},
    [LS_GOOGLE_ENDPOINT] = {"google_base_url base_url gcs.service.host gcs.endpoint",
                            "GOOGLE_BASE_URL", LS_FORM_URL},
    [LS_GOOGLE_EMULATOR] = {"", "STORAGE_EMULATOR_HOST", LS_FORM_TEXT},
    [LS_GOOGLE_USER_PROJECT] = {"google_user_project gcs.user-project", "", LS_FORM_TEXT},
    [LS_GOOGLE_PROJECT] = {"gcs.project-id", "GOOGLE_CLOUD_PROJECT", LS_FORM_TEXT},
    [LS_GOOGLE_REQUESTER_PAYS] = {"gcs.requester-pays", "", LS_FORM_BOOLEAN},
    [LS_GOOGLE_CONFIG_FOLDER] = {"", "CLOUDSDK_CONFIG", LS_FORM_TEXT},
    [LS_GOOGLE_TOKEN_ENDPOINT] = {"google_token_endpoint", "", LS_FORM_URL},
    [LS_GOOGLE_METADATA_HOST] = {"google_metadata_host", "GCE_METADATA_HOST", LS_FORM_TEXT},
    [LS_CATALOG_TYPE] = {"type", "", LS_FORM_CHOICE},
    [LS_CATALOG_URI] = {"uri", "", LS_FORM_TEXT},
    [LS_CATALOG_SQL_NAME] = {"catalog_name", "", LS_FORM_TEXT},
    [LS_CATALOG_SQL_USER] = {"jdbc.user", "", LS_FORM_TEXT},
    [LS_CATALOG_SQL_PASSWORD] = {"jdbc.password", "", LS_FORM_TEXT},
    [LS_CATALOG_TOKEN] = {"catalog_token", "LAKESCAN_CATALOG_TOKEN", LS_FORM_TEXT},
    [LS_CATALOG_CREDENTIAL] = {"credential", "LAKESCAN_CATALOG_CREDENTIAL", LS_FORM_TEXT},
    [LS_CATALOG_TOKEN_ENDPOINT] = {"oauth2-server-uri auth.oauth2.token_url", "", LS_FORM_URL},
    [LS_CATALOG_SCOPE] = {"scope auth.oauth2.scope", "", LS_FORM_TEXT},
    [LS_CATALOG_AUDIENCE] = {"audience", "", LS_FORM_TEXT},
    [LS_CATALOG_RESOURCE] = {"resource", "", LS_FORM_TEXT},
    [LS_CATALOG_WAREHOUSE] = {"warehouse", "", LS_FORM_TEXT},
    [LS_CATALOG_PREFIX] = {"prefix", "", LS_FORM_TEXT},
    [LS_CATALOG_HEADERS] = {"", "", LS_FORM_TEXT},
    [LS_CATALOG_LOCAL_FILES] = {"allow_local_files", "", LS_FORM_BOOLEAN},
    [LS_CATALOG_TRUST_ENDPOINTS] = {"trust_catalog_endpoints", "", LS_FORM_BOOLEAN},
    [LS_CATALOG_AUTH] = {"rest.auth.type auth.type", "", LS_FORM_LINE},
    [LS_CATALOG_USER] = {"auth.basic.username rest.auth.basic.username", "", LS_FORM_TEXT},
    [LS_CATALOG_PASSWORD] = {"auth.basic.password rest.auth.basic.password", "", LS_FORM_TEXT},
    [LS_CATALOG_CLIENT_ID] = {"auth.oauth2.client_id", "", LS_FORM_TEXT},
    [LS_CATALOG_CLIENT_SECRET] = {"auth.oauth2.client_secret", "", LS_FORM_TEXT},
    [LS_CATALOG_CLOUD_SCOPES] = {"auth.google.scopes auth.entra.scopes gcp.auth.scopes", "",
                                 LS_FORM_LINE},
    [LS_CATALOG_REMOTE_SIGNING] = {"s3.remote-signing-enabled", "", LS_FORM_BOOLEAN},
    [LS_CATALOG_SIGNER] = {"s3.signer", "", LS_FORM_CHOICE},
    [LS_CATALOG_SIGNER_URL] = {"s3.signer.uri signer.uri", "", LS_FORM_URL},
    [LS_CATALOG_SIGNER_PATH] = {"s3.signer.endpoint signer.endpoint", "", LS_FORM_LINE},
    [LS_CATALOG_SIGV4_AUTH] = {"rest.auth.sigv4.delegate-auth-type", "", LS_FORM_LINE},
    [LS_CATALOG_SIGV4] = {"rest.sigv4-enabled", "", LS_FORM_BOOLEAN},
    [LS_CATALOG_SIGNING_NAME] = {"rest.signing-name", "", LS_FORM_LINE},
    [LS_CATALOG_KEY_ID] = {"glue.access-key-id rest.access-key-id", "", LS_FORM_TEXT},
    [LS_CATALOG_SECRET_KEY] = {"glue.secret-access-key rest.secret-access-key", "", LS_FORM_TEXT},
    [LS_CATALOG_SESSION_TOKEN] = {"glue.session-token rest.session-token", "", LS_FORM_TEXT},
    [LS_CATALOG_PROFILE] = {"glue.profile-name", "", LS_FORM_TEXT},
    [LS_CATALOG_REGION] = {"glue.region rest.signing-region", "", LS_FORM_TEXT},
    [LS_CATALOG_GOOGLE_KEY] = {"gcp.auth.credentials-json", "", LS_FORM_TEXT},
    [LS_CATALOG_GOOGLE_KEY_FILE] = {"auth.google.credentials_path gcp.auth.credentials-path", "",
                                    LS_FORM_TEXT},
    [LS_CATALOG_ENTRA_CLIENT_ID] = {"auth.entra.managed_identity_client_id", "", LS_FORM_TEXT},
    [LS_CATALOG_GLUE_ID] = {"glue.id", "", LS_FORM_TEXT},
    [LS_DATABRICKS_HOST] = {"", "DATABRICKS_HOST", LS_FORM_TEXT},
    [LS_DATABRICKS_TOKEN] = {"", "DATABRICKS_TOKEN", LS_FORM_TEXT},
    [LS_DATABRICKS_CLIENT_ID] = {"", "DATABRICKS_CLIENT_ID", LS_FORM_TEXT},
    [LS_DATABRICKS_CLIENT_SECRET] = {"", "DATABRICKS_CLIENT_SECRET", LS_FORM_TEXT},
    [LS_CATALOG_HIVE_USER] = {"ugi", "", LS_FORM_TEXT},
    [LS_CATALOG_KERBEROS] = {"hive.kerberos-authentication", "", LS_FORM_BOOLEAN},
    [LS_OPTION_HOME] = {"", "HOME", LS_FORM_TEXT},
    [LS_OPTION_ORIGIN] = {"", "", LS_FORM_TEXT},
    [LS_OPTION_URL] = {"", "", LS_FORM_TEXT},
};

const char *const ls_option_choices[LS_OPTION_COUNT] = {
    [LS_AWS_ADDRESSING_STYLE] = "auto path virtual",
    [LS_AWS_REQUEST_PAYER] = "requester",
    [LS_AZURE_BLOB_SCHEME] = "http https",
    [LS_AZURE_CREDENTIAL_TYPE] = ("auto bearer_token access_key sas_token client_secret "
                                  "workload_identity managed_identity azure_cli"),
    [LS_CATALOG_TYPE] = "rest glue unity sql hive",
    [LS_CATALOG_SIGNER] = "S3V4RestSigner",
};
