"""A Hudi table on the local disk, as Spark writes and reads it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from .session import configured
from .sql_table import SqlTable

# Options are named without the prefix `hoodie.`.
Options = Mapping[str, str]

DEFAULTS = {
    "table.name": "fixture",
    "datasource.write.recordkey.field": "id",
    "datasource.write.partitionpath.field": "part",
    "embed.timeline.server": "false",
    "write.markers.type": "DIRECT",
    "write.auto.upgrade": "false",
    "metadata.enable": "false",
    "clean.automatic": "false",
    "archive.automatic": "false",
    "compact.inline": "false",
    "datasource.compaction.async.enable": "false",
    "compact.inline.max.delta.commits": "1",
    "log.compaction.blocks.threshold": "1",
    "index.bloom.num_entries": "10",
    "index.bloom.fpp": "0.01",
    "metadata.bloom.filter.num.entries": "10",
}
COPY_ON_WRITE = {"datasource.write.table.type": "COPY_ON_WRITE"}
MERGE_ON_READ = {"datasource.write.table.type": "MERGE_ON_READ"}
COMMIT_TIME = {"write.record.merge.mode": "COMMIT_TIME_ORDERING"}
PARQUET_BLOCKS = {"logfile.data.block.format": "parquet"}
# Otherwise a write first rolls back every other write that is under way.
CONCURRENT = {
    "write.concurrency.mode": "OPTIMISTIC_CONCURRENCY_CONTROL",
    "clean.failed.writes.policy": "LAZY",
    "write.lock.provider": "org.apache.hudi.client.transaction.lock.InProcessLockProvider",
}

META_COLUMNS = [
    f"_hoodie_{name}"
    for name in ("commit_time", "commit_seqno", "record_key", "partition_path", "file_name")
]
COMPLETE_WRITE = re.compile(r"(\d+)(?:_(\d+))?\.(commit|deltacommit|replacecommit)")


def version(number: int) -> dict[str, str]:
    return {"write.table.version": str(number)}


def event_time(columns: str = "ts") -> dict[str, str]:
    return {
        "write.record.merge.mode": "EVENT_TIME_ORDERING",
        "datasource.write.precombine.field": columns,
    }


def prefixed(options: Options) -> dict[str, str]:
    return {f"hoodie.{key}": value for key, value in options.items()}


class Commit(NamedTuple):
    instant: str
    # What bounds a commit range: the completion time, which table version 6 does not record.
    bound: str
    action: str


class HudiTable(SqlTable):
    def __init__(self, spark: SparkSession, path: Path, name: str) -> None:
        super().__init__(spark, path, name)
        self.provider = f"hudi LOCATION '{path}'"
        self.java = spark._jvm
        self.hudi = self.java.org.apache.hudi
        self.options = dict(DEFAULTS)

    def configure(self, *options: Options) -> None:
        for each in options:
            self.options |= each

    @property
    def merges_on_read(self) -> bool:
        return MERGE_ON_READ.items() <= self.options.items()

    def write(self, operation: str, rows: DataFrame | str, options: Options | None = None) -> None:
        """`rows` is a frame or a query."""
        frame = self.spark.sql(rows) if isinstance(rows, str) else rows
        chosen = {**self.options, "datasource.write.operation": operation, **(options or {})}
        writer = frame.coalesce(1).write.format("hudi").options(**prefixed(chosen))
        writer.mode("append").save(str(self.path))

    def run(self, *statements: str) -> None:
        # The statements take the table's own settings from the table, and refuse to be told.
        own = (
            "datasource.write.p",
            "datasource.write.recordkey",
            "datasource.write.table",
            "table.name",
        )
        options = {key: value for key, value in self.options.items() if not key.startswith(own)}
        with configured(self.spark, prefixed(options)):
            create = f"CREATE TABLE IF NOT EXISTS $table USING {self.provider}"
            super().run(create, "REFRESH TABLE $table", *statements)

    def meta_client(self) -> Any:
        configuration = self.spark._jsc.hadoopConfiguration()
        builder = self.hudi.common.table.HoodieTableMetaClient.builder().setBasePath(str(self.path))
        return builder.setConf(
            self.hudi.hadoop.fs.HadoopFSUtils.getStorageConf(configuration)
        ).build()

    @contextmanager
    def client(self, options: Options | None = None) -> Iterator[Any]:
        """Hudi's write client, for what Spark's own commands do only in one step or not at all."""
        meta_client = self.meta_client()
        schema = self.hudi.common.table.TableSchemaResolver(meta_client).getTableSchema(False)
        settings = dict(meta_client.getTableConfig().getProps())
        settings |= prefixed({**self.options, **(options or {})})
        client = self.hudi.DataSourceUtils.createHoodieClient(
            self.spark._jsc, schema.toString(), str(self.path), DEFAULTS["table.name"], settings
        )
        try:
            yield client
        finally:
            client.close()

    def schedule(self, service: str, options: Options | None = None) -> str:
        """Plans a `Compaction`, `LogCompaction` or `Clustering`. Empty if there is no work."""
        with self.client(options) as client:
            plan = getattr(client, f"schedule{service}")(self.hudi.common.util.Option.empty())
            return str(plan.orElse(""))

    def compact(self, planned: str = "") -> None:
        if instant := planned or self.schedule("Compaction"):
            with self.client() as client:
                client.compact(instant, True)

    def compact_logs(self) -> None:
        options = {"log.compaction.enable": "true"}
        if instant := self.schedule("LogCompaction", options):
            with self.client(options) as client:
                client.logCompact(instant, True)

    def cluster(self, planned: str = "") -> None:
        if instant := planned or self.schedule("Clustering"):
            with self.client() as client:
                client.cluster(instant, True)

    def begin_upsert(self, client: Any, rows: str) -> tuple[str, Any]:
        """Writes the files of an upsert of flat rows. `client.commit(*result)` completes it."""
        avro, model = self.java.org.apache.avro, self.hudi.common.model
        schema = avro.Schema.Parser().parse(client.getConfig().getSchema())
        records = self.java.java.util.ArrayList()
        for row in self.spark.sql(rows).toJSON().collect():
            record = self.hudi.avro.MercifulJsonConverter().convert(
                row, self.hudi.common.schema.HoodieSchema.fromAvroSchema(schema)
            )
            key = model.HoodieKey(str(record.get("id")), str(record.get("part")))
            records.add(model.HoodieAvroIndexedRecord(key, record))
        instant = client.startCommit()
        statuses = client.upsert(self.spark._jsc.parallelize(records, 1), instant)
        statuses.count()
        return instant, statuses

    def commits(self) -> list[Commit]:
        """The complete writes of the active timeline, in the order of their completion."""
        folder = self.path / ".hoodie"
        names = [file.name for file in [*folder.glob("*"), *folder.glob("timeline/*")]]
        matches = filter(None, map(COMPLETE_WRITE.fullmatch, names))
        commits = [Commit(match[1], match[2] or match[1], match[3]) for match in matches]
        return sorted(commits, key=lambda commit: commit.bound)

    def read(self, options: Options | None = None, folder: str = "") -> DataFrame:
        chosen = {"hoodie.metadata.enable": "false", **(options or {})}
        return self.spark.read.format("hudi").options(**chosen).load(str(self.path / folder))

    def at(self, commit: Commit) -> DataFrame:
        return self.read({"as.of.instant": commit.instant})

    def read_optimized(self) -> DataFrame:
        return self.read({"hoodie.datasource.query.type": "read_optimized"})

    def unmerged(self) -> DataFrame:
        return self.read({"hoodie.datasource.merge.type": "skip_merge"})

    def incremental(self, after: str, to: str, output: str = "latest_state") -> DataFrame:
        options = {
            "datasource.query.type": "incremental",
            "datasource.query.incremental.format": output,
            "datasource.read.begin.instanttime": after,
            "datasource.read.end.instanttime": to,
        }
        return self.read(prefixed(options))

    def changes(self, after: str, to: str) -> pa.Table:
        """Spark's pairs of JSON images, as rows in the layout of `lakescan changes`."""
        schema = self.read().drop(*META_COLUMNS).schema.toDDL()
        feed = self.incremental(after, to, "cdc").localCheckpoint()
        images = [
            ("i", "after", "insert"),
            ("d", "before", "delete"),
            ("u", "before", "update_preimage"),
            ("u", "after", "update_postimage"),
        ]
        return pa.concat_tables(
            feed.where(f"op = '{operation}'")
            .selectExpr(
                f"from_json({image}, '{schema}', map('mode', 'FAILFAST')) AS image", "ts_ms"
            )
            .selectExpr("image.*", f"'{label}' AS _change_type", "bigint(ts_ms) AS _commit_version")
            .toArrow()
            for operation, image, label in images
        )
