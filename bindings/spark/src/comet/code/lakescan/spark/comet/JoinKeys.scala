package lakescan.spark.comet

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.util.quoteIdentifier
import org.apache.spark.sql.comet.CometBroadcastExchangeExec
import org.apache.spark.sql.comet.execution.shuffle.CometShuffleExchangeExec
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.sources.{Filter, GreaterThanOrEqual, In, LessThanOrEqual}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A feed's column `column` need only have the values of column `key` of a finished stage. */
private final case class JoinKeys(column: Int, @transient stage: SparkPlan, key: Int) {
  import JoinKeys._

  def canonicalized: JoinKeys = copy(stage = stage.canonicalized)

  /** The range stands in for a list that would drop little more, or costs too much. */
  def filters(output: Seq[Attribute]): Seq[Filter] = {
    val keys = java.util.Arrays.stream(read()).sorted.distinct.toArray
    val name = quoteIdentifier(output(column).name)
    val values = keys.flatMap(as(output(column).dataType))
    if (values.isEmpty) Nil
    else {
      val isSparse = keys.length < (keys.last.toDouble - keys.head) * 0.75
      Seq(GreaterThanOrEqual(name, values.head), LessThanOrEqual(name, values.last)) ++
        Option.when(isSparse)(In(name, values))
    }
  }

  private def read(): Array[Long] = {
    val (ordinal, kind) = (key, stage.output(key).dataType)
    exchangeOf(stage) match {
      case broadcast: CometBroadcastExchangeExec =>
        val batches = broadcast.executeColumnar(1)
        // The driver has the whole broadcast, so this needs no task.
        batches.compute(batches.partitions.head, null).flatMap(longs(ordinal, kind)).toArray
      case other =>
        val shuffle = other.asInstanceOf[CometShuffleExchangeExec]
        val whole = shuffle.getShuffleRDD(Array(CoalescedPartitionSpec(0, shuffle.numPartitions)))
        Internals.mapPartitions(whole) { batches =>
          batches.map(batch => longs(ordinal, kind)(batch.asInstanceOf[ColumnarBatch]))
        }.collect().flatten
    }
  }
}

private object JoinKeys {
  private val MostRows = 1 << 16

  /** Whether the plan is a finished stage with few enough rows. */
  def canRead(plan: SparkPlan): Boolean = plan match {
    case stage: ExchangeQueryStageExec if stage.isMaterialized =>
      val exchange = exchangeOf(stage)
      (exchange.isInstanceOf[CometBroadcastExchangeExec] ||
        exchange.isInstanceOf[CometShuffleExchangeExec]) &&
      stage.getRuntimeStatistics.rowCount.exists(_ <= MostRows)
    case _ => false
  }

  private def exchangeOf(stage: SparkPlan): SparkPlan = stage match {
    case broadcast: BroadcastQueryStageExec => broadcast.broadcast
    case other => other.asInstanceOf[ShuffleQueryStageExec].shuffle
  }

  /** The values of an integer column, without its nulls. */
  private def longs(ordinal: Int, kind: DataType)(batch: ColumnarBatch): Array[Long] = {
    val vector = batch.column(ordinal)
    val at: Int => Long = kind match {
      case ByteType => vector.getByte(_).toLong
      case ShortType => vector.getShort(_).toLong
      case IntegerType => vector.getInt(_).toLong
      case _ => vector.getLong
    }
    Array.range(0, batch.numRows).filterNot(vector.isNullAt).map(at)
  }

  private def as(kind: DataType)(key: Long): Option[Any] = kind match {
    case ByteType => Option.when(key.isValidByte)(key.toByte)
    case ShortType => Option.when(key.isValidShort)(key.toShort)
    case IntegerType => Option.when(key.isValidInt)(key.toInt)
    case _ => Some(key)
  }
}
