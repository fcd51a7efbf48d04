// duckdb_tables() asks every table for its columns, even in SHOW TABLES, which would open a whole
// catalog. So the plan is checked for their use, and the answer left in Session::lists_only_names.
#pragma once

#include "library.h"

namespace lakescan {

void register_listing_check(DBConfig &config);

} // namespace lakescan
