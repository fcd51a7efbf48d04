"""Comet's operators over our scans. `--comet` also runs all other tests with Comet."""

import pytest
from battery import (
    ROW_MODE,
    claimed,
    comets_explanation,
    compare,
    declined,
    declined_files,
    misspelt_table,
    prunes_dynamically,
    run,
    total,
)

from scripts.spark.plugin import COMET_OFF, OFF, nodes, verdicts
from scripts.spark.session import configured

pytestmark = pytest.mark.releases("4.0", "4.1")
WIDER = pytest.mark.releases("4.1")


@pytest.fixture
def spark(comet_alone):
    return comet_alone


@pytest.fixture
def tables(spark, fixture, tmp_path_factory):
    """By format, a table that has the columns `id` and `part`, and partitions of several files."""
    name = "absolute.comet.parts"
    if not spark.conf.get("spark.sql.catalog.absolute", None):
        spark.conf.set("spark.sql.catalog.absolute", "org.apache.iceberg.spark.SparkCatalog")
        spark.conf.set("spark.sql.catalog.absolute.type", "hadoop")
        folder = tmp_path_factory.mktemp("warehouse")
        spark.conf.set("spark.sql.catalog.absolute.warehouse", str(folder))
        spark.sql(
            f"CREATE TABLE {name} USING iceberg PARTITIONED BY (part)"
            " AS SELECT id, int(id % 3) AS part FROM range(0, 30, 1, 1)"
        )
    return {"delta": f"delta.`{fixture('checkpoint_v2_parquet')}`", "iceberg": name}


@pytest.fixture(params=["delta", "iceberg"])
def table(request, tables):
    return request.param, tables[request.param]


def operators(frame):
    """Of a frame that has run, without the nodes that only hold others."""
    names = (node.nodeName() for node in nodes(frame._jdf.queryExecution().executedPlan()))
    holders = ("Adaptive", "WholeStage", "InputAdapter", "AQE", "Reused")
    return [name for name in names if not name.startswith(holders) and "QueryStage" not in name]


def runs_natively(spark, table_format, query):
    """All is Comet's, and only the result becomes rows."""
    claimed(spark, table_format, query)
    frame = spark.sql(query) if isinstance(query, str) else query()
    frame.collect()
    top, *rest = operators(frame)
    assert top.endswith("ColumnarToRow")
    assert all(name.startswith("Comet") and "ToRow" not in name for name in rest), rest
    assert "[COMET: " not in comets_explanation(frame)
    return frame


def test_a_join_and_an_aggregate_run_natively(spark, table):
    table_format, name = table
    query = (
        f"SELECT one.part, sum(other.id) FROM {name} one JOIN {name} other USING (id)"
        " WHERE one.id > 1 GROUP BY 1"
    )
    runs_natively(spark, table_format, query)


def test_filters_reach_the_library(spark, table):
    table_format, name = table
    frame = claimed(spark, table_format, f"SELECT * FROM {name} WHERE id IN (1, 3, 5, 7)")
    assert total(frame)["rows"] == len(frame.collect())


def test_metadata_that_nothing_reads_is_not_made(spark, fixture):
    name = f"delta.`{fixture('large_deletion_vectors')}`"
    frame = runs_natively(spark, "delta", f"SELECT sum(id) FROM {name}")
    (feed,) = (
        node
        for node in nodes(frame._jdf.queryExecution().executedPlan())
        if node.nodeName() == "CometLakescan"
    )
    assert list(feed.schema().fieldNames()) == ["id", "__delta_internal_is_row_deleted"]
    claimed(spark, "delta", f"SELECT id, _metadata FROM {name} WHERE _metadata.row_index = 91")


def test_a_change_feed_runs_natively(spark, fixture):
    reader = spark.read.format("delta").options(readChangeFeed=True, startingVersion=1)
    changes = reader.load(str(fixture("change_feed_deletion_vectors")))
    runs_natively(spark, "delta", lambda: changes.groupBy("_change_type").sum("id"))


@pytest.mark.parametrize("adaptive", [True, pytest.param(False, marks=WIDER)])
def test_dynamic_partition_pruning(spark, table, adaptive):
    assert prunes_dynamically(spark, *table, "part", "1", adaptive) == 1


def test_file_names_keep_the_scan_from_comet(spark, table):
    table_format, name = table
    query = f"SELECT copy, input_file_name() FROM {name} LATERAL VIEW explode(array(id, 0)) AS copy"
    frame = claimed(spark, table_format, f"{query} WHERE id > 0")
    assert not any(verdict.feeds_comet for verdict in verdicts(frame))


