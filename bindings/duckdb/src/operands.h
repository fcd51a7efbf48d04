// DuckDB's constants and column references as the operands of lakescan's filters.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "duckdb/planner/expression.hpp"
#include "types.h"

namespace lakescan {

// Gives the column that a reference stands for, or null if it is none of the table's.
using Resolver = std::function<const Field *(const Expression &reference)>;

// False for what only DuckDB has: infinite dates and timestamps, and the time 24:00.
bool is_ordinary(const Value &value);

// The operands point into this, and into the expressions that they come from.
class Operands {
  public:
    explicit Operands(Resolver resolve) : resolve(std::move(resolve)) {}

    // A constant, or a column that lakescan compares as DuckDB does.
    std::optional<lakescan_operand> compared(const Expression &expression);
    // A column or struct field that is null in lakescan exactly where it is in DuckDB.
    std::optional<lakescan_operand> tested_for_null(const Expression &expression);

    std::optional<lakescan_operand> constant(const Value &value);
    lakescan_operand column(vector<const char *> path);

  private:
    const Field *find_field(const Expression &expression, vector<const char *> &path) const;

    Resolver resolve;
    std::deque<vector<const char *>> paths;
    std::deque<std::array<uint8_t, 16>> uuids;
};

} // namespace lakescan
