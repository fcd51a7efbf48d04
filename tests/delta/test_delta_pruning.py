"""Pruning by statistics and generated partition columns: it happens, and it loses no row."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from support import cli
from support.delta_log import (
    FILE_FIELDS,
    add_of,
    changed,
    field,
    legacy_protocol,
    metadata,
    protocol,
    statistics,
    struct,
)

WIDE_DECIMAL = Decimal("12345678901234567890.123456789")
PREFIX = "p" * 32
GENERATING = protocol("timestampNtz", writer=("generatedColumns",))


def instant(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "value", "low", "high"),
    [
        ("timestamp", instant("2024-01-01 10:00:00.123456"), *['"2024-01-01T10:00:00.123Z"'] * 2),
        ("timestamp", instant("1969-12-31 23:59:59.999500"), *['"1970-01-01T00:00:00.000Z"'] * 2),
        ("timestamp", instant("1960-01-01 00:44:30"), *['"1960-01-01T00:00:00.000-00:44"'] * 2),
        ("timestamp_ntz", datetime(2024, 1, 1, 0, 0, 0, 999), *['"2024-01-01T00:00:00"'] * 2),
        ("string", PREFIX + "z", f'"{PREFIX}"', f'"{PREFIX}"'),
        ("string", PREFIX + "😀", f'"{PREFIX}"', f'"{PREFIX}\ufffd"'),
        ("string", PREFIX[1:] + "😀", f'"{PREFIX[1:]}"', f'"{PREFIX[1:]}?\ufffd"'),
        ("decimal(29,9)", WIDE_DECIMAL, *["1.234567890123457e+19"] * 2),
        ("decimal(29,0)", Decimal(10**25), *[str(2**63 - 1)] * 2),
        ("long", 5, '"many"', "[1]"),
        ("long", 5, "null", "1e400"),
        ("double", 5.0, '"NaN"', '"NaN"'),
    ],
    ids=str,
)
def test_inexact_bounds_keep_the_row(tool, log, kind, value, low, high):
    stats = f'{{"numRecords":1,"minValues":{{"x":{low}}},"maxValues":{{"x":{high}}}}}'
    add = log.add({"x": [value]}, stats=stats)
    log.commit(protocol("timestampNtz"), metadata(field("x", kind)), add)
    assert cli.read(tool, log.root, where=f"x = '{value}'")["x"].to_pylist() == [value]


@pytest.mark.parametrize("stats", [None, "", "{", "[]", "{}", '{"numRecords":-3}', 7], ids=repr)
def test_useless_statistics_keep_the_file(tool, log, expect, stats):
    log.commit(protocol(), metadata(), log.add_ids(1, 2, stats=stats))
    expect([2], where="id = 2")
    assert cli.count(tool, log.root) == 2


def test_a_count_does_not_stop_at_the_largest_integer(tool, log):
    adds = [log.add_ids(i, stats=f'{{"numRecords":{2**62}}}') for i in range(3)]
    log.commit(protocol(), metadata(), *adds)
    assert "64-bit count" in cli.refusal(tool, log.root, "count")


def test_float_bounds_leave_out_nan(tool, log, expect):
    nan = float("nan")
    add = log.add({"x": [1.0, nan, 1.0]}, stats=statistics(3, {"x": 1.0}, {"x": 1.0}, {"x": 0}))
    log.commit(protocol(), metadata(field("x", "double")), add)
    expect([nan], where="x != 1")
    expect([nan], where="x > 5")
    assert cli.count(tool, log.root, where="x = 1") == 2
    assert expect([], where="x < 0").metrics["files_pruned"] == 1


def test_null_counts(log, kept):
    nulls = {"none": {"id": 0}, "some": {"id": 1}, "all": {"id": 2}, "unknown": {}}
    adds = [add_of(name, stats=statistics(2, {}, {}, count)) for name, count in nulls.items()]
    log.commit(protocol(), metadata(), *adds)
    assert kept("id IS NULL") == ["all", "some", "unknown"]
    assert kept("id IS NOT NULL") == kept("id = 1") == ["none", "some", "unknown"]


def test_a_checkpoint_with_only_parsed_statistics(tool, log, expect):
    """Its `id` is from before a widening, and it knows nothing of the column `new`."""
    inner = pa.struct({"t": pa.timestamp("us", "UTC"), "name": pa.string()})
    bounds = pa.struct({"id": pa.int32(), "s": inner})
    parsed = pa.struct({"numRecords": pa.int64(), "minValues": bounds, "maxValues": bounds})
    adds = []
    for i in (1, 2, 3):
        row = {"t": instant(f"2024-01-0{i} 00:00:00.000900"), "name": f"n{i}-long"}
        cut = {"id": i, "s": {"t": instant(f"2024-01-0{i}"), "name": f"n{i}"}}
        stats = {"numRecords": 1, "minValues": cut, "maxValues": cut}
        adds.append(changed(log.add({"id": [i], "s": [row]}), stats_parsed=stats))
    nested = struct(field("t", "timestamp"), field("name", "string"))
    table = metadata(field("id"), field("s", nested), field("new"))
    add_fields = {"path": FILE_FIELDS["path"], "stats_parsed": parsed}
    log.checkpoint(
        protocol(), table, *adds, path=log.path(5, "checkpoint.parquet"), add_fields=add_fields
    )
    time, name = "s.t = '2024-01-02 00:00:00.0009'", "s.name = 'n2-long'"
    for where in ("id = 2", time, name, f"{time} AND {name} AND new IS NULL"):
        assert expect([2], columns="id", where=where).metrics["files_pruned"] == 2
    assert '"files_opened":0' in cli.run(tool, "count", log.root, "--metrics").messages


def generated(log, source, partitions, start=GENERATING):
    """One file without statistics; `partitions` holds an expression, type and value for each."""
    fields = [
        field(f"g{i}", kind, {"delta.generationExpression": expression})
        for i, (expression, kind, _) in enumerate(partitions)
    ]
    values = {f"g{i}": value for i, (_, _, value) in enumerate(partitions)}
    table = metadata(source, *fields, partition_by=tuple(values))
    log.commit(start, table, add_of("file", partitionValues=values))


YEAR, MONTH = ("YEAR(t)", "integer", "2024"), ("month(`t`)", "integer", "5")
DAY, HOUR = ("DAY( T )", "integer", "15"), ("HOUR(t)", "integer", "10")
# The partitions, and the wall-clock times that they stand for: from the first up to the second.
SPANS = [
    ([("CAST(t AS DATE)", "date", "2024-05-15")], "2024-05-15", "2024-05-16"),
    ([("DATE(t)", "date", "2024-05-15")], "2024-05-15", "2024-05-16"),
    ([YEAR], "2024-01-01", "2025-01-01"),
    ([YEAR, DAY], "2024-01-01", "2025-01-01"),
    ([MONTH, YEAR], "2024-05-01", "2024-06-01"),
    ([YEAR, MONTH, DAY], "2024-05-15", "2024-05-16"),
    ([YEAR, MONTH, DAY, HOUR], "2024-05-15 10:00", "2024-05-15 11:00"),
    ([("DATE_FORMAT(t, 'yyyy-MM')", "string", "2024-12")], "2024-12-01", "2025-01-01"),
    (
        [("DATE_FORMAT(t, 'yyyy-MM-dd-HH')", "string", "2024-05-15-10")],
        "2024-05-15 10:00",
        "2024-05-15 11:00",
    ),
    ([("TRUNC(t, 'quarter')", "date", "2024-04-01")], "2024-04-01", "2024-07-01"),
    ([("TRUNC(t, 'week')", "date", "2024-05-13")], "2024-05-13", "2024-05-20"),
    ([("DATE_TRUNC('MONTH', t)", "timestamp", "2024-05-01 00:00:00")], "2024-05-01", "2024-06-01"),
    (
        [("DATE_TRUNC('hour', t)", "timestamp", "2024-05-15 10:00:00")],
        "2024-05-15 10:00",
        "2024-05-15 11:00",
    ),
]


def formatted(wall_clock, hours=0, microseconds=0):
    ticks = int(instant(wall_clock).timestamp() + hours * 3600) * 10**6 + microseconds
    return f"'{pa.scalar(ticks, pa.timestamp('us')).as_py()}'"


@pytest.mark.parametrize(("partitions", "start", "end"), SPANS, ids=str)
@pytest.mark.parametrize(
    ("zone", "west", "east", "slack"),
    [(None, -12, 14, 24), ("UTC", 0, 0, 0), ("Asia/Tokyo", 9, 9, 28)],
)
def test_generated_from_a_timestamp(log, kept, partitions, start, end, zone, west, east, slack):
    """The writer's offset was from `west` to `east` hours; `slack` hours further, none can be."""
    generated(log, field("t", "timestamp"), partitions)
    assert kept(f"t = {formatted(start, -east)}", time_zone=zone) == ["file"]
    assert kept(f"t = {formatted(end, -west, -1)}", time_zone=zone) == ["file"]
    outside = f"t < {formatted(start, -slack)} OR t >= {formatted(end, slack)} OR t IS NULL"
    assert kept(outside, time_zone=zone) == []


