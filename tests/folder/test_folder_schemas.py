"""Files whose columns differ."""

import datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from folder_support import ids, write, write_avro
from support import cli


def write_all(root, *tables):
    return [write(root / f"{number}.parquet", table) for number, table in enumerate(tables)]


def test_columns_are_matched_by_name_as_duckdb_does(tool, tmp_path):
    write_all(
        tmp_path,
        pa.table({"id": [1], "name": ["a"]}),
        pa.table({"added": [2.5], "NAME": ["b"], "id": [2]}),
        pa.table({"id": [3]}),
    )
    expected = duckdb.read_parquet(f"{tmp_path}/*.parquet", union_by_name=True)
    assert cli.read(tool, tmp_path) == expected.to_arrow_table()
    assert ids(tool, tmp_path, where="added IS NULL") == [1, 3]


def test_nested_fields_are_matched_as_pyarrow_does(tool, tmp_path):
    def nested(inner):
        item = pa.array([inner])
        entries = pa.MapArray.from_arrays([0, 1], ["key"], item)
        return pa.table({"s": [{"in": inner}], "l": [[inner, None]], "m": entries})

    tables = [nested({"a": 1, "none": None}), nested({"b": "x", "a": 2, "none": [1]})]
    write_all(tmp_path, *tables)
    expected = pa.concat_tables(tables, promote_options="permissive")
    assert cli.read(tool, tmp_path).to_pylist() == expected.to_pylist()


NOON = datetime.datetime(2024, 1, 1, 12)


@pytest.mark.parametrize(
    ("first", "second", "both"),
    [
        (pa.scalar(-128, pa.int8()), pa.scalar(2**63 - 1), pa.int64()),
        (pa.scalar(-1, pa.int8()), pa.scalar(2**32 - 1, pa.uint32()), pa.int64()),
        (pa.scalar(-1), pa.scalar(2**64 - 1, pa.uint64()), pa.decimal128(20, 0)),
        (pa.scalar(2**31 - 1, pa.int32()), pa.scalar(0.1, pa.float32()), pa.float64()),
        (pa.scalar(-(2**31), pa.int32()), pa.scalar(Decimal("0.25")), pa.decimal128(12, 2)),
        (pa.scalar(Decimal("999.9")), pa.scalar(Decimal("0.125")), pa.decimal128(6, 3)),
        (pa.scalar(NOON.date()), pa.scalar(NOON), pa.timestamp("us")),
        (pa.scalar(1, pa.timestamp("ms")), pa.scalar(1, pa.timestamp("ns")), pa.timestamp("ns")),
        (pa.scalar("a"), pa.scalar(b"\xff"), pa.binary()),
        (pa.scalar(b"a", pa.binary(1)), pa.scalar(b"bc", pa.binary(2)), pa.binary()),
        (pa.scalar(None), pa.scalar("a"), pa.string()),
    ],
)
def test_types_widen(tool, tmp_path, first, second, both):
    for values in ([first, second], [second, first]):
        write_all(tmp_path, *(pa.table({"x": pa.repeat(value, 1)}) for value in values))
        expected = pa.chunked_array([pa.repeat(value, 1).cast(both) for value in values])
        assert cli.read(tool, tmp_path)["x"] == expected


@pytest.mark.parametrize(
    ("first", "second", "column"),
    [
        (1, "a", "x"),
        (2**53 + 1, 0.5, "x"),
        (True, 1, "x"),
        (Decimal("9" * 38), Decimal("0.1"), "x"),
        (NOON, NOON.replace(tzinfo=datetime.UTC), "x"),
        ([1], 1, "x"),
        ({"a": [1]}, {"a": ["b"]}, "x.a.element"),
    ],
)
def test_a_conflict_names_both_files(tool, tmp_path, first, second, column):
    tables = [pa.table({"id": [0]}), pa.table({"x": [first]}), pa.table({"x": [second]})]
    paths = write_all(tmp_path, *tables)
    message = cli.refusal(tool, tmp_path)
    assert f"the column {column} is " in message
    assert [str(path) in message for path in paths] == [False, True, True]


def test_a_value_that_the_finer_unit_cannot_hold_is_an_error(tool, tmp_path):
    far = pa.table({"x": [datetime.datetime(9999, 1, 1)]})
    paths = write_all(tmp_path, pa.table({"x": pa.array([1], pa.timestamp("ns"))}), far)
    message = cli.refusal(tool, tmp_path)
    assert str(paths[1]) in message
    assert "does not fit" in message


def test_names_that_differ_only_in_case(tool, tmp_path):
    write_all(tmp_path, pa.table({"a": [1], "A": [2]}), pa.table({"A": [4], "a": [3]}))
    assert cli.read(tool, tmp_path).to_pydict() == {"a": [1, 3], "A": [2, 4]}
    write(tmp_path / "2.parquet", a=[5])
    message = cli.refusal(tool, tmp_path)
    assert "0.parquet" in message
    assert "2.parquet" in message
    write(tmp_path / "2.parquet", pa.table([[1], [2]], names=["b", "b"]))
    assert "several are called b" in cli.refusal(tool, tmp_path)


def test_a_required_column_is_nullable_once_a_file_lacks_it(tool, tmp_path):
    write_avro(tmp_path / "a.avro", {"id": "long", "old": "int"}, [{"id": 1, "old": 1}])
    write_avro(tmp_path / "b.avro", {"id": "long", "new": "int"}, [{"id": 2, "new": 2}])
    rows = cli.read(tool, tmp_path)
    assert [field.nullable for field in rows.schema] == [False, True, True]
    assert rows.to_pydict() == {"id": [1, 2], "old": [1, None], "new": [None, 2]}


def test_a_filtered_scan_has_the_columns_of_its_files_and_of_the_first_and_last(tool, tmp_path):
    for number in range(1, 12):
        write(tmp_path / f"p={number}/a.parquet", id=[number], **{f"c{number}": [number]})
    names = cli.read(tool, tmp_path, where="p = 5").column_names
    assert names == ["id", "c1", "c11", "c5", "p"]
    assert cli.read(tool, tmp_path, where="p = 5", columns="c6").to_pydict() == {"c6": [None]}
    assert ids(tool, tmp_path, where="c6 = 6") == [6]


def test_without_merging_a_column_is_still_never_dropped(tool, tmp_path):
    write(tmp_path / "p=1/a.parquet", id=[1])
    odd = write(tmp_path / "p=2/a.parquet", id=[2], odd=[2])
    write(tmp_path / "p=3/a.parquet", id=pa.array([3], pa.int32()))
    write(tmp_path / "p=4/q=1/a.parquet", id=[4])
    last = write(tmp_path / "p=5/a.parquet", id=[5], added=[5])
    rows = cli.read(tool, tmp_path, merge_schemas=False, where="p IN (1, 3, 5)")
    assert rows.to_pydict() == {"id": [1, 3, 5], "added": [None, None, 5], "p": [1, 3, 5]}
    message = cli.refusal(tool, tmp_path, merge_schemas=False)
    assert f"{odd} has a column or a wider type that {last} lacks" in message
    assert "partition column q" in cli.refusal(tool, tmp_path, merge_schemas=False, where="p = 4")


def test_without_merging_a_partition_value_is_still_never_changed(tool, tmp_path):
    for name in ("a=1/b=1", "a=2/b=007", "a=3/b=1"):
        write(tmp_path / name / "a.parquet", id=[0])
    assert "b=007" in cli.refusal(tool, tmp_path, merge_schemas=False)
