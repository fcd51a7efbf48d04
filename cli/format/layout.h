/* Sharing a terminal's width among the columns of a table. All widths are in terminal cells. */
#ifndef CLI_FORMAT_LAYOUT_H
#define CLI_FORMAT_LAYOUT_H

#include "base/error.h"

enum { CLI_COLUMN_GAP = 2 };

typedef struct cli_column_width {
    size_t name;   /* of its heading */
    size_t values; /* of its widest value so far */
    bool rigid;    /* its values mislead if they are cut, as numbers do */
    size_t given;  /* what the layout gives it */
} cli_column_width;

/* Gives every column what it needs. */
void cli_layout_unbounded(cli_column_width *columns, size_t count);

/* Fits as many of the first columns into `room` as stay readable, but at least one, and returns
 * their number. */
size_t cli_layout_fit(cli_column_width *columns, size_t count, size_t room);

#endif
