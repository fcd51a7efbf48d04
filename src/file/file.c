#include "file/file.h"

#include "file/avro/avro.h"
#include "file/orc/orc.h"
#include "file/parquet/parquet.h"

static const ls_file_format *const FORMATS[] = {&ls_parquet_format, &ls_avro_format,
                                                &ls_orc_format};

static const ls_file_format *format_by_name(const char *name) {
    for (size_t i = 0; i < LS_COUNT(FORMATS); i++) {
        if (strcmp(FORMATS[i]->name, name) == 0) {
            return FORMATS[i];
        }
    }
    return NULL;
}

ls_status ls_file_format_find(const char *name, const ls_file_format **format, ls_error *error) {
    *format = format_by_name(name);
    return *format ? LAKESCAN_OK
                   : LS_UNSUPPORTED(error, "this build does not read the file format '%s'", name);
}

ls_need ls_file_format_need(const char *name) {
    const ls_file_format *format = format_by_name(name);
    return format && format->footerless ? LS_NEED_ALL : LS_NEED_END;
}

const ls_file_format *ls_file_format_by_extension(const char *location) {
    const char *dot = strrchr(location, '.');
    return dot ? format_by_name(dot + 1) : NULL;
}

ls_status ls_file_format_by_magic(const ls_source *source, const ls_file_format **format,
                                  ls_error *error) {
    enum { LONGEST_MAGIC = 4 };
    const int64_t length = LS_MIN(source->size, LONGEST_MAGIC);
    ls_buffer *start = NULL;
    const ls_status status = ls_source_read(source, 0, length, &start, 0, error);
    *format = NULL;
    for (size_t i = 0; status == LAKESCAN_OK && i < LS_COUNT(FORMATS); i++) {
        if (ls_slice_starts_with((ls_slice){(const char *)start->data, (size_t)length},
                                 FORMATS[i]->magic)) {
            *format = FORMATS[i];
        }
    }
    ls_buffer_release(start);
    return ls_file_blame(status, source->location, error);
}

/* The extension only says what to try first. Each format checks its own magic in bytes that it
 * reads anyway, which spares a remote file with a footer the request for its start. */
ls_status ls_file_open(const ls_runtime *runtime, const char *location,
                       const ls_file_options *options, ls_file **file, ls_error *error) {
    const ls_file_format *named = ls_file_format_by_extension(location);
    if (named) {
        const ls_status status = named->open(runtime, location, options, file, error);
        if (status != LAKESCAN_CORRUPT) {
            return status;
        }
    } else {
        ls_error_set(error, LAKESCAN_CORRUPT, "%s is not a Parquet, ORC or Avro file", location);
    }
    const ls_error refusal = *error;
    const ls_file_format *format = NULL;
    ls_source source; /* stays open, so that the format shares its first request */
    LS_TRY(ls_source_open(runtime, location, &source, error));
    ls_status status = ls_file_format_by_magic(&source, &format, error);
    if (status == LAKESCAN_OK && format && format != named) {
        status = format->open(runtime, location, options, file, error);
    } else if (status == LAKESCAN_OK) {
        *error = refusal;
        status = LAKESCAN_CORRUPT;
    }
    ls_source_close(&source);
    return status;
}

ls_status ls_file_open_source(ls_file *file, const char *location, const ls_file_options *options,
                              ls_error *error) {
    const char *kept = ls_arena_copy(&file->arena, ls_slice_of(location));
    LS_TRY_ALLOCATE(kept, error);
    return ls_source_open_range(file->runtime, kept, options->byte_range, &file->source, error);
}

const ls_slice *ls_file_property(const ls_file *file, const char *key) {
    for (size_t i = 0; i < file->property_count; i++) {
        if (ls_slice_is(file->properties[i].key, key)) {
            return &file->properties[i].value;
        }
    }
    return NULL;
}

static bool copy_field(const ls_field *from, ls_arena *arena, ls_field *to) {
    *to = *from;
    to->name = ls_arena_copy(arena, ls_slice_of(from->name));
    if (from->extension == LS_EXTENSION_VARIANT) {
        return to->name && ls_field_make_variant(to, arena);
    }
    bool copied = to->name && ls_field_allocate_children(to, from->child_count, arena);
    for (size_t i = 0; copied && i < from->child_count; i++) {
        copied = copy_field(&from->children[i], arena, &to->children[i]);
    }
    return copied;
}

bool ls_file_table_schema(const ls_file *file, ls_arena *arena, ls_field *schema) {
    const bool copied = copy_field(&file->schema, arena, schema);
    if (copied) {
        ls_schema_number(schema);
    }
    return copied;
}

ls_status ls_file_blame(ls_status status, const char *location, ls_error *error) {
    if (status != LAKESCAN_OK && status != LAKESCAN_CANCELLED &&
        !strstr(error->message, location)) {
        ls_error_prefix(error, "%s", location);
    }
    return status;
}
