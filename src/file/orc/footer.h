/* An open ORC file: what its postscript, footer and stripe statistics say. */
#ifndef LS_FILE_ORC_FOOTER_H
#define LS_FILE_ORC_FOOTER_H

#include "file/footer_cache.h"
#include "file/orc/schema.h"
#include "file/orc/stream.h"

/* The codes that writers register. */
enum { LS_ORC_JAVA = 0, LS_ORC_CPP = 1, LS_ORC_PRESTO = 2, LS_ORC_TRINO = 4 };

typedef struct ls_orc_stripe_place {
    ls_orc_range streams; /* its indexes and data */
    ls_orc_range footer;  /* right behind them */
    ls_cursor statistics; /* its StripeStatistics message; may be empty */
} ls_orc_stripe_place;

typedef struct ls_orc_file {
    ls_file base;                 /* what the scan sees */
    const ls_cached *cached;      /* what it shares with other readers; may be NULL */
    ls_orc_storage storage;       /* how its streams are compressed */
    ls_orc_schema schema;         /* the columns behind the fields of `base.schema` */
    ls_orc_stripe_place *stripes; /* one for each of `base.groups` */
    int64_t row_index_stride;     /* rows in an entry of the row index; 0 if there is none */
    uint64_t writer;              /* the code of the library that wrote it */
    uint64_t writer_version;      /* counts the bugs that this library had fixed by then */
    bool decimals_as_integers;    /* those of up to 18 digits, as in the draft of version 2 */
    bool hybrid_calendar;         /* dates and timestamps have to be rebased */
    ls_cursor *statistics;        /* the file's ColumnStatistics by column id; may be empty */
    const ls_zone *zone;          /* the writer's, for stripes that do not name one */
    ls_buffer *footer;            /* decompressed; the properties point into it */
    ls_buffer *metadata;          /* decompressed; the stripes' statistics point into it */
} ls_orc_file;

ls_status ls_orc_open(const ls_runtime *runtime, const char *location,
                      const ls_file_options *options, ls_file **file, ls_error *error);
void ls_orc_close(ls_file *file);
ls_status ls_orc_midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error);

#endif