@WIDER
def test_file_names_in_another_stage_keep_it_from_comet_too(spark, table):
    """Comet's and Spark's halves of these aggregates don't fit together."""
    table_format, name = table
    groups = f"SELECT part, size(collect_set(id)), avg(decimal(id)) FROM {name} GROUP BY 1"
    files = f"SELECT part, input_file_name() FROM {name}"
    frame = claimed(spark, table_format, f"SELECT * FROM ({groups}) JOIN ({files}) USING (part)")
    assert not all(verdict.feeds_comet for verdict in verdicts(frame))


@WIDER
@pytest.mark.parametrize("excluded", ["", "lakescan.spark.comet.InlineChangeFeed"])
def test_a_change_feed_keeps_its_file_names(spark, fixture, excluded):
    reader = spark.read.format("delta").options(readChangeFeed=True, startingVersion=0)
    changes = reader.load(str(fixture("change_feed"))).where("id % 2 = 1")
    changes = changes.selectExpr("id", "input_file_name()")
    with configured(spark, {"spark.sql.optimizer.excludedRules": excluded}):
        rows, _ = run(spark, lambda: changes)
    with configured(spark, OFF | COMET_OFF):
        assert rows == run(spark, lambda: changes)[0]
    assert any(".parquet" in row for row in rows)


@WIDER
def test_a_misspelt_switch_is_an_error(spark, tables):
    misspelt = configured(spark, {"spark.lakescan.delta.enable": "false"})
    with misspelt, pytest.raises(Exception, match=r"delta\.enable is not one of"):
        spark.sql(f"SELECT * FROM {tables['delta']}").collect()


def test_a_decline_shows_in_comets_explanation(spark, table):
    table_format, name = table
    switch = f"spark.lakescan.{table_format}.enabled"
    with configured(spark, {switch: "false"}):
        frame = declined(spark, table_format, f"{switch} is false", f"SELECT id FROM {name}")
    assert f"{switch} is false" in comets_explanation(frame)


def test_comet_reads_what_we_decline_if_it_can(spark, tables):
    query = f"SELECT sum(id) FROM {tables['iceberg']}"
    switch = "spark.lakescan.iceberg.enabled"
    with configured(spark, {"spark.comet.scan.icebergNative.enabled": "true", switch: "false"}):
        frame = compare(spark, query, empty=False)
    assert "CometIcebergNativeScan" in operators(frame)
    assert f"Lakescan declined iceberg: {switch} is false" in comets_explanation(frame)
    with configured(spark, {"spark.comet.scan.icebergNative.enabled": "true"} | OFF):
        assert "Lakescan" not in comets_explanation(spark.sql(query))


@WIDER
def test_equal_scans_share_an_exchange_and_others_do_not(spark, table):
    table_format, name = table
    side = f"(SELECT part, sum(id) AS ids FROM {name} WHERE id > {{}} GROUP BY 1)"
    for bound, feeds in [(1, 1), (2, 2)]:
        query = f"{side.format(1)} UNION ALL {side.format(bound)}"
        assert len(verdicts(claimed(spark, table_format, query))) == feeds


@WIDER
def test_a_subquery_in_a_filter_runs_once(spark, table):
    table_format, name = table
    query = f"SELECT id FROM {name} WHERE id < (SELECT max(-id) + 9 FROM {name})"
    assert len(verdicts(claimed(spark, table_format, query))) == 2


@WIDER
@pytest.mark.parametrize("key", ["exec.enabled", "shuffle.enabled", "exec.project.enabled"])
def test_part_of_comet_may_be_off(spark, fixture, key):
    name = f"delta.`{fixture('large_deletion_vectors')}`"
    with configured(spark, {f"spark.comet.{key}": "false"}):
        claimed(spark, "delta", f"SELECT label, sum(id) FROM {name} GROUP BY 1")


@WIDER
@pytest.mark.parametrize("vectorized", ["true", "false"])
def test_a_declined_file_is_fed_too(spark, tmp_path, vectorized):
    """In one task with two of ours, in batches or in rows."""
    settings = ROW_MODE | {"spark.sql.parquet.enableVectorizedReader": vectorized}
    with configured(spark, settings):
        declined_files(
            spark, "delta", 1, f"SELECT * FROM {misspelt_table(tmp_path)} WHERE id % 3 = 1"
        )


@WIDER
def test_comet_replaces_bytes_that_are_not_utf8(spark):
    name = "iceberg.comet.bytes"
    spark.sql(f"CREATE TABLE {name} USING iceberg AS SELECT string(X'61ff') AS text")
    assert claimed(spark, "iceberg", f"SELECT text FROM {name}").first()[0] == '{"text":"a\ufffd"}'
