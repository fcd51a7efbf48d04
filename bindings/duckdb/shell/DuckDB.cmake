# DuckDB as a static library, from the sources in DUCKDB_SOURCE.

file(READ ${DUCKDB_SOURCE}/manifest.json manifest)

function(read_manifest key out)
  string(JSON listed GET "${manifest}" base ${key})
  string(REGEX MATCHALL "[^][\", \n]+" paths "${listed}")
  list(TRANSFORM paths REPLACE "^duckdb/" "")
  list(TRANSFORM paths PREPEND ${DUCKDB_SOURCE}/)
  set(${out} ${paths} PARENT_SCOPE)
endfunction()

read_manifest(include_dirs duckdb_includes)
read_manifest(cpp_files duckdb_sources)
# Only a program that opens databases needs these.
list(FILTER duckdb_sources EXCLUDE REGEX
     "(capi|adbc|autoregister|generated_extension_loader|httplib)[^.]*\\.cpp$")

add_library(duckdb STATIC ${duckdb_sources})
target_include_directories(duckdb SYSTEM PUBLIC ${DUCKDB_SOURCE} ${duckdb_includes})
target_compile_definitions(duckdb PUBLIC NDEBUG DUCKDB_STATIC_BUILD)
target_compile_options(duckdb PRIVATE -w -fPIC -ffunction-sections -fdata-sections ${DUCKDB_FLAGS})
target_compile_features(duckdb PUBLIC cxx_std_17)

# Nearly every unit reads these, which takes longer than compiling many of them.
target_precompile_headers(duckdb PRIVATE <duckdb.hpp> <duckdb/main/client_context.hpp>
                          <duckdb/planner/binder.hpp>)
list(FILTER duckdb_sources INCLUDE REGEX "/third_party/")
set_source_files_properties(${duckdb_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
