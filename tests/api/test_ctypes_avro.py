"""Avro files read as splits."""

import json

from avro.avro_support import record, write


def test_ranges_that_cover_a_file_give_each_row_once(library, tmp_path):
    path = write(tmp_path / "a.avro", record(n="long"), [{"n": n} for n in range(100_000)])
    split = {"version": 1, "path": str(path), "file_format": "avro", "length": 20_000}
    parts = [
        library.scan_split(json.dumps(split | {"start": start})).read()["n"].to_pylist()
        for start in range(0, path.stat().st_size, split["length"])
    ]
    assert [number for part in parts for number in part] == list(range(100_000))
    assert max(map(len, parts)) < 100_000
