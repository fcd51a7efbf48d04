#include "opening.h"

#include "duckdb/logging/logger.hpp"
#include "files.h"
#include "secrets.h"
#include "settings.h"

namespace lakescan {
namespace {

Handle<lakescan_options> options_for(ClientContext &client, const SettingList &settings,
                                     const CancelFlag &cancelled) {
    auto options = options_of(settings);
    lakescan_options_set_warning_handler(options.get(), log_warning, client.db.get());
    lakescan_options_set_cancel_flag(options.get(), cancelled.get());
    return options;
}

// The query of a URL may be a signature.
string without_query(const string &location) {
    return StringUtil::Contains(location, "://") ? location.substr(0, location.find('?'))
                                                 : location;
}

} // namespace

void log_warning(void *database, const char *message) {
    lakescan_error ignored;
    guarded(&ignored, [&] {
        DUCKDB_LOG_WARNING(*static_cast<DatabaseInstance *>(database), string(message));
        return LAKESCAN_OK;
    });
}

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

Handle<lakescan_catalog> Opener::open_catalog(ClientContext &client, const string &url,
                                              SettingList settings, const CancelFlag &cancelled) {
    require_catalog_access(client);
    // Its tables would inherit these, and could then not be given another version.
    for (const char *key : {"at", "as_of", "from", "after", "to"}) {
        take_setting(settings, key);
    }
    return create(lakescan_catalog_release, lakescan_catalog_open, context_for(settings).get(),
                  url.c_str(), options_for(client, settings, cancelled).get());
}

Source Opener::open(ClientContext &client, const string &location, const SettingList &given) {
    SettingList settings = given;
    const string catalog_url = take_setting(settings, "catalog");
    const auto cancelled = make_cancel_flag();
    const InterruptWatch watch(client, cancelled);
    if (!catalog_url.empty()) {
        const auto catalog = open_catalog(client, catalog_url, settings, cancelled);
        lakescan_error error;
        const auto table = open_table(client, *catalog, location, settings, cancelled, error);
        if (!table) {
            raise(error);
        }
        return source_of(*table, location, cancelled);
    }

    const bool restricted = restricts_files(client);
    const auto options = options_for(
        client, restricted ? settings : with_secret(client, location, settings), cancelled);
    if (restricted) {
        const lakescan_io io = duckdb_files(client);
        call(lakescan_options_set_io, options.get(), &io);
    }
    const bool in_home = StringUtil::StartsWith(location, "~/");
    const string path = in_home ? FileSystem::GetFileSystem(client).ExpandPath(location) : location;
    const auto table = create(lakescan_table_release, lakescan_table_open,
                              context_for(settings).get(), path.c_str(), options.get());
    return source_of(*table, without_query(location), cancelled);
}

void require_catalog_access(ClientContext &client) {
    if (restricts_files(client)) {
        throw PermissionException("a catalog cannot be used while access to files is restricted");
    }
}

Handle<lakescan_table> open_table(ClientContext &client, const lakescan_catalog &catalog,
                                  const string &identifier, const SettingList &settings,
                                  const CancelFlag &cancelled, lakescan_error &error) {
    auto options = options_for(client, settings, cancelled);
    // A secret is chosen by the location, which costs one more request to learn.
    if (may_use_secret(client, settings)) {
        char *location = nullptr;
        if (lakescan_catalog_locate(&catalog, identifier.c_str(), options.get(), &location,
                                    &error) != LAKESCAN_OK) {
            return nullptr;
        }
        const Handle<char> owner(location, lakescan_free);
        options = options_for(client, with_secret(client, location, settings), cancelled);
    }
    lakescan_table *table = nullptr;
    lakescan_catalog_open_table(&catalog, identifier.c_str(), options.get(), &table, &error);
    return Handle<lakescan_table>(table, lakescan_table_release);
}

Source source_of(lakescan_table &table, const string &name, const CancelFlag &cancelled) {
    string title = string(lakescan_table_format(&table)) + " " + name;
    if (const int64_t version = lakescan_table_version(&table); version >= 0) {
        title += " at version " + std::to_string(version);
    }
    const auto options = options_of({});
    lakescan_options_set_cancel_flag(options.get(), cancelled.get());
    return {cancelled,
            nullptr,
            create(lakescan_scan_release, lakescan_scan_create, &table, options.get()),
            std::move(title),
            nullptr,
            nullptr};
}

} // namespace lakescan
