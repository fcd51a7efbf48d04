package lakescan.spark.delta

import org.apache.hadoop.fs.Path
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.delta.DeltaParquetFileFormat.IS_ROW_DELETED_COLUMN_NAME
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileIndex, PartitionDirectory}
import org.apache.spark.sql.types.StructType

/**
 * Delta chooses a scan's files as it optimizes the query. If the filters then change at all, even
 * in the ids of their columns, it runs a job to choose again. This spares one that can't do better.
 */
private final case class PreparedFiles(index: PreparedDeltaFileIndex) extends FileIndex {
  override def listFiles(
      partitionFilters: Seq[Expression],
      dataFilters: Seq[Expression]): Seq[PartitionDirectory] = {
    val chosen = index.preparedScan
    val names = index.partitionSchema.fieldNames ++ (dataFilters ++ chosen.allFilters)
      .flatMap(_.references.map(_.name))
    def byName(filters: Iterable[Expression]) = ExpressionSet(filters.toSeq.map(_.transform {
      case column: Attribute => column.withExprId(ExprId(names.indexOf(column.name).toLong))
    }))
    val usable = dataFilters.filterNot { filter =>
      filter.references.exists(_.name == IS_ROW_DELETED_COLUMN_NAME) ||
      filter.exists(_.isInstanceOf[PlanExpression[_]])
    }
    val stillHolds = byName(partitionFilters) == byName(chosen.partitionFilters) &&
      byName(chosen.filtersUsedForSkipping).subsetOf(byName(partitionFilters ++ usable)) &&
      byName(usable).subsetOf(byName(chosen.allFilters))
    if (stillHolds) index.listFiles(Nil, chosen.allFilters.toSeq)
    else index.listFiles(partitionFilters, dataFilters)
  }

  override def rootPaths: Seq[Path] = index.rootPaths
  override def inputFiles: Array[String] = index.inputFiles
  override def refresh(): Unit = index.refresh()
  override def sizeInBytes: Long = index.sizeInBytes
  override def partitionSchema: StructType = index.partitionSchema
}

private object PreparedFiles {
  def in(scan: FileSourceScanExec): FileSourceScanExec = scan.relation.location match {
    case index: PreparedDeltaFileIndex =>
      val relation = scan.relation
      scan.copy(relation = relation.copy(location = PreparedFiles(index))(relation.sparkSession))
    case _ => scan
  }
}
