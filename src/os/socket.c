#include "os/socket.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_to(const struct addrinfo *address, int *descriptor) {
    *descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (*descriptor < 0) {
        return errno;
    }
    if (connect(*descriptor, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS) {
        return 0;
    }
    const int number = errno;
    close(*descriptor);
    return number;
}

int ls_socket_connect(const char *host, const char *port, size_t index, int *descriptor) {
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    if (getaddrinfo(host, port, &hints, &addresses) != 0) {
        return ENOENT;
    }
    const struct addrinfo *address = addresses;
    for (; address && index > 0; index--) {
        address = address->ai_next;
    }
    const int number = address ? connect_to(address, descriptor) : ENOENT;
    freeaddrinfo(addresses);
    return number;
}

void ls_socket_close(int descriptor) {
    close(descriptor);
}

bool ls_socket_wait(int descriptor, bool reading, int milliseconds) {
    return poll(&(struct pollfd){descriptor, reading ? POLLIN : POLLOUT, 0}, 1, milliseconds) > 0;
}

int ls_socket_outcome(int descriptor) {
    int number = 0;
    socklen_t size = sizeof number;
    return getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &number, &size) == 0 ? number : errno;
}

static int outcome_of(ssize_t result, size_t *count) {
    *count = result > 0 ? (size_t)result : 0;
    return result >= 0 ? 0 : errno == EINTR ? EAGAIN : errno;
}

int ls_socket_send(int descriptor, const void *data, size_t length, size_t *sent) {
    return outcome_of(send(descriptor, data, length, MSG_NOSIGNAL), sent);
}

int ls_socket_receive(int descriptor, void *out, size_t size, size_t *received) {
    return outcome_of(recv(descriptor, out, size, 0), received);
}
