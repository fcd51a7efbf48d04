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

  /** `feed` is joined to a key that passes through `sources`, the highest first. */
  private final case class Join(feed: SparkPlan, sources: Seq[SparkPlan], isInStage: Boolean)

  def addWaits(query: SparkPlan): SparkPlan = {
    val isAcross = Lineage.acrossStages(query)
    val joins = for {
      (target, other) <- query.flatMap(Lineage.keysOf)
      isInStage = !target.crosses(classOf[Exchange]) if isInStage || isAcross(target)
      feed <- target.feed
    } yield Join(feed, sources(other.path.map(_.plan)), isInStage)
    val waits = worthwhile(possible(joins), query).filterNot(_.isInStage)

    // This ends, since a feed waits only for smaller ones.
    def rebuilt(plan: SparkPlan): SparkPlan =
      waits.filter(_.feed eq plan).flatMap(_.sources).distinct match {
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

  /**
   * The exchanges on a path, each with the operators above it that implement the same logical node,
   * such as an aggregate's second half. Spark may go on with the copy in place of that whole node.
   */
  private def sources(path: Seq[SparkPlan]): Seq[SparkPlan] =
    path.filter(isExchange).map { exchange =>
      val links = exchange.flatMap(_.logicalLink)
      path.takeWhile(_ ne exchange).find(_.logicalLink.exists(link => links.exists(_ eq link)))
        .getOrElse(exchange)
    }

  /** Each with the one source to wait for. A feed that waits counts as filtered for the next. */
  private def possible(joins: Seq[Join]): Seq[Join] = {
    val filtered = joins.filter(join => join.isInStage && join.sources.exists(isSelective(_)))
    val open = joins.filterNot(join => filtered.exists(_.feed eq join.feed))
    val sized = open.flatMap(join => bytesRead(join.feed).map(join -> _)).sortBy(_._2)
    sized.foldLeft(Seq.empty[Join]) { case (before, (join, bytes)) =>
      val most = bytes.min((bytes / 2).max(QuickBytes))
      val awaited = join.sources.filter(isPending).find { source =>
        bytesRead(source).exists(_ < most) && isSelective(source, before.map(_.feed))
      }
      before ++ awaited.map(source => join.copy(sources = Seq(source)))
    }
  }

  /** A wait takes time, so it must serve a large scan, if only by way of other waits. */
  private def worthwhile(waits: Seq[Join], query: SparkPlan): Seq[Join] = {
    val cores = query.session.sparkContext.defaultParallelism
    val least = BigInt(Switches.joinWaitBytes(query.conf)) * cores
    waits.foldRight(List.empty[Join]) { (wait, larger) =>
      def serves = larger.flatMap(_.sources).flatMap(nodesOf).exists(_ eq wait.feed)
      if (bytesRead(wait.feed).exists(_ >= least) || serves) wait :: larger else larger
    }
  }

  /** Whether it filters its rows, or will once the feeds in `waiting` have their keys. */
  def isSelective(plan: SparkPlan, waiting: Seq[SparkPlan] = Nil): Boolean =
    nodesOf(plan).exists {
      case filter: CometFilterExec =>
        splitConjunctivePredicates(filter.condition).exists(!_.isInstanceOf[IsNotNull])
      case feed: CometLakescanExec =>
        waiting.exists(_ eq feed) || feed.joinKeys.exists(_.isSelective)
      case _ => false
    }

  private def isExchange(plan: SparkPlan): Boolean =
    plan.isInstanceOf[Exchange] || plan.isInstanceOf[ExchangeQueryStageExec]

  private def isPending(source: SparkPlan): Boolean = source.exists {
    case stage: ExchangeQueryStageExec => !stage.isMaterialized
    case other => isExchange(other)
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
 * A feed, and copies of the plans that it waits for. Spark starts a stage only when those below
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
