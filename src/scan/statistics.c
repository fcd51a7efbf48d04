#include "scan/statistics.h"

#include <stdlib.h>
#include <utf8proc.h>

ls_status ls_summary_start(ls_summary *summary, const ls_query *query, ls_error *error) {
    *summary =
        (ls_summary){.columns = calloc(query->output.child_count + 1, sizeof(ls_column_summary))};
    LS_TRY_ALLOCATE(summary->columns, error);
    summary->column_count = query->output.child_count;
    return LAKESCAN_OK;
}

void ls_summary_know_nothing(ls_summary *summary) {
    summary->rows = (ls_count){0, INT64_MAX};
    for (size_t i = 0; i < summary->column_count; i++) {
        ls_column_summary *column = &summary->columns[i];
        column->nulls = summary->rows;
        column->extremes[LS_MINIMUM].state = column->extremes[LS_MAXIMUM].state = LS_UNBOUNDED;
    }
}

void ls_summary_free(ls_summary *summary) {
    for (size_t i = 0; i < summary->column_count; i++) {
        ls_text_free(&summary->columns[i].extremes[LS_MINIMUM].bytes);
        ls_text_free(&summary->columns[i].extremes[LS_MAXIMUM].bytes);
    }
    free(summary->columns);
}

bool ls_statistics_columns(const ls_query *query, ls_arena *arena, ls_filter *columns) {
    const size_t filtered = query->filter.column_count;
    const size_t count = filtered + query->output.child_count;
    ls_filter_column *all = LS_ARENA_NEW(arena, ls_filter_column, count);
    for (size_t i = 0; all && i < count; i++) {
        all[i] = i < filtered ? query->filter.columns[i]
                              : (ls_filter_column){.path = &all[i].field,
                                                   .depth = 1,
                                                   .field = &query->output.children[i - filtered]};
    }
    *columns = query->filter;
    columns->columns = all;
    columns->column_count = count;
    return all != NULL;
}

static void add_count(ls_count *sum, ls_count share) {
    if (__builtin_add_overflow(sum->most, share.most, &sum->most)) {
        sum->most = INT64_MAX;
    }
    if (__builtin_add_overflow(sum->least, share.least, &sum->least)) {
        sum->least = INT64_MAX;
    }
}

static ls_status add_extreme(ls_extreme *extreme, size_t side, ls_domain domain,
                             ls_extreme_state state, ls_value value, ls_error *error) {
    if (state == LS_UNBOUNDED) {
        extreme->state = state;
    }
    if (state == LS_NO_VALUE || extreme->state == LS_UNBOUNDED) {
        return LAKESCAN_OK;
    }
    const int beyond = extreme->state == LS_NO_VALUE
                           ? 1
                           : ls_value_compare(domain, side == LS_MAXIMUM ? value : extreme->value,
                                              side == LS_MAXIMUM ? extreme->value : value);
    if (beyond < 0 || (beyond == 0 && state == LS_BOUNDED)) {
        return LAKESCAN_OK;
    }
    extreme->state = state;
    extreme->value = value;
    if (domain == LS_DOMAIN_BYTES) {
        ls_text_clear(&extreme->bytes);
        ls_text_append(&extreme->bytes, value.bytes.data, value.bytes.length);
        extreme->value.bytes = ls_text_slice(&extreme->bytes);
    }
    return ls_text_check(&extreme->bytes, error);
}

/* `attained`: rows with both bounds are given. */
static ls_status add_bounds(ls_column_summary *column, const ls_field *field, ls_bounds bounds,
                            bool attained, ls_error *error) {
    const ls_domain domain = ls_type_domain(field->type);
    bounds = ls_bounds_trusted(&bounds, field->type);
    const bool maybe_nan = bounds.maybe_nan;
    const bool ordered = !field->collation;
    const ls_extreme_state known = attained ? LS_ATTAINED : LS_BOUNDED;
    if (!bounds.maybe_value && maybe_nan) {
        bounds.min.real = INFINITY;
        bounds.has_min = true;
    } else if (!bounds.maybe_value) {
        return LAKESCAN_OK;
    }
    LS_TRY(add_extreme(&column->extremes[LS_MINIMUM], LS_MINIMUM, domain,
                       !ordered || !bounds.has_min ? LS_UNBOUNDED
                       : maybe_nan                 ? LS_BOUNDED
                                                   : known,
                       bounds.min, error));
    return add_extreme(&column->extremes[LS_MAXIMUM], LS_MAXIMUM, domain,
                       ordered && bounds.has_max && !maybe_nan ? known : LS_UNBOUNDED, bounds.max,
                       error);
}

static ls_count count_nulls(const ls_field *field, const ls_bounds *bounds, int64_t nulls,
                            ls_count rows, bool whole) {
    if (!field->nullable || !bounds->maybe_null) {
        return (ls_count){0, 0};
    }
    if (!bounds->maybe_value && !bounds->maybe_nan) {
        return rows;
    }
    return nulls < 0 || nulls > rows.most ? (ls_count){0, rows.most}
                                          : (ls_count){whole ? nulls : 0, nulls};
}

