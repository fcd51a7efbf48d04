/* The arrow format: an IPC stream. Names and numbers are those of Message.fbs. The arrays' buffers
 * go to the output where they lie, without a copy. */
#include "format/arrow_schema.h"
#include "format/flatbuffer.h"
#include "format/writer.h"

/* The fields of each table; the last name counts them. */
enum { MESSAGE_VERSION, MESSAGE_HEADER_TAG, MESSAGE_HEADER, MESSAGE_BODY_LENGTH, MESSAGE_SLOTS };
enum {
    BATCH_LENGTH,
    BATCH_NODES,
    BATCH_BUFFERS,
    BATCH_COMPRESSION,
    BATCH_VARIADIC_COUNTS,
    BATCH_SLOTS
};
enum { DICTIONARY_ID, DICTIONARY_DATA, DICTIONARY_SLOTS };

enum { HEADER_SCHEMA = 1, HEADER_DICTIONARY_BATCH = 2, HEADER_RECORD_BATCH = 3 };
enum { METADATA_V5 = 4, CONTINUATION = -1, ALIGNMENT = 8, VIEW_BYTES = 16 };

/* A message starts with two pieces, its prefix and its flatbuffer. */
enum { HEAD_PIECES = 2 };

static const char zeros[ALIGNMENT];

typedef struct arrow_writer {
    bool schema_written;        /* the stream has begun */
    struct ArrowArray previous; /* the last batch, kept if it has dictionaries */
    /* The message being built: */
    ls_text flat;            /* its flatbuffer */
    ls_text nodes;           /* FieldNode structs: a length and a null count */
    ls_text buffers;         /* Buffer structs: an offset and a length */
    ls_text variadic_counts; /* an int64 for each array of views */
    ls_text pieces;          /* iovec structs: the head, then the body */
    int64_t body_length;     /* bytes in the body's pieces */
} arrow_writer;

static void add_piece(arrow_writer *writer, const void *data, int64_t length) {
    if (length > 0) {
        const struct iovec piece = {(void *)data, (size_t)length};
        ls_text_append(&writer->pieces, &piece, sizeof piece);
        writer->body_length += length;
    }
}

static void add_buffer(arrow_writer *writer, const void *data, int64_t length) {
    const int64_t buffer[] = {writer->body_length, length};
    ls_text_append(&writer->buffers, buffer, sizeof buffer);
    add_piece(writer, data, length);
    add_piece(writer, zeros, -length & (ALIGNMENT - 1));
}

/* Returns the last offset. An empty array need not have a buffer of them. */
static int64_t add_offsets(arrow_writer *writer, const struct ArrowArray *array, int64_t rows) {
    const int32_t *offsets = array->buffers[1];
    add_buffer(writer, rows ? (const void *)offsets : zeros, (rows + 1) * (int64_t)sizeof *offsets);
    return rows ? offsets[rows] : 0;
}

static void add_views(arrow_writer *writer, const struct ArrowArray *array, int64_t rows) {
    /* The data buffers lie between the views and a last buffer that holds their sizes. */
    const int64_t count = array->n_buffers - 3;
    const int64_t *sizes = array->buffers[array->n_buffers - 1];
    add_buffer(writer, array->buffers[1], rows * VIEW_BYTES);
    for (int64_t i = 0; i < count; i++) {
        add_buffer(writer, array->buffers[2 + i], sizes[i]);
    }
    ls_text_append(&writer->variadic_counts, &count, sizeof count);
}

static int64_t count_nulls(const struct ArrowArray *array, int64_t rows) {
    if (rows == array->length && array->null_count >= 0) {
        return array->null_count;
    }
    int64_t nulls = 0;
    for (int64_t row = 0; row < rows; row++) {
        nulls += !cli_array_is_valid(array, row);
    }
    return nulls;
}

