#include "table/delta/kernel/plugin.h"

#include "os/disk.h"
#include "os/library.h"
#include "os/process.h"

static const char FILE_NAME[] = "liblakescan_kernel.so";

ls_status ls_kernel_load(const ls_kernel_plugin **plugin, ls_error *error) {
    char beside[LS_PATH_BYTES];
    const char *path = ls_process_trusted_variable("LAKESCAN_KERNEL");
    if (!path || !*path) {
        path = ls_library_find_beside(FILE_NAME, beside, sizeof beside) ? beside : FILE_NAME;
    }
    void *library = ls_library_open(path, LS_LOAD_FOR_GOOD);
    if (!library && path == FILE_NAME) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND,
                       "its plugin is not installed: build %s with `make kernel`, then put it "
                       "beside lakescan or give its path in LAKESCAN_KERNEL",
                       FILE_NAME);
    }
    if (!library) {
        return LS_UNSUPPORTED(error, "its plugin cannot be loaded: %s", ls_library_failure());
    }
    *plugin = ls_library_symbol(library, "lakescan_kernel_plugin");
    ls_library_close(library);
    if (!*plugin || (*plugin)->interface != LS_KERNEL_INTERFACE) {
        return LS_UNSUPPORTED(
            error, "%s is not a plugin for this release; build one with `make kernel`", path);
    }
    return LAKESCAN_OK;
}
