"""A table or a file is replaced under the same names while it is open."""

import json
import shutil
import threading
from collections.abc import Callable
from ctypes import byref, c_int64
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, convert_to_deltalake
from support import iceberg_table
from support.io_callbacks import ROOT, Files
from support.library import Library
from support.mock_server import Reply, Request
from support.statistics import EXACT, scan_of, statistics_of

Opener = Callable[[str], Any]


def write_file(path: Path, ids: list[int]) -> None:
    pq.write_table(pa.table({"id": ids}), path)


def delta_commit(root: Path, ids: list[int]) -> None:
    root.mkdir()
    write_file(root / "part.parquet", ids)
    convert_to_deltalake(root)


def delta_checkpoint(root: Path, ids: list[int]) -> None:
    delta_commit(root, ids)
    DeltaTable(root).create_checkpoint()


def iceberg(root: Path, ids: list[int]) -> None:
    table = iceberg_table.Table(root)
    table.commit(table.data(ids))


@pytest.fixture(params=["disk", "etag", "time", "no version", "callbacks"])
def open_named(request, library, store, files, bucket) -> Opener:
    """Opens what has this name in the bucket's folder."""
    dropped = {"time": ["ETag"], "no version": ["ETag", "Last-Modified"]}.get(request.param, [])

    def handle(asked: Request) -> Reply:
        reply = files(asked)
        reply.headers |= dict.fromkeys(dropped)
        return reply

    store.handle = handle
    callbacks, options = Files(bucket, 0), library.options()
    if request.param == "callbacks":
        library.call("options_set_io", options, byref(callbacks.io))
    root = {"disk": str(bucket), "callbacks": ROOT.decode()}.get(request.param, "s3://lake")

    def open_table(name: str) -> Any:
        return library.make("table_open", library.context(), f"{root}/{name}".encode(), options)

    yield open_table
    library.close()  # while the callbacks exist


def ids_of(library: Library, table: Any, **settings: Any) -> list[int]:
    return scan_of(library, table, **settings).read()["id"].to_pylist()


def count(library: Library, table: Any) -> int:
    rows = c_int64()
    library.call("scan_count", scan_of(library, table).handle, byref(rows))
    return rows.value


def extent(library: Library, table: Any) -> tuple[Any, Any]:
    statistics = statistics_of(scan_of(library, table))
    return statistics.rows, statistics.columns["id"].maximum


@pytest.mark.parametrize("write", [delta_commit, delta_checkpoint, iceberg])
def test_a_table_that_is_made_again(library, bucket, open_named, write):
    write(bucket / "t", [1, 2, 3])
    table = open_named("t")
    assert ids_of(library, table, where="id = 2") == [2]
    assert extent(library, table) == ((EXACT, 3), (EXACT, 3))
    checks = [
        lambda ids: ids_of(library, table, where=f"id = {ids[1]}") == ids[1:2],
        lambda ids: extent(library, table) == ((EXACT, len(ids)), (EXACT, ids[-1])),
        lambda ids: count(library, table) == len(ids),
    ]
    for first, ids in enumerate([[7, 8, 9], [4, 5, 6], [10, 11, 12, 13, 14]]):
        shutil.rmtree(bucket / "t")
        write(bucket / "t", ids)
        for check in checks[first:] + checks[:first]:
            assert check(ids)


@pytest.mark.parametrize("write", [delta_commit, delta_checkpoint, iceberg])
def test_a_table_that_is_made_again_before_it_has_a_list(library, bucket, open_named, write):
    write(bucket / "t", [1, 2, 3])
    table = open_named("t")
    assert ids_of(library, table) == [1, 2, 3]
    shutil.rmtree(bucket / "t")
    write(bucket / "t", [7, 8, 9])
    assert ids_of(library, table, where="id = 8") == [8]


@pytest.mark.parametrize("open_named", ["etag", "time", "no version"], indirect=True)
@pytest.mark.parametrize("write", [delta_commit, delta_checkpoint, iceberg])
def test_a_remote_list_is_checked_by_one_request(library, store, bucket, open_named, write):
    write(bucket / "t", [1, 2, 3])
    table = open_named("t")
    assert extent(library, table) == ((EXACT, 3), (EXACT, 3))
    store.forget()
    assert ids_of(library, table, where="id = 8") == []
    assert extent(library, table) == ((EXACT, 3), (EXACT, 3))
    # The opening's guesses at other formats' files can arrive late.
    found = [asked for asked in store.requests if (bucket.parent / asked.path[1:]).is_file()]
    assert [asked.headers["range"] for asked in found] == ["bytes=0-16383"] * 2


def test_a_file_that_is_replaced(library, bucket, open_named):
    write_file(path := bucket / "a.parquet", list(range(1000)))
    table = open_named("a.parquet")
    assert count(library, table) == 1000

    def planned() -> tuple[int, int]:
        (split,) = map(json.loads, scan_of(library, table).splits())
        return split["rows"], split["size"]

    checks = [
        lambda ids: count(library, table) == len(ids),
        lambda ids: ids_of(library, table) == ids,
        lambda ids: planned() == (len(ids), path.stat().st_size),
        lambda ids: extent(library, table) == ((EXACT, len(ids)), (EXACT, ids[-1])),
    ]
    for first, ids in enumerate([[1, 2, 3, 4, 5], [6, 7], list(range(2000)), [8]]):
        write_file(path, ids)
        for check in checks[first:] + checks[:first]:
            assert check(ids)


def test_a_file_that_is_replaced_before_its_first_scan(library, bucket):
    write_file(path := bucket / "a.parquet", list(range(1000)))
    counted, read = (library.scan(path) for _ in range(2))
    write_file(path, [1, 2])
    library.call("scan_count", counted.handle, byref(rows := c_int64()))
    assert rows.value == 2
    assert read.read()["id"].to_pylist() == [1, 2]


def test_a_plain_scan_of_a_remote_file_asks_nothing_twice(library, store, bucket):
    write_file(bucket / "a.parquet", [1, 2, 3])
    table = library.make("table_open", library.context(), b"s3://lake/a.parquet", None)
    assert ids_of(library, table) == [1, 2, 3]
    assert sum(asked.path.endswith("a.parquet") for asked in store.requests) == 1


@pytest.mark.parametrize("write", [delta_commit, iceberg])
def test_the_first_files_are_asked_for_during_the_check(library, store, files, bucket, write):
    write(bucket / "t", [1, 2, 3])
    table = library.make("table_open", library.context(), b"s3://lake/t", library.options())
    assert ids_of(library, table, where="id = 2") == [2]
    data_asked, seen = threading.Event(), []

    def handle(asked: Request) -> Reply:
        if asked.path.endswith(".parquet"):
            data_asked.set()
            seen.append("data")
        else:
            seen.append("check beside it" if data_asked.wait(5) else "check before it")
        return files(asked)

    store.handle = handle
    assert ids_of(library, table, where="id = 3") == [3]
    assert sorted(seen) == ["check beside it", "data"]
