#include "catalog/hive/thrift.h"

enum {
    STOP,
    BOOLEAN = 2,
    BYTE,
    DOUBLE,
    INT16 = 6,
    INT32 = 8,
    INT64 = 10,
    STRING,
    STRUCT,
    MAP,
    SET,
    LIST
};
enum { VERSION_1 = 0x8001, CALL = 1, REPLY, EXCEPTION };
enum { SASL_BAD = 3, SASL_ERROR, DEEPEST = 32, MOST_VALUES = 8 << 20 };

static void add_number(uint32_t value, size_t bytes, ls_text *out) {
    while (bytes-- > 0) {
        ls_text_add_byte(out, (char)(value >> 8 * bytes));
    }
}

static void add_text(ls_slice value, ls_text *out) {
    add_number((uint32_t)value.length, 4, out);
    ls_text_append(out, value.data, value.length);
}

static void add_field(int16_t id, uint32_t type, ls_text *out) {
    add_number(type << 16 | (uint16_t)id, 3, out);
}

void ls_thrift_start_call(const char *method, ls_text *out) {
    ls_text_clear(out);
    add_number((uint32_t)VERSION_1 << 16 | CALL, 4, out);
    add_text(ls_slice_of(method), out);
    add_number(0, 4, out);
}

void ls_thrift_start_struct(int16_t id, ls_text *out) {
    add_field(id, STRUCT, out);
}

void ls_thrift_end(ls_text *out) {
    ls_text_add_byte(out, STOP);
}

void ls_thrift_add_string(int16_t id, ls_slice value, ls_text *out) {
    add_field(id, STRING, out);
    add_text(value, out);
}

void ls_thrift_add_int16(int16_t id, int16_t value, ls_text *out) {
    add_field(id, INT16, out);
    add_number((uint16_t)value, 2, out);
}

static void start_list(int16_t id, char type, size_t count, ls_text *out) {
    add_field(id, LIST, out);
    ls_text_add_byte(out, type);
    add_number((uint32_t)count, 4, out);
}

void ls_thrift_add_int32_list(int16_t id, int32_t value, ls_text *out) {
    start_list(id, INT32, 1, out);
    add_number((uint32_t)value, 4, out);
}

void ls_thrift_add_strings(int16_t id, const ls_json **first, size_t count, ls_text *out) {
    start_list(id, STRING, count, out);
    for (; count > 0 && *first; count--, *first = (*first)->next) {
        add_text(ls_json_string(*first), out);
    }
}

typedef struct reader {
    ls_hive_connection *connection;
    ls_arena *arena;
    ls_text text;  /* the string that is being read */
    size_t values; /* in the tree */
    ls_error *error;
} reader;

static ls_status fail_as_malformed(const reader *read) {
    return LS_FAIL(read->error, LAKESCAN_IO, "its reply is not in Thrift's binary protocol");
}

/* Memory grows only with the bytes that come. They go to `out` unless that is NULL. */
static ls_status read_bytes(reader *read, size_t length, ls_text *out) {
    for (ls_slice bytes; length > 0; length -= bytes.length) {
        LS_TRY(ls_hive_receive(read->connection, length, &bytes, read->error));
        if (out) {
            ls_text_append(out, bytes.data, bytes.length);
        }
    }
    return out ? ls_text_check(out, read->error) : LAKESCAN_OK;
}

static ls_status read_number(reader *read, size_t length, uint32_t *value) {
    *value = 0;
    for (ls_slice bytes; length > 0; length -= bytes.length) {
        LS_TRY(ls_hive_receive(read->connection, length, &bytes, read->error));
        for (size_t i = 0; i < bytes.length; i++) {
            *value = *value << 8 | (uint8_t)bytes.data[i];
        }
    }
    return LAKESCAN_OK;
}

static ls_status read_string(reader *read, ls_slice *value) {
    uint32_t length = 0;
    LS_TRY(read_number(read, 4, &length));
    ls_text_clear(&read->text);
    LS_TRY(read_bytes(read, length, value ? &read->text : NULL));
    if (value) {
        *value = (ls_slice){ls_arena_copy(read->arena, ls_text_slice(&read->text)), length};
        LS_TRY_ALLOCATE(value->data, read->error);
    }
    return LAKESCAN_OK;
}

/* The members of a value, as they are added. */
typedef struct members {
    ls_json *parent; /* NULL if the value is skipped */
    ls_json *last;
} members;

static ls_status add_member(reader *read, members *list, ls_json **member) {
    *member = NULL;
    if (!list->parent) {
        return LAKESCAN_OK;
    }
    if (++read->values > MOST_VALUES) {
        return LS_FAIL(read->error, LAKESCAN_LIMIT_EXCEEDED,
                       "its reply has more values than the limit of %d", MOST_VALUES);
    }
    *member = LS_ARENA_NEW(read->arena, ls_json, 1);
    LS_TRY_ALLOCATE(*member, read->error);
    *(list->last ? &list->last->next : &list->parent->first) = *member;
    list->last = *member;
    list->parent->count++;
    return LAKESCAN_OK;
}