def test_generated_on_the_day_that_clocks_go_back(log, kept):
    generated(log, field("t", "timestamp"), [("CAST(t AS DATE)", "date", "2024-11-03")])
    for time, files in [("03 02:59", []), ("03 04:00", ["file"]), ("04 04:59", ["file"])]:
        assert kept(f"t = '2024-11-{time}:00'", time_zone="America/New_York") == files


@pytest.mark.parametrize("kind", ["date", "timestamp_ntz"])
def test_generated_from_a_type_without_a_zone(log, kept, kind):
    generated(log, field("t", kind), [YEAR, MONTH])
    assert kept("t = '2024-05-01'") == kept("t = '2024-05-31'") == ["file"]
    assert kept("t < '2024-05-01' OR t >= '2024-06-01'") == []


@pytest.mark.parametrize("expression", ["SUBSTRING(s.t, 1, 2)", "substr(s.t, 0, 2)", "s.t"])
def test_generated_from_a_string(log, kept, expression):
    generated(log, field("s", struct(field("t", "string"))), [(expression, "string", "ab")])
    assert kept("s.t = 'ab'") == kept("s.t LIKE 'a%'") == ["file"]
    assert kept("s.t < 'ab' OR s.t >= 'ac'") == []


@pytest.mark.parametrize(("prefix", "files"), [("a", []), ("ab", ["file"]), ("aé", ["file"])])
def test_a_prefix_that_came_out_short_is_the_whole_string(log, kept, prefix, files):
    generated(log, field("t", "string"), [("SUBSTRING(t, 1, 2)", "string", prefix)])
    assert kept(f"t = '{prefix}'") == ["file"]
    assert kept(f"t = '{prefix}z'") == files


