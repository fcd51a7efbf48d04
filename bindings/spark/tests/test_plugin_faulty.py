"""Files that the library refuses on its own, and that Spark's readers take as they are."""

import json
import re
import struct
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from battery import claimed, declined_files
from support import hudi_blocks, hudi_table
from support.delta_log import Log, add_of, field, legacy_protocol, metadata

from scripts.spark.plugin import COMET_OFF, OFF
from scripts.spark.session import configured

HUDI = pytest.mark.releases("3.5", "4.0")
VERIFY = "parquet.page.verify-checksum.enabled"
CHECKED = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
ANCIENT = {"day": date(1000, 1, 6), "moment": datetime(1000, 1, 6, tzinfo=UTC)}
MODERN = {"day": date(2000, 1, 6), "moment": datetime(2000, 1, 6, tzinfo=UTC)}


def damage(path, old=b"sound", new=b"wound"):
    content = Path(path).read_bytes()
    assert old in content
    Path(path).write_bytes(content.replace(old, new))


def values(frame):
    return sorted(value for row in frame.collect() for value in json.loads(row[0]).values())


def both_fail(spark, query, message):
    for settings in (OFF, {}):
        with configured(spark, settings), pytest.raises(Exception, match=re.compile(message, re.S)):
            query().collect()


def hudi_rows(spark, table, *columns, **options):
    reader = spark.read.format("hudi").options(**options)
    return lambda: reader.load(str(table.root)).selectExpr(*columns)


def test_delta_verifies_checksums_only_if_asked(spark, tmp_path):
    log, file = Log(tmp_path), tmp_path / "data.parquet"
    pq.write_table(pa.table({"name": ["sound"]}), file, **CHECKED)
    damage(file)
    added = add_of(file.name, size=file.stat().st_size)
    log.commit(legacy_protocol(1, 2), metadata(field("name", "string")), added)

    def query():
        return spark.read.format("delta").load(str(tmp_path))

    assert values(claimed(spark, "delta", query)) == ["wound"]
    with configured(spark, {VERIFY: "true"}):
        both_fail(spark, query, "CRC checksum")


