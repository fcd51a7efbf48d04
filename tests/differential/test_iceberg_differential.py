"""Spark writes a random Iceberg history; every snapshot and its changes must read the same in both.

Other histories: make test-differential PYTEST_FLAGS="-k iceberg --seed 7 --steps 30"
"""

from random import Random

import pyarrow as pa
import pytest
from iceberg_history import IcebergHistory
from random_history import compare
from support import cli

from scripts.spark.iceberg_table import (
    MERGE_ON_READ,
    VERSION_2,
    VERSION_3,
    IcebergTable,
    changes_between,
)
from scripts.spark.session import ICEBERG, start_spark

# Table properties, partition fields, and the metadata columns that Spark has for such a table.
FEATURE_SETS = {
    "copy_on_write": (VERSION_2, "part", ["_pos"]),
    "merge_on_read": (VERSION_2 | MERGE_ON_READ, "", ["_pos"]),
    "version_3": (VERSION_3 | MERGE_ON_READ, "part", ["_pos", "_row_id", "_row_commit_version"]),
}


@pytest.fixture(scope="module")
def spark():
    with start_spark(ICEBERG) as session:
        yield session


def compare_snapshot(tool, history, snapshot, extra):
    answer = history.table.at(snapshot.id, *extra).toArrow()
    compare(tool, history, answer.drop_columns(extra), at=snapshot.id)
    compare(tool, history, answer, at=snapshot.id, columns=",".join(answer.column_names))
    assert cli.count(tool, history.table.path, at=snapshot.id) == len(answer), history

    # Spark filters a copy of the rows, so that its own pruning has no say in the answer.
    where = history.condition()
    matching = history.table.spark.createDataFrame(answer.select(["id", "part"])).where(where)
    compare(tool, history, matching.toArrow(), at=snapshot.id, columns="id,part", where=where)


def compare_changes(tool, history):
    """Through branches, which give old snapshots the current schema."""
    states = {}
    for snapshot in history.table.snapshots():
        branch = f"state_{snapshot.sequence_number}"
        history.table.run(f"ALTER TABLE $table CREATE BRANCH {branch} AS OF VERSION {snapshot.id}")
        states[snapshot] = history.table.at(branch).toArrow()
        compare(tool, history, states[snapshot], at=branch)

    changes = list(changes_between(states).values())
    for index, snapshot in enumerate(states):
        compare(tool, history, pa.concat_tables(changes[index:]), "changes", from_=snapshot.id)


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_random_history(tool, spark, pytestconfig, features):
    properties, partitions, extra = FEATURE_SETS[features]
    table = IcebergTable(spark, features)
    random = Random(f"{features} {pytestconfig.getoption('seed')}")
    history = IcebergHistory(table, random, properties, partitions)
    for _ in range(pytestconfig.getoption("steps") or 8):
        history.apply(history.draw())
    # So that a snapshot follows every change of schema and of partitioning.
    history.apply(history.merge())

    for snapshot in table.snapshots():
        compare_snapshot(tool, history, snapshot, extra)
    compare_changes(tool, history)
