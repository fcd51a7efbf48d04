"""Corners of the merge, the change feed and the archive."""

import json

import pyarrow as pa
import pytest
from support import cli
from support import hudi_blocks as blocks
from support.hudi_table import avro_schema


@pytest.mark.parametrize(
    ("unit", "short", "ticks"), [("millis", "ms", 1000), ("micros", "us", 10**6)]
)
def test_a_delete_counts_time_in_the_unit_of_its_schema(table, expect, unit, short, ticks):
    declared = avro_schema(table.schema)
    declared["fields"][1]["type"][1] = {"type": "long", "logicalType": f"timestamp-{unit}"}
    schema = json.dumps(declared)
    times = pa.array([5 * ticks] * 3, pa.timestamp(short, "UTC"))
    table.begin().base(pa.table({"id": pa.array([1, 2, 3], pa.int32()), "ts": times})).end()
    write = table.begin()
    deletes = {1: 5 * ticks - 1, 2: 5 * ticks, 3: 6 * ticks}
    write.log(write.deletes(deletes, {blocks.SCHEMA: schema})).end(schema=schema)
    expect([(1,)], columns="id")


@pytest.mark.parametrize("version", [6])
class TestBaseFilesWithoutChangeLogs:
    OLD = ((1, 1, "a"), (2, 1, "b"))
    NEW = (3, 1, "c")

    @pytest.fixture
    def changes(self, tool, table):
        """Rewrites the first commit's file, and gives the changes of doing so."""
        table.configure({"table.type": "COPY_ON_WRITE", "table.cdc.enabled": "true"})
        first = table.begin("commit").base(self.OLD).end()

        def rewrite(kept, new, group="f0-0", **counts):
            write = table.begin("commit")
            rows = pa.concat_tables([first.stored(kept, group), write.stored(new, group)])
            write.base(rows, group).stats[""][0] |= {
                "prevCommit": first.instant if group == "f0-0" else "null",
                "numWrites": len(rows),
                "numInserts": len(new),
                "cdcStats": {},
                **counts,
            }
            write.end()
            found = cli.read(tool, table.root, "changes", after=first.instant).to_pylist()
            return sorted((row["id"], row["_change_type"]) for row in found)

        return rewrite

    def test_every_update_was_late(self, changes):
        assert changes(self.OLD, []) == []

    def test_an_insert_filled_a_small_file(self, changes):
        assert changes(self.OLD, [self.NEW]) == [(3, "insert")]

    def test_new_rows_took_the_place_of_all_the_old(self, changes):
        found = changes([], [self.NEW], numDeletes=2)
        assert found == [(1, "delete"), (2, "delete"), (3, "insert")]

    def test_a_new_group_had_nothing_to_delete(self, changes):
        assert changes([], [], "f1-0", numDeletes=1) == []

    @pytest.mark.parametrize("count", ["numDeletes", "numUpdateWrites"])
    def test_other_changes_are_an_error(self, changes, count):
        with pytest.raises(AssertionError, match="without logging its changes"):
            changes(self.OLD[:1], [], **{count: 1})


def test_the_archive_is_not_read_again_for_each_commit(table, expect, refuse):
    first = table.insert([(1, 1, "first")])
    later = [table.upsert([(1, time, "later")]) for time in range(2, 52)]
    later.append(table.begin("replacecommit").base([(2, 1, "other")], "f1-0").end(["f0-0"]))
    table.upsert([(2, 2, "active")], "f1-0")
    history = table.archive([first, *later])
    scan = expect([(1, 1, "first")], at=first.instant)
    assert scan.metrics["bytes_read"] < 10 * history.stat().st_size

    for write in (first, *later[:-1]):
        write.paths[0].unlink()
    refuse("f0-0", at=first.instant)


@pytest.mark.parametrize("end", ["\0", '1"'])
def test_an_archived_completion_time_must_be_an_instant(table, refuse, end):
    table.configure({"table.cdc.enabled": "true"})
    first = table.insert([(1, 1, "first")])
    table.upsert([(1, 2, "active")])
    first.bound = end
    table.archive([first])
    refuse("is not an instant", "all.parquet", command="changes", from_=first.instant)


