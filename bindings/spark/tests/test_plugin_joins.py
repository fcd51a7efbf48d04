"""With Comet, the keys of a join filter the scan on its other side, which may wait for them."""

import random

import pytest
from battery import claimed, compare, run, total

from scripts.spark.plugin import COMET_OFF, OFF, nodes, verdicts
from scripts.spark.session import configured

pytestmark = pytest.mark.releases("4.0", "4.1")
WIDER = pytest.mark.releases("4.1")


@pytest.fixture
def spark(comet_alone):
    return comet_alone


@pytest.fixture(params=["delta", "iceberg"])
def facts(spark, request):
    """1,000 rows. The names need quoting, and the key is narrower than the other side's."""
    name = {"delta": "facts", "iceberg": "iceberg.joins.facts"}[request.param]
    spark.sql(
        f"CREATE TABLE IF NOT EXISTS {name} USING {request.param}"
        " AS SELECT id, int(nullif(id % 100, 99)) AS `k.e``y` FROM range(0, 1000, 1, 1)"
    )
    return request.param, f"(SELECT id, `k.e``y` AS key FROM {name})"


def join(facts, keys, kind="JOIN", before=""):
    side = f"SELECT explode(array({keys})) AS wanted FROM range(0, 1, 1, 1) DISTRIBUTE BY wanted"
    return (
        f"SELECT /*+ BROADCAST(side, other) */ facts.* FROM {facts} facts"
        f" {before} {kind} ({side}) side ON key = wanted"
    )


OTHER = "LEFT JOIN (SELECT id AS even FROM range(0, 9, 2, 1) DISTRIBUTE BY id) other ON id = even"
# By the join, how many rows the library may give.
JOINS = {
    "sparse": ({"keys": "3L, 70, 70, NULL, shiftleft(1L, 40) + 5"}, 20),
    "dense": ({"keys": "3, 4, 5, 7"}, 50),
    "semi": ({"keys": "3, 70", "kind": "SEMI JOIN"}, 20),
    "above_another": ({"keys": "4, 70", "before": OTHER}, 20),
    "outer": ({"keys": "3, 70", "kind": "LEFT JOIN"}, 1000),
    "anti": ({"keys": "3, 70", "kind": "ANTI JOIN"}, 1000),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[WIDER] * (name != "sparse")) for name in JOINS]
)
def test_a_joins_keys_filter_the_scan(spark, facts, name):
    table_format, rows = facts
    arguments, given = JOINS[name]
    assert total(claimed(spark, table_format, join(rows, **arguments)))["rows"] == given


@WIDER
def test_a_joins_keys_stop_at_a_random_expression(spark, facts):
    table_format, rows = facts
    numbered = f"(SELECT key, monotonically_increasing_id() AS id FROM {rows})"
    assert total(claimed(spark, table_format, join(numbered, "3, 70")))["rows"] == 1000


WAIT = "spark.lakescan.joinWaitBytesPerCore"
THRESHOLD = "spark.sql.autoBroadcastJoinThreshold"
LATE_THRESHOLD = "spark.sql.adaptive.autoBroadcastJoinThreshold"
SHUFFLED = {
    WAIT: "0",
    THRESHOLD: "-1",
    "spark.sql.shuffle.partitions": "2",
    # A task for each file.
    "spark.sql.files.maxPartitionBytes": "1m",
}
ROUNDS = 25
SIZES = {"small": 40, "medium": 4_000, "large": 60_000}


@pytest.fixture
def sized(spark):
    """Each table's `key` has ids of the next smaller one, and nulls."""
    keys = {"small": "id % 8", "medium": "id % 40", "large": "id % 4000"}
    for name, rows in SIZES.items():
        spark.sql(
            f"CREATE TABLE IF NOT EXISTS {name} USING delta PARTITIONED BY (part) AS"
            f" SELECT id, int(nullif({keys[name]}, 7)) AS key, int(id % 2) AS part,"
            f" xxhash64(id) AS noise FROM range(0, {rows}, 1, 1)"
        )
    with configured(spark, SHUFFLED):
        yield


