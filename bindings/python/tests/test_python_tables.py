"""Opening tables and reading scans."""

import gc
import os
import pickle
import uuid
import warnings
from datetime import UTC, date, datetime, timedelta, timezone

import deltalake
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from sample_tables import DAYS, MIXED, ROWS_PER_DAY, SALES, by_id, write_iceberg, write_sales
from support import hudi_table

import lakescan


def formatted(rows):
    """NaN differs from itself, but its text does not."""
    return repr(rows.to_pylist())


def test_tables_and_scans_are_arrow_streams_any_number_of_times(sales):
    table = lakescan.open(sales)
    scan = table.scan(["id", "amount"], "day >= '2024-01-03'")
    expected = SALES.slice(2 * ROWS_PER_DAY).select(["id", "amount"]).to_pylist()
    first, second = (pa.RecordBatchReader.from_stream(scan) for _ in range(2))
    assert by_id(second.read_all()) == by_id(first.read_all()) == by_id(scan) == expected
    assert by_id(table) == by_id(table) == SALES.to_pylist()
    assert pa.schema(table) == pa.schema(table.schema) == SALES.schema
    assert pa.schema(scan).names == ["id", "amount"]


def test_every_type_arrives_without_a_copy(mixed):
    scan = lakescan.open(mixed).scan()
    before = pa.total_allocated_bytes()
    rows = scan.to_arrow()
    assert pa.total_allocated_bytes() - before < rows.nbytes / 100
    del scan
    gc.collect()
    rows.validate(full=True)
    assert formatted(rows) == formatted(MIXED)


def test_batches_come_one_at_a_time(sales):
    scan = lakescan.open(sales, options={"threads": 1}).scan(options={"batch_rows": 100})
    batches = scan.to_batches()
    first = next(batches)
    assert (len(first), scan.metrics["files_opened"] < DAYS) == (100, True)
    assert by_id(pa.Table.from_batches([first, *batches])) == SALES.to_pylist()


def test_pandas_gets_exact_values(mixed):
    frame = lakescan.open(mixed).scan().to_pandas()
    assert [None if x is pd.NA else x for x in frame["big"]] == MIXED["big"].to_pylist()
    assert 2**53 + 1 in frame["big"].dropna().tolist()
    assert formatted(pa.Table.from_pandas(frame)) == formatted(MIXED)


def test_pandas_takes_other_types_on_request(sales):
    table = lakescan.open(sales)
    assert table.scan().to_pandas(types_mapper=None)["amount"].dtype == "float64"
    assert table.scan(options={"strings": "dictionary"}).to_pandas()["city"].dtype == "category"
    assert table.scan(options={"strings": "view"}).to_pandas()["city"].nunique() == 4


@pytest.mark.parametrize("strings", [None, "plain", "view", "dictionary"])
def test_polars_gets_the_rows(mixed, strings):
    scan = lakescan.open(mixed).scan(options={"strings": strings})
    expected = repr(pl.DataFrame(MIXED).to_dicts())
    assert repr(scan.to_polars().to_dicts()) == expected
    assert repr(scan.to_lazy_frame().collect().to_dicts()) == expected


def test_an_empty_result_keeps_its_columns(sales):
    scan = lakescan.open(sales).scan(["city", "id"], "id < 0")
    assert scan.to_arrow().column_names == scan.to_polars().columns == ["city", "id"]
    assert list(scan.to_pandas()) == scan.to_lazy_frame().collect().columns == ["city", "id"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("id", {"id": "int64"}),
        ([], {}),
        (['it\'s "odd", `a.b`', "AND"], {'it\'s "odd", `a.b`': "int32", "AND": "string"}),
        (["point.y", "ID"], {"point": "struct<y: string>", "id": "int64"}),
        ([("point", "x"), "_pos"], {"point": "struct<x: int64>", "_pos": "int64"}),
    ],
)
def test_columns_need_no_quotes(mixed, columns, expected):
    scan = lakescan.open(mixed).scan(columns)
    assert {field.name: field.type for field in scan.schema} == expected
    assert scan.to_arrow().shape == (len(MIXED), len(expected))


