"""Splits of ORC files: the table's unit for timestamps, and byte ranges."""

import json
from datetime import datetime

import pyarrow as pa
import pyarrow.orc
from support import orc_builder as orc
from support.values import columns_of


def read(library, path, **members):
    split = {"version": 1, "path": str(path), "file_format": "orc"} | members
    return columns_of(library.scan_split(json.dumps(split)).read())


def test_timestamps_do_not_pass_through_nanoseconds(library, tmp_path):
    path = tmp_path / "ends.orc"
    first, last = -62_135_596_800, 253_402_300_799  # Of the years 1 and 9999.
    proleptic = {11: 2}
    orc.write(path, 2, {"t": orc.timestamps([first, last], [0, 999_999_999])}, footer=proleptic)
    columns = read(library, path, schema=[{"name": "t", "type": "timestamptz(6)"}])
    assert columns == {"t": [first * 10**6, last * 10**6 + 999_999]}


def test_a_far_timestamp_can_tell_the_nulls_of_its_struct(library, tmp_path):
    path = tmp_path / "struct.orc"
    moment = pa.struct([("t", pa.timestamp("us"))])
    rows = {"n": [1, 2], "s": pa.array([{"t": datetime(9999, 12, 31)}, None], moment)}
    pyarrow.orc.write_table(pa.table(rows), path)
    assert read(library, path, columns="n", where="s IS NOT NULL") == {"n": [1]}


def test_ranges_that_cover_a_file_give_each_row_once(library, tmp_path):
    path = tmp_path / "stripes.orc"
    pyarrow.orc.write_table(pa.table({"n": range(10_000)}), path, batch_size=2000, stripe_size=1)
    starts = range(0, path.stat().st_size, 150)
    parts = [read(library, path, start=start, length=150)["n"] for start in starts]
    assert [number for part in parts for number in part] == list(range(10_000))
    assert max(map(len, parts)) < 10_000
