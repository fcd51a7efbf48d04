#include "table/hudi/records.h"

#include "base/hash_table.h"
#include "column/decoded.h"
#include "table/hudi/deletes.h"

/* The columns that are read, in this order; then come the commit time if it is tested, the
 * keys and the ordering columns. */
enum { POSITION, IS_DELETED, OPERATION, DELETE_MARKER, MARKS_END };

typedef struct reader {
    const ls_hudi_reading *reading;
    ls_arena arena;
    ls_field schema;
    size_t *depths;          /* beside its columns: the structs above each leaf */
    const ls_array **leaves; /* likewise, of the batch at hand */
    size_t first_key;        /* the index of that column */
    size_t first_ordering;
    bool is_log;
    const ls_hudi_admission *admit; /* may be NULL */
    ls_text text;
    ls_arena orderings; /* of the records at hand, where there are several columns */
} reader;

const ls_field *ls_hudi_child(const ls_field *parent, ls_slice name) {
    const ls_field *found = NULL;
    for (size_t i = 0; parent && parent->type.kind == LS_STRUCT && i < parent->child_count; i++) {
        const ls_slice own = ls_slice_of(parent->children[i].name);
        if (ls_slice_equal(own, name) || (!found && ls_slice_equal_ignoring_case(own, name))) {
            found = &parent->children[i];
        }
    }
    return found;
}

ls_type ls_hudi_column_type(const ls_field *schema, const char *path) {
    for (ls_slice rest = ls_slice_of(path), name; ls_hudi_list_next(&rest, '.', &name);) {
        schema = ls_hudi_child(schema, name);
    }
    return schema && !ls_type_is_nested(schema->type) ? schema->type : (ls_type){.kind = LS_NULL};
}

/* Each column has a name of its own, as several may lie in one struct. One whose type is not known
 * is read as it is stored. */
static ls_status add_column(reader *self, const char *path, ls_type type, ls_error *error) {
    const size_t index = self->schema.child_count++;
    ls_field *field = &self->schema.children[index];
    for (ls_slice rest = ls_slice_of(path), name; ls_hudi_list_next(&rest, '.', &name);) {
        *field = ls_field_of(ls_arena_format(&self->arena, "%s (%zu)", path, index),
                             rest.length ? (ls_type){.kind = LS_STRUCT} : type);
        field->physical_name = ls_arena_copy(&self->arena, name);
        field->origin = -1; /* so that the slice's filter takes it for none of the table's */
        LS_TRY_ALLOCATE(field->name && field->physical_name, error);
        if (rest.length > 0) {
            if (++self->depths[index] == LS_MOST_NESTING) {
                return LS_TOO_DEEP(error);
            }
            LS_TRY_ALLOCATE(ls_field_allocate_children(field, 1, &self->arena), error);
            field = field->children;
        }
    }
    field->as_stored = type.kind == LS_NULL;
    field->expendable = self->is_log && index == IS_DELETED;
    return field->name ? LAKESCAN_OK : LS_CORRUPT(error, "'%s' is not a column's name", path);
}

static ls_status choose_columns(reader *self, ls_error *error) {
    const ls_hudi_reading *reading = self->reading;
    const ls_hudi_rules *rules = reading->rules;
    const ls_type text = {.kind = LS_STRING};
    const size_t most = MARKS_END + 1 + rules->keys.count + rules->ordering.count;
    self->schema = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    self->schema.children = LS_ARENA_NEW(&self->arena, ls_field, most);
    self->depths = LS_ARENA_NEW(&self->arena, size_t, most);
    self->leaves = LS_ARENA_NEW(&self->arena, const ls_array *, most);
    LS_TRY_ALLOCATE(self->schema.children && self->depths && self->leaves, error);
    self->schema.children[POSITION] = ls_field_of(LS_HUDI_POSITION, (ls_type){.kind = LS_INT64});
    self->schema.children[self->schema.child_count++].origin = -1;
    if (self->is_log) {
        LS_TRY(add_column(self, "_hoodie_is_deleted", (ls_type){.kind = LS_BOOLEAN}, error));
        LS_TRY(add_column(self, LS_HUDI_OPERATION, text, error));
        if (rules->delete_column) {
            LS_TRY(add_column(self, rules->delete_column, text, error));
        }
    }
    if (self->admit) {
        LS_TRY(add_column(self, LS_HUDI_COMMIT_TIME, text, error));
    }
    self->first_key = self->schema.child_count;
    for (size_t i = 0; reading->keys && i < rules->keys.count; i++) {
        LS_TRY(add_column(self, rules->keys.names[i], text, error));
    }
    self->first_ordering = self->schema.child_count;
    if (rules->mode == LS_HUDI_BY_COMMIT_TIME && !self->is_log) {
        return LAKESCAN_OK; /* without an ordering value, a base row loses to any log record */
    }
    for (size_t i = 0; i < rules->ordering.count; i++) {
        const char *path = rules->ordering.names[i];
        LS_TRY(add_column(self, path,
                          ls_hudi_column_type(&reading->slice->query->shape.schema, path), error));
    }
    return LAKESCAN_OK;
}

