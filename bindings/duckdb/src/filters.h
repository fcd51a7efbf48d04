// DuckDB's conditions as lakescan's filters. Each function gives null where it cannot translate.
#pragma once

#include "operands.h"

namespace lakescan {

// A filter that is true, false and null exactly where the condition is.
Filter translate(const Expression &condition, const Resolver &resolve);

// A filter that keeps at least the rows that the condition does. It also sees through DuckDB's
// optional filters, and takes a top-N's bound as it is now.
Filter translate_loosely(const Expression &condition, const Resolver &resolve);

Filter all_of(const vector<Filter> &filters);

} // namespace lakescan
