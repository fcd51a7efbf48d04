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
from support.hudi_blocks import AVRO, PARQUET, SCHEMA
from support.hudi_table import GROUP, Table, avro_schema

from scripts.spark.hudi_table import DEFAULTS, prefixed
from scripts.spark.plugin import OFF
from scripts.spark.session import configured

pytestmark = pytest.mark.releases("3.5", "4.0")

# Hudi's own vectorized readers fail on promoted nested fields, and on ORC.
BY_ROWS = {f"spark.sql.{kind}.enableVectorizedReader": "false" for kind in ("parquet", "orc")}
SKIP_MERGE = {"datasource.merge.type": "skip_merge"}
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


def incremental(begin, end=None):
    bounds = {"begin": begin, "end": end}
    options = {f"datasource.read.{key}.instanttime": at for key, at in bounds.items() if at}
    return options | {"datasource.query.type": "incremental"}


def bounds_of(table):
    """The active commits' times, as a range names them: from version 8, those of completion."""
    commits = [*table.glob(".hoodie/2*commit"), *table.glob(".hoodie/timeline/2*commit")]
    return sorted(commit.stem.split("_")[-1] for commit in commits)


def on_3_5(*values):
    return pytest.param(*values, marks=pytest.mark.releases("3.5"))


@pytest.mark.parametrize(
    ("name", "begin", "end", "columns"),
    [
        ("event_time_v9", 2, None, "*"),
        ("event_time_v6", 1, -3, "name"),
        ("archive_cow_v8", 0, -2, "count(*)"),
        on_3_5("event_time_v8", 1, -2, "name"),
        on_3_5("event_time_v6", -3, None, "*"),
        on_3_5("archive_cow_v6", 0, -2, "*"),
        on_3_5("log_compaction_v9", 1, None, "*"),
        on_3_5("nested_parquet_blocks", 0, None, "*"),
        on_3_5("concurrent_writers", 1, -2, "count(*)"),
    ],
)
def test_incremental_read(hudi_spark, fixture, view, name, begin, end, columns):
    bounds = bounds_of(fixture(f"hudi/{name}"))
    table = view(name, **incremental(bounds[begin], end and bounds[end]))
    claimed(hudi_spark, "hudi", f"SELECT {columns} FROM {table}")


@pytest.mark.releases("3.5")
def test_a_range_that_starts_in_the_archive(hudi_spark, view):
    options = incremental("0") | {"datasource.read.incr.fallback.fulltablescan.enable": "true"}
    claimed(hudi_spark, "hudi", f"SELECT * FROM {view('archive_mor_v6', **options)}")


@pytest.mark.releases("3.5")
def test_a_range_is_declined_without_the_record_filter(hudi_spark, view):
    query = f"SELECT name FROM {view('event_time_v9', **incremental('0'))}"
    reason = "an incremental read without Parquet's record filter"
    with configured(hudi_spark, {"spark.sql.parquet.recordLevelFilter.enabled": "false"}):
        declined(hudi_spark, "hudi", reason, query)


@pytest.mark.parametrize(
    "name", ["event_time_v9", on_3_5("failed_writes_v6"), on_3_5("nested_parquet_blocks")]
)
def test_skip_merge(hudi_spark, view, name):
    claimed(hudi_spark, "hudi", f"SELECT * FROM {view(name, **SKIP_MERGE)}")


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("refused_schema_on_read", {"schema.on.read.enable": "true"}, "schema-on-read"),
        on_3_5(
            "cdc_cow_both_v9",
            incremental("0") | {"datasource.query.incremental.format": "cdc"},
            "a change feed",
        ),
    ],
)
def test_declined_read(hudi_spark, view, name, options, reason):
    declined(hudi_spark, "hudi", reason, f"SELECT * FROM {view(name, **options)}")


def test_a_bootstrapped_table_is_declined(hudi_spark, view):
    """The fixture's source files are elsewhere, so the query keeps to Hudi's own columns."""
    query = f"SELECT _hoodie_record_key FROM {view('refused_bootstrap')}"
    declined(hudi_spark, "hudi", "a bootstrapped table", query)


VECTOR = {
    "type": "fixed",
    "name": "vector_float_2",
    "size": 8,
    "logicalType": "vector",
    "dimension": 2,
    "elementType": "FLOAT",
    "storageBacking": "FIXED_BYTES",
}


def test_a_vector_is_declined(hudi_spark, tmp_path):
    table = Table(tmp_path, version=6)
    table.configure({"table.type": "COPY_ON_WRITE"})
    rows = pa.table(
        {"id": [1], "ts": [1], "odd": pa.array([struct.pack("<2f", 1, 2)], pa.binary(8))}
    )
    schema = avro_schema(rows.schema)
    schema["fields"][2]["type"][1] = VECTOR
    table.begin("commit").base(rows).end(schema=json.dumps(schema))
    reader = hudi_spark.read.format("hudi")
    declined(hudi_spark, "hudi", "odd is a vector or a blob", lambda: reader.load(str(tmp_path)))


def rows_of(spark, table, **options):
    return lambda: spark.read.format("hudi").options(**prefixed(options)).load(str(table.root))


def names_of(spark, table, **options):
    return lambda: rows_of(spark, table, **options)().select("name")


def names_in(frame):
    return sorted(json.loads(row[0])["name"] for row in frame.collect())


