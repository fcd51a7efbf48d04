/* Network addresses as text. Nothing here asks a name server. */
#ifndef LS_OS_NETWORK_H
#define LS_OS_NETWORK_H

#include <stdbool.h>

/* Both are false for what is no address of that version. */
bool ls_ipv4_is_loopback(const char *text);
bool ls_ipv6_is_loopback(const char *text);

#endif
