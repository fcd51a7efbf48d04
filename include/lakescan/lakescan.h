/* lakescan reads lake tables into Arrow streams. This header, with the three that it includes at
 * its end, is the whole public API.
 *
 * The usual order is context -> table -> scan -> stream:
 *
 *   lakescan_context_create(NULL, &context, &error);
 *   lakescan_table_open(context, "path/to/table", NULL, &table, &error);
 *   lakescan_scan_create(table, options, &scan, &error);
 *   lakescan_scan_stream(scan, &stream, &error);
 *
 * Ownership. What a call hands out through a pointer argument is the caller's to release, once.
 * Handles keep alive what they need, so they can be released in any order, and a batch outlives
 * them all. Release functions accept NULL. Arguments are copied unless a comment says otherwise.
 *
 * Errors. Whatever can fail returns a status and fills `error`, which may be NULL. After a
 * failure nothing has been handed out.
 *
 * Threads. Contexts, catalogs, tables, scans, splits and tasks can be shared between threads.
 * Options, plans and streams are for one thread at a time. A child process can use the contexts and
 * tables that it inherited through fork(), but not the streams or plans.
 *
 * All text is UTF-8 and ends with a zero byte. */
#ifndef LAKESCAN_H
#define LAKESCAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define LAKESCAN_API __attribute__((visibility("default")))
#else
#define LAKESCAN_API
#endif

#define LAKESCAN_VERSION "0.1.0"

/* The version of the library that is running, which may be newer than this header. */
LAKESCAN_API const char *lakescan_version(void);

/* ---- Arrow's C data and stream interfaces, under the guards that Arrow prescribes ---- */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/* ---- Errors ---- */

/* The numbers never change. Later releases may add more. */
typedef enum lakescan_status {
    LAKESCAN_OK = 0,
    LAKESCAN_INVALID_ARGUMENT = 1, /* a wrong call: setting, column name, filter, split */
    LAKESCAN_NOT_FOUND = 2,        /* no such file or folder */
    LAKESCAN_NOT_A_TABLE = 3,      /* the location exists, but holds no table */
    LAKESCAN_NO_SUCH_VERSION = 4,  /* the table has no such version, or no longer has it */
    LAKESCAN_UNSUPPORTED = 5,      /* valid, but needs a feature that this build lacks */
    LAKESCAN_CORRUPT = 6,          /* a file breaks its format, or contradicts the table */
    LAKESCAN_IO = 7,               /* reading failed */
    LAKESCAN_DENIED = 8,           /* no permission */
    LAKESCAN_OUT_OF_MEMORY = 9,
    LAKESCAN_LIMIT_EXCEEDED = 10, /* past one of the limits in docs/limits.md */
    LAKESCAN_CANCELLED = 11
} lakescan_status;

/* What the library was doing when it failed. */
typedef enum lakescan_phase {
    LAKESCAN_PHASE_NONE = 0,
    LAKESCAN_PHASE_CONFIGURE = 1, /* taking settings or a serialized split */
    LAKESCAN_PHASE_OPEN = 2,      /* finding the table's version and schema */
    LAKESCAN_PHASE_BIND = 3,      /* choosing the engine, resolving columns and the filter */
    LAKESCAN_PHASE_PLAN = 4,      /* finding the files to read */
    LAKESCAN_PHASE_READ = 5       /* reading data files */
} lakescan_phase;

typedef struct lakescan_error {
    lakescan_status code;
    lakescan_phase phase;
    /* Names the file, version, column or feature at fault. It may quote the table's own text and
     * may span lines, so escape control characters before showing it on a terminal. */
    char message[2040];
} lakescan_error;

/* Stable lower-case names, such as "not_found" and "plan". */
LAKESCAN_API const char *lakescan_status_name(lakescan_status status);
LAKESCAN_API const char *lakescan_phase_name(lakescan_phase phase);

/* Releases text or bytes that the library handed out. */
LAKESCAN_API void lakescan_free(void *memory);

