// Finds a top-N its first bound before the read starts.
#pragma once

#include "table.h"

namespace lakescan {

// A filter that the rows of the binding's top-N all match, or null. `exact` is the read's filter.
//
// DuckDB's own bound only follows the rows seen so far, so it drops nothing while they come in the
// opposite order, as when the newest are wanted. This guesses a bound near the end of the column's
// range, and proves it by finding enough rows beyond it.
Filter first_bound(ClientContext &context, const Binding &binding, const Filter &exact);

} // namespace lakescan
