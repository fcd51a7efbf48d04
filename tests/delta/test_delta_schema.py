"""How data files are matched to the table's schema: mapping, evolution, widening, row tracking."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from support.delta_log import (
    field,
    legacy_protocol,
    mapped,
    metadata,
    numbered,
    protocol,
    statistics,
    struct,
)
from support.delta_vectors import inline

MODE = "delta.columnMapping.mode"
TRACKING = {
    "delta.enableRowTracking": "true",
    "delta.rowTracking.materializedRowIdColumnName": "kept-id",
    "delta.rowTracking.materializedRowCommitVersionColumnName": "kept-version",
}


def mapped_file(log, mode, value):
    """Only what the mode goes by is right: the other of name and id belongs to another column."""

    def column(number, other, kind=None):
        name, field_id = (number, other) if mode == "name" else (other, number)
        return numbered(f"col-{name}", kind or pa.int64(), field_id)

    schema = pa.schema([column(2, 1, pa.struct([column(4, 3), column(3, 4)])), column(1, 2)])
    bounds = {"col-1": value, "col-2": {"col-3": value + 1}, "a": -1}
    return log.add(
        pa.table([[(value + 2, value + 1)], [value]], schema=schema),
        partitionValues={"col-5": f"p{value}", "p": "logical"},
        stats=statistics(1, bounds, bounds),
    )


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping(log, expect, mode):
    inner = struct(mapped("x", "long", 3), mapped("y", "long", 4))
    fields = [mapped("a", "long", 1), mapped("s", inner, 2), mapped("p", "string", 5)]
    log.commit(
        legacy_protocol(2, 5),
        metadata(*fields, partition_by=("p",), properties={MODE: mode}),
        mapped_file(log, mode, 10),
        mapped_file(log, mode, 20),
    )
    for where in ("a = 20", "s.x = 21", "p = 'p20'"):
        assert expect([(20, {"x": 21, "y": 22}, "p20")], where=where).metrics["files_pruned"] == 1


@pytest.mark.parametrize("mode", ["name", "id"])
def test_a_column_dropped_and_added_again(log, expect, mode):
    schema = pa.schema([numbered("col-1", pa.int64(), 1), numbered("col-2", pa.int64(), 2)])
    add = log.add(pa.table([[1], [2]], schema=schema))
    before = metadata(mapped("a", "long", 1), mapped("b", "long", 2), properties={MODE: mode})
    log.commit(protocol("columnMapping"), before, add)
    log.commit(metadata(mapped("c", "long", 1), mapped("b", "long", 3), properties={MODE: mode}))
    assert expect([(1, None)], where="b IS NULL").table.column_names == ["c", "b"]
    assert expect([(1, 2)], at=0).table.column_names == ["a", "b"]


def test_mapping_by_id_needs_a_file_with_ids(log, refuse):
    table = metadata(mapped("a", "long", 1), properties={MODE: "id"})
    log.commit(protocol("columnMapping"), table, log.add({"col-1": [1]}))
    refuse("part-0.parquet", "id")


def test_void_and_absent_fields_are_null(log, expect):
    element = struct(field("x"), field("new"))
    items = {"type": "array", "elementType": element, "containsNull": True}
    inner = struct(field("x"), field("v", "void"), field("new"))
    log.commit(
        protocol(),
        metadata(field("v", "void"), field("s", inner), field("l", items), field("new")),
        log.add({"s": [{"x": 1}, None], "l": [[{"x": 2}], []], "_change_type": [None, "insert"]}),
    )
    first = (None, {"x": 1, "v": None, "new": None}, [{"x": 2, "new": None}], None)
    assert expect([first, (None, None, [], None)]).table["v"].type == pa.null()
    expect([{"new": None}, None], columns="s.new", where="v IS NULL")


def test_names_match_in_any_case_without_mapping(log, expect):
    add = log.add({"name": ["a"], "s": [{"INNER": 1}]})
    log.commit(
        protocol(), metadata(field("Name", "string"), field("S", struct(field("Inner")))), add
    )
    expect([("a", {"Inner": 1})], where="Name = 'a'")


def widened(old, new):
    return field("x", new, {"delta.typeChanges": [{"fromType": old, "toType": new}]})


@pytest.mark.parametrize(
    ("old", "new", "stored", "bound", "value"),
    [
        ("byte", "integer", pa.scalar(-5, pa.int8()), -5, -5),
        ("integer", "long", pa.scalar(7, pa.int32()), 7, 7),
        ("integer", "double", pa.scalar(7, pa.int32()), 7, 7.0),
        ("integer", "decimal(12,2)", pa.scalar(7, pa.int32()), 7, Decimal("7.00")),
        ("long", "decimal(22,2)", pa.scalar(2**62), 2**62, Decimal(f"{2**62}.00")),
        ("decimal(3,2)", "decimal(20,4)", pa.scalar(Decimal("1.25")), 1.25, Decimal("1.2500")),
        ("float", "double", pa.scalar(0.1, pa.float32()), 0.1, 0.10000000149011612),
        ("date", "timestamp_ntz", pa.scalar(date(2024, 1, 2)), "2024-01-02", datetime(2024, 1, 2)),
    ],
    ids=str,
)
def test_widened_types(log, expect, old, new, stored, bound, value):
    add = log.add({"x": pa.array([stored])}, stats=statistics(1, {"x": bound}, {"x": bound}))
    log.commit(protocol("typeWidening", "timestampNtz"), metadata(widened(old, new)), add)
    expect([value], where=f"x = '{value}'")
    assert expect([], where=f"x < '{type(value)(-9) if old != 'date' else '2000-01-01'}'").metrics[
        "files_pruned"
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("long", "integer"), ("long", "double"), ("date", "timestamp")]
)
def test_a_type_change_that_is_not_a_widening(log, refuse, old, new):
    log.commit(protocol("typeWidening"), metadata(widened(old, new)))
    refuse("column x", f"from {old} to {new}")


def test_a_file_of_another_type(log, refuse):
    log.commit(protocol(), metadata(), log.add({"id": ["1"]}))
    refuse("part-0.parquet", "id")


def test_an_unknown_type_blocks_only_its_column(log, expect, refuse):
    add = log.add({"id": [1], "span": [2]})
    log.commit(protocol(), metadata(field("id"), field("span", "interval day")), add)
    refuse("span", "interval day", engine="native")
    expect([1], columns="id")


@pytest.mark.parametrize(
    ("name", "stored"),
    [("địa_chỉ", "ĐỊA_CHỈ"), ("ⱥ", "Ⱥ"), ("i̇l", "İL"), ("οδός", "ΟΔΌΣ"), ("𐐨", "𐐀"), ("ß", "ẞ")],
)
def test_names_match_in_any_case(log, expect, name, stored):
    assert stored.lower() == name

    def add(value):
        bounds = {stored: value, "s": {stored: value}}
        return log.add(
            {stored: [value], "s": [{stored: value}]},
            partitionValues={f"p{stored}": str(value)},
            stats=statistics(1, bounds, bounds),
        )

    columns = field(name), field("s", struct(field(name))), field(f"p{name}")
    log.commit(protocol(), metadata(*columns, partition_by=(f"p{stored}",)), add(1), add(2))
    for column in (f'"{stored}"', f's."{stored}"', f'"p{stored}"'):
        assert expect([(2, {name: 2}, 2)], where=f"{column} = 2").metrics["files_pruned"] == 1
    expect([1, 2], columns=stored)


@pytest.mark.parametrize(("name", "stored"), [("straße", "STRASSE"), ("ıl", "IL"), ("il", "İL")])
def test_names_that_differ_in_more_than_case(log, expect, name, stored):
    assert stored.lower() != name
    log.commit(protocol(), metadata(field(name)), log.add({stored: [1]}))
    expect([None])


def test_a_column_does_not_take_the_statistics_of_its_namesake(log, expect):
    add = log.add({"a": [1], "A": [2]}, stats=statistics(1, {"a": 1}, {"a": 1}))
    log.commit(protocol(), metadata(field("a"), field("A")), add)
    expect([(1, 2)], where="A = 2")


@pytest.mark.parametrize(("kind", "greatest"), [("integer", 2**31 - 1), ("byte", 127)])
def test_integers_that_are_stored_wider(log, expect, refuse, kind, greatest):
    """Parquet's first format has no uint32, so pyarrow stores one as an int64."""

    def add(*values):
        return log.add({"n": pa.array(values, pa.uint32())}, writing={"version": "1.0"})

    log.commit(protocol(), metadata(field("n", kind)), add(0, greatest, None))
    expect([0, greatest, None])
    expect([greatest], where=f"n = {greatest}")
    log.commit(add(1, 2**32 - 1))
    refuse("column n", "4294967295 does not fit")
    refuse("column n", "4294967295 does not fit", where="n > 1")