/* Adds the first `rows` of an array, and what they need of its children. */
static void add_array(arrow_writer *writer, const cli_column *column,
                      const struct ArrowArray *array, int64_t rows) {
    const bool no_buffers = column->kind == CLI_NULL && !array->dictionary;
    const int64_t nulls = no_buffers ? rows : count_nulls(array, rows);
    const int64_t node[] = {rows, nulls};
    ls_text_append(&writer->nodes, node, sizeof node);
    if (no_buffers) {
        return;
    }
    const int64_t bitmap_bytes = (rows + 7) / 8;
    add_buffer(writer, array->buffers[0], nulls > 0 ? bitmap_bytes : 0);
    if (array->dictionary) {
        add_buffer(writer, array->buffers[1], rows * (int64_t)sizeof(int32_t));
    } else if (column->view) {
        add_views(writer, array, rows);
    } else if (column->kind == CLI_STRING || column->kind == CLI_BINARY) {
        add_buffer(writer, array->buffers[2], add_offsets(writer, array, rows));
    } else if (column->kind == CLI_LIST || column->kind == CLI_MAP) {
        add_array(writer, column->children, array->children[0], add_offsets(writer, array, rows));
    } else if (column->kind == CLI_STRUCT) {
        for (size_t i = 0; i < column->child_count; i++) {
            add_array(writer, &column->children[i], array->children[i], rows);
        }
    } else {
        add_buffer(writer, array->buffers[1],
                   column->kind == CLI_BOOLEAN ? bitmap_bytes : rows * column->width);
    }
}

/* Returns the position of the Message table. */
static size_t start_message(arrow_writer *writer) {
    writer->nodes.length = 0;
    writer->buffers.length = 0;
    writer->variadic_counts.length = 0;
    writer->pieces.length = 0;
    writer->body_length = 0;
    ls_text_repeat(&writer->pieces, 0, HEAD_PIECES * sizeof(struct iovec));
    return cli_flat_root(&writer->flat, MESSAGE_SLOTS);
}

/* Describes the arrays that were added, in a RecordBatch table. */
static size_t add_record_batch(arrow_writer *writer, int64_t rows) {
    const size_t pair = 2 * sizeof(int64_t);
    ls_text *flat = &writer->flat;
    const size_t table = cli_flat_table(flat, BATCH_SLOTS);
    cli_flat_set(flat, table, BATCH_LENGTH, rows);
    cli_flat_link(flat, table, BATCH_NODES,
                  cli_flat_vector(flat, ls_text_slice(&writer->nodes), pair));
    cli_flat_link(flat, table, BATCH_BUFFERS,
                  cli_flat_vector(flat, ls_text_slice(&writer->buffers), pair));
    if (writer->variadic_counts.length > 0) {
        const ls_slice counts = ls_text_slice(&writer->variadic_counts);
        cli_flat_link(flat, table, BATCH_VARIADIC_COUNTS,
                      cli_flat_vector(flat, counts, sizeof(int64_t)));
    }
    return table;
}

static lakescan_status send_message(arrow_writer *writer, cli_output *output, size_t message,
                                    int header_tag, size_t header, lakescan_error *error) {
    ls_text *flat = &writer->flat;
    cli_flat_set(flat, message, MESSAGE_VERSION, METADATA_V5);
    cli_flat_set(flat, message, MESSAGE_HEADER_TAG, header_tag);
    cli_flat_link(flat, message, MESSAGE_HEADER, header);
    cli_flat_set(flat, message, MESSAGE_BODY_LENGTH, writer->body_length);
    cli_flat_finish(flat);
    if (flat->failed || writer->nodes.failed || writer->buffers.failed ||
        writer->variadic_counts.failed || writer->pieces.failed) {
        return LS_OUT_OF_MEMORY(error);
    }
    if (flat->length > INT32_MAX) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "the schema is too large for Arrow");
    }
    int32_t prefix[] = {CONTINUATION, (int32_t)flat->length};
    struct iovec *pieces = (struct iovec *)writer->pieces.data;
    pieces[0] = (struct iovec){prefix, sizeof prefix};
    pieces[1] = (struct iovec){flat->data, flat->length};
    return cli_output_write_pieces(output, pieces, writer->pieces.length / sizeof *pieces, error);
}

