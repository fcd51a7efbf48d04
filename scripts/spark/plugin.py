"""Sessions with the Spark plugin on the installed PySpark, and what it says of their queries."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import pyspark
from pyspark.sql import DataFrame, SparkSession

from .session import DELTA, EXTENSIONS, HUDI, ICEBERG, Connector, start_spark

RELEASE: str = pyspark.__version__.rpartition(".")[0]

# With the settings that Comet's own guide asks for.
COMET = Connector(
    "org.apache.datafusion",
    "comet-spark-spark4.1_2.13",
    "1.2.0",
    [],
    {
        "spark.plugins": "org.apache.spark.CometPlugin",
        "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": "4g",
    },
)

# bindings/spark/pom.xml compiles against the same versions.
CONNECTORS: dict[str, dict[str, Connector]] = {
    "4.1": {"delta": DELTA, "iceberg": ICEBERG, "comet": COMET},
    "4.0": {
        "delta": DELTA._replace(artifact="delta-spark_4.0_2.13", version="4.4.0"),
        "iceberg": ICEBERG._replace(artifact="iceberg-spark-runtime-4.0_2.13", version="1.11.0"),
        "hudi": HUDI,
        "comet": COMET._replace(artifact="comet-spark-spark4.0_2.13", version="1.1.0"),
    },
    "3.5": {
        "delta": DELTA._replace(artifact="delta-spark_2.12", version="3.3.2"),
        "iceberg": ICEBERG._replace(artifact="iceberg-spark-runtime-3.5_2.12"),
        "hudi": HUDI._replace(artifact="hudi-spark3.5-bundle_2.12", version="1.2.0"),
    },
    "3.4": {
        "delta": DELTA._replace(artifact="delta-core_2.12", version="2.4.0"),
        "iceberg": ICEBERG._replace(artifact="iceberg-spark-runtime-3.4_2.12", version="1.5.2"),
        "hudi": HUDI._replace(artifact="hudi-spark3.4-bundle_2.12", version="0.14.0"),
    },
}

OFF = {"spark.lakescan.enabled": "false"}
COMET_OFF = {"spark.comet.enabled": "false"}


def start_plugin(
    build: Path, *names: str, settings: Mapping[str, str] | None = None
) -> AbstractContextManager[SparkSession]:
    """As a user has it: one jar, one extension, and Spark's own way of running queries."""
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    # Spark would only warn of a missing jar.
    jar = (build / "spark" / f"lakescan-spark-{RELEASE}.jar").resolve(strict=True)
    ours = {
        "spark.jars": str(jar),
        EXTENSIONS: "lakescan.spark.Extension",
        "spark.sql.adaptive.enabled": "true",
        "spark.sql.codegen.wholeStage": "true",
    }
    connectors = [CONNECTORS[RELEASE][name] for name in names]
    return start_spark(*connectors, settings={**ours, **(settings or {})})


class Verdict(NamedTuple):
    text: str
    metrics: dict[str, int]
    feeds_comet: bool


def each(sequence: Any) -> list[Any]:
    """The items of a Scala sequence."""
    return [sequence.apply(index) for index in range(sequence.size())]


def nodes(plan: Any) -> Iterator[Any]:
    """All of a physical plan, also behind adaptive stages and in subqueries."""
    yield plan
    name = plan.getClass().getSimpleName()
    if name == "AdaptiveSparkPlanExec":
        below = [plan.executedPlan()]
    elif name.endswith("QueryStageExec"):
        below = [plan.plan()]
    else:
        below = each(plan.children()) + each(plan.subqueries())
    for node in below:
        yield from nodes(node)


def metrics_of(node: Any) -> dict[str, int]:
    return {pair._1(): pair._2().value() for pair in each(node.metrics().toList())}


def verdicts(frame: DataFrame) -> list[Verdict]:
    """With the metrics so far: those of the run, after `frame.collect()`."""
    return [
        Verdict(node.verdict().toString(), metrics_of(node), name == "CometLakescan")
        for node in nodes(frame._jdf.queryExecution().executedPlan())
        if (name := node.nodeName()) in ("Lakescan", "CometLakescan")
    ]
