"""Every type through arrow, csv and jsonl, read back by pyarrow and Python."""

import csv
import datetime
import io
import json
import math
import random
import struct
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cli_support import END_OF_STREAM, arrow, damaged_at_the_end, numbered, output, parquet, run

IDENTIFIER = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
POINT = pa.struct({"x": pa.int32(), 'the "tags"': pa.list_(pa.string())})

# A type, then pairs of a value and its JSON.
CASES = {
    "null": (pa.null(), [(None, "null")]),
    "boolean": (pa.bool_(), [(True, "true"), (False, "false")]),
    **{
        str(kind): (kind, [(v, str(v)) for v in (-(2 ** (n - 1)), -1, 0, 9, 10, 2 ** (n - 1) - 1)])
        for kind, n in ((pa.int8(), 8), (pa.int16(), 16), (pa.int32(), 32), (pa.int64(), 64))
    },
    **{
        str(kind): (kind, [(v, str(v)) for v in (0, 99, 100, 2**kind.bit_width - 1)])
        for kind in (pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64())
    },
    "half": (pa.float16(), [(0.1, "0.1"), (-2.0, "-2.0"), (-math.inf, '"-Infinity"')]),
    "float": (pa.float32(), [(0.1, "0.1"), (3.0, "3.0"), (1e20, "1e+20"), (-0.0, "-0.0")]),
    "double": (pa.float64(), [(-0.0, "-0.0"), (5e-324, "5e-324"), (math.inf, '"Infinity"')]),
    **{
        f"decimal{scale}": (pa.decimal128(38, scale), [(Decimal(t), t) for t in texts])
        for scale, texts in (
            (0, ["0", "-7", str(2**64 - 1), str(2**64), "-" + "9" * 38]),
            (2, ["0.00", "-0.05", "12.30", "1" + "0" * 35 + ".01"]),
            (38, ["0." + "0" * 37 + "1", "0." + str(2**64).zfill(38), "-0." + "9" * 38]),
        )
    },
    "date": (
        pa.date32(),
        [
            (-1, '"1969-12-31"'),
            (-719528, '"0000-01-01"'),
            (-719529, '"-0001-12-31"'),
            (2932897, '"+10000-01-01"'),
            (-(2**31), '"-5877641-06-23"'),
            (2**31 - 1, '"+5881580-07-11"'),
        ],
    ),
    "time": (pa.time64("us"), [(0, '"00:00:00.000000"'), (86399999999, '"23:59:59.999999"')]),
    "time_ns": (pa.time64("ns"), [(3723000000004, '"01:02:03.000000004"')]),
    "instant_ms": (
        pa.timestamp("ms", "UTC"),
        [(-1, '"1969-12-31T23:59:59.999Z"'), (2**63 - 1, '"+292278994-08-17T07:12:55.807Z"')],
    ),
    "local_us": (pa.timestamp("us"), [(951782400000001, '"2000-02-29T00:00:00.000001"')]),
    "instant_ns": (pa.timestamp("ns", "UTC"), [(-(2**63), '"1677-09-21T00:12:43.145224192Z"')]),
    "string": (
        pa.string(),
        [("", '""'), ("é", '"é"'), ('a,"b"\r\n\\\x01', r'"a,\"b\"\r\n\\\u0001"')],
    ),
    "binary": (pa.binary(), [(b"", '""'), (b"\0\xff" * 9, '"' + "00ff" * 9 + '"')]),
    "fixed": (pa.binary(3), [(b"abc", '"616263"')]),
    "uuid": (pa.uuid(), [(IDENTIFIER.bytes, f'"{IDENTIFIER}"')]),
    "list": (pa.list_(pa.list_(pa.bool_())), [([], "[]"), ([[True], None], "[[true],null]")]),
    "struct": (
        POINT,
        [({"x": 1, 'the "tags"': ["a", None]}, r'{"x":1,"the \"tags\"":["a",null]}')],
    ),
    "object": (
        pa.map_(pa.string(), pa.list_(pa.date32())),
        [([], "{}"), ([("a", [0]), ("b", None)], '{"a":["1970-01-01"],"b":null}')],
    ),
    "pairs": (
        pa.map_(pa.int32(), pa.string()),
        [([], "[]"), ([(1, "a"), (2, None)], '[{"key":1,"value":"a"},{"key":2,"value":null}]')],
    ),
}
LAYOUTS = ["plain", "view", "dictionary"]


def column_of(name):
    """The case's values, then nulls up to a length that all cases share."""
    kind, pairs = CASES[name]
    pairs = pairs + [(None, "null")] * (9 - len(pairs))
    return pa.array([value for value, _ in pairs], kind), [text for _, text in pairs]


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline=""), strict=True))


def csv_values(tool, folder, values):
    return output(tool, "read", parquet(folder, {"v": values})).splitlines()[1:]


@pytest.fixture(scope="module")
def all_types(tmp_path_factory):
    columns = {name: column_of(name)[0] for name in CASES}
    return parquet(tmp_path_factory.mktemp("types"), columns, row_group_size=4)


@pytest.mark.parametrize("strings", LAYOUTS)
@pytest.mark.parametrize("name", CASES)
def test_text_of_each_type(tool, all_types, name, strings):
    texts = column_of(name)[1]
    words = ["read", all_types, "--columns", f'"{name}"', "--set", f"strings={strings}"]
    assert output(tool, *words, "--format", "jsonl") == "".join(
        f'{{"{name}":{text}}}\n' for text in texts
    )
    fields = [[] if t == "null" else [json.loads(t) if t[0] == '"' else t] for t in texts]
    assert csv_rows(output(tool, *words)) == [[name], *fields]


