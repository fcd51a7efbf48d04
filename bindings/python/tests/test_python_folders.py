"""Folders, globs and lists of plain files, alone and in each engine."""

import pickle
import shutil

import datafusion
import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.mock_store import is_listing

import lakescan

ROWS = pa.table(
    {"id": range(6), "added": [None, None, "a", None, None, None], "p": [0, 0, 1, 2, 3, 3]}
)


@pytest.fixture
def paths(tmp_path):
    """Only the middle one of the first three partitions has the added column."""
    paths = []
    for row in ROWS.to_pylist():
        paths.append(tmp_path / f"t/p={row.pop('p')}/{row['id']}.parquet")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        columns = {name: [value] for name, value in row.items() if value is not None}
        pq.write_table(pa.table(columns), paths[-1])
    return paths


@pytest.fixture(params=["folder", "glob", "list"])
def location(request, tmp_path, paths):
    return {"folder": tmp_path / "t", "glob": f"{tmp_path}/t/*/*", "list": paths}[request.param]


def test_rows_and_what_a_table_tells(location, paths):
    table = lakescan.open(location)
    assert (table.format, table.version) == ("folder", None)
    assert table.scan().to_arrow() == ROWS
    assert [field.partition for field in table.schema] == [False, False, True]
    assert [file["path"] for file in table.files()] == list(map(str, paths))
    assert table.scan(where="p > 1").count() == 3
    statistics = table.scan().statistics()
    assert (statistics.rows.value, statistics.columns["p"].maximum.value) == (6, 3)


def test_splits_pickle(location):
    splits = pickle.loads(pickle.dumps(lakescan.open(location).scan().splits(2)))
    assert pa.concat_tables(map(pa.table, splits)).sort_by("id") == ROWS


def test_engines(location):
    expected = ROWS.slice(2).to_pylist()
    frame = lakescan.scan_polars(location).filter(polars.col("p") > 0)
    assert frame.collect().sort("id").to_dicts() == expected
    for engine in duckdb.connect(), datafusion.SessionContext():
        lakescan.register(engine, "t", lakescan.open(location))
        query = "SELECT * FROM t WHERE p > 0 ORDER BY id"
        assert engine.sql(query).to_arrow_table().to_pylist() == expected


def test_duckdbs_function(tmp_path, paths):
    query = "SELECT count(*), sum(p), max(added) FROM lakescan(?)"
    found = lakescan.connect_duckdb().execute(query, [f"{tmp_path}/t/**"]).fetchall()
    assert found == [(len(paths), 9, "a")]


def test_polars_own_reader_takes_a_partition_column_that_is_in_the_files(tmp_path):
    polars.from_arrow(ROWS).write_parquet(tmp_path, partition_by="p")
    assert lakescan.scan_polars(tmp_path).collect().sort("id").to_dicts() == ROWS.to_pylist()


def test_a_schema_that_was_given_out_holds(tmp_path, paths):
    table = lakescan.open(tmp_path / "t")
    scan = table.scan(where="p = 2")
    assert scan.to_arrow().column_names == ["id", "p"]
    schema = pa.schema(scan)
    assert scan.to_arrow().schema == schema == ROWS.schema


def test_a_filter_prunes_before_listing(s3, buckets, tmp_path, paths):
    shutil.copytree(tmp_path / "t", buckets / "lake/plain")
    options = s3.options | {"aws_access_key_id": "reader", "aws_secret_access_key": "secret"}
    table = lakescan.open("s3://lake/plain", options=options)
    assert table.scan(where=lakescan.col("p") == 2).to_arrow()["id"].to_pylist() == [3]
    prefixes = {request.query["prefix"] for request in s3.requests if is_listing(request)}
    assert "plain/p=2/" in prefixes
    assert "plain/p=1/" not in prefixes


def test_a_list_as_users_give_it(paths, monkeypatch):
    monkeypatch.chdir(paths[0].parent)
    table = lakescan.open((paths[1], "0.parquet"))
    assert table.scan().to_arrow().to_pydict() == {"id": [1, 0], "p": [0, 0]}
    assert table.location == f"{paths[1]} and 1 more"
    assert lakescan.open(paths[0].parent.glob("*")).scan().count() == 2
    for wrong in [], [paths[0], ""]:
        with pytest.raises(lakescan.InvalidArgumentError, match="is empty"):
            lakescan.open(wrong)
