#include "catalog/sql/database.h"

#include "os/clock.h"

enum { MOST_BYTES = 256 << 20, BYTES_PER_CELL = 32 };

ls_status ls_sql_rows_add(ls_sql_rows *rows, ls_slice cell, ls_error *error) {
    rows->bytes += cell.length + BYTES_PER_CELL;
    if (rows->bytes > MOST_BYTES) {
        return LS_FAIL(error, LAKESCAN_IO, "the database answers with more than %d MiB",
                       MOST_BYTES >> 20);
    }
    if (memchr(cell.data, 0, cell.length)) {
        return LS_CORRUPT(error, "the database has a zero byte after '%s'", cell.data);
    }
    const char **cells = ls_arena_grow(&rows->arena, rows->cells, rows->cell_count, sizeof *cells);
    const char *copy = ls_arena_copy(&rows->arena, cell);
    LS_TRY_ALLOCATE(cells && copy, error);
    rows->cells = cells;
    cells[rows->cell_count++] = copy;
    return LAKESCAN_OK;
}

void ls_sql_rows_free(ls_sql_rows *rows) {
    ls_arena_free(&rows->arena);
    *rows = (ls_sql_rows){.width = 0};
}

const char *ls_sql_rows_get(const ls_sql_rows *rows, size_t row, const char *column) {
    for (size_t i = 0; i < rows->width; i++) {
        if (ls_slice_equal_ignoring_case(ls_slice_of(rows->cells[i]), ls_slice_of(column))) {
            return rows->cells[(row + 1) * rows->width + i];
        }
    }
    return "";
}

ls_sql_deadline ls_sql_deadline_in(const ls_runtime *runtime, int64_t milliseconds) {
    return (ls_sql_deadline){runtime, ls_clock_nanoseconds() + milliseconds * 1000000};
}

ls_status ls_sql_deadline_check(const ls_sql_deadline *deadline, const char *late,
                                ls_error *error) {
    LS_TRY(ls_runtime_check(deadline->runtime, error));
    return ls_clock_nanoseconds() < deadline->end ? LAKESCAN_OK
                                                  : LS_FAIL(error, LAKESCAN_IO, "%s", late);
}
