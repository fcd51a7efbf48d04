"""Hudi's file group reader on its own: a base file and log paths, with no table open."""

import json
import os
import shutil
from itertools import pairwise
from operator import itemgetter

import pyarrow as pa
import pytest
from support import hudi_blocks
from support.hudi_random import COLUMNS, RandomTable
from support.hudi_table import Table, avro_schema

SCHEMA = [
    {"name": "id", "type": "int32"},
    {"name": "ts", "type": "int64"},
    {"name": "name", "type": "string"},
]
EVENT_TIME = {
    "hoodie.record.merge.mode": "EVENT_TIME_ORDERING",
    "hoodie.table.ordering.fields": "ts",
}


@pytest.fixture
def writes(tmp_path):
    table = Table(tmp_path)
    written = [
        table.insert([(1, 5, "a"), (2, 5, "a"), (3, 5, "a")]),
        table.upsert([(1, 6, "b"), (2, 4, "b"), (4, 1, "b")]),
        table.delete({3: None}),
    ]
    shutil.rmtree(tmp_path / ".hoodie")
    return written


@pytest.fixture(params=["native", "reference"])
def read(library, writes, request):
    base, *logs = (str(write.paths[0]) for write in writes)

    def names(path=base, **members):
        payload = {"logs": logs, "properties": EVENT_TIME, **members}
        split = {"version": 1, "path": path, "schema": SCHEMA}
        split |= {"table_format": "hudi", "payload": payload}
        rows = library.scan_split(json.dumps(split), engine=request.param).read()
        return sorted(f"{row['name']}{row['id']}" for row in rows.to_pylist())

    return names


def test_a_slice(read, writes):
    assert read() == ["a2", "b1", "b4"]
    assert read(properties={}) == ["b1", "b2", "b4"]
    assert read(path=str(writes[1].paths[0])) == ["b1", "b2", "b4"]
    assert read(skip_merge=True) == ["a1", "a2", "a3", "b1", "b2", "b4"]


def test_instants(read, writes):
    _, upsert, delete = (write.instant for write in writes)
    assert read(latest=upsert) == ["a2", "a3", "b1", "b4"]
    assert read(instants=[delete]) == ["a1", "a2"]
    assert read(instants=[delete], archived_before=delete) == read()
    assert read(window={"from": upsert}) == ["b1", "b4"]


def test_a_base_row_that_is_not_admitted_beats_nothing(read, writes):
    insert, upsert, _ = (write.instant for write in writes)
    for admit in ({}, {"from": insert}, {"to": insert}, {"instants": [upsert, insert]}):
        assert read(admit=admit) == ["a2", "b1", "b4"]
    for admit in ({"after": insert}, {"from": upsert}, {"to": "0"}, {"instants": []}):
        assert read(admit=admit) == ["b1", "b2", "b4"]
        assert read(admit=admit, skip_merge=True) == ["b1", "b2", "b4"]
        assert read(admit=admit, logs=[]) == []
    with pytest.raises(Exception, match="both 'admit' and 'change'"):
        read(admit={}, change={"instant": upsert})


def test_a_parquet_block_needs_admitting_too(read, writes, tmp_path):
    table = Table(tmp_path / "other")
    table.clock = writes[0].table.clock
    (log,) = table.upsert([(1, 9, "c"), (5, 9, "c")], kind=hudi_blocks.PARQUET).paths
    logs = [str(writes[1].paths[0]), str(log)]
    assert read(logs=logs, admit={}) == ["a2", "a3", "b4", "c1", "c5"]
    assert read(logs=logs, admit={"to": writes[1].instant}) == ["a2", "a3", "b1", "b4"]


def test_spark_cannot_give_a_partial_update_without_its_row(read, tmp_path):
    table = Table(tmp_path / "other")
    logs = [str(table.upsert([(1, 9, None)], columns=["id", "ts"]).paths[0])]
    assert read(logs=logs, as_spark=True) == ["a1", "a2", "a3"]
    for members in ({"path": logs[0]}, {"skip_merge": True}):
        assert "None1" in read(logs=logs, **members)
        with pytest.raises(Exception, match="a partial update has no row to complete it"):
            read(logs=logs, as_spark=True, **members)


