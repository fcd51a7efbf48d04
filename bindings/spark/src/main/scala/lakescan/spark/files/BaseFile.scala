package lakescan.spark.files

import java.io.ByteArrayInputStream
import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.scan.{Field, ParquetFooter, Storage}
import org.apache.parquet.format.converter.ParquetMetadataConverter
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData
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
    def read = chunks.filter(chunk => names(chunk.getPath.toArray.head))
    Decline.when(
      names.nonEmpty && !calendar.isProleptic && read.exists(calendar.mayRebase(_, hasMillis)),
      "it may hold ancient values in the hybrid calendar, under logs")
  }

  /** Only few scans need the row groups, so `footer` has skipped them. */
  private def chunks: Iterator[ColumnChunkMetaData] = {
    val trailer = ByteBuffer.wrap(storage.tail(location, 8)).order(ByteOrder.LITTLE_ENDIAN)
    val bytes = new ByteArrayInputStream(storage.tail(location, trailer.getInt + trailer.limit()))
    val metadata = Decline.onFailure("its footer does not parse") {
      new ParquetMetadataConverter().readParquetMetadata(bytes, ParquetMetadataConverter.NO_FILTER)
    }
    metadata.getBlocks.iterator.asScala.flatMap(_.getColumns.iterator.asScala)
  }
}

object BaseFile {
  def holdsTimes(column: Field): Boolean =
    Seq(DateType, TimestampType, TimestampNTZType).exists(column.holds)
}
