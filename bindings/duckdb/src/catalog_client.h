// lakescan's catalog behind an attached database. All of DuckDB's connections share it.
#pragma once

#include "opening.h"

namespace lakescan {

// A namespace's or a table's name, level by level.
using Levels = vector<string>;

inline Levels child_of(Levels parent, const string &name) {
    parent.push_back(name);
    return parent;
}

// As the library takes a name: sales."v1.2".orders.
string identifier_of(const Levels &levels);

class CatalogClient {
  public:
    CatalogClient(shared_ptr<Opener> opener, string given_url, SettingList settings);

    // Signs in, unless that is done.
    const lakescan_catalog &connect(ClientContext &context);

    // Without secrets; empty until it has connected.
    string url() const {
        return connected ? lakescan_catalog_url(catalog.get()) : "";
    }

    // Whole names. Without a parent, these are the namespaces at the top, and all tables. A parent
    // that does not exist has none.
    vector<Levels> namespaces(ClientContext &context, const Levels &parent);
    vector<Levels> tables(ClientContext &context, const Levels &parent);

    // Null after a failure, which `error` then describes.
    Handle<lakescan_table> open(ClientContext &context, const Levels &name,
                                const SettingList &version, const CancelFlag &cancelled,
                                lakescan_error &error);

  private:
    class Turn;
    vector<Levels> list(ClientContext &context, decltype(lakescan_catalog_tables) *function,
                        const Levels &parent, const char *column);

    const shared_ptr<Opener> opener;
    const string given_url;
    const SettingList settings;

    // A listing takes no options, so all have the catalog's own flag, and must take turns.
    const CancelFlag listing_cancelled = make_plain_flag();
    std::timed_mutex turns;
    Handle<lakescan_catalog> catalog;
    std::atomic<bool> connected = false;
};

} // namespace lakescan
