#include "scan/payload.h"

typedef struct foreign {
    ls_payload base;
    const char *json;
} foreign;

void *ls_payload_create(size_t size, void (*write)(const ls_payload *payload, ls_text *out)) {
    ls_arena arena = {0};
    ls_payload *made = ls_arena_allocate(&arena, 1, size);
    if (made) {
        *made = (ls_payload){1, write, .arena = arena};
    }
    return made;
}

const ls_payload *ls_payload_retain(const ls_payload *payload) {
    if (payload) {
        ((ls_payload *)payload)->references++;
    }
    return payload;
}

void ls_payload_release(const ls_payload *payload) {
    if (payload && atomic_fetch_sub(&((ls_payload *)payload)->references, 1) == 1) {
        ls_arena arena = payload->arena;
        ls_file_block_release(payload->shared);
        ls_arena_free(&arena);
    }
}

void *ls_payload_allocate(ls_payload *payload, size_t count, size_t size) {
    void *room = ls_arena_allocate(&payload->arena, count, size);
    payload->failed |= !room;
    return room;
}

ls_slice ls_payload_copy(ls_payload *payload, ls_slice slice) {
    char *copy = slice.data ? ls_payload_allocate(payload, slice.length + 1, 1) : NULL;
    return copy ? (ls_slice){memcpy(copy, slice.data, slice.length), slice.length} : (ls_slice){0};
}

ls_status ls_payload_deliver(ls_status status, ls_payload *payload, const ls_payload **out,
                             ls_error *error) {
    if (payload->failed || status != LAKESCAN_OK) {
        status = payload->failed ? LS_OUT_OF_MEMORY(error) : status;
        ls_payload_release(payload);
        return status;
    }
    ls_payload_release(*out);
    *out = payload;
    return LAKESCAN_OK;
}

static void write_foreign(const ls_payload *payload, ls_text *out) {
    ls_text_add(out, ((const foreign *)payload)->json);
}

ls_status ls_payload_parse_foreign(const ls_json *json, const ls_payload **out, ls_error *error) {
    foreign *made = ls_payload_create(sizeof *made, write_foreign);
    ls_text text = {0};
    LS_TRY_ALLOCATE(made, error);
    ls_json_write(json, &text);
    made->json = ls_arena_adopt(&made->base.arena, &text);
    made->base.failed = !made->json;
    return ls_payload_deliver(LAKESCAN_OK, &made->base, out, error);
}
