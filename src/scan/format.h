/* What a table format offers the scan. It describes the work, and the scan does it. */
#ifndef LS_SCAN_FORMAT_H
#define LS_SCAN_FORMAT_H

#include "scan/opener.h"
#include "scan/query.h"
#include "scan/report.h"
#include "scan/split.h"

/* One version of a table, or a range of its commits; the first member of each format's own struct.
 * Immutable but for its atomics, and it keeps no runtime. */
typedef struct ls_table {
    ls_arena arena; /* for whatever the table holds */
    const char *location;
    ls_shape shape;
    bool has_schema;  /* false only beside a refusal */
    ls_error refusal; /* why its rows cannot be read, unless the code is LAKESCAN_OK */
    /* The rest is set only for a table that the caller has opened. */
    const ls_settings *settings;
    ls_uint128 opening;  /* differs from that of every other opening in this process */
    atomic_bool planned; /* before, or it is known that it will be again */
    atomic_bool used;    /* a plan has ended, so what the opening fetched is old */
} ls_table;

/* Whether what is cached of this opening is for this runtime too: it has a cache, and reaches files
 * with the same credentials and callbacks. */
static inline bool ls_table_shares_cache(const ls_table *table, const ls_runtime *runtime) {
    const ls_settings *own = table->settings;
    return own && runtime->context_cache && runtime->stores == own->stores &&
           (runtime->io ? memcmp(runtime->io, &own->io, sizeof own->io) == 0 : !own->io.open);
}

typedef struct ls_table_format {
    const char *name;
    /* What a table's folder has in it. NULL for plain files. */
    const char *marker;
    bool common_marker; /* a folder of plain files may have one of that name too */
    /* The file in that folder that opening reads first, to be fetched beside it. May be NULL. */
    const char *first_file;
    /* The settings that it alone reads; may be NULL. api/formats.c lists the table too. */
    const ls_format_setting *settings;
    /* Optional: one of those, which may open a table that is refused without it. */
    const ls_format_setting *last_resort;
    /* Whether a location is a file that stands for a table of this format. May be NULL. */
    bool (*claims_file)(const char *location);
    /* `location` outlives the table. */
    ls_status (*open)(const ls_runtime *runtime, const char *location, const ls_settings *settings,
                      ls_table **table, ls_error *error);
    /* For plain files: opens files, folders and globs as one table. They outlive it. */
    ls_status (*open_list)(const ls_runtime *runtime, const char *const *locations, size_t count,
                           const ls_settings *settings, ls_table **table, ls_error *error);
    void (*close)(ls_table *table);
    /* Optional, for a format whose schema is costly to learn; the table's shape then has none. With
     * a `scan`'s settings, it need only suit that scan, and may lie in `arena`. */
    ls_status (*find_schema)(const ls_runtime *runtime, const ls_table *table,
                             const ls_settings *scan, ls_arena *arena, ls_field *schema,
                             ls_error *error);
    /* Makes another opening, perhaps of a commit range, end at this version whatever is committed
     * later: by a setting in `pinned`, or by another location. NULL for single files. */
    ls_status (*pin)(const ls_table *table, bool range, const char **location, ls_settings *pinned,
                     ls_error *error);
    /* Optional: whether the table keeps a copy of its metadata in the format of this name. */
    bool (*leads)(const ls_table *table, const char *format);
    /* All three arguments outlive the planner. It counts files as kept or pruned. */
    ls_status (*plan)(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                      ls_planner **planner, ls_error *error);
    /* Appends the location of the metadata file that would differ if the table were made again, or
     * nothing if there is none. Without one, nothing is cached of the table. NULL for single files.
     */
    void (*locate_version_file)(const ls_table *table, ls_text *location);
    /* Its files may be overwritten, so one that is not as its split says is an error. */
    bool mutable_files;
    /* Its splits have no records, so a plan's statistics come from the footers of their files. */
    bool statistics_in_footers;
    /* Beside that, if they have payloads: the most rows that such a split can give, or -1. */
    ls_status (*most_rows)(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                           int64_t *rows, ls_error *error);
    /* Takes a payload from its JSON. NULL if its splits have none. */
    ls_status (*parse_payload)(const ls_json *json, const ls_payload **payload, ls_error *error);
    /* Loads what a split's payload describes. */
    ls_status (*open_payload)(const ls_runtime *runtime, const ls_split *split, ls_row_mask *mask,
                              ls_error *error);
    /* Optional: asks a remote store for the files that a split's payload names. */
    void (*prefetch_payload)(const ls_runtime *runtime, const ls_split *split,
                             ls_prefetch *prefetch);
    /* In place of open_payload, for a format that merges files: plans the parts that a split with a
     * payload stands for, each with an opener. It may need any column of the query's shape. */
    ls_status (*expand)(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                        ls_planner **parts, ls_error *error);
    /* Optional: type changes that are no casts, as they don't keep the order of values. `convert`
     * takes a plain array, and a dictionary stays fit to be one. */
    bool (*converts)(ls_type from, ls_type to);
    ls_status (*convert)(const ls_runtime *runtime, const ls_array *array, ls_type to,
                         ls_array **out, ls_error *error);
    /* Adds rows of (property, value): to the table's info, and optionally to a scan's plan. */
    void (*describe)(const ls_table *table, ls_report *report);
    void (*explain)(const ls_table *table, ls_report *report);
    /* Adds rows of (version, timestamp, operation, details). NULL if there is no history. */
    ls_status (*history)(const ls_runtime *runtime, const ls_table *table, ls_report *report,
                         ls_error *error);
} ls_table_format;

/* The table's shape with its schema. `scan` may be NULL; see `find_schema`. */
static inline ls_status ls_table_find_shape(const ls_runtime *runtime, const ls_table *table,
                                            const ls_settings *scan, ls_arena *arena,
                                            ls_shape *shape, ls_error *error) {
    *shape = table->shape;
    return shape->format->find_schema
               ? shape->format->find_schema(runtime, table, scan, arena, &shape->schema, error)
               : LAKESCAN_OK;
}

/* One data file as a table. */
extern const ls_table_format ls_single_file_format;

/* The file format's name, for a table of that kind. */
const char *ls_single_file_kind(const ls_table *table);

#endif
