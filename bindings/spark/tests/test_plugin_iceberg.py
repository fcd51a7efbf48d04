import functools
import itertools
import json

import fastavro
import pytest
from battery import (
    DML,
    DML_ROWS,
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
from support import orc_builder
from support.iceberg_files import field, struct_of, write_rows

from scripts.spark.iceberg_table import MERGE_ON_READ, VERSION_2, VERSION_3
from scripts.spark.iceberg_tables import EVERY_TYPE
from scripts.spark.plugin import RELEASE
from scripts.spark.session import configured

EVERY_VALUE = ", ".join(
    f"CAST({value} AS {kind}) AS {name}" for name, (kind, value) in EVERY_TYPE.items()
)
WIDER = pytest.mark.releases("4.1", "3.5", "3.4")
SINCE_3_5 = pytest.mark.releases("4.1", "4.0", "3.5")
NEWEST = VERSION_2 if RELEASE == "3.4" else VERSION_3
TINY_GROUPS = {"write.parquet.row-group-size-bytes": "1000", "write.orc.stripe-size-bytes": "1000"}


def create(spark, name, rows, properties=None, partitions=""):
    """Writes the table unless an earlier test has."""
    name = f"iceberg.battery.{name}"
    if not spark.catalog.tableExists(name):
        # Spark 3.4 does not cluster the rows of a new table.
        fanout = {"write.distribution-mode": "hash", "write.spark.fanout.enabled": "true"}
        chosen = fanout | (properties or {})
        pairs = ", ".join(f"{key!r} = {value!r}" for key, value in chosen.items())
        layout = partitions and f"PARTITIONED BY ({partitions})"
        spark.sql(f"CREATE TABLE {name} USING iceberg {layout} TBLPROPERTIES ({pairs}) AS {rows}")
    return name


def load(spark, name):
    """Iceberg's own Table."""
    return spark._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(
        spark._jsparkSession, name
    )


def append(spark, name, *paths, partition=""):
    """Adds files of one row each, as other engines do."""
    table = load(spark, name)
    commit = table.newAppend()
    for path in paths:
        file = spark._jvm.org.apache.iceberg.DataFiles.builder(table.spec()).withPath(str(path))
        file.withPartitionPath(partition).withRecordCount(1).withFileSizeInBytes(
            path.stat().st_size
        )
        commit.appendFile(file.build())
    commit.commit()
    spark.catalog.refreshTable(name)


def partitioned(spark):
    return create(spark, "partitioned", DML_ROWS.format(0, 12), partitions="part")


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_every_type_after_changes_of_schema_and_rows(spark, file_format):
    properties = MERGE_ON_READ | {"write.format.default": file_format}
    rows = f"SELECT {EVERY_VALUE} FROM range(0, 24, 1, 1)"
    table = create(spark, f"types_{file_format}", rows, properties, "part")
    for change in [
        "RENAME COLUMN record.y TO label",
        "ADD COLUMN record.z BIGINT FIRST",
        "ALTER COLUMN amount TYPE BIGINT",
        "ALTER COLUMN price TYPE DECIMAL(20, 2)",
    ]:
        spark.sql(f"ALTER TABLE {table} {change}")
    spark.sql(f"DELETE FROM {table} WHERE id % 7 = 3")
    query = f"SELECT *, _file, _pos, _spec_id FROM {table}"
    assert total(claimed(spark, "iceberg", query))["rows_deleted"] == 3
    query = f"SELECT record.label, names FROM {table} WHERE part = 'even' AND record.x > 6"
    with configured(spark, ROW_MODE):
        assert total(claimed(spark, "iceberg", query))["rows"] == 3


def test_partition_values_of_every_type(spark):
    columns = "part, flag, ratio, price, day, moment, clock, bytes, ancient, bucket(2, id)"
    rows = f"SELECT {EVERY_VALUE}, DATE '0001-02-03' AS ancient FROM range(0, 3, 1, 1)"
    table = create(spark, "partition_types", rows, partitions=columns)
    claimed(spark, "iceberg", f"SELECT *, input_file_name() FROM {table}")


def test_a_scan_without_columns(spark):
    claimed(spark, "iceberg", f"SELECT 1 FROM {partitioned(spark)} WHERE part = '1'")


def test_an_empty_table(spark):
    spark.sql("CREATE TABLE iceberg.battery.empty (id INT) USING iceberg")
    claimed(spark, "iceberg", "SELECT * FROM iceberg.battery.empty", empty=True)


def test_combined_tasks_name_each_rows_file(spark):
    frame = claimed(spark, "iceberg", f"SELECT id, input_file_name() FROM {partitioned(spark)}")
    assert total(frame)["files_opened"] == 2
    assert frame.rdd.getNumPartitions() == 1


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_split_tasks_with_deletion_vectors(spark, file_format):
    properties = NEWEST | MERGE_ON_READ | TINY_GROUPS | {"write.format.default": file_format}
    rows = "SELECT id, md5(string(id)) AS text FROM range(0, 12000, 1, 1)"
    table = create(spark, f"split_{file_format}", rows, properties)
    spark.sql(f"DELETE FROM {table} WHERE id % 10 = 0")
    ranges = spark.read.option("split-size", 60_000).option("file-open-cost", 1)
    digest = "count(*)", "bit_xor(xxhash64(id, text, _pos, start))"
    columns = "*", "_pos", "input_file_block_start() AS start"
    frame = claimed(
        spark, "iceberg", lambda: ranges.table(table).selectExpr(*columns).selectExpr(*digest)
    )
    assert total(frame)["files_opened"] > 1
    assert total(frame)["rows_deleted"] == 1200


@pytest.mark.parametrize("adaptive", [True, False])
def test_dynamic_partition_pruning(spark, adaptive):
    assert prunes_dynamically(spark, "iceberg", partitioned(spark), "part", "'1'", adaptive) == 1


def test_a_storage_partitioned_join_stays_one(spark):
    settings = {
        "spark.sql.sources.v2.bucketing.enabled": "true",
        "spark.sql.iceberg.planning.preserve-data-grouping": "true",
        "spark.sql.autoBroadcastJoinThreshold": "-1",
    }
    table = partitioned(spark)
    with configured(spark, settings):
        frame = claimed(
            spark, "iceberg", f"SELECT a.id, b.amount FROM {table} a JOIN {table} b USING (part)"
        )
    assert "Exchange" not in frame._jdf.queryExecution().executedPlan().toString()


def test_equality_deletes_imported_files_and_defaults(spark, tmp_path):
    """What other engines write: the first file lacks field ids and its partition column."""
    mapping = [{"field-id": 1, "names": ["id", "number"]}, {"field-id": 3, "names": ["old"]}]
    properties = NEWEST | {"schema.name-mapping.default": json.dumps(mapping)}
    rows = "SELECT 0L AS id, '' AS part, '' AS old WHERE false"
    name = create(spark, "foreign", rows, properties, "part")
    java = spark._jvm.org.apache.iceberg
    table = load(spark, name)
    id_, part, old = field(1, "id"), field(2, "part", "string"), field(3, "old", "string")
    paths = (tmp_path / f"{number}.parquet" for number in itertools.count())

    def written(builder, fields, rows):
        write_rows(path := next(paths), fields, rows)
        builder.withPath(str(path)).withPartitionPath("part=a").withRecordCount(len(rows))
        return builder.withFileSizeInBytes(path.stat().st_size).build()

    def deletes(fields, rows):
        ids = spark.sparkContext._gateway.new_array(spark._jvm.int, len(fields))
        ids[:] = [column["id"] for column in fields]
        builder = java.FileMetadata.deleteFileBuilder(table.spec()).ofEqualityDeletes(ids)
        return written(builder, fields, rows)

    imported = [field(None, "number"), field(None, "old", "string")]
    first = [(1, "x"), (2, "y"), (3, "z"), (4, None)]
    data = functools.partial(java.DataFiles.builder, table.spec())
    table.newAppend().appendFile(written(data(), imported, first)).commit()
    upsert = table.newRowDelta().addRows(written(data(), [id_, part, old], [(1, "a", "y")]))
    upsert.addDeletes(deletes([id_, part], [(1, "a")]))
    upsert.addDeletes(deletes([old], [("y",), (None,)])).commit()
    default = [] if RELEASE == "3.4" else [java.expressions.Expressions.lit("it's new")]
    table.updateSchema().addColumn("added", java.types.Types.StringType.get(), *default).commit()
    if RELEASE == "4.1":  # Before, Iceberg's own reader fails on a key that has been dropped.
        table.updateSchema().deleteColumn("old").commit()
    spark.catalog.refreshTable(name)

    assert total(claimed(spark, "iceberg", f"SELECT id, added FROM {name}"))["rows_deleted"] == 3


@pytest.mark.parametrize("mapped", [True, False])
def test_files_that_iceberg_matches_in_its_own_way_are_left_to_it(spark, tmp_path, mapped):
    """It heeds case in a name mapping, and without one it goes by position."""
    mapping = json.dumps([{"field-id": 1, "names": ["id"]}, {"field-id": 2, "names": ["text"]}])
    properties = {"schema.name-mapping.default": mapping} if mapped else {}
    name = create(spark, f"mapped_{mapped}", "SELECT 0L AS id, '' AS text WHERE false", properties)
    write_rows(
        path := tmp_path / "1.parquet",
        [field(None, "id"), field(None, "TEXT", "string")],
        [(1, "a")],
    )
    append(spark, name, path)
    frame = declined_files(spark, "iceberg", 1, f"SELECT * FROM {name}")
    assert json.loads(frame.first()[0]) == {"id": 1, "text": None if mapped else "a"}


def test_one_declined_file_leaves_its_whole_task_to_iceberg(spark, tmp_path):
    name = create(spark, "structs", "SELECT named_struct('new', 0L) AS record WHERE false")
    paths = tmp_path / "old.parquet", tmp_path / "new.parquet"
    for path, number in zip(paths, (3, 2), strict=True):
        record = field(1, "record", struct_of(field(number, path.stem)))
        write_rows(path, [record], [({path.stem: 7},)])
    append(spark, name, *paths)
    declined_files(spark, "iceberg", 2, f"SELECT record, input_file_name() FROM {name}")


def test_what_the_library_lacks_is_left_to_iceberg(spark):
    properties = {"write.format.default": "orc", "write.orc.compression-codec": "lzo"}
    table = create(spark, "lzo", "SELECT repeat('lake', 100) AS text", properties)
    declined_files(spark, "iceberg", 1, f"SELECT * FROM {table}")


@pytest.mark.parametrize(
    ("calendar", "attributes", "count"),
    [(None, {"iceberg.id": "1"}, 0), (2, {"iceberg.id": "1"}, 1), (None, {}, 1)],
    ids=["unnamed", "proleptic", "imported"],
)
def test_an_ancient_date_in_orc(spark, tmp_path, request, calendar, attributes, count):
    """On its own, the library would rebase that of a Java writer which names no calendar."""
    name = create(spark, request.node.callspec.id, "SELECT DATE '2000-01-01' AS day WHERE false")
    days = orc_builder.integers([-354_280], orc_builder.DATE, attributes=attributes)
    orc_builder.write(path := tmp_path / "1.orc", 1, {"day": days}, footer={11: calendar})
    append(spark, name, path)
    declined_files(spark, "iceberg", count, f"SELECT string(day) FROM {name}")


def test_a_nested_partition_value_is_declined_only_where_it_is_read(spark, tmp_path):
    name = "iceberg.battery.nested_partition"
    spark.sql(
        f"CREATE TABLE {name} (s STRUCT<x: STRING, y: LONG>) USING iceberg PARTITIONED BY (s.x)"
    )
    write_rows(
        path := tmp_path / "1.parquet", [field(1, "s", struct_of(field(3, "y")))], [({"y": 7},)]
    )
    append(spark, name, path, partition="s.x=blue")
    frame = declined(
        spark, "iceberg", "the nested field x is a partition value", f"SELECT s FROM {name}"
    )
    assert frame.first()[0] == '{"s":{"x":"blue","y":7}}'
    claimed(spark, "iceberg", f"SELECT s.y FROM {name}")


def test_an_incremental_read_of_mixed_formats(spark):
    name = create(spark, "mixed", "SELECT 0 AS id")
    snapshots = [load(spark, name).currentSnapshot().snapshotId()]
    for number, file_format in enumerate(["avro", "orc", "parquet", "avro"], 1):
        rows = spark.sql(f"SELECT {number} AS id")
        rows.writeTo(name).option("write-format", file_format).append()
        snapshots.append(load(spark, name).currentSnapshot().snapshotId())
    window = {"start-snapshot-id": snapshots[0], "end-snapshot-id": snapshots[3]}
    frame = claimed(spark, "iceberg", lambda: spark.read.options(**window).table(name))
    assert total(frame)["rows"] == 3


@WIDER
def test_incremental_reads_of_one_table_are_told_apart(spark):
    name = create(spark, "increments", "SELECT 0 AS id", MERGE_ON_READ)
    starts = []
    for change in ["INSERT INTO {} VALUES 1, 2", "DELETE FROM {} WHERE id = 1"] * 2:
        starts.append(load(spark, name).currentSnapshot().snapshotId())
        spark.sql(change.format(name))

    def since(start):
        return spark.read.option("start-snapshot-id", start).table(name).repartition(2)

    frame = claimed(spark, "iceberg", lambda: since(starts[0]).union(since(starts[2])))
    assert total(frame)["rows"] == 6


@WIDER
def test_filters_on_metadata_columns(spark):
    table = partitioned(spark)
    query = f"SELECT _pos FROM {table} WHERE _pos > 3 AND _file LIKE '%part=1%' AND _spec_id = 0"
    assert total(claimed(spark, "iceberg", query))["rows"] == 2


@SINCE_3_5
def test_row_lineage(spark):
    """It is absent before the upgrade, then inherited, and stored where a file is rewritten."""
    name = create(spark, "lineage", DML_ROWS.format(0, 6), partitions="part")
    query = f"SELECT id, _row_id, _last_updated_sequence_number FROM {name}"
    spark.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ('format-version' = '3')")
    claimed(spark, "iceberg", query)
    spark.sql(f"UPDATE {name} SET amount = 0 WHERE id = 3")
    assert total(claimed(spark, "iceberg", f"{query} WHERE _row_id >= 0"))["rows"] == 6


@WIDER
@SINCE_3_5
def test_row_lineage_in_avro_is_declined(spark):
    properties = VERSION_3 | {"write.format.default": "avro"}
    name = create(spark, "avro_lineage", "SELECT 1 AS id", properties)
    declined(spark, "iceberg", "row lineage in AVRO files", f"SELECT _row_id FROM {name}")


@WIDER
def test_avro_values_that_need_care(spark):
    rows = (
        "SELECT string(X'ff') AS text, DATE '0001-02-03' AS day, 0.1F AS ratio, 1 AS a, 2 AS b,"
        " 3 AS again, map('k', array(named_struct('old', 1), NULL)) AS nested"
    )
    name = create(spark, "avro_values", rows, {"write.format.default": "avro"})
    types = spark._jvm.org.apache.iceberg.types.Types
    change = load(spark, name).updateSchema
    change().updateColumn("ratio", types.DoubleType.get()).deleteColumn("again").commit()
    change().renameColumn("a", "b").renameColumn("b", "a").commit()
    for parent, column in [(None, "again"), ("nested.value", "new")]:
        change().addColumn(parent, column, types.IntegerType.get()).commit()
    spark.sql(f"INSERT INTO {name} SELECT {', '.join(['NULL'] * 7)}")
    text = "text" if has_comet(spark) else "hex(text)"  # Comet replaces what is not UTF-8.
    claimed(spark, "iceberg", f"SELECT {text}, day, ratio, again, nested FROM {name}")
    declined_files(spark, "iceberg", 2, f"SELECT a, b FROM {name}")
    change().deleteColumn("nested.value.element.old").commit()
    declined_files(spark, "iceberg", 2, f"SELECT nested FROM {name}")


@WIDER
@pytest.mark.parametrize(
    ("member", "count"),
    [
        ({"field-id": 1, "type": {"type": "long", "logicalType": "timestamp-micros"}}, 0),
        ({"field-id": 1, "type": "long"}, 1),
        ({"type": {"type": "long", "logicalType": "timestamp-micros"}}, 1),
    ],
    ids=["avro_usual", "avro_number", "avro_imported"],
)
def test_avro_of_other_writers(spark, tmp_path, request, member, count):
    mapping = {"schema.name-mapping.default": json.dumps([{"field-id": 1, "names": ["at"]}])}
    rows = "SELECT TIMESTAMP_NTZ '2000-01-01' AS at WHERE false"
    name = create(spark, request.node.callspec.id, rows, mapping)
    schema = {"type": "record", "name": "row", "fields": [{"name": "at"} | member]}
    with (path := tmp_path / "1.avro").open("wb") as file:
        fastavro.writer(file, schema, [{"at": 7}])
    append(spark, name, path)
    declined_files(spark, "iceberg", count, f"SELECT * FROM {name}")


def test_declines(spark):
    table = partitioned(spark)
    declined(spark, "iceberg", "a metadata table", f"SELECT record_count FROM {table}.files")
    declined(spark, "iceberg", "the metadata column _partition", f"SELECT _partition FROM {table}")
    declined(spark, "iceberg", "a changelog", f"SELECT * FROM {table}.changes")


def test_a_uuid_is_declined_only_where_it_is_read(spark):
    name = create(spark, "uuids", "SELECT 1 AS id")
    java = spark._jvm.org.apache.iceberg
    table = load(spark, name)
    table.updateSchema().addColumn("key", java.types.Types.UUIDType.get()).commit()
    if RELEASE != "3.4":  # Iceberg 1.5 fails to write such a partition.
        table.updateSpec().addField("key").commit()
    spark.sql(f"INSERT INTO {name} SELECT 2, uuid()")
    declined(spark, "iceberg", "key has the type uuid", f"SELECT * FROM {name}")
    claimed(spark, "iceberg", f"SELECT id FROM {name}")


def test_encryption_is_declined(spark, tmp_path):
    """Only a Hive catalog encrypts. In this one, Iceberg's reader ignores the file's key."""
    name = create(spark, "keyed", "SELECT 0L AS id WHERE false")
    java = spark._jvm.org.apache.iceberg
    table = load(spark, name)
    write_rows(path := tmp_path / "keyed.parquet", [field(1, "id")], [(1,)])
    file = java.DataFiles.builder(table.spec()).withPath(str(path)).withRecordCount(1)
    file.withFileSizeInBytes(path.stat().st_size)
    file.withEncryptionKeyMetadata(spark._jvm.java.nio.ByteBuffer.wrap(b"key"))
    table.newAppend().appendFile(file.build()).commit()
    declined(spark, "iceberg", "encryption", f"SELECT * FROM {name}")


def test_streaming_is_declined(spark):
    writer = spark.readStream.table(partitioned(spark)).writeStream
    writer.format("memory").queryName("appended").trigger(once=True)
    assert verdicts_during(spark, lambda: writer.start().awaitTermination()) == {
        "declined iceberg: streaming"
    }
    assert spark.table("appended").count() == 12


@pytest.mark.releases("3.4")
def test_a_merge_on_read_target_is_declined(spark):
    """On Spark 3.4.4, Iceberg 1.5.2 fails to run such an UPDATE or MERGE."""
    table = create(spark, "target", DML_ROWS.format(0, 12), MERGE_ON_READ, "part")
    seen = verdicts_during(spark, lambda: spark.sql(DML[0].format(table)))
    assert seen == {"declined iceberg: DML or maintenance"}
    assert total(claimed(spark, "iceberg", f"SELECT * FROM {table}"))["rows_deleted"] == 1


@pytest.mark.parametrize(
    "properties",
    [{}, pytest.param(MERGE_ON_READ, marks=SINCE_3_5)],
    ids=["copy_on_write", "merge_on_read"],
)
def test_dml_leaves_the_same_table(spark, properties):
    ours, sparks = (
        create(spark, f"{name}_{len(properties)}", DML_ROWS.format(0, 12), properties, "part")
        for name in ("ours", "sparks")
    )
    changes_alike(spark, "iceberg", "DML", ours, sparks, DML)
    claimed(spark, "iceberg", f"SELECT * FROM {ours}")
