#include "opening.h"

#include "duckdb/logging/logger.hpp"
#include "files.h"
#include "secrets.h"

namespace lakescan {
namespace {

void log_warning(void *database, const char *message) {
    lakescan_error ignored;
    guarded(&ignored, [&] {
        DUCKDB_LOG_WARNING(*static_cast<DatabaseInstance *>(database), string(message));
        return LAKESCAN_OK;
    });
}

// Removes a setting that is the extension's own, and gives its last value.
string take_setting(SettingList &settings, const char *key) {
    string value;
    for (auto setting = settings.begin(); setting != settings.end();) {
        if (setting->first == key) {
            value = setting->second;
            setting = settings.erase(setting);
        } else {
            ++setting;
        }
    }
    return value;
}

// The query of a URL may be a signature.
string without_query(const string &location) {
    return StringUtil::Contains(location, "://") ? location.substr(0, location.find('?'))
                                                 : location;
}

} // namespace

Handle<lakescan_context> Opener::context_for(const SettingList &settings) {
    SettingList own;
    for (const auto &setting : settings) {
        const auto &key = setting.first;
        if (key == "threads" || key == "memory_limit" || key == "simd") {
            own.push_back(setting);
        }
    }
    const std::lock_guard<std::mutex> guard(lock);
    const size_t most_contexts = 8;
    if (contexts.size() >= most_contexts && !contexts.count(own)) {
        contexts.clear();
    }
    auto &context = contexts[own];
    if (!context) {
        context = create(lakescan_context_release, lakescan_context_create, options_of(own).get());
    }
    return context;
}

Source Opener::open(ClientContext &client, const string &location, const SettingList &given) {
    const bool restricted = restricts_files(client);
    SettingList settings = given;
    const string catalog_url = take_setting(settings, "catalog");
    if (!restricted) {
        const auto secret = settings_of_secret(client, location, settings);
        settings.insert(settings.begin(), secret.begin(), secret.end());
    }
    if (restricted && !catalog_url.empty()) {
        throw PermissionException("a catalog cannot be used while access to files is restricted");
    }

    const auto context = context_for(settings);
    const auto options = options_of(settings);
    lakescan_options_set_warning_handler(options.get(), log_warning, client.db.get());
    if (restricted) {
        const lakescan_io io = duckdb_files(client);
        call(lakescan_options_set_io, options.get(), &io);
    }
    const auto cancelled = make_cancel_flag();
    lakescan_options_set_cancel_flag(options.get(), cancelled.get());
    const InterruptWatch watch(client, cancelled);

    Handle<lakescan_table> table;
    if (catalog_url.empty()) {
        const bool in_home = StringUtil::StartsWith(location, "~/");
        const string path =
            in_home ? FileSystem::GetFileSystem(client).ExpandPath(location) : location;
        table = create(lakescan_table_release, lakescan_table_open, context.get(), path.c_str(),
                       options.get());
    } else {
        const auto catalog = create(lakescan_catalog_release, lakescan_catalog_open, context.get(),
                                    catalog_url.c_str(), options.get());
        table = create(lakescan_table_release, lakescan_catalog_open_table, catalog.get(),
                       location.c_str(), options.get());
    }

    string title = string(lakescan_table_format(table.get())) + " " + without_query(location);
    if (const int64_t version = lakescan_table_version(table.get()); version >= 0) {
        title += " at version " + std::to_string(version);
    }
    return {cancelled, nullptr,
            create(lakescan_scan_release, lakescan_scan_create, table.get(), options.get()),
            std::move(title), nullptr};
}

} // namespace lakescan
