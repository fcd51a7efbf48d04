"""Forms of schema and encoding that the random files do not have."""

import json
import math
from datetime import date

import pyarrow as pa
import pytest
from avro_support import array, block, craft, header, long, record, sized, write
from support import cli
from support.values import values_of


@pytest.mark.parametrize(
    ("kind", "arrow"),
    [
        ({"logicalType": "timestamp-micros", "adjust-to-utc": False}, pa.timestamp("us")),
        ({"logicalType": "timestamp-nanos", "adjust-to-utc": "false"}, pa.timestamp("ns")),
        ({"logicalType": "timestamp-micros", "adjust-to-utc": True}, pa.timestamp("us", "UTC")),
        ({"logicalType": "date"}, pa.int64()),
        ({"logicalType": "unheard-of"}, pa.int64()),
        ({"type": {"type": "int"}}, pa.int32()),
        ({"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 3}, pa.binary()),
        ({"type": "bytes", "logicalType": "decimal", "precision": 2}, pa.decimal128(2, 0)),
    ],
)
def test_annotations(tool, path, kind, arrow):
    craft(path, record(a={"type": "long"} | kind), long(0))
    assert cli.read(tool, path).schema.types == [arrow]


def test_iceberg_maps_names_and_ids(tool, path):
    entry = record("k2_v3", key="int", value=["null", "bytes"])
    schema = record(
        sizes=array(entry) | {"logicalType": "map"},
        a_x20b=array("int") | {"element-id": 5},
        tags={"type": "map", "values": "int", "key-id": 7, "value-id": 8},
    )
    for field, number in zip(schema["fields"] + entry["fields"], [1, 4, 6, 2, 3], strict=True):
        field["field-id"] = number
    schema["fields"][1]["iceberg-field-name"] = "a b"
    craft(path, schema, long(2, 9, 1) + sized(b"x") + long(8, 0, 0) + long(1, 5, 0) + long(0))
    table = cli.read(tool, path)
    assert table.to_pylist() == [{"sizes": [(9, b"x"), (8, None)], "a b": [5], "tags": []}]
    sizes, items, tags = table.schema
    fields = [sizes, sizes.type.key_field, sizes.type.item_field, items, items.type.value_field]
    fields += [tags, tags.type.key_field, tags.type.item_field]
    assert [int(field.metadata[b"PARQUET:field_id"]) for field in fields] == list(range(1, 9))


def test_variant(tool, path):
    variant = record("variant", value="bytes", metadata="bytes") | {"logicalType": "variant"}
    value = {"metadata": b"\1\0\0", "value": b"\x0c\x07"}
    write(path, record(v=["null", variant]), [{"v": value}, {"v": None}])
    assert values_of(cli.read(tool, path)["v"]) == [value, None]
    assert cli.listing(tool, "schema", path)[0]["type"] == "variant"


def test_a_schema_that_is_no_record_gives_one_column(tool, path):
    write(path, ["null", "string"], ["a", None])
    assert cli.read(tool, path).to_pydict() == {"value": ["a", None]}


def test_names_resolve_in_the_enclosing_namespace(tool, path):
    def fixed(size):
        return {"type": "fixed", "name": "id", "size": size}

    inner = record("inner", own=fixed(2), near="id", far="outer.id") | {"namespace": "other"}
    craft(path, record("outer.row", a=fixed(1), b=inner, c="id"), b"abbccde")
    assert cli.read(tool, path).to_pylist() == [
        {"a": b"a", "b": {"own": b"bb", "near": b"cc", "far": b"d"}, "c": b"e"}
    ]


def test_arrays_in_several_blocks_with_and_without_sizes(tool, path):
    items = long(-2) + sized(long(1, 300)) + long(1, 2**40) + long(-1) + sized(long(4)) + long(0)
    craft(path, record(a=array("long"), b="int"), items + long(7), long(0, 8))
    assert cli.read(tool, path).to_pydict() == {"a": [[1, 300, 2**40, 4], []], "b": [7, 8]}
    assert cli.read(tool, path, columns="b").to_pydict() == {"b": [7, 8]}


def test_some_fields_of_a_record(tool, path):
    schema = record(s=["null", record("s", a="string", b="int", c="double")])
    write(path, schema, [{"s": {"a": "x", "b": 1, "c": 0.5}}, {"s": None}])
    assert cli.read(tool, path, columns="s.b").to_pydict() == {"s": [{"b": 1}, None]}
    assert cli.count(tool, path, where="s.c is null") == 1


def test_an_enum_without_symbols_can_only_be_null(tool, path):
    craft(path, record(a=["null", {"type": "enum", "name": "e", "symbols": []}]), long(0))
    assert cli.read(tool, path).to_pydict() == {"a": [None]}


def test_a_block_that_shrank_far_more_than_usual(tool, path):
    rows = [{"a": "x" * 3_000_000}]
    assert (
        cli.read(tool, write(path, record(a="string"), rows, codec="deflate")).to_pylist() == rows
    )


def test_blocks_without_records(tool, path):
    path.write_bytes(header(record(a="int")) + (block(0, b"") + block(1, long(5))) * 2)
    assert cli.read(tool, path).to_pydict() == {"a": [5, 5]}


def test_metadata_of_any_length_is_shown(tool, path):
    write(path, record(a="int"), [{"a": 1}], metadata={"long": "x" * 300_000, "content": "data"})
    shown = [list(row.values()) for row in cli.listing(tool, "info", path)]
    assert ["metadata content", "data"] in shown


@pytest.mark.parametrize(("version", "day"), [("2.4.8", 1), ("3.5.0", 6)])
def test_dates_from_old_spark_are_rebased(tool, path, version, day):
    schema = record(a={"type": "int", "logicalType": "date"})
    write(path, schema, [{"a": date(1000, 1, 6)}], metadata={"org.apache.spark.version": version})
    assert cli.read(tool, path).to_pydict() == {"a": [date(1000, 1, day)]}


def test_an_unknown_zone_refuses_only_old_timestamps(tool, path):
    schema = record(
        a={"type": "int", "logicalType": "date"},
        t={"type": "long", "logicalType": "timestamp-micros"},
    )
    marks = {"org.apache.spark.legacyDateTime": "", "org.apache.spark.timeZone": "Nowhere/Land"}
    write(path, schema, [{"a": date(1000, 1, 6), "t": -(2**52)}], metadata=marks)
    assert cli.read(tool, path, columns="a").to_pydict() == {"a": [date(1000, 1, 1)]}
    assert "time zone" in cli.refusal(tool, path)


@pytest.mark.parametrize("default", [math.nan, math.inf, -math.inf])
def test_bare_nan_and_infinities_as_defaults(tool, path, default):
    schema = record(NaN="double", Infinity=array("float"))
    schema["doc"] = 'a quote, ", then NaN and a backslash: \\'
    schema["fields"][0]["default"] = default
    schema["fields"][1]["default"] = [default, default]
    rows = [{"NaN": 1.5, "Infinity": [2.5]}]
    write(path, schema, rows)
    assert f'"default": {json.dumps(default)}'.encode() in path.read_bytes()
    assert cli.read(tool, path).to_pylist() == rows
