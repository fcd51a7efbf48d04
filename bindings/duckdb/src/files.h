// Where DuckDB restricts access to files, lakescan reads through DuckDB's file system. That checks
// every file, also one that a table's metadata names outside the table's folder.
#pragma once

#include "library.h"

namespace lakescan {

bool restricts_files(ClientContext &context);

// Valid for as long as the database is open.
lakescan_io duckdb_files(ClientContext &context);

} // namespace lakescan
