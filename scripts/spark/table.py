"""A Delta table in a folder, as Spark writes and reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from .sql_table import SqlTable

DELETION_VECTORS = {"enableDeletionVectors": "true"}
CHANGE_FEED = {"enableChangeDataFeed": "true"}
ROW_TRACKING = {"enableRowTracking": "true"}
MAPPING_BY_NAME = {"columnMapping.mode": "name"}
MAPPING_BY_ID = {"columnMapping.mode": "id"}

METADATA_COLUMNS = {
    "_pos": "_metadata.row_index",
    "_row_id": "_metadata.row_id",
    "_row_commit_version": "_metadata.row_commit_version",
}


class Table(SqlTable):
    provider = "delta"
    property_prefix = "delta."

    def __init__(self, spark: SparkSession, path: Path) -> None:
        super().__init__(spark, path, f"delta.`{path}`")
        self.log = path / "_delta_log"

    @property
    def java(self) -> Any:
        """The root of the JVM's packages, for what SQL cannot say."""
        return self.spark._jvm

    def commit_file(self, version: int) -> Path:
        return self.log / f"{version:020}.json"

    def versions(self) -> list[int]:
        return sorted(int(file.stem) for file in self.log.glob("[0-9]" * 20 + ".json"))

    def read(self, options: Mapping[str, str], *metadata_columns: str) -> DataFrame:
        """The rows, followed by the metadata columns under lakescan's names for them."""
        frame = self.spark.read.format("delta").options(**options).load(str(self.path))
        extra = [f"{METADATA_COLUMNS[name]} AS {name}" for name in metadata_columns]
        return frame.selectExpr("*", *extra)

    def at(self, version: int, *metadata_columns: str) -> DataFrame:
        return self.read({"versionAsOf": str(version)}, *metadata_columns)

    def changes(self, first: int, last: int) -> DataFrame:
        bounds = {"startingVersion": str(first), "endingVersion": str(last)}
        return self.read({"readChangeFeed": "true", **bounds})
