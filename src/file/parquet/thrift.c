#include "file/parquet/thrift.h"

#include "simd/inline.h"

enum { DEEPEST = 32 };

static inline size_t list_header(ls_cursor *cursor, int *type) {
    const uint8_t header = ls_cursor_byte(cursor);
    const uint64_t count = header >> 4 == 15 ? ls_cursor_varint(cursor) : header >> 4;
    *type = header & 15;
    if (count > ls_cursor_left(cursor)) {
        ls_cursor_fail(cursor);
        return 0;
    }
    return count;
}

size_t ls_thrift_list(ls_cursor *cursor) {
    int type;
    return list_header(cursor, &type);
}

static const uint8_t *past_container(const uint8_t *at, const uint8_t *end, int type, int depth);

/* Wide footers are mostly skipped, so the common types cost no call, and the cursor goes by value
 * to stay in registers. */
LS_SPECIALISED void skip_value(ls_cursor *cursor, int type, int depth) {
    if (type >= LS_THRIFT_TYPE_I16 && type <= LS_THRIFT_TYPE_I64) {
        while (ls_cursor_byte(cursor) >= 0x80) {
        }
    } else if (type == LS_THRIFT_TYPE_BINARY) {
        ls_cursor_take(cursor, ls_cursor_varint(cursor));
    } else if (type >= LS_THRIFT_TYPE_TRUE && type <= LS_THRIFT_TYPE_BYTE) {
        ls_cursor_take(cursor, 1);
    } else {
        const uint8_t *after = past_container(cursor->at, cursor->end, type, depth + 1);
        if (after) {
            cursor->at = after;
        } else {
            ls_cursor_fail(cursor);
        }
    }
}

/* NULL if it is malformed. */
static const uint8_t *past_container(const uint8_t *at, const uint8_t *end, int type, int depth) {
    ls_cursor cursor = {at, end, false};
    switch (depth > DEEPEST ? 0 : type) {
    case LS_THRIFT_TYPE_STRUCT:
        for (uint8_t header; (header = ls_cursor_byte(&cursor)) & 15;) {
            if (header >> 4 == 0) {
                ls_cursor_varint(&cursor);
            }
            if ((header & 15) > LS_THRIFT_TYPE_FALSE) {
                skip_value(&cursor, header & 15, depth);
            }
        }
        break;
    case LS_THRIFT_TYPE_LIST:
    case LS_THRIFT_TYPE_SET: {
        int element;
        for (size_t left = list_header(&cursor, &element); left && !cursor.failed; left--) {
            skip_value(&cursor, element, depth);
        }
        break;
    }
    case LS_THRIFT_TYPE_MAP: {
        uint64_t left = ls_cursor_varint(&cursor);
        const uint8_t types = left ? ls_cursor_byte(&cursor) : 0;
        for (; left && !cursor.failed; left--) {
            skip_value(&cursor, types >> 4, depth);
            skip_value(&cursor, types & 15, depth);
        }
        break;
    }
    case LS_THRIFT_TYPE_DOUBLE: ls_cursor_take(&cursor, 8); break;
    case LS_THRIFT_TYPE_UUID: ls_cursor_take(&cursor, 16); break;
    default: ls_cursor_fail(&cursor);
    }
    return cursor.failed ? NULL : cursor.at;
}

void ls_thrift_skip(ls_cursor *cursor, ls_thrift_field field) {
    if (field.key % 16 != LS_THRIFT_TYPE_TRUE) {
        skip_value(cursor, field.key % 16, 0);
    }
}

void ls_thrift_skip_struct(ls_cursor *cursor) {
    skip_value(cursor, LS_THRIFT_TYPE_STRUCT, -1);
}

int ls_thrift_union(ls_cursor *cursor) {
    ls_thrift_field field = {0};
    while (ls_thrift_next(cursor, &field)) {
        ls_thrift_skip(cursor, field);
    }
    return field.id;
}
