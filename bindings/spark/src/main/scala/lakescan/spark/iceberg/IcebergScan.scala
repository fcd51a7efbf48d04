package lakescan.spark.iceberg

import scala.collection.JavaConverters._

import lakescan.spark.plan.{Decline, Reflect}
import lakescan.spark.release.ColumnarScan
import lakescan.spark.scan.{FilteredLate, ScanMetrics, Variants, Where}
import org.apache.iceberg.{BaseMetadataTable, FileFormat, Schema, Table}
import org.apache.spark.sql.connector.expressions.NamedReference
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.metric.{CustomMetric, CustomTaskMetric}
import org.apache.spark.sql.connector.read._
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.lakescan.RowLevel
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType

/** Iceberg's scan and tasks with our reader. Exchanges are reused only if batches are equal. */
private final case class IcebergScan(original: SupportsRuntimeV2Filtering, where: Seq[String])(
    planned: Array[InputPartition],
    readers: () => IcebergReaders)
    extends SupportsRuntimeV2Filtering
    with FilteredLate
    with ColumnarScan {
  @volatile private var narrowed = false

  override def readSchema: StructType = original.readSchema
  override def description: String = original.description
  override def supportedCustomMetrics: Array[CustomMetric] = original.supportedCustomMetrics
  override def reportDriverMetrics: Array[CustomTaskMetric] = original.reportDriverMetrics
  override def filterAttributes: Array[NamedReference] = original.filterAttributes

  override def filter(predicates: Array[Predicate]): Unit = {
    original.filter(predicates)
    narrowed = true
  }

  override def including(filters: () => Seq[Filter]): Scan =
    copy()(planned, () => readers().copy(splits = readers().splits.including(filters())))

  override def toBatch: Batch =
    IcebergBatch(original.toBatch, where)(if (narrowed) None else Some(planned), readers)
}

private final case class IcebergBatch(original: Batch, where: Seq[String])(
    planned: Option[Array[InputPartition]],
    readers: () => PartitionReaderFactory)
    extends Batch {
  // Planning again would broadcast the table again.
  override def planInputPartitions: Array[InputPartition] =
    planned.getOrElse(original.planInputPartitions)

  override def createReaderFactory: PartitionReaderFactory = readers()
}

private object IcebergScan {
  def apply(exec: BatchScanExec, filters: Seq[Filter], metrics: ScanMetrics): Scan = {
    val scan = exec.scan
    scan.getClass.getSimpleName match {
      case "SparkBatchQueryScan" | "SparkIncrementalAppendScan" =>
      case "SparkCopyOnWriteScan" | "SparkStagedScan" => throw Decline("DML or maintenance")
      case "SparkChangelogScan" => throw Decline("a changelog")
      case other => throw Decline(s"the scan $other")
    }
    Decline.when(RowLevel.isTarget(exec.table), "DML or maintenance")
    val table = Reflect.call[Table](scan, "table")
    Decline.when(table.isInstanceOf[BaseMetadataTable], "a metadata table")
    val projection = Reflect.call[Schema](scan, "projection", "expectedSchema")

    val planned = exec.inputPartitions.toArray
    planned.headOption.foreach(IcebergPartition.check)
    val tasks = planned.toList.flatMap(new IcebergPartition(_).tasks)
    tasks.foreach { task =>
      Decline.when(
        task.file.keyMetadata != null || task.deletes.asScala.exists(_.keyMetadata != null),
        "encryption")
    }
    val formats = tasks.map(_.file.format).toSet
    projection.columns.asScala.foreach(IcebergConstants.check(_, formats))

    val fields = new IcebergFields(table)
    val columns = projection.columns.asScala.map(fields.convert).toList
    Variants.checkBatches(columns)
    // Iceberg cannot write them from Spark, so nothing shows how it would read them.
    Decline.when(
      formats(FileFormat.ORC) && (columns ++ columns.flatMap(_.descendants)).exists(_.isVariant),
      "variants in ORC files")
    val keyIds = tasks.iterator.flatMap(_.deletes.asScala).flatMap(IcebergSplits.keyIds).toSet
    val keys = keyIds.map(id => id -> fields.key(id)).toMap
    val where = new Where(columns)(filters)
    val splits = new IcebergSplits(columns, keys, where)
    // A file may lack such a field, and a split has values only for whole columns.
    val identities = tasks.map(_.spec).distinct.flatMap(_.identitySourceIds.asScala.map(_.intValue))
    splits.fields.flatMap(_.descendants).find(_.id.exists(identities.contains))
      .foreach(field => throw Decline(s"the nested field ${field.name} is a partition value"))
    val readers = IcebergReaders(splits, exec.readerFactory, scan.readSchema, metrics)
    IcebergScan(scan.asInstanceOf[SupportsRuntimeV2Filtering], where)(planned, () => readers)
  }
}
