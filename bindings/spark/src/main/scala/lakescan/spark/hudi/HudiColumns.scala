package lakescan.spark.hudi

import lakescan.spark.scan.{Field, ParquetFooter}
import org.apache.hudi.common.schema.HoodieSchema
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64
import org.apache.parquet.schema.Type
import org.apache.spark.sql.types.{LongType, TimestampNTZType, TimestampType}

/**
 * The columns that a scan reads from files, with what only the table's Avro schema says of them.
 * With `hasMillis`, Hudi repairs the timestamps that its older writers mislabelled.
 */
private final class HudiColumns(
    val output: Seq[Field],
    ordering: Seq[Field],
    declared: HoodieSchema,
    val hasMillis: Boolean)
    extends Serializable {
  val all: Seq[Field] = output ++ ordering

  private val hasLocalTimes = all.exists(_.holds(TimestampNTZType))
  private val repairsFiles = hasMillis && (hasLocalTimes || all.exists(_.holds(TimestampType)))
  private val text = if (repairsFiles || hasLocalTimes) Some(declared.toString) else None

  /** The schema to repair timestamps by. In any table, a log may hold local ones as plain longs. */
  def repair(hasLogs: Boolean): Option[String] = text.filter(_ => repairsFiles || hasLogs)

  /** `output`, with a long for each local timestamp that the repair will make of one. */
  def beforeRepair(footer: ParquetFooter): Seq[Field] = {
    def isPlainLong(stored: Type) = stored.isPrimitive && stored.getLogicalTypeAnnotation == null &&
      stored.asPrimitiveType.getPrimitiveTypeName == INT64
    def at(path: List[Field]): Field = path.last match {
      case local if local.dataType == TimestampNTZType && footer.find(path).exists(isPlainLong) =>
        local.copy(dataType = LongType)
      case other => other.copy(children = other.children.map(child => at(path :+ child)))
    }
    if (hasMillis && hasLocalTimes) output.map(column => at(List(column))) else output
  }
}
