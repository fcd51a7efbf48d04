package lakescan.spark.release

import org.apache.spark.sql.connector.read.Scan
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.internal
import org.apache.spark.sql.types.StructField

object SparkRelease {
  val RowIndexColumn: String = ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME
  val LegacyBehaviorPolicy: internal.LegacyBehaviorPolicy.type = internal.LegacyBehaviorPolicy
}

/** Has the `_metadata` of another format. */
trait MetadataOfOriginal extends FileFormat {
  def original: FileFormat

  override def metadataSchemaFields: Seq[StructField] = original.metadataSchemaFields

  override def fileConstantMetadataExtractors: Map[String, PartitionedFile => Any] =
    original.fileConstantMetadataExtractors
}

trait ColumnarScan extends Scan {
  override def columnarSupportMode: Scan.ColumnarSupportMode = Scan.ColumnarSupportMode.SUPPORTED
}
