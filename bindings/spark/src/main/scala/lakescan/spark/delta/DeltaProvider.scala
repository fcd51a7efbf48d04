package lakescan.spark.delta

import lakescan.spark.files.FileTable
import lakescan.spark.plan.{Decline, Provider}
import lakescan.spark.scan.ScanMetrics
import org.apache.spark.sql.execution.{FileSourceScanExec, RowDataSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase
import org.apache.spark.sql.sources.Filter

class DeltaProvider extends Provider {
  override def name: String = "delta"

  override def detects(scan: SparkPlan): Boolean = scan match {
    case files: FileSourceScanExec =>
      files.relation.fileFormat.getClass.getName ==
        "org.apache.spark.sql.delta.DeltaParquetFileFormat"
    case rows: RowDataSourceScanExec => rows.relation.getClass.getName.endsWith("DeltaCDFRelation")
    case other: DataSourceV2ScanExecBase => other.scan.getClass.getName.startsWith("io.delta.")
    case _ => false
  }

  override def claim(scan: SparkPlan, filters: Seq[Filter], metrics: ScanMetrics): SparkPlan =
    scan match {
      case files: FileSourceScanExec =>
        FileTable.claim(PreparedFiles.in(files), DeltaTable(files), metrics)
      // A change feed's file scans are in a query of its own, and were decided there.
      case _: RowDataSourceScanExec => throw Decline("this change feed scans no files")
      case _ => throw Decline("the V2 connector")
    }
}
