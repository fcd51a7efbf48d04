"""Spark and lakescan read the same rows from random Hudi tables, at every instant.

Other histories: make test-differential-hudi PYTEST_FLAGS="--seed 7 --steps 30"
"""

from random import Random

import pyarrow as pa
import pytest
from random_history import compare
from support import cli
from support.hudi_random import COLUMNS, RandomTable

from scripts.spark.hudi_fixture import rows
from scripts.spark.hudi_table import (
    COMMIT_TIME,
    COPY_ON_WRITE,
    MERGE_ON_READ,
    PARQUET_BLOCKS,
    HudiTable,
    event_time,
    version,
)
from scripts.spark.session import HUDI, start_spark, warehouse

KEYS = 40
# This index sends inserts to the logs too, and knows no record positions.
BUCKETS = {"index.type": "BUCKET", "bucket.index.num.buckets": "2"}
FEATURE_SETS = {
    "event_time_v9": (MERGE_ON_READ, version(9), event_time()),
    "event_time_v6": (MERGE_ON_READ, version(6), event_time(), PARQUET_BLOCKS),
    "buckets_v9": (MERGE_ON_READ, version(9), event_time(), BUCKETS),
    "commit_time_v8": (MERGE_ON_READ, version(8), COMMIT_TIME, {"metadata.enable": "true"}),
    "copy_on_write_v9": (COPY_ON_WRITE, version(9), event_time()),
}
NO_STATISTICS = {"metadata.index.column.stats.enable": "false"}


@pytest.fixture(scope="module")
def spark():
    with start_spark(HUDI) as session:
        yield session


class HudiHistory:
    def __init__(self, table, random):
        self.table = table
        self.random = random
        self.steps = []
        self.deck = []
        self.write("upsert", KEYS // 2, 5)

    def __str__(self):
        return "\n".join([f"table {self.table.path}", *self.steps])

    def write(self, operation, count, earliest, marked="false"):
        """Event times lie close together, so that ties are common."""
        ts = f"bigint({earliest} + pmod(hash(id, {self.random.randrange(1000)}), 3))"
        tag = chr(ord("a") + len(self.steps) % 26)
        keys = self.random.sample(range(KEYS), count)
        query = rows(keys, ts, tag, f"{marked} AS _hoodie_is_deleted")
        self.steps.append(f"{operation} {query}")
        self.table.write(operation, query)

    def service(self, name):
        self.steps.append(name)
        getattr(self.table, name)()

    def delete_by_sql(self):
        self.steps.append(f"DELETE FROM $table WHERE id % 9 = {self.random.randrange(9)}")
        self.table.run(self.steps[-1])

    def operations(self):
        now = 5 + len(self.steps) // 4
        writes = [
            lambda: self.write("upsert", 12, now),
            lambda: self.write("upsert", 12, now - 2),
            lambda: self.write("upsert", 12, now - 1, marked="id % 3 > 0"),
            lambda: self.write("delete", 4, now),
            self.delete_by_sql,
        ]
        services = ["compact", "compact_logs"] if self.table.merges_on_read else ["cluster"]
        return writes + [lambda name=name: self.service(name) for name in services]

    def step(self):
        """Operations come from a shuffled deck, so a short run has every kind."""
        if not self.deck:
            self.deck = self.operations()
            self.random.shuffle(self.deck)
        self.deck.pop()()


def log_compactions(table):
    folder = table.path / ".hoodie"
    plans = "*.logcompaction.requested"
    return {
        plan.name.split(".")[0] for plan in [*folder.glob(plans), *folder.glob(f"timeline/{plans}")]
    }


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_random_history(tool, spark, pytestconfig, features):
    table = HudiTable(spark, warehouse(spark) / features, features)
    table.configure(NO_STATISTICS, *FEATURE_SETS[features])
    random = Random(f"{features} {pytestconfig.getoption('seed')}")
    history = HudiHistory(table, random)
    for _ in range(pytestconfig.getoption("steps") or 12):
        history.step()

    compare(tool, history, table.read().toArrow())
    compare(tool, history, table.read_optimized().toArrow(), read_optimized=True)
    commits = table.commits()
    originals, stamps = {}, set()
    for number, commit in enumerate(commits):
        answer = table.at(commit).toArrow()
        compare(tool, history, answer, at=commit.instant)
        assert cli.count(tool, table.path, at=commit.instant) == len(answer), history

        # Spark filters a copy of the rows, so that its own pruning has no say in the answers.
        copy = spark.createDataFrame(answer)
        where = random.choice(["ts > 6", "part = 'p1' AND id < 25", "name < 'd' OR id = 7"])
        compare(tool, history, copy.where(where).toArrow(), at=commit.instant, where=where)

        # Log compaction stamps its instant on rows that it only copies. A range goes by the rows as
        # they were written, until a compaction leaves nothing but the copies.
        stamps = set() if commit.action == "commit" else stamps
        stamps |= {commit.instant} & log_compactions(table)
        originals = {
            row["id"]: originals[row["id"]] if row["_hoodie_commit_time"] in stamps else row
            for row in answer.to_pylist()
        }
        start = commits[random.randint(0, number)]
        kept = [row for row in originals.values() if row["_hoodie_commit_time"] >= start.instant]
        written = pa.Table.from_pylist(kept, answer.schema)
        compare(tool, history, written, from_=start.bound, to=commit.bound)


def test_spark_reads_built_tables_as_the_model_says(spark, pytestconfig):
    """So the tests that rest on the model, and on the builder, rest on Hudi."""
    first = pytestconfig.getoption("seed") * 40
    for seed in range(first, first + 40):
        built = RandomTable(warehouse(spark) / f"built_{seed}", seed)
        answer = HudiTable(spark, built.table.root, "built").read().select(*COLUMNS).toArrow()
        modelled = pa.Table.from_pylist([*built.states.values()][-1], answer.schema)
        assert answer.sort_by("id").equals(modelled.sort_by("id")), seed
