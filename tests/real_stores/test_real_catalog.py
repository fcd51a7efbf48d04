"""SeaweedFS's Iceberg REST catalog, filled and first read by pyiceberg."""

import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog
from support import cli, remote

ORDERS = pa.table({"id": [1, 2, 3, 4], "city": ["Oslo", "Lima", None, "Pune"]})


@pytest.fixture(scope="module")
def weed(server):
    return server("catalog")


@pytest.fixture(scope="module")
def catalog(weed):
    catalog = RestCatalog("test", uri=weed.catalog_url, **weed.settings())
    for namespace in ("sales", "staff"):
        catalog.create_namespace(namespace)
    catalog.create_table("staff.people", ORDERS.schema)
    orders = catalog.create_table("sales.orders", ORDERS.schema)
    orders.append(ORDERS)
    orders.delete("id = 2")
    return catalog


def test_reads_a_table_and_its_past(tool, weed, catalog):
    arguments = tool, "sales.orders", weed.settings(), f"--catalog={weed.catalog_url}"
    orders = catalog.load_table("sales.orders")
    assert remote.rows(*arguments).to_pylist() == orders.scan().to_arrow().to_pylist()
    assert remote.rows(*arguments).num_rows == 3
    assert remote.rows(*arguments, f"--at={orders.snapshots()[0].snapshot_id}") == ORDERS


@pytest.mark.usefixtures("catalog")
def test_lists_tables(tool, weed):
    options = [f"--catalog={weed.catalog_url}", "--format=csv", *remote.settings(weed.settings())]
    lines = ["namespace,name,identifier", "sales,orders,sales.orders", "staff,people,staff.people"]
    assert cli.run(tool, "tables", *options).output.decode().split() == lines
    assert cli.run(tool, "tables", "sales", *options).output.decode().split() == lines[:2]


@pytest.mark.usefixtures("catalog")
def test_says_what_is_wrong(tool, weed):
    option = f"--catalog={weed.catalog_url}"
    assert "NoSuchTable" in remote.failure(tool, "sales.absent", weed.settings(), option)
