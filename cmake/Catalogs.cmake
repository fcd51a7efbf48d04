# The kinds of catalog. Each is a folder of src/catalog, with an option of the same name.

option(LAKESCAN_REST "Find tables in Iceberg REST catalogs" ON)
option(LAKESCAN_SQL "Find Iceberg tables in SQLite and PostgreSQL databases" ON)

if(LAKESCAN_SQL)
  load_late(SQLITE sqlite3.h src/catalog/sql/sqlite.c)
  load_late(PQ libpq-fe.h src/catalog/sql/postgres.c postgresql pgsql)
endif()
option(LAKESCAN_UNITY "Find tables in Unity Catalog" ON)

# Removes from the list `variable` the sources of the catalogs that are off.
function(choose_catalogs variable)
  set(sources ${${variable}})
  set(definitions LS_WITH_S3=$<BOOL:${LAKESCAN_S3}>)
  foreach(option REST GLUE UNITY SQL HIVE)
    string(TOLOWER ${option} folder)
    if(NOT LAKESCAN_${option})
      list(FILTER sources EXCLUDE REGEX "/src/catalog/${folder}/")
    endif()
    list(APPEND definitions LS_WITH_${option}=$<BOOL:${LAKESCAN_${option}}>)
  endforeach()
  set_source_files_properties(src/catalog/catalog.c src/catalog/sigv4.c PROPERTIES
                              COMPILE_DEFINITIONS "${definitions}")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
