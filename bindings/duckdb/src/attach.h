// ATTACH 'CATALOG' AS name (TYPE lakescan): a catalog as a read-only database.
#pragma once

#include "catalog_entries.h"
#include "duckdb/catalog/catalog.hpp"
#include "duckdb/main/extension/extension_loader.hpp"
#include "duckdb/parser/parsed_data/alter_table_info.hpp"
#include "duckdb/parser/parsed_data/create_index_info.hpp"
#include "duckdb/planner/logical_operator.hpp"

namespace lakescan {

void register_attach(ExtensionLoader &loader, const shared_ptr<Opener> &opener);

class AttachedCatalog final : public Catalog {
  public:
    AttachedCatalog(AttachedDatabase &database, shared_ptr<Opener> opener, string url,
                    SettingList settings)
        : Catalog(database), client(std::move(opener), std::move(url), std::move(settings)) {}

    // Each is made once, since DuckDB carries a schema's oid from one statement to the next.
    NamespaceEntry &namespace_entry(const Levels &name);
    bool has_listed(const Levels &name);

    CatalogEntryLookup TryLookupEntryInternal(CatalogTransaction transaction,
                                              const EntryLookupInfo &lookup) override;
    optional_ptr<SchemaCatalogEntry> LookupSchema(CatalogTransaction transaction,
                                                  const EntryLookupInfo &lookup,
                                                  OnEntryNotFound if_not_found) override;
    void ScanSchemas(ClientContext &context,
                     std::function<void(SchemaCatalogEntry &)> visit) override;
    vector<reference<SchemaCatalogEntry>>
    GetSchemasForScan(ClientContext &context, const SchemaScanFilters &filters) override;

    using Catalog::Initialize;
    void Initialize(bool) override {}
    string GetCatalogType() override {
        return "lakescan";
    }
    string GetDBPath() override {
        return client.url();
    }
    bool InMemory() override {
        return false;
    }
    bool SupportsNestedSchemas() const override {
        return true;
    }
    bool SupportsTimeTravel() const override {
        return true;
    }
    // ATTACH OR REPLACE may bring a new token.
    bool HasConflictingAttachOptions(const string &, const AttachOptions &) override {
        return true;
    }
    DatabaseSize GetDatabaseSize(ClientContext &) override;

    optional_ptr<CatalogEntry> CreateSchema(CatalogTransaction, CreateSchemaInfo &) override {
        refuse_write(*this);
    }
    void DropSchema(ClientContext &, DropInfo &) override {
        refuse_write(*this);
    }
    unique_ptr<LogicalOperator> BindCreateIndex(Binder &, CreateStatement &, TableCatalogEntry &,
                                                unique_ptr<LogicalOperator>) override {
        refuse_write(*this);
    }
    unique_ptr<LogicalOperator> BindAlterAddIndex(Binder &, TableCatalogEntry &,
                                                  unique_ptr<LogicalOperator>,
                                                  unique_ptr<CreateIndexInfo>,
                                                  unique_ptr<AlterTableInfo>) override {
        refuse_write(*this);
    }
    PhysicalOperator &PlanCreateTableAs(ClientContext &, PhysicalPlanGenerator &,
                                        LogicalCreateTable &, PhysicalOperator &) override {
        refuse_write(*this);
    }
    PhysicalOperator &PlanInsert(ClientContext &, PhysicalPlanGenerator &, LogicalInsert &,
                                 optional_ptr<PhysicalOperator>) override {
        refuse_write(*this);
    }
    using Catalog::PlanDelete, Catalog::PlanUpdate;
    PhysicalOperator &PlanDelete(ClientContext &, PhysicalPlanGenerator &, LogicalDelete &,
                                 PhysicalOperator &) override {
        refuse_write(*this);
    }
    PhysicalOperator &PlanUpdate(ClientContext &, PhysicalPlanGenerator &, LogicalUpdate &,
                                 PhysicalOperator &) override {
        refuse_write(*this);
    }

    CatalogClient client;

  private:
    std::mutex lock;
    std::map<Levels, unique_ptr<NamespaceEntry>> namespaces;
};

} // namespace lakescan