@pytest.fixture
def large_iceberg(spark, sized):
    spark.sql("CREATE TABLE IF NOT EXISTS iceberg.joins.large USING iceberg AS TABLE large")
    return "iceberg.joins.large"


def rows_given(frame):
    return sorted(verdict.metrics["rows"] for verdict in verdicts(frame))


def shuffles(frame):
    plan = frame._jdf.queryExecution().executedPlan()
    return sum(node.nodeName() == "CometExchange" for node in nodes(plan))


PAIR = "SELECT large.id FROM large JOIN medium ON large.key = medium.id WHERE medium.key = 3"
CHAIN = (
    "SELECT large.id FROM large JOIN medium ON large.key = medium.id"
    " JOIN small ON medium.key = small.id WHERE small.key = 3"
)


def test_keys_pass_from_table_to_table_through_shuffles(spark, sized):
    assert rows_given(claimed(spark, "delta", CHAIN)) == [5, 500, 7500]


@WIDER
def test_keys_pass_through_broadcasts(spark, sized):
    query = CHAIN.replace("SELECT", "SELECT /*+ BROADCAST(medium, small) */")
    assert rows_given(claimed(spark, "delta", query)) == [5, 500, 7500]


@WIDER
def test_an_iceberg_scan_waits_too(spark, large_iceberg):
    query = PAIR.replace("FROM large", f"FROM {large_iceberg}")
    assert rows_given(compare(spark, query, empty=False)) == [100, 1500]


@WIDER
def test_a_scan_that_waits_for_a_small_side_is_not_shuffled(spark, sized):
    with configured(spark, {LATE_THRESHOLD: "10m"}):
        assert shuffles(claimed(spark, "delta", PAIR)) == 1


@WIDER
@pytest.mark.parametrize("settings", [{WAIT: "1g"}, {"spark.sql.exchange.reuse": "false"}])
def test_no_wait(spark, sized, settings):
    with configured(spark, settings):
        assert rows_given(claimed(spark, "delta", PAIR)) == [100, 59_985]


@WIDER
def test_a_wrong_size_to_wait_from_is_an_error(spark, sized):
    with configured(spark, {WAIT: "soon"}), pytest.raises(Exception, match=f"{WAIT} must be"):
        spark.sql(PAIR).collect()


@WIDER
def test_a_filtered_stage_does_not_stand_in_for_its_twin(spark, sized):
    sides = [
        f"SELECT sums.* FROM sums JOIN medium ON sums.key = medium.id WHERE medium.key = {key}"
        for key in (3, 4)
    ]
    query = (
        "WITH sums AS (SELECT key, sum(id) FROM large WHERE key IS NOT NULL GROUP BY 1)"
        f" {' UNION ALL '.join(sides)}"
    )
    assert rows_given(claimed(spark, "delta", query)) == [100, 100, 1500, 1500]


@pytest.mark.parametrize(
    "value", ["0", *(pytest.param(text, marks=WIDER) for text in ("sum(id)", "count(DISTINCT id)"))]
)
def test_a_wait_for_groups_keeps_both_halves_of_their_aggregate(spark, sized, value):
    groups = f"SELECT id div 2 AS key, {value} AS value FROM medium WHERE id < 20 GROUP BY 1"
    query = f"SELECT large.id, value FROM large JOIN ({groups}) USING (key)"
    assert rows_given(claimed(spark, "delta", query))[-1] == 135


@WIDER
def test_no_keys_come_from_a_shuffle_that_could_differ_if_run_again(spark, sized):
    query = (
        "SELECT large.id FROM large"
        " JOIN (SELECT id FROM medium WHERE key = 3 LIMIT 500) some ON large.key = some.id"
    )
    assert rows_given(claimed(spark, "delta", query)) == [100, 59_985]


@WIDER
@pytest.mark.parametrize("column", ["_pos", "_spec_id"])
def test_a_metadata_column_as_the_key(spark, large_iceberg, column):
    query = f"SELECT noise FROM {large_iceberg} SEMI JOIN small ON {column} = small.id"
    compare(spark, f"{query} AND small.key = 0", empty=False)


