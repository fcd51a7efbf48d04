/* Integer run-length encoding, versions 1 and 2. Signed values come in two's complement. */
#ifndef LS_FILE_ORC_INTEGERS_H
#define LS_FILE_ORC_INTEGERS_H

#include "file/orc/bytes.h"

enum { LS_ORC_RUN_VALUES = 512 }; /* the most in one run */

/* Start from zeros and the first three members. */
typedef struct ls_orc_integers {
    ls_orc_stream *stream; /* the encoded runs */
    bool version_2;        /* of the encoding */
    bool is_signed;        /* values are zigzag-encoded */
    size_t next;           /* the first of `ahead` that has not been read */
    size_t count;          /* values in `ahead` */
    ls_buffer *ahead;      /* a run that was not wanted whole */
} ls_orc_integers;

/* `out` is followed by LS_PADDING bytes. Skips the values if it is NULL. */
ls_status ls_orc_integers_read(ls_orc_integers *integers, uint64_t count, uint64_t *out,
                               ls_error *error);

/* Gives a number of values that can be read next: at most a block, and 0 only at the end. */
ls_status ls_orc_integers_peek(ls_orc_integers *integers, size_t *count, ls_error *error);

/* Reads up to a block, and gives those whose `keep` bit is set; all if that is NULL. */
ls_status ls_orc_integers_select(ls_orc_integers *integers, size_t count, const uint64_t *keep,
                                 uint64_t *out, ls_error *error);

ls_status ls_orc_integers_seek(ls_orc_integers *integers, ls_protobuf_list *positions,
                               ls_error *error);

#endif