@pytest.mark.parametrize("version", [6])
def test_archived_records_of_no_bytes_cannot_stand_for_many_values(table, refuse):
    first = table.insert([(1, 1, "first")])
    table.upsert([(1, 2, "active")])
    first.forget()
    fields = [{"name": f"f{number}", "type": "null"} for number in range(1000)]
    schema = {"type": "record", "name": "entry", "fields": fields}
    header = {blocks.INSTANT: first.instant, blocks.SCHEMA: json.dumps(schema)}
    log = table.timeline / "archived" / ".commits_.archive.1_1-0-1"
    log.parent.mkdir()
    log.write_bytes(blocks.block(blocks.AVRO, header, blocks.avro_content(schema, [{}] * 10)))
    refuse("malformed", log.name, at=first.instant)


def test_a_key_of_several_columns_without_meta_fields(table, expect):
    table.configure({"populate.meta.fields": "false", "table.recordkey.fields": "id,name"})
    table.insert([(1, 1, "a"), (1, 1, "b"), (1, 1, ""), (1, 1, None), (2, 1, "a")])
    table.upsert([(1, 2, "b"), (1, 3, None), (3, 4, "a")])
    table.delete({"id:2,name:a": 9, "id:1,name:__empty__": 9})
    expect([(1, 1, "a"), (1, 2, "b"), (1, 3, None), (3, 4, "a")])


def test_a_double_among_several_ordering_columns(table, expect):
    table.schema = pa.schema({"id": pa.int32(), "ts": pa.int64(), "score": pa.float64()})
    table.configure({"table.ordering.fields": "ts,score"})
    pairs = [(-2.0, -1.0), (-1.0, -2.0), (-1.0, 1.0), (1.0, -1.0), (1.5, 10.0), (10.0, 1.5)]
    table.insert([(key, 1, old) for key, (old, _) in enumerate(pairs)])
    table.upsert([(key, 1, new) for key, (_, new) in enumerate(pairs)])
    expect([(key, 1, max(pair)) for key, pair in enumerate(pairs)])


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("é€😀", r"hoodie.table.ordering.fields=\u00E9\u20ac\uD83D\uDE00"),
        ("rank", "  hoodie.table.ordering.fields : ra\\\r\n    nk\r\n! a comment\r\n"),
        ("a=b\tc", r"hoodie.table.ordering.fields a\=b\tc"),
    ],
)
def test_properties_as_java_writes_them(table, expect, name, line):
    table.schema = pa.schema({"id": pa.int32(), "ts": pa.int64(), name: pa.int64()})
    table.insert([(1, 1, 5), (2, 2, 5)])
    table.upsert([(1, 2, 4), (2, 1, 6)])
    with (table.root / ".hoodie/hoodie.properties").open("a", newline="") as file:
        file.write(line)
    expect([(1, 1), (2, 1)], columns="id,ts")


def test_a_savepoint_does_not_bring_back_a_replaced_group(table, expect):
    saved = table.insert([(1, 1, "saved")])
    (table.timeline / f"{saved.instant}_{table.tick()}.savepoint").touch()
    replace = table.begin("replacecommit").base([(1, 2, "new")], "f1-0").end(["f0-0"])
    table.insert([(2, 1, "active")], "f2-0")
    table.archive([replace])
    expect([(1, 2, "new"), (2, 1, "active")])


@pytest.mark.parametrize("version", [6])
def test_a_damaged_archive_is_an_error(table, refuse):
    table.configure({"table.cdc.enabled": "true"})
    first = table.insert([(1, 1, "first")])
    table.upsert([(1, 2, "active")])
    path = table.archive([first])
    path.write_bytes(path.read_bytes()[:-20])
    refuse(path.name, command="changes", from_=first.instant)


def test_a_damaged_change_log_is_an_error(refuse, spark_table):
    location = spark_table("cdc_cow_both_v9")
    path = min(location.glob("p0/.*.cdc"))
    path.write_bytes(path.read_bytes()[:-20])
    refuse(path.name, command="changes", location=location, after="0")
