#include "table/delta/deletion_vector.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/format.h"
#include "base/json.h"
#include "base/location.h"
#include "table/positions.h"

enum { UUID_BYTES = 16, ENCODED_UUID_LENGTH = 20, FILE_VERSION = 1 };

typedef struct mask_state {
    ls_positions deleted;
    ls_positions only;
    bool has_only;
} mask_state;

enum { DELETED, ONLY, VECTORS };

static const char *const VECTOR_KEYS[VECTORS] = {"deletionVector", "only"};

typedef struct delta_payload {
    ls_payload base;
    const char *table;
    ls_delta_vector vectors[VECTORS];
} delta_payload;

static void write_payload(const ls_payload *base, ls_text *out) {
    const delta_payload *payload = (const delta_payload *)base;
    ls_text_add(out, "{\"table\":");
    ls_json_write_string(ls_slice_of(payload->table), out);
    for (size_t i = 0; i < VECTORS; i++) {
        if (payload->vectors[i].storage_type.data) {
            ls_text_format(out, ",\"%s\":", VECTOR_KEYS[i]);
            ls_delta_vector_write_json(&payload->vectors[i], out);
        }
    }
    ls_text_add(out, "}");
}

ls_status ls_delta_payload_create(ls_slice table, const ls_delta_vector *deleted,
                                  const ls_delta_vector *only, const ls_payload **out,
                                  ls_error *error) {
    delta_payload *made = ls_payload_create(sizeof *made, write_payload);
    LS_TRY_ALLOCATE(made, error);
    made->table = ls_payload_copy(&made->base, table).data;
    made->vectors[DELETED] = *deleted;
    made->vectors[ONLY] = only ? *only : made->vectors[ONLY];
    for (ls_delta_vector *vector = made->vectors; vector < made->vectors + VECTORS; vector++) {
        vector->storage_type = ls_payload_copy(&made->base, vector->storage_type);
        vector->path_or_inline = ls_payload_copy(&made->base, vector->path_or_inline);
    }
    return ls_payload_deliver(LAKESCAN_OK, &made->base, out, error);
}

ls_status ls_delta_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error) {
    static const char *const KEYS[] = {"s table", "o deletionVector", "o only", NULL};
    const ls_slice table = ls_json_get_string(json, "table");
    const ls_delta_vector deleted =
        ls_delta_vector_from_json(ls_json_get(json, VECTOR_KEYS[DELETED]));
    const ls_delta_vector only = ls_delta_vector_from_json(ls_json_get(json, VECTOR_KEYS[ONLY]));
    LS_TRY(ls_json_check_members(json, KEYS, error));
    if (!table.data || memchr(table.data, 0, table.length)) {
        return LS_INVALID(error, "the split's payload has no 'table'");
    }
    return ls_delta_payload_create(table, &deleted, &only, out, error);
}

/* Five characters give four bytes. Rust's z85 crate starts a short last group with a # for each
 * missing byte, as no whole group can start. */