@pytest.mark.parametrize("version", [6, on_3_5(9)])
def test_a_row_from_before_the_range_beats_no_late_update(hudi_spark, tmp_path, version):
    table = Table(tmp_path, version)
    first = table.insert([(1, 5, "old"), (2, 5, "old")])
    copy = table.begin()
    kept = pq.read_table(first.paths[0])
    copy.base(pa.concat_tables([kept, copy.stored([(3, 5, "new")], GROUP)])).end()
    table.upsert([(1, 4, "late"), (3, 4, "lost")])
    frame = claimed(hudi_spark, "hudi", names_of(hudi_spark, table, **incremental(first.bound)))
    assert names_in(frame) == ["late", "new"]


@pytest.mark.releases("3.5")
@pytest.mark.parametrize(("kind", "names"), [(AVRO, ["kept"]), (PARQUET, ["inside", "kept"])])
def test_a_block_that_was_appended_after_the_range(hudi_spark, tmp_path, kind, names):
    table = Table(tmp_path, version=6)
    first = table.insert([(1, 1, "base")])
    inside = table.upsert([(1, 2, "inside"), (2, 2, "kept")])
    later = table.begin()
    with inside.paths[0].open("ab") as log:
        log.write(later.data([(1, 3, "later")], kind=kind))
    later.end()
    query = names_of(hudi_spark, table, **incremental(first.bound, inside.bound))
    assert names_in(claimed(hudi_spark, "hudi", query)) == names


@pytest.mark.releases("3.5")
@pytest.mark.parametrize("skips", [True, False])
def test_a_partial_update_without_its_row_is_left_to_hudi(hudi_spark, fixture, view, skips):
    """Hudi fails, and the library would give nulls for the columns that the update lacks."""
    first, *_ = bounds_of(fixture("hudi/partial_updates_v9"))
    table = view("partial_updates_v9", **(SKIP_MERGE if skips else incremental(first)))
    for settings in (OFF, {}):
        with configured(hudi_spark, settings), pytest.raises(Exception, match="ClassCastException"):
            hudi_spark.table(table).collect()


def times(key, zoned, local):
    """A row whose timestamps count 1,500, in these types."""
    columns = {"zoned": pa.array([1500], zoned), "local": pa.array([1500], local)}
    nested = pa.StructArray.from_arrays(list(columns.values()), ["inner_zoned", "inner_local"])
    return pa.table({"id": [key], "ts": [1], **columns, "nested": nested})


@pytest.mark.parametrize("kind", ["MERGE_ON_READ", "COPY_ON_WRITE"])
def test_milliseconds_are_repaired(hudi_spark, tmp_path, kind):
    right = pa.timestamp("ms", "UTC"), pa.timestamp("ms")
    wrong = pa.timestamp("us", "UTC"), pa.int64()
    table = Table(tmp_path, version=6)
    table.configure({"table.type": kind})
    table.schema = times(0, *right).schema
    merges = kind == "MERGE_ON_READ"
    for number, labels in enumerate((right, wrong)):
        group = f"f{number}-0"
        table.begin("deltacommit" if merges else "commit").base(times(0, *labels), group).end()
        for block in (AVRO, PARQUET) if merges else ():
            table.upsert(times(block, *labels), group, kind=block)
    rows = rows_of(hudi_spark, table)
    moment = "1970-01-01 00:00:01.500000"
    frame = claimed(hudi_spark, "hudi", lambda: rows().where(f"zoned = '{moment}'"))
    assert [row[0].count(moment) for row in frame.collect()] == [4] * (6 if merges else 2)


@pytest.mark.releases("3.5")
def test_a_mislabelled_list_is_left_to_hudi(hudi_spark, tmp_path):
    """Hudi repairs it in an Avro block, but in Parquet only in some layouts."""
    table = Table(tmp_path, version=6)
    table.schema = table.schema.set(2, pa.field("name", pa.list_(pa.timestamp("ms", "UTC"))))
    listed = pa.array([[1500]], pa.list_(pa.timestamp("us", "UTC")))
    rows = pa.table({"id": pa.array([1], pa.int32()), "ts": [1], "name": listed})
    table.insert(rows, "f0-0")
    for group, kind in (("f1-0", PARQUET), ("f2-0", AVRO)):
        table.insert([(2, 1, [])], group)
        table.upsert(rows, group, kind=kind)
    for options in ({}, SKIP_MERGE):
        declined_files(hudi_spark, "hudi", 2, names_of(hudi_spark, table, **options))


@pytest.mark.releases("3.5")
@pytest.mark.parametrize(("zone", "spared"), [("UTC", "24"), (None, "234")])
def test_deletes_are_ordered_by_milliseconds_as_hudi_orders_them(
    hudi_spark, tmp_path, zone, spared
):
    """It takes a delete's long for microseconds if that is large, or the column has no zone."""
    now = 1_700_000_000_000
    table = Table(tmp_path, version=6)
    table.schema = table.schema.set(1, pa.field("ts", pa.timestamp("ms", zone)))
    table.insert([(key, now, str(key)) for key in range(6)])
    table.upsert([(0, now - 1, "lost"), (1, now + 1, "won")])
    write = table.begin()
    deletes = {2: now - 1, 3: now + 1, 4: now * 1000 - 1, 5: now * 1000 + 1}
    write.log(write.deletes(deletes, {SCHEMA: json.dumps(avro_schema(table.schema))})).end()
    frame = claimed(hudi_spark, "hudi", names_of(hudi_spark, table))
    assert names_in(frame) == ["0", *spared, "won"]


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
