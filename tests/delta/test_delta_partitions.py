"""Partition values and file paths, as the log writes them."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from support import cli
from support.delta_log import Log, changed, field, metadata, protocol, remove
from support.delta_vectors import inline, stored

VALUES = [
    ("string", " a%20b", " a%20b"),
    ("byte", "-128", -128),
    ("long", "9223372036854775807", 2**63 - 1),
    ("float", "1.5", 1.5),
    ("double", "1.0E-5", 1e-5),
    ("double", "-Infinity", float("-inf")),
    ("double", "NaN", float("nan")),
    ("decimal(5,2)", "-1.5", Decimal("-1.50")),
    ("decimal(12,10)", "1E-10", Decimal("1E-10")),
    ("boolean", "false", False),
    ("binary", "\x01a", b"\x01a"),
    ("date", "0001-01-01", date(1, 1, 1)),
    ("timestamp_ntz", "2024-01-01 10:00:00.000001", datetime(2024, 1, 1, 10, 0, 0, 1)),
]


def partitioned(kind, **properties):
    table = metadata(field("id"), field("p", kind), partition_by=("p",), properties=properties)
    return protocol("timestampNtz"), table


def add_in(log, text, *ids, **members):
    return log.add_ids(*ids, partitionValues={"p": text}, **members)


@pytest.mark.parametrize("checkpointed", [False, True])
def test_each_type_and_its_null(log, expect, checkpointed):
    names = [f"p{i}" for i in range(len(VALUES))]
    kinds, texts, values = zip(*VALUES, strict=True)
    table = metadata(field("id"), *map(field, names, kinds), partition_by=names)
    forms = [
        dict(zip(names, texts, strict=True)),
        dict.fromkeys(names, ""),
        dict.fromkeys(names),
    ]
    adds = [log.add_ids(i, partitionValues=values) for i, values in enumerate(forms)]
    log.commit(protocol("timestampNtz"), table, *adds)
    if checkpointed:
        log.checkpoint(protocol("timestampNtz"), table, *adds)
    nulls = [None] * len(names)
    expect([(0, *values), (1, *nulls), (2, *nulls)])
    expect([1, 2], columns="id", where=" AND ".join(f"{name} IS NULL" for name in names))
    expect([0], columns="id", where="p0 <> 'z' OR p1 NOT IN (1) OR NOT (p9 = TRUE)")


def test_an_empty_value_is_null_in_the_change_feed(log, expect):
    log.commit(*partitioned("string", **{"delta.enableChangeDataFeed": "true"}), add_in(log, "", 1))
    expect([(1, None)], "changes", columns="id,p", where="p IS NULL")


def test_values_come_from_the_log_alone(log, expect):
    log.commit(
        *partitioned("string"),
        add_in(log, "x", 1),
        add_in(log, "y", 2, name="p=folder/a.parquet"),
        log.add({"id": [3], "p": ["file"]}, partitionValues={"p": "z"}),
    )
    expect([(1, "x"), (2, "y"), (3, "z")])
    expect([], where="p IN ('folder', 'file')")


def test_selecting_only_the_partition_column(log, expect):
    write_deltalake(log.root, pa.table({"id": range(5), "p": list("aabbc")}), partition_by=["p"])
    expect(list("aabbc"), columns="p")
    assert expect(list("bb"), columns="p", where="p = 'b'").metrics["files_pruned"] == 2


@pytest.mark.parametrize(("zone", "hour"), [(None, 10), ("America/New_York", 15), ("+02:00", 8)])
def test_timestamps_without_a_zone(tool, log, monkeypatch, zone, hour):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    texts = ["2024-01-01 10:00:00", "2024-01-01 10:00:00.123456", "2024-01-01T10:00:00.000001Z"]
    log.commit(*partitioned("timestamp"), *(add_in(log, text, i) for i, text in enumerate(texts)))
    assert cli.read(tool, log.root, time_zone=zone).sort_by("id")["p"].to_pylist() == [
        datetime(2024, 1, 1, hour, tzinfo=UTC),
        datetime(2024, 1, 1, hour, 0, 0, 123456, UTC),
        datetime(2024, 1, 1, 10, 0, 0, 1, UTC),
    ]
    assert cli.count(tool, log.root, time_zone=zone, where=f"p = '2024-01-01 {hour:02}:00:00'") == 1


@pytest.mark.parametrize(("kind", "text"), [("byte", "128"), ("long", "1.5"), ("date", "soon")])
def test_a_value_of_another_type_matters_only_while_its_file_is_live(
    log, expect, refuse, kind, text
):
    add = add_in(log, text, 1)
    log.commit(*partitioned(kind), add)
    refuse(f"'{text}'", "column p", "part-0.parquet")
    log.commit(remove(add))
    expect([])


@pytest.mark.parametrize("values", ["p=x", ["x"], {"p": ["x"]}, {"p": {"value": "x"}}], ids=str)
def test_malformed_partition_values_are_not_nulls(log, refuse, values):
    log.commit(*partitioned("string"), log.add_ids(1, partitionValues=values))
    refuse("partitionValues", log.path(0).name)


def test_paths_are_decoded_once(tool, log, expect):
    log.commit(
        protocol(),
        metadata(),
        log.add_ids(1, name="p=a%20b/f", path="p=a%2520b/f"),
        log.add_ids(2, name="p=a+b/f"),
        log.add_ids(3, name="p=é #?/f", path="p=%C3%A9%20%23%3F/f"),
        log.add_ids(4, name="t=10:30/f"),
    )
    expect([1, 2, 3, 4])
    for location in (f"{log.root}/", log.root.as_uri()):
        assert cli.read(tool, location).num_rows == 4


def test_a_shallow_clone(log, expect, tmp_path):
    source = Log(tmp_path / "the source")
    _, (vector,) = stored(source.root, [0], absolute=True)
    first, second = source.add_ids(1, 2, name="a"), source.add_ids(3, 4, name="b")
    first = changed(first, path=(source.root / "a").as_uri(), deletionVector=vector)
    second = changed(second, path=f"file:{tmp_path}/the%20source/b")
    log.commit(protocol("deletionVectors"), metadata(), first, second, log.add_ids(5, name="a"))
    expect([2, 3, 4, 5])
    log.commit(remove(first), remove(second), changed(second, deletionVector=inline([1])))
    expect([3, 5])
