// Reading. Each of DuckDB's threads takes the scan's next task and decodes it. The task's index is
// DuckDB's batch index, by which it keeps the rows in order.
#pragma once

#include "duckdb/function/table_function.hpp"
#include "library.h"

namespace lakescan {

void add_scan(TableFunction &function);

} // namespace lakescan
