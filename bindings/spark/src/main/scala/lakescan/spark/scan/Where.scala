package lakescan.spark.scan

import java.time.LocalDate

import org.apache.spark.sql.catalyst.CatalystTypeConverters
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute
import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.sources._
import org.apache.spark.sql.types._

/**
 * Spark's filters in the library's syntax. The library drops the rows that fail them, so a filter
 * that might mean anything else there is left out.
 */
final class Where(columns: Seq[Field]) {
  def apply(filters: Seq[Filter]): Seq[String] = filters.flatMap(condition(_, 0)).toList

  private def condition(filter: Filter, depth: Int): Option[String] = {
    def both(left: Filter, operator: String, right: Filter) =
      for (a <- condition(left, depth + 1); b <- condition(right, depth + 1))
        yield s"($a $operator $b)"

    filter match {
      case _ if depth > Where.Deepest => None
      case And(left, right) => both(left, "AND", right)
      case Or(left, right) => both(left, "OR", right)
      case Not(child) => condition(child, depth + 1).map(text => s"NOT ($text)")
      case IsNull(name) => column(name).map { case (path, _) => s"$path IS NULL" }
      case IsNotNull(name) => column(name).map { case (path, _) => s"$path IS NOT NULL" }
      case EqualNullSafe(name, null) => condition(IsNull(name), depth)
      case EqualNullSafe(name, value) => compare(name, "=", value).map(text => s"($text) IS TRUE")
      case EqualTo(name, value) => compare(name, "=", value)
      case LessThan(name, value) => compare(name, "<", value)
      case LessThanOrEqual(name, value) => compare(name, "<=", value)
      case GreaterThan(name, value) => compare(name, ">", value)
      case GreaterThanOrEqual(name, value) => compare(name, ">=", value)
      case In(name, values) => in(name, values.toSeq)
      case StringStartsWith(name, text) => like(name, "", text, "%")
      case StringEndsWith(name, text) => like(name, "%", text, "")
      case StringContains(name, text) => like(name, "%", text, "%")
      case _ => None
    }
  }

  private def column(name: String): Option[(String, DataType)] = {
    val parts = UnresolvedAttribute.parseAttributeName(name)
    val top = columns.find(_.name == parts.head)
    val found = parts.tail.foldLeft(top) { (parent, part) =>
      parent.filter(_.dataType.isInstanceOf[StructType]).flatMap(_.children.find(_.name == part))
    }
    found.map(field => (parts.map(Field.quoted).mkString("."), field.dataType))
  }

  private def compare(name: String, operator: String, value: Any): Option[String] =
    for ((path, kind) <- column(name); text <- literal(value, kind)) yield s"$path $operator $text"

  private def in(name: String, values: Seq[Any]): Option[String] = column(name).flatMap {
    // In a long list Spark tells -0.0 from 0.0.
    case (_, FloatType | DoubleType) => None
    case (path, kind) =>
      val texts = values.flatMap(literal(_, kind))
      if (texts.isEmpty || texts.size < values.size) None
      else Some(texts.mkString(s"$path IN (", ", ", ")"))
  }

  private def like(name: String, before: String, text: String, after: String): Option[String] =
    column(name).collect {
      case (path, StringType) if Where.isIntact(text) && !text.contains(0.toChar) =>
        val pattern = before + text.replaceAll("[!%_]", "!$0") + after
        s"$path LIKE '${pattern.replace("'", "''")}' ESCAPE '!'"
    }

  private def literal(external: Any, kind: DataType): Option[String] = {
    def formatted(value: Any) = Literals.format(value, kind)
    (external, kind) match {
      case (null, _) => Some("NULL")
      case (_, _: StructType | _: ArrayType | _: MapType) => None
      case (text: String, StringType) if !Where.isIntact(text) => None
      case (decimal: java.math.BigDecimal, _: DecimalType) => Some(decimal.toPlainString)
      // A join's keys come in long lists, for which the general way is slow.
      case (_: Long, LongType) | (_: Int, IntegerType) => Some(external.toString)
      case _ if Literal(external).dataType != kind => None
      case _ =>
        (CatalystTypeConverters.convertToCatalyst(external), kind) match {
          case (value, StringType | BinaryType) => Some(s"X'${formatted(value)}'")
          case (days: Int, DateType) if !Where.isModern(days.toLong) => None
          case (micros: Long, TimestampType | TimestampNTZType)
              if !Where.isModern(micros / 86400000000L) => None
          case (value, _) => Some(s"'${formatted(value)}'")
        }
    }
  }
}

object Where {

  /** Leaves out a long list that would take longer to parse than the file takes to read. */
  def forFileOf(bytes: Long, conditions: Seq[String]): Option[String] =
    Some(conditions.filter(_.length <= math.max(bytes / 16, 16384)))
      .filter(_.nonEmpty).map(_.mkString(" AND "))

  /** Well inside the library's limit on parentheses. */
  private val Deepest = 150

  /** Bytes that are not UTF-8 reach a filter as the replacement character. */
  private def isIntact(text: String): Boolean = !text.contains(0xfffd.toChar)

  /** Against such a day a value compares alike before and after a calendar rebase. */
  private def isModern(day: Long): Boolean =
    day >= LocalDate.of(1901, 1, 1).toEpochDay && day < LocalDate.of(10000, 1, 1).toEpochDay
}