@pytest.mark.parametrize("strings", LAYOUTS)
def test_arrow_keeps_every_type(tool, all_types, strings):
    expected = pq.read_table(all_types)
    table = arrow(tool, "read", all_types, "--set", f"strings={strings}")
    layout = {
        "plain": pa.string(),
        "view": pa.string_view(),
        "dictionary": pa.dictionary(pa.int32(), pa.string()),
    }
    assert table["string"].type == layout[strings]
    assert table.column_names == expected.column_names
    for got, wanted in zip(table.columns, expected.columns, strict=True):
        assert got == wanted or (strings != "plain" and got.to_pylist() == wanted.to_pylist())


def test_arrow_keeps_required_columns_required(tool, tmp_path):
    schema = pa.schema([pa.field("a", pa.int32(), nullable=False), pa.field("b", pa.int32())])
    path = parquet(tmp_path, pa.table([[1], [2]], schema=schema))
    assert arrow(tool, "read", path).schema == schema


def test_dictionaries_are_replaced_between_batches(tool, tmp_path):
    words = [f"group {i // 100} word {i % 3}" if i % 7 else None for i in range(500)]
    path = parquet(tmp_path, {"a": words, "b": words[::-1]}, row_group_size=100)
    table = arrow(tool, "read", path, "--set", "strings=dictionary", "--set", "batch_rows=30")
    assert table.to_pydict() == {"a": words, "b": words[::-1]}


def test_more_buffers_than_one_write_takes(tool, tmp_path):
    columns = {f"c{i}": ["x", None, str(i)] for i in range(700)}
    assert arrow(tool, "read", parquet(tmp_path, columns)).to_pydict() == columns


def test_deep_nesting(tool, tmp_path):
    value = 1
    for _ in range(12):
        value = {"s": [value, None]}
    path = parquet(tmp_path, {"v": [value]})
    assert json.loads(output(tool, "read", path, "--format", "jsonl")) == {"v": value}
    assert arrow(tool, "read", path).to_pylist() == [{"v": value}]


def test_an_empty_result_has_its_columns(tool, tmp_path):
    words = ["read", numbered(tmp_path, 10), "--where", "id < 0"]
    table = arrow(tool, *words, "--set", "strings=dictionary")
    assert (table.column_names, table.num_rows) == (["id", "name"], 0)
    assert output(tool, *words) == "id,name\n"
    assert output(tool, *words, "--format", "jsonl") == ""
    assert output(tool, *words, "--format", "table") == "id  name\n--  ----\n"


def test_rows_without_columns(tool, tmp_path):
    words = ["read", numbered(tmp_path, 3), "--columns", ""]
    assert arrow(tool, *words).shape == (3, 0)
    assert output(tool, *words) == "\n" * 4
    assert output(tool, *words, "--format", "jsonl") == "{}\n" * 3
    assert output(tool, *words, "--format", "table") == "(no columns; rows: 3)\n"


def test_a_failed_stream_has_no_end_marker(tool, tmp_path):
    done = run(tool, "read", damaged_at_the_end(tmp_path), "--format", "arrow", status=1)
    assert done.stdout
    assert not done.stdout.endswith(END_OF_STREAM)
    assert b"input.parquet" in done.stderr


def test_csv_tells_null_from_empty(tool, tmp_path):
    path = parquet(tmp_path, {"a,b": ["", None], 'q"': [None, b""]})
    assert output(tool, "read", path) == '"a,b","q"""\n"",\n,""\n'


def test_special_characters_at_every_position(tool, tmp_path):
    texts = [
        "x" * before + special + "y" * after
        for special in ',"\\\n\r\t\x00\x1f\x7fé'
        for before in range(18)
        for after in (0, 1, 8)
    ]
    path = parquet(tmp_path, {"v": texts})
    assert csv_rows(output(tool, "read", path))[1:] == [[text] for text in texts]
    lines = output(tool, "read", path, "--format", "jsonl").split("\n")[:-1]
    assert [json.loads(line)["v"] for line in lines] == texts


def test_doubles_are_formatted_as_python_formats_them(tool, tmp_path):
    chance = random.Random(1)
    values = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(20_000)]
    values += [
        round(chance.random() * 10.0**size, places)
        for size in range(-5, 18)
        for places in range(7)
        for _ in range(100)
    ]
    expected = ["NaN" if math.isnan(value) else repr(value) for value in values]
    assert csv_values(tool, tmp_path, values) == expected


@pytest.mark.parametrize("width", [2, 4])
def test_narrow_floats_have_the_fewest_digits(tool, tmp_path, width):
    step = 1 if width == 2 else 65_521
    values = np.arange(0, 256**width, step).astype(f"u{width}").view(f"f{width}")
    values = values[np.isfinite(values)]
    expected = [Decimal(np.format_float_scientific(value, unique=True)) for value in values]
    assert list(map(Decimal, csv_values(tool, tmp_path, values))) == expected


def test_every_day_of_four_centuries(tool, tmp_path):
    days = [datetime.date(1800, 1, 1) + datetime.timedelta(n) for n in range(146_500)]
    assert csv_values(tool, tmp_path, days) == [day.isoformat() for day in days]


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_lines_keep_their_order_on_any_number_of_threads(tool, tmp_path, threads):
    texts = ["x" * (3 << 20) if i % 20_000 < 2 else str(i) for i in range(60_000)]
    path = parquet(tmp_path, {"id": range(len(texts)), "text": texts, "same": range(len(texts))})
    lines = output(tool, "read", path, "--threads", threads).splitlines()[1:]
    assert lines == [f"{i},{text},{i}" for i, text in enumerate(texts)]
