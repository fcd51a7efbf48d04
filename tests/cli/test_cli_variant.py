"""Variants as JSON. The values are encoded here, so that they can also be malformed."""

import csv
import io
import json
import random
import struct
import subprocess

import pyarrow as pa
import pytest
from cli_support import PATIENCE_SECONDS, arrow, output, parquet, run

NO_NAMES = b"\x01\x00\x00"
NULL, TRUE = b"\x00", b"\x04"


def integers(values, size):
    return b"".join(value.to_bytes(size, "little") for value in values)


def offsets_of(parts):
    return [sum(map(len, parts[:i])) for i in range(len(parts) + 1)]


def metadata(*names, size=1):
    header = bytes([1 | (size - 1) << 6])
    return header + integers([len(names), *offsets_of(names)], size) + b"".join(names)


def primitive(type_id, layout, *values):
    return bytes([type_id << 2]) + struct.pack("<" + layout, *values)


def short_string(text):
    return bytes([len(text) << 2 | 1]) + text


def array(*elements, size=1, large=False):
    header = bytes([(large << 2 | size - 1) << 2 | 3])
    count = integers([len(elements)], 4 if large else 1)
    return header + count + integers(offsets_of(elements), size) + b"".join(elements)


def record(field_ids, offsets, fields, size=1, large=False):
    header = bytes([(large << 4 | (size - 1) << 2 | size - 1) << 2 | 2])
    count = integers([len(field_ids)], 4 if large else 1)
    return header + count + integers([*field_ids, *offsets], size) + fields


def nested(depth):
    value = NULL
    for _ in range(depth):
        value = array(value, size=2)
    return value


def shared_children(depth):
    """Both elements of each array are the same bytes, so the JSON would double at each level."""
    value = NULL
    for _ in range(depth):
        value = bytes([1 << 2 | 3, 2]) + integers([0, 0, len(value)], 2) + value
    return value


def variant_table(folder, rows):
    """A Delta table whose column `v` has these (metadata, value) pairs."""
    storage = pa.struct([pa.field(name, pa.binary(), False) for name in ("metadata", "value")])
    path = parquet(folder, {"v": pa.array(rows, storage)})
    column = {"name": "v", "type": "variant", "nullable": True, "metadata": {}}
    features = {"readerFeatures": ["variantType"], "writerFeatures": ["variantType"]}
    table = {
        "id": "variants",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": [column]}),
        "partitionColumns": [],
        "configuration": {},
    }
    file = {"path": path.name, "size": path.stat().st_size, "partitionValues": {}}
    actions = [
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}},
        {"metaData": table},
        {"add": {**file, "modificationTime": 0, "dataChange": True}},
    ]
    log = folder / "_delta_log"
    log.mkdir(exist_ok=True)
    (log / f"{0:020}.json").write_text("".join(json.dumps(a) + "\n" for a in actions))
    return folder


VALUES = [
    (NULL, "null"),
    (TRUE, "true"),
    (b"\x08", "false"),
    (primitive(3, "b", -128), "-128"),
    (primitive(4, "h", -300), "-300"),
    (primitive(5, "i", 70000), "70000"),
    (primitive(6, "q", -(2**63)), str(-(2**63))),
    (primitive(7, "d", 0.1), "0.1"),
    (primitive(7, "d", float("nan")), '"NaN"'),
    (primitive(8, "Bi", 2, -5), "-0.05"),
    (primitive(9, "Bq", 0, 2**62), str(2**62)),
    (primitive(10, "BQq", 38, 0, -(2**63)), "-1.70141183460469231731687303715884105728"),
    (primitive(11, "i", 1), '"1970-01-02"'),
    (primitive(12, "q", 1), '"1970-01-01T00:00:00.000001Z"'),
    (primitive(13, "q", 1), '"1970-01-01T00:00:00.000001"'),
    (primitive(14, "f", 0.1), "0.1"),
    (primitive(15, "I2s", 2, b"\0\xff"), '"00ff"'),
    (primitive(16, "I3s", 3, 'é"'.encode()), r'"é\""'),
    (primitive(17, "q", 61_000_000), '"00:01:01.000000"'),
    (primitive(18, "q", 1), '"1970-01-01T00:00:00.000000001Z"'),
    (primitive(19, "q", 1), '"1970-01-01T00:00:00.000000001"'),
    (primitive(20, "16s", bytes(range(16))), '"00010203-0405-0607-0809-0a0b0c0d0e0f"'),
    (short_string(b""), '""'),
    (array(), "[]"),
    (array(TRUE, array(short_string(b"x")), size=3, large=True), '[true,["x"]]'),
    (record([], [0], b""), "{}"),
    (record([1, 0], [1, 0, 2], NULL + TRUE), '{"a":true,"b":null}'),
    (record([1], [0, 1], TRUE, size=4, large=True), '{"a":true}'),
    (nested(500), "[" * 500 + "null" + "]" * 500),
]


