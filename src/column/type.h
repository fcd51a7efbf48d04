/* Types and schemas. A schema is a struct field whose children are the columns. Fields live in
 * an arena and do not change once they are built. */
#ifndef LS_COLUMN_TYPE_H
#define LS_COLUMN_TYPE_H

#include "base/arena.h"

enum {
    LS_MOST_NESTING = 100,
    LS_MOST_DECIMAL_DIGITS = 38,
    LS_LONGEST_FIXED = 16 << 20,
    LS_LONGEST_CHAR = 1 << 16,
    LS_NO_FIELD_ID = INT32_MIN
};

typedef enum ls_kind {
    LS_NULL,
    LS_BOOLEAN,
    LS_INT8,
    LS_INT16,
    LS_INT32,
    LS_INT64,
    LS_UINT8,
    LS_UINT16,
    LS_UINT32,
    LS_UINT64,
    LS_FLOAT16,
    LS_FLOAT,
    LS_DOUBLE,
    LS_DECIMAL,   /* 16 bytes */
    LS_DECIMAL32, /* these two are types of arrays only, never of fields */
    LS_DECIMAL64,
    LS_DATE,         /* int32 days since 1970 */
    LS_TIME,         /* int64 since midnight */
    LS_TIMESTAMP,    /* int64 since 1970, without a zone */
    LS_TIMESTAMP_TZ, /* int64 since 1970, UTC */
    LS_STRING,
    LS_BINARY,
    LS_FIXED,  /* `size` bytes */
    LS_STRUCT, /* any number of children */
    LS_LIST,   /* one child, the element */
    LS_MAP     /* one child, a struct of key and value that is never null */
} ls_kind;

/* Small and self-contained, so it is passed and stored by value. */
typedef struct ls_type {
    ls_kind kind;
    int32_t size;  /* a decimal's precision, or a fixed's bytes */
    int32_t scale; /* digits after the point: of a decimal, or of a time's seconds (3, 6 or 9) */
} ls_type;

/* How a type's values are held in an ls_value, and so how they compare. */
typedef enum ls_domain {
    LS_DOMAIN_NONE,    /* null and nested types */
    LS_DOMAIN_INTEGER, /* booleans, integers, unscaled decimals, dates and times */
    LS_DOMAIN_REAL,    /* floats */
    LS_DOMAIN_BYTES    /* string, binary, fixed */
} ls_domain;

typedef enum ls_extension {
    LS_EXTENSION_NONE,
    LS_EXTENSION_UUID,
    LS_EXTENSION_VARIANT
} ls_extension;

typedef struct ls_field {
    const char *name;          /* as users know it */
    const char *physical_name; /* as data files know it; NULL if that is `name` */
    ls_slice aliases; /* other names, for files without field ids; each followed by a zero byte */
    const union ls_value *initial_default; /* its value in files that lack it; NULL for null */
    const char *default_sql;               /* or that value in Spark's SQL, yet to be evaluated */
    int32_t id;                            /* the field id, or LS_NO_FIELD_ID */
    ls_type type;
    ls_extension extension; /* what the type stands for */
    bool nullable;
    bool hidden;     /* a metadata column: it is read only when asked for by name */
    bool partition;  /* the table is partitioned by it */
    bool expendable; /* it reads as null from a file that holds it in a type that does not suit */
    bool as_stored;  /* it is read in whatever type the file holds it in */
    bool unbounded;  /* a table's statistics of it cannot be trusted to prune */
    bool dictionary; /* a top-level string or binary that a scan found stored as a dictionary */
    const char *collation;     /* of a string that does not compare by bytes, else NULL */
    int32_t char_length;       /* of a CHAR(n), a string that is padded to n characters; else 0 */
    const char *refusal;       /* why it cannot be read, else NULL */
    int32_t origin;            /* its place in the schema that it came from; see ls_schema_number */
    size_t child_count;        /* entries in `children` */
    struct ls_field *children; /* of a nested type */
} ls_field;

static inline bool ls_type_is_nested(ls_type type) {
    return type.kind >= LS_STRUCT;
}

static inline bool ls_type_is_integer(ls_type type) {
    return type.kind >= LS_INT8 && type.kind <= LS_UINT64;
}

static inline bool ls_type_is_narrow_decimal(ls_type type) {
    return type.kind == LS_DECIMAL32 || type.kind == LS_DECIMAL64;
}

static inline bool ls_type_is_decimal(ls_type type) {
    return type.kind == LS_DECIMAL || ls_type_is_narrow_decimal(type);
}

static inline bool ls_type_is_timestamp(ls_type type) {
    return type.kind == LS_TIMESTAMP || type.kind == LS_TIMESTAMP_TZ;
}

/* Whether values are offsets into a run of bytes. */
static inline bool ls_type_is_variable(ls_type type) {
    return type.kind == LS_STRING || type.kind == LS_BINARY;
}

static inline bool ls_type_equal(ls_type a, ls_type b) {
    return a.kind == b.kind && a.size == b.size && a.scale == b.scale;
}

ls_domain ls_type_domain(ls_type type);

/* Bytes in a value; 0 for null, booleans, strings, binaries and nested types. */
size_t ls_type_width(ls_type type);

/* "int64", "decimal(10,2)", "timestamptz(6)", "struct": for messages and serialized splits. */
typedef struct ls_type_name {
    char text[32];
} ls_type_name;

ls_type_name ls_type_to_name(ls_type type);
bool ls_type_from_name(ls_slice name, ls_type *type);

/* A nullable field without id or children. */
static inline ls_field ls_field_of(const char *name, ls_type type) {
    return (ls_field){.name = name, .id = LS_NO_FIELD_ID, .type = type, .nullable = true};
}

static inline const char *ls_field_physical_name(const ls_field *field) {
    return field->physical_name ? field->physical_name : field->name;
}

/* Gives the field `count` zeroed children. False when memory is out. */
bool ls_field_allocate_children(ls_field *field, size_t count, ls_arena *arena);

/* Makes the field a map whose key and value are yet to be described. */
bool ls_field_make_map(ls_field *field, ls_arena *arena);

/* Makes the field an unshredded variant. */
bool ls_field_make_variant(ls_field *field, ls_arena *arena);

#define LS_TOO_DEEP(error)                                                                         \
    LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "the schema is nested deeper than the limit of %d",    \
            LS_MOST_NESTING)

/* The child with exactly this name, or NULL. */
const ls_field *ls_field_child(const ls_field *field, const char *name);

/* Appends the whole type, such as "struct<a: int32, b: list<string>>". */
void ls_field_describe(const ls_field *field, ls_text *out);

/* Sets each `origin` to the field's place in a depth-first walk, the root being 0, and returns
 * the number of fields. Copies keep it, so it identifies a field across projections. */
int32_t ls_schema_number(ls_field *schema);

#endif
