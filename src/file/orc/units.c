#include "file/orc/units.h"

#include "file/orc/statistics.h"
#include "file/orc/timestamps.h"

/* A timestamp column whose statistics leave its unit open. */
typedef struct candidate {
    ls_field *field;
    ls_orc_needs needs; /* of its values so far */
} candidate;

typedef struct survey {
    ls_orc_file *file;
    candidate *candidates;
    size_t count; /* entries in `candidates` */
    ls_error *error;
} survey;

static ls_status find_candidates(survey *self, ls_field *field) {
    ls_orc_file *file = self->file;
    for (size_t i = 0; i < field->child_count; i++) {
        LS_TRY(find_candidates(self, &field->children[i]));
    }
    if (ls_type_is_timestamp(field->type) && field->type.scale == 9 &&
        !ls_orc_fits_nanoseconds(file, file->schema.nodes[field->origin].column)) {
        self->candidates =
            ls_arena_grow(&file->base.arena, self->candidates, self->count, sizeof(candidate));
        LS_TRY_ALLOCATE(self->candidates, self->error);
        self->candidates[self->count++] = (candidate){.field = field};
    }
    return LAKESCAN_OK;
}

/* What cannot be decoded fails the scans that read it, and no others. */
static ls_status unless_undecodable(ls_status status) {
    return status == LAKESCAN_CORRUPT || status == LAKESCAN_UNSUPPORTED ||
                   status == LAKESCAN_LIMIT_EXCEEDED
               ? LAKESCAN_OK
               : status;
}

/* A leaf's streams hold its values without gaps, so the nesting above it does not matter here. */
static ls_status survey_column(const ls_orc_stripe *stripe, candidate *column, ls_error *error) {
    const ls_field *const path[] = {column->field};
    const ls_leaf leaf = {path, 1, .wanted = column->field->type};
    ls_orc_values values;
    ls_status status = ls_orc_values_open(&values, stripe, &leaf, error);
    if (status == LAKESCAN_OK) {
        status = ls_orc_timestamps_survey(&values, &column->needs, error);
    }
    ls_orc_values_close(&values);
    return status;
}

static ls_status survey_stripe(survey *self, size_t group) {
    ls_orc_stripe *stripe = NULL;
    ls_status status = ls_orc_stripe_load(self->file, group, true, &stripe, self->error);
    if (status == LAKESCAN_UNSUPPORTED) {
        /* Instants can be read without the writer's zone. */
        status = ls_orc_stripe_load(self->file, group, false, &stripe, self->error);
    }
    LS_TRY(status);
    for (size_t i = 0; status == LAKESCAN_OK && i < self->count; i++) {
        status = unless_undecodable(survey_column(stripe, &self->candidates[i], self->error));
    }
    ls_orc_stripe_close(stripe);
    return status;
}

ls_status ls_orc_choose_units(ls_orc_file *file, ls_error *error) {
    survey self = {file, .error = error};
    LS_TRY(find_candidates(&self, &file->base.schema));
    for (size_t i = 0; self.count > 0 && i < file->base.group_count; i++) {
        LS_TRY(unless_undecodable(survey_stripe(&self, i)));
    }
    for (size_t i = 0; i < self.count; i++) {
        const candidate *column = &self.candidates[i];
        if (column->needs.range) {
            column->field->type.scale = 6;
        }
        if (column->needs.range && column->needs.digits) {
            column->field->refusal =
                "it has years that nanoseconds cannot hold, and digits that microseconds would cut";
        }
    }
    return LAKESCAN_OK;
}
