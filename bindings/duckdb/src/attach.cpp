#include "attach.h"

#include "catalog_transaction.h"
#include "duckdb/catalog/schema_scan_filters.hpp"
#include "duckdb/main/attached_database.hpp"
#include "duckdb/main/database_manager.hpp"
#include "duckdb/parser/parsed_data/attach_info.hpp"
#include "duckdb/parser/parsed_data/create_schema_info.hpp"
#include "duckdb/storage/database_size.hpp"
#include "duckdb/storage/storage_extension.hpp"
#include "duckdb/transaction/transaction_manager.hpp"
#include "files.h"
#include "listings.h"
#include "overlay.h"
#include "session.h"
#include "settings.h"

namespace lakescan {
namespace {

class ReadTransactions final : public TransactionManager {
  public:
    ReadTransactions(AttachedDatabase &database, AttachedCatalog &catalog)
        : TransactionManager(database), catalog(catalog) {}

    Transaction &StartTransaction(ClientContext &context) override {
        auto started = make_uniq<ReadTransaction>(*this, context, catalog);
        Transaction *key = started.get();
        const std::lock_guard<std::mutex> guard(lock);
        return *(running[key] = std::move(started));
    }
    ErrorData CommitTransaction(ClientContext &, Transaction &transaction) override {
        RollbackTransaction(transaction);
        return {};
    }
    void RollbackTransaction(Transaction &transaction) override {
        const std::lock_guard<std::mutex> guard(lock);
        running.erase(&transaction);
    }
    void Checkpoint(ClientContext &, bool) override {}

