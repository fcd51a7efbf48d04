"""A catalog that is no server: pyiceberg's, in SQLite."""

import pickle
import socket
import traceback
from contextlib import closing

import datafusion
import polars as pl
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from sample_tables import SALES, by_id

import lakescan


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    url = f"sqlite:///{folder}/catalog.db"
    with closing(SqlCatalog("default", uri=url, warehouse=str(folder))) as catalog:
        for namespace in "shop", "shop.eu":
            catalog.create_namespace(namespace)
            catalog.create_table(f"{namespace}.orders", SALES.schema).append(SALES)
    return url


def test_its_tables_in_polars_splits_and_ray(url, local_ray):
    catalog = lakescan.Catalog(url)
    assert repr(catalog) == f"<lakescan.Catalog {url}>"
    assert sorted(catalog.tables()) == ["shop.eu.orders", "shop.orders"]
    scan = catalog.open("shop.eu.orders").scan()
    frame = scan.to_lazy_frame().filter(pl.col("id") < 5).collect()
    assert frame.to_dicts() == SALES.slice(0, 5).to_pylist()
    splits = pickle.loads(pickle.dumps(scan.splits(2)))
    assert by_id(pa.concat_tables(map(pa.table, splits))) == SALES.to_pylist()
    batches = scan.to_ray().iter_batches(batch_format="pyarrow")
    assert by_id(pa.concat_tables(batches)) == SALES.to_pylist()


def test_its_tables_in_datafusion(url):
    context = datafusion.SessionContext()
    lakescan.register(context, "lake", lakescan.Catalog(url))
    sql = 'SELECT count(*) AS n FROM lake.shop.orders JOIN lake."shop.eu".orders e USING (id)'
    assert context.sql(sql).to_pylist() == [{"n": len(SALES)}]
    sql = "SELECT table_schema FROM information_schema.tables WHERE table_name = 'orders'"
    assert sorted(context.sql(sql).to_pydict()["table_schema"]) == ["shop", "shop.eu"]
    with pytest.raises(lakescan.NotFoundError, match=r"did you mean .?shop\.orders"):
        context.sql("SELECT * FROM lake.shop.ordres")


def test_pyicebergs_default_catalog(url, tmp_path, monkeypatch):
    (tmp_path / ".pyiceberg.yaml").write_text(f"catalog:\n  default:\n    uri: {url}\n")
    monkeypatch.setenv("PYICEBERG_HOME", str(tmp_path))
    for catalog in lakescan.Catalog(), lakescan.Catalog("default"):
        assert repr(catalog) == "<lakescan.Catalog default>"
        table = catalog.open("shop.orders")
        assert by_id(table) == SALES.to_pylist()
        assert table.changes(table.version, table.version).count() == len(SALES)


@pytest.mark.parametrize("form", ["me:hush@{}/lake", "{}/lake?user=me&password=hush"])
def test_no_error_shows_a_databases_password(form):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(lakescan.Error, match=host) as caught:
            lakescan.Catalog("postgresql://" + form.format(host))
    assert "hush" not in "".join(traceback.format_exception(caught.value))
