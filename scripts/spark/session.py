"""A small local Spark session for some table formats. It needs Java 17 and, at first, Maven."""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

from pyspark import SparkContext
from pyspark.sql import SparkSession


class Connector(NamedTuple):
    group: str
    artifact: str
    version: str
    # Other groups to take dependencies from. Spark brings the rest in its own versions.
    # Without any, the artifact is taken to be a bundle that needs nothing else.
    companions: list[str]
    settings: dict[str, str]


# Iceberg records a location as it is given, so a relative one keeps local paths out of tables.
WAREHOUSE = "warehouse"

DELTA = Connector(
    "io.delta",
    "delta-spark_4.1_2.13",
    "4.4.1",
    ["io.unitycatalog"],
    {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.snapshotPartitions": "1",
    },
)
ICEBERG = Connector(
    "org.apache.iceberg",
    "iceberg-spark-runtime-4.1_2.13",
    "1.12.0",
    [],
    {
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.iceberg.type": "hadoop",
        "spark.sql.catalog.iceberg.warehouse": WAREHOUSE,
        "spark.sql.sources.partitionOverwriteMode": "dynamic",
    },
)
# There is no bundle for Spark 4.1, so this one runs on the PySpark that make/hudi.mk installs.
HUDI = Connector(
    "org.apache.hudi",
    "hudi-spark4.0-bundle_2.13",
    "1.2.1",
    [],
    {
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrator": "org.apache.spark.HoodieSparkKryoRegistrar",
    },
)

PROJECT = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lakescan</groupId><artifactId>spark-jars</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>{0.group}</groupId>
    <artifactId>{0.artifact}</artifactId>
    <version>{0.version}</version>
  </dependency></dependencies>
</project>
"""

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "1500m",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "FATAL",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "1",
    # The tables are tiny, so compiling and replanning cost more than they save.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
}
EXTENSIONS = "spark.sql.extensions"
# With only the quick compiler, the code cache would default to a size that Spark overflows.
JAVA_OPTIONS = (
    "-Duser.timezone=UTC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
    " -XX:+UseSerialGC -Xmn400m -XX:MetaspaceSize=512m"
)


def download(connector: Connector, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        Path(work, "pom.xml").write_text(PROJECT.format(connector))
        groups = ",".join([connector.group, *connector.companions])
        goal = ["dependency:copy-dependencies", f"-DincludeGroupIds={groups}"]
        if not connector.companions:
            goal = ["dependency:copy", "-Dartifact=" + ":".join(connector[:3])]
        maven = ["mvn", "--batch-mode", "--quiet", "-DoutputDirectory=jars"]
        subprocess.run([*maven, *goal], cwd=work, check=True)
        Path(work, "jars").rename(folder)


def jars(connector: Connector) -> list[Path]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lakescan"
    folder = cache / f"{connector.artifact}-{connector.version}"
    cache.mkdir(parents=True, exist_ok=True)
    # Sessions that start side by side may want the same jars.
    with (cache / "jars.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            download(connector, folder)
    return sorted(folder.glob("*.jar"))


def stop_java() -> None:
    """PySpark would keep the JVM, and so its class path, for the next session."""
    gateway = SparkContext._gateway
    gateway.shutdown()
    gateway.proc.stdin.close()
    gateway.proc.wait()
    SparkContext._gateway = SparkContext._jvm = None


@contextmanager
def start_spark(
    *connectors: Connector, settings: Mapping[str, str] | None = None
) -> Iterator[SparkSession]:
    """`settings` override all others, but add to the connectors' extensions."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    class_path = os.pathsep.join(str(jar) for each in connectors for jar in jars(each))
    layers = [SETTINGS, *(each.settings for each in connectors), settings or {}]
    extensions = [layer[EXTENSIONS] for layer in layers if layer.get(EXTENSIONS)]
    with tempfile.TemporaryDirectory() as work:
        builder = SparkSession.Builder()
        for process in ("driver", "executor"):
            builder.config(f"spark.{process}.extraClassPath", class_path)
            builder.config(f"spark.{process}.extraJavaOptions", JAVA_OPTIONS)
        builder.config("spark.sql.warehouse.dir", str(Path(work, WAREHOUSE)))
        for layer in layers:
            builder.config(map=layer)
        builder.config(EXTENSIONS, ",".join(extensions))
        with chdir(work):
            spark = builder.getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()
            stop_java()


def warehouse(spark: SparkSession) -> Path:
    """A folder for tables, removed when the session ends."""
    return Path(spark._jvm.System.getProperty("user.dir"), WAREHOUSE)


@contextmanager
def configured(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[None]:
    """Changes session settings for the length of a block."""
    before = {key: spark.conf.get(key, None) for key in settings}
    for key, value in settings.items():
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key, previous in before.items():
            if previous is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, previous)
