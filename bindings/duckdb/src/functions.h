// The extension's SQL functions.
#pragma once

#include "duckdb/main/extension/extension_loader.hpp"
#include "table.h"

namespace lakescan {

void register_functions(ExtensionLoader &loader);

// A function that reads the table which `bind` finds. That ends with `bind_table`.
TableFunction table_function(const char *name, FunctionSignature signature,
                             table_function_bind_t bind);
unique_ptr<FunctionData> bind_table(Handle<Table> table, vector<LogicalType> &types,
                                    vector<Identifier> &names);

} // namespace lakescan
