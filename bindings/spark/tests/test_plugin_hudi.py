"""Hudi has no build for Spark 4.1."""

import json
import shutil
import struct

import pyarrow as pa
import pytest
from battery import DML, DML_ROWS, changes_alike, claimed, declined, prunes_dynamically, total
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