@pytest.mark.parametrize(("zone", "left"), [("UTC", [2]), (None, [1])])
def test_spark_guesses_the_unit_of_a_delete(library, tmp_path, zone, left):
    table = Table(tmp_path)
    table.schema = table.schema.set(1, pa.field("ts", pa.timestamp("ms", zone)))
    table.insert([(1, 2000, "a"), (2, 10**12 if zone else 2000, "a")])
    write = table.begin()
    header = {hudi_blocks.SCHEMA: json.dumps(avro_schema(table.schema))}
    write.log(write.deletes({1: 3000, 2: 10**14}, header)).end()
    (split,) = map(json.loads, library.scan(tmp_path).splits())
    for as_spark, ids in ((False, []), (True, left)):
        split["payload"]["as_spark"] = as_spark
        assert library.scan_split(json.dumps(split)).read()["id"].to_pylist() == ids


def test_spark_may_not_repair_a_list_in_parquet(library, tmp_path):
    table = Table(tmp_path)
    table.schema = table.schema.set(2, pa.field("name", pa.list_(pa.timestamp("ms"))))
    table.insert(pa.table({"id": pa.array([1], pa.int32()), "ts": [1], "name": [[1500]]}))
    (split,) = map(json.loads, library.scan(tmp_path).splits())
    assert len(library.scan_split(json.dumps(split)).read()) == 1
    split["payload"]["as_spark"] = True
    with pytest.raises(Exception, match="mislabelled timestamps in a list or a map"):
        library.scan_split(json.dumps(split)).read()


def test_unchecked_strings_may_hold_any_bytes_but_keys_may_not(library, writes):
    base, log, _ = (write.paths[0] for write in writes)
    payload = {"logs": [str(log)], "properties": EVENT_TIME}
    split = {"version": 1, "path": str(base), "schema": SCHEMA, "verify_utf8": False}
    split = json.dumps(split | {"table_format": "hudi", "payload": payload})
    # In Avro, a 2 stands before a string of one byte.
    log.write_bytes(log.read_bytes().replace(b"\2b", b"\2\xff"))
    names = pa.table(library.scan_split(split))["name"].combine_chunks().view(pa.binary())
    assert names.to_pylist() == [b"a", b"a", b"\xff", b"\xff"]
    log.write_bytes(log.read_bytes().replace(b"\2" + b"4", b"\2\xff"))
    with pytest.raises(Exception, match="a record key to merge by is not valid UTF-8"):
        library.scan_split(split).read()


def test_spark_would_change_stray_bytes_that_are_promoted_to_a_string(library, tmp_path):
    table = Table(tmp_path)
    table.upsert(pa.table({"id": pa.array([1], pa.int32()), "ts": [1], "name": [b"\xff"]}))
    (split,) = map(json.loads, library.scan(tmp_path).splits())
    split["verify_utf8"] = False
    assert len(pa.table(library.scan_split(json.dumps(split)))) == 1
    split["payload"]["as_spark"] = True
    assert len(library.scan_split(json.dumps(split | {"schema": SCHEMA[:2]})).read()) == 1
    with pytest.raises(Exception, match="Spark would change a string"):
        library.scan_split(json.dumps(split)).read()


def test_sorted_output_is_refused(read):
    with pytest.raises(Exception, match="sorted output"):
        read(sorted=True)


@pytest.mark.parametrize("seed", range(12))
def test_planned_splits_read_alone_and_in_ranges(library, tmp_path, seed):
    built = RandomTable(tmp_path, seed)
    splits = [json.loads(split) for split in library.scan(tmp_path).splits()]
    shutil.rmtree(tmp_path / ".hoodie")
    rows = []
    for split in splits:
        size = os.path.getsize(split["path"])
        cuts = [0, *sorted(built.random.sample(range(1, size), 3)), size]
        for start, end in pairwise(cuts):
            part = json.dumps(split | {"start": start, "length": end - start})
            rows += library.scan_split(part).read().select(COLUMNS).to_pylist()
    *_, latest = built.states.values()
    expected = [{name: row[name] for name in COLUMNS} for row in latest]
    assert sorted(rows, key=itemgetter("id")) == sorted(expected, key=itemgetter("id"))
