/* The order in which AWS credentials are looked for. */
#include "store/s3/sources.h"

enum { LONGEST_CHAIN = 8 };

ls_status ls_aws_take(ls_search *search, const ls_store_options *options, bool *taken) {
    ls_credentials *found = search->found;
    const char *key_id = options->values[LS_AWS_KEY_ID];
    const char *key = options->values[LS_AWS_SECRET_KEY];
    const char *token = options->values[LS_AWS_SESSION_TOKEN];
    *taken = key_id && key;
    if (!*taken) {
        return key_id || key ? LS_INVALID(search->error, "aws_access_key_id and "
                                                         "aws_secret_access_key go together")
                             : LAKESCAN_OK;
    }
    found->key_id = ls_arena_copy(&found->arena, ls_slice_of(key_id));
    found->key = ls_arena_copy(&found->arena, ls_slice_of(key));
    found->token = token ? ls_arena_copy(&found->arena, ls_slice_of(token)) : NULL;
    LS_TRY_ALLOCATE(found->key_id && found->key && (found->token || !token), search->error);
    return LAKESCAN_OK;
}

static bool may_ask_instance(ls_search *search) {
    const char *disabled = ls_stores_option(search->runtime->stores, LS_AWS_METADATA_DISABLED);
    return ls_search_may_probe(search, "instance metadata", ls_option_boolean(disabled, false));
}

static ls_status ask_named_source(ls_search *search, const char *name) {
    bool taken = false;
    if (strcmp(name, "EcsContainer") == 0) {
        return ls_aws_ask_container(search);
    }
    if (strcmp(name, "Ec2InstanceMetadata") == 0 && may_ask_instance(search)) {
        return ls_aws_ask_instance(search);
    }
    if (strcmp(name, "Environment") == 0) {
        LS_TRY(ls_aws_take(search, &search->runtime->stores->environment, &taken));
    }
    return taken ? LAKESCAN_OK
                 : LS_FAIL(search->error, LAKESCAN_DENIED, "its credential_source, %s, has none",
                           name);
}

/* Keys and their token come from one file, whose values `value_of` gives. */
static ls_status take_keys(ls_search *search, const ls_aws_profiles *profiles, const char *name,
                           const char *(*value_of)(const ls_aws_profiles *, const char *,
                                                   const char *)) {
    ls_credentials *found = search->found;
    found->key_id = value_of(profiles, name, "aws_access_key_id");
    if (!found->key_id) {
        return LAKESCAN_OK;
    }
    const char *token = value_of(profiles, name, "aws_session_token");
    found->token = token ? token : value_of(profiles, name, "aws_security_token");
    found->key = value_of(profiles, name, "aws_secret_access_key");
    return found->key ? LAKESCAN_OK
                      : LS_FAIL(search->error, LAKESCAN_DENIED,
                                "'%s' has aws_access_key_id without aws_secret_access_key", name);
}

/* All but a role, in botocore's order. Leaves the credentials without a key if there is none. */
static ls_status use_own_identity(ls_search *search, const ls_aws_profiles *profiles,
                                  const char *name) {
    if (ls_aws_profile_value(profiles, name, "sso_account_id") ||
        ls_aws_profile_value(profiles, name, "sso_role_name")) {
        return ls_aws_ask_sso(search, profiles, name);
    }
    LS_TRY(take_keys(search, profiles, name, ls_aws_credentials_value));
    if (search->found->key) {
        return LAKESCAN_OK;
    }
    if (ls_aws_profile_value(profiles, name, "login_session")) {
        return LS_UNSUPPORTED(
            search->error,
            "the login_session of '%s' is not supported; use another profile with "
            "credential_process = aws configure export-credentials --profile '%s'",
            name, name);
    }
    const char *command = ls_aws_profile_value(profiles, name, "credential_process");
    return command ? ls_aws_ask_process(search, command)
                   : take_keys(search, profiles, name, ls_aws_config_value);
}

