// What a query reads under one name or call: a scan, from which each read derives its own.
#pragma once

#include <functional>
#include <optional>

#include "interrupts.h"
#include "statistics.h"

namespace lakescan {

struct Source {
    CancelFlag cancelled;
    Handle<void> owner; // of the scan's callbacks, so it is released after the scan
    Scan scan;
    string title; // for EXPLAIN, so without secrets
    std::function<void(lakescan_scan *)> started;
    optional_ptr<TableCatalogEntry> entry; // for a table of an attached catalog
};

// All uses within one query share it, and so read the same version.
class Table {
  public:
    static Handle<Table> make(ClientContext &context, Source source);

    // DuckDB copies a plan by serializing it, with the table as this number.
    static Handle<Table> find(idx_t id);

    Table(ClientContext &context, Source given);
    Table(const Table &) = delete;
    ~Table();

    bool takes_filters() const {
        return lakescan_scan_takes_filters(source.scan.get());
    }
    Scan derive(const Handle<lakescan_options> &options) const;
    const Statistics &statistics(ClientContext &context);

    const idx_t id;
    const Source source;
    vector<Field> fields;
    vector<string> names; // DuckDB's

  private:
    std::mutex lock;
    unique_ptr<Statistics> known_statistics;
};

// The table function's bind data.
struct Binding final : FunctionData {
    explicit Binding(Handle<Table> table) : table(std::move(table)) {}

    static const Binding &of(optional_ptr<const FunctionData> data) {
        return data->Cast<Binding>();
    }
    unique_ptr<FunctionData> Copy() const override {
        return make_uniq<Binding>(*this);
    }
    bool Equals(const FunctionData &other) const override {
        return table == of(&other).table && filter == of(&other).filter;
    }
    // A prepared statement reads the version that is the latest when it runs.
    bool SupportStatementCache() const override {
        return false;
    }

    Handle<Table> table;

    // From the operators above the scan, once DuckDB has optimized the plan:
    struct TopN {
        int64_t rows;
        idx_t column;
        bool descending;
    };
    Filter filter;                // or null; nothing else applies it
    std::optional<int64_t> limit; // no more rows are needed
    std::optional<TopN> top_n;    // only these are
};

} // namespace lakescan