/* ---- Options ----
 *
 * One bag of settings serves contexts, tables and scans. A table starts from its context's
 * settings and a scan from its table's; `options` overrides them and may always be NULL.
 *
 * Context only (a table or scan may repeat the context's value, but not change it):
 *   threads       decoding threads, the caller's included; default: the cores that the affinity
 *                 mask and a container's quota allow
 *   memory_limit  bytes, or with a unit such as 512MB or 2GiB; all streams of the context share
 *                 it, and read-ahead stops there
 *   simd          auto, none, neon, avx2 or avx512: the widest instructions to use
 * Table:
 *   table_format  settles a folder that holds several formats
 *   guess_latest  true to take an Iceberg folder's newest metadata file as committed
 *   relocate      false to use an Iceberg table's paths as written, even if it has moved
 *   at            the version, snapshot id, branch, tag or instant to read; default: the latest
 *   as_of         the version that was current at this ISO 8601 time
 *   time_zone     of times that their writer stored without one; default UTC
 *   cache         true (default), or false to neither use nor fill the context's cache
 *   verbose       true to send the warning handler notes on how it is read; they start "note: "
 * Table, for Hudi:
 *   read_optimized    true for base files alone
 *   skip_merge        true for the rows of base files and logs as they are, unmerged
 *   strict            true to fail on a corrupt log block even if a failed write left it
 *   metadata_listing  false to list folders even where the metadata table is current
 * Table, for plain files:
 *   merge_schemas      false to take the schema from the first and the last file alone
 *   hive_partitioning  false to take no columns from the names of folders
 * Stores and catalogs, at any level and in any case:
 *   aws_region, s3.endpoint, azure_storage_sas_token, anonymous, timeout, credential and the
 *   others in docs/storage.md and docs/catalogs.md
 * Scan:
 *   columns       a,b,"odd name",s.x; empty for batches that carry only a row count
 *   where         a SQL filter
 *   filter_mode   exact (default), or prune: skip what cannot match, return all the rest
 *   limit         the most rows to return
 *   engine        auto (default), native, reference or kernel; see docs/kernel.md
 *   strings       plain (default), view, or dictionary (top-level columns, int32 codes)
 *   dictionaries  none (default), or stored: the top-level strings and binaries that the first file
 *                 stores as dictionaries are given as such, and `strings` applies to the rest
 *   decimal_bits  128 (default), 64 or 32: the least width of a decimal; see docs/types.md
 *   batch_rows    the most rows in a batch
 *   ordered       true (default), or false to get batches as they become ready
 *   highest_first, lowest_first  a column's name, unquoted: for a top-N, the files and row groups
 *                 with such values come first; see docs/filters.md
 *   from, after, to  a range of commits: inclusive or exclusive start, inclusive end, which
 *                 defaults to the table's version
 *   changes       true for the range's change feed in place of its appended rows
 *   skip_changes  true to pass over the range's commits that remove or change rows */

typedef struct lakescan_options lakescan_options;

LAKESCAN_API lakescan_status lakescan_options_create(lakescan_options **options,
                                                     lakescan_error *error);
LAKESCAN_API void lakescan_options_release(lakescan_options *options);

/* An unknown key or a malformed value is an error. A NULL value unsets the key. */
LAKESCAN_API lakescan_status lakescan_options_set(lakescan_options *options, const char *key,
                                                  const char *value, lakescan_error *error);

/* 1 if a store's setting is set, under any of its names, and not to false. It tells an engine
 * whether the credentials that it has itself are needed. */
LAKESCAN_API int lakescan_options_has(const lakescan_options *options, const char *key);

/* Appends one column to `columns` by its plain names, from the top-level column down to a nested
 * field. Nothing needs quoting. */
LAKESCAN_API lakescan_status lakescan_options_add_column(lakescan_options *options,
                                                         const char *const *path, size_t depth,
                                                         lakescan_error *error);

/* Called, possibly from several threads at once, for what is suspect but does not stop a read. */
typedef void (*lakescan_warning_handler)(void *state, const char *message);

/* `state` must outlive every handle and stream made with these options. */
LAKESCAN_API void lakescan_options_set_warning_handler(lakescan_options *options,
                                                       lakescan_warning_handler handler,
                                                       void *state);

/* Supplies the credentials for `location`, a bucket or container such as "s3://sales", by calling
 * lakescan_options_set on `credentials`: keys, a session token, a SAS or a bearer token. Setting
 * none leaves that location to the other sources. `*expires`, in milliseconds since 1970, starts as
 * 0 for never. It is called again shortly before then, and when the store rejects the credentials;
 * on any thread, but on one at a time for a table's location. On failure it returns a status and
 * may write `error->message`. */
