"""A Delta table that records cases, to become a fixture."""

import os
import time
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from .recorder import Recorder
from .table import METADATA_COLUMNS, Table

# Stands for the folder that a fixture is unpacked in, where a log must hold absolute paths.
ROOT_MARKER = "/FIXTURE_ROOT"

# A day ago: Spark refuses to travel back more than a week.
FIRST_COMMIT_SECONDS = int(time.time()) - 86400
SECONDS_BETWEEN_COMMITS = 3600


class Fixture(Table, Recorder):
    def __init__(self, spark: SparkSession, root: Path) -> None:
        Table.__init__(self, spark, root / "table")
        Recorder.__init__(self, root)

    def rows_with_files(self) -> DataFrame:
        return self.read({}).selectExpr("*", "_metadata.file_path AS _file")

    def finish_writing(self) -> None:
        """Gives commits times in whole seconds, which survive any archive and file system."""
        for version in self.versions():
            seconds = FIRST_COMMIT_SECONDS + version * SECONDS_BETWEEN_COMMITS
            os.utime(self.commit_file(version), (seconds, seconds))
        self.java.org.apache.spark.sql.delta.DeltaLog.clearCache()

    def forget_before(self, version: int) -> None:
        """Cleans the log as its expiry would."""
        for file in self.log.glob("[0-9]*"):
            if int(file.name[:20]) < version:
                file.unlink()

    def record_versions(self, *versions: int) -> None:
        """The latest version, its count, and the earlier versions given."""
        self.record("latest", [], self.read({}))
        self.record("count", [], self.read({}).groupBy().count(), "count")
        for version in versions:
            self.record(f"version_{version}", ["--at", str(version)], self.at(version))

    def record_changes(self, first: int, last: int) -> None:
        bounds = ["--from", str(first), "--to", str(last)]
        self.record(f"changes_{first}_to_{last}", bounds, self.changes(first, last), "changes")

    def record_columns(self, name: str, columns: str, version: int, where: str = "") -> None:
        names = columns.split(",")
        frame = self.at(version, *(name for name in names if name in METADATA_COLUMNS))
        arguments = ["--at", str(version), "--columns", columns]
        if where:
            frame = frame.where(where)
            arguments += ["--where", where]
        self.record(name, arguments, frame.select(*names))
