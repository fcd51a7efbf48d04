/* The entries of one manifest. */
#include "table/iceberg/manifest.h"

#include <inttypes.h>

#include "column/cast.h"
#include "column/schema_text.h"
#include "column/value_text.h"
#include "exec/file_scan.h"

static const char SCHEMA_TEXT[] =
    "status@0:int64,snapshot_id@1:int64,sequence_number@3:int64,data_file@2{content@134:int64,"
    "file_path@100:string,file_format@101:string,partition@102{},record_count@103:int64,"
    "file_size_in_bytes@104:int64,key_metadata@131:binary,equality_ids@135:[int64],first_row_id@"
    "142:int64,"
    "referenced_data_file@143:string,content_offset@144:int64,content_size_in_bytes@145:int64,"
    "lower_bounds@125:<binary>,upper_bounds@128:<binary>,value_counts@109:<int64>,"
    "null_value_counts@110:<int64>,nan_value_counts@137:<int64>,split_offsets@132:[int64]}";

enum { STATUS, SNAPSHOT, SEQUENCE, DATA_FILE };
enum {
    CONTENT,
    PATH,
    FORMAT,
    PARTITION,
    ROWS,
    SIZE,
    KEY,
    EQUALITY_IDS,
    FIRST_ROW_ID,
    REFERENCED,
    OFFSET,
    LENGTH,
    STATISTICS,
    SPLIT_OFFSETS = STATISTICS + LS_ICEBERG_STATISTICS
};
enum { EXISTING, ADDED, DELETED };

/* Partition fields are read as stored. One that a manifest lacks keeps this, which Avro never
 * gives. */
static const ls_kind MISSING = LS_UINT8;

typedef struct reading {
    const ls_iceberg_manifest *manifest;
    ls_iceberg_visitor visit;
    void *state;            /* its first argument */
    ls_constant *partition; /* of the entry at hand */
    ls_text *scratch;       /* beside those */
    int64_t next_row_id;    /* for the next entry that has none */
    int64_t live_files;     /* so far */
    ls_slice format_name;   /* of the entry before, in the batch at hand */
    const char *format;
    bool by_name;     /* partition fields are not found by their ids */
    bool lacks_field; /* the first entry failed for want of one */
} reading;

/* Writers disagree on the stored types: a day is an int or a date, a uuid bytes or text. */
static bool convert(ls_type stored, ls_text *scratch, ls_constant *constant) {
    const ls_type wanted = constant->type;
    if (wanted.kind == LS_NULL) {
        constant->type = stored;
        return true;
    }
    if (ls_type_equal(stored, wanted)) {
        return true;
    }
    if (ls_cast_exists(stored, wanted)) {
        return ls_value_cast(stored, wanted, &constant->value);
    }
    if (wanted.kind == LS_FIXED && ls_type_domain(stored) == LS_DOMAIN_BYTES) {
        return constant->value.bytes.length == (size_t)wanted.size ||
               ls_value_parse_utf8(wanted, constant->value.bytes, scratch, &constant->value);
    }
    return ls_type_domain(stored) == ls_type_domain(wanted) &&
           ls_type_domain(stored) != LS_DOMAIN_BYTES && stored.kind != LS_DECIMAL;
}