typedef lakescan_status (*lakescan_credential_provider)(void *state, const char *location,
                                                        lakescan_options *credentials,
                                                        int64_t *expires, lakescan_error *error);

/* `state` must outlive every handle and stream made with these options. */
LAKESCAN_API void lakescan_options_set_credential_provider(lakescan_options *options,
                                                           lakescan_credential_provider provider,
                                                           void *state);

/* While `*flag` is not 0, work done with these options fails with LAKESCAN_CANCELLED. Unlike
 * lakescan_scan_cancel, this also ends the opening of a table and calls to a catalog. Any thread or
 * signal handler may set it. It must outlive every handle and stream made with these options. */
LAKESCAN_API void lakescan_options_set_cancel_flag(lakescan_options *options,
                                                   const volatile int *flag);

/* Reports one entry of a folder: `size` is -1 for a folder, `modified` counts milliseconds since
 * 1970. Stop listing and return its status if that is not LAKESCAN_OK. */
typedef lakescan_status (*lakescan_io_visitor)(void *visitor_state, const char *name, int64_t size,
                                               int64_t modified);

/* File access supplied by the caller. Every function runs on the thread that called into the
 * library, so scans that use it decode on that thread alone. On failure a function returns a
 * status and may write `error->message`. */
typedef struct lakescan_io {
    size_t struct_size; /* sizeof(lakescan_io), so that later releases can add members */
    void *state;        /* must outlive every handle and stream made with these options */
    lakescan_status (*open)(void *state, const char *location, void **file, lakescan_error *error);
    lakescan_status (*size)(void *state, void *file, int64_t *size, lakescan_error *error);
    /* Reads exactly `length` bytes. */
    lakescan_status (*read_at)(void *state, void *file, int64_t offset, size_t length, void *out,
                               lakescan_error *error);
    void (*close)(void *state, void *file);
    /* Optional: tables need it, single files and splits don't. Visits in any order. */
    lakescan_status (*list)(void *state, const char *folder, lakescan_io_visitor visit,
                            void *visitor_state, lakescan_error *error);
} lakescan_io;

LAKESCAN_API lakescan_status lakescan_options_set_io(lakescan_options *options,
                                                     const lakescan_io *io, lakescan_error *error);

/* ---- Contexts: the threads, the memory budget and the buffer pool that scans share ---- */

typedef struct lakescan_context lakescan_context;

LAKESCAN_API lakescan_status lakescan_context_create(const lakescan_options *options,
                                                     lakescan_context **context,
                                                     lakescan_error *error);
LAKESCAN_API void lakescan_context_release(lakescan_context *context);

/* ---- Tables: one version of a table, or one data file. A table never changes. ---- */

typedef struct lakescan_table lakescan_table;

/* `location` is a path, or a URL such as s3://bucket/table. A table with a feature that no engine
 * reads still opens, so that its history and info can be seen; scanning it fails. */
LAKESCAN_API lakescan_status lakescan_table_open(lakescan_context *context, const char *location,
                                                 const lakescan_options *options,
                                                 lakescan_table **table, lakescan_error *error);

/* Plain files as one table; see docs/folders.md. Each location is a file, a folder or a glob, and
 * all are in one kind of store. */
LAKESCAN_API lakescan_status lakescan_table_open_list(lakescan_context *context,
                                                      const char *const *locations, size_t count,
                                                      const lakescan_options *options,
                                                      lakescan_table **table,
                                                      lakescan_error *error);

/* The table under further settings, such as a commit range. It stays at the version that was
 * opened, and a range ends there, unless `options` name another with `at`, `as_of` or `to`. */
LAKESCAN_API lakescan_status lakescan_table_reopen(const lakescan_table *table,
                                                   const lakescan_options *options,
                                                   lakescan_table **other, lakescan_error *error);
LAKESCAN_API void lakescan_table_release(lakescan_table *table);

/* The format's name, such as "delta" or "parquet". Valid while the library is loaded. */
LAKESCAN_API const char *lakescan_table_format(const lakescan_table *table);

