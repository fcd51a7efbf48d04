"""Plain files through the C API: lists of paths, splits and the caller's file access."""

import os
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_size_t

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.io_callbacks import ROOT, Files
from support.library import LibraryError, Scan
from support.mock_store import is_listing


@pytest.fixture
def root(bucket):
    for number in range(4):
        (bucket / f"t/p={number // 2}").mkdir(parents=True, exist_ok=True)
        rows = {"id": [number]} | ({"added": ["x"]} if number == 2 else {})
        pq.write_table(pa.table(rows), bucket / f"t/p={number // 2}/{number}.parquet")
    return bucket / "t"


def open_list(library, *locations, options=None):
    paths = (c_char_p * len(locations))(*map(os.fsencode, locations))
    return library.make("table_open_list", library.context(), paths, c_size_t(len(paths)), options)


def scan(library, table, **settings):
    return Scan(library, library.make("scan_create", table, library.options(**settings)))


@pytest.mark.parametrize("place", ["disk", "store", "callbacks"])
def test_a_list_of_files_folders_and_globs_keeps_its_order(library, root, store, place):
    options, files = library.options(), Files(root, None)
    if place == "callbacks":
        library.call("options_set_io", options, byref(files.io))
    top = {"disk": root, "store": "s3://lake/t", "callbacks": ROOT.decode()}[place]
    names = ["p=1/3.parquet", "p=0", "*/2.*"]
    table = open_list(library, *(f"{top}/{name}" for name in names), options=options)
    expected = {"id": [3, 0, 1, 2], "added": [None, None, None, "x"], "p": [1, 0, 0, 1]}
    assert scan(library, table).read().to_pydict() == expected
    unpartitioned = scan(library, table, hive_partitioning="false")
    assert unpartitioned.read().column_names == ["id", "added"]
    library.close()


def test_a_list_of_remote_files_lists_nothing(library, root, store):
    table = open_list(library, "s3://lake/t/p=1/2.parquet", "s3://lake/t/p=1/3.parquet")
    assert scan(library, table, columns="p").read()["p"].to_pylist() == [1, 1]
    assert [is_listing(request) for request in store.requests] == [False, False]
    urls = [f"{store.url}/lake/t/p={number}/{2 * number}.parquet" for number in (0, 1)]
    assert scan(library, open_list(library, *urls)).read()["id"].to_pylist() == [0, 2]


def test_lists_that_cannot_be_read(library, root, store):
    file = root / "p=0/0.parquet"
    (root / "_delta_log").mkdir()
    assert scan(library, open_list(library, file)).read().num_rows == 1
    for locations, message in [
        ([], "is empty"),
        ([file, root / "missing"], "missing: no such file"),
        ([file, root / "p=0/gone[1].parquet"], "no file matches it as a glob"),
        ([file, "s3://lake/t"], "in one store"),
        ([f"{store.url}/a?signature=secret", f"{store.url}/b"], "/a has a query"),
        ([file, root / "p=1"], "inside the table"),
    ]:
        with pytest.raises(LibraryError, match=message):
            scan(library, open_list(library, *locations))


def test_splits_are_read_without_the_table(library, root):
    splits = list(library.scan(root, where="id > 0").splits())
    rows = pa.concat_tables(library.scan_split(split).read() for split in splits)
    assert rows.to_pydict() == {"id": [1, 2, 3], "added": [None, "x", None], "p": [0, 1, 1]}


def test_a_table_keeps_the_files_that_it_has_seen(library, root):
    table = open_list(library, root)
    before = scan(library, table).read()
    pq.write_table(pa.table({"id": [9]}), root / "p=0/9.parquet")
    assert scan(library, table).read() == before
    pq.write_table(pa.table({"id": [8, 9]}), root / "p=0/0.parquet")
    with pytest.raises(LibraryError, match=r"0\.parquet: it has changed since"):
        scan(library, table).drain()


@pytest.mark.parametrize("merge", ["true", "false"])
def test_threads_share_a_table_that_is_not_listed_yet(library, tmp_path, merge):
    for number in range(24):
        (tmp_path / f"p={number}").mkdir()
        pq.write_table(pa.table({"id": [number]}), tmp_path / f"p={number}/a.parquet")
    table = open_list(library, tmp_path, options=library.options(merge_schemas=merge))

    def read(number):
        return scan(library, table, where=f"p <= {number}").read()["id"].to_pylist()

    with ThreadPoolExecutor(6) as threads:
        found = [sorted(ids) for ids in threads.map(read, range(24))]
    assert found == [list(range(number + 1)) for number in range(24)]
