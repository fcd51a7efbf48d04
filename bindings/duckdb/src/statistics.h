// A scan's statistics as DuckDB's. DuckDB drops filters and answers aggregates by them.
#pragma once

#include "duckdb/function/partition_stats.hpp"
#include "duckdb/function/table_function.hpp"
#include "vectors.h"

namespace lakescan {

class Statistics {
  public:
    Statistics(const Scan &scan, const vector<Field> &fields);

    unique_ptr<BaseStatistics> of_column(ClientContext &context, idx_t column) const;
    bool has_exact_range(idx_t column) const;

    int64_t rows = -1; // at most, or -1 if that is unknown
    bool has_exact_rows = false;

  private:
    void add_range(ClientContext &context, idx_t column, BaseStatistics &result) const;

    const vector<Field> &fields;
    Handle<lakescan_statistics> statistics;
    ArrowSchemaWrapper schema;
    shared_ptr<Batch> bounds;
};

void add_statistics(TableFunction &function);

} // namespace lakescan
