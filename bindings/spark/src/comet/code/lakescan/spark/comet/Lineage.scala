package lakescan.spark.comet

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.comet._
import org.apache.spark.sql.comet.execution.shuffle.CometShuffleExchangeExec
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.types._

/** An integer column of an operator, and the operators below that it comes from. */
private final case class Lineage(plan: SparkPlan, column: Attribute) {
  import Lineage._

  /** This and its origins, the lowest last. Each has all the values of the one before. */
  lazy val path: List[Lineage] = this :: origin.toList.flatMap(_.path)

  def feed: Option[CometLakescanExec] =
    Some(path.last.plan).collect { case feed: CometLakescanExec => feed }

  def crosses(exchange: Class[_ <: Exchange]): Boolean =
    path.exists(step => exchange.isInstance(step.plan))

  /** Only through operators whose other rows don't depend on the rows of one value. */
  private def origin: Option[Lineage] = {
    def below(children: SparkPlan*)(source: Attribute) =
      children.find(_.outputSet.contains(source)).map(Lineage(_, source))
    def among(results: Seq[NamedExpression]) = results.find(_.exprId == column.exprId).collect {
      case Alias(IntegerColumn(source), _) => source
      case source: Attribute => source
    }

    plan match {
      case _ if !plan.expressions.forall(_.deterministic) => None
      case _: CometFilterExec | _: CometSortExec | _: CometShuffleExchangeExec |
          _: CometBroadcastExchangeExec =>
        below(plan.children.head)(column)
      case project: CometProjectExec => among(project.projectList).flatMap(below(project.child))
      case groups: CometHashAggregateExec =>
        among(groups.resultExpressions)
          .filter(source => groups.groupingExpressions.exists(_.semanticEquals(source)))
          .flatMap(below(groups.child))
      case EquiJoin(Inner, _, _) => below(plan.children: _*)(column)
      case EquiJoin(LeftOuter | LeftExistence(_), _, _) => below(plan.children.head)(column)
      case EquiJoin(RightOuter, _, _) => below(plan.children.last)(column)
      case _ => None
    }
  }
}

private object Lineage {

  /** Pairs of a join's keys. A row of the first counts only if the second has its value. */
  def keysOf(join: SparkPlan): Seq[(Lineage, Lineage)] = join match {
    case EquiJoin(kind, leftKeys, rightKeys) =>
      val pairs = leftKeys.zip(rightKeys).collect {
        case (IntegerColumn(left), IntegerColumn(right)) =>
          (Lineage(join.children.head, left), Lineage(join.children.last, right))
      }
      kind match {
        case Inner | LeftSemi => pairs ++ pairs.map(_.swap)
        case RightOuter => pairs
        // It may be a NOT IN, which needs the nulls too.
        case LeftAnti if join.isInstanceOf[CometBroadcastHashJoinExec] => Nil
        case LeftOuter | LeftExistence(_) => pairs.map(_.swap)
        case _ => Nil
      }
    case _ => Nil
  }

  /**
   * Whether a scan's key gets to its join through an exchange. Dynamic pruning finds a broadcast by
   * its plan, so a query that has any keeps its broadcasts as they are.
   */
  def acrossStages(query: SparkPlan): Lineage => Boolean = {
    lazy val prunes = query.exists(_.expressions.exists(_.exists(_.isInstanceOf[DynamicPruning])))
    key => key.crosses(classOf[Exchange]) &&
      !(key.crosses(classOf[CometBroadcastExchangeExec]) && prunes)
  }

  object EquiJoin {
    def unapply(plan: SparkPlan): Option[(JoinType, Seq[Expression], Seq[Expression])] =
      Some(plan).collect {
        case join: CometBroadcastHashJoinExec => (join.joinType, join.leftKeys, join.rightKeys)
        case join: CometHashJoinExec => (join.joinType, join.leftKeys, join.rightKeys)
        case join: CometSortMergeJoinExec => (join.joinType, join.leftKeys, join.rightKeys)
      }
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
