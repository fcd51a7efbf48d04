/* Reads a file's tail backwards: postscript, footer, then the statistics of its stripes. */
#include "file/orc/footer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "file/orc/orc.h"
#include "file/orc/statistics.h"
#include "file/orc/units.h"

enum {
    MAGIC_BYTES = 3,
    MOST_FOOTER_MEBIBYTES = 256,
    USUAL_BLOCK_SIZE = 256 << 10,
    LARGEST_BLOCK_SIZE = 64 << 20
};
enum { UNKNOWN_CALENDAR, JULIAN_GREGORIAN };

#define MALFORMED(error) LS_CORRUPT(error, "the footer is malformed")
#define NOT_ORC(error) LS_CORRUPT(error, "it does not end as an ORC file does; is it truncated?")

typedef struct postscript {
    ls_orc_range footer;      /* where the footer is */
    ls_orc_range metadata;    /* where the stripes' statistics are */
    ls_protobuf_list version; /* of the format: major, then minor */
} postscript;

static ls_status choose_codec(uint64_t compression, ls_codec *codec, ls_error *error) {
    switch (compression) {
    case 0: *codec = LS_CODEC_NONE; break;
    case 1: *codec = LS_CODEC_DEFLATE; break;
    case 2: *codec = LS_CODEC_SNAPPY; break;
    case 3: return LS_UNSUPPORTED(error, "LZO compression is not supported");
    case 4: *codec = LS_CODEC_LZ4_RAW; break;
    case 5: *codec = LS_CODEC_ZSTD; break;
    case 6: *codec = LS_CODEC_BROTLI; break;
    default: return LS_UNSUPPORTED(error, "compression kind %" PRIu64 " is unknown", compression);
    }
    return LAKESCAN_OK;
}

/* Hive 0.11 wrote the magic only at the start of the file. */
static ls_status check_header(ls_orc_file *file, ls_error *error) {
    LS_TRY(ls_source_read(&file->base.source, 0, MAGIC_BYTES, &file->footer, 0, error));
    return memcmp(file->footer->data, "ORC", MAGIC_BYTES) == 0 ? LAKESCAN_OK : NOT_ORC(error);
}

static ls_status note_version(ls_orc_file *file, ls_protobuf_list version, ls_error *error) {
    uint64_t major = 0;
    uint64_t minor = 0;
    ls_protobuf_list_next(&version, &major);
    ls_protobuf_list_next(&version, &minor);
    file->decimals_as_integers = major == 1 && minor == 9999;
    if ((major == 0 && minor <= 12) || file->decimals_as_integers) {
        return LAKESCAN_OK;
    }
    return LS_UNSUPPORTED(error, "ORC file version %" PRIu64 ".%" PRIu64 " is not supported", major,
                          minor);
}

static ls_status read_postscript(ls_orc_file *file, postscript *tail, ls_error *error) {
    ls_source *source = &file->base.source;
    if (source->size <= MAGIC_BYTES) {
        return LS_CORRUPT(error, "it is too short to be an ORC file");
    }
    LS_TRY(ls_source_fetch_tail(source, LS_TAIL_BYTES, error));
    const uint8_t *last = source->tail->data + source->tail_size - 1;
    if (*last == 0 || *last >= source->tail_size) {
        return NOT_ORC(error);
    }
    ls_cursor message = ls_cursor_over(last - *last, *last);
    tail->version = (ls_protobuf_list){message, .number = 4};
    uint64_t footer = 0;
    uint64_t metadata = 0;
    uint64_t compression = 0;
    uint64_t block_size = USUAL_BLOCK_SIZE;
    bool has_magic = false;
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        switch (field.key) {
        case LS_PROTOBUF_VARINT(1): footer = field.number; break;
        case LS_PROTOBUF_VARINT(2): compression = field.number; break;
        case LS_PROTOBUF_VARINT(3): block_size = field.number; break;
        case LS_PROTOBUF_VARINT(5): metadata = field.number; break;
        case LS_PROTOBUF_VARINT(6): file->writer_version = field.number; break;
        case LS_PROTOBUF_BYTES(8000):
            has_magic = ls_slice_is(ls_protobuf_text(field), "ORC");
            break;
        default: break;
        }
    }
    const uint64_t before = (uint64_t)source->size - 1 - *last;
    if (message.failed || footer == 0 || footer > before || metadata > before - footer) {
        return NOT_ORC(error);
    }
    if (!has_magic) {
        LS_TRY(check_header(file, error));
    }
    tail->footer = (ls_orc_range){(int64_t)(before - footer), (int64_t)footer};
    tail->metadata = (ls_orc_range){(int64_t)(before - footer - metadata), (int64_t)metadata};
    file->storage = (ls_orc_storage){source, .block_size = LS_MIN(block_size, LARGEST_BLOCK_SIZE)};
    return choose_codec(compression, &file->storage.codec, error);
}

