// The columns and struct fields that one read needs.
#pragma once

#include "table_filters.h"

namespace lakescan {

// A read fills a chunk with the columns that DuckDB wants, then those that only the remainder of
// the filters needs.
class Projection {
  public:
    struct Column {
        LogicalType type;
        const Field *field; // null for DuckDB's stand-in when it wants no column
        idx_t in_batch;
    };

    Projection(const Table &table, const TableFunctionInitInput &input,
               const vector<TableFilters::Condition> &remainder);

    void select_columns(lakescan_options *options) const;

    vector<Column> columns;
    unique_ptr<Expression> condition; // the remainder on that chunk, or null

  private:
    const Table &table;
    std::set<vector<idx_t>> paths; // from a column down, in the order of the schema
};

} // namespace lakescan
