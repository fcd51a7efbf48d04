import json
import shutil

import deltalake
import pyarrow as pa
import pytest
from battery import (
    DML,
    QUICK,
    ROW_MODE,
    changes_alike,
    claimed,
    declined,
    declined_files,
    has_comet,
    prunes_dynamically,
    total,
    verdicts_during,
)
from support.delta_log import Log, char, field, legacy_protocol, metadata, struct

from scripts.spark.plugin import OFF, RELEASE, each
from scripts.spark.session import configured

SPARK_4 = pytest.mark.releases("4.0", "4.1")
SINCE_3_5 = pytest.mark.releases("3.5", "4.0", "4.1")
VECTORS = "large_deletion_vectors"
TRACKED = "row_tracking_deletion_vectors"
DIGEST = "count(*), bit_xor(xxhash64(id, label, tags, _metadata.row_index))"

QUERIES = {
    "partitions": ("change_feed", "SELECT * FROM {} VERSION AS OF 4"),
    "partitions_alone": ("change_feed", "SELECT part FROM {}"),
    "file_names": ("change_feed", "SELECT id, input_file_name(), _metadata.file_size FROM {}"),
    "vectors": (VECTORS, f"SELECT {DIGEST} FROM {{}}"),
    "vectors_and_filter": (VECTORS, f"SELECT {DIGEST} FROM {{}} WHERE label = 'label 3'"),
    "row_index_filter": (VECTORS, "SELECT id FROM {} WHERE _metadata.row_index BETWEEN 90 AND 99"),
    "mapping_by_name": ("column_mapping_by_name", "SELECT * FROM {}"),
    "mapping_by_id": ("column_mapping_by_id", "SELECT * FROM {}"),
    "nested": ("column_mapping_by_id", "SELECT record.y, items.q FROM {} WHERE record.x < 6"),
    "checkpoint": pytest.param("checkpoint_v2_parquet", "SELECT * FROM {}", marks=SINCE_3_5),
    "row_tracking": pytest.param(
        TRACKED,
        "SELECT *, _metadata.row_id, _metadata.row_commit_version FROM {} WHERE id > 0",
        marks=SINCE_3_5,
    ),
    "calendars": ("legacy_calendar", "SELECT * FROM {}"),
    "ancient_filter": (
        "legacy_calendar",
        "SELECT id FROM {} WHERE day = DATE '1000-01-01' OR moment = TIMESTAMP '0001-01-01'",
    ),
}


def delta(path):
    return f"delta.`{path}`"


@pytest.mark.parametrize(("name", "query"), QUERIES.values(), ids=QUERIES)
def test_query(spark, fixture, name, query):
    # Spark 3.5's vectorized reader fails on a missing field inside a list, when it goes by id.
    with configured(spark, {"spark.sql.parquet.enableNestedColumnVectorizedReader": "false"}):
        claimed(spark, "delta", query.format(delta(fixture(name))))


@SPARK_4
def test_widened_types(spark, fixture):
    claimed(spark, "delta", f"SELECT * FROM {delta(fixture('type_widening'))}")


def test_rows_in_place_of_batches(spark, fixture):
    columns = "*" if RELEASE == "3.4" else "*, _metadata.row_id"
    with configured(spark, ROW_MODE):
        claimed(spark, "delta", f"SELECT {columns} FROM {delta(fixture(TRACKED))}")


@SINCE_3_5
def test_ranges_of_a_file_with_a_vector(spark, fixture):
    """Delta 2.4 neither splits the files of such a table nor passes filters to their scan."""
    with configured(spark, {"spark.sql.files.maxPartitionBytes": "300k"}):
        frame = claimed(spark, "delta", f"SELECT {DIGEST} FROM {delta(fixture(VECTORS))}")
    assert total(frame)["files_opened"] > 2
    assert total(frame)["rows_deleted"] > 80_000


