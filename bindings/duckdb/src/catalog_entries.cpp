#include "catalog_entries.h"

#include "catalog_transaction.h"
#include "duckdb/catalog/entry_scan_filters.hpp"
#include "duckdb/catalog/similar_catalog_entry.hpp"
#include "duckdb/storage/table_storage_info.hpp"
#include "files.h"
#include "functions.h"
#include "session.h"

namespace lakescan {

void refuse_write(const Catalog &catalog) {
    throw InvalidInputException(
        "%s is attached in read-only mode: lakescan never changes a catalog "
        "or its tables",
        catalog.GetName());
}

TableFunction attached_table_function() {
    return table_function("lakescan_table", FunctionSignature(),
                          [](ClientContext &, TableFunctionBindInput &, vector<LogicalType> &,
                             vector<Identifier> &) -> unique_ptr<FunctionData> {
                              throw BinderException(
                                  "only an attached catalog calls lakescan_table");
                          });
}

optional_ptr<CatalogEntry> NamespaceEntry::LookupEntry(CatalogTransaction transaction,
                                                       const EntryLookupInfo &lookup) {
    auto &context = transaction.GetContext();
    auto &reading = ReadTransaction::of(context, catalog);
    return lookup.GetCatalogType() == CatalogType::SCHEMA_ENTRY
               ? reading.find_namespace(context, child_of(levels, lookup.GetEntryName()))
               : reading.find_table(context, levels, lookup).entry;
}

SimilarCatalogEntry NamespaceEntry::GetSimilarEntry(CatalogTransaction transaction,
                                                    const EntryLookupInfo &lookup) {
    auto &context = transaction.GetContext();
    SimilarCatalogEntry nearest;
    auto &reading = ReadTransaction::of(context, catalog);
    // The namespace may be the wrong part of the name.
    if (lookup.GetCatalogType() != CatalogType::TABLE_ENTRY || restricts_files(context) ||
        !reading.all_namespaces(context).count(levels)) {
        return nearest;
    }
    for (const auto &table : reading.listed_in(context, levels)) {
        const double score = StringUtil::SimilarityRating(table.get().name.GetIdentifierName(),
                                                          lookup.GetEntryName());
        if (score > nearest.score) {
            nearest.score = score;
            nearest.name = table.get().name;
        }
    }
    return nearest;
}

void NamespaceEntry::Scan(ClientContext &context, SchemaScanInfo &info) {
    if (info.type != CatalogType::TABLE_ENTRY) {
        return;
    }
    auto &reading = ReadTransaction::of(context, catalog);
    vector<reference<TableEntry>> wanted;
    for (const auto &table : reading.listed_in(context, levels)) {
        if (!info.filter || info.filter->Accepts(context, table.get())) {
            wanted.push_back(table);
        }
    }
    if (!Session::of(context).lists_only_names) {
        reading.describe(context, wanted);
    }
    for (const auto &table : wanted) {
        info.callback(table.get());
    }
}

void TableEntry::take_columns(ClientContext &context, lakescan_table &opened,
                              const CancelFlag &cancelled) {
    const Table scanned(context, source_of(opened, identifier_of(levels), cancelled));
    for (idx_t index = 0; index < scanned.fields.size(); index++) {
        columns.AddColumn(
            ColumnDefinition(Identifier(scanned.names[index]), scanned.fields[index].type));
    }
}

// Each query has a scan of its own, so that an interrupt ends with the query.
TableFunction TableEntry::GetScanFunction(ClientContext &context, unique_ptr<FunctionData> &data) {
    const auto open = [&] {
        const auto cancelled = make_cancel_flag();
        const InterruptWatch watch(context, cancelled);
        Source source = source_of(*table, identifier_of(levels), cancelled);
        source.entry = this;
        return source;
    };
    data = make_uniq<Binding>(
        Session::of(context).table(context, {{"entry", std::to_string(oid)}}, open));
    return attached_table_function();
}

TableStorageInfo TableEntry::GetStorageInfo(ClientContext &) {
    return {};
}

} // namespace lakescan
