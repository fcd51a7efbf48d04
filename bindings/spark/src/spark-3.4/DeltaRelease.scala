package lakescan.spark.release

import org.apache.spark.sql.delta.DeltaParquetFileFormat
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor
import org.apache.spark.sql.delta.files._
import org.apache.spark.sql.execution.datasources.{FileIndex, PartitionedFile}
import org.apache.spark.sql.types.StructType

/** One scan's format in Delta 2.4. */
final class DeltaRelease(@transient private val format: DeltaParquetFileFormat)
    extends Serializable {
  private val vectors = format.broadcastDvMap

  def readsChanges(index: FileIndex): Boolean = index match {
    case _: TahoeChangeFileIndex | _: CdcAddFileIndex | _: TahoeRemoveFileIndex => true
    case _ => false
  }

  def physical(schema: StructType): StructType = format.prepareSchema(schema)

  def vector(file: PartitionedFile): Option[(DeletionVectorDescriptor, Any)] =
    vectors.flatMap(_.value.get(file.pathUri)).map(found => (found.descriptor, found.filterType))
}
