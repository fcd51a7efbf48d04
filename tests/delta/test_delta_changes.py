"""Ranges of commits: the change feed and incremental reads."""

from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from support import cli
from support.delta_log import (
    changed,
    field,
    mapped,
    metadata,
    numbered,
    protocol,
    remove,
    statistics,
)
from support.delta_vectors import inline

FEED = {"delta.enableChangeDataFeed": "true"}
START = (protocol("deletionVectors"), metadata(properties=FEED))


@pytest.fixture
def expect_changes(expect):
    def check(rows, **options):
        return expect(rows, "changes", columns="id,_change_type,_commit_version", **options)

    return check


def cdc(log, columns, **members):
    return {"cdc": log.add(columns, dataChange=False, **members)["add"]}


def test_a_feed_written_by_deltalake(log, expect):
    rows = pa.table({"id": [1, 2, 3], "p": ["a", "a", "b"]})
    write_deltalake(log.root, rows, partition_by=["p"], configuration=FEED)
    DeltaTable(log.root).update({"id": "20"}, predicate="id = 2")
    DeltaTable(log.root).delete("id = 1")
    DeltaTable(log.root).delete("p = 'b'")
    columns = "id,p,_change_type,_commit_version"
    updates = [(2, "a", "update_preimage", 1), (20, "a", "update_postimage", 1)]
    deletes = [(1, "a", "delete", 2), (3, "b", "delete", 3)]
    expect(updates + deletes, "changes", columns=columns, after=0)
    expect(updates, "changes", columns=columns, from_=1, to=1)
    expect(deletes, "changes", columns=columns, where="_change_type = 'delete'")


def test_adds_are_inserts_and_removes_are_deletes(tool, log, expect_changes):
    first = log.add_ids(1, 2, deletionVector=inline([0]))
    times = [datetime(2024, 1, day, tzinfo=UTC) for day in (1, 2)]
    log.commit(*START, first, time=times[0])
    log.commit(remove(first), log.add_ids(3), time=times[1])
    expect_changes([(2, "insert", 0), (2, "delete", 1), (3, "insert", 1)])
    feed = cli.read(tool, log.root, "changes")
    assert feed.column_names == ["id", "_change_type", "_commit_version", "_commit_timestamp"]
    assert feed["_commit_timestamp"].to_pylist() == [times[0], times[1], times[1]]
    assert (
        expect_changes([(2, "insert", 0)], where="_commit_version = 0").metrics["files_kept"] == 1
    )


def test_cdc_files_alone_tell_a_commit(log, expect_changes):
    first = log.add_ids(1, 2)
    log.commit(*START, first)
    log.commit(remove(first), log.add_ids(2), cdc(log, {"id": [1], "_change_type": ["delete"]}))
    expect_changes([(1, "delete", 1)], from_=1)


@pytest.mark.parametrize("mode", ["name", "id"])
def test_cdc_files_under_column_mapping(log, expect_changes, mode):
    properties = FEED | {"delta.columnMapping.mode": mode}
    schema = pa.schema([numbered("col-1", pa.int64(), 1), ("_change_type", pa.string())])
    log.commit(protocol("columnMapping"), metadata(mapped("old", "long", 1), properties=properties))
    log.commit(cdc(log, pa.table([[1], ["delete"]], schema=schema)))
    log.commit(metadata(mapped("id", "long", 1), properties=properties))
    expect_changes([(1, "delete", 1)])


def test_a_cdc_file_must_say_what_changed(log, refuse):
    log.commit(*START, cdc(log, {"id": [1]}))
    refuse("_change_type", "part-0.parquet", command="changes")


def test_a_data_file_s_own_change_type_is_not_used(log, expect_changes):
    log.commit(*START, log.add({"id": [1, 2], "_change_type": [None, "delete"]}))
    expect_changes([(1, "insert", 0), (2, "insert", 0)], where="_change_type = 'insert'")


def test_rewrites_change_nothing(log, expect, expect_changes):
    first = log.add_ids(1)
    log.commit(*START, first)
    log.commit(remove(first, dataChange=False), log.add_ids(1, dataChange=False))
    expect_changes([(1, "insert", 0)])
    expect([1], from_=0)


def test_a_merge_that_changed_no_row(log, expect_changes):
    first = log.add_ids(1)
    counts = {f"numTargetRows{verb}": "0" for verb in ("Inserted", "Updated", "Deleted")}
    info = {"commitInfo": {"operation": "MERGE", "operationMetrics": counts}}
    log.commit(*START, first)
    log.commit(info, remove(first), log.add_ids(1))
    expect_changes([], from_=1)


@pytest.mark.parametrize("order", [1, -1])
def test_changed_vectors_give_their_difference(tool, log, expect_changes, order):
    add = log.add_ids(0, 1, 2, 3)
    log.commit(*START, add)
    for deleted in ([0], [0, 1], [1, 3], []):
        alive = [i for i in range(4) if i not in deleted]
        tight = statistics(4, {"id": alive[0]}, {"id": alive[-1]}, tightBounds=True)
        new = changed(add, deletionVector=inline(deleted) if deleted else None, stats=tight)
        log.commit(*[remove(add), new][::order])
        add = new
    of_zero = [(0, "delete", 1), (0, "insert", 3)]
    others = [(1, "delete", 2), (3, "delete", 3), (1, "insert", 4), (3, "insert", 4)]
    expect_changes(of_zero + others, after=0)
    expect_changes(of_zero, after=0, where="id = 0")


