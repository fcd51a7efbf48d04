// An attached catalog's namespaces and tables as DuckDB's schemas and tables.
#pragma once

#include "catalog_client.h"
#include "duckdb/catalog/catalog_entry/schema_catalog_entry.hpp"
#include "duckdb/catalog/catalog_entry/table_catalog_entry.hpp"

namespace lakescan {

[[noreturn]] void refuse_write(const Catalog &catalog);

// What the entries' scans call. DuckDB finds it by its name when it copies a plan.
TableFunction attached_table_function();

// It holds nothing but its name: each transaction has its own view of what is in it.
class NamespaceEntry final : public SchemaCatalogEntry {
  public:
    NamespaceEntry(Catalog &catalog, CreateSchemaInfo &info,
                   optional_ptr<SchemaCatalogEntry> parent, Levels levels)
        : SchemaCatalogEntry(catalog, info, parent), levels(std::move(levels)) {}

    optional_ptr<CatalogEntry> LookupEntry(CatalogTransaction transaction,
                                           const EntryLookupInfo &lookup) override;
    SimilarCatalogEntry GetSimilarEntry(CatalogTransaction transaction,
                                        const EntryLookupInfo &lookup) override;

    using Visitor = std::function<void(CatalogEntry &)>;
    using SchemaCatalogEntry::Scan;
    void Scan(ClientContext &context, SchemaScanInfo &info) override;
    void Scan(ClientContext &context, CatalogType type, const Visitor &visit) override {
        SchemaScanInfo info{type, visit, nullptr};
        Scan(context, info);
    }
    void Scan(CatalogType, const Visitor &) override {}

    using Created = optional_ptr<CatalogEntry>;
    Created CreateIndex(CatalogTransaction, CreateIndexInfo &, TableCatalogEntry &) override {
        refuse_write(catalog);
    }
    Created CreateFunction(CatalogTransaction, CreateFunctionInfo &) override {
        refuse_write(catalog);
    }
    Created CreateTable(CatalogTransaction, BoundCreateTableInfo &) override {
        refuse_write(catalog);
    }
    Created CreateView(CatalogTransaction, CreateViewInfo &) override {
        refuse_write(catalog);
    }
    Created CreateSequence(CatalogTransaction, CreateSequenceInfo &) override {
        refuse_write(catalog);
    }
    Created CreateType(CatalogTransaction, CreateTypeInfo &) override {
        refuse_write(catalog);
    }
    void DropEntry(ClientContext &, DropInfo &) override {
        refuse_write(catalog);
    }
    void Alter(CatalogTransaction, AlterInfo &) override {
        refuse_write(catalog);
    }

    const Levels levels;
    std::atomic<bool> listed = false; // the catalog has shown it, in this spelling
};

// One version of a table, within one transaction.
class TableEntry final : public TableCatalogEntry {
  public:
    TableEntry(NamespaceEntry &parent, CreateTableInfo &info, Levels levels)
        : TableCatalogEntry(parent.catalog, parent, info), levels(std::move(levels)) {}

    // It has no columns until this is called.
    void take_columns(ClientContext &context, lakescan_table &opened, const CancelFlag &cancelled);

    const ColumnList &GetColumns() const override {
        return columns;
    }
    using TableCatalogEntry::GetScanFunction;
    TableFunction GetScanFunction(ClientContext &context, unique_ptr<FunctionData> &data) override;
    virtual_column_map_t GetVirtualColumns() const override {
        return {};
    }
    unique_ptr<BaseStatistics> GetStatistics(ClientContext &, column_t) override {
        return nullptr; // the scan gives them
    }
    TableStorageInfo GetStorageInfo(ClientContext &) override;
    vector<column_t> GetRowIdColumns() const override {
        return {};
    }
    void BindUpdateConstraints(Binder &, LogicalGet &, LogicalProjection &, LogicalUpdate &,
                               ClientContext &) override {
        refuse_write(catalog);
    }

    const Levels levels;
    Handle<lakescan_table> table; // null in a listing, which only shows the columns

  private:
    ColumnList columns;
};

} // namespace lakescan
