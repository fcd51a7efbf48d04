/* The local disk. Files are read, never mapped: one that is truncated under a mapping would end
 * the process with a signal. */
#ifndef LS_STORE_LOCAL_H
#define LS_STORE_LOCAL_H

#include "base/error.h"
#include "base/int128.h"

typedef struct ls_local_version {
    ls_uint128 stamp; /* of the file's device, inode, size and times */
    bool settled;     /* any later change will change that */
} ls_local_version;

ls_status ls_local_open_version(const char *location, int *descriptor, int64_t *size,
                                ls_local_version *version, ls_error *error);
ls_status ls_local_open(const char *location, int *descriptor, int64_t *size, ls_error *error);
ls_status ls_local_read(int descriptor, int64_t offset, size_t length, void *out, ls_error *error);
void ls_local_close(int descriptor);

ls_status ls_local_check_folder(const char *folder, ls_error *error);

/* Passes over names below `first`. Without `with_times` it asks for no file's size or time. */
ls_status ls_local_list(const char *folder, const char *first, bool with_times,
                        lakescan_io_visitor visit, void *state, ls_error *error);

#endif