def test_the_schema_formats_types_as_the_library_does(mixed):
    table = lakescan.open(mixed)
    listed = lakescan.Listing(lambda: lakescan._native.stream(table._handle, "columns"))
    assert [(f.name, f.type) for f in table.schema] == [(c["name"], c["type"]) for c in listed]
    assert table.schema["point"].children[1].name == "y"
    assert table.schema == table.scan().schema


def test_count_limit_explain_and_metrics(sales):
    table = lakescan.open(sales)
    scan = table.scan(where="day = '2024-01-02' AND city = 'Lima'")
    assert (table.scan().count(), table.scan(limit=7).count(), scan.count()) == (1000, 7, 50)
    assert len(table.scan(limit=7).to_arrow()) == 7
    plan = scan.explain()
    assert (plan["files kept"], plan["files pruned"]) == ("1", "3")
    assert len(plan["filter"].splitlines()) == 2
    for _ in range(2):
        scan.to_arrow()
        assert (scan.metrics["rows"], scan.metrics["files_pruned"]) == (50, 3)


def test_listings_agree_with_deltalake(sales):
    table, theirs = lakescan.open(sales), deltalake.DeltaTable(sales)
    assert (table.format, table.version, table.location) == ("delta", DAYS - 1, str(sales))
    assert [field.name for field in table.schema if field.partition] == ["day"]
    assert sorted(file["path"] for file in table.files()) == sorted(theirs.file_uris())
    history = table.history()
    assert [(commit["version"], commit["operation"]) for commit in history] == [
        (commit["version"], commit["operation"]) for commit in theirs.history()
    ]
    assert abs(history[-1]["timestamp"] - datetime.now(UTC)) < timedelta(hours=1)
    assert pa.table(history).to_pylist() == list(history) == history[:]
    assert pd.DataFrame(history)["version"].tolist() == [3, 2, 1, 0]
    assert table.info()["rows"] == "1000"


@pytest.mark.filterwarnings("ignore:.*Time travel goes by file times")
def test_time_travel(tmp_path):
    write_sales(tmp_path)
    for version, commit in enumerate(sorted(tmp_path.glob("_delta_log/*.json"))):
        os.utime(commit, (0, datetime(2024, 1, 1 + version, 12, tzinfo=UTC).timestamp()))
    assert by_id(lakescan.open(tmp_path, at=0)) == SALES.slice(0, ROWS_PER_DAY).to_pylist()
    east = timezone(timedelta(hours=5))
    moments = ["2024-01-02T12:30:00Z", date(2024, 1, 3), datetime(2024, 1, 3, 16, tzinfo=east)]
    assert [lakescan.open(tmp_path, as_of=moment).version for moment in moments] == [1, 1, 1]


def test_ranges_of_commits_stay_as_they_were_made(tmp_path, monkeypatch):
    write_sales(tmp_path / "sales")
    deltalake.DeltaTable(tmp_path / "sales").delete("id = 3")
    monkeypatch.chdir(tmp_path)
    table = lakescan.open("sales")
    monkeypatch.chdir("/")
    changes = table.changes(start=3, columns=["id", "_change_type"], where="id < ?", params=[751])
    deltalake.DeltaTable(tmp_path / "sales").delete("id = 4")
    assert [tuple(row.values()) for row in by_id(changes)] == [(3, "delete"), (750, "insert")]
    assert by_id(table.scan(after=0, end=1)) == SALES.slice(ROWS_PER_DAY, ROWS_PER_DAY).to_pylist()
    earlier = lakescan.open(tmp_path / "sales", at=2)
    assert (earlier.changes(1).count(), earlier.changes(1, 1).count()) == (500, 250)


