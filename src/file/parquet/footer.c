#include "file/parquet/footer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "file/parquet/chunk.h"
#include "file/parquet/parquet.h"
#include "file/parquet/thrift.h"
#include "file/parquet/writers.h"

enum { MAGIC_BYTES = 4, TRAILER_BYTES = 8, LARGEST_FOOTER = 512 << 20 };

#define MALFORMED(error) LS_CORRUPT(error, "the Parquet footer is malformed")
#define ENCRYPTED(error) LS_UNSUPPORTED(error, "Parquet encryption is not supported")

static ls_status fetch_footer(ls_parquet_file *file, ls_error *error) {
    ls_source *source = &file->base.source;
    if (source->size < MAGIC_BYTES + TRAILER_BYTES) {
        return LS_CORRUPT(error, "not a Parquet file: it has only %d bytes", (int)source->size);
    }
    LS_TRY(ls_source_fetch_tail(source, LS_TAIL_BYTES, error));
    ls_cursor trailer =
        ls_cursor_over(source->tail->data + source->tail_size - TRAILER_BYTES, TRAILER_BYTES);
    file->footer_size = ls_cursor_uint32(&trailer);
    if (memcmp(trailer.at, "PARE", MAGIC_BYTES) == 0) {
        return ENCRYPTED(error);
    }
    if (memcmp(trailer.at, "PAR1", MAGIC_BYTES) != 0) {
        return LS_CORRUPT(error, "not a Parquet file, or a truncated one: it does not end in PAR1");
    }
    file->data_end = source->size - TRAILER_BYTES - (int64_t)file->footer_size;
    if (file->data_end < MAGIC_BYTES) {
        return LS_CORRUPT(error, "the Parquet footer is longer than the file");
    }
    if (file->footer_size > LARGEST_FOOTER) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "the footer is over the limit of 512 MiB");
    }
    return ls_source_read(source, file->data_end, (int64_t)file->footer_size, &file->footer, 0,
                          error);
}

static ls_status parse_row_group(ls_parquet_file *file, ls_cursor *cursor, ls_row_group *rows,
                                 ls_parquet_group *group, ls_error *error) {
    const size_t count = file->schema.leaf_count;
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_LIST(1):
            if (ls_thrift_list(cursor) != count) {
                return LS_CORRUPT(error, "a row group does not have the columns of the schema");
            }
            group->chunks = LS_ARENA_NEW(&file->base.arena, uint32_t, count);
            LS_TRY_ALLOCATE(group->chunks, error);
            for (size_t i = 0; i < count; i++) {
                group->chunks[i] = (uint32_t)(cursor->at - file->footer->data);
                ls_thrift_skip_struct(cursor);
            }
            break;
        case LS_THRIFT_INTEGER(3): rows->rows = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(6): group->compressed_size = ls_cursor_zigzag(cursor); break;
        default: ls_thrift_skip(cursor, field);
        }
    }
    rows->first_row = file->base.rows;
    if (!group->chunks || rows->rows < 0 || rows->rows > INT64_MAX / 2 - file->base.rows) {
        return MALFORMED(error);
    }
    file->base.rows += rows->rows;
    return LAKESCAN_OK;
}

static ls_status parse_row_groups(ls_parquet_file *file, ls_cursor *cursor, ls_error *error) {
    ls_file *base = &file->base;
    for (size_t left = ls_thrift_list(cursor); left; left--) {
        const size_t i = base->group_count;
        base->groups = ls_arena_grow(&base->arena, base->groups, i, sizeof *base->groups);
        file->groups = ls_arena_grow(&base->arena, file->groups, i, sizeof *file->groups);
        LS_TRY_ALLOCATE(base->groups && file->groups, error);
        base->groups[i].rows = -1;
        LS_TRY(parse_row_group(file, cursor, &base->groups[i], &file->groups[i], error));
        base->group_count++;
    }
    return LAKESCAN_OK;
}

static ls_status parse_properties(ls_file *file, ls_cursor *cursor, ls_error *error) {
    for (size_t left = ls_thrift_list(cursor); left; left--) {
        ls_property property = {0};
        for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
            switch (field.key) {
            case LS_THRIFT_BINARY(1): property.key = ls_thrift_binary(cursor); break;
            case LS_THRIFT_BINARY(2): property.value = ls_thrift_binary(cursor); break;
            default: ls_thrift_skip(cursor, field);
            }
        }
        if (property.key.length > 0) {
            file->properties = ls_arena_grow(&file->arena, file->properties, file->property_count,
                                             sizeof property);
            LS_TRY_ALLOCATE(file->properties, error);
            file->properties[file->property_count++] = property;
        }
    }
    return LAKESCAN_OK;
}

static void parse_column_orders(ls_parquet_schema *schema, ls_cursor *cursor) {
    enum { TYPE_ORDER = 1, IEEE_754_TOTAL_ORDER = 2 };
    const size_t count = ls_thrift_list(cursor);
    for (size_t i = 0; i < count; i++) {
        const int order = ls_thrift_union(cursor);
        if (count == schema->leaf_count) {
            ls_parquet_leaf *leaf = &schema->leaves[i];
            leaf->type_order =
                order == TYPE_ORDER ||
                (order == IEEE_754_TOTAL_ORDER && ls_type_domain(leaf->type) == LS_DOMAIN_REAL);
            leaf->ordered &= leaf->type_order;
        }
    }
}

