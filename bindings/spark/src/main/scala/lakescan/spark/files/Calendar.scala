package lakescan.spark.files

import lakescan.spark.release.SparkRelease.LegacyBehaviorPolicy
import lakescan.spark.scan.{Field, NativeVector, ParquetFooter}
import org.apache.parquet.column.statistics.{IntStatistics, LongStatistics, Statistics}
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName
import org.apache.parquet.schema.Type
import org.apache.spark.sql.catalyst.util.RebaseDateTime.{lastSwitchJulianDay, lastSwitchJulianTs}
import org.apache.spark.sql.execution.datasources.DataSourceUtils
import org.apache.spark.sql.types._

/** What the session assumes of a file that does not name its calendar. */
private final case class RebaseModes(datetime: String, int96: String)

/** Gives one file's ancient dates and timestamps as Spark does, with Spark's own functions. */
private final class Calendar(footer: ParquetFooter, modes: RebaseModes) {
  private lazy val datetime = DataSourceUtils.datetimeRebaseSpec(footer.property, modes.datetime)
  private lazy val int96 = DataSourceUtils.int96RebaseSpec(footer.property, modes.int96)

  def isProleptic: Boolean = Seq(datetime, int96).forall(_.mode == LegacyBehaviorPolicy.CORRECTED)

  /** False if the chunk's type or its statistics show that Spark takes its values as they are. */
  def mayRebase(chunk: ColumnChunkMetaData, hasMillis: Boolean): Boolean = {
    def mayBeBelow(modern: Long) = (chunk.getStatistics: Statistics[_]) match {
      case days: IntStatistics if days.hasNonNullValue => days.getMin < modern
      case times: LongStatistics if times.hasNonNullValue => times.getMin < modern
      case others => others == null || others.getNumNulls != chunk.getValueCount
    }

    val leaf = chunk.getPrimitiveType
    val spec = if (leaf.getPrimitiveTypeName == PrimitiveTypeName.INT96) int96 else datetime
    spec.mode != LegacyBehaviorPolicy.CORRECTED && (leaf.getLogicalTypeAnnotation match {
      case _: DateLogicalTypeAnnotation => mayBeBelow(lastSwitchJulianDay.toLong)
      case time: TimestampLogicalTypeAnnotation =>
        val isMillis = hasMillis || time.getUnit == TimeUnit.MILLIS
        mayBeBelow(if (isMillis) lastSwitchJulianTs / 1000 else lastSwitchJulianTs)
      case _ => leaf.getPrimitiveTypeName == PrimitiveTypeName.INT96
    })
  }

  def maker(path: List[Field]): Option[NativeVector.Maker] = {
    val kind = path.last.dataType
    lazy val rebase = footer.find(path).fold[Long => Long](identity)(rebaseOf(_, kind))
    Option(kind).collect {
      case DateType if !isProleptic =>
        new NativeVector(kind, _, Array.empty) {
          private[this] val modern = lastSwitchJulianDay

          override def getInt(row: Int): Int = {
            val day = super.getInt(row)
            if (day >= modern || isNullAt(row)) day else rebase(day.toLong).toInt
          }
        }
      case TimestampType | TimestampNTZType if !isProleptic =>
        new NativeVector(kind, _, Array.empty) {
          private[this] val modern = lastSwitchJulianTs

          override def getLong(row: Int): Long = {
            val micros = super.getLong(row)
            if (micros >= modern || isNullAt(row)) micros else rebase(micros)
          }
        }
    }
  }

  private def rebaseOf(leaf: Type, kind: DataType): Long => Long = {
    val day = DataSourceUtils.createDateRebaseFuncInRead(datetime.mode, "Parquet")
    (kind, leaf.asPrimitiveType.getPrimitiveTypeName) match {
      case (DateType, _) => days => day(days.toInt).toLong
      // A date column that has been widened.
      case (_, PrimitiveTypeName.INT32) =>
        micros => day((micros / Calendar.MicrosPerDay).toInt) * Calendar.MicrosPerDay
      case (TimestampNTZType, _) => identity
      case (_, PrimitiveTypeName.INT96) =>
        DataSourceUtils.createTimestampRebaseFuncInRead(int96, "Parquet INT96")
      case _ => DataSourceUtils.createTimestampRebaseFuncInRead(datetime, "Parquet")
    }
  }
}

private object Calendar {
  private val MicrosPerDay = 86400000000L
}