def test_the_feed_must_be_on_throughout(log, refuse, expect_changes):
    log.commit(protocol(), metadata(), log.add_ids(0))
    log.commit(metadata(properties=FEED), log.add_ids(1))
    log.commit(metadata(), log.add_ids(2))
    refuse("version 0", "delta.enableChangeDataFeed", command="changes")
    refuse("version 2", "delta.enableChangeDataFeed", command="changes", from_=1)
    expect_changes([(1, "insert", 1)], from_=1, to=1)


def test_a_remove_without_its_partition_values(log, refuse):
    add = log.add_ids(1, partitionValues={"p": "1"})
    table = metadata(field("id"), field("p"), partition_by=("p",), properties=FEED)
    log.commit(protocol(), table, add)
    log.commit(remove(add, partitionValues=None))
    refuse("part-0.parquet", "partition values", command="changes")


def test_an_added_or_widened_column(log, expect):
    narrow = log.add({"id": pa.array([1], pa.int32())})
    log.commit(protocol("typeWidening"), metadata(field("id", "integer")), narrow)
    wide = field("id", "long", {"delta.typeChanges": [{"fromType": "integer", "toType": "long"}]})
    log.commit(metadata(wide, field("new")), log.add({"id": [2**40], "new": [3]}))
    expect([(1, None), (2**40, 3)], from_=0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (field("x"), field("y")),
        (field("x"), field("x", "string")),
        (field("x"), field("x", "integer")),
        (field("x", "float"), field("x", "double")),
        (field("x", "timestamp"), field("x", "timestamp_ntz")),
    ],
    ids=lambda column: f"{column['name']}-{column['type']}",
)
def test_a_replaced_schema(log, refuse, old, new):
    log.commit(protocol("timestampNtz"), metadata(old, properties=FEED))
    log.commit(metadata(new, properties=FEED))
    refuse("version 0", "schema change", "column x", command="changes")


def test_a_widened_float_vouches_only_for_its_own_column(log, expect, refuse):
    change = {"delta.typeChanges": [{"fromType": "float", "toType": "double"}]}
    other = field("other", "double", change)
    tenth = pa.array([0.1], pa.float32())
    add = log.add({"x": tenth}, stats=statistics(1, {"x": 0.1}, {"x": 0.1}))
    log.commit(protocol("typeWidening"), metadata(field("x", "float"), other), add)
    log.commit(metadata(field("x", "double", change), other))
    expect(tenth.to_pylist(), from_=0, columns="x", where=f"x = {tenth[0].as_py()}")
    log.commit(metadata(field("x", "double"), other))
    refuse("version 0", "column x", from_=0)


def test_a_later_generation_expression_says_nothing_of_earlier_files(log, expect):
    def table(expression):
        year = field("year", "integer", {"delta.generationExpression": expression})
        columns = (field("a", "date"), field("b", "date"), year)
        return metadata(*columns, partition_by=("year",), properties=FEED)

    add = log.add(
        {"a": [date(2020, 1, 1)], "b": [date(2024, 1, 1)]}, partitionValues={"year": "2020"}
    )
    log.commit(protocol(writer=("generatedColumns",)), table("YEAR(a)"), add)
    log.commit(table("YEAR(b)"), remove(add))
    expect(["insert", "delete"], "changes", columns="_change_type", where="b = '2024-01-01'")


def test_incremental_reads(tool, log, expect, refuse):
    adds = [log.add_ids(i) for i in range(4)]
    log.commit(protocol(), metadata(), adds[0])
    log.commit(adds[1])
    log.commit(adds[2])
    log.commit(remove(adds[1]))
    log.commit(adds[3])
    expect([0, 1, 2], to=2)
    expect([1, 2], from_=1, to=2)
    expect([3], after=3)
    expect([], after=4)
    assert cli.count(tool, log.root, after=0, to=2) == 2
    refuse("version 3", "removes", "--skip-changes", from_=2)
    refuse("version 5", "0 to 4", from_=5)
    refuse("version 5", "0 to 4", to=5)
    refuse("starts at version 2", from_=2, to=1, status=2)


def test_skipping_changes_passes_over_whole_commits(tool, log, expect, refuse):
    adds = [log.add_ids(0, 1), log.add_ids(2), log.add_ids(3)]
    log.commit(*START, adds[0])
    log.commit(adds[1])
    log.commit(remove(adds[1], dataChange=False), log.add_ids(2, dataChange=False))
    log.commit(changed(adds[0], deletionVector=inline([0])), log.add_ids(9), remove(adds[0]))
    log.commit(adds[2])
    expect([2], after=0, to=2)
    refuse("version 3", "--skip-changes", after=0)
    expect([2, 3], after=0, skip_changes=True)
    assert cli.count(tool, log.root, after=0, skip_changes=True) == 2


@pytest.mark.parametrize("command", ["read", "changes"])
@pytest.mark.parametrize("to", [None, 1])
def test_nothing_comes_after_the_newest_version(log, expect, command, to):
    add = log.add_ids(0)
    log.commit(*START, add)
    log.commit(remove(add))
    expect([], command, after=1, to=to)


def test_a_range_whose_commits_were_cleaned_up(log, expect, refuse):
    adds = [log.add_ids(0), log.add_ids(1)]
    log.commit(*START, adds[0])
    log.commit(adds[1])
    log.checkpoint(*START, *adds)
    log.commit(log.add_ids(2))
    log.delete_commits(0, 1)
    refuse("version 0", "1 to 2", from_=0)
    refuse("commit 1", from_=1)
    expect([2], after=1)