/* The folder, file or glob that was opened, which a catalog may have named. It holds no secret, and
 * is valid while the table is. */
LAKESCAN_API const char *lakescan_table_location(const lakescan_table *table);

/* The version or snapshot id that was opened; -1 for a single file, or a table without one. */
LAKESCAN_API int64_t lakescan_table_version(const lakescan_table *table);

LAKESCAN_API lakescan_status lakescan_table_schema(const lakescan_table *table,
                                                   struct ArrowSchema *schema,
                                                   lakescan_error *error);

/* Listings are Arrow streams. Later releases may add columns and rows, so go by name. */

/* A row per top-level column: name, type, nullable, partition. */
LAKESCAN_API lakescan_status lakescan_table_columns(const lakescan_table *table,
                                                    struct ArrowArrayStream *stream,
                                                    lakescan_error *error);

/* Rows of (property, value): format, version, features, files, size and so on. */
LAKESCAN_API lakescan_status lakescan_table_info(const lakescan_table *table,
                                                 struct ArrowArrayStream *stream,
                                                 lakescan_error *error);

/* A row per commit up to this version, newest first: version, timestamp, operation, details. */
LAKESCAN_API lakescan_status lakescan_table_history(const lakescan_table *table,
                                                    struct ArrowArrayStream *stream,
                                                    lakescan_error *error);

/* ---- Catalogs, read-only ----
 *
 * A catalog is given as one of these; docs/catalogs.md has their settings.
 *   https://HOST/PATH      an Iceberg REST catalog, or Unity Catalog with the setting type=unity
 *   glue                   AWS Glue
 *   thrift://HOST:PORT     a Hive metastore
 *   sqlite:///FILE         a SQL catalog; also postgresql://HOST/DATABASE, and JDBC's URLs of both
 *   NAME                   one in .pyiceberg.yaml or the variables PYICEBERG_CATALOG__NAME__*; ""
 *                          is pyiceberg's default. Settings win over what is configured there.
 *
 * A name is its levels with dots between them: sales.eu.orders, or sales."v1.2".orders. */

typedef struct lakescan_catalog lakescan_catalog;

/* Connects and signs in. `options` hold `token` or `credential`, `warehouse` and the like,
 * and settings that the catalog's tables inherit. */
LAKESCAN_API lakescan_status lakescan_catalog_open(lakescan_context *context, const char *url,
                                                   const lakescan_options *options,
                                                   lakescan_catalog **catalog,
                                                   lakescan_error *error);
LAKESCAN_API void lakescan_catalog_release(lakescan_catalog *catalog);

/* Its address as messages give it, without secrets. Valid for as long as the catalog is. */
LAKESCAN_API const char *lakescan_catalog_url(const lakescan_catalog *catalog);

/* A row per namespace directly under `parent`, or at the top if that is NULL: namespace. */
LAKESCAN_API lakescan_status lakescan_catalog_namespaces(const lakescan_catalog *catalog,
                                                         const char *parent,
                                                         struct ArrowArrayStream *stream,
                                                         lakescan_error *error);

/* A row per table directly in the namespace `parent`, or in any if that is NULL: namespace, name,
 * and identifier, which lakescan_catalog_open_table takes. Without a `parent`, a namespace that
 * may not be listed is passed over with a warning. */
LAKESCAN_API lakescan_status lakescan_catalog_tables(const lakescan_catalog *catalog,
                                                     const char *parent,
                                                     struct ArrowArrayStream *stream,
                                                     lakescan_error *error);

/* The table reads its files with the credentials that the catalog vends, if it does, and asks for
 * new ones as they expire. */
LAKESCAN_API lakescan_status lakescan_catalog_open_table(const lakescan_catalog *catalog,
                                                         const char *identifier,
                                                         const lakescan_options *options,
                                                         lakescan_table **table,
                                                         lakescan_error *error);

/* The table's folder or metadata file, for an engine that chooses its credentials by location. It
 * reads no file. Release `*location` with lakescan_free. */
LAKESCAN_API lakescan_status lakescan_catalog_locate(const lakescan_catalog *catalog,
                                                     const char *identifier,
                                                     const lakescan_options *options,
                                                     char **location, lakescan_error *error);

/* ---- Scans: a table with columns, a filter and a limit ---- */

