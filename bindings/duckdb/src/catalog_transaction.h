// What one transaction has seen of an attached catalog. It asks for each table and each listing
// once, so its queries agree, and the next transaction sees the commits that came meanwhile.
//
// A table is first asked for as the query spells it. Only if that fails are its namespaces listed,
// to find it in another letter case, or to tell a missing table from one that cannot be read.
#pragma once

#include "catalog_entries.h"
#include "duckdb/catalog/entry_lookup_info.hpp"
#include "duckdb/transaction/transaction.hpp"

namespace lakescan {

class AttachedCatalog;

class ReadTransaction final : public Transaction {
  public:
    static ReadTransaction &of(ClientContext &context, Catalog &catalog) {
        return Transaction::Get(context, catalog).Cast<ReadTransaction>();
    }

    ReadTransaction(TransactionManager &manager, ClientContext &context, AttachedCatalog &catalog)
        : Transaction(manager, context), catalog(catalog) {}

    optional_ptr<CatalogEntry> find_namespace(ClientContext &context, const Levels &levels);

    // A missing table gives an error that DuckDB raises unless it has other places to look in. One
    // that cannot be read throws, so that nothing else of its name is read in its place.
    CatalogEntryLookup find_table(ClientContext &context, const Levels &parent,
                                  const EntryLookupInfo &lookup);

    // The first lists the whole catalog. Neither opens a table.
    const std::set<Levels> &all_namespaces(ClientContext &context);
    vector<reference<TableEntry>> listed_in(ClientContext &context, const Levels &parent);

    // Gives listed tables their columns. One that cannot be read has none, and is warned of.
    void describe(ClientContext &context, const vector<reference<TableEntry>> &tables);

  private:
    using Key = std::pair<Levels, SettingList>; // a name and a version

    const vector<Levels> &namespaces_in(ClientContext &context, const Levels &parent);
    const vector<Levels> &tables_in(ClientContext &context, const Levels &parent);
    std::optional<Levels> listed_namespace(ClientContext &context, const Levels &name);
    std::optional<Levels> listed_table(ClientContext &context, const Levels &name);
    CatalogEntryLookup open(ClientContext &context, const Key &key);
    unique_ptr<TableEntry> make_entry(const Levels &name);

    AttachedCatalog &catalog;
    std::mutex lock; // the listings of one query may run on several threads

    std::map<Levels, vector<Levels>> namespace_names, table_names; // by their parents
    std::map<Key, unique_ptr<TableEntry>> opened;
    std::map<Key, ErrorData> missing;

    std::optional<std::set<Levels>> every_namespace;
    std::map<Levels, unique_ptr<TableEntry>> only_listed;
    std::set<idx_t> described; // the oids of those that `describe` has dealt with
};

} // namespace lakescan
