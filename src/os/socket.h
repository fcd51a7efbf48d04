/* TCP connections that never block for longer than they are told to. What returns an int gives 0,
 * or one of errno.h's numbers. */
#ifndef LS_OS_SOCKET_H
#define LS_OS_SOCKET_H

#include <stdbool.h>
#include <stddef.h>

/* Starts to connect to the host's address of this index. It gives ENOENT if there is no such
 * address. Only after success must it be closed. */
int ls_socket_connect(const char *host, const char *port, size_t index, int *descriptor);
void ls_socket_close(int descriptor);

/* Whether it has become readable, or else writable, or has failed. */
bool ls_socket_wait(int descriptor, bool reading, int milliseconds);

/* How connecting has ended, once it is writable. */
int ls_socket_outcome(int descriptor);

/* Both give EAGAIN where they would wait. Receiving nothing means that the peer has closed. */
int ls_socket_send(int descriptor, const void *data, size_t length, size_t *sent);
int ls_socket_receive(int descriptor, void *out, size_t size, size_t *received);

#endif
