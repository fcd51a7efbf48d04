/* What a file format offers the scan: a schema, row groups, and for each leaf column of a row
 * group its bounds and its values under a row selection. Pruning, filtering and conforming are the
 * scan's, so they are the same for every format. */
#ifndef LS_FILE_FILE_H
#define LS_FILE_FILE_H

#include "base/zone.h"
#include "expr/prune.h"
#include "store/prefetch.h"

typedef struct ls_file_format ls_file_format;

typedef struct ls_file_options {
    bool rebase;         /* honour the file's word that it uses the hybrid Julian calendar */
    const ls_zone *zone; /* its writer's zone, where the file does not say */
    const ls_source_range *byte_range; /* where it lies inside a larger file; else NULL */
    bool bare;       /* its schema becomes a table's, so its types must suit its values */
    bool glance;     /* it is not read; `rows` may be -1 if counting means going through it all */
    int64_t cuts[2]; /* a split's start and end, for a format that makes up its own row groups */
} ls_file_options;

typedef struct ls_row_group {
    int64_t first_row; /* counted from the start of the file */
    int64_t rows;
} ls_row_group;

typedef struct ls_row_range {
    int64_t start; /* counted from the start of the row group */
    int64_t end;
} ls_row_range;

/* What a column's indexes are to be read for; each includes the ones before it. */
typedef enum ls_index_use { LS_INDEX_POSITIONS, LS_INDEX_BOUNDS, LS_INDEX_PROBE } ls_index_use;

typedef struct ls_property {
    ls_slice key;
    ls_slice value;
} ls_property;

/* An open file; the first member of each format's own struct. Threads can share it. */
typedef struct ls_file {
    const ls_file_format *format;
    const ls_runtime *runtime;
    ls_source source;
    ls_arena arena;          /* holds everything below */
    ls_field schema;         /* numbered as by ls_schema_number */
    int64_t rows;            /* in all row groups */
    ls_row_group *groups;    /* in the file's order */
    size_t group_count;      /* entries in `groups` */
    ls_property *properties; /* the key/value metadata */
    size_t property_count;   /* entries in `properties` */
} ls_file;

/* One leaf of the file's schema, and how much of the nesting above it to build. */
typedef struct ls_leaf {
    const ls_field *const *path; /* from the top-level column down to the leaf */
    size_t depth;                /* entries in `path` */
    size_t first_built;          /* the index in `path` of the outermost array to build */
    ls_type wanted;              /* what the scan will cast it to; null if only nesting is used */
    /* If `wanted` is a narrow decimal, the leaf has its scale and no more digits, and may be
     * decoded to a narrow decimal of these digits that is at least as wide. */
} ls_leaf;

typedef struct ls_page_counts {
    int64_t kept; /* data pages that were decoded */
    int64_t met;  /* those, and the ones that were passed over */
} ls_page_counts;

/* A leaf of one row group, read forwards by one thread at a time; the first member of each
 * format's own struct. */
typedef struct ls_column {
    double row_bytes;  /* a guess at the decoded size of one row */
    double seek_bytes; /* likewise, at what is decoded in vain to start in the middle; 0: never */
    bool
        dictionary; /* its metadata says that it is stored as a dictionary, of values that repeat */
    ls_page_counts *pages; /* closing adds to them; set by the scan, or NULL */
} ls_column;

/* The row range of the next batch, and which of its rows to read. Ranges go forwards, and may leave
 * gaps. */
typedef struct ls_batch_range {
    int64_t start;             /* counted from the start of the row group */
    size_t rows;               /* that the range spans */
    const uint64_t *selection; /* a bit for each of them; NULL if all are selected */
    size_t selected;           /* bits set; at least 1 */
    size_t most_bytes;         /* decoding more than this is LAKESCAN_LIMIT_EXCEEDED */
    bool *futile;              /* optional; set by a failure that fewer rows would meet too */
} ls_batch_range;

/* Bounds of the rows from `first_row` up to the next page's. */
typedef struct ls_page_bounds {
    int64_t first_row;
    ls_bounds bounds;
} ls_page_bounds;

/* Bounds are of the leaf's type in the file, for leaves outside lists and maps. What they point to
 * lasts until the column is closed. */
