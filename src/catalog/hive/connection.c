#include "catalog/hive/connection.h"

#include <errno.h>

#include "os/clock.h"
#include "os/socket.h"
#include "store/remote/stores.h"

enum { CHECK_MILLISECONDS = 50, LONGEST_REPLY = 256 << 20 };

static ls_status wait_for(const ls_hive_connection *connection, bool reading, int64_t milliseconds,
                          ls_error *error) {
    const int64_t deadline = ls_clock_nanoseconds() + milliseconds * 1000000;
    do {
        LS_TRY(ls_runtime_check(connection->runtime, error));
        if (ls_socket_wait(connection->descriptor, reading, CHECK_MILLISECONDS)) {
            return LAKESCAN_OK;
        }
    } while (ls_clock_nanoseconds() < deadline);
    return LS_FAIL(error, LAKESCAN_IO, "it timed out after %g seconds",
                   (double)milliseconds / 1000);
}

ls_status ls_hive_connect(ls_hive_connection *connection, const ls_runtime *runtime,
                          const char *host, const char *port, ls_error *error) {
    *connection = (ls_hive_connection){.runtime = runtime};
    ls_status status = LS_FAIL(error, LAKESCAN_IO, "the host %s is not known", host);
    for (size_t i = 0; status == LAKESCAN_IO; i++) {
        int number = ls_socket_connect(host, port, i, &connection->descriptor);
        if (number == ENOENT) {
            break;
        }
        if (number == 0) {
            status =
                wait_for(connection, false, runtime->stores->policy.connect_milliseconds, error);
            number = ls_socket_outcome(connection->descriptor);
            if (status != LAKESCAN_OK || number != 0) {
                ls_hive_disconnect(connection);
            }
        }
        if (number != 0) {
            status = LS_FAIL(error, LAKESCAN_IO, "cannot connect: %s", strerror(number));
        }
    }
    return status;
}

void ls_hive_disconnect(ls_hive_connection *connection) {
    ls_socket_close(connection->descriptor);
}

static ls_status fail_as_closed(const ls_hive_connection *connection, ls_error *error) {
    return LS_FAIL(error, LAKESCAN_IO, "it closed the connection%s",
                   connection->received
                       ? " in the middle of a reply"
                       : "; it may have failed, or may demand Kerberos, TLS or Thrift's "
                         "frames, none of which is supported");
}

ls_status ls_hive_send(ls_hive_connection *connection, ls_slice request, ls_error *error) {
    const ls_runtime *runtime = connection->runtime;
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    connection->received = 0;
    for (size_t at = 0, sent = 0; at < request.length; at += sent) {
        LS_TRY(wait_for(connection, false, runtime->stores->policy.stall_milliseconds, error));
        const int number =
            ls_socket_send(connection->descriptor, request.data + at, request.length - at, &sent);
        if (number != 0 && number != EAGAIN) {
            return fail_as_closed(connection, error);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hive_receive(ls_hive_connection *connection, size_t most, ls_slice *bytes,
                          ls_error *error) {
    const ls_runtime *runtime = connection->runtime;
    while (connection->start == connection->end) {
        LS_TRY(wait_for(connection, true, runtime->stores->policy.stall_milliseconds, error));
        connection->start = 0;
        const int number = ls_socket_receive(connection->descriptor, connection->buffer,
                                             sizeof connection->buffer, &connection->end);
        if (number != EAGAIN && connection->end == 0) {
            return fail_as_closed(connection, error);
        }
        connection->received += connection->end;
        ls_metrics_add(runtime->metrics, LS_BYTES_READ, (int64_t)connection->end);
    }
    if (connection->received > LONGEST_REPLY) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "its reply is longer than the limit of %d MiB", LONGEST_REPLY >> 20);
    }
    *bytes = (ls_slice){connection->buffer + connection->start,
                        LS_MIN(most, connection->end - connection->start)};
    connection->start += bytes->length;
    return LAKESCAN_OK;
}
