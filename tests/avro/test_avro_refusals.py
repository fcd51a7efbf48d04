"""What cannot be read is an error that names the cause."""

import pytest
from avro_support import SYNC, array, block, craft, header, long, record, sized, write
from support import cli

WIDE_DECIMAL = {"type": "bytes", "logicalType": "decimal", "precision": 39}


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        (["int", "string"], "x", "union"),
        (["null", "double", array("string")], ["x"], "union"),
        (["null", "row"], {"a": 2, "odd": {"a": 3, "odd": None, "z": 4}, "z": 5}, "recursive"),
        (WIDE_DECIMAL, b"\1", "38 digits"),
        (record("empty"), {}, "fields"),
        ({"type": "fixed", "name": "none", "size": 0}, b"", "fixed size"),
    ],
)
def test_an_unreadable_field_spares_the_others(tool, path, kind, value, cause):
    write(path, record(a="int", odd=kind, z="int"), [{"a": 1, "odd": value, "z": 9}] * 2)
    message = cli.refusal(tool, path)
    assert "odd" in message
    assert cause in message
    assert cli.read(tool, path, columns="a,z").to_pydict() == {"a": [1, 1], "z": [9, 9]}


@pytest.mark.parametrize(
    ("kind", "datum", "cause"),
    [
        ("int", long(2**31), "32 bits"),
        ("long", b"\xff" * 11, "malformed"),
        ("long", long(1, 2), "left over"),
        ("boolean", b"\2", "boolean"),
        ("double", bytes(7), "cut short"),
        ("string", sized(b"\xff"), "UTF-8"),
        ("string", long(-1), "malformed"),
        ("bytes", long(2**40), "cut short"),
        (["null", "int"], long(2), "branch"),
        (["int"], long(1, 1), "branch"),
        ({"type": "enum", "name": "e", "symbols": ["x"]}, long(1), "symbol"),
        ({"type": "string", "logicalType": "uuid"}, sized(b"0" * 36), "UUID"),
        (WIDE_DECIMAL | {"precision": 38}, sized(b"\1" * 17), "128 bits"),
        (array("int"), long(2**40, 0), "cut short"),
        (array("int"), long(-1, 2, 1, 0), "stated size"),
        (array("null"), long(2**62, 0), "limit"),
    ],
)
def test_malformed_values(tool, path, kind, datum, cause):
    assert cause in cli.refusal(tool, craft(path, record(a=kind), datum))


def doubling(levels):
    kind = record("level0", a="null")
    for level in range(1, levels):
        kind = record(f"level{level}", a=kind, b=f"level{level - 1}")
    return kind


def nested(levels):
    return array(nested(levels - 1)) if levels else "int"


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (b"{", "JSON"),
        (record(a="nothing"), "'nothing' is not defined"),
        (record(a=record("r", a="int"), b=record("r", a="long"), c="r"), "defined twice"),
        (record(a={"type": "fixed", "name": "f", "size": -1}), "size"),
        (record(a={"type": "array"}), "missing"),
        (record(a=array("int") | {"element-id": 2**31}), "element-id"),
        (doubling(60), "limit of 100000 fields"),
        (record(a=nested(101)), "nested deeper"),
    ],
)
def test_malformed_schemas(tool, path, schema, cause):
    assert cause in cli.refusal(tool, craft(path, schema))


def test_an_endless_unwanted_value(tool, path):
    craft(path, record(a="int", next=["null", "row"]), long(0, 1) * 100_000)
    assert "nested deeper" in cli.refusal(tool, path, columns="a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"text" * 9, "not an Avro file"),
        (b"Obj\1" + long(0) + SYNC, "no schema"),
        (header("int", "lzo"), "'lzo'"),
        (header("int") + block(1, long(1))[:-1] + b"?", "sync marker"),
        (header("int") + block(0, long(1)), "not empty"),
        (header("int") + block(-1, long(1)), "claims"),
        (header("int") + block(2, long(1)), "claims"),
        (header("null") + block(2**62, b""), "limit"),
        (header("int", "snappy") + block(1, b"\1\0\2" + bytes(4)), "checksum"),
        (header("int", "xz") + block(1, bytes(40)), "xz data is malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_containers(tool, path, content, cause):
    path.write_bytes(content)
    message = cli.refusal(tool, path)
    assert cause in message
    assert str(path) in message


def test_every_cut_inside_a_block_or_the_header(tool, path):
    start, rows = header("int"), block(2, long(1, 300))
    whole = start + rows * 2
    for end in set(range(len(whole))) - {len(start), len(start + rows)}:
        path.write_bytes(whole[:end])
        assert ("truncated" if end >= 4 else "not an Avro") in cli.refusal(tool, path, "count")
