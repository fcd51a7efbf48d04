/* Local files and folders. What returns an int gives 0, or one of errno.h's numbers. */
#ifndef LS_OS_DISK_H
#define LS_OS_DISK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LS_PATH_BYTES = 4096 }; /* hold any path that the system takes */

typedef enum ls_disk_kind {
    LS_DISK_UNKNOWN, /* it is missing, or was not looked at */
    LS_DISK_FILE,
    LS_DISK_FOLDER,
    LS_DISK_SPECIAL /* a pipe, a socket or a device */
} ls_disk_kind;

typedef struct ls_disk_time {
    int64_t seconds; /* since 1970 */
    int64_t nanoseconds;
} ls_disk_time;

typedef struct ls_disk_status {
    ls_disk_kind kind;
    int64_t size;
    int64_t device; /* with the inode, this tells one file from another */
    int64_t inode;
    ls_disk_time modified; /* of its content; a program can set it */
    ls_disk_time changed;  /* of anything about it; only the system sets it */
} ls_disk_status;

bool ls_disk_is_link(const char *path);

/* Links are followed, here and below. */
ls_disk_kind ls_disk_kind_of(const char *path);
bool ls_disk_is_readable(const char *path);
bool ls_disk_working_folder(char path[LS_PATH_BYTES]);

/* The absolute path without links, "." or "..". False if it does not exist. */
bool ls_disk_real_path(const char *path, char real[LS_PATH_BYTES]);

/* Whether a name matches a pattern of the shell. Both are UTF-8, whatever the locale. */
bool ls_disk_name_matches(const char *pattern, const char *name);

/* Opens for reading, and never waits. Only after success must it be closed. */
int ls_disk_open(const char *path, int *descriptor, ls_disk_status *status);

/* `got` is less than `length` only at the end of the file. */
int ls_disk_read(int descriptor, int64_t offset, size_t length, void *out, size_t *got);
void ls_disk_close(int descriptor);

/* Writes a file all at once, readable by the user alone. False leaves what was there. */
bool ls_disk_replace(const char *path, const void *content, size_t length);

typedef struct ls_disk_folder ls_disk_folder;

/* Whether it could be opened, without the memory that reading it takes. */
int ls_disk_check_folder(const char *path);

int ls_disk_open_folder(const char *path, ls_disk_folder **folder);
void ls_disk_close_folder(ls_disk_folder *folder);

/* In any order, without "." and "..". The name lasts until the next call, and is NULL after the
 * last. The kind is known only for files and folders, and only where that costs nothing. */
int ls_disk_next_entry(ls_disk_folder *folder, const char **name, ls_disk_kind *kind);
int ls_disk_entry_status(ls_disk_folder *folder, const char *name, ls_disk_status *status);

#endif
