package lakescan.spark.hudi

import lakescan.spark.plan.Decline
import org.apache.hudi.common.model.HoodieRecord.{COMMIT_TIME_METADATA_FIELD => CommitTime}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sources._

/**
 * In an incremental read, Hudi has parquet-java drop the rows of other commits before the merge.
 * What is left of them in Avro logs, Hudi's extension drops with a filter above the scan.
 */
private[hudi] object Increment {

  /** The payload's `admit` for Hudi's required filters. */
  def admission(required: Seq[Filter], conf: SQLConf): Option[Map[String, Any]] =
    Some(required).filter(_.nonEmpty).map { filters =>
      // Hudi turns the first two on. Without them, what it drops depends on a file's layout.
      Decline.when(
        !conf.parquetFilterPushDown || !conf.parquetRecordFilterEnabled ||
          conf.parquetFilterPushDownInFilterThreshold == 0,
        "an incremental read without Parquet's record filter")
      filters.filter(_ != IsNotNull(CommitTime)).map {
        case GreaterThanOrEqual(CommitTime, time: String) => "from" -> time
        case GreaterThan(CommitTime, time: String) => "after" -> time
        case LessThanOrEqual(CommitTime, time: String) => "to" -> time
        case In(CommitTime, times) => "instants" -> (times.toList: Any)
        case other => throw Decline(s"Hudi requires the filter $other")
      }.toMap
    }
}
