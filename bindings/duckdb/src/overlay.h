// ATTACH 'lake' AS name (TYPE lakescan_overlay): a database in memory that takes the tables it
// lacks from the attached catalog `lake`. As the default database of `lakescan sql --catalog`, it
// makes sales.orders a table's whole name, and still lets a script create tables.
//
// A replacement scan could not do this, since DuckDB drops its AT clause. Nor could the search
// path, which takes Unity's main.default.orders for a name in the default database.
#pragma once

#include "library.h"

namespace lakescan {

void register_overlay(DBConfig &config);

} // namespace lakescan
