"""The Ray Data source, on a local Ray with two workers."""

import os

import pyarrow as pa
import pytest
from sample_tables import KEYS, SALES, by_id

import lakescan


def rows_of(dataset):
    return pa.concat_tables(dataset.iter_batches(batch_format="pyarrow"))


def test_two_workers_share_the_splits(local_ray, sales, tmp_path):
    def meet(batch):
        """Ray runs this in the reading task. It ends only once two processes have come."""
        import time

        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 120
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return batch

    scan = lakescan.open(sales).scan(["id", "day"], "id >= 260")
    dataset = scan.to_ray().map_batches(meet, batch_format="pyarrow", batch_size=None)
    assert by_id(rows_of(dataset)) == SALES.slice(260).select(["id", "day"]).to_pylist()
    workers = {int(file.name) for file in tmp_path.iterdir()}
    assert len(workers - {os.getpid()}) >= 2
    assert (scan.metrics["files_pruned"], scan.metrics["rows"]) == (1, 0)


def test_a_built_filter_reaches_the_workers(local_ray, sales):
    scan = lakescan.open(sales).scan(where=lakescan.col("id").is_in(pa.array([3, 999])))
    assert by_id(rows_of(scan.to_ray())) == SALES.take([3, 999]).to_pylist()


def test_the_workers_give_the_scans_types(local_ray, sales):
    scan = lakescan.open(sales).scan(options={"dictionaries": "stored"})
    rows = rows_of(scan.to_ray(2))
    assert pa.types.is_dictionary(rows["city"].type)
    assert (rows.schema, by_id(rows)) == (pa.schema(scan), SALES.to_pylist())


def test_a_version_and_a_number_of_tasks(local_ray, sales):
    dataset = lakescan.open(sales, at=2).scan().to_ray(2)
    assert (dataset.schema().names, len(dataset.input_files())) == (SALES.column_names, 3)
    assert by_id(rows_of(dataset)) == SALES.slice(0, 750).to_pylist()


def test_a_limit_gives_the_scans_first_rows(local_ray, sales):
    scan = lakescan.open(sales).scan(where="city = 'Lima'", limit=60)
    assert by_id(rows_of(scan.to_ray())) == by_id(scan)
    assert scan.metrics["rows"] == 60


@pytest.mark.parametrize("where", ["id < 0", "city LIKE '%?%'"])
def test_no_rows(local_ray, sales, where):
    dataset = lakescan.open(sales).scan(["id"], where).to_ray()
    assert (dataset.count(), dataset.schema().names) == (0, ["id"])


@pytest.mark.parametrize("by", ["options", "function"])
def test_workers_get_the_keys_of_the_store(local_ray, s3, by):
    if by == "options":
        table = lakescan.open("s3://lake/sales", options=s3.options | KEYS)
    else:
        keys = dict(KEYS)
        table = lakescan.open("s3://lake/sales", options=s3.options, credentials=lambda _: keys)
    dataset = table.scan().to_ray(2)
    assert not any(request.path.endswith(".parquet") for request in s3.requests)
    assert by_id(rows_of(dataset)) == SALES.to_pylist()
    assert "hush" not in repr(dataset) + dataset.stats()


def test_workers_do_not_show_the_catalogs_token_to_the_store(local_ray, s3, rest):
    rest.handle.tokens.append("catalog-token")
    catalog = lakescan.Catalog(rest.url, s3.options | KEYS | {"token": "catalog-token"})
    assert by_id(rows_of(catalog.open("shop.orders").scan().to_ray())) == SALES.to_pylist()
    assert "catalog-token" not in repr(s3.requests)
