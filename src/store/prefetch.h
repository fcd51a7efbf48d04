/* Asking remote stores for what will be read soon, so that round trips overlap. It is only advice:
 * nothing here fails or changes a result, and local files ignore all of it. */
#ifndef LS_STORE_PREFETCH_H
#define LS_STORE_PREFETCH_H

#include "store/store.h"

bool ls_store_is_remote(const ls_runtime *runtime, const char *location);

/* Whether the runtime's share of the memory budget allows fetching more ahead. */
bool ls_store_has_room(const ls_runtime *runtime);

enum { LS_SMALL_FILE = 1 << 20 }; /* is fetched whole: less would hardly come sooner */

/* ---- Files and folders that are not open yet ---- */

typedef enum ls_need {
    LS_NEED_END,     /* a file's footer, or all of a small one */
    LS_NEED_FOOTER,  /* its footer alone */
    LS_NEED_ALL,     /* a file from its start */
    LS_NEED_LISTING, /* a folder's entries */
    LS_NEED_PROBE    /* whether a folder exists */
} ls_need;

/* Holds requests, which opening or listing the same location then uses. Start from {0}, and free it
 * before the runtime's account goes. While a table is being opened, it keeps them itself. */
typedef struct ls_prefetch {
    struct ls_held *oldest;
    struct ls_held *newest;
    size_t count;
    int64_t bytes;
    size_t next; /* in a sequence, the first that has not been asked for */
} ls_prefetch;

/* `size` is a hint, or -1. `location` may be NULL, and so may `prefetch` while opening a table. */
void ls_prefetch_add(ls_prefetch *prefetch, const ls_runtime *runtime, const char *location,
                     int64_t size, ls_need need);

/* Asks for a file that is opened now for its footer, and read later. The table holds the reply
 * until then, outside the budget. False if it holds half of the memory limit already. */
bool ls_prefetch_keep(const ls_runtime *runtime, const char *location, int64_t size, ls_need need);

/* For whoever reads the file: the table need not hold that reply any longer. */
void ls_source_stop_keeping(const ls_source *source);

/* Locations that are read in order. */
typedef struct ls_sequence {
    size_t count;
    ls_need need;
    /* Appends one's location, or nothing to pass it over. Returns its size, or -1. */
    int64_t (*name)(const void *state, size_t index, ls_text *location);
    const void *state;
} ls_sequence;

/* Lets go of those before `first`, and asks for a good many from there on. */
void ls_prefetch_slide(ls_prefetch *prefetch, const ls_runtime *runtime, ls_sequence sequence,
                       size_t first);

void ls_prefetch_free(ls_prefetch *prefetch);

/* ---- Ranges of an open file ---- */

/* Whether reading it may take further requests to a remote store. */
bool ls_source_needs_requests(const ls_source *source);

/* For a file that is read twice over: fetches all of it, and holds that until it is closed, if the
 * memory limit allows. Call it before sharing the source. */
void ls_source_hold_all(const ls_source *source);

/* Ranges that are wanted. Start from {0}. */
typedef struct ls_wants {
    struct ls_want {
        int64_t offset;
        int64_t length;
        size_t lane; /* the ranges of a lane are read in order, each once */
    } * items;
    size_t count;
    size_t lanes;
    ls_arena arena;
} ls_wants;

/* `follows`: it is read after the one added before it, by the same reader. */
void ls_wants_add(ls_wants *wants, int64_t offset, int64_t length, bool follows);
int64_t ls_wants_bytes(const ls_wants *wants);

/* Requests for wanted ranges: near ones merged, long ones cut. Reads of the source use them. */
typedef struct ls_ranges ls_ranges;

/* Empties `wants`. NULL if nothing needs fetching. `sparing`: little of it may be read, so the
 * first pieces are all that is fetched ahead. Advance the result, and free it before closing the
 * source. */
ls_ranges *ls_ranges_expect(const ls_source *source, ls_wants *wants, bool sparing);

/* Starts more requests while there is room, and returns whether none is left to start. Reading
 * starts those that it needs in any case. These two accept NULL. */
bool ls_ranges_advance(ls_ranges *ranges);
void ls_ranges_free(ls_ranges *ranges);

#endif
