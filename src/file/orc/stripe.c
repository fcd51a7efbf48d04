/* Streams lie back to back in the order of the stripe's footer, which gives only their lengths. */
#include "file/orc/stripe.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DIRECT, DICTIONARY, DIRECT_V2, DICTIONARY_V2 };
enum { MOST_FOOTER_MEBIBYTES = 64 };

#define MALFORMED(error) LS_CORRUPT(error, "a stripe's footer is malformed")

/* Reads the varints that are fields 1 to 3 of a message. */
static bool read_numbers(ls_cursor message, uint64_t numbers[3]) {
    numbers[0] = numbers[1] = numbers[2] = 0;
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        if (field.key % 8 == 0 && field.key / 8 - 1 < 3) {
            numbers[field.key / 8 - 1] = field.number;
        }
    }
    return !message.failed;
}

/* Takes the stream's bytes from the start of `rest`. */
static ls_status add_stream(ls_orc_stripe *stripe, ls_cursor message, ls_orc_range *rest,
                            ls_error *error) {
    enum { KIND, COLUMN, LENGTH };
    uint64_t stream[3];
    if (!read_numbers(message, stream) || stream[COLUMN] >= stripe->file->schema.column_count) {
        return MALFORMED(error);
    }
    if (stream[LENGTH] > (uint64_t)rest->length) {
        return LS_CORRUPT(error, "a stream runs past the end of its stripe");
    }
    const int64_t length = (int64_t)stream[LENGTH];
    if (stream[KIND] < LS_ORC_STREAM_KINDS) {
        ls_orc_range *range = &stripe->columns[stream[COLUMN]].streams[stream[KIND]];
        if (range->length > 0) {
            return MALFORMED(error);
        }
        *range = (ls_orc_range){rest->offset, length};
    }
    *rest = (ls_orc_range){rest->offset + length, rest->length - length};
    return LAKESCAN_OK;
}

static ls_status set_encoding(ls_orc_layout *column, ls_cursor message, ls_error *error) {
    enum { KIND, DICTIONARY_SIZE };
    uint64_t encoding[3];
    if (!read_numbers(message, encoding)) {
        return MALFORMED(error);
    }
    column->encoding = encoding[KIND];
    column->dictionary = encoding[KIND] == DICTIONARY || encoding[KIND] == DICTIONARY_V2;
    column->version_2 = encoding[KIND] == DIRECT_V2 || encoding[KIND] == DICTIONARY_V2;
    column->dictionary_size = encoding[DICTIONARY_SIZE];
    return LAKESCAN_OK;
}

static ls_status load_zone(ls_orc_stripe *stripe, ls_slice name, ls_error *error) {
    const char *text = ls_arena_copy(&stripe->arena, name);
    LS_TRY_ALLOCATE(text, error);
    const ls_status status = ls_zone_load(text, &stripe->arena, &stripe->zone, error);
    if (status != LAKESCAN_INVALID_ARGUMENT) {
        return status;
    }
    return LS_UNSUPPORTED(error, "its timestamps were written in the unknown time zone '%.*s'",
                          LS_SLICE_SHOWN(name));
}

static ls_status parse(ls_orc_stripe *stripe, ls_cursor message, ls_orc_range rest, bool needs_zone,
                       ls_error *error) {
    const size_t column_count = stripe->file->schema.column_count;
    size_t encodings = 0;
    ls_slice zone = {0};
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        if (field.key == LS_PROTOBUF_BYTES(1)) {
            LS_TRY(add_stream(stripe, field.bytes, &rest, error));
        } else if (field.key == LS_PROTOBUF_BYTES(2) && encodings < column_count) {
            LS_TRY(set_encoding(&stripe->columns[encodings++], field.bytes, error));
        } else if (field.key == LS_PROTOBUF_BYTES(3)) {
            zone = ls_protobuf_text(field);
        }
    }
    if (message.failed || (encodings < column_count && stripe->rows > 0)) {
        return MALFORMED(error);
    }
    return needs_zone && zone.length > 0 ? load_zone(stripe, zone, error) : LAKESCAN_OK;
}

static void find_statistics(ls_orc_stripe *stripe, ls_cursor message) {
    if (ls_protobuf_count(message, LS_PROTOBUF_BYTES(1)) == stripe->file->schema.column_count) {
        ls_orc_layout *column = stripe->columns;
        for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
            if (field.key == LS_PROTOBUF_BYTES(1)) {
                column++->statistics = field.bytes;
            }
        }
    }
}

static ls_status load(ls_orc_stripe *stripe, const ls_orc_stripe_place *place, bool needs_zone,
                      ls_error *error) {
    const ls_orc_file *file = stripe->file;
    stripe->columns = LS_ARENA_NEW(&stripe->arena, ls_orc_layout, file->schema.column_count);
    LS_TRY_ALLOCATE(stripe->columns, error);
    find_statistics(stripe, place->statistics);
    ls_buffer *buffer = NULL;
    ls_cursor message;
    ls_status status = ls_orc_read_message(&file->storage, place->footer, "a stripe's footer",
                                           MOST_FOOTER_MEBIBYTES, &buffer, &message, error);
    if (status == LAKESCAN_OK) {
        status = parse(stripe, message, place->streams, needs_zone, error);
    }
    ls_buffer_release(buffer);
    return status;
}

ls_status ls_orc_stripe_load(const ls_orc_file *file, size_t group, bool needs_zone,
                             ls_orc_stripe **stripe, ls_error *error) {
    ls_orc_stripe *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_orc_stripe){file, file->base.groups[group].rows, .zone = file->zone};
    const ls_status status = load(made, &file->stripes[group], needs_zone, error);
    if (status != LAKESCAN_OK) {
        ls_orc_stripe_close(made);
        return status;
    }
    *stripe = made;
    return LAKESCAN_OK;
}

ls_status ls_orc_stripe_open(const ls_file *file, size_t group, const ls_leaf *const *leaves,
                             size_t leaf_count, void **shared, ls_error *error) {
    bool needs_zone = false;
    for (size_t i = 0; i < leaf_count; i++) {
        needs_zone |= leaves[i]->path[leaves[i]->depth - 1]->type.kind == LS_TIMESTAMP;
    }
    ls_orc_stripe *stripe = NULL;
    LS_TRY(ls_orc_stripe_load((const ls_orc_file *)file, group, needs_zone, &stripe, error));
    *shared = stripe;
    return LAKESCAN_OK;
}

ls_status ls_orc_layout_check(const ls_orc_layout *layout, ls_error *error) {
    /* The encoding says nothing about the nulls, which are all that a struct has. */
    for (size_t kind = LS_ORC_DATA; kind <= LS_ORC_SECONDARY; kind++) {
        if (layout->encoding > DICTIONARY_V2 && layout->streams[kind].length > 0) {
            return LS_UNSUPPORTED(error, "column encoding %" PRIu64 " is unknown",
                                  layout->encoding);
        }
    }
    return LAKESCAN_OK;
}

void ls_orc_stripe_close(void *shared) {
    ls_arena_free(&((ls_orc_stripe *)shared)->arena);
    free(shared);
}

void ls_orc_stripe_want(const ls_file *file, size_t group, ls_wants *wants) {
    const ls_orc_range footer = ((const ls_orc_file *)file)->stripes[group].footer;
    ls_wants_add(wants, footer.offset, footer.length, false);
}
