/* A connection to a metastore, under the settings for requests, that can be cancelled. */
#ifndef LS_CATALOG_HIVE_CONNECTION_H
#define LS_CATALOG_HIVE_CONNECTION_H

#include "base/runtime.h"
#include "base/text.h"

/* For one thread. After a failure it can only be closed. */
typedef struct ls_hive_connection {
    const ls_runtime *runtime;
    int descriptor;
    size_t start; /* of the bytes in `buffer` that are yet to be read */
    size_t end;
    size_t received; /* since the last request */
    char buffer[16 << 10];
} ls_hive_connection;

/* Only after success must it be closed. */
ls_status ls_hive_connect(ls_hive_connection *connection, const ls_runtime *runtime,
                          const char *host, const char *port, ls_error *error);
void ls_hive_disconnect(ls_hive_connection *connection);

ls_status ls_hive_send(ls_hive_connection *connection, ls_slice request, ls_error *error);

/* Gives at least one byte of the reply, and at most `most`. They last until the next call. */
ls_status ls_hive_receive(ls_hive_connection *connection, size_t most, ls_slice *bytes,
                          ls_error *error);

#endif
