"""EXISTS_DEFAULT: what a column is in the files that lack it."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from support import cli
from support.delta_log import field, metadata, protocol, statistics


def defaulted(kind, sql, **more):
    keys = {"EXISTS_DEFAULT": sql, "CURRENT_DEFAULT": "7"} | more
    return metadata(field("id"), field("d", kind, keys))


@pytest.mark.parametrize(
    ("kind", "sql", "value"),
    [
        ("boolean", "true", True),
        ("byte", "-5Y", -5),
        ("short", "300S", 300),
        ("long", "-9223372036854775808L", -(2**63)),
        ("long", "CAST(42 AS BIGINT)", 42),
        ("float", "CAST('1.5' AS FLOAT)", 1.5),
        ("double", "CAST('0.1' AS FLOAT)", 0.10000000149011612),
        ("double", "1.0E-5D", 1e-5),
        ("double", "CAST('-Infinity' AS DOUBLE)", float("-inf")),
        ("decimal(6,2)", "CAST(1.5BD AS DECIMAL(6, 2))", Decimal("1.50")),
        ("decimal(6,2)", "-12.25BD", Decimal("-12.25")),
        ("string", r"'it\'s \\ (é), AS'", r"it's \ (é), AS"),
        ("string", "'it''s'", "it's"),
        ("string", "''", ""),
        ("string", "'NULL'", "NULL"),
        ("string", "'a' collate UTF8_LCASE", "a"),
        ("string", "CAST(12 AS STRING)", "12"),
        ("char(3)", "'a'", "a  "),
        ("binary", "X'00FF'", b"\0\xff"),
        ("binary", "X''", b""),
        ("date", "DATE '2024-02-29'", date(2024, 2, 29)),
        ("date", "CAST('2024-02-29' AS DATE)", date(2024, 2, 29)),
        ("timestamp_ntz", "TIMESTAMP_NTZ '2024-01-02 03:04:05'", datetime(2024, 1, 2, 3, 4, 5)),
        ("integer", "NULL", None),
        ("integer", "CAST(NULL AS INT)", None),
        ({"type": "array", "elementType": "long"}, "CAST(NULL AS ARRAY<BIGINT>)", None),
    ],
    ids=str,
)
def test_constants_as_spark_stores_them(log, expect, kind, sql, value):
    log.commit(protocol("timestampNtz"), defaulted(kind, sql), log.add_ids(1))
    expect([(1, value)])


@pytest.mark.parametrize(("zone", "hour"), [(None, 3), ("Europe/Paris", 2)])
def test_a_timestamp_is_in_the_zone_of_the_scan(tool, log, zone, hour):
    log.commit(
        protocol(), defaulted("timestamp", "TIMESTAMP '2024-01-02 03:00:00'"), log.add_ids(1)
    )
    rows = cli.read(tool, log.root, time_zone=zone)
    assert rows["d"].to_pylist() == [datetime(2024, 1, 2, hour, tzinfo=UTC)]


@pytest.mark.parametrize("nulls", [{}, {"d": 1}], ids=["unmentioned", "counted as null"])
def test_filters_and_counts_see_the_default(tool, log, expect, nulls):
    older = log.add_ids(1, stats=statistics(1, {}, {}, nulls))
    newer = log.add(
        {"id": [2], "d": pa.nulls(1, pa.int64())}, stats=statistics(1, {}, {}, {"d": 1})
    )
    log.commit(protocol(), defaulted("long", "42L"), older, newer)
    for where, row in (("d = 42", 1), ("d IS NOT NULL", 1), ("d IS NULL", 2)):
        expect([row], columns="id", where=where)
        assert cli.count(tool, log.root, where=where) == 1


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("long", "1 + 1"),
        ("long", "1.5BD"),
        ("byte", "300"),
        ("long", ""),
        ("long", "(" * 5000),
        ("string", "current_user()"),
        ("string", "'open\\"),
        ("string", "X'FF'"),
        ("string", "CAST(1.0D AS STRING)"),
        ({"type": "array", "elementType": "long"}, "ARRAY(1L)"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_any_other_is_an_error_only_where_it_is_needed(log, expect, refuse, kind, sql):
    log.commit(protocol(), defaulted(kind, sql), log.add({"id": [1], "d": [None]}))
    log.commit(log.add_ids(2))
    expect([(1, None)], at=0)
    expect([1, 2], columns="id")
    refuse("column d", "EXISTS_DEFAULT", "part-1.parquet")
