"""Which version of a record wins."""

import json
from contextlib import closing

import pyarrow as pa
import pytest
from support import cli
from support import hudi_blocks as blocks
from support.hudi_table import PAYLOADS
from support.library import Library

EVENT, COMMIT = "EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING"
EVENT_ID, COMMIT_ID = "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5", "ce9acb64-bde0-424c-9b91-f6ebba25356d"
MODE, PAYLOAD = "record.merge.mode", "compaction.payload.class"
STRATEGY_6, STRATEGY_8 = "compaction.record.merger.strategy", "record.merge.strategy.id"
OVERWRITE = PAYLOADS + "OverwriteWithLatestAvroPayload"

both_formats = pytest.mark.parametrize("kind", [blocks.AVRO, blocks.PARQUET])


@pytest.mark.parametrize(
    ("version", "properties", "mode", "source"),
    [
        (9, {MODE: EVENT}, EVENT, MODE),
        (9, {MODE: COMMIT}, COMMIT, MODE),
        (8, {MODE: EVENT, PAYLOAD: OVERWRITE}, EVENT, MODE),
        (8, {STRATEGY_8: COMMIT_ID}, COMMIT, STRATEGY_8),
        (8, {STRATEGY_8: EVENT_ID, PAYLOAD: OVERWRITE}, EVENT, STRATEGY_8),
        (6, {STRATEGY_6: EVENT_ID, PAYLOAD: OVERWRITE}, COMMIT, OVERWRITE),
        (6, {PAYLOAD: PAYLOADS + "DefaultHoodieRecordPayload"}, EVENT, "DefaultHoodieRecord"),
        (6, {PAYLOAD: PAYLOADS + "EventTimeAvroPayload"}, EVENT, "EventTimeAvroPayload"),
        (6, {}, EVENT, "ordering"),
        (6, {"table.precombine.field": None}, COMMIT, "ordering"),
    ],
)
def test_the_mode_and_its_source(tool, table, expect, properties, mode, source):
    table.configure({MODE: None, PAYLOAD: None} | properties)
    table.insert([(1, 5, "a"), (2, 5, "a"), (3, 5, "a")])
    table.upsert([(1, 4, "b"), (2, 5, "b"), (3, 6, "b")])
    expect([(1, 5, "a") if mode == EVENT else (1, 4, "b"), (2, 5, "b"), (3, 6, "b")])

    for command in ("explain", "info"):
        rows = dict(tuple(row.values()) for row in cli.listing(tool, command, table.root))
        assert rows["merge mode"] == mode
        assert source in rows["merge mode source"]
    log = cli.run(tool, "read", table.root, "--verbose").messages
    assert mode in log
    assert source in log


def test_one_block_mixes_deletes_with_and_without_a_time(table, expect):
    table.insert([(key, 5, "a") for key in range(7)])
    table.delete({0: 4, 1: 5, 2: 6, 3: None, 4: blocks.DEFAULT_ORDERING, 5: 0, 99: 9})
    expect([(0, 5, "a"), (5, 5, "a"), (6, 5, "a")])
    table.order_by_event_time(False)
    expect([(6, 5, "a")])


def test_a_row_inserted_again_after_its_delete(table, expect):
    table.insert([(1, 5, "a"), (2, 5, "a"), (3, 5, "a")])
    table.delete({1: None, 2: 7, 3: 7})
    table.upsert([(1, 5, "b"), (2, 7, "b"), (3, 6, "b")])
    expect([(1, 5, "b"), (2, 7, "b")])


@both_formats
@pytest.mark.parametrize(
    ("column", "gone", "kept", "properties"),
    [
        ("_hoodie_is_deleted", True, False, {}),
        (
            "op",
            "D",
            "U",
            {
                "record.merge.property.hoodie.payload.delete.field": "op",
                "record.merge.property.hoodie.payload.delete.marker": "D",
            },
        ),
    ],
)
def test_delete_markers(tool, table, expect, kind, column, gone, kept, properties):
    table.configure(properties)
    table.schema = table.schema.append(pa.field(column, pa.scalar(gone).type))
    table.insert([(key, 5, "a", None) for key in range(4)])
    table.upsert(
        [(0, 6, "b", gone), (1, 4, "b", gone), (2, 6, "b", kept), (9, 6, "b", gone)], kind=kind
    )
    expect([(1, "a"), (2, "b"), (3, "a")], columns="id,name")
    assert cli.count(tool, table.root) == 3


