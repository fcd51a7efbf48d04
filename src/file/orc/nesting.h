/* The fields from the file's root down to one leaf, each with its nulls and, in a list or map, its
 * lengths. ORC stores nothing for the children of a null, whereas Arrow gives a null struct's
 * children a null each. So a level counts Arrow's slots, of which its parent says which are stored.
 */
#ifndef LS_FILE_ORC_NESTING_H
#define LS_FILE_ORC_NESTING_H

#include "file/orc/row_index.h"
#include "file/orc/values.h"

typedef struct ls_orc_level {
    ls_type type;                 /* of its field */
    const ls_orc_layout *layout;  /* NULL if the file stores nothing for it */
    bool has_nulls;               /* it has a PRESENT stream */
    bool built;                   /* it is part of the chain that is asked for */
    ls_orc_stream present_stream; /* the PRESENT stream */
    ls_orc_bytes present;         /* decodes it */
    ls_orc_stream length_stream;  /* the LENGTH stream of a list or map */
    ls_orc_integers lengths;      /* decodes it */
    ls_buffer *scratch;           /* a block of those lengths */
    ls_orc_row_index index;       /* once it has been needed */
    size_t count;                 /* slots in the batch so far */
    size_t last_count;            /* slots in the batch before */
    ls_buffer *validity;          /* of those slots; NULL while none may be null */
    ls_buffer *offsets;           /* of those slots, in a list or map */
} ls_orc_level;

/* Start from {0}. It must not move once it is open. */
typedef struct ls_orc_nesting {
    const ls_orc_stripe *stripe; /* that is being read */
    ls_orc_level *levels;        /* the root, then one for each field of the leaf's path */
    size_t level_count;          /* entries in `levels` */
    ls_orc_values values;        /* of the last level */
    ls_arena arena;              /* holds the levels and their indexes' entries */
} ls_orc_nesting;

ls_status ls_orc_nesting_open(ls_orc_nesting *nesting, const ls_orc_stripe *stripe,
                              const ls_leaf *leaf, ls_error *error);
void ls_orc_nesting_close(ls_orc_nesting *nesting);

/* Moves to the first row of a row index entry. Leaves `*moved` false if the indexes do not say
 * where that is. */
ls_status ls_orc_nesting_seek(ls_orc_nesting *nesting, size_t entry, bool *moved, ls_error *error);

ls_status ls_orc_nesting_start(ls_orc_nesting *nesting, const ls_batch_range *range,
                               ls_error *error);

/* Of the next `count` rows, at most a block, appends those whose `keep` bit is set; all if that
 * is NULL. */
ls_status ls_orc_nesting_append(ls_orc_nesting *nesting, size_t count, const uint64_t *keep,
                                ls_error *error);

ls_status ls_orc_nesting_finish(ls_orc_nesting *nesting, ls_array **chain, ls_error *error);

#endif