@pytest.mark.parametrize(("strings", "size"), [("plain", 1), ("view", 3)])
def test_every_kind_of_value_in_every_text_format(tool, tmp_path, strings, size):
    names = metadata(b"b", b"a", size=size)
    table = variant_table(tmp_path, [(names, value) for value, _ in VALUES] + [None])
    texts = [text for _, text in VALUES]
    words = ["read", table, "--set", f"strings={strings}", "--format"]
    assert output(tool, *words, "jsonl").splitlines() == [f'{{"v":{t}}}' for t in [*texts, "null"]]
    assert list(csv.reader(io.StringIO(output(tool, *words, "csv"))))[1:] == [
        *([text] for text in texts),
        [],
    ]
    assert output(tool, *words, "table").splitlines()[2:] == [*texts, "NULL"]


def test_arrow_keeps_the_extension_name(tool, tmp_path):
    field = arrow(tool, "read", variant_table(tmp_path, [(NO_NAMES, TRUE)])).field("v")
    assert field.metadata[b"ARROW:extension:name"] == b"arrow.parquet.variant"


def test_an_empty_dictionary_may_lack_its_offset(tool, tmp_path):
    table = variant_table(tmp_path, [(b"\x01\x00", TRUE)])
    assert b'"v":true' in run(tool, "read", table, "--format", "jsonl").stdout


MALFORMED = {
    "no metadata": (b"", TRUE, "ends too early"),
    "later version": (b"\x02\x00\x00", TRUE, "version 2"),
    "huge dictionary": (b"\xc1\xff\xff\xff\xff", TRUE, "ends too early"),
    "missing names": (b"\x01\x01\x00\x05a", TRUE, "ends too early"),
    "name offset": (b"\x01\x02\x00\x09\x01a", record([0], [0, 1], TRUE), "offset in its"),
    "name encoding": (metadata(b"\xff"), record([0], [0, 1], TRUE), "UTF-8"),
    "no value": (NO_NAMES, b"", "ends too early"),
    "short integer": (NO_NAMES, primitive(6, "i", 1), "ends too early"),
    "long string": (NO_NAMES, primitive(16, "I", 2**32 - 1), "ends too early"),
    "surrogate": (NO_NAMES, short_string(b"\xed\xa0\x80"), "UTF-8"),
    "unknown type": (NO_NAMES, bytes([21 << 2]), "type 21"),
    "scale": (NO_NAMES, primitive(8, "Bi", 39, 1), "scale"),
    "huge array": (NO_NAMES, b"\x1f\xff\xff\xff\xff", "ends too early"),
    "field id": (NO_NAMES, record([0], [0, 1], TRUE), "field id"),
    "field offset": (metadata(b"a"), record([0], [2, 1], TRUE), "field offset"),
    "field twice": (metadata(b"a"), record([0, 0], [0, 1, 2], TRUE + TRUE), "twice"),
    "too deep": (NO_NAMES, nested(501), "deep"),
    "exponential": (NO_NAMES, shared_children(100), "overlap"),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_value_is_an_error_that_names_its_column(tool, tmp_path, case):
    names, value, expected = MALFORMED[case]
    table = variant_table(tmp_path, [(names, value)])
    for name in ("csv", "jsonl", "table"):
        message = run(tool, "read", table, "--format", name, status=1).stderr.decode()
        assert "column 'v'" in message
        assert expected in message


def test_a_late_failure_stops_every_thread_in_order(tool, tmp_path):
    rows = [(NO_NAMES, primitive(5, "i", i)) for i in range(60_000)]
    rows[20_000] = (NO_NAMES, b"")
    rows[40_000] = (b"\x02", TRUE)
    table = variant_table(tmp_path, rows)
    alone, together = (run(tool, "read", table, "--threads", n, status=1) for n in (1, 4))
    assert b"ends too early" in alone.stderr
    assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)


def test_a_damaged_value_gives_json_or_an_error(tool, tmp_path):
    chance = random.Random(1)
    whole = array(*(value for value, _ in VALUES[:-1]), size=2)
    for _ in range(60):
        value = bytearray(whole)
        value[chance.randrange(len(value))] = chance.randrange(256)
        table = variant_table(tmp_path, [(metadata(b"b", b"a"), bytes(value))])
        command = [tool, "read", table, "--format", "jsonl"]
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS)
        if done.returncode == 0:
            json.loads(done.stdout)
        else:
            assert (done.returncode, done.stderr[:20]) == (1, b"lakescan: column 'v'")
