package lakescan.spark.files

import lakescan.spark.plan.Decline
import lakescan.spark.scan.{Field, ScanMetrics, Variants}
import org.apache.spark.sql.catalyst.FileSourceOptions
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.types._

/** Where one column of a file scan comes from. */
sealed trait Source extends Serializable
final case class FromFile(field: Field) extends Source
final case class FromPartition(index: Int) extends Source
final case class FromConstant(value: Any) extends Source

/** What a format tells about a scan whose connector plans files, as Spark's own Parquet does. */
trait FileTable extends Serializable {

  /** One for each required column, then one for each partition column. */
  def sources: Seq[Source]

  /** Members to set in the split of `file`, which is otherwise that range of a Parquet file. */
  def split(file: PartitionedFile): Map[String, Any]

  /** The split's Parquet file, if it has one. */
  def baseFile(file: PartitionedFile): Option[String] = Some(file.toPath.toString)

  /** Whether some of the split's values come from other files than that. */
  def merges(file: PartitionedFile): Boolean

  /** Declines `file` if the connector might give other values for it than the library. */
  def check(file: PartitionedFile, base: Option[BaseFile]): Unit =
    base.foreach(_.footer.check(sources.collect { case FromFile(field) => field }))

  /** Whether the connector finds a column that a file spells in other letter case. */
  def ignoresCase: Boolean
}

object FileTable {

  /** The same scan, read by the library. */
  def claim(scan: FileSourceScanExec, table: FileTable, metrics: ScanMetrics): SparkPlan = {
    val relation = scan.relation
    val session = relation.sparkSession
    val options = new FileSourceOptions(CaseInsensitiveMap(relation.options))
    Decline.when(options.ignoreCorruptFiles, "ignoreCorruptFiles is set")
    Decline.when(options.ignoreMissingFiles, "ignoreMissingFiles is set")
    val conf = session.sessionState.conf
    Decline.when(conf.isParquetINT96TimestampConversion, "int96TimestampConversion is set")
    Decline.when(
      relation.options.contains(Decryptor) || conf.contains(Decryptor) ||
        session.sparkContext.hadoopConfiguration.get(Decryptor) != null,
      "encryption")
    // Partition values never reach the library, but their vectors know no more types than it does.
    relation.partitionSchema.foreach(column => anyField(column, column, byId = false))
    val format = new NativeFileFormat(relation.fileFormat, table, metrics)
    scan.copy(relation = relation.copy(fileFormat = format)(session))
  }

  private val Decryptor = "parquet.crypto.factory.class"

  /** The column `logical`, which files hold as `physical`, where it has no variant or default. */
  def field(logical: StructField, physical: StructField): Field = {
    withDefault(logical).foreach(name => throw Decline(s"$name has a default"))
    val found = anyField(logical, physical, byId = false)
    (found +: found.descendants).find(_.isVariant)
      .foreach(variant => throw Decline(s"${variant.name} has the type variant"))
    found
  }

  /** The name of this column, or of a field in it, if that has a value for files that lack it. */
  def withDefault(column: StructField): Option[String] = {
    def within(kind: DataType): Option[String] = kind match {
      case struct: StructType => struct.flatMap(withDefault).headOption
      case array: ArrayType => within(array.elementType)
      case map: MapType => within(map.keyType).orElse(within(map.valueType))
      case _ => None
    }
    if (column.metadata.contains("EXISTS_DEFAULT")) Some(column.name) else within(column.dataType)
  }

  /** As `field`, but it takes variants and leaves defaults to the caller. */
  def anyField(logical: StructField, physical: StructField, byId: Boolean): Field = {
    def inner(name: String, kind: DataType, stored: DataType) =
      anyField(StructField(name, kind), StructField(name, stored), byId)

    val children = (logical.dataType, physical.dataType) match {
      case (kind: StructType, stored: StructType) if !Variants.isVariant(kind) =>
        kind.zip(stored).map { case (child, storedChild) => anyField(child, storedChild, byId) }
      case (kind: ArrayType, stored: ArrayType) =>
        Seq(inner("element", kind.elementType, stored.elementType))
      case (kind: MapType, stored: MapType) =>
        Seq(
          inner("key", kind.keyType, stored.keyType),
          inner("value", kind.valueType, stored.valueType))
      case _ => Nil
    }
    val id = Some("parquet.field.id").filter(key => byId && physical.metadata.contains(key))
    Field(
      logical.name,
      logical.dataType,
      children,
      Some(physical.name),
      id.map(physical.metadata.getLong(_).toInt))
  }
}
