#include "os/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ls_disk_status status_of(const struct stat *facts) {
    return (ls_disk_status){
        .kind = S_ISREG(facts->st_mode)   ? LS_DISK_FILE
                : S_ISDIR(facts->st_mode) ? LS_DISK_FOLDER
                                          : LS_DISK_SPECIAL,
        .size = facts->st_size,
        .device = (int64_t)facts->st_dev,
        .inode = (int64_t)facts->st_ino,
        .modified = {facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec},
        .changed = {facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec},
    };
}

bool ls_disk_is_link(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

ls_disk_kind ls_disk_kind_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? status_of(&facts).kind : LS_DISK_UNKNOWN;
}

bool ls_disk_is_readable(const char *path) {
    return access(path, R_OK) == 0;
}

bool ls_disk_working_folder(char path[LS_PATH_BYTES]) {
    return getcwd(path, LS_PATH_BYTES) != NULL;
}

bool ls_disk_real_path(const char *path, char real[LS_PATH_BYTES]) {
    return realpath(path, real) != NULL;
}

bool ls_disk_name_matches(const char *pattern, const char *name) {
    const char *at = name;
    while (*at && (unsigned char)*at < 0x80) {
        at++;
    }
    /* A locale is slow to make, and only a character of several bytes needs one. */
    locale_t utf8 = *at ? newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) : NULL;
    locale_t before = uselocale(utf8);
    const bool matches = fnmatch(pattern, name, 0) == 0;
    uselocale(before);
    if (utf8) {
        freelocale(utf8);
    }
    return matches;
}

int ls_disk_open(const char *path, int *descriptor, ls_disk_status *status) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*descriptor < 0) {
        return errno;
    }
    struct stat facts;
    if (fstat(*descriptor, &facts) != 0) {
        const int failure = errno;
        close(*descriptor);
        return failure;
    }
    *status = status_of(&facts);
    return 0;
}

int ls_disk_read(int descriptor, int64_t offset, size_t length, void *out, size_t *got) {
    for (*got = 0; *got < length;) {
        const ssize_t more =
            pread(descriptor, (char *)out + *got, length - *got, offset + (int64_t)*got);
        if (more > 0) {
            *got += (size_t)more;
        } else if (more == 0) {
            break;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

void ls_disk_close(int descriptor) {
    close(descriptor);
}

bool ls_disk_replace(const char *path, const void *content, size_t length) {
    char temporary[LS_PATH_BYTES];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= LS_PATH_BYTES) {
        return false;
    }
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    const bool written = write(descriptor, content, length) == (ssize_t)length;
    if (close(descriptor) != 0 || !written || rename(temporary, path) != 0) {
        unlink(temporary);
        return false;
    }
    return true;
}

int ls_disk_check_folder(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (descriptor < 0) {
        return errno;
    }
    close(descriptor);
    return 0;
}

int ls_disk_open_folder(const char *path, ls_disk_folder **folder) {
    *folder = (ls_disk_folder *)opendir(path);
    return *folder ? 0 : errno;
}

void ls_disk_close_folder(ls_disk_folder *folder) {
    closedir((DIR *)folder);
}

int ls_disk_next_entry(ls_disk_folder *folder, const char **name, ls_disk_kind *kind) {
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir((DIR *)folder);
    } while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    if (!entry) {
        *name = NULL;
        return errno;
    }
    *name = entry->d_name;
    *kind = entry->d_type == DT_REG   ? LS_DISK_FILE
            : entry->d_type == DT_DIR ? LS_DISK_FOLDER
                                      : LS_DISK_UNKNOWN;
    return 0;
}

int ls_disk_entry_status(ls_disk_folder *folder, const char *name, ls_disk_status *status) {
    struct stat facts;
    if (fstatat(dirfd((DIR *)folder), name, &facts, 0) != 0) {
        return errno;
    }
    *status = status_of(&facts);
    return 0;
}
