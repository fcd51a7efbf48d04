/* Bounds from column statistics, leaving out what their writer is known to have got wrong. */
#ifndef LS_FILE_ORC_STATISTICS_H
#define LS_FILE_ORC_STATISTICS_H

#include "file/orc/stripe.h"

/* `message` is a ColumnStatistics of `rows` rows, and the bounds of strings point into it. */
ls_bounds ls_orc_bounds(const ls_orc_stripe *stripe, const ls_field *field, ls_cursor message,
                        int64_t rows);

/* The values that are not null; 0 if the message does not say. */
uint64_t ls_orc_value_count(ls_cursor message);

/* Whether the file's statistics show that nanoseconds hold every timestamp of the column. */
bool ls_orc_fits_nanoseconds(const ls_orc_file *file, uint32_t column);

#endif