@pytest.mark.parametrize("mode", ["none", "name", "id"])
@pytest.mark.parametrize("checkpointed", [False, True])
def test_row_tracking(log, expect, mode, checkpointed):
    column = numbered("a" if mode == "none" else "col-1", pa.int64(), 1)
    rewritten = pa.schema([column, ("kept-id", pa.int64()), ("kept-version", pa.int64())])
    actions = [
        protocol("columnMapping", "deletionVectors", writer=("rowTracking", "domainMetadata")),
        metadata(mapped("a", "long", 1), properties=TRACKING | {MODE: mode}),
        log.add(
            pa.table([[1, 2, 3]], schema=pa.schema([column])),
            baseRowId=100,
            defaultRowCommitVersion=4,
            deletionVector=inline([1]),
        ),
        log.add(
            pa.table([[4, 5], [7, None], [None, 2]], schema=rewritten),
            baseRowId=200,
            defaultRowCommitVersion=5,
        ),
    ]
    log.commit(*actions)
    if checkpointed:
        log.checkpoint(*actions)
    expect([1, 3, 4, 5])
    columns = "a,_row_id,_row_commit_version"
    expect([(1, 100, 4), (3, 102, 4), (4, 7, 5), (5, 201, 2)], columns=columns)
    expect([3, 5], where="_row_id > 100")


def test_row_ids_need_row_tracking(log, refuse):
    log.commit(protocol(), metadata(), log.add_ids(1))
    refuse("_row_id", "row tracking", columns="_row_id")
