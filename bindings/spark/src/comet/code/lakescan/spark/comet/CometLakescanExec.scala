package lakescan.spark.comet

import scala.reflect.ClassTag

import lakescan.spark.files.NativeFileFormat
import lakescan.spark.plan.{Claimed, VerdictRDD}
import lakescan.spark.scan.FilteredLate
import org.apache.arrow.memory.BufferAllocator
import org.apache.arrow.vector.ipc.ArrowReader
import org.apache.comet.shaded.arrow.memory.{BufferAllocator => CometsAllocator}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.comet.CometPlan
import org.apache.spark.sql.comet.execution.arrow.CometNativeArrowSource
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Feeds Comet the columns `output` of a claimed scan. As a child, the scan would count as an
 * operator that fell back to Spark. So its filters stand here, where rules find their subqueries.
 */
private final case class CometLakescanExec(
    verdict: Claimed,
    claimed: SparkPlan,
    output: Seq[Attribute],
    partitionFilters: Seq[Expression],
    dataFilters: Seq[Expression],
    joinKeys: Seq[JoinKeys] = Nil)
    extends LeafExecNode
    with CometPlan
    with CometNativeArrowSource {

  @transient lazy val scan: SparkPlan = claimed match {
    case files: FileSourceScanExec =>
      val format = files.relation.fileFormat.asInstanceOf[NativeFileFormat].feeding(lateFilters)
      val relation = files.relation.copy(fileFormat = format)(files.relation.sparkSession)
      files.copy(relation, partitionFilters = partitionFilters, dataFilters = dataFilters)
    case other =>
      val batch = other.asInstanceOf[BatchScanExec]
      val filtered = batch.scan.asInstanceOf[FilteredLate].including(lateFilters)
      batch.copy(scan = filtered, runtimeFilters = partitionFilters)
  }

  def joinedOn(keys: JoinKeys): CometLakescanExec = {
    val joined = copy(joinKeys = (joinKeys :+ keys).distinct)
    joined.copyTagsFrom(this)
    joined
  }

  /** Not before the scan starts, since it can take a job. */
  private def lateFilters: () => Seq[Filter] = () => joinKeys.flatMap(_.filters(output))

  private def ordinals: Array[Int] = output.map(claimed.output.indexOf(_)).toArray

  override def supportsColumnar: Boolean = true
  override def outputPartitioning: Partitioning = claimed.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = claimed.outputOrdering
  override lazy val metrics: Map[String, SQLMetric] =
    scan.metrics.removed("scanTime") ++ verdict.metrics.byName

  private def title: String = joinKeys.map(keys => output(keys.column).name).distinct match {
    case Seq() => s"$verdict"
    case names => names.mkString(s"$verdict, joined on [", ", ", "]")
  }

  override def simpleString(maxFields: Int): String =
    s"$nodeName $title: ${scan.simpleString(maxFields)}"

  override def verboseStringWithOperatorId(): String =
    s"$formattedNodeName $title\n" + scan.verboseStringWithOperatorId().split("\n", 2).last

  override protected def doCanonicalize(): SparkPlan = {
    val canonical = scan.canonicalized
    val columns = ordinals.toSeq.map(canonical.output)
    CometLakescanExec(null, canonical, columns, Nil, Nil, joinKeys.map(_.canonicalized))
  }

  override protected def doExecute(): RDD[InternalRow] = ColumnarToRowExec(this).execute()

  /** Comet's jar has Arrow under other names than its Scala signatures give, hence the cast. */
  override protected def mapToReaders[T: ClassTag](
      consume: (String, BufferAllocator => ArrowReader) => Iterator[T]): RDD[T] = {
    val pass = consume.asInstanceOf[(String, CometsAllocator => BatchReader) => Iterator[T]]
    val (name, columns, picked, rows) = (nodeName, schema, ordinals, longMetric("numOutputRows"))
    Internals.mapPartitions(new VerdictRDD(verdict, batches())) { batches =>
      pass(name, new BatchReader(_, columns, picked, batches.tapEach(rows += _.numRows.toLong)))
    }
  }

  /** The scan's own `executeColumnar` fails where Spark would have asked it for rows. */
  private def batches(): RDD[ColumnarBatch] = {
    prepare()
    waitForSubqueries()
    val results = scan match {
      case files: FileSourceScanExec => files.inputRDD
      case other => other.asInstanceOf[BatchScanExec].inputRDD
    }
    results.asInstanceOf[RDD[ColumnarBatch]]
  }
}

private object CometLakescanExec {
  def apply(verdict: Claimed, scan: SparkPlan, output: Seq[Attribute]): CometLakescanExec =
    scan match {
      case files: FileSourceScanExec =>
        apply(verdict, scan, output, files.partitionFilters, files.dataFilters)
      case other =>
        apply(verdict, scan, output, other.asInstanceOf[BatchScanExec].runtimeFilters, Nil)
    }
}
