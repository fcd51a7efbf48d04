/* Where the data goes. A regular file is written under a hidden name in its own folder, so that
 * the final rename is atomic and readers of that folder skip it meanwhile. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/location.h"
#include "console.h"
#include "signals.h"

enum { MOST_SYMLINKS = 40, PIPE_BYTES = 1 << 20 };

static lakescan_status fail(const cli_output *output, int reason, lakescan_error *error) {
    return LS_FAIL(error, LAKESCAN_IO, "cannot write %s: %s", output->name, strerror(reason));
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Bytes of `path` up to and including its last slash. */
static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static lakescan_status find_target(cli_output *output, const char *path, lakescan_error *error) {
    char link[PATH_MAX];
    size_t kept = 0;
    for (int followed = 0; followed <= MOST_SYMLINKS; followed++) {
        const size_t room = sizeof output->target - kept;
        if ((size_t)snprintf(output->target + kept, room, "%s", path) >= room) {
            return fail(output, ENAMETOOLONG, error);
        }
        const ssize_t length = readlink(output->target, link, sizeof link - 1);
        if (length < 0) {
            return LAKESCAN_OK;
        }
        link[length] = '\0';
        path = link;
        kept = link[0] == '/' ? 0 : folder_length(output->target);
    }
    return fail(output, ELOOP, error);
}

/* `existing` describes the file that will be replaced, if there is one. */
static lakescan_status open_temporary(cli_output *output, const char *path,
                                      const struct stat *existing, lakescan_error *error) {
    /* A rename would get past the file's own write protection. */
    if (existing && access(path, W_OK) != 0) {
        return fail(output, errno, error);
    }
    LS_TRY(find_target(output, path, error));
    const int length = snprintf(output->temporary, sizeof output->temporary, "%.*s.lakescan-XXXXXX",
                                (int)folder_length(output->target), output->target);
    errno = ENAMETOOLONG;
    if ((size_t)length < sizeof output->temporary) {
        output->descriptor = cli_signals_create_temporary(output->temporary);
    }
    if (output->descriptor < 0) {
        output->temporary[0] = '\0';
        return fail(output, errno, error);
    }
    const mode_t mask = umask(0);
    umask(mask);
    /* Some file systems have no owners or modes, and only root can give a file away. */
    if (existing && fchown(output->descriptor, existing->st_uid, existing->st_gid) != 0) {
        const int ignored = fchown(output->descriptor, (uid_t)-1, existing->st_gid);
        (void)ignored;
    }
    fchmod(output->descriptor, existing ? existing->st_mode & 07777 : 0666 & ~mask);
    return LAKESCAN_OK;
}

static lakescan_status open_path(cli_output *output, const char *path, lakescan_error *error) {
    struct stat existing, standard;
    if (stat(path, &existing) != 0) {
        return errno == ENOENT ? open_temporary(output, path, NULL, error)
                               : fail(output, errno, error);
    }
    /* /dev/stdout may stand for a file that the shell is appending to. */
    if (S_ISREG(existing.st_mode) && fstat(STDOUT_FILENO, &standard) == 0 &&
        same_inode(&existing, &standard)) {
        output->descriptor = STDOUT_FILENO;
        return LAKESCAN_OK;
    }
    if (S_ISREG(existing.st_mode)) {
        return open_temporary(output, path, &existing, error);
    }
    output->descriptor = open(path, O_WRONLY | O_NOCTTY);
    return output->descriptor < 0 ? fail(output, errno, error) : LAKESCAN_OK;
}

lakescan_status cli_output_open(cli_output *output, const char *path, lakescan_error *error) {
    *output = (cli_output){.name = path ? path : "standard output",
                           .descriptor = path ? -1 : STDOUT_FILENO};
    if (path) {
        LS_TRY(open_path(output, path, error));
    }
    output->terminal = isatty(output->descriptor);
#ifdef F_SETPIPE_SZ
    /* A larger pipe means fewer switches to its reader. On anything else this does nothing. */
    fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return LAKESCAN_OK;
}

lakescan_status cli_output_write_pieces(cli_output *output, struct iovec *pieces, size_t count,
                                        lakescan_error *error) {
    if (output->terminal) {
        cli_console_end_status();
    }
    while (count > 0) {
        const ssize_t result = writev(output->descriptor, pieces, (int)LS_MIN(count, IOV_MAX));
        if (result < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        } else if (result < 0 && errno != EINTR) {
            output->reader_left = errno == EPIPE;
            return fail(output, errno, error);
        }
        size_t written = result < 0 ? 0 : (size_t)result;
        for (; count > 0 && written >= pieces->iov_len; pieces++, count--) {
            written -= pieces->iov_len;
        }
        if (count > 0) {
            pieces->iov_base = (char *)pieces->iov_base + written;
            pieces->iov_len -= written;
        }
    }
    return LAKESCAN_OK;
}

