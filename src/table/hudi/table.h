/* A Hudi table at one instant, or over a range of them. */
#ifndef LS_TABLE_HUDI_TABLE_H
#define LS_TABLE_HUDI_TABLE_H

#include "scan/format.h"
#include "table/hudi/clock.h"
#include "table/hudi/rules.h"
#include "table/hudi/timeline.h"

#define LS_HUDI_FOLDER ".hoodie"

typedef struct ls_hudi_table {
    ls_table base;
    const ls_json *properties;
    ls_hudi_rules rules;
    ls_hudi_timeline timeline;
    ls_hudi_view view;
    const ls_hudi_instant *newest; /* the last commit in the view; NULL if there is none */
    ls_hudi_clock clock;
    const char *declared; /* the Avro schema, if files may mislabel its timestamps; else NULL */
    ls_hudi_names partition_columns;
    bool drops_partition_columns; /* the files lack them */
    bool has_range;
    bool changes;       /* the range's change feed is wanted, not its records */
    const char *start;  /* of the range; "" if it has none */
    bool start_outside; /* a commit at `start` is not in the range */
    bool read_optimized;
    bool skip_merge;
    bool strict;
    bool metadata_listing;
} ls_hudi_table;

ls_status ls_hudi_open(const ls_runtime *runtime, const char *location, const ls_settings *settings,
                       ls_table **table, ls_error *error);
void ls_hudi_close(ls_table *table);

/* Adds the table's archived instants to its timeline, or to a copy of that. */
ls_status ls_hudi_add_archive(const ls_runtime *runtime, const ls_hudi_table *table,
                              ls_arena *arena, ls_hudi_timeline *timeline, ls_error *error);

/* Whether a commit that completed at `end` is before the range. */
static inline bool ls_hudi_is_before_range(const ls_hudi_table *table, const char *end) {
    return strcmp(end, table->start) < (int)table->start_outside;
}

/* The location of a file in a partition, whose path is "" for the root. NULL if memory is out. */
const char *ls_hudi_locate(const ls_hudi_table *table, const char *partition, const char *name,
                           ls_arena *arena);

#endif
