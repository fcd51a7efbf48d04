/* The functions of libcurl, once ls_curl_load has succeeded. */
#ifndef LS_STORE_NET_CURL_H
#define LS_STORE_NET_CURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "base/library.h"

/* clang-format off */
#define LS_CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) \
    X(curl_easy_reset) X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_slist_append) \
    X(curl_slist_free_all) X(curl_multi_init) X(curl_multi_setopt) X(curl_multi_add_handle) \
    X(curl_multi_remove_handle) X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_wakeup) \
    X(curl_multi_info_read) X(curl_multi_cleanup)
/* clang-format on */

typedef struct ls_curl_functions {
    LS_CURL_FUNCTIONS(LS_FUNCTION_MEMBER)
} ls_curl_functions;

extern ls_curl_functions ls_curl;

ls_status ls_curl_load(ls_error *error);

/* Where this system keeps its certificates, or NULL to leave that to libcurl. */
const char *ls_curl_system_ca_file(void);

#endif
