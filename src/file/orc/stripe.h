/* A stripe's footer, parsed once for all its columns. It does not change once it is open. */
#ifndef LS_FILE_ORC_STRIPE_H
#define LS_FILE_ORC_STRIPE_H

#include "file/orc/footer.h"

/* Numbered as in the file. Later kinds are Bloom filters, which are not read. */
typedef enum ls_orc_stream_kind {
    LS_ORC_PRESENT = 0,
    LS_ORC_DATA = 1,
    LS_ORC_LENGTH = 2,
    LS_ORC_DICTIONARY_DATA = 3,
    LS_ORC_SECONDARY = 5,
    LS_ORC_ROW_INDEX = 6,
    LS_ORC_STREAM_KINDS
} ls_orc_stream_kind;

/* One column of one stripe. */
typedef struct ls_orc_layout {
    ls_orc_range streams[LS_ORC_STREAM_KINDS]; /* empty where there is none */
    uint64_t encoding;                         /* its kind, which may be an unknown one */
    bool dictionary;                           /* the encoding has one */
    bool version_2;                            /* of its run-length encoding */
    uint64_t dictionary_size;                  /* in entries */
    ls_cursor statistics;                      /* its ColumnStatistics message; may be empty */
} ls_orc_layout;

typedef struct ls_orc_stripe {
    const ls_orc_file *file; /* that it is part of */
    int64_t rows;            /* in the stripe */
    ls_orc_layout *columns;  /* by column id */
    const ls_zone *zone;     /* the writer's; loaded only if a leaf needs it */
    ls_arena arena;          /* holds both */
} ls_orc_stripe;

/* An unknown zone is LAKESCAN_UNSUPPORTED if it is needed. */
ls_status ls_orc_stripe_load(const ls_orc_file *file, size_t group, bool needs_zone,
                             ls_orc_stripe **stripe, ls_error *error);

/* The members of ls_file_format. */
ls_status ls_orc_stripe_open(const ls_file *file, size_t group, const ls_leaf *const *leaves,
                             size_t leaf_count, void **shared, ls_error *error);
void ls_orc_stripe_close(void *shared);
void ls_orc_stripe_want(const ls_file *file, size_t group, ls_wants *wants);

/* Fails if the column has values in an unknown encoding. */
ls_status ls_orc_layout_check(const ls_orc_layout *layout, ls_error *error);

static inline ls_orc_stream ls_orc_stripe_stream(const ls_orc_stripe *stripe,
                                                 const ls_orc_layout *layout,
                                                 ls_orc_stream_kind kind) {
    return (ls_orc_stream){&stripe->file->storage, .range = layout->streams[kind]};
}

#endif
