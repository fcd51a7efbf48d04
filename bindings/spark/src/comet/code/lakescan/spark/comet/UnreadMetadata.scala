package lakescan.spark.comet

import lakescan.spark.plan.LakescanExec
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}

/**
 * Under deletion vectors Delta plans all of `_metadata`, and drops it two operators later. Spark's
 * generated code never makes those columns, but Arrow would hold the file's path for every row.
 */
private object UnreadMetadata {

  /** The metadata columns of `scan` on which no result of `plan` depends. */
  def apply(plan: SparkPlan, scan: SparkPlan): AttributeSet = {
    def below(node: SparkPlan, read: AttributeSet): Option[AttributeSet] = node match {
      case _ if node eq scan => Some(read)
      case LakescanExec(_, child) => below(child, read)
      case FilterExec(condition, child) => below(child, read ++ condition.references)
      case ProjectExec(columns, child) =>
        val kept = columns.filter(column => read.contains(column) || !column.deterministic)
        below(child, AttributeSet(kept))
      case _ => node.children.iterator.flatMap(child => below(child, child.outputSet)).nextOption()
    }
    val metadata = scan.output.collect { case FileSourceMetadataAttribute(column) => column }
    AttributeSet(metadata) -- below(plan, plan.outputSet).getOrElse(scan.outputSet)
  }

  /** Gives `output`, with a stand-in for each column that `feed` leaves out. */
  def restore(output: Seq[Attribute], feed: SparkPlan): SparkPlan = {
    def standIn(column: Attribute) =
      Alias(Literal.default(column.dataType), column.name)(column.exprId, column.qualifier)

    if (feed.output.size == output.size) feed
    else ProjectExec(output.map(c => if (feed.outputSet.contains(c)) c else standIn(c)), feed)
  }
}
