/* The first request for a file or a folder. It stands in for asking the size, and whoever opens the
 * same location while it is held shares it: that is all there is to prefetching. */
#ifndef LS_STORE_REMOTE_OBJECT_H
#define LS_STORE_REMOTE_OBJECT_H

#include "store/prefetch.h"
#include "store/remote/fetch.h"

typedef struct ls_object {
    ls_fetch *fetch;
    ls_target target;
    bool folder;
    size_t chain;           /* that it is in, or was */
    size_t references;      /* these four are under the stores' mutex */
    bool until_read;        /* the table keeps it only until the file is read */
    bool forgotten;         /* it failed or is stale, so nobody else is to find it */
    struct ls_object *next; /* links the chain */
    const ls_account *user; /* the only one to share it; NULL if the table keeps it */
    char location[];
} ls_object;

/* What the reader of a file with such a name needs first. */
ls_need ls_need_of_name(const char *location);

/* A strong ETag or a generation. A time has only whole seconds, and web servers often make their
 * ETags of such a time. */
bool ls_reply_has_exact_version(const ls_target *target, const ls_http_request *reply);

/* `size` is a hint, or -1. */
ls_status ls_object_acquire(const ls_runtime *runtime, const char *location, int64_t size,
                            ls_need need, ls_object **object, ls_error *error);

/* See ls_prefetch_keep. */
bool ls_object_keep(const ls_runtime *runtime, const char *location, int64_t size, ls_need need);
void ls_object_stop_keeping(ls_object *object);

/* NULL unless that request has been made already. */
ls_object *ls_object_find(const ls_runtime *runtime, const char *location, bool folder);

ls_status ls_object_wait(ls_object *object, const ls_runtime *runtime, ls_error *error);

/* It accepts NULL. */
void ls_object_release(ls_object *object);

/* Nobody is to find those that the table has kept. */
void ls_objects_forget_kept(ls_stores *stores);

/* Frees those that the table has kept. */
void ls_objects_free(ls_stores *stores);

enum { LS_PAGE_SIZE = 1000 };

#endif
