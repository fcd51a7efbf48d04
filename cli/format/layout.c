/* Sharing a terminal's width among the columns of a table. */
#include "format/layout.h"

/* Text that is cut shorter than the first says too little. A value wider than the second sticks
 * out of its column, so that one huge value does not pad every other row. */
enum { LEAST_READABLE = 12, MOST_PADDED = 200 };

static size_t needed(const cli_column_width *column) {
    const size_t widest = LS_MAX(column->name, column->values);
    return LS_MAX(widest, 1);
}

static size_t least(const cli_column_width *column) {
    const size_t readable = LS_MIN(needed(column), LEAST_READABLE);
    return column->rigid ? LS_MAX(readable, column->values) : readable;
}

void cli_layout_unbounded(cli_column_width *columns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        columns[i].given = LS_MIN(needed(&columns[i]), MOST_PADDED);
    }
}

size_t cli_layout_fit(cli_column_width *columns, size_t count, size_t room) {
    columns[0].given = LS_MIN(least(&columns[0]), room);
    size_t spare = room - columns[0].given;
    size_t shown = 1;
    for (; shown < count && CLI_COLUMN_GAP + least(&columns[shown]) <= spare; shown++) {
        columns[shown].given = least(&columns[shown]);
        spare -= CLI_COLUMN_GAP + columns[shown].given;
    }
    /* A cell at a time for each, so that narrow columns become whole and wide ones share. */
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < shown && spare > 0; i++) {
            if (columns[i].given < needed(&columns[i])) {
                columns[i].given++;
                spare--;
                grew = true;
            }
        }
    }
    return shown;
}
