package lakescan.spark.scan

import org.apache.spark.SparkContext
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.slf4j.LoggerFactory

/** The library's metrics for one scan node, under the library's names. */
final class ScanMetrics(@transient private val context: SparkContext) extends Serializable {
  private val sums = ScanMetrics.Counts.map { name =>
    name -> SQLMetrics.createMetric(context, name.replace('_', ' '))
  }.toMap + ("bytes_read" -> SQLMetrics.createSizeMetric(context, "bytes read"))
  private val peakMemory = SQLMetrics.createSizeMetric(context, "peak native memory")
  private val time = SQLMetrics.createNanoTimingMetric(context, "native time")
  private val declined = SQLMetrics.createMetric(context, "files declined")

  def byName: Map[String, SQLMetric] =
    sums ++ Map("peak_memory" -> peakMemory, "time" -> time, "files_declined" -> declined)

  /** Records that the connector reads these files after all. */
  def decline(locations: Seq[String], reason: String): Unit = {
    declined += locations.size.toLong
    LoggerFactory.getLogger(getClass).info(s"Declined ${locations.mkString(", ")}: $reason")
  }

  /** Adds a finished native scan to its task's figures. */
  private[scan] def add(metric: String => Long, nanoseconds: Long): Unit = {
    sums.foreach { case (name, sum) => sum += metric(name) }
    peakMemory.set(math.max(peakMemory.value, metric("peak_memory")))
    time += nanoseconds
  }
}

private object ScanMetrics {
  private val Counts = Seq(
    "files_opened", "row_groups_kept", "row_groups_pruned", "pages_kept", "pages_pruned",
    "requests", "rows", "rows_deleted", "batches")
}