static ls_status take_partition(reading *read, const ls_array *stored, size_t row,
                                ls_error *error) {
    const ls_iceberg_spec *spec = read->manifest->spec;
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        const ls_array *array = stored->children[i];
        ls_constant *constant = &read->partition[i];
        const bool missing = array->type.kind == MISSING;
        if (missing && !field->is_void) {
            read->lacks_field = true;
            return LS_CORRUPT(error,
                              "its partitions lack the field %.*s of partition spec %" PRId64,
                              LS_SLICE_SHOWN(field->name), spec->id);
        }
        *constant = (ls_constant){field->column ? field->column->name : NULL,
                                  ls_iceberg_transform_result(&field->transform),
                                  .is_null = ls_array_is_null(array, row) ||
                                             ls_type_is_nested(array->type)};
        if (constant->is_null) {
            continue;
        }
        constant->value = ls_array_value(array, row);
        if (!convert(array->type, &read->scratch[i], constant) ||
            (constant->type.kind == LS_STRING && !ls_slice_is_utf8(constant->value.bytes))) {
            return LS_CORRUPT(error, "a value of the partition field %.*s is a %s that is no %s",
                              LS_SLICE_SHOWN(field->name), ls_type_to_name(array->type).text,
                              ls_type_to_name(constant->type).text);
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_format(ls_slice name, const char **format, ls_error *error) {
    static const char *const FORMATS[] = {"parquet", "orc", "avro", "puffin"};
    for (size_t i = 0; i < LS_COUNT(FORMATS); i++) {
        *format = FORMATS[i];
        if (ls_slice_equal_ignoring_case(name, ls_slice_of(*format))) {
            return LAKESCAN_OK;
        }
    }
    return LS_UNSUPPORTED(error, "the file format '%.*s' is not supported", LS_SLICE_SHOWN(name));
}

static void take_statistics(ls_iceberg_entry *entry) {
    const ls_array *file = entry->batch->children[DATA_FILE];
    entry->path = ls_array_bytes_or_none(file->children[PATH], entry->row);
    entry->rows = ls_array_integer_or(file->children[ROWS], entry->row, -1);
    if (file->child_count > STATISTICS) {
        const int32_t *offsets = ls_array_offsets(file->children[SPLIT_OFFSETS]) + entry->row;
        entry->statistics = file->children + STATISTICS;
        entry->row_groups = (size_t)(offsets[1] - offsets[0]);
    }
}

ls_iceberg_entry ls_iceberg_record_statistics(const ls_iceberg_record *record) {
    ls_iceberg_entry entry = {.row = record->row, .batch = record->batch};
    take_statistics(&entry);
    return entry;
}

static ls_status take_row(reading *read, const ls_array *batch, size_t row, ls_error *error) {
    const ls_iceberg_manifest *manifest = read->manifest;
    ls_array *const *file = batch->children[DATA_FILE]->children;
    const int64_t status = ls_array_integer_or(batch->children[STATUS], row, -1);
    const int32_t *ids = ls_array_offsets(file[EQUALITY_IDS]) + row;
    if (status == DELETED) {
        return LAKESCAN_OK;
    }
    /* A carried file is older than its manifest, unless that is of version 1. */
    const int64_t inherited = status == ADDED || manifest->sequence == 0 ? manifest->sequence : -1;
    ls_iceberg_entry entry = {
        .added = status == ADDED,
        .snapshot = ls_array_integer_or(batch->children[SNAPSHOT], row, manifest->snapshot),
        .sequence = ls_array_integer_or(batch->children[SEQUENCE], row, inherited),
        .content = ls_array_integer_or(file[CONTENT], row, LS_ICEBERG_DATA),
        .size = ls_array_integer_or(file[SIZE], row, -1),
        .first_row_id =
            manifest->first_row_id < 0 ? -1 : ls_array_integer_or(file[FIRST_ROW_ID], row, -1),
        .referenced_file = ls_array_bytes_or_none(file[REFERENCED], row),
        .content_offset = ls_array_integer_or(file[OFFSET], row, -1),
        .content_size = ls_array_integer_or(file[LENGTH], row, -1),
        .partition = read->partition,
        .equality_ids =
            LS_BUFFER_AS(file[EQUALITY_IDS]->children[0]->values, const int64_t) + ids[0],
        .equality_count = (size_t)(ids[1] - ids[0]),
        .row = row,
        .batch = (ls_array *)batch};
    take_statistics(&entry);
    if ((status != ADDED && status != EXISTING) || entry.path.length == 0 || entry.content < 0 ||
        entry.content > LS_ICEBERG_EQUALITY_DELETES ||
        manifest->deletes != (entry.content != LS_ICEBERG_DATA)) {
        return LS_CORRUPT(error, "a manifest entry has no path, or the wrong status or content");
    }
    if (ls_array_bytes_or_none(file[KEY], row).length > 0) {
        return LS_UNSUPPORTED(error, "Iceberg encryption is not supported");
    }
    if (manifest->first_row_id >= 0 && entry.first_row_id < 0) {
        entry.first_row_id = read->next_row_id;
        read->next_row_id = (int64_t)((uint64_t)read->next_row_id + (uint64_t)entry.rows);
    }
    read->live_files++;
    const ls_slice format = ls_array_bytes_or_none(file[FORMAT], row);
    if (!read->format || !ls_slice_equal(format, read->format_name)) {
        LS_TRY(take_format(format, &read->format, error));
        read->format_name = format;
    }
    entry.format = read->format;
    LS_TRY(take_partition(read, file[PARTITION], row, error));
    return read->visit(read->state, &entry, error);
}

static ls_status take_batch(void *state, const ls_array *batch, ls_error *error) {
    ((reading *)state)->format = NULL;
    for (size_t row = 0; row < batch->length; row++) {
        LS_TRY(take_row(state, batch, row, error));
    }
    return LAKESCAN_OK;
}

/* Avro's names have only letters, digits and underscores, so writers escape the rest. */
static void add_avro_name(ls_slice name, ls_text *out) {
    for (size_t i = 0; i < name.length; i++) {
        const uint8_t c = (uint8_t)name.data[i];
        const bool digit = c >= '0' && c <= '9';
        if (digit || c == '_' || c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')) {
            ls_text_format(out, "%s%c", digit && i == 0 ? "_" : "", c);
        } else {
            ls_text_format(out, "_x%X", c);
        }
    }
}

static ls_status describe_partition(const reading *read, ls_arena *arena, ls_field *partition,
                                    ls_error *error) {
    const ls_iceberg_spec *spec = read->manifest->spec;
    partition->type.kind = spec->field_count > 0 ? LS_STRUCT : LS_NULL;
    partition->children = LS_ARENA_NEW(arena, ls_field, spec->field_count);
    partition->child_count = spec->field_count;
    LS_TRY_ALLOCATE(partition->children, error);
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        ls_text names = {0};
        add_avro_name(field->name, &names);
        ls_text_append(&names, "", 1);
        ls_text_append(&names, field->name.data, field->name.length);
        const size_t length = names.length + 1;
        const char *name = ls_arena_adopt(arena, &names);
        LS_TRY_ALLOCATE(name, error);
        partition->children[i] = (ls_field){name,
                                            .aliases = {name, length},
                                            .id = read->by_name ? LS_NO_FIELD_ID : field->id,
                                            .type = {.kind = MISSING},
                                            .nullable = true,
                                            .as_stored = true};
    }
    return LAKESCAN_OK;
}

static ls_status read_entries(const ls_runtime *runtime, reading *read, bool with_statistics,
                              ls_arena *arena, ls_error *error) {
    const ls_iceberg_manifest *manifest = read->manifest;
    ls_file_request request = {{.version = -1, .match = LS_MATCH_ID},
                               .location = manifest->location,
                               .file_format = "avro"};
    LS_TRY_ALLOCATE(read->partition && read->scratch &&
                        ls_schema_from_text(SCHEMA_TEXT, arena, &request.shape.schema),
                    error);
    ls_field *file = &request.shape.schema.children[DATA_FILE];
    LS_TRY(describe_partition(read, arena, &file->children[PARTITION], error));
    for (size_t i = STATISTICS; i < SPLIT_OFFSETS; i++) {
        file->children[i].children->children[0].type.kind = LS_INT32;
    }
    file->child_count = with_statistics ? file->child_count : STATISTICS;
    ls_schema_number(&request.shape.schema);
    LS_TRY(ls_file_scan_each(runtime, &request, take_batch, read, error));
    /* A manifest that was cut between two blocks is still a valid Avro file. */
    if (read->live_files < manifest->live_files) {
        return LS_CORRUPT(error,
                          "the manifest %s has %" PRId64
                          " live files, but its manifest list counts %" PRId64 "; is it truncated?",
                          manifest->location, read->live_files, manifest->live_files);
    }
    return LAKESCAN_OK;
}

static reading start_reading(const ls_iceberg_manifest *manifest, ls_iceberg_visitor visit,
                             void *state, ls_arena *arena) {
    const size_t fields = manifest->spec->field_count;
    return (reading){manifest,
                     visit,
                     state,
                     LS_ARENA_NEW(arena, ls_constant, fields),
                     LS_ARENA_NEW(arena, ls_text, fields),
                     .next_row_id = manifest->first_row_id};
}

static void end_reading(reading *read, ls_arena *arena) {
    for (size_t i = 0; read->scratch && i < read->manifest->spec->field_count; i++) {
        ls_text_free(&read->scratch[i]);
    }
    ls_arena_free(arena);
}

ls_status ls_iceberg_read_records(const ls_iceberg_manifest *manifest,
                                  const ls_iceberg_record *(*next)(void *state),
                                  ls_iceberg_visitor visit, void *state, ls_error *error) {
    ls_arena arena = {0};
    reading read = start_reading(manifest, visit, state, &arena);
    ls_status status = read.partition && read.scratch ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    for (const ls_iceberg_record *record; status == LAKESCAN_OK && (record = next(state));) {
        read.next_row_id = record->first_row_id;
        status = take_row(&read, record->batch, record->row, error);
    }
    end_reading(&read, &arena);
    return ls_file_blame(status, manifest->location, error);
}

ls_status ls_iceberg_read_manifest(const ls_runtime *runtime, const ls_iceberg_manifest *manifest,
                                   bool with_statistics, ls_iceberg_visitor visit, void *state,
                                   ls_error *error) {
    ls_arena arena = {0};
    reading read = start_reading(manifest, visit, state, &arena);
    ls_status status = read_entries(runtime, &read, with_statistics, &arena, error);
    /* Some writers number the fields of every spec from 1000. */
    if (read.lacks_field) {
        read = (reading){manifest,       visit,        state,
                         read.partition, read.scratch, manifest->first_row_id,
                         .by_name = true};
        status = read_entries(runtime, &read, with_statistics, &arena, error);
    }
    end_reading(&read, &arena);
    return status;
}
