"""SQL catalogs that pyiceberg writes, and reading them with the command."""

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog

from support import cli


def create(uri, warehouse, name="lake"):
    return SqlCatalog(name, uri=uri, warehouse=str(warehouse))


def add_table(catalog, identifier, ids):
    """`identifier` is a tuple of levels."""
    rows = pa.table({"id": pa.array(ids, pa.int64())})
    catalog.create_namespace_if_not_exists(identifier[:-1])
    table = catalog.create_table(identifier, rows.schema)
    table.append(rows)
    return table


def _run(tool, words, catalog, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return cli.run(tool, *words, "--catalog", catalog, "--format=arrow", *options)


def _column(result, name):
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0][name].to_pylist()


def ids(tool, catalog, name, **settings):
    return sorted(_column(_run(tool, ["read", name], catalog, settings), "id"))


def tables(tool, catalog, *namespace, **settings):
    return _column(_run(tool, ["tables", *namespace], catalog, settings), "identifier")


def refusal(tool, catalog, name="sales.orders", **settings):
    result = _run(tool, ["read", name], catalog, settings)
    assert result.status != 0
    return result.messages
