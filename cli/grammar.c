/* The commands and options. */
#include "grammar.h"

const char cli_about_catalogs[] =
    "CATALOG is glue; the URL of an Iceberg REST catalog, or of Unity Catalog with\n"
    "--set type=unity; thrift://HOST:PORT for a Hive metastore; sqlite:///FILE or\n"
    "postgresql://HOST/DATABASE for a SQL catalog; or a name from .pyiceberg.yaml.\n";

const cli_command_entry cli_commands[CLI_NO_COMMAND] = {
    [CLI_READ] = {"read", "the rows",
                  "  lakescan read sales\n"
                  "  lakescan read sales --columns id,address.city --where \"total > 100\"\n"
                  "  lakescan read sales --as-of 2024-06-01T12:00:00Z -o june.csv\n"
                  "  lakescan read sales --after 41 --format jsonl\n"
                  "  lakescan read sales -o sales.parquet\n"
                  "  lakescan read s3://lake/sales --set aws_profile=analyst\n"},
    [CLI_CHANGES] = {"changes", "the rows that a range of commits inserted, updated or deleted",
                     "  lakescan changes sales --from 10 --to 12\n"
                     "  lakescan changes sales --after 41 --where \"_change_type = 'delete'\"\n"},
    [CLI_SQL] =
        {"sql", "the result of a query, which DuckDB runs",
         "  lakescan sql \"SELECT day, sum(total) FROM lakescan('sales') GROUP BY day\"\n"
         "  lakescan sql \"FROM lakescan('sales', version = 3) ORDER BY id\" -o v3.parquet\n"
         "  lakescan sql - --format jsonl < report.sql\n"},
    [CLI_COUNT_ROWS] = {"count", "the number of rows, from metadata alone where that is exact",
                        "  lakescan count sales\n"
                        "  lakescan count sales --at 3 --where \"day >= DATE '2024-06-01'\"\n"},
    [CLI_SCHEMA] = {"schema", "the columns and their types",
                    "  lakescan schema sales\n"
                    "  lakescan schema part-0.parquet --format jsonl\n"},
    [CLI_INFO] = {"info", "the table's format, version, features and size",
                  "  lakescan info sales\n"
                  "  lakescan info sales --at 3\n"},
    [CLI_HISTORY] = {"history", "the commits, newest first",
                     "  lakescan history sales --limit 10\n"
                     "  lakescan history sales -o commits.jsonl\n"},
    [CLI_FILES] = {"files", "the live data files that a filter keeps",
                   "  lakescan files sales\n"
                   "  lakescan files sales --where \"country = 'NZ'\" --format csv\n"},
    [CLI_EXPLAIN] = {"explain", "the plan: the engine and why, the files kept and pruned",
                     "  lakescan explain sales --where \"id BETWEEN 100 AND 200\"\n"},
    [CLI_TABLES] = {"tables", "the tables of a catalog, or of one of its namespaces",
                    "  lakescan tables --catalog https://example.com/iceberg --set token=$TOKEN\n"
                    "  lakescan tables sales --catalog glue\n"
                    "  lakescan tables --catalog sqlite:///catalog.db\n"},
};

const cli_option cli_options[] = {
    {"columns", "LIST", "columns", CLI_SET_SETTING_ONCE, CLI_SCAN_COMMANDS, 0,
     "these columns, in this order: a,b,\"odd name\",s.x"},
    {"where", "EXPR", "where", CLI_SET_SETTING_ONCE, CLI_SCAN_COMMANDS, 0,
     "only the rows that match this SQL filter"},
    {"limit", "N", "limit", CLI_SET_SETTING, CLI_SCAN_COMMANDS | 1 << CLI_SQL | 1 << CLI_HISTORY, 0,
     "only the first N rows"},
    {"at", "VERSION", "at", CLI_SET_SETTING, CLI_TABLE_COMMANDS, 0, "the table at this version"},
    {"as-of", "TIME", "as_of", CLI_SET_SETTING, CLI_TABLE_COMMANDS, 0,
     "the table as it was then (ISO 8601, UTC by default)"},
    {"from", "VERSION", "from", CLI_SET_SETTING, CLI_SCAN_COMMANDS, 0,
     "a range of commits that starts with this one"},
    {"after", "VERSION", "after", CLI_SET_SETTING, CLI_SCAN_COMMANDS, 0,
     "a range of commits that starts after this one"},
    {"to", "VERSION", "to", CLI_SET_SETTING, CLI_SCAN_COMMANDS, 0,
     "the range's last commit (default: the latest)"},
    {"skip-changes", NULL, "skip_changes", CLI_SWITCH_ON, CLI_SCAN_COMMANDS & ~(1 << CLI_CHANGES),
     0, "pass over commits that remove or change rows"},
    {"read-optimized", NULL, "read_optimized", CLI_SWITCH_ON,
     CLI_SCAN_COMMANDS | 1 << CLI_SQL | 1 << CLI_INFO, 0,
     "Hudi: base files only, without their logs"},
    {"table-format", "NAME", "table_format", CLI_SET_SETTING, CLI_TABLE_COMMANDS, 0,
     "settles a folder that holds several table formats"},
    {"guess-latest", NULL, "guess_latest", CLI_SWITCH_ON, CLI_TABLE_COMMANDS, 0,
     "Iceberg: trust a folder's newest metadata file"},
    {"catalog", "CATALOG", NULL, CLI_SET_CATALOG, CLI_ALL_COMMANDS, 0,
     "TABLE is a name in this catalog"},
    {"format", "FORMAT", NULL, CLI_SET_FORMAT, CLI_ALL_COMMANDS & ~(1 << CLI_COUNT_ROWS), 0,
     "table, csv, spreadsheet, jsonl, arrow, parquet or none"},
    {"output", "FILE", NULL, CLI_SET_OUTPUT, CLI_ALL_COMMANDS, 'o',
     "write to FILE, whole or not at all"},
    {"threads", "N", "threads", CLI_SET_SETTING, CLI_ALL_COMMANDS, 0,
     "threads to work with (default: the usable cores)"},
    {"memory-limit", "SIZE", "memory_limit", CLI_SET_SETTING, CLI_ALL_COMMANDS, 0,
     "where reading ahead stops, such as 512MB or 2GiB"},
    {"engine", "NAME", "engine", CLI_SET_SETTING, CLI_SCAN_COMMANDS | 1 << CLI_SQL, 0,
     "auto, native, reference or kernel"},
    {"set", "KEY=VALUE", NULL, CLI_SET_ANY_SETTING, CLI_ALL_COMMANDS, 0,
     "any setting of the library, such as strings=view"},
    {"metrics", NULL, NULL, CLI_SHOW_METRICS, CLI_SCAN_COMMANDS, 0,
     "end with the scan's metrics as JSON on standard error"},
    {"verbose", NULL, "verbose", CLI_SWITCH_ON, CLI_ALL_COMMANDS, 0,
     "say on standard error how the table is read"},
    {"help", NULL, NULL, CLI_SHOW_HELP, CLI_ALL_COMMANDS, 'h', "show this help"},
    {"version", NULL, NULL, CLI_SHOW_VERSION, 0, 0, "show lakescan's version"},
    {0},
};
