#include "secrets.h"

#include "duckdb/catalog/catalog_transaction.hpp"
#include "duckdb/main/secret/secret_manager.hpp"

namespace lakescan {
namespace {

bool has_any(const Handle<lakescan_options> &options, std::initializer_list<const char *> keys) {
    return std::any_of(keys.begin(), keys.end(),
                       [&](const char *key) { return lakescan_options_has(options.get(), key); });
}

string text_of(const KeyValueSecret &secret, const char *key) {
    const Value value = secret.TryGetValue(key);
    return value.IsNull() ? "" : value.ToString();
}

bool says_who_reads(const Handle<lakescan_options> &options) {
    return has_any(options, {"aws_access_key_id", "aws_secret_access_key", "aws_profile",
                             "aws_web_identity_token_file", "aws_skip_signature", "anonymous"});
}

SettingList settings_of_secret(ClientContext &context, const string &location,
                               const SettingList &given) {
    const string scheme = location.substr(0, location.find("://"));
    if (scheme == location || (scheme != "s3" && scheme != "s3a" && scheme != "s3n")) {
        return {};
    }
    const auto options = options_of(given);
    if (says_who_reads(options)) {
        return {};
    }
    const auto transaction = CatalogTransaction::GetSystemCatalogTransaction(context);
    auto match = SecretManager::Get(context).LookupSecret(transaction, location, "s3");
    const auto *secret =
        match.HasMatch() ? dynamic_cast<const KeyValueSecret *>(&match.GetSecret()) : nullptr;
    if (!secret) {
        return {};
    }

    SettingList settings;
    const std::pair<const char *, const char *> names[] = {
        {"key_id", "aws_access_key_id"},         {"secret", "aws_secret_access_key"},
        {"session_token", "aws_session_token"},  {"region", "aws_region"},
        {"requester_pays", "aws_request_payer"},
    };
    for (const auto &[key, setting] : names) {
        if (string value = text_of(*secret, key); !value.empty()) {
            settings.emplace_back(setting, std::move(value));
        }
    }
    // DuckDB signs nothing without a key, and must not be taken for another identity.
    if (text_of(*secret, "key_id").empty()) {
        settings.emplace_back("aws_skip_signature", "true");
    }
    const string endpoint = text_of(*secret, "endpoint");
    if (!endpoint.empty() &&
        !has_any(options, {"endpoint", "aws_endpoint_url", "aws_endpoint_url_s3"})) {
        const char *protocol = text_of(*secret, "use_ssl") == "false" ? "http://" : "https://";
        const bool has_protocol = StringUtil::Contains(endpoint, "://");
        settings.emplace_back("aws_endpoint_url_s3", has_protocol ? endpoint : protocol + endpoint);
        if (text_of(*secret, "url_style") == "vhost") {
            settings.emplace_back("s3.force-virtual-addressing", "true");
        }
    }
    return settings;
}

} // namespace

SettingList with_secret(ClientContext &context, const string &location, const SettingList &given) {
    SettingList settings = settings_of_secret(context, location, given);
    settings.insert(settings.end(), given.begin(), given.end());
    return settings;
}

bool may_use_secret(ClientContext &context, const SettingList &given) {
    if (says_who_reads(options_of(given))) {
        return false;
    }
    const auto transaction = CatalogTransaction::GetSystemCatalogTransaction(context);
    const auto secrets = SecretManager::Get(context).AllSecrets(transaction);
    return std::any_of(secrets.begin(), secrets.end(),
                       [](const SecretEntry &entry) { return entry.secret->GetType() == "s3"; });
}

} // namespace lakescan