static ls_status add_stripe(ls_orc_file *file, ls_cursor message, ls_error *error) {
    enum { OFFSET = 1, INDEX_LENGTH, DATA_LENGTH, FOOTER_LENGTH, ROWS };
    ls_file *base = &file->base;
    uint64_t values[ROWS + 1] = {0};
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        if (field.key <= LS_PROTOBUF_VARINT(ROWS) && field.key % 8 == 0) {
            values[field.key / 8] = field.number;
        }
    }
    if (message.failed || values[ROWS] > (uint64_t)(INT64_MAX / 2 - base->rows)) {
        return MALFORMED(error);
    }
    const ls_uint128 streams = (ls_uint128)values[INDEX_LENGTH] + values[DATA_LENGTH];
    if (streams + values[OFFSET] + values[FOOTER_LENGTH] > (ls_uint128)base->source.size) {
        return LS_CORRUPT(error, "stripe %zu lies outside the file", base->group_count);
    }
    const int64_t offset = (int64_t)values[OFFSET];
    const ls_orc_stripe_place *previous =
        base->group_count ? &file->stripes[base->group_count - 1] : NULL;
    if (previous && offset < previous->footer.offset + previous->footer.length) {
        return LS_CORRUPT(error, "stripe %zu overlaps the one before", base->group_count);
    }
    file->stripes[base->group_count] = (ls_orc_stripe_place){
        .streams = {offset, (int64_t)streams},
        .footer = {offset + (int64_t)streams, (int64_t)values[FOOTER_LENGTH]}};
    base->groups[base->group_count++] = (ls_row_group){base->rows, (int64_t)values[ROWS]};
    base->rows += (int64_t)values[ROWS];
    return LAKESCAN_OK;
}

static void add_property(ls_file *base, ls_cursor message) {
    ls_property *property = &base->properties[base->property_count++];
    *property = (ls_property){ls_slice_of(""), ls_slice_of("")};
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        if (field.key == LS_PROTOBUF_BYTES(1)) {
            property->key = ls_protobuf_text(field);
        } else if (field.key == LS_PROTOBUF_BYTES(2)) {
            property->value = ls_protobuf_text(field);
        }
    }
}

static ls_status allocate_lists(ls_orc_file *file, ls_cursor footer, ls_error *error) {
    enum { MOST_PROPERTIES = 1000000 };
    ls_file *base = &file->base;
    const size_t stripes = ls_protobuf_count(footer, LS_PROTOBUF_BYTES(3));
    const size_t properties = ls_protobuf_count(footer, LS_PROTOBUF_BYTES(5));
    /* A footer is compressed, so its own size does not bound these. */
    if (stripes > (size_t)base->source.size / 4) {
        return MALFORMED(error);
    }
    if (properties > MOST_PROPERTIES) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "the footer has more than the limit of %d properties", MOST_PROPERTIES);
    }
    file->stripes = LS_ARENA_NEW(&base->arena, ls_orc_stripe_place, stripes);
    base->groups = LS_ARENA_NEW(&base->arena, ls_row_group, stripes);
    base->properties = LS_ARENA_NEW(&base->arena, ls_property, properties);
    LS_TRY_ALLOCATE(file->stripes && base->groups && base->properties, error);
    return LAKESCAN_OK;
}

static ls_status find_statistics(ls_orc_file *file, ls_cursor footer, ls_error *error) {
    const size_t count = file->schema.column_count;
    file->statistics = LS_ARENA_NEW(&file->base.arena, ls_cursor, count);
    LS_TRY_ALLOCATE(file->statistics, error);
    if (ls_protobuf_count(footer, LS_PROTOBUF_BYTES(7)) == count) {
        ls_cursor *column = file->statistics;
        for (ls_protobuf_field field; ls_protobuf_next(&footer, &field);) {
            if (field.key == LS_PROTOBUF_BYTES(7)) {
                *column++ = field.bytes;
            }
        }
    }
    return LAKESCAN_OK;
}

/* ORC's own readers go by the stripes, so writers get away with a wrong total. But where the
 * statistics bear the total out, it is a stripe's count that is damaged. */
static ls_status check_rows(const ls_orc_file *file, uint64_t total, ls_error *error) {
    const ls_file *base = &file->base;
    if (total != 0 && total != (uint64_t)base->rows &&
        total == ls_orc_value_count(file->statistics[0])) {
        return LS_CORRUPT(error, "the footer counts %" PRIu64 " rows, but its stripes %" PRId64,
                          total, base->rows);
    }
    return LAKESCAN_OK;
}

