#include "scan/reader.h"

#include <stdlib.h>

static ls_status choose_groups(ls_reader *reader, ls_error *error) {
    const ls_file *file = reader->file;
    const ls_split *split = reader->split;
    reader->groups = LS_ARENA_NEW(&reader->arena, size_t, file->group_count);
    LS_TRY_ALLOCATE(reader->groups, error);
    for (size_t i = 0; i < file->group_count; i++) {
        int64_t midpoint = split->start;
        if (file->groups[i].rows == 0) {
            continue;
        }
        if (split->start > 0 || split->length >= 0) {
            LS_TRY(file->format->midpoint(file, i, &midpoint, error));
        }
        if (midpoint >= split->start &&
            (split->length < 0 || midpoint - split->start < split->length)) {
            reader->groups[reader->group_count++] = i;
        }
    }
    return LAKESCAN_OK;
}

/* A file without a footer is still valid if it was cut between two blocks. Either recorded figure
 * may be stale by itself. */
static ls_status check_whole(const ls_reader *reader, ls_error *error) {
    const ls_file *file = reader->file;
    const ls_split *split = reader->split;
    if (!split->opener && file->source.size < split->size &&
        file->rows - split->deleted_rows < split->rows) {
        return LS_CORRUPT(error,
                          "it has fewer bytes and rows than the table records; is it truncated?");
    }
    return LAKESCAN_OK;
}

static ls_status open_file(ls_reader *reader, ls_error *error) {
    const ls_shape *shape = &reader->query->shape;
    const ls_split *split = reader->split;
    const ls_file_options options = {shape->rebase, .zone = reader->query->zone};
    const ls_file_format *format = NULL;
    if (split->opener) {
        LS_TRY(split->opener->open(split->opener, reader->runtime, &options, &reader->file,
                                   &reader->mask, error));
    } else {
        LS_TRY(ls_file_format_find(split->file_format, &format, error));
        LS_TRY(format->open(reader->runtime, split->path, &options, &reader->file, error));
    }
    ls_metrics_add(reader->runtime->decode_metrics, LS_FILES_OPENED, 1);
    LS_TRY(check_whole(reader, error));
    LS_TRY(choose_groups(reader, error));
    if (split->payload && reader->group_count > 0) {
        if (!shape->format || !shape->format->open_payload) {
            return LS_INVALID(error, "the split has a payload, but no table format that reads it");
        }
        LS_TRY(shape->format->open_payload(reader->runtime, split, &reader->mask, error));
    }
    LS_TRY(ls_conform(reader->query, split, reader->mask.keys, &reader->file->schema,
                      &reader->arena, &reader->conforming, error));
    /* The reference engine filters every chain by rows, so each must start at the rows. */
    for (size_t i = 0; reader->runtime->reference && i < reader->conforming.read_count; i++) {
        reader->conforming.reads[i].leaf.first_built = 0;
    }
    return LAKESCAN_OK;
}

ls_status ls_reader_open(const ls_runtime *runtime, const ls_query *query, ls_split *split,
                         ls_reader **reader, ls_error *error) {
    ls_reader *made = calloc(1, sizeof *made);
    if (!made) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    *made = (ls_reader){runtime, query, split, .references = 1};
    const ls_status status = ls_file_blame(open_file(made, error), split->path, error);
    if (status == LAKESCAN_OK) {
        *reader = made;
        return LAKESCAN_OK;
    }
    ls_reader_release(made);
    return status;
}

void ls_reader_release(ls_reader *reader) {
    if (!reader || atomic_fetch_sub(&reader->references, 1) != 1) {
        return;
    }
    if (reader->mask.free) {
        reader->mask.free(reader->mask.state);
    }
    if (reader->file) {
        reader->file->format->close(reader->file);
    }
    ls_split_free(reader->split);
    ls_arena_free(&reader->arena);
    free(reader);
}
