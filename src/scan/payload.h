/* What a table format needs to open a split, beyond its file: which rows are deleted, or which logs
 * to merge. Within a process it is the format's own struct, and JSON is only how it travels.
 *
 * A payload does not change once its split has it. It points into no table, as splits outlive them.
 */
#ifndef LS_SCAN_PAYLOAD_H
#define LS_SCAN_PAYLOAD_H

#include "scan/file_block.h"

/* Of the files that one payload names, so many are asked for ahead. */
enum { LS_MOST_PAYLOAD_PREFETCHES = 63 };

/* The first member of each format's own struct. */
typedef struct ls_payload {
    atomic_long references;
    /* Appends the JSON object that docs/splits.md describes. */
    void (*write)(const struct ls_payload *payload, ls_text *out);
    ls_arena arena;        /* holds the payload itself, and what it points to */
    ls_file_block *shared; /* or that lies here, among other payloads'; retained, may be NULL */
    bool failed;           /* an allocation did; it sticks, so check once */
} ls_payload;

/* A zeroed struct of `size` bytes. NULL when memory is out. */
void *ls_payload_create(size_t size, void (*write)(const ls_payload *payload, ls_text *out));

/* These accept NULL. */
const ls_payload *ls_payload_retain(const ls_payload *payload);
void ls_payload_release(const ls_payload *payload);

/* Zeroed room, or NULL. */
void *ls_payload_allocate(ls_payload *payload, size_t count, size_t size);

/* A copy that ends with a zero. A slice without data stays so. */
ls_slice ls_payload_copy(ls_payload *payload, ls_slice slice);

/* Hands over a payload that is whole, in place of any that `*out` had, or else releases it.
 * `status` is that of making it. */
ls_status ls_payload_deliver(ls_status status, ls_payload *payload, const ls_payload **out,
                             ls_error *error);

/* For a split that names no format that this build has: the JSON as it came. */
ls_status ls_payload_parse_foreign(const ls_json *json, const ls_payload **out, ls_error *error);

#endif
