package lakescan.spark.comet

import scala.collection.mutable.ArrayBuilder

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, Cast, Expression}
import org.apache.spark.sql.catalyst.optimizer.BuildRight
import org.apache.spark.sql.catalyst.plans.{Inner, LeftSemi}
import org.apache.spark.sql.catalyst.util.quoteIdentifier
import org.apache.spark.sql.comet._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec
import org.apache.spark.sql.sources.{Filter, GreaterThanOrEqual, In, LessThanOrEqual}
import org.apache.spark.sql.types._

/** What the joins of its stage ask of a feed's rows. No case class, since the lists are long. */
private final class JoinFilters(@transient val filters: Seq[Filter]) extends Serializable {
  override def toString: String = filters.flatMap(_.references).distinct.mkString("[", ", ", "]")
}

/**
 * Under adaptive execution a broadcast is complete before the stage that joins it starts. So its
 * keys can filter that stage's scan, which then decodes the other columns for fewer rows.
 */
private object JoinFilters {
  private val MostRows = 1 << 16

  def pushDown(stage: SparkPlan): SparkPlan = stage.transformUp {
    case join: CometBroadcastHashJoinExec if join.joinType == Inner || join.joinType == LeftSemi =>
      val (side, pairs) =
        if (join.buildSide == BuildRight) (join.right, join.leftKeys.zip(join.rightKeys))
        else (join.left, join.rightKeys.zip(join.leftKeys))
      side match {
        case build: BroadcastQueryStageExec if isSmall(build) =>
          pairs.foldLeft[SparkPlan](join) {
            case (plan, (IntegerColumn(probed), IntegerColumn(built))) =>
              into(plan, probed, keysOf(build, built))
            case (plan, _) => plan
          }
        case _ => join
      }
  }

  private def isSmall(build: BroadcastQueryStageExec): Boolean =
    build.isMaterialized && build.getRuntimeStatistics.rowCount.exists(_ <= MostRows)

  /** The distinct values of an integer column, rising, without null. */
  private def keysOf(build: BroadcastQueryStageExec, column: Attribute): Array[Long] = {
    val ordinal = build.output.indexWhere(_.exprId == column.exprId)
    val batches = build.broadcast.asInstanceOf[CometBroadcastExchangeExec].executeColumnar(1)
    val keys = new ArrayBuilder.ofLong
    // The driver has the whole broadcast, so this needs no task.
    for (batch <- batches.compute(batches.partitions.head, null)) {
      val vector = batch.column(ordinal)
      for (row <- 0 until batch.numRows if !vector.isNullAt(row)) {
        keys += (column.dataType match {
          case ByteType => vector.getByte(row).toLong
          case ShortType => vector.getShort(row).toLong
          case IntegerType => vector.getInt(row).toLong
          case _ => vector.getLong(row)
        })
      }
    }
    java.util.Arrays.stream(keys.result()).sorted.distinct.toArray
  }

  /** Goes only through operators whose other rows don't depend on the ones that it drops. */
  private def into(plan: SparkPlan, column: Attribute, keys: => Array[Long]): SparkPlan = {
    def below(child: SparkPlan, source: Attribute) =
      plan.mapChildren(each => if (each eq child) into(child, source, keys) else each)

    plan match {
      case _ if !plan.expressions.forall(_.deterministic) => plan
      case feed: CometLakescanExec =>
        feed.output.find(_.exprId == column.exprId).fold(plan) { stored =>
          val filters = feed.lateFilters ++ filtersOn(stored, keys)
          val filtered = feed.copy(joinFilters = Some(new JoinFilters(filters)))
          filtered.copyTagsFrom(feed)
          filtered
        }
      case filter: CometFilterExec => below(filter.child, column)
      case project: CometProjectExec =>
        project.projectList.find(_.exprId == column.exprId).fold(plan) {
          case Alias(IntegerColumn(source), _) => below(project.child, source)
          case source: Attribute => below(project.child, source)
          case _ => plan
        }
      case join: CometBroadcastHashJoinExec =>
        below(if (join.buildSide == BuildRight) join.left else join.right, column)
      case _ => plan
    }
  }

  /** `keys` rise. The range stands in for a list that would drop little more, or costs too much. */
  private def filtersOn(column: Attribute, keys: Array[Long]): Seq[Filter] = {
    val name = quoteIdentifier(column.name)
    val values = keys.flatMap(as(column.dataType))
    if (values.isEmpty) Nil
    else {
      val isSparse = keys.length < (keys.last.toDouble - keys.head) * 0.75
      Seq(GreaterThanOrEqual(name, values.head), LessThanOrEqual(name, values.last)) ++
        Option.when(isSparse)(In(name, values))
    }
  }

  private def as(kind: DataType)(key: Long): Option[Any] = kind match {
    case ByteType => Option.when(key.isValidByte)(key.toByte)
    case ShortType => Option.when(key.isValidShort)(key.toShort)
    case IntegerType => Option.when(key.isValidInt)(key.toInt)
    case _ => Some(key)
  }

  /** An integer column, or one that is only widened. */
  private object IntegerColumn {
    private val Widening = Seq[DataType](ByteType, ShortType, IntegerType, LongType)

    def unapply(key: Expression): Option[Attribute] = key match {
      case column: Attribute if Widening.contains(column.dataType) => Some(column)
      case cast: Cast =>
        unapply(cast.child)
          .filter(_ => Widening.indexOf(cast.dataType) >= Widening.indexOf(cast.child.dataType))
      case _ => None
    }
  }
}