def test_only_a_marked_record_replaces_a_delete_without_a_time(table, expect):
    table.schema = table.schema.append(pa.field("_hoodie_is_deleted", pa.bool_()))
    table.insert([(1, 5, "a", False), (2, 5, "a", False)])
    table.delete(dict.fromkeys([1, 2], blocks.DEFAULT_ORDERING))
    table.delete({1: 4})
    table.upsert([(2, 4, "b", True)])
    expect([(2, 5, "a", False)])


@both_formats
def test_partial_updates_keep_the_other_columns(table, expect, kind):
    table.schema = table.schema.append(pa.field("n", pa.int32()))
    table.insert([(1, 5, "a", 1), (2, 5, "a", 2), (3, 5, "a", 3)])
    table.upsert([(1, 6, None, 0), (2, 6, "b", 0)], kind=kind, columns=["ts", "name"])
    table.upsert([(2, 7, "", 20), (3, 4, "", 30)], kind=kind, columns=["ts", "n"])
    expect([(1, 6, None, 1), (2, 7, "b", 20), (3, 5, "a", 3)])
    expect([(1,), (20,), (3,)], columns="n")
    expect([(2,)], columns="id", where="name = 'b' AND n = 20")


def test_positions_hold_only_for_their_base_file(table, expect):
    first = table.insert([(1, 5, "a"), (2, 5, "a"), (3, 5, "a")])
    slow = table.begin()
    content = slow.data([(1, 6, "b")], header=blocks.positions([0], first.instant))
    slow.log(content + slow.deletes({2: None}, blocks.positions([1], first.instant)))
    table.begin("compaction").base([(3, 5, "a"), (1, 5, "a"), (2, 5, "a")]).end()
    slow.end()
    expect([(1, 6, "b"), (3, 5, "a")])


def test_positions_tell_rows_with_one_key_apart(table, expect):
    first = table.insert([(1, 5, "first"), (1, 5, "second")])
    table.upsert([(1, 6, "new")], header=blocks.positions([1], first.instant))
    expect([(1, 5, "first"), (1, 6, "new")], engines=["native"])
    expect([(1, 6, "new"), (1, 5, "second")], engines=["reference"])


def test_keys_merge_within_a_group_only(table, expect):
    table.insert([(1, 5, "a")])
    table.insert([(1, 5, "twin")], "f1-0")
    table.upsert([(1, 6, "b")])
    expect([(1, 6, "b"), (1, 5, "twin")])


@both_formats
def test_filters_run_after_the_merge(tool, table, expect, kind):
    table.begin().base([(1, 5, "a"), (2, 5, "m"), (3, 5, "x")], row_group_size=1).end()
    table.upsert([(1, 6, "z"), (2, 4, "z"), (4, 1, "a")], kind=kind, row_group_size=1)
    table.upsert([(4, 2, "b")], kind=kind)
    expect([], where="name = 'a'")
    expect([(1, 6, "z")], where="name = 'z'")
    expect([(4, 2, "b")], where="ts < 5")
    expect([(4, 2, "b")], where="id > 3")
    expect([(1, 6, "z")], where="_hoodie_record_key = '1' OR name = 'a'")
    assert cli.count(tool, table.root, where="name = 'z'") == 1


@pytest.mark.parametrize("where", ["id = 150", "_hoodie_record_key = '150'"])
def test_filters_on_the_key_skip_row_groups(table, expect, where):
    table.begin().base([(key, 5, "a") for key in range(100, 200)], row_group_size=10).end()
    table.upsert([(110, 6, "b"), (150, 6, "b")])
    assert expect([(150, 6, "b")], where=where).metrics["row_groups_pruned"] >= 9


def test_the_winner_supplies_the_meta_columns(table, expect):
    first = table.insert([(1, 5, "a"), (2, 5, "a")])
    second = table.upsert([(1, 6, "b"), (2, 4, "b")])
    columns = "_hoodie_record_key,_hoodie_commit_time"
    expect([("1", second.instant), ("2", first.instant)], columns=columns)


