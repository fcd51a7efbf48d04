"""Pruning by partition values, manifest summaries and bounds: that it happens, and is sound."""

import struct
from decimal import Decimal
from pathlib import Path
from random import Random
from uuid import UUID

import pyarrow as pa
import pytest
from pyiceberg.transforms import parse_transform
from support import cli
from support.iceberg_files import arrow_field, field, parse_type
from support.random_files import random_scalar
from support.random_queries import random_filter

HOUR = 3_600_000_000
DAY = 24 * HOUR
NO_BOUNDS = {"lower_bounds": None, "upper_bounds": None, "null_value_counts": None}


def apply(transform, kind, value):
    return parse_transform(transform).transform(parse_type(kind))(value)


@pytest.mark.parametrize(
    ("kind", "transform", "stored", "wanted", "other", "where"),
    [
        ("string", "identity", "string", "a", "b", "x = 'a'"),
        ("long", "identity", "long", None, 1, "x IS NULL"),
        ("double", "identity", "double", float("nan"), 1.0, "x > 5"),
        ("int", "truncate[10]", "int", -1, 0, "x = -1"),
        ("string", "truncate[2]", "string", "é😀z", "é€z", "x LIKE 'é😀%'"),
        ("decimal(9,2)", "truncate[50]", "decimal(9,2)", Decimal("1.49"), Decimal("1.50"), "x<1.5"),
        ("string", "bucket[16]", "int", "iceberg", "a", "x IN ('iceberg')"),
        ("decimal(9,2)", "bucket[16]", "int", Decimal("-1.28"), Decimal("14.20"), "x = -1.28"),
        ("date", "bucket[16]", "int", 1, 3, "x = '1970-01-02'"),
        ("timestamp_ns", "bucket[16]", "int", 1001, 3000, "x = '1970-01-01 00:00:00.000001001'"),
        ("date", "year", "int", 729, 730, "x < '1972-01-01'"),
        ("timestamp", "month", "int", 59 * DAY - 1, 59 * DAY, "x < '1970-03-01'"),
        ("timestamptz", "day", "date", -2 * HOUR, DAY, "x = '1969-12-31 22:00:00'"),
        ("timestamptz", "day", "int", -2 * HOUR, DAY, "x = '1969-12-31 22:00:00'"),
        ("timestamptz", "hour", "int", -2 * HOUR, -3 * HOUR, "x = '1969-12-31 22:00:00'"),
    ],
)
def test_each_transform(table, expect, monkeypatch, kind, transform, stored, wanted, other, where):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    table.set_schema(field(1, "x", kind))
    table.set_spec((1, transform, stored))
    files = [table.data([x], apply(transform, kind, x), **NO_BOUNDS) for x in (wanted, other)]
    table.commit(*files)
    table.commit(table.data([other], apply(transform, kind, other), **NO_BOUNDS))
    assert expect([wanted], where=where).metrics["files_pruned"] == 2


@pytest.mark.parametrize("kind", ["int", "long"])
def test_the_specifications_hash_of_34(table, kept, kind):
    table.set_schema(field(1, "x", kind))
    table.set_spec((1, "bucket[2147483647]", "int"))
    right, wrong = (table.data([34], bucket, **NO_BOUNDS) for bucket in (2017239379, 2017239378))
    table.commit(right, wrong)
    assert kept("x = 34") == {right["file_path"]}


@pytest.mark.parametrize(("transform", "value"), [("void", None), ("future[3]", 99)])
def test_each_manifest_has_its_own_spec_and_some_prune_nothing(table, expect, transform, value):
    table.set_spec((1, "identity", "long"))
    table.commit(table.data([1], 1), table.data([2], 2))
    table.set_spec((1, transform, "long"))
    table.commit(table.data([1, 3], value))
    assert expect([1, 1], where="id = 1").metrics["files_pruned"] == 1


def test_neither_engine_needs_a_lost_file_of_another_partition(table, expect, refuse):
    table.set_spec((1, "identity", "long"))
    table.commit(table.data([1], 1), lost := table.data([2], 2))
    name = Path(lost["file_path"]).name
    next(table.root.rglob(name)).unlink()
    expect([1], where="id = 1")
    for engine in ("reference", "native"):
        refuse(name, where="id >= 1", engine=engine)


def test_old_writers_stored_negative_days_one_too_high(table, expect):
    table.set_schema(field(1, "x", "timestamp"))
    table.set_spec((1, "day", "date"))
    table.commit(table.data([-2 * HOUR], 0))
    expect([-2 * HOUR], where="x < '1970-01-01'")


def test_summaries_spare_a_manifest_but_only_with_bounds(tool, table):
    table.set_spec((1, "identity", "long"))
    for value in (1, 2):
        table.commit(table.data([value], value))
    table.manifests[0]["partitions"] = [{"contains_null": False}]
    table.save()
    Path(table.manifests[1]["manifest_path"]).unlink()
    assert cli.read(tool, table.root, where="id = 1")["id"].to_pylist() == [1]


def test_bounds_and_counts(table, kept):
    table.set_schema(field(1, "x", "double"))
    files = [table.data(rows) for rows in ([1.0, 2.0], [3.0, None], [None], [1.0, float("nan")])]
    table.commit(*files)
    for where, places in {"x > 2": [1, 3], "x IS NULL": [1, 2], "x = 2": [0]}.items():
        assert kept(where) == {files[place]["file_path"] for place in places}


