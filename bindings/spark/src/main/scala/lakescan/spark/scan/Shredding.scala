package lakescan.spark.scan

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import org.apache.parquet.schema.{GroupType, PrimitiveType, Type}
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName._
import org.apache.parquet.schema.Type.Repetition.{REPEATED, REQUIRED}
import org.apache.spark.sql.types.{ArrayType, DataType, MapType, StringType, StructType}

/**
 * How a Parquet file holds the variant `field`. The library puts a shredded one together first,
 * while Spark casts each typed value as it finds it, which does not always give the same.
 */
private final class Shredding(field: Field, isProleptic: Boolean) {
  private val paths = Variants.paths(field.dataType)

  def check(stored: Type): Unit = {
    val parts = members(stored)
    require(parts.get("metadata").exists(part => isBinary(part) && part.isRepetition(REQUIRED)))
    require(parts.contains("typed_value") || parts.get("value").exists(_.isRepetition(REQUIRED)))
    checkGroup(parts - "metadata", Nil)
  }

  private def checkGroup(parts: Map[String, Type], keys: List[String]): Unit = {
    require(parts.nonEmpty && parts.keySet.subsetOf(Set("value", "typed_value")))
    require(parts.get("value").forall(isBinary))
    parts.get("typed_value").foreach {
      case leaf: PrimitiveType => checkLeaf(leaf, keys)
      case list: GroupType if list.getLogicalTypeAnnotation == listType =>
        require(list.getFieldCount == 1 && members(list.getType(0)).size == 1)
        checkGroup(members(list.getType(0).asGroupType.getType(0)), keys)
      case group =>
        Decline.when(
          paths.exists { case (_, kind) => holds(kind, _.isInstanceOf[MapType]) },
          s"a map would list the shredded keys of ${field.name} first")
        members(group).foreach { case (key, child) => checkGroup(members(child), key :: keys) }
    }
  }

  private def checkLeaf(leaf: PrimitiveType, keys: List[String]): Unit = {
    val isUsual = (leaf.getPrimitiveTypeName, leaf.getLogicalTypeAnnotation) match {
      case (BOOLEAN | INT32 | INT64 | FLOAT | DOUBLE | BINARY, null) => true
      case (_, _: StringLogicalTypeAnnotation) => true
      case (_, integer: IntLogicalTypeAnnotation) => integer.isSigned
      case (_, _: DateLogicalTypeAnnotation) => isProleptic
      case (_, time: TimestampLogicalTypeAnnotation) =>
        isProleptic && time.getUnit == TimeUnit.MICROS
      // As text it would keep the trailing zeros that a variant drops.
      case (_, _: DecimalLogicalTypeAnnotation) =>
        !paths.exists {
          case (path, StringType) => keys.forall(path.contains(_))
          case (_, kind) => holds(kind, _ == StringType)
        }
      case _ => false
    }
    Decline.when(!isUsual || leaf.isRepetition(REPEATED), s"it shreds ${field.name} into $leaf")
  }

  private def holds(kind: DataType, wanted: DataType => Boolean): Boolean =
    wanted(kind) || (kind match {
      case struct: StructType => struct.exists(child => holds(child.dataType, wanted))
      case array: ArrayType => holds(array.elementType, wanted)
      case map: MapType => holds(map.valueType, wanted)
      case _ => false
    })

  private def members(group: Type): Map[String, Type] = {
    require(!group.isPrimitive)
    group.asGroupType.getFields.asScala.map(child => child.getName -> child).toMap
  }

  private def isBinary(part: Type): Boolean =
    part.isPrimitive && part.asPrimitiveType.getPrimitiveTypeName == BINARY &&
      part.getLogicalTypeAnnotation == null && !part.isRepetition(REPEATED)

  private def require(condition: Boolean): Unit =
    Decline.when(!condition, s"it does not hold ${field.name} as a variant is laid out")
}