void ls_hudi_ordering_append(ls_hudi_ordering ordering, ls_text *out) {
    const uint8_t domain = (uint8_t)ordering.domain;
    ls_text_append(out, &domain, 1);
    if (ordering.domain == LS_DOMAIN_BYTES) {
        for (size_t i = 0; i < ordering.value.bytes.length; i++) {
            const char escaped[] = {ordering.value.bytes.data[i], 1};
            ls_text_append(out, escaped, escaped[0] ? 1 : 2);
        }
        ls_text_append(out, "\0\0", 2);
    } else if (ordering.domain != LS_DOMAIN_NONE) {
        ls_int128 number = ordering.value.integer;
        if (ordering.domain == LS_DOMAIN_REAL) {
            int64_t bits = 0;
            memcpy(&bits, &ordering.value.real, sizeof bits);
            number = bits < 0 ? bits ^ INT64_MAX : bits;
        }
        const ls_uint128 biased = (ls_uint128)number ^ (ls_uint128)1 << 127;
        const uint64_t halves[] = {__builtin_bswap64((uint64_t)(biased >> 64)),
                                   __builtin_bswap64((uint64_t)biased)};
        ls_text_append(out, halves, sizeof halves);
    }
}

static ls_hudi_ordering ordering_in(const ls_array *array, size_t row) {
    if (array->type.kind == LS_INT64 && array->null_count == 0) {
        return (ls_hudi_ordering){{LS_BUFFER_AS(array->values, const int64_t)[row]},
                                  LS_DOMAIN_INTEGER};
    }
    const ls_domain domain = ls_type_domain(array->type);
    return domain == LS_DOMAIN_NONE || ls_array_is_null(array, row)
               ? (ls_hudi_ordering){0}
               : (ls_hudi_ordering){ls_array_value(array, row), domain};
}

static ls_status read_ordering(reader *self, ls_hudi_record *record, size_t row, ls_error *error) {
    const size_t count = self->schema.child_count - self->first_ordering;
    const ls_array **columns = self->leaves + self->first_ordering;
    if (count == 1) {
        record->ordering = ordering_in(columns[0], row);
        /* Hudi cannot tell a delete's int 0 from its marker for no value. */
        if (record->deleted && !self->reading->rules->hudi_0 && columns[0]->type.kind == LS_INT32 &&
            record->ordering.value.integer == 0) {
            record->ordering.domain = LS_DOMAIN_NONE;
        }
    } else if (count > 1) {
        ls_text_clear(&self->text);
        for (size_t i = 0; i < count; i++) {
            ls_hudi_ordering_append(ordering_in(columns[i], row), &self->text);
        }
        const ls_slice bytes = {ls_arena_copy(&self->orderings, ls_text_slice(&self->text)),
                                self->text.length};
        LS_TRY_ALLOCATE(bytes.data, error);
        record->ordering = (ls_hudi_ordering){{.bytes = bytes}, LS_DOMAIN_BYTES};
    }
    return LAKESCAN_OK;
}

/* Without data for a null. Several columns are joined as Hudi's key generator does. */
static ls_slice key_in(reader *self, size_t row) {
    const ls_hudi_names *names = &self->reading->rules->keys;
    if (names->count == 1) {
        return ls_array_bytes_or_none(self->leaves[self->first_key], row);
    }
    ls_text_clear(&self->text);
    for (size_t i = 0; i < names->count; i++) {
        const ls_slice value = ls_array_bytes_or_none(self->leaves[self->first_key + i], row);
        ls_text_format(&self->text, "%s%s:%s", i ? "," : "", names->names[i],
                       value.length ? ""
                       : value.data ? "__empty__"
                                    : "__null__");
        ls_text_append(&self->text, value.data, value.length);
    }
    return ls_text_slice(&self->text);
}