@pytest.mark.parametrize("version", [6])
class TestOverwritePayloadOfHudi0:
    """The answers follow HoodieMergedLogRecordScanner and the payload's preCombine in 0.15.0."""

    @pytest.fixture(autouse=True)
    def payload(self, table):
        table.configure({PAYLOAD: OVERWRITE, STRATEGY_6: EVENT_ID})

    @both_formats
    def test_logs_meet_by_ordering_value_and_then_overwrite_the_base(self, table, expect, kind):
        table.insert([(key, 9, "base") for key in range(3)])
        table.upsert([(key, 5, "first") for key in range(4)], kind=kind)
        table.upsert([(0, 4, "second"), (1, 5, "second"), (3, 4, "second")], kind=kind)
        expect([(0, 5, "first"), (1, 5, "second"), (2, 5, "first"), (3, 5, "first")])
        expect([(1,)], columns="id", where="name = 'second'")

    def test_a_delete_competes_with_log_records_only(self, table, expect):
        table.insert([(key, 9, "base") for key in range(5)])
        table.upsert([(key, 5, "log") for key in range(4)])
        table.delete({0: 4, 1: 5, 2: None, 3: blocks.DEFAULT_ORDERING, 4: 1})
        expect([(0, 5, "log")])

    def test_any_record_replaces_a_delete_but_not_a_marked_record(self, table, expect):
        table.schema = table.schema.append(pa.field("_hoodie_is_deleted", pa.bool_()))
        table.insert([(1, 9, "base", False), (2, 9, "base", False)])
        table.delete({1: 7})
        table.upsert([(2, 7, "marked", True)])
        table.upsert([(1, 1, "again", False), (2, 1, "again", False)])
        expect([(1, 1, "again", False)])

    def test_a_delete_ordered_by_a_string_always_wins(self, table, expect):
        table.configure({"table.precombine.field": "name"})
        table.upsert([(1, 0, "m"), (2, 0, "m")])
        table.upsert([(1, 0, "a")])
        table.delete({2: ("StringWrapper", {"value": "a"})})
        expect([(1, 0, "m")])

    @pytest.mark.parametrize(
        "properties",
        [
            {MODE: COMMIT},
            {STRATEGY_6: COMMIT_ID},
            {STRATEGY_8: COMMIT_ID},
            {"table.precombine.field": None},
        ],
    )
    def test_otherwise_the_last_write_wins(self, table, expect, properties):
        table.configure(properties)
        table.upsert([(1, 5, "first")])
        table.upsert([(1, 4, "second")])
        expect([(1, 4, "second")])


@pytest.mark.parametrize("version", [6])
def test_deletes_under_the_event_time_payload_of_hudi_0(table, expect):
    """In 0.15.0, an empty payload removes any stored row, and loses preCombine to any record."""
    table.insert([(key, 5, "base") for key in range(4)])
    table.upsert([(1, 6, "log")])
    table.delete({0: 4, 1: 4, 2: 9, 3: 9})
    table.upsert([(2, 6, "again"), (3, 4, "again")])
    table.configure({STRATEGY_6: EVENT_ID})
    expect([(1, 6, "log"), (2, 6, "again"), (3, 5, "base")])
    table.configure({STRATEGY_6: None, STRATEGY_8: EVENT_ID})
    expect([(0, 5, "base"), (1, 6, "log")])


@pytest.mark.parametrize("version", [6])
@pytest.mark.ctypes
def test_a_split_says_whether_it_merges_as_hudi_0(build, table):
    table.configure({PAYLOAD: OVERWRITE})
    table.upsert([(1, 5, "first")])
    table.upsert([(1, 4, "second")])
    with closing(Library(build)) as library:
        (text,) = library.scan(table.root).splits()
        assert library.scan_split(text).read()["name"].to_pylist() == ["first"]
        split = json.loads(text)
        del split["payload"]["hudi_0"]
        assert library.scan_split(json.dumps(split)).read()["name"].to_pylist() == ["second"]


def test_a_row_from_several_places_has_no_position(table, expect, refuse):
    (base,) = table.insert([(1, 5, "a"), (2, 5, "a")]).paths
    table.upsert([(1, 6, None)], columns=["ts"])
    expect([(1, str(base)), (2, str(base))], columns="id,_file")
    expect([(2, 1)], columns="id,_pos", where="id = 2")
    refuse("_pos", columns="id,_pos")
