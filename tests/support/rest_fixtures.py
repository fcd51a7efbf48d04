"""The fixtures and commands of tests against a mock of an Iceberg REST catalog."""

import pytest

from support import cli, remote
from support.mock_catalog import Catalog
from support.store_tables import ids, write_catalog_table

SIGN_IN = {"credential": "reader:catalog-secret"}


@pytest.fixture
def catalog(bucket):
    catalog = Catalog(SIGN_IN["credential"])
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    return catalog


@pytest.fixture
def rest(serve, catalog, store):
    return serve(catalog)


def read(tool, rest, settings=SIGN_IN, name="sales.orders"):
    return ids(tool, name, settings, f"--catalog={rest.url}")


def refusal(tool, rest, settings=SIGN_IN, name="sales.orders"):
    return remote.failure(tool, name, settings, f"--catalog={rest.url}")


def run_tables(tool, rest, *namespace):
    options = f"--catalog={rest.url}/", "--format=arrow", "--set=retry_delay=1ms"
    return cli.run(tool, "tables", *namespace, *options, *remote.settings(SIGN_IN))


def tables(tool, rest, *namespace):
    result = run_tables(tool, rest, *namespace)
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0]


def vended(name, **more):
    return {"s3.access-key-id": name, "s3.secret-access-key": "x", "s3.session-token": name} | more
