# The remote stores. Only the headers of libcurl, OpenSSL and expat are needed to build: the
# libraries are loaded when a remote file is first read.

option(LAKESCAN_S3 "Read from S3 and compatible stores" ON)
option(LAKESCAN_AZURE "Read from Azure Blob Storage, Data Lake Storage and OneLake" ON)
option(LAKESCAN_GCS "Read from Google Cloud Storage" ON)
option(LAKESCAN_HTTP "Read from plain HTTP and HTTPS servers" ON)

# Removes from the list `variable` the sources of the stores that are off.
function(choose_stores variable)
  set(sources ${${variable}})
  set(definitions "")
  set(any OFF)
  foreach(pair S3:s3 AZURE:azure GCS:gcs HTTP:web)
    string(REGEX REPLACE ":.*" "" option ${pair})
    string(REGEX REPLACE ".*:" "" folder ${pair})
    if(LAKESCAN_${option})
      set(any ON)
    else()
      list(FILTER sources EXCLUDE REGEX "/src/store/${folder}/")
    endif()
    list(APPEND definitions LS_WITH_${option}=$<BOOL:${LAKESCAN_${option}}>)
  endforeach()
  set_source_files_properties(src/store/remote/cloud.c PROPERTIES COMPILE_DEFINITIONS "${definitions}")

  if(any)
    list(FILTER sources EXCLUDE REGEX "/src/store/net/absent\\.c$")
    foreach(entry CURL:curl:curl/curl.h CRYPTO:crypto:openssl/evp.h EXPAT:xml:expat.h)
      string(REPLACE ":" ";" entry ${entry})
      list(POP_FRONT entry library source header)
      load_late(${library} ${header} src/store/net/${source}.c)
    endforeach()
  else()
    list(FILTER sources EXCLUDE REGEX "/src/store/net/(client|transfer|curl|crypto|xml)\\.c$")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

target_link_libraries(lakescan_dependencies INTERFACE ${CMAKE_DL_LIBS})
