package lakescan.spark.comet

import lakescan.spark.plan.Switches
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.comet.{CometFilterExec, CometPlan}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanHelper, ExchangeQueryStageExec}
import org.apache.spark.sql.execution.exchange.{Exchange, ReusedExchangeExec}

/**
 * Spark starts to shuffle both sides of a join at once. A large scan does better to wait for a
 * small, filtered side: the join may then become a broadcast, and its keys may filter the scan.
 */
private object SmallSideFirst extends AdaptiveSparkPlanHelper with PredicateHelper {
  private val QuickBytes = BigInt(1 << 20)

  /** `feed` is joined to a key that passes through `exchanges`, the highest first. */
  private final case class Join(feed: SparkPlan, exchanges: Seq[SparkPlan], isInStage: Boolean)

  def addWaits(query: SparkPlan): SparkPlan = {
    val isAcross = Lineage.acrossStages(query)
    val joins = for {
      (target, other) <- query.flatMap(Lineage.keysOf)
      isInStage = !target.crosses(classOf[Exchange]) if isInStage || isAcross(target)
      feed <- target.feed
    } yield Join(feed, other.path.map(_.plan).filter(isExchange), isInStage)
    val waits = worthwhile(possible(joins), query).filterNot(_.isInStage)

    // This ends, since a feed waits only for smaller ones.
    def rebuilt(plan: SparkPlan): SparkPlan =
      waits.filter(_.feed eq plan).flatMap(_.exchanges).distinct match {
        case Seq() => plan.mapChildren(rebuilt)
        case sources =>
          val wait = CometLakescanWaitExec(plan +: sources.map(rebuilt))
          // The link keeps the copies from inheriting that of the operators above.
          wait.copyTagsFrom(plan)
          wait
      }

    if (query.conf.exchangeReuseEnabled) rebuilt(query) else query
  }

  def removeWaits(plan: SparkPlan): SparkPlan = plan.transformDown {
    case wait: CometLakescanWaitExec => wait.children.head
  }

  /** Each with the one exchange to wait for. A feed that waits counts as filtered for the next. */
  private def possible(joins: Seq[Join]): Seq[Join] = {
    val filtered = joins.filter(join => join.isInStage && join.exchanges.exists(isSelective(_)))
    val open = joins.filterNot(join => filtered.exists(_.feed eq join.feed))
    val sized = open.flatMap(join => bytesRead(join.feed).map(join -> _)).sortBy(_._2)
    sized.foldLeft(Seq.empty[Join]) { case (before, (join, bytes)) =>
      val most = bytes.min((bytes / 2).max(QuickBytes))
      val awaited = join.exchanges.filter(isPending).find { exchange =>
        bytesRead(exchange).exists(_ < most) && isSelective(exchange, before.map(_.feed))
      }
      before ++ awaited.map(exchange => join.copy(exchanges = Seq(exchange)))
    }
  }

  /** A wait takes time, so it must serve a large scan, if only by way of other waits. */
  private def worthwhile(waits: Seq[Join], query: SparkPlan): Seq[Join] = {
    val cores = query.session.sparkContext.defaultParallelism
    val least = BigInt(Switches.joinWaitBytes(query.conf)) * cores
    waits.foldRight(List.empty[Join]) { (wait, larger) =>
      def serves = larger.flatMap(_.exchanges).flatMap(nodesOf).exists(_ eq wait.feed)
      if (bytesRead(wait.feed).exists(_ >= least) || serves) wait :: larger else larger
    }
  }

  /** Whether it filters its rows, and would give the same ones if Spark had to run it again. */
  def isSelective(plan: SparkPlan, waiting: Seq[SparkPlan] = Nil): Boolean = {
    val nodes = nodesOf(plan)
    nodes.forall(_.expressions.forall(_.deterministic)) && nodes.exists {
      case filter: CometFilterExec =>
        splitConjunctivePredicates(filter.condition).exists(!_.isInstanceOf[IsNotNull])
      case feed: CometLakescanExec =>
        waiting.exists(_ eq feed) || feed.joinKeys.exists(keys => isSelective(keys.stage, waiting))
      case _ => false
    }
  }

  private def isExchange(plan: SparkPlan): Boolean =
    plan.isInstanceOf[Exchange] || plan.isInstanceOf[ExchangeQueryStageExec]

  private def isPending(exchange: SparkPlan): Boolean = exchange match {
    case stage: ExchangeQueryStageExec => !stage.isMaterialized
    case _ => true
  }

  private def bytesRead(plan: SparkPlan): Option[BigInt] = {
    val scans = nodesOf(plan).filter(node => below(node).isEmpty).map(_.logicalLink)
    Option.when(scans.forall(_.nonEmpty)) {
      scans.flatten.flatMap(_.collectLeaves()).map(_.stats.sizeInBytes).sum
    }
  }

  private def nodesOf(plan: SparkPlan): Seq[SparkPlan] = plan +: below(plan).flatMap(nodesOf)

  private def below(plan: SparkPlan): Seq[SparkPlan] = plan match {
    case reused: ReusedExchangeExec => Seq(reused.child)
    case _ => allChildren(plan)
  }
}

/**
 * A feed, and copies of the exchanges that it waits for. Spark starts a stage only when those below
 * it are complete, and runs equal exchanges once. The node is removed before its stage starts.
 */
private final case class CometLakescanWaitExec(children: Seq[SparkPlan])
    extends SparkPlan
    with CometPlan {
  override def output: Seq[Attribute] = children.head.output
  override def supportsColumnar: Boolean = true
  override def outputPartitioning: Partitioning = children.head.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = children.head.outputOrdering
  override protected def doCanonicalize(): SparkPlan = children.head.canonicalized
  override protected def doExecute(): RDD[InternalRow] = children.head.execute()

  override protected def withNewChildrenInternal(changed: IndexedSeq[SparkPlan]): SparkPlan =
    copy(changed)
}
