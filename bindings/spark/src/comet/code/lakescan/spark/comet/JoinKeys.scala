package lakescan.spark.comet

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.expressions.aggregate.{Average, Count, Max, Min, Sum}
import org.apache.spark.sql.catalyst.util.quoteIdentifier
import org.apache.spark.sql.comet._
import org.apache.spark.sql.comet.execution.shuffle.CometShuffleExchangeExec
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.sources.{Filter, GreaterThanOrEqual, In, LessThanOrEqual}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A feed's column `column` need only have the values of column `key` of a finished stage. */
private final case class JoinKeys(
    column: Int,
    @transient stage: SparkPlan,
    key: Int,
    isSelective: Boolean) {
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

  /** Whether the plan is a finished stage with few enough rows, which can no longer change. */
  def canRead(plan: SparkPlan): Boolean = plan match {
    case stage: ExchangeQueryStageExec if stage.isMaterialized =>
      exchangeOf(stage).isInstanceOf[CometPlan] &&
      stage.getRuntimeStatistics.rowCount.exists(_ <= MostRows) && isRepeatable(stage)
    case _ => false
  }

  /** Spark runs a shuffle again if its files are lost, and a limit may then pick other rows. */
  private def isRepeatable(plan: SparkPlan): Boolean = plan match {
    case _: BroadcastQueryStageExec => true
    case stage: ShuffleQueryStageExec => isRepeatable(stage.shuffle)
    case _ =>
      val ignoresOrder = plan match {
        case groups: CometHashAggregateExec =>
          groups.aggregateExpressions.map(_.aggregateFunction).forall {
            case _: Count | _: Min | _: Max => true
            case other @ (_: Sum | _: Average) => other.dataType != DoubleType
            case _ => false
          }
        case _: CometLakescanExec | _: CometFilterExec | _: CometProjectExec | _: CometSortExec |
            _: CometShuffleExchangeExec | _: AQEShuffleReadExec | Lineage.EquiJoin(_, _, _) =>
          true
        case _ => false
      }
      ignoresOrder && plan.expressions.forall(_.deterministic) && plan.children.forall(isRepeatable)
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
