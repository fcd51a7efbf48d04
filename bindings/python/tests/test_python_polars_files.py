"""Polars' own reader gets a table's files only where it gains, and where it is sure to agree."""

from datetime import UTC, date, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal
from polars_routes import as_if_large, by_polars_wherever_sure, readers
from sample_tables import DOMAINS, KEYS, MIXED, SALES, write_iceberg
from support import delta_log
from support.delta_log import field
from support.delta_vectors import inline

import lakescan

ID = pl.col("id")
FEW = pl.LazyFrame({"id": [3, 700, 5000]})
MOMENT = datetime(2024, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "reader"),
    [
        (lambda t: t.join(FEW, on="id"), "polars"),
        (lambda t: t.sort("id", descending=True).head(3), "polars"),
        (lambda t: t.filter(pl.col("day") > date(2024, 1, 2)).sort("id").head(3), "polars"),
        (lambda t: t.group_by("city").len(), "polars"),
        (lambda t: t.filter(ID > 100).join(FEW, on="id"), "polars"),
        (lambda t: t.filter(pl.col("day") <= date(2024, 1, 3)).join(FEW, on="id"), "polars"),
        (lambda t: t.filter(ID < 100).join(FEW, on="id"), "lakescan"),
        (lambda t: t.filter(pl.col("city") == "Lima").join(FEW, on="id"), "lakescan"),
        (lambda t: t.filter(pl.col("city").str.ends_with("a")), "lakescan"),
        (lambda t: t.filter(ID == 7), "lakescan"),
        (lambda t: t.select("id", "amount"), "lakescan"),
        (lambda t: t, "lakescan"),
    ],
)
def test_the_choice(sales, monkeypatch, query, reader):
    as_if_large(monkeypatch)
    asked = query(lakescan.scan_polars(sales))
    assert set(readers(asked)) - {"memory"} == {reader}
    expected = query(pl.LazyFrame(SALES)).collect()
    assert_frame_equal(asked.collect(), expected, check_row_order=False)


def test_a_join_filter_reaches_a_large_table(tmp_path):
    log = delta_log.Log(tmp_path)
    ids = pl.int_range(1 << 20, eager=True).to_arrow()
    stats = delta_log.statistics(len(ids), {"id": 0}, {"id": len(ids) - 1}, {"id": 0})
    add = log.add({"id": ids}, writing={"compression": "none"}, stats=stats)
    log.commit(delta_log.protocol(), delta_log.metadata(), add)
    joined = lakescan.scan_polars(tmp_path).join(FEW.filter(ID > 3), on="id")
    assert "dynamic_predicate" in joined.explain(engine="streaming")
    assert sorted(joined.collect()["id"]) == [700, 5000]


def test_a_scan_that_can_be_watched_and_a_store_stay_with_the_library(sales, s3, monkeypatch):
    by_polars_wherever_sure(monkeypatch)
    assert readers(lakescan.open(sales).scan().to_lazy_frame()) == ["lakescan"]
    table = lakescan.open("s3://lake/sales", options=s3.options | KEYS)
    assert readers(table.scan()._lazy_frame(give_files=True, give_rows=False)) == ["lakescan"]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("column", DOMAINS)
def test_polars_prunes_each_plain_type_rightly(tmp_path, monkeypatch, column, descending):
    by_polars_wherever_sure(monkeypatch)
    rows = MIXED.select(["id", column])
    pq.write_table(rows, tmp_path / "t.parquet", row_group_size=40)
    frame, expected = lakescan.scan_polars(tmp_path / "t.parquet"), pl.LazyFrame(rows)
    assert readers(frame) == ["polars"]
    keys = expected.select(column).sort(column, descending=descending, nulls_last=True).head(1)
    for query in (
        lambda t: t.sort(column, "id", descending=descending, nulls_last=True).head(30),
        lambda t: t.join(keys, on=column).sort("id"),
    ):
        assert_frame_equal(query(frame).collect(), query(expected).collect())


def test_iceberg_and_partition_values(tmp_path, monkeypatch):
    by_polars_wherever_sure(monkeypatch)
    write_iceberg(tmp_path, SALES)
    frame = lakescan.scan_polars(tmp_path / "table")
    assert readers(frame) == ["polars"]
    assert_frame_equal(frame.collect(), pl.DataFrame(SALES))

    log = delta_log.Log(tmp_path / "n=9" / "delta")
    fields = field("id"), field("n", "integer"), field("s", "string")
    values = [{"n": "-1", "s": "a%20/*"}, {"n": None, "s": None}]
    adds = [log.add_ids(i, name=f"[{i}]*.parquet", partitionValues=v) for i, v in enumerate(values)]
    log.commit(delta_log.protocol(), delta_log.metadata(*fields, partition_by=("n", "s")), *adds)
    frame = lakescan.scan_polars(log.root)
    assert readers(frame) == ["polars"]
    assert frame.collect().rows() == [(0, -1, "a%20/*"), (1, None, None)]
    assert frame.filter(pl.col("n").is_null()).collect().rows() == [(1, None, None)]


