"""What the Parquet tests share: a path for the file, and a check under both engines."""

import pytest
from support.file_fixtures import expect  # noqa: F401


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"
