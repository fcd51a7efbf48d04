"""For the tests of one data file, whose conftest gives its `path`."""

import pytest

from support import cli
from support.values import assert_same_columns


@pytest.fixture
def expect(tool, path):
    """Checks that both engines read these columns from the file, and returns the native scan."""

    def check(columns_expected, **options):
        for engine in ("reference", "native"):
            scan = cli.scan(tool, path, engine=engine, **options)
            assert_same_columns(scan.table, columns_expected)
        return scan

    return check