def spark_2(values):
    return pa.table({"x": values}, metadata={"org.apache.spark.version": "2.4.8"})


# The table's column, the second file's rows, how that file is added, and the value that it gives.
NOT_PLAIN = {
    "a deletion vector": (field("x"), {"x": [5, 6]}, {"deletionVector": inline([0])}, 6),
    "an added column": (field("x"), {"y": [5]}, {}, None),
    "a default": (field("x", "long", {"EXISTS_DEFAULT": "4"}), {"y": [5]}, {}, 4),
    "another case": (field("x"), {"X": [5]}, {}, 5),
    "a widened column": (field("x"), {"x": pa.array([5], pa.int32())}, {}, 5),
    "an Arrow schema": (field("x"), {"x": pa.array([5], pa.duration("us"))}, {}, 5),
    "a dictionary": (field("x", "string"), {"x": pa.array(["a"]).dictionary_encode()}, {}, "a"),
    "checksums": (field("x"), {"x": [5]}, {"writing": {"write_page_checksum": True}}, 5),
    "a rare encoding": (
        field("x"),
        {"x": [5]},
        {"writing": {"use_dictionary": False, "column_encoding": "BYTE_STREAM_SPLIT"}},
        5,
    ),
    "INT96": (
        field("x", "timestamp"),
        {"x": [MOMENT]},
        {"writing": {"use_deprecated_int96_timestamps": True}},
        MOMENT,
    ),
    "the hybrid calendar": (field("x", "date"), spark_2([date(1000, 1, 6)]), {}, date(1000, 1, 1)),
    "a struct": (field("x", delta_log.struct(field("a"))), {"x": [{"a": 1}]}, {}, {"a": 1}),
}


@pytest.mark.parametrize("reason", NOT_PLAIN)
def test_one_file_that_is_not_plain_keeps_the_table_with_the_library(tmp_path, monkeypatch, reason):
    by_polars_wherever_sure(monkeypatch)
    column, rows, members, expected = NOT_PLAIN[reason]
    log = delta_log.Log(tmp_path)
    start = delta_log.protocol("deletionVectors"), delta_log.metadata(column)
    log.commit(*start)
    kind = lakescan.open(tmp_path).schema.to_arrow().field("x").type
    log.commit(log.add({"x": pa.nulls(1, kind)}, stats='{"numRecords": 1}'))
    assert readers(lakescan.scan_polars(tmp_path)) == ["lakescan" if kind.num_fields else "polars"]
    log.commit(log.add(rows, stats=f'{{"numRecords": {len(pa.table(rows))}}}', **members))
    frame = lakescan.scan_polars(tmp_path)
    assert readers(frame) == ["lakescan"]
    assert frame.collect()["x"].drop_nulls().to_list() == ([] if expected is None else [expected])


def test_columns_that_have_swapped_their_names(tmp_path, monkeypatch):
    by_polars_wherever_sure(monkeypatch)
    table = write_iceberg(tmp_path, pa.table({"a": [1], "b": [2]}))
    for old, new in ("a", "c"), ("b", "a"), ("c", "b"):
        with table.update_schema() as update:
            update.rename_column(old, new)
    frame = lakescan.scan_polars(table.metadata_location)
    assert frame.collect().to_dicts() == [{"b": 1, "a": 2}]


def test_errors_stay_the_librarys(tmp_path, monkeypatch):
    by_polars_wherever_sure(monkeypatch)
    log = delta_log.Log(tmp_path)
    add = log.add({"id": [1, None]}, stats='{"numRecords": 2}')
    log.commit(delta_log.protocol(), delta_log.metadata(field("id") | {"nullable": False}), add)
    with pytest.raises(lakescan.CorruptError, match="null"):
        lakescan.scan_polars(tmp_path).collect()
    log.commit(delta_log.metadata())
    frame = lakescan.scan_polars(tmp_path)
    assert readers(frame) == ["polars"]
    (tmp_path / add["add"]["path"]).unlink()
    with pytest.raises(lakescan.NotFoundError):
        frame.collect()