static bool holds(const ls_array *strings, size_t row, ls_slice text) {
    return !ls_array_is_null(strings, row) && ls_slice_equal(ls_array_bytes(strings, row), text);
}

static bool is_delete(const reader *self, size_t row) {
    return self->is_log &&
           (ls_array_integer_or(self->leaves[IS_DELETED], row, false) ||
            holds(self->leaves[OPERATION], row, ls_slice_of("D")) ||
            holds(self->leaves[OPERATION], row, ls_slice_of("-U")) ||
            (self->reading->rules->delete_column &&
             holds(self->leaves[DELETE_MARKER], row, self->reading->rules->delete_marker)));
}

static ls_status read_record(reader *self, size_t row, ls_hudi_record *record, ls_error *error) {
    *record = (ls_hudi_record){.row = LS_BUFFER_AS(self->leaves[POSITION]->values, uint64_t)[row],
                               .deleted = is_delete(self, row)};
    if (record->row >> LS_HUDI_ROW_BITS) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "it has more than the limit of 2^%d rows",
                       LS_HUDI_ROW_BITS);
    }
    if (self->admit && !ls_hudi_admits(self->admit, ls_array_bytes_or_none(
                                                        self->leaves[self->first_key - 1], row))) {
        record->absent = true;
        return LAKESCAN_OK;
    }
    if (self->reading->keys) {
        const ls_slice key = key_in(self, row);
        if (!key.data) {
            return LS_CORRUPT(error, "a record has no key in %s",
                              self->reading->rules->keys.names[0]);
        }
        record->key = ls_fingerprint(key, 0);
    }
    return read_ordering(self, record, row, error);
}

/* Hudi compares keys as Java's strings, in which it has replaced what is not UTF-8. */
static ls_status check_keys(const reader *self, ls_error *error) {
    const ls_runtime *runtime = self->reading->slice->runtime;
    for (size_t i = self->first_key; runtime->unchecked_strings && i < self->first_ordering; i++) {
        const ls_array *keys = self->leaves[i];
        if (keys->null_count < keys->length &&
            !ls_array_is_utf8(runtime, keys->dictionary ? keys->dictionary : keys)) {
            return LS_UNSUPPORTED(error, "a record key to merge by is not valid UTF-8");
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_batch(void *state, const ls_array *batch, ls_error *error) {
    reader *self = state;
    ls_hudi_record records[LS_HUDI_RECORDS_AT_ONCE];
    for (size_t i = 0; i < batch->child_count; i++) {
        self->leaves[i] = batch->children[i];
        for (size_t depth = 0; depth < self->depths[i]; depth++) {
            self->leaves[i] = self->leaves[i]->children[0];
        }
    }
    LS_TRY(check_keys(self, error));
    for (size_t first = 0; first < batch->length; first += LS_COUNT(records)) {
        const size_t count = LS_MIN(batch->length - first, LS_COUNT(records));
        ls_arena_reset(&self->orderings);
        for (size_t i = 0; i < count; i++) {
            LS_TRY(read_record(self, first + i, &records[i], error));
        }
        LS_TRY(ls_text_check(&self->text, error));
        LS_TRY(self->reading->visit(self->reading->state, records, count, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_records_read(const ls_hudi_reading *reading, const ls_hudi_block *source,
                               ls_error *error) {
    if (source->type == LS_HUDI_DELETE_BLOCK) {
        return ls_hudi_deletes_read(reading, source, error);
    }
    reader self = {reading, .is_log = source->type != LS_HUDI_BASE_FILE,
                   .admit = ls_hudi_admission_of(reading->slice, source)};
    ls_status status = choose_columns(&self, error);
    if (status == LAKESCAN_OK) {
        const ls_hudi_scan scan = {source, reading->rows, self.schema, NULL, reading->filter};
        status = ls_hudi_slice_scan(reading->slice, &scan, take_batch, &self, error);
    }
    ls_text_free(&self.text);
    ls_arena_free(&self.orderings);
    ls_arena_free(&self.arena);
    return status;
}
