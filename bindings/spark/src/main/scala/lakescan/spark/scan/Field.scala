package lakescan.spark.scan

import lakescan.spark.plan.Decline
import org.apache.spark.sql.types._

/** A field of a split's schema, with the Spark type that it is read as. */
final case class Field(
    name: String,
    dataType: DataType,
    children: Seq[Field] = Nil,
    physicalName: Option[String] = None,
    id: Option[Int] = None,
    aliases: Seq[String] = Nil,
    default: Option[String] = None) {

  def isVariant: Boolean = Variants.isVariant(dataType)

  private val typeName = dataType match {
    case _ if isVariant => "struct"
    case BooleanType => "boolean"
    case ByteType => "int8"
    case ShortType => "int16"
    case IntegerType => "int32"
    case LongType => "int64"
    case FloatType => "float"
    case DoubleType => "double"
    case decimal: DecimalType if decimal.scale >= 0 => decimal.simpleString
    case DateType => "date"
    case TimestampType => "timestamptz(6)"
    case TimestampNTZType => "timestamp(6)"
    case StringType => "string"
    case BinaryType => "binary"
    case _: StructType if children.nonEmpty => "struct"
    case _: ArrayType => "list"
    case _: MapType => "map"
    case other => throw Decline(s"$name has the type ${other.simpleString}")
  }

  def descendants: Seq[Field] = children.flatMap(child => child +: child.descendants)
  def holds(kind: DataType): Boolean = dataType == kind || children.exists(_.holds(kind))
  def leaves: Int = if (isVariant) 2 else math.max(children.map(_.leaves).sum, 1)

  /** Spark's strings may hold any bytes and the library's must be UTF-8, so we ask for binary. */
  def members: Map[String, Any] = membersWith("binary")

  def membersWith(stringType: String): Map[String, Any] = Map(
    "name" -> name,
    "type" -> (if (dataType == StringType) stringType else typeName),
    "children" -> Some(children.map(_.membersWith(stringType))).filter(_.nonEmpty),
    "extension" -> Some("variant").filter(_ => isVariant),
    "physical_name" -> physicalName,
    "id" -> id,
    "aliases" -> Some(aliases).filter(_.nonEmpty),
    "default" -> default)
}

object Field {

  /** A name as filters and column lists write it. */
  def quoted(name: String): String = "\"" + name.replace("\"", "\"\"") + "\""
}