def test_an_upper_bound_cut_to_milliseconds(table, expect):
    table.set_schema(field(1, "x", "timestamptz"))
    table.commit(table.data([1999], upper_bounds=table.data([1000])["upper_bounds"]))
    expect([1999], where="x > '1970-01-01 00:00:00.001998'")
    assert expect([], where="x >= '1970-01-01 00:00:00.002'").metrics["files_pruned"] == 1


TRANSFORMS = {
    "int": ["identity", "bucket[3]", "truncate[100]"],
    "string": ["identity", "bucket[3]", "truncate[1]"],
    "decimal(9,2)": ["identity", "bucket[3]", "truncate[100]"],
    "date": ["identity", "bucket[3]", "year", "month", "day"],
    "timestamptz": ["identity", "bucket[3]", "year", "month", "day", "hour"],
    "double": ["identity"],
}


@pytest.mark.parametrize("seed", range(3))
def test_random_filters_lose_no_row(tool, table, seed):
    random = Random(seed)
    columns = [field(i, f"c{i}", kind) for i, kind in enumerate(TRANSFORMS, 1)]
    table.set_schema(*columns, field(9, "id"))
    schema = pa.schema(map(arrow_field, columns))
    rows = []
    for column in columns * 2:
        kind, transform = column["type"], random.choice(TRANSFORMS[column["type"]])
        keeps_type = transform.startswith(("identity", "truncate"))
        table.set_spec((column["id"], transform, kind if keeps_type else "int"))
        groups = {}
        for _ in range(5):
            row = {
                f.name: random_scalar(random, f.type, False) if random.random() < 0.85 else None
                for f in schema
            }
            value = apply(transform, kind, row[column["name"]])
            groups.setdefault(repr(value), (value, []))[1].append((*row.values(), len(rows)))
            rows.append(row)
        members = random.choice([{}, NO_BOUNDS])
        table.commit(*(table.data(group, value, **members) for value, group in groups.values()))
    pruned = 0
    for _ in range(15):
        condition = random_filter(random, schema, rows)
        scan = cli.scan(tool, table.root, columns="id", where=condition.sql)
        wanted = [number for number, row in enumerate(rows) if condition.value(row)]
        assert sorted(scan.table["id"].to_pylist()) == wanted, condition.sql
        pruned += scan.metrics["files_pruned"]
    assert pruned > 0


def test_a_filter_on_many_columns_finds_each_one_s_statistics(table, kept):
    row = tuple(range(40))
    table.set_schema(*(field(100 - i, f"c{i}") for i in row))
    off = [
        table.data([(*row[:i], value, *row[i + 1 :])]) for i in (0, 17, 39) for value in (99, None)
    ]
    matching = [
        table.data([row]),
        table.data([row], **NO_BOUNDS),
        table.data([row[:5]], fields=table.fields[:5]),
    ]
    table.commit(*off, *matching)
    where = " AND ".join(f"c{i} = {i}" for i in row)
    assert kept(where) == {file["file_path"] for file in matching}


@pytest.mark.parametrize("kind", ["string", "binary"])
@pytest.mark.parametrize("level", ["summary", "file"])
def test_an_upper_bound_that_was_cut_and_not_rounded_up(table, expect, kept, kind, level):
    def formatted(text):
        return text if kind == "string" else text.encode()

    table.set_schema(field(1, "x", kind))
    table.set_spec(*[(1, "identity", kind)] * (level == "summary"))
    long, other = formatted("customer-account-000042"), formatted("another")
    wanted = table.data([long], long)
    wanted["upper_bounds"][0]["value"] = wanted["lower_bounds"][0]["value"] = b"customer-account"
    table.commit(wanted)
    for summary in table.manifests[0]["partitions"]:
        summary["lower_bound"] = summary["upper_bound"] = b"customer-account"
    table.commit(table.data([other], other))
    expect([long], where="x = 'customer-account-000042'")
    assert kept("x > 'customer-account-000020'") == {wanted["file_path"]}
    assert kept("x > 'd'") == set()


@pytest.mark.parametrize("length", [0, 8, 12])
def test_a_summary_that_was_cut_to_any_length(table, expect, length):
    value = "日本語のとても長い名前"
    table.set_schema(field(1, "x", "string"))
    table.set_spec((1, "identity", "string"))
    table.commit(table.data([value], value))
    (summary,) = table.manifests[0]["partitions"]
    summary["lower_bound"] = summary["upper_bound"] = value.encode()[:length]
    table.save()
    expect([value], where=f"x = '{value}'")


def test_uuid_bounds_that_java_merged_from_row_groups(tool, table, kept):
    def signed(value):
        return struct.unpack(">qq", value)

    random = Random(7)
    table.set_schema(field(1, "u", "uuid"))
    files, values = [], []
    for count in [1, 2, 3] * 4:
        # Few high halves, so that the low ones decide too.
        made = [
            [random.choice([b"\x10", b"\x90", b"\xf0"]) * 8 + random.randbytes(8) for _ in "ab"]
            for _ in range(count)
        ]
        rows = [value for group in made for value in group]
        bounds = {
            "lower_bounds": [{"key": 1, "value": min(map(min, made), key=signed)}],
            "upper_bounds": [{"key": 1, "value": max(map(max, made), key=signed)}],
        }
        files.append(table.data(rows, split_offsets=list(range(count)), **bounds))
        values += rows
    table.commit(*files)
    for value in values:
        assert cli.count(tool, table.root, where=f"u = '{UUID(bytes=value)}'") == 1
    single = {file["file_path"] for file in files[::3]}
    assert not single & kept(f"u = '{UUID(int=0)}'")
    assert not single & kept(f"u = '{UUID(int=2**128 - 1)}'")
