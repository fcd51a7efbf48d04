"""A context remembers how a Hudi slice was merged, but only for the same files and version."""

import json
import shutil
import time

import pyarrow.compute as pc
import pytest
from support.spark_answers import FIXTURES, assert_same_rows, extract, read_answer
from test_ctypes_cache import Reader

HUDI = FIXTURES / "hudi"
NAMES = [
    "commit_time_v9",
    "event_time_v6",
    "event_time_v9",
    "log_compaction_v9",
    "nested_parquet_blocks",
    "orc_mor_v9",
    "partial_updates_v9",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Local files are not cached within a second of their last change."""
    folder = tmp_path_factory.mktemp("merges")
    for name in NAMES:
        extract(HUDI, name, folder / name)
    shutil.copytree(folder / "event_time_v6", folder / "to_damage")
    time.sleep(1.05)
    return folder


def bytes_read(scan):
    return scan.library.functions.lakescan_scan_metric(scan.handle, b"bytes_read")


@pytest.mark.parametrize("name", NAMES)
def test_each_version_gives_its_rows_again(library, folder, name):
    reader, root = Reader(library), folder / name
    versions = [("latest", {})] + [
        (case["name"], {"at": case["arguments"][1]})
        for case in json.loads((HUDI / f"{name}.json").read_bytes())
        if case["command"] == "read" and case["arguments"][:-1] == ["--at"]
    ]
    for answer, settings in versions * 2:
        rows = reader.scan(reader.open(root / "table", **settings)).read()
        assert_same_rows(rows, read_answer(root, answer), answer)


def test_a_later_scan_reads_no_keys(library, folder):
    reader = Reader(library)
    table = reader.open(folder / "event_time_v6/table")
    reader.scan(table, columns="id", read_optimized="true").drain()  # takes the footers
    first, second = (reader.scan(table, columns="id") for _ in range(2))
    assert first.read() == second.read()
    assert 0 < bytes_read(second) < bytes_read(first)


def test_a_merge_of_one_key_does_not_serve_a_full_scan(library, folder):
    reader, root = Reader(library), folder / "event_time_v6"
    table, answer = reader.open(root / "table"), read_answer(root, "latest")
    key = answer["_hoodie_record_key"][0].as_py()
    for _ in range(2):
        found = reader.scan(table, where=f"_hoodie_record_key = '{key}'").read()
        assert_same_rows(found, answer.filter(pc.field("_hoodie_record_key") == key))
        assert_same_rows(reader.scan(table).read(), answer)


def test_a_changed_base_file_is_merged_again(library, folder):
    reader, root = Reader(library), folder / "to_damage"
    table = reader.open(root / "table")
    assert_same_rows(reader.scan(table).read(), read_answer(root, "latest"))
    for path in root.glob("table/**/*.parquet"):
        content = bytearray(path.read_bytes())
        footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
        content[4:footer] = bytes(footer - 4)
        path.write_bytes(content)
    time.sleep(1.05)
    with pytest.raises(OSError, match="_hoodie_record_key"):
        reader.scan(table, columns="").read()