static ls_status parse_footer(ls_orc_file *file, ls_cursor footer, ls_error *error) {
    ls_file *base = &file->base;
    ls_cursor message = footer;
    uint64_t total_rows = 0;
    uint64_t calendar = UNKNOWN_CALENDAR;
    LS_TRY(allocate_lists(file, footer, error));
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        switch (field.key) {
        case LS_PROTOBUF_BYTES(3): LS_TRY(add_stripe(file, field.bytes, error)); break;
        case LS_PROTOBUF_BYTES(5): add_property(base, field.bytes); break;
        case LS_PROTOBUF_VARINT(6): total_rows = field.number; break;
        case LS_PROTOBUF_VARINT(8): file->row_index_stride = (uint32_t)field.number; break;
        case LS_PROTOBUF_VARINT(9): file->writer = field.number; break;
        case LS_PROTOBUF_BYTES(10):
            if (ls_cursor_left(&field.bytes) > 0) {
                return LS_UNSUPPORTED(error, "ORC column encryption is not supported");
            }
            break;
        case LS_PROTOBUF_VARINT(11): calendar = field.number; break;
        default: break;
        }
    }
    if (message.failed) {
        return MALFORMED(error);
    }
    /* Java's writer counted hybrid days long before it said so. The others never did. */
    file->hybrid_calendar = calendar == JULIAN_GREGORIAN ||
                            (calendar == UNKNOWN_CALENDAR && file->writer == LS_ORC_JAVA);
    LS_TRY(ls_orc_schema_parse(footer, &base->arena, &base->schema, &file->schema, error));
    LS_TRY(find_statistics(file, footer, error));
    return check_rows(file, total_rows, error);
}

static ls_status read_statistics(ls_orc_file *file, ls_orc_range range, ls_error *error) {
    ls_cursor message;
    LS_TRY(ls_orc_read_optional(&file->storage, range, &file->metadata, &message, error));
    if (ls_protobuf_count(message, LS_PROTOBUF_BYTES(1)) == file->base.group_count) {
        ls_orc_stripe_place *stripe = file->stripes;
        for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
            if (field.key == LS_PROTOBUF_BYTES(1)) {
                stripe++->statistics = field.bytes;
            }
        }
    }
    return LAKESCAN_OK;
}

static ls_status parse(ls_file *base, ls_error *error) {
    ls_orc_file *file = (ls_orc_file *)base;
    postscript tail = {0};
    LS_TRY(read_postscript(file, &tail, error));
    ls_cursor footer;
    LS_TRY(ls_orc_read_message(&file->storage, tail.footer, "the footer", MOST_FOOTER_MEBIBYTES,
                               &file->footer, &footer, error));
    LS_TRY(parse_footer(file, footer, error));
    if (base->rows > 0) {
        LS_TRY(note_version(file, tail.version, error));
    }
    return read_statistics(file, tail.metadata, error);
}

static ls_footer_buffers buffers_of(const ls_file *base) {
    const ls_orc_file *file = (const ls_orc_file *)base;
    return (ls_footer_buffers){{file->footer, file->metadata}};
}

static const ls_footer_parser PARSER = {sizeof(ls_orc_file), parse, buffers_of};

static ls_status load(ls_orc_file *file, const char *location, const ls_file_options *options,
                      ls_error *error) {
    ls_file *base = &file->base;
    LS_TRY(ls_file_open_source(base, location, options, error));
    LS_TRY(ls_footer_load(base, &PARSER, &file->cached, error));
    file->storage.source = &base->source;
    /* Iceberg writes proleptic days, but leaves its library's default calendar in the footer. */
    file->hybrid_calendar &= options->rebase && !file->schema.from_iceberg;
    file->zone = options->zone;
    return options->bare ? ls_orc_choose_units(file, error) : LAKESCAN_OK;
}

ls_status ls_orc_open(const ls_runtime *runtime, const char *location,
                      const ls_file_options *options, ls_file **file, ls_error *error) {
    ls_orc_file *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.format = &ls_orc_format;
    made->base.runtime = runtime;
    const ls_status status = load(made, location, options, error);
    if (status != LAKESCAN_OK) {
        ls_orc_close(&made->base);
        return ls_file_blame(status, location, error);
    }
    *file = &made->base;
    return LAKESCAN_OK;
}

void ls_orc_close(ls_file *file) {
    ls_footer_close(file, &PARSER, ((ls_orc_file *)file)->cached);
}

/* As in ORC's own readers, a stripe belongs to the range that holds its first byte. */
ls_status ls_orc_midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error) {
    (void)error;
    const int64_t start = ((const ls_orc_file *)file)->stripes[group].streams.offset;
    *offset = LS_MIN(start, file->source.size - 1);
    return LAKESCAN_OK;
}
