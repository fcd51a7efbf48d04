package lakescan.spark.plan

import scala.reflect.ClassTag

import lakescan.spark.scan.ScanMetrics
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

sealed trait Verdict extends Serializable

final case class Claimed(format: String, metrics: ScanMetrics) extends Verdict {
  override def toString: String = s"reads $format"
}

final case class Declined(format: String, reason: String) extends Verdict {
  override def toString: String = s"declined $format: ${reason.replaceAll("\\p{Cntrl}", " ")}"
}

/** Passes its scan's rows on untouched. Shows the verdict in EXPLAIN, and our metrics. */
case class LakescanExec(verdict: Verdict, child: SparkPlan) extends PassThrough {
  override def metrics: Map[String, SQLMetric] = verdict match {
    case Claimed(_, metrics) => metrics.byName
    case _: Declined => Map.empty
  }

  override protected def doExecute(): RDD[InternalRow] = new VerdictRDD(verdict, child.execute())

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    new VerdictRDD(verdict, child.executeColumnar())

  /** Once Comet has taken the scan, this node would part it from the native operators above. */
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    if (newChild.exists(_.getClass.getName.contains(".comet."))) newChild
    else copy(child = newChild)
}

object LakescanExec {
  private val Tag = TreeNodeTag[Verdict]("lakescan.verdict")

  private[plan] def above(scan: SparkPlan, verdict: Verdict): SparkPlan = {
    val node = LakescanExec(verdict, scan)
    scan.logicalLink.foreach(node.setLogicalLink)
    scan.setTagValue(Tag, verdict)
    node
  }

  /** For a rule that sees the scan, and not the node above it. */
  def verdictOn(scan: SparkPlan): Option[Verdict] = scan.getTagValue(Tag)

  /** Some relations run a query of their own, whose plan EXPLAIN never shows. */
  private[plan] def verdictsBehind(rdd: RDD[_]): Seq[Verdict] = rdd match {
    case marked: VerdictRDD[_] => Seq(marked.verdict)
    case _ => rdd.dependencies.flatMap(dependency => verdictsBehind(dependency.rdd)).distinct
  }
}

private[spark] class VerdictRDD[T: ClassTag](@transient val verdict: Verdict, rows: RDD[T])
    extends RDD[T](rows) {
  // A stage's graph shows it even where a command runs its query without the SQL tab.
  setName(s"Lakescan $verdict")

  override protected def getPartitions: Array[Partition] = firstParent[T].partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[T] =
    firstParent[T].iterator(partition, context)
}
