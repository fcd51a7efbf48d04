"""Reads a random file under random queries, against a row-by-row evaluation in Python."""

import pyarrow as pa

from support import cli
from support import random_queries as queries
from support.values import assert_same_columns

QUERIES_PER_FILE = 5
POSITION = pa.field("_pos", pa.int64(), nullable=False)


def random_settings(random, row_count):
    batch_rows = random.choice([None, None, 1, 7, 64, 100, 1000, 4097])
    return {
        "engine": random.choice(["native", "native", "native", "reference"]),
        "threads": random.choice([1, 2, 5]),
        "simd": random.choice(["auto", "none", "avx2"]),
        "strings": random.choice(["plain", "plain", "view", "dictionary"]),
        "batch_rows": batch_rows and max(batch_rows, row_count // 40),
        "memory_limit": random.choice([None, None, "1MB"]),
        "limit": random.choice([None, None, None, random.randint(0, row_count + 1)]),
    }


def check_query(tool, path, random, file, whole):
    schema = file.schema if whole else file.schema.append(POSITION)
    rows = file.rows
    options = random_settings(random, len(rows))
    selection = dict.fromkeys(file.schema.names)
    if not whole and random.random() < 0.6:
        selection = queries.random_selection(random, list(schema))
        options["columns"] = queries.column_list(selection)
    if not whole:
        condition = queries.random_filter(random, schema, rows)
        options["where"] = condition.sql
        rows = [row for row in rows if condition.value(row)]
    rows = rows[: options["limit"]]
    print(cli.words("read", path, **options))

    scan = cli.scan(tool, path, **options)
    assert scan.table.schema == pa.schema(
        queries.projected_field(schema.field(name), inner, options["strings"], top=True)
        for name, inner in selection.items()
    )
    assert_same_columns(
        scan.table,
        {
            name: [queries.project(row[name], inner) for row in rows]
            for name, inner in selection.items()
        },
    )
    assert all(0 < len(batch) <= (options["batch_rows"] or len(rows)) for batch in scan.batches)
    assert scan.metrics["rows"] == len(rows)
    if random.random() < 0.15:
        assert cli.count(tool, path, **options) == len(rows)


def check_file(tool, path, random, file):
    print(file.schema, file.options, sep="\n")
    for position, row in enumerate(file.rows):
        row[POSITION.name] = position
    for query in range(QUERIES_PER_FILE):
        check_query(tool, path, random, file, whole=query == 0)
