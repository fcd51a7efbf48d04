/* Where systems keep the certificates that they trust. */
#ifndef LS_STORE_NET_CA_BUNDLE_H
#define LS_STORE_NET_CA_BUNDLE_H

#include <stdbool.h>

/* This system's; NULL if none is found. */
const char *ls_find_system_bundle(void);

bool ls_is_system_bundle(const char *path);

#endif
