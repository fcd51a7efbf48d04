#include "scan/dictionaries.h"

#include "scan/decoding.h"

bool ls_query_may_have_dictionaries(const ls_query *query) {
    bool found = false;
    for (size_t i = 0; query->layouts.stored_dictionaries && i < query->output.child_count; i++) {
        found |= ls_type_is_variable(query->output.children[i].type);
    }
    return found;
}

static ls_status mark_stored(const ls_reader *reader, ls_field *output, ls_error *error) {
    ls_arena arena = {0};
    ls_decoding decoding = {0};
    ls_status status = ls_decoding_start(&decoding, reader, reader->groups[0], &arena, error);
    for (size_t i = 0; status == LAKESCAN_OK && i < output->child_count; i++) {
        const ls_conformed *node = &reader->conforming.columns[i];
        if (ls_type_is_variable(output->children[i].type) && node->from == LS_FROM_FILE) {
            status = ls_decoding_open(&decoding, node->read, error);
            output->children[i].dictionary |=
                status == LAKESCAN_OK && decoding.columns[node->read]->dictionary;
        }
    }
    ls_decoding_close(&decoding, false);
    ls_arena_free(&arena);
    return status;
}

/* Takes `split`. A file that cannot be read is the scan's to report, if it ever comes to that. */
static ls_status mark_by_file(const ls_runtime *runtime, ls_query *query, ls_split *split,
                              ls_error *error) {
    ls_reader *reader = NULL;
    ls_status status = ls_reader_open(runtime, query, split, &reader, error);
    if (status == LAKESCAN_OK && reader->group_count > 0) {
        status = mark_stored(reader, &query->output, error);
    }
    ls_reader_release(reader);
    return status == LAKESCAN_OUT_OF_MEMORY || status == LAKESCAN_CANCELLED ? status : LAKESCAN_OK;
}

static size_t index_in_schema(const ls_query *query, const ls_field *column) {
    size_t index = 0;
    while (query->shape.schema.children[index].origin != column->origin) {
        index++;
    }
    return index;
}

static void mark_in_schema(ls_query *query) {
    for (size_t i = 0; i < query->output.child_count; i++) {
        const ls_field *column = &query->output.children[i];
        if (column->dictionary) {
            query->shape.schema.children[index_in_schema(query, column)].dictionary = true;
        }
    }
}

ls_status ls_query_find_dictionaries(const ls_runtime *runtime, ls_query *query, ls_split *first,
                                     ls_error *error) {
    /* Deletes and logs do not change how the file is stored, so they are not loaded. */
    if (first) {
        ls_payload_release(first->payload);
        first->payload = NULL;
    }
    for (size_t i = 0; i < query->output.child_count; i++) {
        ls_field *column = &query->output.children[i];
        ls_bounds bounds;
        column->dictionary =
            ls_type_is_variable(column->type) &&
            (first ? ls_split_constant_bounds(first, column, true, &bounds) : column->partition);
    }
    if (first) {
        LS_TRY(mark_by_file(runtime, query, first, error));
    }
    mark_in_schema(query);
    return LAKESCAN_OK;
}

enum { UNKNOWN, PLAIN, DICTIONARY };

void ls_query_remember_dictionaries(const ls_query *query, ls_known_dictionary *known) {
    for (size_t i = 0; i < query->output.child_count; i++) {
        const ls_field *column = &query->output.children[i];
        if (ls_type_is_variable(column->type)) {
            known[index_in_schema(query, column)] = column->dictionary ? DICTIONARY : PLAIN;
        }
    }
}

bool ls_query_recall_dictionaries(ls_query *query, const ls_known_dictionary *known) {
    for (size_t i = 0; i < query->output.child_count; i++) {
        ls_field *column = &query->output.children[i];
        const uint8_t found =
            ls_type_is_variable(column->type) ? known[index_in_schema(query, column)] : PLAIN;
        if (found == UNKNOWN) {
            return false;
        }
        column->dictionary = found == DICTIONARY;
    }
    mark_in_schema(query);
    return true;
}
