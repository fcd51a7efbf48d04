#include "store/local.h"

#include <errno.h>

#include "base/hash_table.h"
#include "base/location.h"
#include "os/clock.h"
#include "os/disk.h"

static ls_status check(int number, ls_error *error) {
    if (number == 0) {
        return LAKESCAN_OK;
    }
    if (number == ENOENT || number == ENOTDIR) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "no such file or folder");
    }
    if (number == EACCES || number == EPERM) {
        return LS_FAIL(error, LAKESCAN_DENIED, "permission denied");
    }
    return number == ENOMEM ? LS_OUT_OF_MEMORY(error)
                            : LS_FAIL(error, LAKESCAN_IO, "%s", strerror(number));
}

static ls_status find_path(const char *location, const char **path, ls_error *error) {
    *path = ls_location_local_path(location);
    if (!*path) {
        const ls_slice scheme = {location, ls_location_scheme_length(ls_slice_of(location))};
        return ls_slice_equal_ignoring_case(scheme, ls_slice_of("file"))
                   ? LS_UNSUPPORTED(error, "what follows file:// is a host; a path needs file:///")
                   : LS_UNSUPPORTED(error, "there is no store for %.*s: locations",
                                    (int)scheme.length, scheme.data);
    }
    return LAKESCAN_OK;
}

/* No program can set the change time, but it comes from a coarse clock: a file that was changed a
 * moment ago can change again and keep it. Where it has only whole seconds, it is often made up. */
static ls_local_version version_of(const ls_disk_status *facts) {
    enum { SETTLING_MILLISECONDS = 1000 };
    const ls_disk_time changed = facts->changed;
    const int64_t settled = ls_wall_clock() - SETTLING_MILLISECONDS;
    const bool doubtful =
        changed.nanoseconds == 0 || changed.seconds > settled / 1000 ||
        (changed.seconds == settled / 1000 && changed.nanoseconds / 1000000 >= settled % 1000);
    const int64_t parts[] = {facts->device,
                             facts->inode,
                             facts->size,
                             facts->modified.seconds,
                             facts->modified.nanoseconds,
                             changed.seconds,
                             changed.nanoseconds};
    return (ls_local_version){ls_fingerprint((ls_slice){(const char *)parts, sizeof parts}, 0),
                              !doubtful};
}

ls_status ls_local_open_version(const char *location, int *descriptor, int64_t *size,
                                ls_local_version *version, ls_error *error) {
    const char *path = NULL;
    ls_disk_status facts;
    LS_TRY(find_path(location, &path, error));
    LS_TRY(check(ls_disk_open(path, descriptor, &facts), error));
    if (facts.kind != LS_DISK_FILE) {
        ls_disk_close(*descriptor);
        return LS_FAIL(error, LAKESCAN_IO, "not a regular file");
    }
    *size = facts.size;
    *version = version_of(&facts);
    return LAKESCAN_OK;
}

ls_status ls_local_open(const char *location, int *descriptor, int64_t *size, ls_error *error) {
    ls_local_version version;
    return ls_local_open_version(location, descriptor, size, &version, error);
}

ls_status ls_local_read(int descriptor, int64_t offset, size_t length, void *out, ls_error *error) {
    size_t got = 0;
    LS_TRY(check(ls_disk_read(descriptor, offset, length, out, &got), error));
    if (got < length) {
        return LS_FAIL(error, LAKESCAN_IO, "the file was truncated while it was being read");
    }
    return LAKESCAN_OK;
}

void ls_local_close(int descriptor) {
    ls_disk_close(descriptor);
}

ls_status ls_local_check_folder(const char *folder, ls_error *error) {
    const char *path = NULL;
    LS_TRY(find_path(folder, &path, error));
    return check(ls_disk_check_folder(path), error);
}

static ls_status visit_entries(ls_disk_folder *folder, const char *first, bool with_times,
                               lakescan_io_visitor visit, void *state, ls_error *error) {
    for (;;) {
        const char *name = NULL;
        ls_disk_status facts = {0};
        LS_TRY(check(ls_disk_next_entry(folder, &name, &facts.kind), error));
        if (!name) {
            return LAKESCAN_OK;
        }
        if (strcmp(name, first) < 0) {
            continue;
        }
        if (with_times || facts.kind == LS_DISK_UNKNOWN) {
            const int failure = ls_disk_entry_status(folder, name, &facts);
            /* A broken link stays listed, so that whoever needs it gets an error. */
            LS_TRY(check(failure == ENOENT ? 0 : failure, error));
        }
        LS_TRY(visit(state, name, facts.kind == LS_DISK_FOLDER ? -1 : facts.size,
                     facts.modified.seconds * 1000 + facts.modified.nanoseconds / 1000000));
    }
}

ls_status ls_local_list(const char *folder, const char *first, bool with_times,
                        lakescan_io_visitor visit, void *state, ls_error *error) {
    const char *path = NULL;
    ls_disk_folder *opened = NULL;
    LS_TRY(find_path(folder, &path, error));
    LS_TRY(check(ls_disk_open_folder(path, &opened), error));
    const ls_status status = visit_entries(opened, first, with_times, visit, state, error);
    ls_disk_close_folder(opened);
    return status;
}
