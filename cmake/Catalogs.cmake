# The kinds of catalog. Each is a folder of src/catalog, with an option of the same name.

option(LAKESCAN_GLUE "Find tables in AWS Glue" ON)
option(LAKESCAN_HIVE "Find tables in Hive metastores" ON)
option(LAKESCAN_REST "Find tables in Iceberg REST catalogs" ON)
option(LAKESCAN_SQL "Find Iceberg tables in SQLite and PostgreSQL databases" ON)
option(LAKESCAN_UNITY "Find tables in Unity Catalog" ON)

load_late(YAML yaml.h src/catalog/configuration/yaml_tree.c)
if(LAKESCAN_SQL)
  load_late(SQLITE sqlite3.h src/catalog/sql/sqlite.c)
  load_late(PQ libpq-fe.h src/catalog/sql/postgres.c postgresql pgsql)
endif()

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
  if(NOT LAKESCAN_GLUE AND NOT LAKESCAN_HIVE)
    list(FILTER sources EXCLUDE REGEX "/src/catalog/metastore/")
  endif()
  set_source_files_properties(src/catalog/metastore/columns.c PROPERTIES COMPILE_DEFINITIONS
                              LS_WITH_DELTA=$<BOOL:${LAKESCAN_DELTA}>)
  set_source_files_properties(src/catalog/catalog.c src/catalog/sigv4.c PROPERTIES
                              COMPILE_DEFINITIONS "${definitions}")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
