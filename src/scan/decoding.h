/* The columns of one row group, decoded to the table's types one row range at a time.
 *
 * A row group can decode to far more than may be held at once, and its rows must come out in order,
 * so a second thread cannot just run ahead on the next one. Instead the columns of each batch are
 * shared out among the threads, the slowest first. */
#ifndef LS_SCAN_DECODING_H
#define LS_SCAN_DECODING_H

#include "scan/reader.h"

typedef struct ls_decoding {
    const ls_reader *reader;
    size_t group;
    const ls_leaf **leaves;       /* beside the reads */
    void *shared;                 /* the format's state for the row group; NULL until opened */
    bool range_entered;           /* the format has been told of this row range */
    ls_column **columns;          /* beside the reads; NULL until opened */
    ls_array **chains;            /* beside the reads; NULL until decoded for this row range */
    struct ls_cast_cache *casts;  /* beside the reads */
    struct ls_turn_cost *turns;   /* the reads of the output, the slowest first */
    size_t turn_count;            /* entries in `turns` */
    const ls_batch_range *range;  /* of the batch under way */
    _Atomic size_t decoded_bytes; /* of that batch */
    ls_page_counts pages;         /* of the columns that have been closed */
} ls_decoding;

ls_status ls_decoding_start(ls_decoding *decoding, const ls_reader *reader, size_t group,
                            ls_arena *arena, ls_error *error);

/* Opens the column of one read, unless it is open. */
ls_status ls_decoding_open(ls_decoding *decoding, size_t read, ls_error *error);

/* Closes all columns and what they share. Opened again, they start from the row group's first row.
 */
void ls_decoding_close(ls_decoding *decoding, bool finished);

/* Decodes one read for the range, unless that has happened. */
ls_status ls_decoding_load(ls_decoding *decoding, size_t read, const ls_batch_range *range,
                           ls_error *error);

/* Decodes what is left of the output, and brings all of it into the asked layout. */
ls_status ls_decoding_load_output(ls_decoding *decoding, const ls_batch_range *range,
                                  ls_error *error);

/* The share of all threads' time that the columns would use, by their times so far, after so much
 * work that only one thread can do. */
double ls_decoding_efficiency(const ls_decoding *decoding, int64_t serial_nanoseconds);

/* Forgets the range's chains. */
void ls_decoding_clear(ls_decoding *decoding);

#endif
