package lakescan.spark.comet

import lakescan.spark.delta.DeltaProvider
import lakescan.spark.plan.{Decline, Reflect, Switches}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.Alias
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.delta.{DeltaLog, Snapshot}
import org.apache.spark.sql.delta.commands.cdc.CDCReader
import org.apache.spark.sql.execution.LogicalRDD
import org.apache.spark.sql.execution.datasources.LogicalRelation

/**
 * Delta runs a change feed as a query of its own, and passes on the result row by row. With that
 * query in the relation's place, Comet's operators get its batches.
 */
private final class InlineChangeFeed(session: SparkSession) extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = plan.transformUp {
    case feed: LogicalRelation if isChangeFeed(feed) && isFed =>
      // The feed of another Delta release still has its files read by the library.
      try InlineChangeFeed.queryOf(feed)
      catch { case _: LinkageError | _: Decline => feed }
  }

  private def isChangeFeed(feed: LogicalRelation): Boolean =
    feed.relation.getClass.getName.endsWith(".CDCReader$DeltaCDFRelation")

  private def isFed: Boolean =
    CometRules.hasComet(session) &&
      Switches.off(conf).intersect(Set(Switches.Plugin, Switches.of(new DeltaProvider))).isEmpty
}

private object InlineChangeFeed {
  private def queryOf(feed: LogicalRelation): LogicalPlan = {
    val relation = feed.relation.asInstanceOf[CDCReader.DeltaCDFRelation]
    val (log, table) = (Reflect.call[DeltaLog](relation, "deltaLog"), relation.catalogTableOpt)
    val query = CDCReader.changesToBatchDF(
      log,
      relation.startingVersion.get,
      relation.endingVersion.getOrElse(log.update(catalogTableOpt = table).version),
      relation.sqlContext.sparkSession,
      table,
      Some(Reflect.call[Snapshot](relation, "snapshotForBatchSchema"))).queryExecution.optimizedPlan
    val byName = query.output.map(column => column.name -> column).toMap
    val columns = feed.output.map { column =>
      val metadata = Some(column.metadata)
      Alias(byName(column.name), column.name)(column.exprId, column.qualifier, metadata)
    }
    // Delta unites the changes with an empty RDD, which would keep the union from Comet.
    Project(columns, query).transformUp {
      case rows: LogicalRDD if rows.rdd.partitions.isEmpty => LocalRelation(rows.output)
    }
  }
}
