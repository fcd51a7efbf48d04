"""TPC-H at scale 1 as Spark writes it in each format. `changed` alters 5% of lineitem's rows."""

import shutil
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from bench.data import tpch
from bench.data.cache import cached
from bench.data.iceberg_cache import cached_in_place
from bench.query import THREADS
from scripts.spark.session import configured

_CHANGED = "pmod(xxhash64(l_orderkey, l_linenumber), 20) = 0"
_HUDI_OPTIONS = {
    "hoodie.embed.timeline.server": "false",
    "hoodie.write.markers.type": "DIRECT",
    "hoodie.metadata.enable": "false",
}


def _rows(spark: SparkSession, data: Path, table: str) -> DataFrame:
    """In the generator's order, which is by key, and in at most a file for each core."""
    return spark.read.parquet(*tpch.source(data, table, 1).files).coalesce(THREADS)


def delta(spark: SparkSession, data: Path, table: str, changed: bool) -> Path:
    def write(folder: Path) -> None:
        writer = _rows(spark, data, table).write.format("delta")
        writer.option("delta.enableDeletionVectors", changed).save(str(folder))
        if changed:
            spark.sql(f"DELETE FROM delta.`{folder}` WHERE {_CHANGED}")

    return cached(data / f"spark-delta-{table}{'-changed' * changed}", write)


def iceberg(spark: SparkSession, data: Path, table: str, changed: bool) -> Path:
    name = f"spark_iceberg_{table}{'_changed' * changed}"

    def write(_: Path) -> None:
        spark.conf.set("spark.sql.catalog.bench", "org.apache.iceberg.spark.SparkCatalog")
        spark.conf.set("spark.sql.catalog.bench.type", "hadoop")
        spark.conf.set("spark.sql.catalog.bench.warehouse", str(data))
        writer = _rows(spark, data, table).writeTo(f"bench.{name}")
        writer.tableProperty("write.delete.mode", "merge-on-read").create()
        if changed:
            spark.sql(f"DELETE FROM bench.{name} WHERE {_CHANGED}")

    return cached_in_place(data / name, write)


def hudi(spark: SparkSession, data: Path, table: str, changed: bool) -> Path:
    """Only for lineitem, whose key it names."""

    def load(folder: Path) -> None:
        options = _HUDI_OPTIONS | {
            "hoodie.table.name": table,
            "hoodie.datasource.write.recordkey.field": "l_orderkey,l_linenumber",
            "hoodie.datasource.write.operation": "bulk_insert",
        }
        writer = _rows(spark, data, table).write.format("hudi")
        writer.options(**options).mode("append").save(str(folder))

    def update(folder: Path) -> None:
        shutil.copytree(hudi(spark, data, table, changed=False), folder, dirs_exist_ok=True)
        # This is all that Hudi's own change of a table's type does.
        properties = folder / ".hoodie" / "hoodie.properties"
        properties.write_text(properties.read_text().replace("COPY_ON_WRITE", "MERGE_ON_READ"))
        properties.with_name(".hoodie.properties.crc").unlink()
        with configured(spark, _HUDI_OPTIONS):
            spark.sql(f"CREATE TABLE updated USING hudi LOCATION '{folder}'")
            spark.sql(f"UPDATE updated SET l_discount = l_tax WHERE {_CHANGED}")

    return cached(data / f"spark-hudi-{table}{'-changed' * changed}", update if changed else load)
