// Tells DuckDB's optimizer which conditions a scan takes over.
#pragma once

#include "duckdb/function/table_function.hpp"
#include "library.h"

namespace lakescan {

// For conditions on one column, which then arrive as table filters.
void add_pushdown(TableFunction &function);

// For those on several, and for limits. They move into the scan after all other optimizers have
// run, so the estimates and the order of joins are those of any other table.
void register_optimizer(DatabaseInstance &database);

} // namespace lakescan
