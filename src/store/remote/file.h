/* An open remote file, and a remote folder. Failures do not name the location. */
#ifndef LS_STORE_REMOTE_FILE_H
#define LS_STORE_REMOTE_FILE_H

#include "store/remote/object.h"

typedef struct ls_remote_file {
    const ls_runtime *runtime;
    ls_object *object;
    ls_fetch *first; /* has told the size and the version, which all later replies must repeat */
    int64_t size;
    ls_ranges *rest;     /* all that `first` lacks, if that is held; else NULL */
    ls_mutex mutex;      /* guards what follows, and the pieces of all ranges */
    ls_ranges *expected; /* a list */
    ls_ranges *recent;   /* among them, what the last read that nobody expected has fetched */
    int64_t recent_end;
    int64_t read_ahead; /* what the next such read fetches at least, if it goes on from there */
} ls_remote_file;

ls_status ls_remote_open(const ls_runtime *runtime, const char *location, ls_remote_file **file,
                         ls_error *error);
void ls_remote_close(ls_remote_file *file);

/* Differs after any change to the file, and between endpoints and settings. 0 if that cannot be
 * promised. */
ls_uint128 ls_remote_version(const ls_remote_file *file);

/* The range must lie inside the file. */
ls_status ls_remote_read(ls_remote_file *file, int64_t offset, int64_t length, uint8_t *out,
                         ls_error *error);

/* Gives a request that covers `offset`, for a read of `length` bytes from there. */
ls_status ls_ranges_cover(ls_remote_file *file, int64_t offset, int64_t length, ls_fetch **fetch,
                          ls_error *error);

/* Unsorted, and perhaps with entries below `first`. */
ls_status ls_remote_list(const ls_runtime *runtime, const char *folder, const char *first,
                         ls_arena *arena, ls_listing *listing, ls_error *error);
ls_status ls_remote_check_folder(const ls_runtime *runtime, const char *folder, ls_error *error);

#endif
