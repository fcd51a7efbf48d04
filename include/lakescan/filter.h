/* Filters built from typed values. Part of lakescan.h, which is the header to include.
 *
 *   const char *name = "price";
 *   lakescan_operand price = {LAKESCAN_OPERAND_COLUMN, .content.column = {&name, 1}};
 *   lakescan_operand ten = {LAKESCAN_OPERAND_INTEGER, .content.integer = 10};
 *   lakescan_filter_compare(&price, LAKESCAN_LESS, &ten, &filter, &error);
 *   lakescan_options_set_filter(options, filter);
 *   lakescan_filter_release(filter);
 *
 * A filter means what the SQL beside each function means in docs/filters.md. It belongs to no
 * table: names and types are checked when a scan takes it, with the errors that `where` gives.
 *
 * Ownership is as everywhere: release each filter that you are handed, once, whenever you like. No
 * call takes one over, or keeps a pointer to an operand, a name or an Arrow array. Filters never
 * change, and can be shared between threads. */
#ifndef LAKESCAN_FILTER_H
#define LAKESCAN_FILTER_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Operands: a column or a value ---- */

/* Each names the member of `content` that holds it. The numbers never change. */
typedef enum lakescan_operand_kind {
    LAKESCAN_OPERAND_NULL = 0,
    LAKESCAN_OPERAND_COLUMN = 1,   /* column */
    LAKESCAN_OPERAND_BOOLEAN = 2,  /* integer: 0 is false */
    LAKESCAN_OPERAND_INTEGER = 3,  /* integer */
    LAKESCAN_OPERAND_UNSIGNED = 4, /* unsigned_integer */
    LAKESCAN_OPERAND_FLOAT = 5,    /* real; NaN and infinities compare with floats only */
    LAKESCAN_OPERAND_DECIMAL = 6,  /* decimal, with `scale` from 0 to 38 */
    LAKESCAN_OPERAND_DATE = 7,     /* integer: days since 1970 */
    LAKESCAN_OPERAND_TIME = 8,     /* integer: since midnight, in the unit of `scale` */
    LAKESCAN_OPERAND_TIMESTAMP =
        9,                      /* integer: since 1970, likewise; UTC if the column has a zone */
    LAKESCAN_OPERAND_TEXT = 10, /* bytes; like 'text', it converts to the column's type */
    LAKESCAN_OPERAND_BYTES = 11 /* bytes; a uuid is its 16 */
} lakescan_operand_kind;

typedef struct lakescan_operand {
    lakescan_operand_kind kind;
    /* Digits after the point: of a decimal, or of the seconds of a time or timestamp, where 0, 3, 6
     * and 9 stand for seconds, milli-, micro- and nanoseconds. Other kinds ignore it. */
    int32_t scale;
    union {
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        struct {
            uint64_t low; /* the two halves of the unscaled value, in two's complement */
            int64_t high;
        } decimal;
        struct {
            const void *data; /* any bytes, zeros too; may be NULL if there are none */
            size_t length;
        } bytes;
        struct {
            const char *const *names; /* from the top-level column down; nothing needs quoting */
            size_t depth;
        } column;
    } content;
} lakescan_operand;

/* ---- Building ---- */

typedef struct lakescan_filter lakescan_filter;

LAKESCAN_API void lakescan_filter_release(lakescan_filter *filter);

typedef enum lakescan_comparison {
    LAKESCAN_LESS = 1,
    LAKESCAN_EQUAL = 2,
    LAKESCAN_LESS_OR_EQUAL = 3,
    LAKESCAN_GREATER = 4,
    LAKESCAN_NOT_EQUAL = 5,
    LAKESCAN_GREATER_OR_EQUAL = 6
} lakescan_comparison;

/* left < right, and so on. Either may be a column, or both. */
LAKESCAN_API lakescan_status lakescan_filter_compare(const lakescan_operand *left,
                                                     lakescan_comparison comparison,
                                                     const lakescan_operand *right,
                                                     lakescan_filter **filter,
                                                     lakescan_error *error);

/* subject BETWEEN low AND high */
LAKESCAN_API lakescan_status lakescan_filter_between(const lakescan_operand *subject,
                                                     const lakescan_operand *low,
                                                     const lakescan_operand *high,
                                                     lakescan_filter **filter,
                                                     lakescan_error *error);

/* subject IN (items). Without items it is FALSE. */
LAKESCAN_API lakescan_status lakescan_filter_in(const lakescan_operand *subject,
                                                const lakescan_operand *items, size_t count,
                                                lakescan_filter **filter, lakescan_error *error);

/* column IN (keys), for any number of keys, in any order and with repeats. A null among them is a
 * NULL in the list. The array may be of any type that an operand can hold, in any layout but
 * run-end encoding, and need not be of the column's. It is copied, and not released. */
LAKESCAN_API lakescan_status lakescan_filter_in_array(const lakescan_operand *column,
                                                      const struct ArrowSchema *type,
                                                      const struct ArrowArray *keys,
                                                      lakescan_filter **filter,
                                                      lakescan_error *error);

/* column LIKE pattern [ESCAPE escape]. `escape` is one character, or NULL for none. */
LAKESCAN_API lakescan_status lakescan_filter_like(const lakescan_operand *column,
                                                  const lakescan_operand *pattern,
                                                  const char *escape, lakescan_filter **filter,
                                                  lakescan_error *error);

