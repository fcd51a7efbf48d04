"""Timestamps that older writers mislabelled, and logical types that are Hudi's own."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from support import cli
from support import hudi_blocks as blocks
from support.hudi_table import avro_schema
from support.library import Library

# The type in the table's schema, and the one that its files were given.
LABELS = {
    "millis": (pa.timestamp("ms", "UTC"), pa.timestamp("us", "UTC")),
    "local millis": (pa.timestamp("ms"), pa.int64()),
    "local micros": (pa.timestamp("us"), pa.int64()),
}


class Times:
    """Writes days of January 2024 as counts of the declared unit, under either label."""

    def __init__(self, table, declared, stored):
        self.table, self.declared, self.stored = table, declared, stored
        table.schema = self.schema(declared)

    @staticmethod
    def schema(kind):
        nested = {"s": pa.struct({"t": kind}), "l": pa.list_(kind), "m": pa.map_(pa.string(), kind)}
        return pa.schema({"id": pa.int32(), "ts": kind, **nested})

    def time(self, day):
        return datetime(2024, 1, 1, tzinfo=self.declared.tz and UTC) + timedelta(day, 0, 7000)

    def count(self, day):
        return pa.scalar(self.time(day), self.declared).value

    @staticmethod
    def row(key, value):
        return (key, value, {"t": value}, [value], [("k", value)])

    def rows(self, days, kind=None):
        schema = self.schema(kind or self.stored)
        rows = [self.row(key, self.count(day)) for key, day in days.items()]
        return pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema)

    def check(self, tool, days, **options):
        for engine in ("reference", "native"):
            scan = cli.scan(tool, self.table.root, engine=engine, columns="id,ts,s,l,m", **options)
            found = [tuple(row.values()) for row in scan.table.sort_by("id").to_pylist()]
            assert found == [self.row(key, self.time(day)) for key, day in days.items()]
        return scan


@pytest.fixture(params=LABELS)
def times(table, request):
    return Times(table, *LABELS[request.param])


def test_base_files_are_repaired_and_pruned(tool, table, times):
    table.begin().base(times.rows({day: day for day in range(10)}), row_group_size=2).end()
    table.insert(times.rows({20: 20}, times.declared), "sound-0")
    times.check(tool, {day: day for day in [*range(10), 20]})
    scan = times.check(tool, {8: 8, 9: 9, 20: 20}, where="s.t > TIMESTAMP '2024-01-09 00:00:00'")
    assert scan.metrics["row_groups_pruned"] == 4
    times.check(tool, {3: 3}, where="ts = TIMESTAMP '2024-01-04 00:00:00.007'")


def test_blocks_are_repaired_before_they_merge(tool, table, times):
    table.insert(times.rows({1: 5, 2: 5, 3: 5, 4: 5}, times.declared))
    table.upsert(times.rows({1: 4, 2: 6}), kind=blocks.PARQUET)
    write = table.begin()
    header = {blocks.SCHEMA: json.dumps(avro_schema(times.schema(times.stored)))}
    write.log(write.deletes({3: times.count(4), 4: times.count(6)}, header)).end()
    times.check(tool, {1: 5, 2: 6, 3: 5})


def test_avro_blocks_are_repaired(tool, table, times):
    schema = avro_schema(pa.schema([("_hoodie_record_key", "string"), *times.schema(times.stored)]))
    count = times.count(3)
    record = {"_hoodie_record_key": "1", "id": 1, "ts": count}
    record |= {"s": {"t": count}, "l": [count], "m": {"k": count}}
    write = table.begin()
    header = {blocks.INSTANT: write.instant, blocks.SCHEMA: json.dumps(schema)}
    write.log(blocks.block(blocks.AVRO, header, blocks.avro_content(schema, [record]))).end()
    times.check(tool, {1: 3})


@pytest.mark.ctypes
def test_a_serialized_split_is_repaired(build, table, times):
    table.insert(times.rows({1: 3}))
    with closing(Library(build)) as library:
        (split,) = library.scan(table.root).splits()
        assert library.scan_split(split).read()["ts"].to_pylist() == [times.time(3)]


def test_int96_has_no_label_to_doubt(tool, table):
    times = Times(table, *LABELS["millis"])
    rows = times.rows({1: 3}, times.declared)
    table.begin().base(rows, use_deprecated_int96_timestamps=True).end()
    times.check(tool, {1: 3})


def test_a_vector_is_refused_where_it_is_read(table, expect, refuse):
    vector = {"type": "fixed", "name": "v", "size": 8, "logicalType": "vector", "dimension": 2}
    schema = avro_schema(table.schema)
    inner = {
        "type": "record",
        "name": "r",
        "fields": [{"name": "v", "type": vector | {"name": "w"}}],
    }
    schema["fields"] += [
        {"name": "plain", "type": ["null", vector]},
        {"name": "named", "type": "v"},
        {"name": "deep", "type": {"type": "map", "values": {"type": "array", "items": inner}}},
    ]
    table.begin().base([(1, 1, "a")]).end(schema=json.dumps(schema))
    expect([(1, 1, "a")])
    for columns in (None, "plain", "named", "deep"):
        refuse("vector", columns=columns)