ls_status ls_summary_add(ls_summary *summary, const ls_query *query, ls_summand rows,
                         ls_error *error) {
    const ls_file_statistics *statistics = rows.statistics;
    const int64_t most = rows.live_rows >= 0 ? rows.live_rows : statistics->rows;
    const ls_count given = {rows.every_row ? LS_MAX(rows.live_rows, 0) : 0,
                            most >= 0 ? most : INT64_MAX};
    const bool whole = given.least == statistics->rows && !rows.split->payload;
    const size_t first_slot = statistics->filter->column_count - summary->column_count;
    add_count(&summary->rows, given);
    for (size_t i = 0; given.most > 0 && i < summary->column_count; i++) {
        const ls_field *field = &query->output.children[i];
        const ls_column_detail detail = statistics->details[first_slot + i];
        ls_bounds bounds = statistics->bounds[first_slot + i];
        bool attained = whole && detail.tight;
        if (field->type.kind == LS_NULL) {
            bounds = ls_bounds_of_constant(field->type, NULL);
        } else if (ls_split_constant_bounds(rows.split, field, false, &bounds)) {
            attained = given.least > 0;
        }
        add_count(&summary->columns[i].nulls,
                  count_nulls(field, &bounds, detail.nulls, given, whole));
        LS_TRY(add_bounds(&summary->columns[i], field, bounds, attained, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_summary_add_split(ls_summary *summary, const ls_query *query, const ls_split *split,
                               ls_file_statistics *statistics, ls_error *error) {
    ls_file_statistics_clear(statistics);
    LS_TRY(ls_split_read_statistics(split, statistics, error));
    const int64_t deleted = statistics->deleted_rows;
    ls_summand rows = {split, statistics, split->rows,
                       split->every_row || query->filter.conjunct_count == 0};
    if (rows.live_rows < 0 && deleted >= 0 && deleted <= statistics->rows) {
        rows.live_rows = statistics->rows - deleted;
    }
    return ls_summary_add(summary, query, rows, error);
}

ls_status ls_summary_merge(ls_summary *summary, const ls_query *query, const ls_summary *other,
                           ls_error *error) {
    add_count(&summary->rows, other->rows);
    for (size_t i = 0; i < summary->column_count; i++) {
        const ls_domain domain = ls_type_domain(query->output.children[i].type);
        add_count(&summary->columns[i].nulls, other->columns[i].nulls);
        for (size_t side = 0; side < LS_EXTREMES; side++) {
            const ls_extreme *extreme = &other->columns[i].extremes[side];
            LS_TRY(add_extreme(&summary->columns[i].extremes[side], side, domain, extreme->state,
                               extreme->value, error));
        }
    }
    return LAKESCAN_OK;
}

void ls_summary_keep(ls_summary *summary, ls_count kept) {
    const ls_count before = summary->rows;
    if (kept.least >= before.most) {
        return;
    }
    summary->rows = (ls_count){LS_MIN(before.least, kept.least), LS_MIN(before.most, kept.most)};
    for (size_t i = 0; i < summary->column_count; i++) {
        ls_column_summary *column = &summary->columns[i];
        column->nulls = (ls_count){0, LS_MIN(column->nulls.most, kept.most)};
        for (ls_extreme *at = column->extremes; at < column->extremes + LS_EXTREMES; at++) {
            at->state = kept.most == 0             ? LS_NO_VALUE
                        : at->state == LS_ATTAINED ? LS_BOUNDED
                                                   : at->state;
        }
    }
}

/* Cuts the text where it stops being UTF-8. A maximum then needs its last character raised. */
static bool make_text(ls_text *text, size_t side) {
    enum { BEFORE_SURROGATES = 0xD7FF, AFTER_SURROGATES = 0xE000, LAST_CHARACTER = 0x10FFFF };
    const uint8_t *bytes = (const uint8_t *)text->data;
    size_t valid = 0;
    size_t raised_at = 0;
    utf8proc_int32_t raised = 0;
    utf8proc_int32_t code = 0;
    for (utf8proc_ssize_t length;
         valid < text->length &&
         (length =
              utf8proc_iterate(bytes + valid, (utf8proc_ssize_t)(text->length - valid), &code)) > 0;
         valid += (size_t)length) {
        if (code < LAST_CHARACTER) {
            raised_at = valid;
            raised = code == BEFORE_SURROGATES ? AFTER_SURROGATES : code + 1;
        }
    }
    if (valid == text->length || side == LS_MINIMUM) {
        text->length = valid;
        return true;
    }
    uint8_t character[4];
    text->length = raised_at;
    ls_text_append(text, character, (size_t)utf8proc_encode_char(raised, character));
    return raised > 0;
}

static bool make_value(ls_type type, size_t side, ls_extreme *extreme) {
    ls_value *value = &extreme->value;
    ls_text *bytes = &extreme->bytes;
    if (ls_type_domain(type) == LS_DOMAIN_INTEGER) {
        ls_int128 least;
        ls_int128 greatest;
        ls_type_range(type, &least, &greatest);
        return value->integer >= least && value->integer <= greatest;
    }
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        /* So that it holds for those who tell the two zeros apart. */
        if (value->real == 0) {
            value->real = side == LS_MINIMUM ? -0.0 : 0.0;
            extreme->state = LS_BOUNDED;
        }
        return !isnan(value->real);
    }
    const bool made = type.kind != LS_STRING || make_text(bytes, side);
    while (type.kind == LS_FIXED && bytes->length < (size_t)type.size && !bytes->failed) {
        ls_text_append(bytes, "", 1);
    }
    value->bytes = ls_text_slice(bytes);
    return made;
}

ls_status ls_summary_finish(ls_summary *summary, const ls_query *query, ls_error *error) {
    for (size_t i = 0; i < summary->column_count; i++) {
        for (size_t side = 0; side < LS_EXTREMES; side++) {
            ls_extreme *extreme = &summary->columns[i].extremes[side];
            if ((extreme->state == LS_ATTAINED || extreme->state == LS_BOUNDED) &&
                !make_value(query->output.children[i].type, side, extreme)) {
                extreme->state = LS_UNBOUNDED;
            }
            LS_TRY(ls_text_check(&extreme->bytes, error));
        }
    }
    return LAKESCAN_OK;
}
