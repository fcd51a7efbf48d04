package lakescan.spark.files

import lakescan.spark.plan.Decline
import lakescan.spark.scan.{Field, ParquetFooter, Storage}
import org.apache.spark.sql.types.{DateType, TimestampNTZType, TimestampType}

/** What the footer of a split's Parquet file tells. */
final class BaseFile private[files] (
    storage: Storage,
    location: String,
    ignoresCase: Boolean,
    modes: RebaseModes) {
  val footer: ParquetFooter = ParquetFooter.read(storage, location, ignoresCase)
  private[files] val calendar = new Calendar(footer, modes)

  /**
   * Declines the file if Spark might rebase or refuse a value of these columns. In a merge, it
   * could not be told from a log's. With `hasMillis`, any timestamp may count milliseconds.
   */
  def checkMerge(columns: Seq[Field], hasMillis: Boolean): Unit = {
    val names = columns.filter(BaseFile.holdsTimes).map(_.name).toSet
    def read =
      ParquetFooter.chunks(storage, location).filter(chunk => names(chunk.getPath.toArray.head))
    Decline.when(
      names.nonEmpty && !calendar.isProleptic && read.exists(calendar.mayRebase(_, hasMillis)),
      "it may hold ancient values in the hybrid calendar, under logs")
  }
}

object BaseFile {
  def holdsTimes(column: Field): Boolean =
    Seq(DateType, TimestampType, TimestampNTZType).exists(column.holds)
}
