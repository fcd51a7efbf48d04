"""What the Iceberg tests share: an empty table to build on, and checks of what it reads as."""

import pytest
from support import cli
from support.iceberg_table import Table, as_tuples
from support.store_fixtures import bucket, files, serve, store  # noqa: F401
from support.values import columns_of


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path / "table")


@pytest.fixture
def expect(tool, table):
    """Checks that both engines give these rows, in any order, and returns the native scan."""

    def check(rows, command="read", location=table.root, **options):
        wanted = sorted(map(repr, as_tuples(rows)))
        for engine in ("reference", "native"):
            scan = cli.scan(tool, location, command, engine=engine, **options)
            found = zip(*columns_of(scan.table).values(), strict=True)
            assert sorted(map(repr, found)) == wanted, engine
        return scan

    return check


@pytest.fixture
def refuse(tool, table):
    """Checks that the command fails, with a message that holds each of the words."""

    def check(*words, command="read", location=table.root, **options):
        message = cli.refusal(tool, location, command, **options)
        for word in words:
            assert word in message

    return check


@pytest.fixture
def kept(tool, table):
    """The paths of the files that a filter keeps."""
    return lambda where: {
        file["path"] for file in cli.listing(tool, "files", table.root, where=where)
    }
