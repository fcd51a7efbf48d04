"""Hudi has no build for Spark 4.1."""

import json
import shutil
import struct
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from battery import (
    DML,
    DML_ROWS,
    changes_alike,
    claimed,
    declined,
    declined_files,
    prunes_dynamically,
    total,
)
from support.hudi_table import Table, avro_schema

from scripts.spark.hudi_table import DEFAULTS, prefixed
from scripts.spark.session import configured

pytestmark = pytest.mark.releases("3.5", "4.0")

# Hudi's own vectorized readers fail on promoted nested fields, and on ORC.
BY_ROWS = {f"spark.sql.{kind}.enableVectorizedReader": "false" for kind in ("parquet", "orc")}
SNAPSHOTS = [
    "event_time_v6",
    "event_time_v8",
    "commit_time_v9",
    "partial_updates_v9",
    "failed_writes_v6",
    "failed_writes_v9",
    "archive_mor_v6",
    "promotions_cow_v8",
    "dropped_partitions_mor_v9",
    "awkward_partitions",
    "without_meta_columns",
]
DECLINED = {
    "orc_cow_v6": "base files other than Parquet",
    "refused_payload_v6": "a custom merger",
    "refused_update_mode": "a partial update mode",
}


@pytest.fixture
def view(hudi_spark, fixture):
    def create(name, **options):
        reader = hudi_spark.read.format("hudi").options(**prefixed(options))
        reader.load(str(fixture(f"hudi/{name}"))).createOrReplaceTempView(name)
        return name

    return create


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_snapshot(hudi_spark, view, name):
    with configured(hudi_spark, BY_ROWS):
        claimed(hudi_spark, "hudi", f"SELECT * FROM {view(name)}")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM {}",
        "SELECT name, input_file_name() FROM {}",
        "SELECT id FROM {} WHERE name LIKE 'a%' AND part = 'p0'",
    ],
)
def test_a_merge_needs_none_of_its_columns_in_the_query(hudi_spark, view, query):
    claimed(hudi_spark, "hudi", query.format(view("event_time_v9")))


def test_filters_reach_the_library(hudi_spark, view):
    query = f"SELECT name FROM {view('promotions_cow_v8')} WHERE id = 2"
    assert total(claimed(hudi_spark, "hudi", query))["rows"] == 1


def test_time_travel_and_read_optimized(hudi_spark, fixture, view):
    commits = sorted(fixture("hudi/event_time_v9").glob(".hoodie/timeline/*_*.*"))
    base_files = view("event_time_v9", **{"datasource.query.type": "read_optimized"})
    claimed(hudi_spark, "hudi", f"SELECT * FROM {base_files}")
    reader = hudi_spark.read.format("hudi").option("as.of.instant", commits[1].name.split("_")[0])
    claimed(hudi_spark, "hudi", lambda: reader.load(str(commits[1].parents[2])))


@pytest.mark.parametrize("adaptive", [True, False])
def test_dynamic_partition_pruning(hudi_spark, view, adaptive):
    table = view("promotions_cow_v8")
    assert prunes_dynamically(hudi_spark, "hudi", table, "part", "'p1'", adaptive) == 1


@pytest.mark.parametrize(("name", "reason"), DECLINED.items())
def test_declined_table(hudi_spark, view, name, reason):
    with configured(hudi_spark, BY_ROWS):
        declined(hudi_spark, "hudi", reason, f"SELECT * FROM {view(name)}")


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("event_time_v9", {"datasource.merge.type": "skip_merge"}, "skip_merge"),
        ("refused_schema_on_read", {"schema.on.read.enable": "true"}, "schema-on-read"),
        (
            "event_time_v9",
            {"datasource.query.type": "incremental", "datasource.read.begin.instanttime": "0"},
            "an incremental read or a change feed",
        ),
    ],
)
def test_declined_read(hudi_spark, view, name, options, reason):
    declined(hudi_spark, "hudi", reason, f"SELECT * FROM {view(name, **options)}")


def test_a_bootstrapped_table_is_declined(hudi_spark, view):
    """The fixture's source files are elsewhere, so the query keeps to Hudi's own columns."""
    query = f"SELECT _hoodie_record_key FROM {view('refused_bootstrap')}"
    declined(hudi_spark, "hudi", "a bootstrapped table", query)


MILLISECONDS = {"type": "long", "logicalType": "timestamp-millis"}
VECTOR = {
    "type": "fixed",
    "name": "vector_float_2",
    "size": 8,
    "logicalType": "vector",
    "dimension": 2,
    "elementType": "FLOAT",
    "storageBacking": "FIXED_BYTES",
}