/* A profile that is its own source lends its keys to its role. */
static ls_status use_profile(ls_search *search, const ls_aws_profiles *profiles, const char *name,
                             size_t depth) {
    ls_aws_role role = {ls_aws_profile_value(profiles, name, "role_arn"),
                        ls_aws_profile_value(profiles, name, "role_session_name"),
                        ls_aws_profile_value(profiles, name, "external_id"),
                        ls_aws_profile_value(profiles, name, "duration_seconds"),
                        ls_aws_profile_value(profiles, name, "web_identity_token_file")};
    const char *source = ls_aws_profile_value(profiles, name, "source_profile");
    const char *named = ls_aws_profile_value(profiles, name, "credential_source");
    if (role.token_file && !role.name) {
        return LS_FAIL(search->error, LAKESCAN_DENIED,
                       "'%s' has web_identity_token_file without role_arn", name);
    }
    if (!role.name ||
        (depth > 0 && ls_aws_profile_value(profiles, name, "aws_secret_access_key"))) {
        return use_own_identity(search, profiles, name);
    }
    if (depth == LONGEST_CHAIN || ls_aws_profile_value(profiles, name, "mfa_serial")) {
        return LS_FAIL(search->error, LAKESCAN_DENIED, "the role of '%s' %s", name,
                       depth == LONGEST_CHAIN ? "is its own source" : "needs an MFA code");
    }
    if (role.token_file) {
        return ls_aws_assume_role(search, &role);
    }
    if (source) {
        LS_TRY(strcmp(source, name) == 0 ? use_own_identity(search, profiles, name)
                                         : use_profile(search, profiles, source, depth + 1));
    } else if (named) {
        LS_TRY(ask_named_source(search, named));
    } else {
        role.token_file = ls_stores_option(search->runtime->stores, LS_AWS_WEB_IDENTITY_FILE);
    }
    return role.token_file || search->found->key
               ? ls_aws_assume_role(search, &role)
               : LS_FAIL(search->error, LAKESCAN_DENIED, "the role of '%s' has no source", name);
}

static ls_status search_profile(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    ls_aws_profiles profiles;
    LS_TRY(ls_aws_profiles_load(search, stores, &profiles));
    const char *source = ls_arena_format(&search->found->arena, "the profile '%s'", profiles.name);
    LS_TRY_ALLOCATE(source, search->error);
    const ls_status status =
        ls_stores_option(stores, LS_AWS_PROFILE) && !ls_aws_profile_exists(&profiles, profiles.name)
            ? LS_FAIL(search->error, LAKESCAN_DENIED, "it does not exist")
            : use_profile(search, &profiles, profiles.name, 0);
    if (status == LAKESCAN_OK && !search->found->key) {
        ls_text_format(&search->tried, ", %s", source);
        return LAKESCAN_OK;
    }
    return ls_search_conclude(search, source, status);
}

static ls_aws_role role_in_options(const ls_stores *stores) {
    return (ls_aws_role){ls_stores_option(stores, LS_AWS_ROLE),
                         ls_stores_option(stores, LS_AWS_ROLE_SESSION),
                         .token_file = ls_stores_option(stores, LS_AWS_WEB_IDENTITY_FILE)};
}

/* What the settings choose comes before what the environment happens to hold. */
static ls_status search_sources(ls_search *search, bool *role_assumed) {
    const ls_stores *stores = search->runtime->stores;
    const ls_credentials *found = search->found;
    const ls_aws_role role = role_in_options(stores);
    const bool chosen_profile = stores->given.values[LS_AWS_PROFILE];
    if (!chosen_profile && !stores->given.values[LS_AWS_WEB_IDENTITY_FILE]) {
        LS_TRY(ls_search_options(search, &stores->environment));
    }
    if (!found->source && !chosen_profile && role.name && role.token_file) {
        /* A pod's own role may be the step to the one in the settings. */
        const char *own = stores->environment.values[LS_AWS_ROLE];
        ls_aws_role first = role;
        first.name = own && !stores->given.values[LS_AWS_WEB_IDENTITY_FILE] ? own : role.name;
        *role_assumed = strcmp(first.name, role.name) == 0;
        return ls_search_conclude(search, "the web identity", ls_aws_assume_role(search, &first));
    }
    ls_text_add(&search->tried, ", a web identity");
    if (!found->source) {
        LS_TRY(search_profile(search));
    }
    if (!found->source && role.token_file && !role.name) {
        return LS_INVALID(search->error, "aws_web_identity_token_file needs aws_role_arn");
    }
    if (!found->source && (ls_stores_option(stores, LS_AWS_CONTAINER_PATH) ||
                           ls_stores_option(stores, LS_AWS_CONTAINER_URL))) {
        return ls_search_conclude(search, "the container's role", ls_aws_ask_container(search));
    }
    ls_text_add(&search->tried, ", a container's role");
    return !found->source && may_ask_instance(search)
               ? ls_search_attempt(search, "instance metadata", ls_aws_ask_instance(search))
               : LAKESCAN_OK;
}

ls_status ls_aws_search(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    bool role_assumed = false;
    if (!search->found->source) {
        LS_TRY(search_sources(search, &role_assumed));
    }
    if (!search->found->key || !search->found->source || role_assumed ||
        !stores->given.values[LS_AWS_ROLE]) {
        return LAKESCAN_OK;
    }
    ls_aws_role role = role_in_options(stores);
    role.token_file = NULL;
    return ls_search_conclude(search, "the assumed role", ls_aws_assume_role(search, &role));
}