typedef struct lakescan_scan lakescan_scan;

/* Besides the table's own, `columns` and `where` can name `_file` and `_pos`, the row's position
 * in its file. If `options` name another version than the table's, that one is read. */
LAKESCAN_API lakescan_status lakescan_scan_create(const lakescan_table *table,
                                                  const lakescan_options *options,
                                                  lakescan_scan **scan, lakescan_error *error);
LAKESCAN_API void lakescan_scan_release(lakescan_scan *scan);

/* Gives the same scan, to be released once more. */
LAKESCAN_API lakescan_scan *lakescan_scan_retain(lakescan_scan *scan);

/* A scan of some of another's rows and columns, with metrics and cancellation of its own. In
 * `options`, `columns` chooses among the other's, a filter applies as well as the other's, and the
 * lower limit holds. A version, a commit range or `filter_mode` is an error. The other's
 * tightenings do not carry over. */
LAKESCAN_API lakescan_status lakescan_scan_derive(lakescan_scan *scan,
                                                  const lakescan_options *options,
                                                  lakescan_scan **derived, lakescan_error *error);

/* 0 if a scan that is derived from it can have no filter: it has a limit, or only prunes. */
LAKESCAN_API int lakescan_scan_takes_filters(const lakescan_scan *scan);

LAKESCAN_API lakescan_status lakescan_scan_schema(const lakescan_scan *scan,
                                                  struct ArrowSchema *schema,
                                                  lakescan_error *error);

/* Starts reading from the beginning; call it as often as you like. Nothing is read before the
 * first get_next, rows come in the same order at any thread count, and releasing the stream stops
 * all its work. No batch is empty, and no array has an offset. */
LAKESCAN_API lakescan_status lakescan_scan_stream(lakescan_scan *scan,
                                                  struct ArrowArrayStream *stream,
                                                  lakescan_error *error);

/* The whole error behind a failed get_next of a stream from this library, else LAKESCAN_OK. */
LAKESCAN_API lakescan_status lakescan_stream_error(const struct ArrowArrayStream *stream,
                                                   lakescan_error *error);

/* The number of rows that a stream would give; from metadata alone where that is exact. */
LAKESCAN_API lakescan_status lakescan_scan_count(lakescan_scan *scan, int64_t *rows,
                                                 lakescan_error *error);

/* Makes all running and later work of this scan fail with LAKESCAN_CANCELLED. It returns at once
 * and is safe in a signal handler. */
LAKESCAN_API void lakescan_scan_cancel(lakescan_scan *scan);

/* From now on, skips files that have not been started and whose partition values or statistics
 * cannot match `where`. It removes no single rows, so the caller must still apply that filter. */
LAKESCAN_API lakescan_status lakescan_scan_narrow(lakescan_scan *scan, const char *where,
                                                  lakescan_error *error);

/* A row per file that the filter keeps: path, size, rows, partition. */
LAKESCAN_API lakescan_status lakescan_scan_files(lakescan_scan *scan,
                                                 struct ArrowArrayStream *stream,
                                                 lakescan_error *error);

/* For an engine that would rather use its own Parquet reader. A row per file, in the stream's
 * order: path, size, rows, and values, a JSON object of its partition values as a split has them.
 * This call or the stream fails with LAKESCAN_UNSUPPORTED and the reason, unless reading those
 * local files by the columns' names is sure to give the scan's rows; see docs/splits.md. */
LAKESCAN_API lakescan_status lakescan_scan_plain_files(lakescan_scan *scan,
                                                       struct ArrowArrayStream *stream,
                                                       lakescan_error *error);

/* Rows of (property, value): the engine and why, the filter, files kept and pruned. */
LAKESCAN_API lakescan_status lakescan_scan_explain(lakescan_scan *scan,
                                                   struct ArrowArrayStream *stream,
                                                   lakescan_error *error);

/* Metrics are live, add up over all of a scan's streams, and stay until the scan is released:
 *   files_kept, files_pruned, files_opened, row_groups_kept, row_groups_pruned,
 *   pages_kept, pages_pruned   data pages of kept row groups that were decoded, and passed over
 *   bytes_read, requests, rows, rows_deleted, batches
 *   corrupt_blocks             log blocks that were skipped
 *   cache_hits                 file lists, footers and delete sets found in the context's cache
 *   tasks                      the pieces of work that the reading was cut into
 *   peak_memory                bytes held at once, without the batches already handed over
 *   bytes_planned, bytes_finished, plans_finished   for progress: bytes_planned is the whole
 *                              job once plans_finished has gone up */