@pytest.mark.parametrize(
    "damaged", [pytest.param("data", marks=pytest.mark.releases("4.1", "3.5")), "deletes"]
)
def test_iceberg_verifies_checksums_only_if_its_catalog_asks(spark, tmp_path, damaged):
    """The 321 is a value in the data file, and a position in the delete file."""
    settings = {"spark.sql.iceberg.executor-cache.enabled": "false"}
    for name, verifies in ((f"plain_{damaged}", "false"), (f"strict_{damaged}", "true")):
        catalog = f"spark.sql.catalog.{name}"
        settings[catalog] = "org.apache.iceberg.spark.SparkCatalog"
        settings |= {f"{catalog}.type": "hadoop", f"{catalog}.warehouse": str(tmp_path)}
        settings[f"{catalog}.hadoop.{VERIFY}"] = verifies
    table = f"plain_{damaged}.numbers"
    with configured(spark, settings):
        spark.sql(
            f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ("
            "'write.delete.mode' = 'merge-on-read',"
            " 'write.parquet.compression-codec' = 'uncompressed')"
            " AS SELECT * FROM range(0, 400, 1, 1)"
        )
        if damaged == "deletes":
            spark.sql(f"DELETE FROM {table} WHERE id = 321")
        (file,) = tmp_path.rglob("*-deletes.parquet" if damaged == "deletes" else "*.parquet")
        damage(file, struct.pack("<q", 321), struct.pack("<q", 322))
        file.with_name(f".{file.name}.crc").unlink()
        ids = values(claimed(spark, "iceberg", f"SELECT * FROM {table}"))
        assert ids.count(322) == (0 if damaged == "deletes" else 2)
        both_fail(spark, lambda: spark.table(f"strict_{damaged}.numbers"), "CRC checksum")


@HUDI
@pytest.mark.parametrize(
    "damaged", [pytest.param("base", marks=pytest.mark.releases("3.5")), "log"]
)
def test_hudi_verifies_checksums_only_if_asked(hudi_spark, tmp_path, damaged):
    table = hudi_table.Table(tmp_path, version=6)
    writes = {
        "base": table.begin().base([(1, 1, "sound")], **CHECKED).end(),
        "log": table.upsert([(2, 1, "sound")], kind=hudi_blocks.PARQUET, **CHECKED),
    }
    damage(writes[damaged].paths[0])
    query = hudi_rows(hudi_spark, table, "name")
    assert values(claimed(hudi_spark, "hudi", query)) == ["sound", "wound"]
    both_fail(hudi_spark, hudi_rows(hudi_spark, table, "name", **{VERIFY: "true"}), "CRC checksum")


def test_strings_in_orc_may_hold_any_bytes(spark, tmp_path):
    rows = "SELECT id, string(IF(id < 90, X'FF', X'61C3')) AS text FROM range(0, 99, 1, 1)"
    spark.sql(
        "CREATE TABLE iceberg.battery.stray_bytes USING iceberg"
        " TBLPROPERTIES ('write.format.default' = 'orc', 'write.metadata.metrics.default' = 'none')"
        f" AS SELECT text AS repeated, array(text || id) AS unique FROM ({rows})"
    )
    query = "SELECT hex(repeated), hex(unique[0]) FROM iceberg.battery.stray_bytes"
    with configured(spark, COMET_OFF):  # It would replace them.
        assert {"FF", "61C3", "FF30"} < set(values(claimed(spark, "iceberg", query)))


def stray_bytes(root):
    """The base file, an Avro block and a Parquet block each have a row with the byte 0xFF."""
    table = hudi_table.Table(root, version=6)
    table.schema = table.schema.append(pa.field("tags", pa.map_(pa.string(), pa.string())))
    rows = [[(key, 1, "a~~", {"k~~": "v~~"})] for key in range(3)]
    writes = [
        table.begin().base(rows[0], compression="none").end(),
        table.upsert(rows[1]),
        table.upsert(rows[2], kind=hudi_blocks.PARQUET, compression="none"),
    ]
    for write in writes:
        damage(write.paths[0], b"~~", b"~\xff")
    return table


@HUDI
def test_strings_in_hudi_may_hold_any_bytes(hudi_spark, tmp_path):
    columns = "hex(name)", "hex(map_keys(tags)[0])", "hex(map_values(tags)[0])"
    rows = hudi_rows(hudi_spark, stray_bytes(tmp_path), "*")
    with configured(hudi_spark, COMET_OFF):  # It would replace them.
        found = rows().where("name > 'a~~'")
        frame = claimed(hudi_spark, "hudi", lambda: found.selectExpr(*columns))
        assert values(frame) == ["617EFF"] * 3 + ["6B7EFF"] * 3 + ["767EFF"] * 3


@pytest.mark.releases("3.5")
@pytest.mark.parametrize(
    ("kind", "value"),
    [({"type": "string", "avro.java.string": "String"}, "~~"), ("bytes", b"~~")],
    ids=["java", "bytes"],
)
def test_hudi_replaces_stray_bytes_in_javas_strings(hudi_spark, tmp_path, kind, value):
    table = hudi_table.Table(tmp_path, version=6)
    write = table.begin()
    stored = write.stored([(1, 1, None)], hudi_table.GROUP)
    schema = hudi_table.avro_schema(stored.schema)
    schema["fields"][-1]["type"][1] = kind
    header = {hudi_blocks.INSTANT: write.instant, hudi_blocks.SCHEMA: json.dumps(schema)}
    content = hudi_blocks.avro_content(schema, [stored.to_pylist()[0] | {"name": value}])
    write.log(hudi_blocks.block(hudi_blocks.AVRO, header, content)).end()
    query = hudi_rows(hudi_spark, table, "hex(name)")
    claimed(hudi_spark, "hudi", query)
    damage(write.paths[0], b"~~", b"~\xff")
    assert values(declined_files(hudi_spark, "hudi", 1, query)) == ["7EEFBFBD"]


@pytest.mark.releases("3.5")
def test_hudi_merges_by_keys_with_stray_bytes_replaced(hudi_spark, tmp_path):
    table = hudi_table.Table(tmp_path, version=6)
    table.schema = table.schema.set(0, pa.field("id", pa.string()))
    (base,) = table.begin().base([("~~", 1, "old")], compression="none").end().paths
    damage(base, b"~~", b"~\xff")
    table.upsert([("~\ufffd", 2, "new")])
    query = hudi_rows(hudi_spark, table, "name")
    assert values(declined_files(hudi_spark, "hudi", 1, query)) == ["new"]


def with_times(root, in_base, in_logs):
    table = hudi_table.Table(root, version=6)
    times = pa.struct({"day": pa.date32(), "moment": pa.timestamp("us", "UTC")})
    table.schema = table.schema.set(2, pa.field("name", times))
    table.insert([(1, 1, in_base)])
    table.upsert([(2, 1, in_logs)])
    table.upsert([(3, 1, in_logs)], kind=hudi_blocks.PARQUET)
    return table


def rebasing(form, mode):
    return {f"spark.sql.{form}.datetimeRebaseModeInRead": mode}


@HUDI
@pytest.mark.parametrize(
    "mode", ["EXCEPTION", pytest.param("LEGACY", marks=pytest.mark.releases("3.5"))]
)
def test_parquets_rebase_mode_is_not_for_logs(hudi_spark, tmp_path, mode):
    query = hudi_rows(hudi_spark, with_times(tmp_path, MODERN, ANCIENT), "name.*")
    with configured(hudi_spark, rebasing("parquet", mode)):
        assert values(claimed(hudi_spark, "hudi", query)).count("1000-01-06") == 2


@pytest.mark.releases("3.5")
@pytest.mark.parametrize("column", ANCIENT)
def test_parquets_rebase_mode_holds_for_a_base_file_under_logs(hudi_spark, tmp_path, column):
    table = with_times(tmp_path, MODERN | {column: ANCIENT[column]}, ANCIENT)
    query = hudi_rows(hudi_spark, table, "name")
    with configured(hudi_spark, rebasing("parquet", "EXCEPTION")):
        both_fail(hudi_spark, query, "READ_ANCIENT_DATETIME")
    with configured(hudi_spark, rebasing("parquet", "LEGACY")):
        declined_files(hudi_spark, "hudi", 1, query)


@pytest.mark.releases("3.5")
def test_avros_rebase_mode_holds_for_logs(hudi_spark, tmp_path):
    query = hudi_rows(hudi_spark, with_times(tmp_path, MODERN, ANCIENT), "name.day")
    with configured(hudi_spark, rebasing("avro", "LEGACY")):
        frame = declined_files(hudi_spark, "hudi", 1, query)
        assert values(frame) == ["1000-01-01", "1000-01-06", "2000-01-06"]