@SINCE_3_5
def test_vectors_without_the_row_index(spark, fixture):
    settings = {"spark.databricks.delta.deletionVectors.useMetadataRowIndex": "false"}
    with configured(spark, settings):
        claimed(spark, "delta", f"SELECT sum(id) FROM {delta(fixture(VECTORS))}")


@SINCE_3_5
@pytest.mark.parametrize(
    "query",
    [
        "SELECT label FROM {0} WHERE id = 40000",
        "SELECT label FROM {0} WHERE id = 4 UNION ALL SELECT label FROM {0} WHERE id = 4",
        "SELECT 1 FROM {0} one WHERE id > 4 AND id < length(label) AND id IN (SELECT id FROM {0})",
    ],
    ids=["vectors", "repeated", "subquery"],
)
def test_delta_does_not_choose_its_files_again(spark, fixture, query):
    with configured(spark, ROW_MODE):
        frame = spark.sql(query.format(delta(fixture(VECTORS))))
        leaves = each(frame._jdf.queryExecution().executedPlan().collectLeaves())
    jobs = spark._jsc.sc().dagScheduler().numTotalJobs
    before = jobs()
    for leaf in leaves:
        assert (leaf.scan() if has_comet(spark) else leaf).inputRDD().getNumPartitions() == 1
    assert jobs() == before


@SINCE_3_5
def test_filters_prune_row_groups_and_pages(spark, fixture):
    query = f"SELECT * FROM {delta(fixture(VECTORS))} WHERE id = 40000"
    metrics = total(claimed(spark, "delta", query))
    assert metrics["rows"] == 1
    assert metrics["row_groups_pruned"] >= 4
    assert metrics["pages_pruned"] > metrics["pages_kept"]


def test_generated_partitions_prune_files(spark, fixture):
    table = delta(fixture("generated_partitions"))
    query = (
        f"SELECT id, by_day, p0, p13 FROM {table} WHERE by_date = TIMESTAMP '2019-06-15 12:00:00'"
    )
    assert total(claimed(spark, "delta", query))["files_opened"] == 2  # With the null partition's.


@pytest.mark.parametrize("adaptive", [True, False])
def test_dynamic_partition_pruning(spark, fixture, tmp_path, adaptive):
    table = delta(fixture("checkpoint_v2_parquet"))
    if RELEASE == "3.4":  # Delta 2.4 lets no filter reach the scan of a table with vectors.
        rows = pa.table({"id": [1, 2], "part": [1, 2]})
        deltalake.write_deltalake(tmp_path, rows, partition_by=["part"])
        table = delta(tmp_path)
    assert prunes_dynamically(spark, "delta", table, "part", "1", adaptive) == 1


@pytest.mark.parametrize("name", ["change_feed", "change_feed_deletion_vectors"])
def test_change_feed(spark, fixture, name):
    reader = spark.read.format("delta").options(readChangeFeed=True, startingVersion=1)
    claimed(spark, "delta", lambda: reader.load(str(fixture(name))).where("id <> 1"))


def test_schema_evolution_and_awkward_partitions(spark, tmp_path):
    parts = {"text": ["a b", "%2F=?#é", None], "flag": [True, None, False]}
    for columns in [{"id": [1, 2, 3]}, {"id": [4, 5, 6], 'new "one"': [0.5, None, float("nan")]}]:
        rows = pa.table(columns | parts)
        deltalake.write_deltalake(
            tmp_path, rows, mode="append", schema_mode="merge", partition_by=list(parts)
        )
    query = f'SELECT *, input_file_name() FROM {delta(tmp_path)} WHERE NOT `new "one"` <=> 0.5D'
    assert total(claimed(spark, "delta", query))["rows"] == 5


@pytest.mark.parametrize(
    "key",
    ["files.ignoreCorruptFiles", "files.ignoreMissingFiles", "parquet.int96TimestampConversion"],
)
def test_settings_that_change_a_read_are_declined(spark, fixture, key):
    option = key.partition(".")[2]
    with configured(spark, {f"spark.sql.{key}": "true"}):
        declined(
            spark, "delta", f"{option} is set", f"SELECT * FROM {delta(fixture('change_feed'))}"
        )


