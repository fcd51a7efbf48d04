// The filters that DuckDB hands to one read, each on one column. They are of two kinds.
//
// Nothing checks an exact one again. The scan applies it, or else it is part of the remainder,
// which the reading threads evaluate. An optional one, from a join, a top-N or a list, only
// tightens the scan.
#pragma once

#include "duckdb/planner/table_filter_set.hpp"
#include "probe.h"
#include "table.h"

namespace lakescan {

class TableFilters {
  public:
    struct Condition {
        const Expression *expression;
        const Field *field;
        idx_t place; // in the read's column_indexes
    };

    TableFilters(const Binding &binding, const TableFunctionInitInput &input);

    void tighten(ClientContext &context, const Scan &scan);
    // Passes on the bounds that a top-N has moved since the last call. Any thread may call it.
    void tighten_again(const Scan &scan);

    Filter exact; // or null
    vector<Condition> remainder;

  private:
    struct Bound {
        Condition condition;
        string latest;
    };
    void add(const Condition &condition, bool optional, vector<Filter> *translated);

    vector<Condition> hints;
    vector<unique_ptr<Probe>> probes;
    std::mutex lock;
    vector<Bound> bounds;
};

} // namespace lakescan
