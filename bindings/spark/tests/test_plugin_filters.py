"""The library drops the rows that fail a filter, so it must agree with Spark on every edge."""

import pytest
from battery import claimed, has_comet, total

TABLE = "iceberg.filters.edges"
# By column, its type and its values. Each row takes the values at one index, or null past the end.
COLUMNS = {
    "number": ("BIGINT", ["-9223372036854775808", "0", "7", "9223372036854775807"]),
    "flag": ("BOOLEAN", ["true", "false"]),
    "single": ("FLOAT", ["'NaN'", "0.1", "'-0.0'", "0", "'Infinity'", "'-Infinity'"]),
    "ratio": ("DOUBLE", ["0.1", "'NaN'", "0", "'-0.0'", "1e300", "'-Infinity'"]),
    "price": ("DECIMAL(38, 10)", ["-0.0000000001", "1234567890123456789012345678.5", "0"]),
    "day": ("DATE", ["'0001-01-01'", "'1582-10-10'", "'2024-02-29'", "'+12345-01-01'"]),
    "moment": ("TIMESTAMP", ["'1969-12-31 23:59:59.999999'", "'1500-01-01'", "'2024-01-01'"]),
    "clock": ("TIMESTAMP_NTZ", ["'1969-12-31 23:59:59.999999'", "'2024-01-01'"]),
    "text": ("STRING", ["''", '"it\'s"', "'5%_!'", "'5xy!'", "'é😀'", "X'ff00'", "'\\uFFFD'"]),
    "bytes": ("BINARY", ["X''", "X'00'", "X'ff'"]),
    '`a."b"`': ("INT", ["1", "2"]),
}
PUSHED = [
    "number = -9223372036854775808 OR number >= 9223372036854775807",
    "number NOT IN (0, 7)",
    "number IN (7, NULL) OR flag",
    "NOT (number <=> 7 OR flag <=> false)",
    "single = float(0.1) OR single > float('Infinity')",
    "single = float(0) OR ratio < 0D",
    "ratio >= double('NaN') OR ratio = -0.0D",
    "ratio <> 0.1D",
    "price < 0 OR price = 1234567890123456789012345678.5",
    "day <= DATE '2024-02-28' OR moment > TIMESTAMP '1970-01-01'",
    "moment = TIMESTAMP '1969-12-31 23:59:59.999999' OR clock = TIMESTAMP_NTZ '2024-01-01'",
    "text IN ('', \"it's\") OR text > 'é'",
    "startswith(text, '5%_') OR endswith(text, \"'s\") OR contains(text, '😀')",
    "NOT contains(text, '!')",
    "bytes < X'01'",
    '`a."b"` = 2 OR text IS NULL',
]
LEFT_TO_SPARK = [
    "day = DATE '1582-10-10' OR day > DATE '9999-12-31'",
    "moment < TIMESTAMP '1500-01-01 00:00:01' OR day IS NULL",
    "text = string(X'ff00') OR flag",
    f"NOT (ratio IN ({', '.join(f'{n}D' for n in range(20))}) AND number > 0)",
    "NOT (number = 7 AND length(text) = 1)",
]
ROWS = 8


@pytest.fixture
def table(spark):
    rows = [
        ", ".join(
            f"CAST({[*values, *['NULL'] * ROWS][index]} AS {kind})"
            for kind, values in COLUMNS.values()
        )
        for index in range(ROWS)
    ]
    if not spark.catalog.tableExists(TABLE):
        spark.sql(
            f"CREATE TABLE {TABLE} USING iceberg"
            " TBLPROPERTIES ('write.metadata.metrics.default' = 'none')"
            f" AS SELECT * FROM VALUES ({'), ('.join(rows)}) AS edges({', '.join(COLUMNS)})"
        )
    return TABLE


@pytest.mark.parametrize("condition", PUSHED + LEFT_TO_SPARK)
def test_filter(spark, table, condition):
    # Comet replaces the bytes that are not UTF-8, as Spark does only when it shows them.
    text = "text" if has_comet(spark) else "hex(text)"
    frame = claimed(spark, "iceberg", f"SELECT {text}, day FROM {table} WHERE {condition}")
    given = total(frame)["rows"]
    assert given == (len(frame.collect()) if condition in PUSHED else ROWS)


def test_a_random_filter_sees_the_same_rows(spark, table):
    claimed(spark, "iceberg", f"SELECT hex(text) FROM {table} WHERE rand(1) < 0.6 AND text > '5'")
