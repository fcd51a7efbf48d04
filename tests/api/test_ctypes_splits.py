"""The JSON of splits, as docs/splits.md describes it."""

import json
import re
from decimal import Decimal
from itertools import product
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc
from support.random_files import write_random_file
from support.random_queries import column_list, project, random_filter, random_selection
from support.values import assert_same_columns

GUIDE = Path(__file__).resolve().parents[2] / "docs" / "splits.md"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


@pytest.fixture
def read(library, path):
    def rows(*schema, settings=None, **members):
        split = {"version": 1, "path": str(path), "schema": schema, **members}
        return library.scan_split(json.dumps(split), **settings or {}).read()

    return rows


def field(name, kind, *children, **members):
    return {"name": name, "type": kind, "children": children or None, **members}


def numbered(name, kind, number):
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(number)})


@pytest.mark.parametrize("seed", range(40))
def test_random_scan_survives_serializing(library, path, seed):
    random = Random(seed)
    file = write_random_file(random, path, 100)
    selection = random_selection(random, list(file.schema))
    condition = random_filter(random, file.schema, file.rows)
    scan = library.scan(path, columns=column_list(selection), where=condition.sql)
    (split,) = scan.splits()
    table = library.scan_split(split).read()
    rows = [project(row, selection) for row in file.rows if condition.value(row)]
    assert_same_columns(table, {name: [row[name] for row in rows] for name in selection})
    assert table.schema.equals(scan.read().schema, check_metadata=True)


@pytest.mark.parametrize("where", ["Other = NULL OR id = 2", '"a""b" > 1e30 OR id = 2'])
def test_split_keeps_columns_that_its_filter_folds_away(library, path, where):
    pq.write_table(pa.table({name: [1, 2] for name in ("id", "other", 'a"b', "unused")}), path)
    (split,) = library.scan(path, columns="id", where=where).splits()
    assert_same_columns(library.scan_split(split).read(), {"id": [2]})
    assert "unused" not in split


def test_example_in_the_guide(library, path):
    split = json.loads(re.search(r"```json\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1])
    schema = pa.schema([numbered("x", pa.int32(), 1), numbered("y", pa.list_(pa.string()), 2)])
    pq.write_table(pa.table({"x": [5, 500], "y": [[], ["new"]]}, schema), path)
    table = library.scan_split(json.dumps(split | {"path": str(path)})).read()
    assert_same_columns(table, {"id": [500], "tags": [["new"]], "day": [19875]})


def test_nested_fields_match_by_id(path, read):
    inner = pa.struct([numbered("a", pa.int32(), 2), numbered("b", pa.string(), 3)])
    schema = pa.schema([numbered("old", pa.list_(inner), 1)])
    pq.write_table(pa.table({"old": [[{"a": 1, "b": "x"}, None], None]}, schema), path)
    children = field("a", "string", id=3), field("b", "int64", id=2), field("c", "date", id=9)
    table = read(field("new", "list", field("element", "struct", *children), id=1), match="id")
    assert_same_columns(table, {"new": [[{"a": "x", "b": 1, "c": None}, None], None]})


def test_struct_keeps_its_nulls_when_the_file_has_none_of_its_fields(path, read):
    pq.write_table(pa.table({"s": [{"gone": [1, 2]}, None, {"gone": None}]}), path)
    table = read(field("s", "struct", field("added", "string")))
    assert_same_columns(table, {"s": [{"added": None}, None, {"added": None}]})


def test_names_match_by_physical_name_then_ignoring_case(path, read):
    pq.write_table(pa.table({"col-1": [1], "UPPER": [2]}), path)
    table = read(field("a", "int64", physical_name="col-1"), field("upper", "int64"))
    assert_same_columns(table, {"a": [1], "upper": [2]})


def test_a_name_is_found_among_many_that_differ_only_in_case(path, read):
    names = ["".join(letters) for letters in product("aA", "bB", "cC", "dD", "eE")]
    pq.write_table(pa.table({name: [number] for number, name in enumerate(names)}), path)
    table = read(*[field(name, "int64") for name in ("x", "y", "z", "ABCDE", "Abcde")])
    assert (table["ABCDE"].to_pylist(), table["Abcde"].to_pylist()) == ([31], [16])


@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize(
    ("stored", "kind", "literal", "value"),
    [
        (pa.scalar(-128, pa.int8()), "int64", "-128", -128),
        (pa.scalar(2**32 - 1, pa.uint32()), "int64", "4294967295", 2**32 - 1),
        (pa.scalar(-7, pa.int32()), "double", "-7", -7.0),
        (pa.scalar(0.5, pa.float32()), "double", "0.5", 0.5),
        (pa.scalar(-7, pa.int32()), "decimal(12,2)", "-7", Decimal("-7.00")),
        (pa.scalar(Decimal("-1.5")), "decimal(20,3)", "-1.5", Decimal("-1.500")),
        (pa.scalar(-1, pa.date32()), "timestamp(6)", "'1969-12-31'", -86_400_000_000),
        (pa.scalar(1, pa.timestamp("ms")), "timestamptz(6)", "'1970-01-01 00:00:00.001'", 1000),
        (pa.scalar(b"text" * 30), "string", repr("text" * 30), "text" * 30),
        (pa.scalar(b"text" * 30, pa.binary(120)), "binary", repr("text" * 30), b"text" * 30),
    ],
    ids=lambda value: str(value.type) if isinstance(value, pa.Scalar) else "",
)
def test_widening_comes_before_pruning(path, read, dictionary, stored, kind, literal, value):
    table = pa.table({"x": pa.array([stored.as_py(), None], stored.type)})
    pq.write_table(table, path, use_dictionary=dictionary, bloom_filter_options={"x": {"ndv": 9}})
    assert_same_columns(read(field("x", kind)), {"x": [value, None]})
    assert_same_columns(read(field("x", kind), where=f"x = {literal}"), {"x": [value]})
    assert_same_columns(read(field("x", kind), where=f"x <> {literal}"), {"x": []})


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        (pa.array([2**40]), field("x", "int32")),
        (pa.array([0.1]), field("x", "float")),
        (pa.array([Decimal("1.25")]), field("x", "decimal(9,1)")),
        (pa.array([2**62], pa.timestamp("ms")), field("x", "timestamp(6)")),
        (pa.array([b"\xff"]), field("x", "string")),
        (pa.array([1]), field("x", "string")),
        (pa.array([[1]]), field("x", "struct", field("element", "int64"))),
        (pa.array([1, None]), field("x", "int64", nullable=False)),
    ],
)
def test_what_does_not_fit_the_schema_is_refused(path, read, stored, wanted):
    pq.write_table(pa.table({"x": stored}), path)
    with pytest.raises(OSError, match=r"data\.parquet.*column x"):
        read(wanted)