def test_a_commit_range_ends_at_the_version_that_was_opened(tmp_path):
    theirs = write_iceberg(tmp_path, pa.table({"id": [0]}))
    deltalake.write_deltalake(tmp_path / "delta", pa.table({"id": [0]}))

    def append(n):
        theirs.append(pa.table({"id": [n]}))
        deltalake.write_deltalake(tmp_path / "delta", pa.table({"id": [n]}), mode="append")

    def open_all():
        options = {"guess_latest": True}
        return [lakescan.open(tmp_path / name, options=options) for name in ("table", "delta")]

    firsts = open_all()
    append(1)
    seconds = open_all()
    append(2)
    for first, second, third in zip(firsts, seconds, open_all(), strict=True):
        assert by_id(second.scan(after=first.version)) == [{"id": 1}]
        assert second.scan(after=second.version).count() == 0
        assert by_id(third.scan(after=second.version)) == [{"id": 2}]


def test_an_incremental_read_passes_over_changes_only_on_request(tmp_path):
    theirs = write_iceberg(tmp_path, pa.table({"id": [0, 1]}))
    first = theirs.current_snapshot().snapshot_id
    theirs.delete("id = 0")
    theirs.append(pa.table({"id": [2]}))
    table = lakescan.open(theirs.metadata_location)
    with pytest.raises(lakescan.Error, match="skip_changes"):
        table.scan(after=first).count()
    assert by_id(table.scan(after=first, options={"skip_changes": True})) == [{"id": 2}]


def test_iceberg_with_uuids(tmp_path):
    keys = [uuid.UUID(int=1), uuid.UUID(int=2**127)]
    rows = pa.table({"id": [1, 2], "key": pa.array([key.bytes for key in keys], pa.uuid())})
    theirs = write_iceberg(tmp_path, rows)
    table = lakescan.open(theirs.metadata_location)
    assert (table.format, table.version) == ("iceberg", theirs.current_snapshot().snapshot_id)
    assert table.schema["key"].type == "uuid"
    scan = table.scan(where="key = ?", params=[keys[1]])
    assert scan.to_arrow().to_pylist() == [{"id": 2, "key": keys[1]}]
    assert scan.to_pandas()["id"].tolist() == scan.to_polars()["id"].to_list() == [2]
    assert scan.to_lazy_frame().collect()["id"].to_list() == [2]


@pytest.mark.parametrize(
    ("call", "kinds", "words"),
    [
        (
            lambda t: lakescan.open(t / "absent"),
            (lakescan.NotFoundError, FileNotFoundError),
            "absent",
        ),
        (lambda t: lakescan.open(t.parent), (lakescan.NotATableError,), "sales"),
        (lambda t: lakescan.open(t, at=9), (lakescan.NoSuchVersionError,), "9"),
        (lambda t: lakescan.open("hdfs://h/t"), (lakescan.UnsupportedError,), "hdfs"),
        (lambda t: lakescan.open("a\0b"), (lakescan.InvalidArgumentError,), "zero byte"),
        (lambda t: lakescan.open(t, options={"thread": 1}), (ValueError,), "mean 'threads'"),
        (lambda t: lakescan.open(t, options={"where": "id = 1"}), (ValueError,), r"scan\(where="),
        (lambda t: lakescan.open(t).scan(["citty"]), (ValueError,), 'mean "city"'),
        (lambda t: lakescan.open(t).scan([1]), (ValueError,), "a column is a name"),
        (lambda t: lakescan.open(t).scan(where=pc.field("id") > 1), (ValueError,), "SQL text"),
        (lambda t: lakescan.open(t).scan(where="id = 1\0 AND id = 2"), (ValueError,), "zero byte"),
        (lambda t: lakescan.open(t).scan(limit=-1), (ValueError,), "limit"),
    ],
)
def test_errors_have_a_class_and_name_the_cause(sales, call, kinds, words):
    with pytest.raises(lakescan.Error, match=words) as caught:
        call(sales)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert all(isinstance(copy, kind) for kind in kinds)
    assert (str(copy), copy.phase) == (str(caught.value), caught.value.phase)


