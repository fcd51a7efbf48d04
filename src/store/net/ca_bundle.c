#include "store/net/ca_bundle.h"

#include <string.h>

#include "os/disk.h"

static const char *const BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt", /* Debian, Alpine */
                                      "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
                                      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                      "/etc/ssl/ca-bundle.pem", /* SUSE */
                                      "/etc/ssl/cert.pem",      /* macOS */
                                      NULL};

const char *ls_find_system_bundle(void) {
    const char *const *bundle = BUNDLES;
    while (*bundle && !ls_disk_is_readable(*bundle)) {
        bundle++;
    }
    return *bundle;
}

bool ls_is_system_bundle(const char *path) {
    const char *const *bundle = BUNDLES;
    while (*bundle && strcmp(*bundle, path) != 0) {
        bundle++;
    }
    return *bundle != NULL;
}
