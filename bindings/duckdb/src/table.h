// What a query reads under one name or call: a scan, from which each read derives its own.
#pragma once

#include <functional>

#include "statistics.h"

namespace lakescan {

struct Source {
    Handle<void> owner; // of the scan's callbacks, so it comes first and goes last
    Scan scan;
    string title; // for EXPLAIN, so without secrets
    std::function<void(lakescan_scan *)> started;
};

// All uses within one query share it, and so read the same version.
class Table {
  public:
    static Handle<Table> make(ClientContext &context, Source source);

    // DuckDB copies a plan by serializing it, with the table as this number.
    static Handle<Table> find(idx_t id);

    Table(ClientContext &context, Source source);
    Table(const Table &) = delete;
    ~Table();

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
    Filter filter; // taken over from the operator above the scan, or null
};

} // namespace lakescan
