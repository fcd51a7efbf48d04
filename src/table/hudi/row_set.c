#include "table/hudi/row_set.h"

#include "base/base64.h"
#include "base/int128.h"
#include "table/positions.h"

enum { MOST_POSITIONS = 1 << 28 };

ls_status ls_hudi_rows_grow(const ls_runtime *runtime, ls_hudi_rows *rows, size_t row,
                            ls_error *error) {
    const size_t used = rows->limit / 8;
    LS_TRY(ls_buffer_reserve(runtime->account, &rows->bits, ls_bits_bytes(row + 1), used, error));
    rows->limit = rows->bits->capacity / sizeof(uint64_t) * 64;
    memset(rows->bits->data + used, 0, rows->limit / 8 - used);
    return LAKESCAN_OK;
}

static uint64_t word_at(const ls_hudi_rows *rows, size_t index) {
    return index < rows->limit / 64 ? LS_BUFFER_AS(rows->bits, const uint64_t)[index] : 0;
}

void ls_hudi_rows_select(const ls_hudi_rows *rows, bool invert, size_t first_row, size_t count,
                         uint64_t *selection) {
    for (size_t i = 0; i < ls_bits_words(count); i++) {
        const size_t index = first_row / 64 + i;
        const ls_uint128 pair = (ls_uint128)word_at(rows, index + 1) << 64 | word_at(rows, index);
        const uint64_t word = (uint64_t)(pair >> first_row % 64);
        selection[i] &= invert ? ~word : word;
    }
}

static ls_status take_positions(const ls_runtime *runtime, const ls_positions *positions,
                                ls_hudi_rows *rows, ls_error *error) {
    const uint64_t last = ls_positions_last(positions);
    if (last < MOST_POSITIONS) {
        LS_TRY(ls_hudi_rows_grow(runtime, rows, last, error));
        ls_bits_fill(LS_BUFFER_AS(rows->bits, uint64_t), rows->limit, true);
        ls_positions_keep(positions, 0, rows->limit, LS_BUFFER_AS(rows->bits, uint64_t));
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_rows_parse(const ls_runtime *runtime, ls_slice base64, int64_t count,
                             ls_hudi_rows *rows, ls_error *error) {
    ls_text bytes = {0};
    ls_positions positions = {0};
    const bool decoded = ls_base64_decode(base64, &bytes);
    ls_status status = ls_text_check(&bytes, error);
    if (status == LAKESCAN_OK && decoded) {
        status = ls_positions_parse_portable(ls_cursor_over(bytes.data, bytes.length), &positions,
                                             error);
    }
    if (status == LAKESCAN_OK && count > 0 && positions.cardinality == (uint64_t)count) {
        status = take_positions(runtime, &positions, rows, error);
    }
    ls_positions_free(&positions);
    ls_text_free(&bytes);
    return status == LAKESCAN_CORRUPT ? LAKESCAN_OK : status;
}
