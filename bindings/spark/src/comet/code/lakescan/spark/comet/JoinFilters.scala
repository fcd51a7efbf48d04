package lakescan.spark.comet

import org.apache.spark.sql.execution.SparkPlan

/**
 * Under adaptive execution one side of a join can be complete before the other's scan starts. So
 * its keys can filter that scan, which then decodes the other columns for fewer rows.
 */
private object JoinFilters {

  def inStage(stage: SparkPlan): SparkPlan = pushDown(stage)((_, _) => true)

  def acrossStages(query: SparkPlan): SparkPlan = {
    val isAcross = Lineage.acrossStages(query)
    pushDown(query)((target, keys) => isAcross(target) && keys.isSelective)
  }

  private def pushDown(plan: SparkPlan)(pays: (Lineage, JoinKeys) => Boolean): SparkPlan =
    plan.transformUp { case node =>
      Lineage.keysOf(node).indices.foldLeft[SparkPlan](node) { (join, index) =>
        val (target, other) = Lineage.keysOf(join)(index)
        val (path, source) = (target.path, other.path.last)
        val filtered = for {
          feed <- target.feed if JoinKeys.canRead(source.plan)
          isSelective = SmallSideFirst.isSelective(source.plan)
          keys = JoinKeys(ordinal(path.last), source.plan, ordinal(source), isSelective)
          if pays(target, keys)
        } yield replaceLast(join :: path.map(_.plan), feed.joinedOn(keys))
        filtered.getOrElse(join)
      }
    }

  private def ordinal(of: Lineage): Int = of.plan.output.indexWhere(_.exprId == of.column.exprId)

  /** Each plan in `path` is a child of the one before. */
  private def replaceLast(path: List[SparkPlan], leaf: SparkPlan): SparkPlan = path match {
    case parent :: child :: _ =>
      parent.mapChildren(each => if (each eq child) replaceLast(path.tail, leaf) else each)
    case _ => leaf
  }
}