def test_encryption_is_declined(spark, fixture):
    factory = "org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory"
    with configured(spark, {"parquet.crypto.factory.class": factory}):
        declined(spark, "delta", "encryption", f"SELECT * FROM {delta(fixture('change_feed'))}")


def test_char_values_are_padded(spark, tmp_path):
    log = Log(tmp_path)
    log.commit(
        legacy_protocol(1, 2), metadata(char("code", "char(4)")), log.add({"code": ["ab", "ab  "]})
    )
    frame = claimed(spark, "delta", f"SELECT * FROM {delta(tmp_path)} WHERE code = 'ab'")
    assert [row[0] for row in frame.collect()] == ['{"code":"ab  "}'] * 2


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    """Delta's own commands would not write the annotation."""
    folder = tmp_path_factory.mktemp("annotated")
    deltalake.write_deltalake(folder, pa.table({"id": [1, 2], "text": ["a", "A"]}))
    (commit,) = folder.glob("_delta_log/*.json")
    actions = map(json.loads, commit.read_text().splitlines())
    action = next(action for action in actions if "metaData" in action)
    schema = json.loads(action["metaData"]["schemaString"])
    schema["fields"][1]["metadata"] = {"__COLLATIONS": {"text": "spark.UTF8_LCASE"}}
    action["metaData"]["schemaString"] = json.dumps(schema)
    commit.with_stem(f"{1:020}").write_text(json.dumps(action))
    return delta(folder)


DEFAULTS = {
    "long": "7",
    "boolean": "true",
    "byte": "-1Y",
    "float": "0.1F",
    "double": "CAST('NaN' AS DOUBLE)",
    "decimal(12,2)": "CAST(-1234567890.5 AS DECIMAL(12, 2))",
    "string": "'é\\'s'",
    "date": "DATE '0001-02-03'",
    "timestamp": "TIMESTAMP '1500-02-03 04:05:06.789'",
    "integer": "NULL",
}


@pytest.fixture(scope="module")
def defaults(tmp_path_factory):
    """One file has the column `long`. Both lack the others with a default."""
    log = Log(tmp_path_factory.mktemp("defaults"))

    def defaulted(name, kind, text):
        return field(name, kind, {"EXISTS_DEFAULT": text})

    numbers = {"type": "array", "elementType": "integer", "containsNull": True}
    schema = metadata(
        *(defaulted(kind.partition("(")[0], kind, text) for kind, text in DEFAULTS.items()),
        defaulted("numbers", numbers, "array(1, 2)"),
        field("record", struct(field("old"), defaulted("new", "long", "7"))),
        defaulted("part", "long", "7"),
        partition_by=("part",),
    )
    record = {"record": [{"old": 1}, None]}
    log.commit(
        legacy_protocol(1, 2),
        schema,
        log.add(record, partitionValues={"part": None}),
        log.add(record | {"long": [1, None]}, partitionValues={"part": "1"}),
    )
    return delta(log.root)


@SPARK_4
def test_defaults(spark, defaults):
    """Spark 3's own reader fails on such a Delta table."""
    with configured(spark, {"spark.sql.session.timeZone": "Asia/Tokyo"}):
        claimed(spark, "delta", lambda: spark.table(defaults).drop("numbers"))


@pytest.mark.releases("4.1")
def test_filters_see_defaults(spark, defaults):
    query = f"SELECT part FROM {defaults} WHERE long = 7 AND string IS NOT NULL"
    assert total(claimed(spark, "delta", query))["rows"] == 2


@pytest.mark.releases("4.1")
def test_defaults_that_are_left_to_spark(spark, defaults):
    declined_files(spark, "delta", 2, f"SELECT numbers FROM {defaults}")
    with configured(spark, {"spark.sql.parquet.enableVectorizedReader": "false"}):
        reason = "new has a default, and Spark would read rows"
        declined(spark, "delta", reason, f"SELECT record FROM {defaults}")


