package lakescan.spark.release

import lakescan.spark.plan.Reflect
import org.apache.iceberg.{ContentFile, DeleteFile, FileFormat}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.spark.SparkUtil
import org.apache.iceberg.types.Type
import org.apache.iceberg.types.Types.NestedField
import org.apache.spark.sql.connector.read.InputPartition

object IcebergRelease {

  /** The method of a partition that leads to its FileIO. */
  val WayToIO: String = "io"

  def io(partition: InputPartition): FileIO = Reflect.call[FileIO](partition, WayToIO)
  def location(file: ContentFile[_]): String = file.location
  def initialDefault(field: NestedField): Option[Any] = Option(field.initialDefault)
  def toSpark(kind: Type, value: Any): Any = SparkUtil.internalToSpark(kind, value)

  /** The offset and size of a deletion vector in its file, if this is one. */
  def vector(file: DeleteFile): Option[(Long, Long)] =
    if (file.format != FileFormat.PUFFIN) None
    else Some((file.contentOffset.longValue, file.contentSizeInBytes.longValue))
}
