package lakescan.spark.files

import lakescan.spark.plan.Decline
import lakescan.spark.scan.{Field, ScanMetrics}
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
    relation.partitionSchema.foreach(column => field(column, column))
    val format = new NativeFileFormat(relation.fileFormat, table, metrics)
    scan.copy(relation = relation.copy(fileFormat = format)(session))
  }

  private val Decryptor = "parquet.crypto.factory.class"

  /** The column `logical`, which files hold as `physical`. */
  def field(logical: StructField, physical: StructField, byId: Boolean = false): Field = {
    def inner(name: String, kind: DataType, stored: DataType) =
      field(StructField(name, kind), StructField(name, stored), byId)

    Decline.when(logical.metadata.contains("EXISTS_DEFAULT"), s"${logical.name} has a default")
    val children = (logical.dataType, physical.dataType) match {
      case (kind: StructType, stored: StructType) =>
        // Spark asks for paths into a variant as if they were the fields of a struct.
        Decline.when(
          kind.exists(_.metadata.contains("__VARIANT_METADATA_KEY")),
          s"${logical.name} has the type variant")
        kind.zip(stored).map { case (child, storedChild) => field(child, storedChild, byId) }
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
