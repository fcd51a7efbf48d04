#include "secrets.h"

#include "duckdb/catalog/catalog_transaction.hpp"
#include "duckdb/main/secret/secret_manager.hpp"

namespace lakescan {
namespace {

// Whether a setting's name has one of these words. Most settings have several names.
bool mentions(const SettingList &settings, std::initializer_list<const char *> words) {
    for (const auto &setting : settings) {
        const string name = StringUtil::Replace(setting.first, "-", "_");
        for (const char *word : words) {
            if (StringUtil::Contains(name, word)) {
                return true;
            }
        }
    }
    return false;
}

string text_of(const KeyValueSecret &secret, const char *key) {
    const Value value = secret.TryGetValue(key);
    return value.IsNull() ? "" : value.ToString();
}

} // namespace

SettingList settings_of_secret(ClientContext &context, const string &location,
                               const SettingList &given) {
    const string scheme = location.substr(0, location.find("://"));
    if (scheme == location || (scheme != "s3" && scheme != "s3a" && scheme != "s3n") ||
        mentions(given, {"access_key", "profile", "web_identity", "anon", "skip_signature"})) {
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
    if (!endpoint.empty() && !mentions(given, {"endpoint"})) {
        const char *protocol = text_of(*secret, "use_ssl") == "false" ? "http://" : "https://";
        const bool has_protocol = StringUtil::Contains(endpoint, "://");
        settings.emplace_back("aws_endpoint_url", has_protocol ? endpoint : protocol + endpoint);
        if (text_of(*secret, "url_style") == "vhost") {
            settings.emplace_back("s3.force-virtual-addressing", "true");
        }
    }
    return settings;
}

} // namespace lakescan