lakescan_status cli_output_write(cli_output *output, ls_text *text, lakescan_error *error) {
    LS_TRY(ls_text_check(text, error));
    struct iovec piece = {text->data, text->length};
    text->length = 0;
    return piece.iov_len ? cli_output_write_pieces(output, &piece, 1, error) : LAKESCAN_OK;
}

lakescan_status cli_output_commit(cli_output *output, lakescan_error *error) {
    /* A network file system may report a full disk only now. */
    const int closed = close(output->descriptor);
    output->descriptor = -1;
    if (closed != 0 || (output->temporary[0] && rename(output->temporary, output->target) != 0)) {
        return fail(output, errno, error);
    }
    cli_signals_forget_temporary();
    output->temporary[0] = '\0';
    return LAKESCAN_OK;
}

void cli_output_release(cli_output *output) {
    if (output->descriptor > STDERR_FILENO) {
        close(output->descriptor);
    }
    if (output->temporary[0]) {
        unlink(output->temporary);
        cli_signals_forget_temporary();
    }
}

/* Its subfolders hold the log and the partitions; beside them lie data files. */
static bool is_part_of(const char *path, const char *table) {
    static const char *const ENDINGS[] = {".parquet", ".orc", ".avro", ".bin", ".puffin"};
    char root[PATH_MAX], whole[PATH_MAX], folder[PATH_MAX];
    const char *name = strrchr(path, '/');
    const bool exists = realpath(path, whole) != NULL;
    snprintf(folder, sizeof folder, "%.*s.", name ? (int)(name + 1 - path) : 0, path);
    if (!realpath(table, root) || (!exists && !realpath(folder, whole))) {
        return false;
    }
    const size_t length = strlen(root);
    if (strncmp(whole, root, length) != 0 || whole[length] != '/') {
        return false;
    }
    const char *ending = strrchr(whole + length, '.');
    bool part = !exists || strchr(whole + length + 1, '/');
    for (size_t i = 0; ending && i < LS_COUNT(ENDINGS); i++) {
        part |= strcmp(ending, ENDINGS[i]) == 0;
    }
    return part;
}

/* Whether the file exists, and the glob matches it or a folder above it. */
static bool is_matched_by(const char *path, const char *glob) {
    char folder[PATH_MAX], root[PATH_MAX], whole[PATH_MAX], pattern[PATH_MAX];
    const char *rest = strpbrk(glob, "*?[");
    while (rest && rest > glob && rest[-1] != '/') {
        rest--;
    }
    if (!rest || strlen(glob) >= PATH_MAX - 1) {
        return false;
    }
    snprintf(folder, sizeof folder, "%.*s.", (int)(rest - glob), glob);
    if (!realpath(folder, root) || !realpath(path, whole)) {
        return false;
    }
    /* fnmatch has no **, but its * can be made to cross folders. */
    const int flags = FNM_LEADING_DIR | (strstr(rest, "**") ? 0 : FNM_PATHNAME);
    char *end = pattern;
    for (; *rest; rest += strncmp(rest, "**/", 3) == 0 ? 3 : 1) {
        *end++ = *rest;
    }
    *end = '\0';
    const size_t length = strlen(root);
    return strncmp(whole, root, length) == 0 && whole[length] == '/' &&
           fnmatch(pattern, whole + length + 1, flags) == 0;
}

/* An Iceberg table that is named by a metadata file is the folder above that file's. */
static bool is_part_of_iceberg(const char *path, const char *file) {
    char table[PATH_MAX];
    snprintf(table, sizeof table, "%.*s..", (int)folder_length(file), file);
    return fnmatch("*/metadata/*.metadata.json*", file, 0) == 0 && is_part_of(path, table);
}

lakescan_status cli_output_check_apart(const char *path, const char *location,
                                       lakescan_error *error) {
    const char *input = ls_location_local_path(location);
    ls_text decoded = {0};
    if (input && input != location) {
        ls_percent_decode(ls_slice_of(input), &decoded);
        input = ls_text_string(&decoded);
    }
    struct stat written, source;
    const bool overwrites =
        input &&
        (decoded.failed || is_part_of(path, input) || is_part_of_iceberg(path, input) ||
         is_matched_by(path, input) ||
         (stat(path, &written) == 0 && stat(input, &source) == 0 && same_inode(&written, &source)));
    ls_text_free(&decoded);
    return overwrites
               ? LS_INVALID(error, "refusing to overwrite the input, or to write inside it: %s",
                            path)
               : LAKESCAN_OK;
}
