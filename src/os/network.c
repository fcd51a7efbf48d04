#include "os/network.h"

#include <arpa/inet.h>

bool ls_ipv4_is_loopback(const char *text) {
    unsigned char bytes[4];
    return inet_pton(AF_INET, text, bytes) == 1 && bytes[0] == 127;
}

bool ls_ipv6_is_loopback(const char *text) {
    struct in6_addr address;
    return inet_pton(AF_INET6, text, &address) == 1 && IN6_IS_ADDR_LOOPBACK(&address);
}
