package lakescan.spark.iceberg

import scala.collection.JavaConverters._

import lakescan.spark.iceberg.IcebergFields.format
import lakescan.spark.plan.Decline
import lakescan.spark.scan.Field
import org.apache.iceberg.{FileFormat, FileScanTask, MetadataColumns}
import org.apache.iceberg.MetadataColumns.{FILE_PATH, ROW_POSITION, SPEC_ID}
import org.apache.iceberg.types.Type
import org.apache.iceberg.types.Types.{LongType, NestedField}
import org.apache.iceberg.util.PartitionUtil

/** What a task tells of the columns that its file need not hold: partition values and metadata. */
private final class IcebergConstants(task: FileScanTask, columns: Seq[Field]) {
  import IcebergConstants._

  // Formatted only if read: Spark has no type for some partition values.
  private val constants = PartitionUtil
    .constantsMap(task, (kind: Type, value: AnyRef) => Constant(kind, value))
    .asScala.collect { case (id, constant: Constant) => id.intValue -> constant }.toMap

  // A file without a first row id has no lineage, whatever it holds.
  private def inherited(id: Int): Map[Int, Constant] =
    if (constants.contains(RowId)) Map(id -> constants(id)) else Map.empty

  private def byName(byId: Map[Int, Constant]): Map[String, String] = columns.flatMap { column =>
    column.id.flatMap(byId.get).map(known => column.name -> format(known.kind, known.value))
  }.toMap

  val fallbacks: Map[String, String] = byName(inherited(LastUpdated))

  val positionFallbacks: Map[String, String] =
    byName(inherited(RowId) + (ROW_POSITION.fieldId -> Constant(LongType.get, 0L)))

  val values: Map[String, String] =
    byName(constants ++ Lineage.map(_ -> Constant(LongType.get, null))) --
      fallbacks.keys -- positionFallbacks.keys
}

private object IcebergConstants {
  private final case class Constant(kind: Type, value: Any)

  private val RowId = Int.MaxValue - 107
  private val LastUpdated = Int.MaxValue - 108
  private val Lineage = Set(RowId, LastUpdated)
  private val Known = Lineage ++ Seq(FILE_PATH, ROW_POSITION, SPEC_ID).map(_.fieldId)

  def check(column: NestedField, formats: Set[FileFormat]): Unit = {
    Decline.when(
      MetadataColumns.metadataFieldIds.contains(column.fieldId) && !Known(column.fieldId),
      s"the metadata column ${column.name}")
    // Iceberg's readers of the other formats each inherit it in a way of their own.
    formats.filter(_ != FileFormat.PARQUET).foreach { other =>
      Decline.when(Lineage(column.fieldId), s"row lineage in $other files")
    }
  }
}
