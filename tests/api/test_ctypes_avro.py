"""Avro files read as splits."""

import json

from avro.avro_support import block, craft, header, long, record, sized, write


def test_ranges_that_cover_a_file_give_each_row_once(library, tmp_path):
    path = write(tmp_path / "a.avro", record(n="long"), [{"n": n} for n in range(100_000)])
    split = {"version": 1, "path": str(path), "file_format": "avro", "length": 20_000}
    parts = [
        library.scan_split(json.dumps(split | {"start": start})).read()["n"].to_pylist()
        for start in range(0, path.stat().st_size, split["length"])
    ]
    assert [number for part in parts for number in part] == list(range(100_000))
    assert max(map(len, parts)) < 100_000


def test_a_block_is_in_the_range_where_the_marker_before_it_starts(library, tmp_path):
    """Java's reader has the same rule, so each of the two may read some ranges of one file."""
    start = header(record(n="long"))
    blocks = [block(1, long(n)) for n in range(4)]
    (path := tmp_path / "a.avro").write_bytes(start + b"".join(blocks))
    second, step = len(start) - 16 + len(blocks[0]), len(blocks[0])

    def read(**members):
        split = {"version": 1, "path": str(path), "file_format": "avro"} | members
        return library.scan_split(json.dumps(split)).read()["n"].to_pylist()

    assert read(length=second) == [0]
    assert read(length=second + 1) == [0, 1]
    assert read(start=second, length=2 * step) == [1, 2]
    assert read(start=second + 1, length=2 * step) == [2, 3]
    assert read(start=second + 1) == [2, 3]


def test_a_string_that_is_read_as_binary_may_hold_any_bytes(library, tmp_path):
    path = craft(tmp_path / "a.avro", record(text="string"), sized(b"\xff"))
    schema = [{"name": "text", "type": "binary"}]
    split = {"version": 1, "path": str(path), "file_format": "avro", "schema": schema}
    assert library.scan_split(json.dumps(split)).read()["text"].to_pylist() == [b"\xff"]
