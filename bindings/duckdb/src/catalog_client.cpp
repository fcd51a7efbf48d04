#include "catalog_client.h"

#include "settings.h"

namespace lakescan {
namespace {

Levels levels_of(const string &identifier) {
    Levels levels;
    for (idx_t at = 0; at < identifier.size(); at++) {
        string level;
        if (identifier[at] != '"' || !StringUtil::TryParseQuotedString(identifier, at, level)) {
            level = identifier.substr(at, identifier.find('.', at) - at);
            at += level.size();
        }
        levels.push_back(std::move(level));
    }
    return levels;
}

// One of a listing's columns of names, which are plain strings and never null.
vector<Levels> names_in(ArrowArrayStreamWrapper &listing, const char *column) {
    ArrowSchemaWrapper schema;
    listing.GetSchema(schema);
    int64_t index = 0;
    while (strcmp(schema.arrow_schema.children[index]->name, column) != 0) {
        index++;
    }
    vector<Levels> names;
    for (auto batch = listing.GetNextChunk(); batch->arrow_array.release;
         batch = listing.GetNextChunk()) {
        const ArrowArray &array = *batch->arrow_array.children[index];
        const auto *offsets = static_cast<const int32_t *>(array.buffers[1]) + array.offset;
        const auto *text = static_cast<const char *>(array.buffers[2]);
        for (int64_t row = 0; row < array.length; row++) {
            names.push_back(levels_of(string(text + offsets[row], text + offsets[row + 1])));
        }
    }
    return names;
}

} // namespace

string identifier_of(const Levels &levels) {
    return StringUtil::Join(levels, levels.size(), ".", [](const string &level) {
        return level.find_first_of(".\"`") == string::npos
                   ? level
                   : '"' + StringUtil::Replace(level, "\"", "\"\"") + '"';
    });
}

// While it lives, the catalog's flag is that of one query.
class CatalogClient::Turn {
  public:
    Turn(ClientContext &context, CatalogClient &client) : guard(client.turns, std::defer_lock) {
        while (!guard.try_lock_for(std::chrono::milliseconds(50))) {
            context.BlockingInterruptCheck();
        }
        *client.listing_cancelled = 0;
        heard = hearing_signals(client.listing_cancelled);
        watch.emplace(context, client.listing_cancelled);
    }

  private:
    std::unique_lock<std::timed_mutex> guard;
    CancelFlag heard;
    std::optional<InterruptWatch> watch;
};

CatalogClient::CatalogClient(shared_ptr<Opener> opener, string given_url, SettingList settings)
    : opener(std::move(opener)), given_url(std::move(given_url)), settings(std::move(settings)) {}

const lakescan_catalog &CatalogClient::connect(ClientContext &context) {
    require_catalog_access(context);
    if (!connected) {
        const Turn turn(context, *this);
        if (!connected) {
            catalog = opener->open_catalog(context, given_url, settings, listing_cancelled);
            connected = true;
        }
    }
    return *catalog;
}

vector<Levels> CatalogClient::list(ClientContext &context,
                                   decltype(lakescan_catalog_tables) *function,
                                   const Levels &parent, const char *column) {
    const auto &listed = connect(context);
    const Turn turn(context, *this);
    ArrowArrayStreamWrapper listing;
    lakescan_error error;
    const auto status = function(&listed, parent.empty() ? nullptr : identifier_of(parent).c_str(),
                                 &listing.arrow_array_stream, &error);
    if (status == LAKESCAN_NOT_FOUND && !parent.empty()) {
        return {};
    }
    if (status != LAKESCAN_OK) {
        raise(error);
    }
    return names_in(listing, column);
}

vector<Levels> CatalogClient::namespaces(ClientContext &context, const Levels &parent) {
    return list(context, lakescan_catalog_namespaces, parent, "namespace");
}

vector<Levels> CatalogClient::tables(ClientContext &context, const Levels &parent) {
    return list(context, lakescan_catalog_tables, parent, "identifier");
}

Handle<lakescan_table> CatalogClient::open(ClientContext &context, const Levels &name,
                                           const SettingList &version, const CancelFlag &cancelled,
                                           lakescan_error &error) {
    return open_table(context, connect(context), identifier_of(name),
                      with_defaults(settings, version), cancelled, error);
}

} // namespace lakescan
