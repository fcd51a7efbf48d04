#include "overlay.h"

#include "attach.h"
#include "duckdb/catalog/duck_catalog.hpp"
#include "duckdb/parser/parsed_data/attach_info.hpp"
#include "duckdb/storage/storage_extension.hpp"
#include "duckdb/transaction/duck_transaction_manager.hpp"

namespace lakescan {
namespace {

class Overlay final : public DuckCatalog {
  public:
    Overlay(AttachedDatabase &database, Identifier below)
        : DuckCatalog(database), below(std::move(below)) {}

    CatalogEntryLookup TryLookupEntryInternal(CatalogTransaction transaction,
                                              const EntryLookupInfo &lookup) override {
        auto own = find_own(transaction, lookup);
        const auto path = lookup.GetQualifiedName().SchemaPath();
        // Every unqualified name comes with that schema, files and DuckDB's own views too.
        const bool unqualified = path.size() == 1 && path[0] == DEFAULT_SCHEMA;
        if (own.Found() && lookup.GetAtClause()) {
            throw BinderException("only a table of the catalog can be read AT a version");
        }
        if (own.Found() || unqualified || lookup.GetCatalogType() != CatalogType::TABLE_ENTRY ||
            !transaction.HasContext()) {
            return own;
        }
        auto &context = transaction.GetContext();
        auto *attached = dynamic_cast<AttachedCatalog *>(GetCatalogEntry(context, below).get());
        return attached ? attached->TryLookupEntryInternal(attached->GetCatalogTransaction(context),
                                                           lookup)
                        : own;
    }

  private:
    CatalogEntryLookup find_own(CatalogTransaction transaction, const EntryLookupInfo &lookup) {
        const auto schema_lookup =
            EntryLookupInfo::SchemaLookup(lookup, lookup.GetQualifiedName().Parent().Path());
        auto schema = LookupSchema(transaction, schema_lookup, OnEntryNotFound::RETURN_NULL);
        return {schema, schema ? schema->LookupEntry(transaction, lookup) : nullptr, {}};
    }

    const Identifier below;
};

} // namespace

void register_overlay(DBConfig &config) {
    auto storage = make_shared_ptr<StorageExtension>();
    storage->attach = [](optional_ptr<StorageExtensionInfo>, ClientContext &,
                         AttachedDatabase &database, const string &, AttachInfo &info,
                         AttachOptions &) -> unique_ptr<Catalog> {
        return make_uniq<Overlay>(database, Identifier(std::exchange(info.path, IN_MEMORY_PATH)));
    };
    storage->create_transaction_manager = [](optional_ptr<StorageExtensionInfo>,
                                             AttachedDatabase &database,
                                             Catalog &) -> unique_ptr<TransactionManager> {
        return make_uniq<DuckTransactionManager>(database);
    };
    StorageExtension::Register(config, "lakescan_overlay", std::move(storage));
}

} // namespace lakescan