static lakescan_status send_schema_once(arrow_writer *writer, const cli_export *export,
                                        lakescan_error *error) {
    if (writer->schema_written) {
        return LAKESCAN_OK;
    }
    writer->schema_written = true;
    const size_t message = start_message(writer);
    const size_t header = cli_arrow_add_schema(&writer->flat, &export->schema);
    return send_message(writer, export->output, message, HEADER_SCHEMA, header, error);
}

/* Both arrays are alive and never change, so equal addresses mean equal contents. */
static bool same_dictionary(const struct ArrowArray *a, const struct ArrowArray *b) {
    bool same = a->length == b->length && a->n_buffers == b->n_buffers;
    for (int64_t i = 0; same && i < a->n_buffers; i++) {
        same = a->buffers[i] == b->buffers[i];
    }
    return same;
}

/* Sends a column's dictionary, which replaces the last one, unless it is the last one. */
static lakescan_status send_dictionary(arrow_writer *writer, const cli_export *export, size_t index,
                                       const struct ArrowArray *values, lakescan_error *error) {
    if (writer->previous.release &&
        same_dictionary(writer->previous.children[index]->dictionary, values)) {
        return LAKESCAN_OK;
    }
    const size_t message = start_message(writer);
    add_array(writer, &export->schema.children[index], values, values->length);
    const size_t header = cli_flat_table(&writer->flat, DICTIONARY_SLOTS);
    cli_flat_set(&writer->flat, header, DICTIONARY_ID, (int64_t)index);
    cli_flat_link(&writer->flat, header, DICTIONARY_DATA, add_record_batch(writer, values->length));
    return send_message(writer, export->output, message, HEADER_DICTIONARY_BATCH, header, error);
}

static void release_previous(arrow_writer *writer) {
    if (writer->previous.release) {
        writer->previous.release(&writer->previous);
    }
}

static lakescan_status write_batch(void *state, const cli_export *export, struct ArrowArray *batch,
                                   int64_t rows, lakescan_error *error) {
    arrow_writer *writer = state;
    const cli_column *schema = &export->schema;
    LS_TRY(send_schema_once(writer, export, error));
    bool has_dictionaries = false;
    for (size_t i = 0; i < schema->child_count; i++) {
        if (schema->children[i].dictionary) {
            has_dictionaries = true;
            LS_TRY(send_dictionary(writer, export, i, batch->children[i]->dictionary, error));
        }
    }
    const size_t message = start_message(writer);
    for (size_t i = 0; i < schema->child_count; i++) {
        add_array(writer, &schema->children[i], batch->children[i], rows);
    }
    const size_t header = add_record_batch(writer, rows);
    LS_TRY(send_message(writer, export->output, message, HEADER_RECORD_BATCH, header, error));
    if (has_dictionaries) {
        release_previous(writer);
        writer->previous = *batch;
        batch->release = NULL;
    }
    return LAKESCAN_OK;
}

static lakescan_status finish(void *state, const cli_export *export, lakescan_error *error) {
    LS_TRY(send_schema_once(state, export, error));
    int32_t end_of_stream[] = {CONTINUATION, 0};
    struct iovec piece = {end_of_stream, sizeof end_of_stream};
    return cli_output_write_pieces(export->output, &piece, 1, error);
}

static void release(void *state) {
    arrow_writer *writer = state;
    release_previous(writer);
    ls_text_free(&writer->flat);
    ls_text_free(&writer->nodes);
    ls_text_free(&writer->buffers);
    ls_text_free(&writer->variadic_counts);
    ls_text_free(&writer->pieces);
}

const cli_format cli_arrow_format = {"arrow", sizeof(arrow_writer), write_batch, finish, release};