static ls_status parse_footer(ls_parquet_file *file, ls_error *error) {
    ls_file *base = &file->base;
    ls_cursor cursor = ls_cursor_over(file->footer->data, file->footer_size);
    ls_cursor early_groups = {0}; /* where they stand before the schema, which Thrift allows */
    bool has_groups = false;
    int64_t total_rows = 0;
    for (ls_thrift_field field = {0}; ls_thrift_next(&cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): file->version = ls_thrift_int32(&cursor); break;
        case LS_THRIFT_LIST(2):
            if (file->schema.nodes) {
                return MALFORMED(error);
            }
            LS_TRY(ls_parquet_schema_parse(&cursor, &base->arena, &base->schema, &file->schema,
                                           error));
            break;
        case LS_THRIFT_INTEGER(3): total_rows = ls_cursor_zigzag(&cursor); break;
        case LS_THRIFT_LIST(4):
            has_groups = true;
            if (file->schema.nodes) {
                LS_TRY(parse_row_groups(file, &cursor, error));
            } else {
                early_groups = cursor;
                ls_thrift_skip(&cursor, field);
            }
            break;
        case LS_THRIFT_LIST(5): LS_TRY(parse_properties(base, &cursor, error)); break;
        case LS_THRIFT_BINARY(6): file->created_by = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_LIST(7): parse_column_orders(&file->schema, &cursor); break;
        case LS_THRIFT_STRUCT(8): return ENCRYPTED(error);
        default: ls_thrift_skip(&cursor, field);
        }
    }
    if (cursor.failed || !file->schema.nodes || !has_groups) {
        return MALFORMED(error);
    }
    if (early_groups.at) {
        LS_TRY(parse_row_groups(file, &early_groups, error));
    }
    /* A count reads no chunk, so only this guards it. Some writers leave the total at 0. */
    if (total_rows != 0 && total_rows != base->rows) {
        return LS_CORRUPT(error, "the footer counts %" PRId64 " rows, but its row groups %" PRId64,
                          total_rows, base->rows);
    }
    return LAKESCAN_OK;
}

static ls_status parse(ls_file *file, ls_error *error) {
    LS_TRY(fetch_footer((ls_parquet_file *)file, error));
    return parse_footer((ls_parquet_file *)file, error);
}

static ls_footer_buffers buffers_of(const ls_file *file) {
    return (ls_footer_buffers){{((const ls_parquet_file *)file)->footer}};
}

static const ls_footer_parser PARSER = {sizeof(ls_parquet_file), parse, buffers_of};

static ls_status load(ls_parquet_file *file, const char *location, const ls_file_options *options,
                      ls_error *error) {
    ls_file *base = &file->base;
    LS_TRY(ls_file_open_source(base, location, options, error));
    LS_TRY(ls_footer_load(base, &PARSER, &file->cached, error));
    if (file->cached && file->schema.leaf_count > 0) {
        /* The options are noted in the leaves. */
        const size_t count = file->schema.leaf_count;
        ls_parquet_leaf *leaves = LS_ARENA_NEW(&base->arena, ls_parquet_leaf, count);
        LS_TRY_ALLOCATE(leaves, error);
        file->schema.leaves = memcpy(leaves, file->schema.leaves, count * sizeof *leaves);
    }
    return ls_parquet_note_writer(file, options, error);
}

ls_status ls_parquet_open(const ls_runtime *runtime, const char *location,
                          const ls_file_options *options, ls_file **file, ls_error *error) {
    ls_parquet_file *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.format = &ls_parquet_format;
    made->base.runtime = runtime;
    const ls_status status = load(made, location, options, error);
    if (status != LAKESCAN_OK) {
        ls_parquet_close(&made->base);
        return ls_file_blame(status, location, error);
    }
    *file = &made->base;
    return LAKESCAN_OK;
}

void ls_parquet_close(ls_file *file) {
    ls_footer_close(file, &PARSER, ((ls_parquet_file *)file)->cached);
}

/* As parquet-java computes it, so that both agree on the row groups of a range. */
ls_status ls_parquet_midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error) {
    const ls_parquet_file *parquet = (const ls_parquet_file *)file;
    const int64_t stated = parquet->groups[group].compressed_size;
    const size_t leaves = parquet->schema.leaf_count;
    int64_t start = 0;
    int64_t size = LS_MAX(stated, 0);
    for (size_t i = 0; i < (stated > 0 ? LS_MIN(leaves, 1) : leaves); i++) {
        ls_parquet_chunk chunk;
        LS_TRY(ls_parquet_chunk_parse(parquet, group, i, &chunk, error));
        start = i == 0 ? chunk.pages.offset : start;
        size += stated > 0 ? 0 : chunk.pages.length;
    }
    /* Inside the file, so that ranges that cover the file lose no row group. */
    *offset = LS_MIN(start + size / 2, file->source.size - 1);
    return LAKESCAN_OK;
}
