package org.apache.spark.sql.execution.lakescan

import org.apache.spark.sql.connector.catalog.Table
import org.apache.spark.sql.connector.write.RowLevelOperationTable
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/** Spark's DELETE, UPDATE and MERGE on V2 tables, which it shows only to its own packages. */
object RowLevel {

  /**
   * Such a command wraps its target. But the subquery that finds the files to rewrite scans the
   * bare table, and is planned on its own, so only the running command tells it from a query.
   */
  def isTarget(table: Table): Boolean =
    table.isInstanceOf[RowLevelOperationTable] || runningTargets.exists(_ eq table)

  private def runningTargets: Seq[Table] =
    Internals.runningPlans
      .flatMap(_.collect { case relation: DataSourceV2Relation => relation.table })
      .collect { case target: RowLevelOperationTable => target.table }
}
