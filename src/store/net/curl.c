#include "store/net/curl.h"

#include "os/once.h"
#include "store/net/ca_bundle.h"

ls_curl_functions ls_curl;
static ls_error failure;
static const char *system_ca_file;

static void load(void) {
    static const char *const FILES[] = {LS_CURL_LIBRARY, "libcurl.so.4", "libcurl-gnutls.so.4",
                                        "libcurl.4.dylib", NULL};
    static const char *const NAMES[] = {LS_CURL_FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &ls_curl, "remote files", "libcurl4", &failure);
    if (failure.code == LAKESCAN_OK && ls_curl.curl_global_init_(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        ls_error_set(&failure, LAKESCAN_IO, "libcurl cannot start");
    }
    /* A bundled libcurl knows only the path of the system that built it. */
    system_ca_file = ls_find_system_bundle();
}

ls_status ls_curl_load(ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    ls_once_run(&once, load);
    return ls_library_check(&failure, error);
}

const char *ls_curl_system_ca_file(void) {
    return system_ca_file;
}
