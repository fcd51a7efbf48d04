/* One reading of a whole scan, as a source of batches. */
#ifndef LS_API_READING_H
#define LS_API_READING_H

#include "api/arrow_stream.h"

typedef enum ls_reading_mode {
    LS_READ_ROWS,
    LS_READ_ALONE, /* on the calling thread only */
    LS_READ_COUNT  /* batches without columns, from metadata where that is exact */
} ls_reading_mode;

ls_status ls_reading_start(lakescan_scan *scan, ls_reading_mode mode, ls_batches **batches,
                           ls_error *error);

#endif