static ls_status decode_z85(ls_slice text, ls_text *out, ls_error *error) {
    static const char ALPHABET[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    bool valid = text.length % 5 == 0;
    for (size_t at = 0; valid && at < text.length; at += 5) {
        size_t missing = 0;
        while (at + 5 == text.length && missing < 3 && text.data[at + missing] == '#') {
            missing++;
        }
        uint64_t group = 0;
        for (size_t i = missing; i < 5; i++) {
            const char *digit = memchr(ALPHABET, text.data[at + i], sizeof ALPHABET - 1);
            valid &= digit != NULL;
            group = group * 85 + (digit ? (uint64_t)(digit - ALPHABET) : 0);
        }
        valid &= group <= UINT32_MAX >> (8 * missing);
        ls_text_append(out, &(uint32_t){__builtin_bswap32((uint32_t)group << (8 * missing))},
                       4 - missing);
    }
    return valid ? ls_text_check(out, error) : LS_CORRUPT(error, "it is not valid Z85 text");
}

/* An optional folder, then an encoded UUID, stand for table/folder/deletion_vector_UUID.bin. */
static ls_status locate_by_uuid(const char *table, ls_slice text, ls_text *bytes, ls_text *location,
                                ls_error *error) {
    if (text.length < ENCODED_UUID_LENGTH || memchr(text.data, 0, text.length)) {
        return LS_CORRUPT(error, "its path is malformed");
    }
    const size_t prefix = text.length - ENCODED_UUID_LENGTH;
    LS_TRY(decode_z85((ls_slice){text.data + prefix, ENCODED_UUID_LENGTH}, bytes, error));
    if (bytes->length != UUID_BYTES) {
        return LS_CORRUPT(error, "its path is malformed");
    }
    ls_text_format(location, "%s/", table);
    ls_text_append(location, text.data, prefix);
    ls_text_add(location, prefix ? "/deletion_vector_" : "deletion_vector_");
    ls_text_add_uuid(location, ls_text_string(bytes));
    ls_text_add(location, ".bin");
    return ls_text_check(location, error);
}

/* A version byte starts the file. Each vector stands between its size and its CRC-32. */
static ls_status read_stored(const ls_source *source, const ls_delta_vector *vector,
                             ls_buffer **buffer, ls_positions *positions, ls_error *error) {
    const int64_t offset = vector->offset < 0 ? 1 : vector->offset;
    const int64_t before = offset == 1;
    LS_TRY(ls_source_read(source, offset - before, before + vector->size + 8, buffer, 0, error));
    ls_cursor bytes = ls_cursor_over((*buffer)->data, (size_t)(before + vector->size + 8));
    if (before && ls_cursor_byte(&bytes) != FILE_VERSION) {
        return LS_UNSUPPORTED(error, "its file has the unknown version %d", (*buffer)->data[0]);
    }
    return ls_positions_parse_framed(bytes, positions, error);
}

static ls_status load_from_file(const ls_runtime *runtime, const char *location,
                                const ls_delta_vector *vector, ls_positions *positions,
                                ls_error *error) {
    ls_source source;
    ls_buffer *buffer = NULL;
    LS_TRY(ls_source_open(runtime, location, &source, error));
    const ls_status status = read_stored(&source, vector, &buffer, positions, error);
    ls_buffer_release(buffer);
    ls_source_close(&source);
    return ls_file_blame(status, location, error);
}

static ls_status locate(const char *table, const ls_delta_vector *vector, ls_text *bytes,
                        ls_text *location, ls_error *error) {
    if (ls_slice_is(vector->storage_type, "u")) {
        return locate_by_uuid(table, vector->path_or_inline, bytes, location, error);
    }
    if (ls_slice_is(vector->storage_type, "p")) {
        return ls_location_resolve(table, vector->path_or_inline, location, error);
    }
    return LS_UNSUPPORTED(error, "its storage type '%.*s' is not supported",
                          LS_SLICE_SHOWN(vector->storage_type));
}

static ls_status fetch(const ls_runtime *runtime, const char *table, const ls_delta_vector *vector,
                       ls_text *bytes, ls_text *location, ls_positions *positions,
                       ls_error *error) {
    if (vector->size < 0 || vector->size > INT32_MAX || !vector->path_or_inline.data) {
        return LS_CORRUPT(error, "its descriptor is incomplete");
    }
    if (ls_slice_is(vector->storage_type, "i")) {
        LS_TRY(decode_z85(vector->path_or_inline, bytes, error));
        return ls_positions_parse(
            ls_cursor_over(bytes->data, LS_MIN(bytes->length, (size_t)vector->size)), positions,
            error);
    }
    LS_TRY(locate(table, vector, bytes, location, error));
    return load_from_file(runtime, ls_text_string(location), vector, positions, error);
}

static ls_status load(const ls_runtime *runtime, const char *table, ls_delta_vector vector,
                      ls_positions *positions, ls_error *error) {
    if (!vector.storage_type.data) {
        return LAKESCAN_OK;
    }
    ls_text bytes = {0};
    ls_text location = {0};
    ls_status status = fetch(runtime, table, &vector, &bytes, &location, positions, error);
    ls_text_free(&bytes);
    ls_text_free(&location);
    if (status == LAKESCAN_OK && positions->cardinality != (uint64_t)vector.cardinality) {
        status =
            LS_CORRUPT(error, "it holds %" PRIu64 " rows, but the log's cardinality is %" PRId64,
                       positions->cardinality, vector.cardinality);
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "its deletion vector");
    }
    return status;
}

static void apply_mask(const void *state, int64_t first_row, size_t rows, uint64_t *selection) {
    const mask_state *mask = state;
    if (mask->has_only) {
        ls_positions_keep(&mask->only, first_row, rows, selection);
    }
    ls_positions_remove(&mask->deleted, first_row, rows, selection);
}

static void free_mask(void *state) {
    mask_state *mask = state;
    ls_positions_free(&mask->deleted);
    ls_positions_free(&mask->only);
    free(mask);
}

ls_status ls_delta_open_payload(const ls_runtime *runtime, const ls_split *split, ls_row_mask *mask,
                                ls_error *error) {
    const delta_payload *payload = (const delta_payload *)split->payload;
    mask_state *state = calloc(1, sizeof *state);
    LS_TRY_ALLOCATE(state, error);
    state->has_only = payload->vectors[ONLY].storage_type.data != NULL;
    ls_status status =
        load(runtime, payload->table, payload->vectors[DELETED], &state->deleted, error);
    if (status == LAKESCAN_OK) {
        status = load(runtime, payload->table, payload->vectors[ONLY], &state->only, error);
    }
    if (status == LAKESCAN_OK) {
        *mask = (ls_row_mask){apply_mask, .free = free_mask, .state = state};
    } else {
        free_mask(state);
    }
    return status;
}

void ls_delta_prefetch_payload(const ls_runtime *runtime, const ls_split *split,
                               ls_prefetch *prefetch) {
    const delta_payload *payload = (const delta_payload *)split->payload;
    ls_error ignored;
    for (size_t i = 0; i < VECTORS; i++) {
        const ls_delta_vector vector = payload->vectors[i];
        ls_text bytes = {0};
        ls_text location = {0};
        if (vector.path_or_inline.data &&
            locate(payload->table, &vector, &bytes, &location, &ignored) == LAKESCAN_OK) {
            ls_prefetch_add(prefetch, runtime, location.data, -1, LS_NEED_ALL);
        }
        ls_text_free(&bytes);
        ls_text_free(&location);
    }
}
