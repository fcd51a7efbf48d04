/* A leaf's values, without its nulls: decoded a block at a time and collected for a batch. */
#ifndef LS_FILE_ORC_VALUES_H
#define LS_FILE_ORC_VALUES_H

#include "file/orc/integers.h"
#include "file/orc/stripe.h"

/* How values are stored: in the DATA stream, and perhaps in a second. */
typedef enum ls_orc_form {
    LS_ORC_FORM_BOOLEANS,
    LS_ORC_FORM_BYTES,
    LS_ORC_FORM_INTEGERS,
    LS_ORC_FORM_REALS,
    LS_ORC_FORM_CODES,     /* into a dictionary */
    LS_ORC_FORM_STRINGS,   /* with LENGTH; binaries and fixeds too */
    LS_ORC_FORM_DECIMALS,  /* with their scales in SECONDARY */
    LS_ORC_FORM_TIMESTAMPS /* with their nanoseconds in SECONDARY */
} ls_orc_form;

/* Strings as they are collected. Start from {0} and `most_bytes`. */
typedef struct ls_orc_strings {
    size_t most_bytes; /* more is LAKESCAN_LIMIT_EXCEEDED; at most INT32_MAX */
    size_t byte_count; /* in `bytes` */
    ls_buffer *bytes;  /* back to back */
} ls_orc_strings;

/* Points into itself, so it must not move once it is open. */
typedef struct ls_orc_values {
    const ls_runtime *runtime;   /* of the scan */
    const ls_orc_stripe *stripe; /* that they are in */
    const ls_orc_layout *layout; /* of their column there */
    ls_type type;                /* that they are decoded to */
    ls_orc_form form;            /* how they are stored */
    size_t width;                /* of one in `slots` */
    ls_orc_stream data;          /* the DATA stream */
    ls_orc_stream second;        /* the LENGTH or SECONDARY stream */
    ls_orc_bytes bytes;          /* decodes `data`, if that holds bytes or booleans */
    ls_orc_integers integers;    /* decodes `data`, if that holds integers */
    ls_orc_integers extras;      /* decodes `second` */
    ls_array *dictionary;        /* once it has been needed */
    const ls_zone *zone;         /* whose wall clock timestamps show; NULL for instants */
    size_t count;                /* values in the batch so far */
    ls_buffer *slots;            /* those values or codes; for strings, count + 1 offsets */
    ls_orc_strings strings;      /* what those offsets point into, and the batch's limit */
    double string_bytes;         /* a guess at the length of a string */
} ls_orc_values;

/* Reads nothing yet. */
ls_status ls_orc_values_open(ls_orc_values *values, const ls_orc_stripe *stripe,
                             const ls_leaf *leaf, ls_error *error);
void ls_orc_values_close(ls_orc_values *values);

/* The number of row index positions that a seek takes. */
size_t ls_orc_values_positions(const ls_orc_values *values);
ls_status ls_orc_values_seek(ls_orc_values *values, ls_protobuf_list *positions, ls_error *error);

ls_status ls_orc_values_start(ls_orc_values *values, size_t expected, size_t most_bytes,
                              ls_error *error);

/* Of the next `count`, at most a block, appends the `kept` whose `keep` bit is set. `keep` is
 * NULL if that is all of them. */
ls_status ls_orc_values_append(ls_orc_values *values, size_t count, const uint64_t *keep,
                               size_t kept, ls_error *error);

/* Hands the batch to an array that has its length and validity. */
ls_status ls_orc_values_finish(ls_orc_values *values, ls_array *array, ls_error *error);

#endif
