package lakescan.spark.release

import org.apache.spark.sql.connector.read.Scan
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.internal.SQLConf

object SparkRelease {
  val RowIndexColumn: String = FileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME
  val LegacyBehaviorPolicy: SQLConf.LegacyBehaviorPolicy.type = SQLConf.LegacyBehaviorPolicy
}

/** Spark itself supplies `_metadata`. */
trait MetadataOfOriginal extends FileFormat {
  def original: FileFormat
}

/** Spark asks the reader of each partition. */
trait ColumnarScan extends Scan
