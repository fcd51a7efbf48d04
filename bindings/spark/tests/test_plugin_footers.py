"""Parquet files that the library reads in its own way, so that only Spark gives Spark's rows."""

import math

import pytest
from battery import ROW_MODE, claimed, declined_files, total
from support import parquet_builder as parquet
from support.delta_log import Log, add_of, field, legacy_protocol, metadata, protocol, struct
from support.delta_vectors import inline

from scripts.spark.plugin import OFF
from scripts.spark.session import configured

NEW = struct(field("new"))
COLUMNS = {
    "part": "string",
    "id": "long",
    "ascii": "long",
    "đất": "long",
    "record": NEW,
    "records": {"type": "array", "elementType": NEW, "containsNull": True},
    "narrowed": "integer",
    "unsigned": "short",
    "widened": "integer",
    "small": "byte",
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Each column is odd in at most one of three files, and missing from the others."""
    log = Log(tmp_path_factory.mktemp("footers"))
    odd = {
        "id": [1, 2, 3],
        "ASCII": [1, 2, 3],
        "ĐẤT": [1, 2, 3],
        "record": [{"old": 1}, {"old": 2}, None],
        "records": [[{"old": 1}], [], None],
        "narrowed": [1, 2, 3],
    }
    widths = {"unsigned": parquet.UINT_8, "widened": parquet.INT_8, "small": parquet.INT_8}
    out_of_range = parquet.Chunk([parquet.data_page(2, parquet.numbers("i", -56, 200))])
    built = parquet.build(
        log.root / "built.parquet",
        [parquet.leaf(name, parquet.INT32, converted=kind) for name, kind in widths.items()],
        (2, [out_of_range] * len(widths)),
    )
    log.commit(
        protocol("deletionVectors"),
        metadata(*(field(*column) for column in COLUMNS.items()), partition_by=("part",)),
        log.add({"id": [4]}, partitionValues={"part": "usual"}),
        log.add(
            odd,
            partitionValues={"part": "odd"},
            deletionVector=inline([1]),
            stats='{"numRecords":3}',
        ),
        add_of(built.name, partitionValues={"part": "built"}, size=built.stat().st_size),
    )
    return f"delta.`{log.root}`"


@pytest.mark.parametrize("column", ["`đất`", "record", "records", "unsigned", "widened"])
def test_only_the_odd_file_is_declined(spark, table, column):
    query = f"SELECT id, part, {column}, _metadata.file_name FROM {table}"
    assert total(declined_files(spark, "delta", 1, query))["files_opened"] == 2


@pytest.mark.parametrize(
    "settings",
    [ROW_MODE, {"spark.sql.parquet.enableVectorizedReader": "false"}],
    ids=["batches_to_rows", "rows_to_batches"],
)
def test_sparks_reader_fits_the_plan(spark, table, settings):
    with configured(spark, settings):
        declined_files(spark, "delta", 1, f"SELECT id, part, `đất`, record FROM {table}")


def test_what_both_read_alike_is_kept(spark, table):
    claimed(spark, "delta", f"SELECT id, ascii, small FROM {table}")


def test_a_session_that_heeds_case(spark, table):
    with configured(spark, {"spark.sql.caseSensitive": "true"}):
        declined_files(spark, "delta", 1, f"SELECT id, ascii FROM {table}")


@pytest.mark.parametrize("settings", [OFF, {}], ids=["spark", "plugin"])
def test_a_wider_integer_fails_as_in_spark(spark, table, settings):
    with configured(spark, settings), pytest.raises(Exception, match="INT64"):
        spark.sql(f"SELECT narrowed FROM {table}").collect()


def test_statistics_that_lie_lose_no_row(spark, tmp_path):
    """Here Spark's own rows depend on whether it pushes the filter down."""
    log = Log(tmp_path)
    three, five = parquet.numbers("d", 3), parquet.numbers("d", 5)
    page = parquet.data_page(4, parquet.numbers("d", 1, math.nan, 3, 5))
    path = parquet.build_column(
        tmp_path / "polars.parquet",
        parquet.leaf("x", parquet.DOUBLE),
        4,
        parquet.Chunk([page], statistics={1: five, 2: three}),
        overrides={6: "Polars"},
    )
    add = add_of(path.name, size=path.stat().st_size)
    log.commit(legacy_protocol(1, 2), metadata(field("x", "double")), add)
    query = f"SELECT x FROM delta.`{tmp_path}` WHERE x < 2"
    with configured(spark, {"spark.sql.parquet.filterPushdown": "false"}):
        assert total(claimed(spark, "delta", query))["rows"] == 1
    assert spark.sql(query).first().x == 1
