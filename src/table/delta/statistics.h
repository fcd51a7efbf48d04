/* A file's statistics as bounds for a filter's columns. Writers cut and round them, so each bound
 * is widened until it is safe; one that cannot be understood says nothing. */
#ifndef LS_TABLE_DELTA_STATISTICS_H
#define LS_TABLE_DELTA_STATISTICS_H

#include "scan/statistics.h"
#include "table/delta/action.h"
#include "table/delta/schema.h"

/* Whether statistics can say anything about the column. */
static inline bool ls_delta_has_statistics(const ls_filter_column *column) {
    return !column->field->partition && !column->field->hidden &&
           ls_type_domain(column->field->type) != LS_DOMAIN_NONE;
}

/* The columns to read of a checkpoint's stats_parsed: the filter's, or without one the output's. */
bool ls_delta_stats_parsed_columns(const ls_runtime *runtime, const ls_query *query,
                                   ls_arena *arena, ls_filter *columns);

/* Fills in the struct to ask of a checkpoint's stats_parsed for the filter's columns. False when
 * memory is out. */
bool ls_delta_stats_parsed_field(const ls_filter *filter, ls_arena *arena, ls_field *field);

/* Takes a row of that struct. `parsed` has room for the filter's columns, and borrows strings. */
void ls_delta_stats_parsed_take(const ls_filter *filter, const ls_array *array, size_t row,
                                ls_delta_parsed *parsed);

/* Whether it was read for each of the columns. */
bool ls_delta_stats_parsed_has(const ls_delta_parsed *parsed, const ls_filter *columns);

/* Sets the rows, and replaces what is known of each slot that ls_delta_has_statistics. Either of
 * the two forms may be missing. */
ls_status ls_delta_statistics_read(const ls_delta_schema *schema, ls_slice json,
                                   const ls_delta_parsed *parsed, ls_file_statistics *statistics,
                                   ls_error *error);

#endif
