package lakescan.spark.release

import lakescan.spark.plan.Reflect
import org.apache.iceberg.{ContentFile, DeleteFile, Table}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.types.Type
import org.apache.iceberg.types.Types.NestedField
import org.apache.spark.sql.connector.read.InputPartition

/** Iceberg 1.5 ends at format version 2, so it has neither defaults nor deletion vectors. */
object IcebergRelease {

  /** The method of a partition that leads to its FileIO. */
  val WayToIO: String = "table"

  private val convert = Class.forName("org.apache.iceberg.spark.source.BaseReader")
    .getDeclaredMethod("convertConstant", classOf[Type], classOf[AnyRef])
  convert.setAccessible(true)

  def io(partition: InputPartition): FileIO = Reflect.call[Table](partition, WayToIO).io
  def location(file: ContentFile[_]): String = file.path.toString
  def initialDefault(field: NestedField): Option[Any] = None
  def toSpark(kind: Type, value: Any): Any = convert.invoke(null, kind, value.asInstanceOf[AnyRef])
  def vector(file: DeleteFile): Option[(Long, Long)] = None
}
