// What DuckDB's LOAD calls. The Python adapter has an entry of its own, with more functions.
#include "functions.h"

extern "C" {

DUCKDB_CPP_EXTENSION_ENTRY(lakescan, loader) {
    lakescan::register_functions(loader);
}
}