@WIDER
def test_not_in_keeps_the_nulls(spark, sized):
    query = (
        "SELECT * FROM (SELECT /*+ REPARTITION(2) */ id FROM small WHERE key = 3)"
        " WHERE id + 0 >= 0 AND id NOT IN (SELECT key FROM large WHERE id % 4000 IN (3, 7, 99))"
    )
    claimed(spark, "delta", query, empty=True)


@WIDER
def test_dynamic_pruning_survives_a_join_above_it(spark, sized):
    query = (
        "SELECT /*+ BROADCAST(medium, small) */ large.id FROM large"
        " JOIN medium ON large.part = medium.key JOIN small ON medium.id = small.id"
        " WHERE medium.id % 40 = 1 AND small.key = 1"
    )
    scans = verdicts(claimed(spark, "delta", query))
    assert sorted(scan.metrics["files_opened"] for scan in scans) == [1, 2, 2]


def random_rows(chance, depth):
    """A query with the columns `id` and `key`."""
    if depth == 0:
        table = chance.choice(list(SIZES))
        where = chance.choice(["true", "id % 5 = 2", "key < 9", "key IS NULL OR id < 30"])
        # So few of the large table's rows that no join grows without bounds.
        return f"SELECT id, key FROM {table} WHERE ({where}) AND id % 4000 < 60"
    left, right = (random_rows(chance, chance.randrange(depth)) for _ in range(2))
    first, second, kept = (chance.choice(["id", "key"]) for _ in range(3))
    both = f"({left}) a {{}} JOIN ({right}) b ON a.{first} = b.{second}"
    hint = chance.choice(["", "", "/*+ BROADCAST(a) */", "/*+ BROADCAST(b) */"])
    pairs = f"SELECT {hint} a.{kept} AS id, b.{chance.choice(['id', 'key'])} AS key FROM {both}"
    return chance.choice(
        [
            *(pairs.format(kind) for kind in ("INNER", "INNER", "LEFT", "RIGHT", "FULL")),
            *(f"SELECT {hint} a.* FROM {both.format(kind)}" for kind in ("SEMI", "ANTI")),
            f"SELECT * FROM ({left}) WHERE {first} NOT IN (SELECT {second} FROM ({right}))",
            f"SELECT * FROM ({left}) a WHERE id = 2"
            f" OR EXISTS (SELECT 1 FROM ({right}) b WHERE a.{first} = b.{second})",
            f"SELECT count(*) AS id, key FROM ({left}) GROUP BY key",
            f"SELECT DISTINCT id div 2 AS id, key div 2 AS key FROM ({left})",
            f"SELECT /*+ {chance.choice(['REPARTITION', 'REBALANCE'])}(key) */ * FROM ({left})",
            f"SELECT id, count(DISTINCT key) AS key FROM ({left}) GROUP BY id",
            f"SELECT id, rank() OVER (ORDER BY id) AS key FROM ({left})",
            f"SELECT * FROM ({left}) ORDER BY id, key LIMIT 20",
            f"({left}) UNION ALL ({right})",
        ]
    )


@WIDER
def test_random_joins(spark, sized):
    chance, filtered = random.Random(1), 0
    for _ in range(ROUNDS):
        rows, keys = random_rows(chance, 3), chance.choice(["id", "key"])
        others = ["(SELECT * FROM small WHERE key < 4)", "large"]
        query = (
            f"SELECT rows.*, count(*) FROM {chance.choice(others)} other"
            f" JOIN ({rows}) rows ON rows.{keys} = other.id GROUP BY ALL"
        )
        with configured(spark, OFF | COMET_OFF):
            expected, _ = run(spark, query)
        with configured(spark, {LATE_THRESHOLD: chance.choice(["-1", "2k", "10m"])}):
            found, frame = run(spark, query)
        assert found == expected, query
        filtered += "joined on" in frame._jdf.queryExecution().executedPlan().toString()
    assert filtered > ROUNDS // 4
