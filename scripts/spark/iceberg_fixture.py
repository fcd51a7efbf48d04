"""An Iceberg table that records cases, to become a fixture."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from .iceberg_table import IcebergTable, Snapshot
from .recorder import Recorder


class IcebergFixture(IcebergTable, Recorder):
    def __init__(self, spark: SparkSession, root: Path) -> None:
        IcebergTable.__init__(self, spark, root.name)
        Recorder.__init__(self, root)

    def rows_with_files(self) -> DataFrame:
        return self.latest().select("*", "_file")

    def record_snapshots(self, *metadata_columns: str) -> None:
        """The latest rows, their count, and every snapshot with the metadata columns given."""
        self.record("latest", [], self.latest())
        self.record("count", [], self.latest().groupBy().count(), "count")
        for snapshot in self.snapshots():
            rows = self.at(snapshot.id, *metadata_columns)
            arguments = ["--at", str(snapshot.id), "--columns", ",".join(rows.columns)]
            self.record(f"snapshot_{snapshot.sequence_number}", arguments, rows)

    def record_changes(self, changes: Mapping[Snapshot, pa.Table]) -> None:
        """The whole feed, and a commit range that leaves out both ends of it."""
        snapshots, answers = list(changes), list(changes.values())
        whole = ["--from", str(snapshots[0].id)]
        self.record("changes", whole, pa.concat_tables(answers), "changes")
        bounds = ["--after", str(snapshots[1].id), "--to", str(snapshots[-2].id)]
        self.record("changes_window", bounds, pa.concat_tables(answers[2:-1]), "changes")