/* The name of the metric at `index`, or NULL past the last. */
LAKESCAN_API const char *lakescan_metric_name(size_t index);

/* The metric's value, or -1 for an unknown name. */
LAKESCAN_API int64_t lakescan_scan_metric(const lakescan_scan *scan, const char *name);

/* The engine that the scan uses: "native", "reference" or "kernel", which gives streams but no
 * splits. Valid while the library is loaded. */
LAKESCAN_API const char *lakescan_scan_engine(const lakescan_scan *scan);

/* ---- Splits: pieces of a scan that any process can read ---- */

typedef struct lakescan_plan lakescan_plan;
typedef struct lakescan_split lakescan_split;

/* Plans lazily, in the order of the scan's stream. A split carries the scan's schema, columns and
 * filter, but neither its limit nor any secret. */
LAKESCAN_API lakescan_status lakescan_scan_plan(lakescan_scan *scan, lakescan_plan **plan,
                                                lakescan_error *error);
LAKESCAN_API void lakescan_plan_release(lakescan_plan *plan);

/* Gives the next split, or NULL after the last. */
LAKESCAN_API lakescan_status lakescan_plan_next(lakescan_plan *plan, lakescan_split **split,
                                                lakescan_error *error);

/* Drains the plan and deals what was left of it into `partitions` of about equal bytes, cutting
 * large files into ranges. lakescan_plan_next then gives those splits, partition by partition. */
LAKESCAN_API lakescan_status lakescan_plan_balance(lakescan_plan *plan, size_t partitions,
                                                   lakescan_error *error);

LAKESCAN_API void lakescan_split_release(lakescan_split *split);

/* To and from versioned JSON, described in docs/splits.md. A front that plans by itself writes
 * that JSON from its own facts. Release `json` with lakescan_free. */
LAKESCAN_API lakescan_status lakescan_split_serialize(const lakescan_split *split, char **json,
                                                      lakescan_error *error);
LAKESCAN_API lakescan_status lakescan_split_parse(const char *json, size_t length,
                                                  lakescan_split **split, lakescan_error *error);

/* Text from these accessors is valid until the split is released. */
LAKESCAN_API const char *lakescan_split_path(const lakescan_split *split);

/* The bytes that the split covers, or -1 if that is not known. */
LAKESCAN_API int64_t lakescan_split_size(const lakescan_split *split);

/* The partition that lakescan_plan_balance dealt it to, else 0. */
LAKESCAN_API size_t lakescan_split_partition(const lakescan_split *split);

/* Partition values, formatted as in the serialized form. The value of a null is NULL. */
LAKESCAN_API size_t lakescan_split_value_count(const lakescan_split *split);
LAKESCAN_API const char *lakescan_split_value_name(const lakescan_split *split, size_t index);
LAKESCAN_API const char *lakescan_split_value(const lakescan_split *split, size_t index);

/* Looks `key` up in the key/value metadata of the split's file. `value` is NULL if the key is
 * absent; otherwise release it with lakescan_free. `length` may be NULL. */
LAKESCAN_API lakescan_status lakescan_split_file_metadata(lakescan_context *context,
                                                          const lakescan_split *split,
                                                          const lakescan_options *options,
                                                          const char *key, char **value,
                                                          size_t *length, lakescan_error *error);

/* A scan of one or more splits, in the given order, with no table open. No batch has rows of two
 * splits. They must agree in schema, columns and filter. `columns` in `options` replaces theirs,
 * and a `where` or a built filter is applied as well, which makes both filters exact unless
 * `filter_mode` is set again; a version or a commit range is an error. */
LAKESCAN_API lakescan_status lakescan_scan_create_from_splits(
    lakescan_context *context, const lakescan_split *const *splits, size_t count,
    const lakescan_options *options, lakescan_scan **scan, lakescan_error *error);

#ifdef __cplusplus
}
#endif

#include "filter.h"
#include "statistics.h"
#include "tasks.h"

#endif