@pytest.mark.parametrize("strings", ["plain", "view", "dictionary"])
def test_values_replace_the_files_and_fallbacks_fill_in(path, read, strings):
    pq.write_table(pa.table({"part": ["stale"] * 3, "a": [7, None, 9], "b": [None, 5, None]}), path)
    table = read(
        *[field(name, "string") for name in ("part", "unset", "absent")],
        *[field(name, "int64") for name in "abc"],
        values={"part": "more than twelve bytes", "unset": None},
        fallbacks={"a": "1"},
        position_fallbacks={"b": "100", "c": "200"},
        settings={"strings": strings},
    )
    texts = {"part": ["more than twelve bytes"] * 3, "unset": [None] * 3, "absent": [None] * 3}
    assert_same_columns(table, texts | {"a": [7, 1, 9], "b": [100, 5, 102], "c": [200, 201, 202]})


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_fallbacks_fill_a_column_of_the_null_type(path, read, engine):
    pq.write_table(pa.table({"a": pa.nulls(3), "b": pa.nulls(3)}), path)
    schema = [field(name, "int64") for name in "ab"]
    members = {"fallbacks": {"a": "1"}, "position_fallbacks": {"b": "100"}}
    members["settings"] = {"engine": engine}
    assert_same_columns(read(*schema, **members), {"a": [1, 1, 1], "b": [100, 101, 102]})
    assert_same_columns(read(*schema, where="a = 1 AND b > 101", **members), {"a": [1], "b": [102]})


def test_rebase_can_be_turned_off(path, read):
    table = pa.table({"day": pa.array([-141428], pa.date32())})
    with pq.ParquetWriter(path, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"org.apache.spark.legacyDateTime": ""})
    assert_same_columns(read(field("day", "date")), {"day": [-141438]})
    assert_same_columns(read(field("day", "date"), rebase=False), {"day": [-141428]})


@pytest.mark.parametrize("dictionary", [True, False])
def test_strings_read_as_binary_need_not_be_utf8(read, path, dictionary):
    values = [b"\xff", None, b"a"]
    rows = pa.table({"text": pa.array(values).view(pa.string())})
    pq.write_table(rows, path, use_dictionary=dictionary)
    assert read(field("text", "binary"))["text"].to_pylist() == values
    with pytest.raises(Exception, match="not valid UTF-8"):
        read(field("text", "string"))


@pytest.mark.parametrize(("form", "writer"), [("parquet", pq), ("orc", orc)])
def test_the_check_of_strings_can_be_turned_off(library, read, path, form, writer):
    values = [b"\xff", None, b"a"]
    writer.write_table(pa.table({"text": pa.array(values).view(pa.string())}), path)
    split = {"version": 1, "path": str(path), "file_format": form, "verify_utf8": False}
    rows = pa.table(library.scan_split(json.dumps(split)))
    assert rows["text"].chunk(0).view(pa.binary()).to_pylist() == values
    with pytest.raises(Exception, match="not valid UTF-8"):
        read(field("text", "string"), file_format=form, verify_checksums=False)


def test_checksums_can_be_turned_off(read, path):
    pq.write_table(
        pa.table({"text": ["sound"]}), path, compression="none", write_page_checksum=True
    )
    path.write_bytes(path.read_bytes().replace(b"sound", b"wound"))
    assert read(field("text", "string"), verify_checksums=False)["text"].to_pylist() == ["wound"]
    with pytest.raises(Exception, match="fails its CRC checksum"):
        read(field("text", "string"), verify_utf8=False)