@pytest.mark.parametrize(
    "read",
    [
        lakescan.Scan.to_arrow,
        lakescan.Scan.to_pandas,
        lakescan.Scan.to_polars,
        lakescan.Scan.count,
        lambda scan: list(scan.to_batches()),
    ],
)
def test_a_failure_while_reading_keeps_its_class(tmp_path, read):
    write_sales(tmp_path)
    (damaged,) = tmp_path.glob("day=2024-01-03/*.parquet")
    damaged.write_bytes(b"not Parquet at all")
    scan = lakescan.open(tmp_path).scan(where="city = 'Lima'")
    with pytest.raises(lakescan.CorruptError, match=damaged.name) as caught:
        read(scan)
    assert caught.value.phase == "read"
    with pytest.raises(OSError, match=damaged.name):
        pa.table(scan)


def test_a_warning_from_opening_points_at_the_caller(tmp_path):
    write_sales(tmp_path)
    (tmp_path / "_delta_log" / f"{2:020}.checkpoint.parquet").write_bytes(b"damaged")
    with pytest.warns(lakescan.TableWarning, match="damaged checkpoint") as caught:
        assert lakescan.open(tmp_path).scan().count() == len(SALES)
    assert caught[0].filename == __file__


def test_a_warning_from_reading_reaches_any_consumer(tmp_path):
    table = hudi_table.Table(tmp_path)
    table.insert([(1, 1, "old")])
    write = table.begin()
    block = write.data([(1, 2, "new")], hudi_table.GROUP)
    write.log(block + block[:40], written=len(block)).end()
    scan = lakescan.open(tmp_path).scan()
    with pytest.warns(lakescan.TableWarning, match="corrupt log block"):
        assert pa.table(scan)["name"].to_pylist() == ["new"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(lakescan.TableWarning, match="corrupt log block"):
            scan.to_arrow()


def test_reprs_keep_the_tables_text_inert(tmp_path):
    name = "<img src=x onerror=alert(1)>\x1b[2J\u202e"
    path = tmp_path / "<b>.parquet"
    pq.write_table(pa.table({name: [1]}), path)
    table = lakescan.open(path)
    scan = table.scan(where=f'"{name}" = 1')
    for thing in (table, scan, table.schema, scan.explain()):
        html = thing._repr_html_()
        assert "&lt;img src=x" in html
        assert not any(mark in html for mark in ("<img", "<b>", "\x1b"))
        assert r"\x1b[2J\u202e" in repr(thing)
    assert "&lt;b&gt;.parquet" in table.files()._repr_html_()
    with pytest.raises(lakescan.InvalidArgumentError, match=r"\\x1b"):
        table.scan(["other"])


def test_reprs_are_readable(sales):
    table = lakescan.open(sales)
    assert repr(table.scan(["id", "day"], "id > 1", 5)).splitlines() == [
        f"lakescan.Scan: delta {sales} at version 3, where id > 1, limit 5",
        "  id   int64",
        "  day  date   partition",
    ]
    assert repr(table).splitlines()[:2] == [
        f"lakescan.Table: delta {sales} at version 3",
        "  id      int64",
    ]
    assert repr(table.history()).split()[:4] == ["version", "timestamp", "operation", "details"]


def test_progress(sales, capsys):
    scan = lakescan.open(sales).scan()
    size = sum(file.stat().st_size for file in sales.glob("day=*/*.parquet"))
    reports = []
    scan.to_polars(progress=reports.append)
    assert (reports[-1], capsys.readouterr().err) == ((len(SALES), size, size), "")
    scan.to_pandas(progress=True)
    assert capsys.readouterr().err.endswith(f"\r100% [{'#' * 24}] 0.0 MB, 1,000 rows\n")