@pytest.mark.parametrize(
    ("source", "partition"),
    [
        (field("t", "date"), ("YEAR(t) + 1", "integer", "2025")),
        (field("t", "date"), ("YEAR(t + 365)", "integer", "2025")),
        (field("t", "date"), ("YEAR(t2)", "integer", "2025")),
        (field("t", "date"), ("YEAR(t)", "integer", None)),
        (field("t", "date"), ("MONTH(t)", "integer", "5")),
        (field("t", "date"), ("DATE_FORMAT(t, 'yyyy-DD')", "string", "2023-99")),
        (field("t", "string"), ("SUBSTRING(t, 2, 2)", "string", "02")),
    ],
    ids=lambda value: json.dumps(value)[:40],
)
def test_other_expressions_prune_nothing(log, kept, source, partition):
    generated(log, source, [partition])
    assert kept("t = '2024-05-15'") == ["file"]


@pytest.mark.parametrize(
    ("start", "files"),
    [(legacy_protocol(1, 2), ["file"]), (protocol(), ["file"]), (legacy_protocol(1, 4), [])],
)
def test_an_expression_counts_only_where_writers_must_obey_it(log, kept, start, files):
    """Old writers copied a column's metadata to new tables, expression and all."""
    generated(log, field("t", "date"), [YEAR], start)
    assert kept("t = '2020-01-01'") == files


def test_a_filter_on_many_columns_finds_each_one_s_statistics(log, kept):
    names = [f"c{i}" for i in range(40)]
    low = {name: i for i, name in enumerate(names)}
    adds = [add_of(f"off-{name}", stats=statistics(1, *[low | {name: 99}] * 2)) for name in names]
    unknown = {name: None if name == "c7" else low[name] for name in names[:0:-1]}
    adds.append(add_of("unknown", stats=statistics(1, unknown, unknown)))
    adds.append(add_of("all-null", stats=statistics(1, {}, {}, {"c39": 1})))
    log.commit(protocol(), metadata(*map(field, names)), *adds)
    assert kept(" AND ".join(f"{name} = {low[name]}" for name in names)) == ["unknown"]
