/* The variant binary encoding of Parquet's VariantEncoding.md: taking apart the metadata and one
 * level of an object, and writing values. Where the encoding leaves a choice, the writer makes
 * Spark's: the narrowest integer, decimal, string header, field id and offset. */
#ifndef LS_COLUMN_VARIANT_ENCODING_H
#define LS_COLUMN_VARIANT_ENCODING_H

#include "base/cursor.h"
#include "column/array.h"

#define LS_MALFORMED_VARIANT(error, ...) LS_CORRUPT(error, "malformed variant: " __VA_ARGS__)

/* A value's first byte holds its basic type in the low two bits, and its header above them. */
typedef enum ls_variant_basic_type {
    LS_VARIANT_PRIMITIVE,
    LS_VARIANT_SHORT_STRING,
    LS_VARIANT_OBJECT,
    LS_VARIANT_ARRAY
} ls_variant_basic_type;

typedef enum ls_variant_primitive {
    LS_VARIANT_NULL,
    LS_VARIANT_TRUE,
    LS_VARIANT_FALSE,
    LS_VARIANT_INT8,
    LS_VARIANT_INT16,
    LS_VARIANT_INT32,
    LS_VARIANT_INT64,
    LS_VARIANT_DOUBLE,
    LS_VARIANT_DECIMAL4,
    LS_VARIANT_DECIMAL8,
    LS_VARIANT_DECIMAL16,
    LS_VARIANT_DATE,
    LS_VARIANT_TIMESTAMP,
    LS_VARIANT_TIMESTAMP_NTZ,
    LS_VARIANT_FLOAT,
    LS_VARIANT_BINARY,
    LS_VARIANT_STRING,
    LS_VARIANT_TIME,
    LS_VARIANT_TIMESTAMP_NANOS,
    LS_VARIANT_TIMESTAMP_NTZ_NANOS,
    LS_VARIANT_UUID,
    LS_VARIANT_PRIMITIVE_COUNT
} ls_variant_primitive;

/* Unsigned integers of one size. */
typedef struct ls_variant_integers {
    ls_slice bytes; /* all of them */
    size_t size;    /* of each: 1 to 4 bytes */
} ls_variant_integers;

/* 0 past the last. */
static inline uint32_t ls_variant_integer(ls_variant_integers integers, size_t index) {
    uint32_t value = 0;
    const size_t start = index * integers.size;
    for (size_t i = start + integers.size; i > start && i <= integers.bytes.length; i--) {
        value = value << 8 | (uint8_t)integers.bytes.data[i - 1];
    }
    return value;
}

typedef struct ls_variant_metadata {
    size_t count;                /* names in the dictionary */
    ls_variant_integers offsets; /* into `names`; one more than `count` */
    ls_slice names;
} ls_variant_metadata;

ls_status ls_variant_metadata_parse(ls_slice bytes, ls_variant_metadata *metadata, ls_error *error);
ls_status ls_variant_metadata_name(const ls_variant_metadata *metadata, size_t id, ls_slice *name,
                                   ls_error *error);

/* An object or an array. */
typedef struct ls_variant_container {
    size_t count;                /* fields or elements */
    ls_variant_integers ids;     /* empty in an array */
    ls_variant_integers offsets; /* into `values`; one more than `count` */
    ls_slice values;
} ls_variant_container;

/* These take what follows a value's byte `first`, and fail the cursor if it ends too early. Of a
 * string or a binary the data is what follows its length; a decimal's starts with its scale. */
ls_variant_container ls_variant_take_container(ls_cursor *cursor, uint8_t first);
ls_status ls_variant_take_scalar(ls_cursor *cursor, uint8_t first, ls_slice *data, ls_error *error);

/* Fails if `value` is anything but an object. */
ls_status ls_variant_object_parse(ls_slice value, ls_variant_container *object, ls_error *error);

/* The field's value is cut to its own length; what is nested in it is not looked at. */
ls_status ls_variant_object_field(const ls_variant_container *object, size_t index, uint32_t *id,
                                  ls_slice *value, ls_error *error);

/* A field or an element of a container that is being written. */
typedef struct ls_variant_member {
    ls_slice name; /* of a field */
    uint32_t id;   /* of that name */
    size_t start;  /* of its value in the writer's bytes */
} ls_variant_member;

/* Start from {.account = ..., .most_bytes = ...}. */
typedef struct ls_variant_writer {
    ls_account *account;
    size_t most_bytes;   /* the limit of `length`, at most INT32_MAX */
    ls_buffer *bytes;    /* the values, back to back */
    size_t length;       /* bytes so far */
    ls_buffer *members;  /* a stack of ls_variant_member: those of every open container */
    size_t member_count; /* its height */
} ls_variant_writer;

/* Where an open container began. */
typedef struct ls_variant_mark {
    size_t start;        /* in the writer's bytes */
    size_t first_member; /* in its stack */
} ls_variant_mark;

/* The primitive that a shredded column holds: for booleans, integers and decimals, any one of the
 * family. LS_VARIANT_NULL if VariantShredding.md does not list the column's type. */
ls_variant_primitive ls_variant_primitive_of(const ls_field *field);

/* Appends a value that is encoded already. */
ls_status ls_variant_write_encoded(ls_variant_writer *writer, ls_slice value, ls_error *error);

/* Appends a row, which is not null, of a plain array that holds `primitive`. */
ls_status ls_variant_write_primitive(ls_variant_writer *writer, ls_variant_primitive primitive,
                                     const ls_array *array, size_t row, ls_error *error);

/* To write a container: open it, announce each member just before writing its value, in any order
 * of names, and close it as an object or an array. */
static inline ls_variant_mark ls_variant_open(const ls_variant_writer *writer) {
    return (ls_variant_mark){writer->length, writer->member_count};
}

ls_status ls_variant_announce(ls_variant_writer *writer, ls_slice name, uint32_t id,
                              ls_error *error);
ls_status ls_variant_close(ls_variant_writer *writer, ls_variant_mark mark,
                           ls_variant_basic_type basic_type, ls_error *error);

void ls_variant_writer_free(ls_variant_writer *writer);

#endif