  private:
    AttachedCatalog &catalog;
    std::mutex lock;
    std::map<Transaction *, unique_ptr<ReadTransaction>> running;
};

struct AttachState final : StorageExtensionInfo {
    explicit AttachState(shared_ptr<Opener> opener) : opener(std::move(opener)) {}
    shared_ptr<Opener> opener;
};

// Without AS, DuckDB names the database after a part of the URL, which could be its password.
bool name_may_be_secret(ClientContext &context, const string &name, const string &url,
                        const string &shown_url) {
    return url.find_first_of("@?") != string::npos && !StringUtil::Contains(shown_url, name) &&
           AttachedDatabase::ExtractDatabaseName(url, FileSystem::GetFileSystem(context)) == name;
}

unique_ptr<Catalog> attach(optional_ptr<StorageExtensionInfo> state, ClientContext &context,
                           AttachedDatabase &database, const string &name, AttachInfo &info,
                           AttachOptions &options) {
    require_catalog_access(context);
    SettingList given;
    for (const auto &[key, value] : options.options) {
        // DuckDB takes TYPE for itself.
        add_setting(given, StringUtil::CIEquals(key, "catalog_type") ? "type" : key, value);
    }
    options.options.clear(); // or duckdb_databases() would show them
    const string lazy = take_setting(given, "lazy");
    SettingList settings = with_defaults(Session::of(context).defaults, given);
    const string default_url = take_setting(settings, "catalog");
    const string url = info.path.empty() ? default_url : argument_text("a URL", Value(info.path));
    options_of(settings); // refuses a wrong one now, even if connecting is left for later

    auto catalog = make_uniq<AttachedCatalog>(database, static_cast<AttachState &>(*state).opener,
                                              url, std::move(settings));
    if (lazy.empty() || !BooleanValue::Get(Value(lazy).DefaultCastAs(LogicalType::BOOLEAN))) {
        catalog->client.connect(context);
    }
    if (name_may_be_secret(context, name, info.path, catalog->client.url())) {
        throw BinderException("give the catalog a name with AS, since its URL may hold a secret");
    }
    database.SetReadOnlyDatabase();
    return unique_ptr<Catalog>(std::move(catalog));
}

unique_ptr<TransactionManager> make_transactions(optional_ptr<StorageExtensionInfo>,
                                                 AttachedDatabase &database, Catalog &catalog) {
    return make_uniq<ReadTransactions>(database, catalog.Cast<AttachedCatalog>());
}

} // namespace

NamespaceEntry &AttachedCatalog::namespace_entry(const Levels &name) {
    const std::lock_guard<std::mutex> guard(lock);
    Levels levels;
    NamespaceEntry *parent = nullptr;
    for (const auto &level : name) {
        levels.push_back(level);
        auto &entry = namespaces[levels];
        if (!entry) {
            CreateSchemaInfo info;
            info.SetQualifiedName(QualifiedName({Identifier(level)}, Identifier()));
            entry = make_uniq<NamespaceEntry>(*this, info, parent, levels);
        }
        parent = entry.get();
    }
    if (!parent) {
        throw IOException("the catalog lists a table that is in no namespace");
    }
    return *parent;
}

bool AttachedCatalog::has_listed(const Levels &name) {
    const std::lock_guard<std::mutex> guard(lock);
    const auto found = namespaces.find(name);
    return found != namespaces.end() && found->second->listed;
}

// DuckDB's own would first look up the schema, which takes a listing.
CatalogEntryLookup AttachedCatalog::TryLookupEntryInternal(CatalogTransaction transaction,
                                                           const EntryLookupInfo &lookup) {
    auto &context = transaction.GetContext();
    Levels parent;
    for (const auto &level : lookup.GetQualifiedName().SchemaPath()) {
        parent.push_back(level.GetIdentifierName());
    }
    return ReadTransaction::of(context, *this).find_table(context, parent, lookup);
}

optional_ptr<SchemaCatalogEntry> AttachedCatalog::LookupSchema(CatalogTransaction transaction,
                                                               const EntryLookupInfo &lookup,
                                                               OnEntryNotFound if_not_found) {
    auto &context = transaction.GetContext();
    const auto find_top = [&](const EntryLookupInfo &top) -> optional_ptr<CatalogEntry> {
        // USE with the database's name alone needs this schema.
        if (top.GetEntryName() == DEFAULT_SCHEMA) {
            return namespace_entry({DEFAULT_SCHEMA});
        }
        return ReadTransaction::of(context, *this).find_namespace(context, {top.GetEntryName()});
    };
    return LookupSchemaPath(transaction, lookup, if_not_found, find_top);
}

// DuckDB calls it for any listing, and to suggest a name after any wrong one. Both must still work
// for the other databases once access is restricted.
void AttachedCatalog::ScanSchemas(ClientContext &context,
                                  std::function<void(SchemaCatalogEntry &)> visit) {
    if (restricts_files(context)) {
        return;
    }
    for (const auto &name : ReadTransaction::of(context, *this).all_namespaces(context)) {
        visit(namespace_entry(name));
    }
}

// SHOW TABLES asks for a few schemas by oid. If no new oid would do, they have been looked up
// before, and the rest of the catalog need not be listed.
vector<reference<SchemaCatalogEntry>>
AttachedCatalog::GetSchemasForScan(ClientContext &context, const SchemaScanFilters &filters) {
    const auto accepts_oid = [&](idx_t oid) {
        return SchemaScanFilters::Satisfies(context, filters.GetSchemaOid(),
                                            Value::BIGINT(int64_t(oid)));
    };
    if (accepts_oid(DatabaseManager::Get(context).NextOid()) || accepts_oid(INT64_MAX) ||
        restricts_files(context)) {
        return Catalog::GetSchemasForScan(context, filters);
    }
    const std::lock_guard<std::mutex> guard(lock);
    vector<reference<SchemaCatalogEntry>> schemas;
    for (const auto &[name, entry] : namespaces) {
        if (filters.Accepts(context, *entry)) {
            schemas.emplace_back(*entry);
        }
    }
    return schemas;
}

DatabaseSize AttachedCatalog::GetDatabaseSize(ClientContext &) {
    return {};
}

void register_attach(ExtensionLoader &loader, const shared_ptr<Opener> &opener) {
    auto &config = DBConfig::GetConfig(loader.GetDatabaseInstance());
    auto storage = make_shared_ptr<StorageExtension>();
    storage->attach = attach;
    storage->create_transaction_manager = make_transactions;
    storage->storage_info = make_shared_ptr<AttachState>(opener);
    StorageExtension::Register(config, "lakescan", std::move(storage));
    register_overlay(config);
    loader.RegisterFunction(attached_table_function());
    register_listing_check(config);
}

} // namespace lakescan