typedef enum lakescan_place {
    LAKESCAN_AT_START = 1,
    LAKESCAN_AT_END = 2,
    LAKESCAN_ANYWHERE = 3
} lakescan_place;

/* The column starts with, ends with or contains `part`, text or bytes that has no wildcards. */
LAKESCAN_API lakescan_status lakescan_filter_contains(const lakescan_operand *column,
                                                      lakescan_place place,
                                                      const lakescan_operand *part,
                                                      lakescan_filter **filter,
                                                      lakescan_error *error);

/* subject IS NULL */
LAKESCAN_API lakescan_status lakescan_filter_is_null(const lakescan_operand *subject,
                                                     lakescan_filter **filter,
                                                     lakescan_error *error);

/* NOT condition, which is null where the condition is. It also makes NOT IN, IS NOT NULL etc. */
LAKESCAN_API lakescan_status lakescan_filter_not(const lakescan_filter *condition,
                                                 lakescan_filter **filter, lakescan_error *error);

/* condition IS TRUE, which is never null. IS FALSE is this of a NOT. */
LAKESCAN_API lakescan_status lakescan_filter_is_true(const lakescan_filter *condition,
                                                     lakescan_filter **filter,
                                                     lakescan_error *error);

/* The AND of no conditions is TRUE, and the OR of none is FALSE. These two, NOT and IS TRUE nest
 * fewer than 200 deep, but an AND within an AND adds no depth, nor an OR within an OR. */
LAKESCAN_API lakescan_status lakescan_filter_and(const lakescan_filter *const *conditions,
                                                 size_t count, lakescan_filter **filter,
                                                 lakescan_error *error);
LAKESCAN_API lakescan_status lakescan_filter_or(const lakescan_filter *const *conditions,
                                                size_t count, lakescan_filter **filter,
                                                lakescan_error *error);

/* From and to the text that `where` takes. Release `sql` with lakescan_free. */
LAKESCAN_API lakescan_status lakescan_filter_parse(const char *sql, lakescan_filter **filter,
                                                   lakescan_error *error);
LAKESCAN_API lakescan_status lakescan_filter_format(const lakescan_filter *filter, char **sql,
                                                    lakescan_error *error);

/* ---- Filtering a scan ---- */

/* A scan applies `filter` as it does `where`, and both if both are set. It replaces an earlier or
 * inherited filter; NULL unsets it. Splits carry it as text, so planning them fails if that passes
 * 16 MiB, or about two million keys. Streams have no such limit. */
LAKESCAN_API void lakescan_options_set_filter(lakescan_options *options,
                                              const lakescan_filter *filter);

/* Promises that the caller needs only rows that match `filter`, as a join or a top-N learns while
 * it runs. From now on all of the scan's streams, tasks and plans may leave other rows out, but
 * need not, so the caller must still apply the filter. It can name any column of the table.
 *
 * Any thread may call this, at any time and often. Ranges on one column merge, and an OR with a
 * range in it replaces an earlier one that differs only in its values. Splits do not carry these
 * filters; tighten the scan that reads them. After a failure the scan is as it was. */
LAKESCAN_API lakescan_status lakescan_scan_tighten(lakescan_scan *scan,
                                                   const lakescan_filter *filter,
                                                   lakescan_error *error);

/* The same promise for a top-N: the caller needs only the first `rows` rows in the order of the
 * setting `highest_first` or `lowest_first`, those that tie with them, and those with a null there.
 * The scan looks for a threshold, and may read that column for it. Call it before you read or
 * tighten the scan, or it does nothing. */
LAKESCAN_API lakescan_status lakescan_scan_tighten_to_top(lakescan_scan *scan, int64_t rows,
                                                          lakescan_error *error);

/* A test of the caller's own, such as a join's Bloom filter. */
typedef struct lakescan_probe {
    size_t struct_size; /* sizeof(lakescan_probe), so that later releases can add members */
    void *state;
    /* `keep` has a set bit for each of `values`, lowest bit first. Clear those of the values that
     * are not needed. Null rows are kept whatever their bit says.
     *
     * `values` is in the plain layout, with no offset, and decimals have 128 bits. It holds some
     * rows of the column, or the entries of a file's dictionary in place of all rows that use it.
     * It and `type` are lent for the call. Several threads may call at once. On failure it returns
     * a status, with which the read fails, and may write `error->message`. */
    lakescan_status (*test)(void *state, const struct ArrowSchema *type,
                            const struct ArrowArray *values, uint8_t *keep, lakescan_error *error);
    /* Optional. Called once, on any thread: when the scan and all that reads it have been released,
     * or at once if lakescan_scan_tighten_by_probe fails. */
    void (*release)(void *state);
} lakescan_probe;

/* The same promise, for the rows whose value in `column` the probe keeps. The column is not nested,
 * but may be a field of a struct. */
LAKESCAN_API lakescan_status lakescan_scan_tighten_by_probe(lakescan_scan *scan,
                                                            const lakescan_operand *column,
                                                            const lakescan_probe *probe,
                                                            lakescan_error *error);

#ifdef __cplusplus
}
#endif

#endif