struct ls_file_format {
    const char *name;  /* also the usual extension */
    const char *magic; /* what its files start with; at most 4 bytes */
    bool footerless;   /* opening reads through the file, not just its end */
    ls_status (*open)(const ls_runtime *runtime, const char *location,
                      const ls_file_options *options, ls_file **file, ls_error *error);
    void (*close)(ls_file *file);
    /* The offset that decides which byte range a row group belongs to. */
    ls_status (*midpoint)(const ls_file *file, size_t group, int64_t *offset, ls_error *error);

    /* Optional, for work that the columns of a row group share. One thread opens it before the
     * first column, and closes it after the last. `leaves` are all that may then be opened; two
     * can name the same field, and they outlive `shared`. A row group can be opened again. */
    ls_status (*open_group)(const ls_file *file, size_t group, const ls_leaf *const *leaves,
                            size_t leaf_count, void **shared, ls_error *error);
    void (*close_group)(void *shared);
    /* Optional, for a format that stores rows. One thread calls it before any column is read for
     * the range, whose selection may then still narrow. */
    ls_status (*read_group)(void *shared, const ls_batch_range *range, ls_error *error);

    /* Reads nothing yet. `leaf` must outlive the column. `shared` is what open_group gave, or
     * NULL; the columns that hold it are opened and read by several threads at once. */
    ls_status (*open_column)(const ls_file *file, size_t group, void *shared, const ls_leaf *leaf,
                             ls_column **column, ls_error *error);
    /* `finished`: the scan got to the row group's end, so pages not read count as met. */
    void (*close_column)(ls_column *column, bool finished);

    /* From the cheapest to the costliest. The middle two add to `bounds` if they can. */
    ls_bounds (*bounds)(const ls_column *column);
    ls_status (*add_probe)(ls_column *column, ls_bounds *bounds, ls_error *error);
    ls_status (*add_dictionary)(ls_column *column, ls_bounds *bounds, ls_error *error);
    ls_status (*page_bounds)(ls_column *column, ls_page_bounds **pages, size_t *count,
                             ls_error *error);

    /* Decodes the selected rows to a chain of arrays, one for each field of the path from
     * `first_built` down, each the only child of the one before. The leaf may be a dictionary
     * array. After a failure the column can only be closed. */
    ls_status (*read)(ls_column *column, const ls_batch_range *range, ls_array **chain,
                      ls_error *error);

    /* Optional: fails as ls_split_check_plain does, if another reader might give other values or
     * miss an error. What holds for a whole file is checked only with its `first` column. */
    ls_status (*check_plain)(ls_column *column, bool first, ls_error *error);

    /* Optional, for remote files: these add the bytes that will be read for a row group as a whole,
     * for a column's indexes, and for its rows in `ranges`. The last two come together. */
    void (*want_group)(const ls_file *file, size_t group, ls_wants *wants);
    void (*want_index)(const ls_column *column, ls_index_use use, ls_wants *wants);
    ls_status (*want_rows)(ls_column *column, const ls_row_range *ranges, size_t count,
                           ls_wants *wants, ls_error *error);
};

/* The format of this name, or an error that names it. */
ls_status ls_file_format_find(const char *name, const ls_file_format **format, ls_error *error);

/* The format that the location's extension names, or NULL. */
const ls_file_format *ls_file_format_by_extension(const char *location);

/* `*format` is NULL if the file starts as none does. */
ls_status ls_file_format_by_magic(const ls_source *source, const ls_file_format **format,
                                  ls_error *error);

/* What to prefetch of a file in the format of this name, for opening it. */
ls_need ls_file_format_need(const char *name);

/* Opens a file of any format, whatever its name says. */
ls_status ls_file_open(const ls_runtime *runtime, const char *location,
                       const ls_file_options *options, ls_file **file, ls_error *error);

/* For formats: opens the source of a file whose runtime is set. */
ls_status ls_file_open_source(ls_file *file, const char *location, const ls_file_options *options,
                              ls_error *error);

/* The value of a key of the file's metadata, or NULL. */
const ls_slice *ls_file_property(const ls_file *file, const char *key);

/* Copies the schema of the file as a table of its own, in which variants are not shredded. False
 * when memory is out. */
bool ls_file_table_schema(const ls_file *file, ls_arena *arena, ls_field *schema);

/* Makes sure that the message of a failure names the file, and passes `status` through. */
ls_status ls_file_blame(ls_status status, const char *location, ls_error *error);

#endif