@pytest.mark.parametrize(
    ("kind", "value", "reason"),
    [
        (MILLISECONDS, pa.scalar(1500, pa.timestamp("ms", "UTC")), "timestamps in milliseconds"),
        (VECTOR, pa.scalar(struct.pack("<2f", 1, 2), pa.binary(8)), "odd is a vector or a blob"),
    ],
    ids=["milliseconds", "vector"],
)
def test_declined_type(hudi_spark, tmp_path, kind, value, reason):
    table = Table(tmp_path, version=6)
    table.configure({"table.type": "COPY_ON_WRITE"})
    rows = pa.table({"id": [1], "ts": [1], "odd": pa.repeat(value, 1)})
    schema = avro_schema(rows.schema)
    schema["fields"][2]["type"][1] = kind
    table.begin("commit").base(rows).end(schema=json.dumps(schema))
    reader = hudi_spark.read.format("hudi")
    declined(hudi_spark, "hudi", reason, lambda: reader.load(str(tmp_path)))


def names_of(spark, table):
    return lambda: spark.read.format("hudi").load(str(table.root)).select("name")


def test_the_last_write_wins_under_the_overwrite_payload(hudi_spark, tmp_path):
    """On its own, the library merges such a table as Hudi 0.x does, and gives the first update."""
    table = Table(tmp_path, version=6)
    table.order_by_event_time(False)
    table.insert([(1, 5, "base")])
    table.upsert([(1, 9, "first")])
    table.upsert([(1, 7, "last")])
    assert claimed(hudi_spark, "hudi", names_of(hudi_spark, table)).first()[0] == '{"name":"last"}'


def test_a_damaged_block_is_skipped_as_hudi_skips_it(hudi_spark, tmp_path):
    table = Table(tmp_path, version=6)
    table.insert([(1, 1, "base")])
    (log,) = table.upsert([(1, 2, "lost")]).paths
    log.write_bytes(log.read_bytes()[:-20] + bytes(20))
    assert claimed(hudi_spark, "hudi", names_of(hudi_spark, table)).first()[0] == '{"name":"base"}'


def test_a_plain_long_in_a_log_is_read_as_a_local_timestamp(hudi_spark, tmp_path):
    table = Table(tmp_path, version=6)
    table.schema = table.schema.set(2, pa.field("name", pa.timestamp("us")))
    table.insert([(1, 1, None)])
    table.upsert(pa.table({"id": pa.array([1], pa.int32()), "ts": [2], "name": [1_500_000]}))
    frame = claimed(hudi_spark, "hudi", names_of(hudi_spark, table))
    assert frame.first()[0] == '{"name":"1970-01-01 00:00:01.500000"}'


def test_a_base_file_in_the_hybrid_calendar_is_merged_by_hudi(hudi_spark, tmp_path):
    table = Table(tmp_path, version=6)
    table.schema = table.schema.set(2, pa.field("name", pa.date32()))
    (base,) = table.insert([(1, 1, date(1000, 1, 6))]).paths
    pq.write_table(
        pq.read_table(base).replace_schema_metadata({"org.apache.spark.version": "2.4.8"}), base
    )
    table.upsert([(2, 1, date(1000, 1, 6))])
    frame = declined_files(hudi_spark, "hudi", 1, names_of(hudi_spark, table))
    assert {row[0] for row in frame.collect()} == {'{"name":"1000-01-01"}', '{"name":"1000-01-06"}'}


def test_a_base_file_without_a_structs_fields_is_read_by_hudi(hudi_spark, tmp_path):
    table = Table(tmp_path, version=6)
    table.configure({"table.type": "COPY_ON_WRITE"})
    table.schema = table.schema.set(2, pa.field("name", pa.struct({"new": pa.int64()})))
    rows = pa.table({"id": pa.array([1], pa.int32()), "ts": [1], "name": [{"old": 1}]})
    table.begin("commit").base(rows).end()
    declined_files(hudi_spark, "hudi", 1, names_of(hudi_spark, table))


def test_dml_leaves_the_same_table(hudi_spark, tmp_path):
    own = ("datasource.write.", "table.name")
    quick = prefixed({key: value for key, value in DEFAULTS.items() if not key.startswith(own)})
    with configured(hudi_spark, quick):
        hudi_spark.sql(
            f"CREATE TABLE ours USING hudi LOCATION '{tmp_path}/ours'"
            f" TBLPROPERTIES (type = 'mor', primaryKey = 'id') AS {DML_ROWS.format(0, 12)}"
        )
        shutil.copytree(tmp_path / "ours", tmp_path / "sparks")
        hudi_spark.sql(f"CREATE TABLE sparks USING hudi LOCATION '{tmp_path}/sparks'")
        changes_alike(hudi_spark, "hudi", "DML", "ours", "sparks", DML)
        claimed(hudi_spark, "hudi", "SELECT * FROM ours")
