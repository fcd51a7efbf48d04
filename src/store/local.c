#include "store/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash_table.h"
#include "base/location.h"
#include "os/clock.h"

static ls_status fail_with_errno(ls_error *error) {
    const int number = errno;
    if (number == ENOENT || number == ENOTDIR) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "no such file or folder");
    }
    if (number == EACCES || number == EPERM) {
        return LS_FAIL(error, LAKESCAN_DENIED, "permission denied");
    }
    return number == ENOMEM ? LS_OUT_OF_MEMORY(error)
                            : LS_FAIL(error, LAKESCAN_IO, "%s", strerror(number));
}

static ls_status open_path(const char *location, int flags, int *descriptor, ls_error *error) {
    const char *path = ls_location_local_path(location);
    if (!path) {
        const ls_slice scheme = {location, ls_location_scheme_length(ls_slice_of(location))};
        return ls_slice_equal_ignoring_case(scheme, ls_slice_of("file"))
                   ? LS_UNSUPPORTED(error, "what follows file:// is a host; a path needs file:///")
                   : LS_UNSUPPORTED(error, "there is no store for %.*s: locations",
                                    (int)scheme.length, scheme.data);
    }
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    return *descriptor < 0 ? fail_with_errno(error) : LAKESCAN_OK;
}

/* No program can set the change time, but it comes from a coarse clock: a file that was changed a
 * moment ago can change again and keep it. Where it has only whole seconds, it is often made up. */
static ls_uint128 version_of(const struct stat *facts) {
    enum { SETTLING_MILLISECONDS = 1000 };
    const struct timespec changed = facts->st_ctim;
    const int64_t settled = ls_wall_clock() - SETTLING_MILLISECONDS;
    if (changed.tv_nsec == 0 || changed.tv_sec > settled / 1000 ||
        (changed.tv_sec == settled / 1000 && changed.tv_nsec / 1000000 >= settled % 1000)) {
        return 0;
    }
    const int64_t parts[] = {(int64_t)facts->st_dev, (int64_t)facts->st_ino, facts->st_size,
                             facts->st_mtim.tv_sec,  facts->st_mtim.tv_nsec, changed.tv_sec,
                             changed.tv_nsec};
    return ls_fingerprint((ls_slice){(const char *)parts, sizeof parts}, 0);
}

ls_status ls_local_open_version(const char *location, int *descriptor, int64_t *size,
                                ls_uint128 *version, ls_error *error) {
    LS_TRY(open_path(location, 0, descriptor, error));
    struct stat facts;
    ls_status status = LAKESCAN_OK;
    if (fstat(*descriptor, &facts) != 0) {
        status = fail_with_errno(error);
    } else if (!S_ISREG(facts.st_mode)) {
        status = LS_FAIL(error, LAKESCAN_IO, "not a regular file");
    } else {
        *size = facts.st_size;
        *version = version_of(&facts);
    }
    if (status != LAKESCAN_OK) {
        close(*descriptor);
    }
    return status;
}

ls_status ls_local_open(const char *location, int *descriptor, int64_t *size, ls_error *error) {
    ls_uint128 version = 0;
    return ls_local_open_version(location, descriptor, size, &version, error);
}

ls_status ls_local_read(int descriptor, int64_t offset, size_t length, void *out, ls_error *error) {
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            pread(descriptor, (char *)out + done, length - done, offset + (int64_t)done);
        if (got == 0) {
            return LS_FAIL(error, LAKESCAN_IO, "the file was truncated while it was being read");
        }
        if (got < 0 && errno != EINTR) {
            return fail_with_errno(error);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return LAKESCAN_OK;
}

void ls_local_close(int descriptor) {
    close(descriptor);
}

ls_status ls_local_check_folder(const char *folder, ls_error *error) {
    int descriptor = -1;
    LS_TRY(open_path(folder, O_DIRECTORY, &descriptor, error));
    close(descriptor);
    return LAKESCAN_OK;
}

static ls_status visit_entry(DIR *folder, const struct dirent *entry, bool with_times,
                             lakescan_io_visitor visit, void *state, ls_error *error) {
    int64_t size = entry->d_type == DT_DIR ? -1 : 0;
    int64_t modified = 0;
    if (with_times || (entry->d_type != DT_DIR && entry->d_type != DT_REG)) {
        struct stat facts;
        if (fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0) {
            size = S_ISDIR(facts.st_mode) ? -1 : facts.st_size;
            modified = facts.st_mtim.tv_sec * 1000 + facts.st_mtim.tv_nsec / 1000000;
        } else if (errno != ENOENT) {
            /* A broken link stays listed, so that whoever needs it gets an error. */
            return fail_with_errno(error);
        }
    }
    return visit(state, entry->d_name, size, modified);
}

ls_status ls_local_list(const char *folder, const char *first, bool with_times,
                        lakescan_io_visitor visit, void *state, ls_error *error) {
    int descriptor = -1;
    LS_TRY(open_path(folder, O_DIRECTORY, &descriptor, error));
    DIR *stream = fdopendir(descriptor);
    if (!stream) {
        const ls_status status = fail_with_errno(error);
        close(descriptor);
        return status;
    }
    ls_status status = LAKESCAN_OK;
    while (status == LAKESCAN_OK) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            status = errno ? fail_with_errno(error) : LAKESCAN_OK;
            break;
        }
        const char *name = entry->d_name;
        if (strcmp(name, first) >= 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            status = visit_entry(stream, entry, with_times, visit, state, error);
        }
    }
    closedir(stream);
    return status;
}
