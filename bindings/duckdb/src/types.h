// A scan's Arrow types as DuckDB's.
#pragma once

#include "duckdb/function/table/arrow/arrow_duck_schema.hpp"
#include "library.h"

namespace lakescan {

// A column, or a field of a struct.
struct Field {
    string name; // lakescan's
    LogicalType type;
    bool comparable; // lakescan orders its values as DuckDB does
    vector<Field> fields;
};

// Half floats become FLOAT, and a struct's fields are named as by `distinct_names`.
unique_ptr<ArrowType> import_type(ClientContext &context, const ArrowSchema &column);

vector<Field> fields_of(ClientContext &context, const ArrowSchema &parent);

// DuckDB ignores case, so `a` and `A` become `a` and `A_1`.
vector<string> distinct_names(const ArrowSchema &parent);

inline bool has_format(const ArrowSchema &schema, const char *format) {
    return strcmp(schema.format, format) == 0;
}

} // namespace lakescan
