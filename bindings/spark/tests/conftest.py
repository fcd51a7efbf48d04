"""The Spark sessions. A JVM is slow to start and heavy, so each starts once and runs alone."""

import functools
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.spark_answers import FIXTURES, extract

from scripts.spark.plugin import RELEASE, start_plugin
from scripts.spark.session import EXTENSIONS

pytest.register_assert_rewrite("battery")

BUILD = Path(__file__).resolve().parents[3] / os.environ.get("LAKESCAN_BUILD", "build")
# Delta and Hudi both want the session's catalog. So each session also lacks some connector.
SESSIONS = ["spark", "hudi_spark", "comet_alone", "cluster"]
# The stored fixtures grow older, and Delta 4 would refuse to travel back more than a week in them.
ANY_AGE = {
    "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration": "false"
}
# Comet's own reader would get the scans that we decline, and fails on relative locations.
SPARK_READS_THE_REST = {"spark.comet.scan.icebergNative.enabled": "false"}


def pytest_addoption(parser):
    parser.addoption("--comet", action="store_true", help="run every session with Comet")
    parser.addoption("--half", type=int, help="1: the tests of the main session; 2: the others")


def pytest_collection_modifyitems(config, items):
    def applies(item):
        half = 2 if set(SESSIONS[1:]) & set(item.fixturenames) else 1
        is_wanted = config.option.half in (None, half)
        return is_wanted and all(RELEASE in mark.args for mark in item.iter_markers("releases"))

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = sorted(
        filter(applies, items),
        key=lambda item: [name not in item.fixturenames for name in SESSIONS],
    )


def pytest_report_header(config):
    return f"Spark {RELEASE}" + " with Comet" * config.option.comet


@pytest.fixture(scope="session")
def session_with(pytestconfig):
    added = {"comet"} if pytestconfig.option.comet else set()
    with ExitStack() as running:

        @functools.lru_cache(maxsize=1)
        def start(*names, **settings):
            running.close()
            connectors = sorted(added.union(names))
            settings = SPARK_READS_THE_REST | settings
            return running.enter_context(start_plugin(BUILD, *connectors, settings=settings))

        yield start


@pytest.fixture
def spark(session_with):
    return session_with("delta", "iceberg", **ANY_AGE)


@pytest.fixture
def hudi_spark(session_with):
    return session_with("hudi")


@pytest.fixture
def comet_alone(session_with):
    """Has our jar, and no setting of ours."""
    return session_with("delta", "iceberg", "comet", **ANY_AGE, **{EXTENSIONS: ""})


@pytest.fixture(scope="module")
def cluster(session_with, tmp_path_factory):
    """A master, two workers and their two executor processes."""
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.master.rest.enabled": "false",
        "spark.sql.catalog.iceberg.warehouse": str(tmp_path_factory.getbasetemp() / "cluster"),
    }
    yield session_with("delta", "iceberg", "comet", **ANY_AGE, **settings)
    shutil.rmtree(Path(os.environ["SPARK_HOME"], "work"), ignore_errors=True)


@pytest.fixture(scope="session")
def fixture(tmp_path_factory):
    """Unpacks a table of tests/fixtures, once, into a folder whose name needs escaping."""

    @functools.cache
    def unpack(name):
        root = tmp_path_factory.mktemp("fixture") / "é 100%+#"
        return extract((FIXTURES / name).parent, Path(name).name, root) / "table"

    return unpack
