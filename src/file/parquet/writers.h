/* What a footer says about its writer, and so about the writer's known faults and habits. */
#ifndef LS_FILE_PARQUET_WRITERS_H
#define LS_FILE_PARQUET_WRITERS_H

#include "file/parquet/column.h"

/* What is wrong, or may be, with the statistics of one column chunk. */
typedef struct ls_parquet_doubts {
    bool merged_bounds; /* the chunk's bounds were made wrongly from those of its pages */
    bool maximum;       /* of the chunk and of each page */
    bool some_nulls;    /* a null count above zero, likewise */
    bool no_nulls;      /* a null count of zero, likewise */
} ls_parquet_doubts;

ls_parquet_doubts ls_parquet_writer_doubts(const ls_parquet_column *column);

/* Marks the file and its leaves. */
ls_status ls_parquet_note_writer(ls_parquet_file *file, const ls_file_options *options,
                                 ls_error *error);

#endif
