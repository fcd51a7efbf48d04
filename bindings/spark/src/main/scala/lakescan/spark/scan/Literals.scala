package lakescan.spark.scan

import java.time.{LocalDate, LocalDateTime, ZoneOffset}
import java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME

import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

object Literals {

  /** One of Catalyst's values as a split's `values` hold it. */
  def format(value: Any, kind: DataType): String = (value, kind) match {
    case (null, _) => null
    case (days: Int, DateType) => LocalDate.ofEpochDay(days.toLong).toString
    case (micros: Long, TimestampType | TimestampNTZType) =>
      val nanos = Math.floorMod(micros, 1000000L).toInt * 1000
      val time = LocalDateTime.ofEpochSecond(Math.floorDiv(micros, 1000000L), nanos, ZoneOffset.UTC)
      ISO_LOCAL_DATE_TIME.format(time) + (if (kind == TimestampType) "Z" else "")
    case (decimal: Decimal, _) => decimal.toJavaBigDecimal.toPlainString
    case (float: Float, _) => float.toDouble.toString
    case (text: UTF8String, _) => format(text.getBytes, kind)
    case (bytes: Array[Byte], _) => bytes.map("%02x".format(_)).mkString
    case _ => value.toString
  }
}
