package lakescan.spark.scan

import org.apache.spark.sql.connector.read.Scan
import org.apache.spark.sql.sources.Filter

/** A claimed V2 scan, which can take more filters after it was planned. */
trait FilteredLate extends Scan {

  /** The same scan, but it may drop the rows that fail `filters`, asked for when it starts. */
  def including(filters: () => Seq[Filter]): Scan
}
