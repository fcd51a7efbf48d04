#include "file/parquet/data_page.h"

static int bit_width_of(uint8_t greatest) {
    return greatest ? 32 - __builtin_clz(greatest) : 0;
}

/* BIT_PACKED fills bytes from the top. Repacked, it is one bit-packed run of the hybrid. */
static ls_status repack(const ls_runtime *runtime, ls_cursor *body, size_t count, size_t width,
                        ls_buffer **buffer, ls_hybrid *levels, ls_error *error) {
    const uint8_t *packed = ls_cursor_take(body, (count * width + 7) / 8);
    if (!packed) {
        return LAKESCAN_OK; /* the cursor has failed */
    }
    LS_TRY(ls_buffer_reserve(runtime->account, buffer, ls_bits_bytes(count * width), 0, error));
    uint64_t *bits = LS_BUFFER_AS(*buffer, uint64_t);
    ls_bits_fill(bits, count * width, false);
    for (size_t i = 0; i < count * width; i++) {
        if (packed[i / 8] >> (7 - i % 8) & 1) {
            ls_bits_set(bits, i / width * width + (width - 1 - i % width));
        }
    }
    *levels = ls_hybrid_over(runtime->kernels, ls_cursor_over(packed, 0), (int)width);
    levels->packed = (*buffer)->data;
    levels->left = count;
    return LAKESCAN_OK;
}

static ls_status start_levels_v1(ls_data_page *page, int32_t encoding, uint8_t greatest,
                                 ls_buffer **buffer, ls_hybrid *levels, ls_error *error) {
    const ls_runtime *runtime = page->values.runtime;
    const int width = bit_width_of(greatest);
    ls_cursor *body = &page->bytes;
    if (width == 0) {
        return LAKESCAN_OK;
    }
    if (encoding == LS_ENCODING_BIT_PACKED) {
        LS_TRY(repack(runtime, body, page->levels_left, (size_t)width, buffer, levels, error));
    } else if (encoding == LS_ENCODING_RLE) {
        *levels =
            ls_hybrid_over(runtime->kernels, ls_cursor_split(body, ls_cursor_uint32(body)), width);
    } else {
        return LS_CORRUPT(error, "a page's levels have the encoding %d", encoding);
    }
    return body->failed ? LS_CORRUPT(error, "a page's levels are longer than the page")
                        : LAKESCAN_OK;
}

ls_status ls_data_page_load(ls_data_page *page, ls_pages *pages, const ls_parquet_node *node,
                            ls_error *error) {
    const ls_page_header *header = &pages->header;
    const ls_kernels *kernels = page->values.runtime->kernels;
    ls_cursor stored;
    LS_TRY(ls_pages_load(pages, &stored, error));
    assert(header->count > 0);
    page->levels_left = (size_t)header->count;
    page->started = false;
    page->passed = 0;
    if (header->type == LS_DATA_PAGE_V2) {
        const size_t repetition_bytes = (size_t)header->repetition_bytes;
        const size_t definition_bytes = (size_t)header->definition_bytes;
        assert(repetition_bytes + definition_bytes <= (size_t)header->uncompressed_size);
        page->repetitions = ls_hybrid_over(kernels, ls_cursor_split(&stored, repetition_bytes),
                                           bit_width_of(node->repetition_level));
        page->definitions = ls_hybrid_over(kernels, ls_cursor_split(&stored, definition_bytes),
                                           bit_width_of(node->definition_level));
        page->bytes = stored;
        page->plain_size = (size_t)header->uncompressed_size - repetition_bytes - definition_bytes;
        return LAKESCAN_OK;
    }
    page->plain_size = SIZE_MAX;
    LS_TRY(
        ls_pages_decompress(pages, stored, (size_t)header->uncompressed_size, &page->bytes, error));
    LS_TRY(start_levels_v1(page, header->repetition_encoding, node->repetition_level,
                           &page->repacked[0], &page->repetitions, error));
    return start_levels_v1(page, header->definition_encoding, node->definition_level,
                           &page->repacked[1], &page->definitions, error);
}

ls_status ls_data_page_prepare_values(ls_data_page *page, ls_pages *pages, ls_error *error) {
    if (!page->started) {
        if (page->plain_size != SIZE_MAX) {
            LS_TRY(ls_pages_decompress(pages, page->bytes, page->plain_size, &page->bytes, error));
        }
        LS_TRY(ls_values_start(&page->values, pages->header.encoding, page->bytes, error));
        page->started = true;
    }
    const size_t passed = page->passed;
    page->passed = 0;
    return passed ? ls_values_skip(&page->values, passed, error) : LAKESCAN_OK;
}

void ls_data_page_free(ls_data_page *page) {
    ls_buffer_drop(&page->repacked[0]);
    ls_buffer_drop(&page->repacked[1]);
    ls_values_free(&page->values);
}