static ls_status read_value(reader *read, uint32_t type, const ls_thrift_field *fields, int depth,
                            ls_json *value);

static ls_status read_struct(reader *read, const ls_thrift_field *fields, int depth, members list) {
    for (;;) {
        uint32_t type = STOP;
        uint32_t id = 0;
        LS_TRY(read_number(read, 1, &type));
        if (type == STOP) {
            return LAKESCAN_OK;
        }
        LS_TRY(read_number(read, 2, &id));
        const ls_thrift_field *field = fields;
        while (field && field->name && field->id != (int16_t)id) {
            field++;
        }
        ls_json *member = NULL;
        if (field && field->name) {
            LS_TRY(add_member(read, &list, &member));
        }
        if (member) {
            member->key = ls_slice_of(field->name);
        }
        LS_TRY(read_value(read, type, member ? field->fields : NULL, depth, member));
    }
}

static ls_status read_items(reader *read, bool map, const ls_thrift_field *fields, int depth,
                            members list) {
    uint32_t types = 0;
    uint32_t count = 0;
    LS_TRY(read_number(read, map ? 2 : 1, &types));
    LS_TRY(read_number(read, 4, &count));
    for (; count > 0; count--) {
        ls_json *item = NULL;
        LS_TRY(add_member(read, &list, &item));
        if (map) {
            LS_TRY(read_value(read, types >> 8, NULL, depth, item));
        }
        if (map && item) {
            *item = (ls_json){.key = item->text};
        }
        LS_TRY(read_value(read, types & 0xFF, fields, depth, item));
    }
    return LAKESCAN_OK;
}

/* It skips the value if `value` is NULL. Numbers are left as nulls. */
static ls_status read_value(reader *read, uint32_t type, const ls_thrift_field *fields, int depth,
                            ls_json *value) {
    static const uint8_t WIDTHS[STRING] = {
        [BOOLEAN] = 1, [BYTE] = 1, [DOUBLE] = 8, [INT16] = 2, [INT32] = 4, [INT64] = 8};
    if (type < STRING && WIDTHS[type]) {
        return read_bytes(read, WIDTHS[type], NULL);
    }
    if (type < STRING || type > LIST || ++depth > DEEPEST) {
        return fail_as_malformed(read);
    }
    if (value) {
        value->kind = type == STRING ? LS_JSON_STRING
                      : type >= SET  ? LS_JSON_ARRAY
                                     : LS_JSON_OBJECT;
    }
    const members list = {.parent = value};
    return type == STRING   ? read_string(read, value ? &value->text : NULL)
           : type == STRUCT ? read_struct(read, fields, depth, list)
                            : read_items(read, type == MAP, fields, depth, list);
}

static ls_status read_reply(reader *read, const ls_thrift_field *fields, ls_json *result,
                            bool *unknown) {
    static const ls_thrift_field FAILURE[] = {{1, .name = "message"}, {0}};
    uint32_t head = 0;
    LS_TRY(read_number(read, 4, &head));
    if (head >> 24 == SASL_BAD || head >> 24 == SASL_ERROR) {
        return LS_UNSUPPORTED(read->error, "it demands SASL, and Kerberos is not supported");
    }
    const uint32_t kind = head & 0xFF;
    if (head >> 16 != VERSION_1 || (kind != REPLY && kind != EXCEPTION)) {
        return fail_as_malformed(read);
    }
    LS_TRY(read_string(read, NULL));
    LS_TRY(read_bytes(read, 4, NULL));
    LS_TRY(read_value(read, STRUCT, kind == REPLY ? fields : FAILURE, 0, result));
    if (kind == REPLY) {
        return LAKESCAN_OK;
    }
    const ls_slice message = ls_json_get_string(result, "message");
    *unknown = ls_slice_starts_with(message, "Invalid method name");
    return LS_FAIL(read->error, *unknown ? LAKESCAN_UNSUPPORTED : LAKESCAN_IO,
                   "the call failed: %.*s", LS_SLICE_SHOWN(message));
}

ls_status ls_thrift_call(ls_hive_connection *connection, const ls_text *call,
                         const ls_thrift_field *fields, ls_arena *arena, const ls_json **result,
                         bool *unknown, ls_error *error) {
    ls_json *root = LS_ARENA_NEW(arena, ls_json, 1);
    *result = root;
    *unknown = false;
    LS_TRY_ALLOCATE(root && !call->failed, error);
    LS_TRY(ls_hive_send(connection, ls_text_slice(call), error));
    reader read = {connection, arena, .error = error};
    const ls_status status = read_reply(&read, fields, root, unknown);
    ls_text_free(&read.text);
    return status;
}
