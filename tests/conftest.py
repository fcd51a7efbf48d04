"""Where the tests find the build: the folder in LAKESCAN_BUILD, or build/."""

import os
from pathlib import Path

import pytest
from support import offline

ROOT = Path(__file__).resolve().parent.parent

# Before any test or library can start a process.
offline.enter()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share costly fixtures, and so a worker, unless they are marked `spread`."""
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            if not item.get_closest_marker("spread"):
                item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def build():
    return ROOT / os.environ.get("LAKESCAN_BUILD", "build")


@pytest.fixture(scope="session")
def tool(build):
    path = build / "lakescan"
    assert path.exists(), f"{path} is missing: run make"
    return path
