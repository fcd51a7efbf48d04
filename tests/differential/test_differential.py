"""Spark writes a random history; every version and the change feed must read the same in both.

Other histories: make test-differential PYTEST_FLAGS="--seed 7 --steps 30"
"""

from random import Random

import pytest
from random_history import RandomHistory, compare
from support import cli

from scripts.spark.session import DELTA, start_spark
from scripts.spark.table import (
    CHANGE_FEED,
    DELETION_VECTORS,
    MAPPING_BY_ID,
    MAPPING_BY_NAME,
    ROW_TRACKING,
    Table,
)

CHECKPOINTS = {"checkpointInterval": "3"}
V2_CHECKPOINTS = {**CHECKPOINTS, "checkpointPolicy": "v2"}
PARSED_STATISTICS = {
    "checkpoint.writeStatsAsJson": "false",
    "checkpoint.writeStatsAsStruct": "true",
}
TYPE_WIDENING = {"enableTypeWidening": "true"}
COMMIT_TIMESTAMPS = {"enableInCommitTimestamps": "true"}

# Table properties, and partition columns.
FEATURE_SETS = {
    "classic": (CHANGE_FEED | CHECKPOINTS, "part"),
    "vectors": (CHANGE_FEED | DELETION_VECTORS | ROW_TRACKING | V2_CHECKPOINTS, ""),
    "mapped": (MAPPING_BY_ID | ROW_TRACKING | TYPE_WIDENING | CHECKPOINTS | PARSED_STATISTICS, ""),
    "everything": (
        CHANGE_FEED
        | DELETION_VECTORS
        | MAPPING_BY_NAME
        | ROW_TRACKING
        | TYPE_WIDENING
        | V2_CHECKPOINTS
        | COMMIT_TIMESTAMPS,
        "part",
    ),
}


@pytest.fixture(scope="module")
def spark():
    with start_spark(DELTA) as session:
        yield session


def compare_version(tool, history, version):
    # Spark has these columns only in tables with the feature.
    extra = ["_pos"] if "enableDeletionVectors" in history.properties else []
    if "enableRowTracking" in history.properties:
        extra += ["_row_id", "_row_commit_version"]
    rows = history.table.at(version, *extra)
    columns = ",".join(rows.columns)
    answer = rows.toArrow()
    compare(tool, history, answer.drop_columns(extra), at=version)
    compare(tool, history, answer, at=version, columns=columns)
    assert cli.count(tool, history.table.path, at=version) == len(answer), history

    where = history.condition()
    matching = history.table.spark.createDataFrame(answer.select(["id", "part"])).where(where)
    compare(tool, history, matching.toArrow(), at=version, columns="id,part", where=where)


def compare_changes(tool, history, first, last):
    if "enableChangeDataFeed" in history.properties and first <= last:
        answer = history.table.changes(first, last).toArrow()
        # Spark gives an unmapped table's latest columns; the contract, those of the range's end.
        at_end = [row["name"] for row in cli.listing(tool, "schema", history.table.path, at=last)]
        answer = answer.select(
            [name for name in answer.column_names if name in at_end or name[0] == "_"]
        )
        compare(tool, history, answer, "changes", from_=first, to=last)


def last_commit_keeps_schema(table):
    last = table.versions()[-1]
    return table.at(last).schema == table.at(last - 1).schema


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_random_history(tool, spark, tmp_path, pytestconfig, features):
    table = Table(spark, tmp_path / "table")
    random = Random(f"{features} {pytestconfig.getoption('seed')}")
    history = RandomHistory(table, random, *FEATURE_SETS[features])

    # Spark's feed cannot cross a rename, a drop or a widening, and a restore may be any of them.
    feed_start = 0
    for _ in range(pytestconfig.getoption("steps") or 10):
        statement = history.draw()
        may_break_feed = (
            statement.startswith(("ALTER", "RESTORE")) and "ADD COLUMN" not in statement
        )
        if may_break_feed:
            compare_changes(tool, history, feed_start, table.versions()[-1])
        history.apply(statement)
        if may_break_feed and not last_commit_keeps_schema(table):
            feed_start = table.versions()[-1] + 1

    last = table.versions()[-1]
    compare_changes(tool, history, feed_start, last)
    if feed_start < last:
        compare_changes(tool, history, *sorted(random.sample(range(feed_start, last + 1), 2)))
    for version in table.versions():
        compare_version(tool, history, version)