@pytest.mark.releases("4.1", "3.5")
def test_a_default_that_delta_wrote(spark, tmp_path):
    table = delta(tmp_path)
    with configured(spark, OFF):
        spark.sql(
            f"CREATE TABLE {table} (id INT, text STRING DEFAULT 'new') USING delta TBLPROPERTIES"
            " ('delta.feature.allowColumnDefaults' = 'enabled', 'delta.columnMapping.mode' = 'id')"
        )
        spark.sql(f"INSERT INTO {table} VALUES (1, DEFAULT), (2, NULL)")
    claimed(spark, "delta", f"SELECT * FROM {table}")


@SPARK_4
def test_a_collation_is_declined(spark, annotated):
    reason = "text has the type string collate UTF8_LCASE"
    frame = declined(spark, "delta", reason, f"SELECT id FROM {annotated} WHERE text = 'a'")
    assert len(frame.collect()) == 2


@SPARK_4
def test_the_v2_connector_is_declined(spark, annotated):
    with configured(spark, {"spark.databricks.delta.v2.enableMode": "STRICT"}):
        declined(spark, "delta", "the V2 connector", f"SELECT id FROM {annotated}")


@pytest.fixture
def future_delta(spark):
    """Delta 3 accepts some made-up features while this variable is in its JVM's environment."""
    view = spark._jvm.System.getenv()
    behind = view.getClass().getDeclaredField("m")
    behind.setAccessible(True)
    behind.get(view)["DELTA_TESTING"] = "1"
    yield
    del behind.get(view)["DELTA_TESTING"]


@pytest.mark.releases("3.5")
def test_an_unknown_feature_is_declined(spark, tmp_path, future_delta):
    deltalake.write_deltalake(tmp_path, pa.table({"id": [1]}))
    feature = '["testReaderWriter"]'
    (tmp_path / "_delta_log" / f"{1:020}.json").write_text(
        '{"protocol":{"minReaderVersion":3,"minWriterVersion":7,'
        f'"readerFeatures":{feature},"writerFeatures":{feature}}}}}'
    )
    reason = "the table feature testReaderWriter"
    declined(spark, "delta", reason, f"SELECT * FROM {delta(tmp_path)}")


def test_streaming_is_declined(spark, tmp_path):
    deltalake.write_deltalake(tmp_path / "table", pa.table({"id": [1, 2]}))
    writer = spark.readStream.format("delta").load(str(tmp_path / "table")).writeStream
    writer.format("memory").queryName("streamed").trigger(availableNow=True)
    assert verdicts_during(spark, lambda: writer.start().awaitTermination()) == {
        "declined delta: streaming"
    }
    assert spark.table("streamed").count() == 2


def test_dml_leaves_the_same_table(spark, tmp_path):
    ids = pa.array(range(12), pa.int32())
    rows = pa.table({"id": ids, "part": ["0", "1"] * 6, "amount": range(0, 120, 10)})
    deltalake.write_deltalake(tmp_path / "ours", rows, partition_by=["part"])
    ours, sparks = delta(tmp_path / "ours"), delta(tmp_path / "sparks")
    with configured(spark, OFF):
        spark.sql(f"ALTER TABLE {ours} SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')")
    shutil.copytree(tmp_path / "ours", tmp_path / "sparks")
    with configured(spark, QUICK):
        changes_alike(spark, "delta", "DML", ours, sparks, DML)
    # Delta picks just enough files for a limit, which here is all the rows that are left.
    frame = claimed(spark, "delta", f"SELECT * FROM {ours} LIMIT 13")
    # Delta 2.4 updates and merges by rewriting files, which leaves no vector.
    assert (total(frame)["rows_deleted"] > 0) == (RELEASE != "3.4")
