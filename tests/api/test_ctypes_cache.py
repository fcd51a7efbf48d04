"""The scans of one context share footers and delete sets, but never stale or forbidden ones."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int64
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc
from support.iceberg_files import field, write_rows
from support.iceberg_table import POSITION_FIELDS, Table
from support.library import Library, LibraryError, Scan
from support.mock_store import s3_error, serve_file

DENIED = 8
SMALL, LARGE = 10, 200_000  # Rows. Only a small file comes whole with the first reply.


class Reader:
    """Scans on one context."""

    def __init__(self, library: Library, **settings: Any):
        self.library = library
        self.context = library.context(threads=4, **settings)

    def open(self, location: Path | str, **settings: Any) -> Any:
        options = self.library.options(**settings)
        return self.library.make("table_open", self.context, str(location).encode(), options)

    def scan(self, table: Any, **settings: Any) -> Scan:
        options = self.library.options(**settings)
        return Scan(self.library, self.library.make("scan_create", table, options))

    def read(self, table: Any, **settings: Any) -> tuple[list[Any], int]:
        """The first column, and the hits."""
        scan = self.scan(table, **settings)
        values = scan.read()[0].to_pylist()
        metric = self.library.functions.lakescan_scan_metric
        metric.restype = c_int64
        return values, metric(scan.handle, b"cache_hits")


@pytest.fixture
def reader(library):
    return Reader(library)


def settle() -> None:
    """Local files are not cached within a second of their last change."""
    time.sleep(1.05)


def write_numbers(path: Path, first: int, count: int = SMALL) -> None:
    """In place. Files of the same count have the same size."""
    rows = pa.table({"id": pa.array(range(first, first + count), pa.int64())})
    if path.suffix == ".orc":
        orc.write_table(rows, path)
    else:
        pq.write_table(rows, path, compression="none", use_dictionary=False)


def disguised(path: Path, write: Any) -> None:
    """Changes the file, but not its inode, size or modification time."""
    before = path.stat()
    write()
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, path.stat().st_ino) == (before.st_size, before.st_ino)


def test_the_cache_can_be_turned_off(reader, tmp_path):
    write_numbers(path := tmp_path / "a.parquet", 0)
    settle()
    table = reader.open(path)
    assert reader.read(table, cache="false") == (list(range(SMALL)), 0)
    assert reader.read(table) == (list(range(SMALL)), 1)


def test_local_footers_are_shared_until_the_file_changes(reader, tmp_path):
    paths = [tmp_path / "a.parquet", tmp_path / "a.orc"]
    for path in paths:
        write_numbers(path, 100)
    settle()
    for path in paths:
        table = reader.open(path)
        assert reader.read(table, where="id >= 105") == (list(range(105, 110)), 1)
        assert reader.read(reader.open(path, engine="reference")) == (list(range(100, 110)), 0)
        disguised(path, lambda path=path: write_numbers(path, 200))
        assert reader.read(table, where="id >= 205") == (list(range(205, 210)), 0)
    settle()
    for path in paths:
        assert reader.read(reader.open(path), where="id >= 205") == (list(range(205, 210)), 1)


def test_a_file_that_has_just_changed_is_not_cached(reader, tmp_path):
    path = tmp_path / "a.parquet"
    write_numbers(path, 0)
    table = reader.open(path)
    for first in range(100, 3000, 100):
        disguised(path, lambda first=first: write_numbers(path, first))
        for _ in range(2):
            values, hits = reader.read(table, where=f"id >= {first + 9}")
            assert values == [first + 9]
            assert hits == 0 or time.time() - path.stat().st_ctime >= 1


def test_each_scan_applies_its_own_time_zone(reader, store, bucket):
    rows = pa.table({"t": pa.array([datetime(1880, 1, 1)], pa.timestamp("us", "UTC"))})
    legacy = {"org.apache.spark.version": "2.4.6"}
    pq.write_table(rows.replace_schema_metadata(legacy), bucket / "old.parquet")
    table = reader.open("s3://lake/old.parquet")
    # Java's old calendar knows only Paris's standard offset, not its mean time of 0:09:21.
    for zone, minute in [("Europe/Paris", "00:50:39"), ("UTC", "00:00:00")] * 2:
        (value,), hits = reader.read(table, time_zone=zone)
        assert (value.isoformat(), hits) == (f"1880-01-01T{minute}+00:00", 1)


def with_deletes(root: Path, url: str = "") -> tuple[Table, list[Path]]:
    """Of the rows 0 to 19 in two files, 0, 1, 10 and 15 are deleted."""

    def placed(file: dict[str, Any]) -> dict[str, Any]:
        return file | {"file_path": file["file_path"].replace(str(root), url or str(root))}

    table = Table(root)
    first, second = table.data(range(10)), table.data(range(10, 20))
    own = table.positions([(placed(first), 1)])
    shared = table.positions([(placed(first), 0), (placed(second), 0)])
    keys = table.equality([1], [15])
    table.commit(placed(first), placed(second))
    table.commit(placed(own), placed(shared), placed(keys))
    return table, [Path(file["file_path"]) for file in (own, shared, keys)]


def all_but(*deleted: int) -> list[int]:
    return [i for i in range(20) if i not in deleted]


@pytest.mark.parametrize("remote", [False, True])
def test_delete_sets_are_shared_until_a_file_changes(reader, store, bucket, remote):
    url = "s3://lake/t" if remote else str(bucket / "t")
    _, (own, shared, keys) = with_deletes(bucket / "t", url)
    first, second = (f"{url}/data/{i}.parquet" for i in range(2))
    if not remote:
        settle()
    table = reader.open(url)
    values, cold = reader.read(table)
    assert values == all_but(0, 1, 10, 15)
    assert reader.read(table)[1] - cold >= 5  # Two footers and three sets.
    with ThreadPoolExecutor(4) as threads:
        scans = [reader.scan(table) for _ in range(12)]
        assert all(rows[0].to_pylist() == values for rows in threads.map(Scan.read, scans))
    write_rows(keys, [field(1, "id")], [(16,)])
    assert reader.read(table)[0] == all_but(0, 1, 10, 16)
    write_rows(own, POSITION_FIELDS, [(first, 2)])
    assert reader.read(table)[0] == all_but(0, 2, 10, 16)
    write_rows(shared, POSITION_FIELDS, [(first, 3), (second, 3)])
    assert reader.read(table)[0] == all_but(2, 3, 13, 16)
    keys.rename(keys.with_suffix(".away"))
    with pytest.raises(LibraryError, match=keys.name):
        reader.scan(table).drain()
    keys.with_suffix(".away").rename(keys)
    assert reader.read(table)[0] == all_but(2, 3, 13, 16)


def test_a_set_larger_than_the_cache_is_loaded_once_for_a_stream(library, store, bucket):
    table = Table(bucket / "t")
    table.commit(*(table.data([i, -i]) for i in range(1, 21)))
    table.commit(table.equality([1], range(400_000), name="keys"))
    reader = Reader(library, memory_limit="16MB")
    opened = reader.open("s3://lake/t")
    counts = []
    for _ in range(2):
        store.forget()
        assert reader.read(opened)[0] == [-i for i in range(1, 21)]
        ranges = [r.headers["range"] for r in store.requests if r.path.endswith("keys.parquet")]
        assert len(ranges) == len(set(ranges))
        counts.append(len(ranges))
    assert counts[0] == counts[1] > 1


@pytest.mark.parametrize("denied", ["0.parquet", "2.parquet", "3.parquet", "4.parquet"])
def test_a_reader_who_is_denied_a_file_gets_nothing_cached(reader, store, files, bucket, denied):
    def checking(request):
        allowed = keys and keys[0] in request.headers["authorization"]
        if request.path.endswith(denied) and not allowed:
            return s3_error(403, "AccessDenied")
        return files(request)

    def open_as(key):
        return reader.open("s3://lake/t", aws_access_key_id=key, aws_secret_access_key="x")

    def assert_denied(table):
        with pytest.raises(LibraryError, match=denied) as failure:
            reader.scan(table).drain()
        assert failure.value.code == DENIED

    keys = ["owner"]
    with_deletes(bucket / "t", "s3://lake/t")
    store.handle = checking
    owner = open_as("owner")
    assert reader.read(owner)[0] == all_but(0, 1, 10, 15)
    assert_denied(open_as("stranger"))
    assert reader.read(owner)[0] == all_but(0, 1, 10, 15)
    keys.clear()
    assert_denied(owner)


def serving(path: Path, **headers: str | None) -> Any:
    def handle(request):
        reply = serve_file(path, request)
        reply.headers |= {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"} | headers
        return reply

    return handle


def test_endpoints_are_kept_apart(reader, store, serve, tmp_path):
    for first in (100, 200):
        write_numbers(path := tmp_path / f"{first}.parquet", first)
        server = serve(serving(path, ETag='"same"'))
        table = reader.open("s3://lake/a.parquet", endpoint=server.url)
        assert reader.read(table, where=f"id >= {first + 9}") == ([first + 9], 1)


@pytest.mark.parametrize("count", [SMALL, LARGE])
@pytest.mark.parametrize("version", ["strong", "weak", "time", "web"])
def test_a_replaced_remote_file_is_never_stale(reader, store, tmp_path, version, count):
    path = tmp_path / "a.parquet"
    tags = {"strong": {}, "weak": {"ETag": 'W/"1"'}, "time": {"ETag": None}, "web": {"ETag": '"1"'}}
    store.handle = serving(path, **tags[version])
    location = f"{store.url}/a.parquet" if version == "web" else "s3://lake/a.parquet"
    for first in (1_000_000, 2_000_000):
        write_numbers(path, first, count)
        last = first + count - 1
        hits = int(version == "strong" or count == SMALL)
        assert reader.read(reader.open(location), where=f"id >= {last}") == ([last], hits)


def test_a_long_remote_footer_is_fetched_once(reader, store, bucket):
    rows = pa.table({"id": range(5000)})
    pq.write_table(rows, bucket / "a.parquet", row_group_size=1)
    assert pq.read_metadata(bucket / "a.parquet").serialized_size > 256 << 10
    for requests in (2, 1):
        store.forget()
        assert reader.read(reader.open("s3://lake/a.parquet"), where="id < 0") == ([], 1)
        assert len(store.requests) == requests


def test_each_stream_adds_only_some_of_very_many_small_footers(reader, store, bucket):
    table = Table(bucket / "t")
    table.commit(*(table.data([i]) for i in range(400)))
    opened = reader.open("s3://lake/t")
    results = [reader.read(opened) for _ in range(3)]
    assert all(values == list(range(400)) for values, _ in results)
    first, second, third = (hits for _, hits in results)
    assert first == 0
    assert 200 < second < 400 <= third
