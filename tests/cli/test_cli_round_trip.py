"""Random values of every type, at any depth, can be read back from CSV and JSON Lines exactly."""

import csv
import io
import json
import re
import uuid
from decimal import Decimal
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from cli_support import output
from support.random_files import write_random_file

FLOATS = {16: np.float16, 32: np.float32, 64: np.float64}


def parse_json(text):
    """Numbers stay text, and objects are lists of pairs."""
    return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=list)


def restore(kind, written):
    """The value that docs/cli.md says this text or JSON stands for."""
    types = pa.types
    if written is None:
        return None
    if kind == pa.uuid():
        return uuid.UUID(written).bytes
    if types.is_map(kind):
        pairs = written if kind.key_type == pa.string() else [(k[1], v[1]) for k, v in written]
        return [(restore(kind.key_type, k), restore(kind.item_type, v)) for k, v in pairs]
    if types.is_list(kind):
        return [restore(kind.value_type, each) for each in written]
    if types.is_struct(kind):
        return {name: restore(kind.field(name).type, each) for name, each in written}
    if types.is_boolean(kind):
        return {"true": True, "false": False}.get(written, written)
    if types.is_integer(kind):
        return int(written)
    if types.is_floating(kind):
        return float(FLOATS[kind.bit_width](written))
    if types.is_decimal(kind):
        return Decimal(written)
    if types.is_temporal(kind):
        day = "1970-01-01T" if types.is_time(kind) else ""
        moment = np.datetime64(day + written.removesuffix("Z"), getattr(kind, "unit", "D"))
        return int(moment.astype(np.int64))
    return written if types.is_string(kind) else bytes.fromhex(written)


def from_jsonl(text, schema):
    return [restore(pa.struct(schema), parse_json(line)) for line in text.split("\n")[:-1]]


def from_csv(text, schema):
    """Python's reader cannot tell a null from "", so the latter is marked beforehand."""
    marked = re.sub(r'"(?:[^"]|"")*"', lambda m: '"\uffff"' if m[0] == '""' else m[0], text)
    names, *lines = csv.reader(io.StringIO(marked, newline=""), strict=True)
    assert names == schema.names

    def value(kind, cell):
        if not cell:
            return None
        cell = "" if cell == "\uffff" else cell
        return restore(kind, parse_json(cell) if pa.types.is_nested(kind) else cell)

    return [
        {f.name: value(f.type, cell) for f, cell in zip(schema, line or [""], strict=True)}
        for line in lines
    ]


@pytest.mark.parametrize("seed", range(40))
def test_round_trip(tool, tmp_path, seed):
    path = tmp_path / "random.parquet"
    file = write_random_file(Random(seed), path, 60, use_deprecated_int96_timestamps=False)
    for name, parse in (("csv", from_csv), ("jsonl", from_jsonl)):
        rows = parse(output(tool, "read", path, "--format", name), file.schema)
        # By their text, NaN equals NaN and -0.0 differs from 0.0.
        assert list(map(repr, rows)) == list(map(repr, file.rows))
