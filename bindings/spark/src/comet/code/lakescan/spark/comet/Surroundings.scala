package lakescan.spark.comet

import lakescan.spark.plan.ClaimRule
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{
  InputFileBlockLength,
  InputFileBlockStart,
  InputFileName
}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.logical
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, DataSourceV2ScanRelation}
import org.apache.spark.sql.sources.Filter

/** What the rest of its plan does with a scan. Comet offers a V2 scan without that plan. */
private final case class Surroundings(filters: Seq[Filter], readsInputFile: Boolean)

/** Plans nothing. It sees each whole query before Comet does, and notes this on its V2 scans. */
private object Surroundings extends SparkStrategy {
  private val Tag = TreeNodeTag[Surroundings]("lakescan.surroundings")

  override def apply(plan: logical.LogicalPlan): Seq[SparkPlan] = {
    plan match {
      case logical.ReturnAnswer(root) if CometRules.hasComet(SparkSession.active) =>
        lazy val reads = readsInputFile(root)
        root.foreachUp {
          case scan: DataSourceV2ScanRelation =>
            scan.setTagValue(Tag, Surroundings(Nil, reads))
            // A storage-partitioned join cuts the link to this node. Other plans share its columns.
            scan.output.headOption.foreach { column =>
              val before = column.getTagValue(Tag).exists(_.readsInputFile)
              column.setTagValue(Tag, Surroundings(Nil, reads || before))
            }
          case logical.Filter(condition, scan: DataSourceV2ScanRelation) =>
            scan.setTagValue(Tag, Surroundings(ClaimRule.filtersOf(condition), reads))
          case _ =>
        }
      case _ =>
    }
    Nil
  }

  /** Assumes the worst of a scan that has no note. */
  def of(scan: BatchScanExec): Surroundings = first(scan) {
    scan.logicalLink.map(_.collectLeaves()).collect { case Seq(leaf) => leaf }
      .flatMap(_.getTagValue(Tag))
      .orElse(scan.output.headOption.flatMap(_.getTagValue(Tag)))
      .getOrElse(Surroundings(Nil, readsInputFile = true))
  }

  /** A change feed that was not inlined is planned alone, without the query that reads it. */
  def of(scan: FileSourceScanExec, plan: SparkPlan): Surroundings = first(scan) {
    val isChangeFeed = scan.relation.partitionSchema.fieldNames.contains("_commit_version")
    val isAlone = isChangeFeed && plan.isInstanceOf[DeserializeToObjectExec]
    Surroundings(Nil, isAlone || readsInputFile(plan))
  }

  /**
   * A scan's later offers show only its stage. Feeding it then could put Comet's half of an
   * aggregate under Spark's, so the first answer stands.
   */
  private def first(scan: SparkPlan)(find: => Surroundings): Surroundings = {
    val found = scan.getTagValue(Tag).getOrElse(find)
    scan.setTagValue(Tag, found)
    found
  }

  private def readsInputFile[Plan <: QueryPlan[Plan]](plan: Plan): Boolean =
    plan.exists(_.expressions.exists(_.exists {
      case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
      case _ => false
    }))
}
