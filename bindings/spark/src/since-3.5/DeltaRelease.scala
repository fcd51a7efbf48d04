package lakescan.spark.release

import org.apache.spark.sql.delta.DeltaParquetFileFormat
import org.apache.spark.sql.delta.DeltaParquetFileFormat._
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor
import org.apache.spark.sql.execution.datasources.{FileIndex, PartitionedFile}
import org.apache.spark.sql.types.StructType

/** One scan's format in Delta 3 and 4. */
final class DeltaRelease(@transient private val format: DeltaParquetFileFormat)
    extends Serializable {
  def readsChanges(index: FileIndex): Boolean = format.isCDCRead
  def physical(schema: StructType): StructType = format.prepareSchemaForRead(schema)

  def vector(file: PartitionedFile): Option[(DeletionVectorDescriptor, Any)] = {
    val facts = file.otherConstantMetadataColumnValues
    facts.get(FILE_ROW_INDEX_FILTER_ID_ENCODED).map { text =>
      val descriptor = DeletionVectorDescriptor.deserializeFromBase64(text.toString)
      (descriptor, facts(FILE_ROW_INDEX_FILTER_TYPE))
    }
  }
}
