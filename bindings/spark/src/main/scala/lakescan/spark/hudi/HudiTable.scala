package lakescan.spark.hudi

import scala.collection.JavaConverters._

import lakescan.spark.files._
import lakescan.spark.plan.{Decline, Reflect}
import lakescan.spark.release.SparkRelease
import lakescan.spark.scan.Field
import org.apache.hudi.{HoodieFileIndex, HoodiePartitionFileSliceMapping, HoodieTableSchema}
import org.apache.hudi.cdc.HoodieCDCFileIndex
import org.apache.hudi.common.config.RecordMergeMode
import org.apache.hudi.common.fs.FSUtils
import org.apache.hudi.common.model.{FileSlice, HoodieFileFormat, HoodieLogFile}
import org.apache.hudi.common.table.{HoodieTableConfig, HoodieTableMetaClient, HoodieTableVersion}
import org.apache.hudi.storage.StoragePath
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructField

/**
 * `merge` starts the payload of each slice with logs, and `admit` is that member of all payloads.
 * With `rebasesLogs`, Hudi does not take the ancient values in Avro as they are.
 */
private final class HudiTable(
    override val sources: Seq[Source],
    columns: HudiColumns,
    merge: Map[String, Any],
    admit: Option[Map[String, Any]],
    rebasesLogs: Boolean)
    extends FileTable {

  /** Hudi hides a slice with logs in the partition values. Any other file is a lone base file. */
  private def sliceOf(file: PartitionedFile): Option[FileSlice] = file.partitionValues match {
    case slices: HoodiePartitionFileSliceMapping =>
      slices.getSlice(FSUtils.getFileIdFromFilePath(new StoragePath(file.pathUri)))
    case _ => None
  }

  private def baseOf(slice: FileSlice): Option[String] =
    if (slice.getBaseFile.isPresent) Some(slice.getBaseFile.get.getPath) else None

  override def split(file: PartitionedFile): Map[String, Any] = {
    val slice = sliceOf(file)
    val needs = admit.map("admit" -> _).toList ++ columns.repair(slice.nonEmpty).map("schema" -> _)
    val payload = Map[String, Any]("as_spark" -> true) ++ needs
    val whole = slice.map { slice =>
      val logs = slice.getLogFiles.sorted(HoodieLogFile.getLogFileComparator).iterator.asScala
        .filterNot(_.isCDC).map(_.getPath.toString).toList
      // The planned length is an estimate, and the planned path may be any of the logs.
      Map[String, Any](
        "path" -> baseOf(slice).orElse(logs.headOption).getOrElse(file.toPath.toString),
        "length" -> None,
        "payload" -> (payload ++ merge + ("logs" -> logs)))
    }
    Map[String, Any](
      "table_format" -> "hudi",
      // Hudi promotes numbers to strings, but not to binaries.
      "schema" -> columns.all.map(_.membersWith("string")),
      "columns" -> columns.output.map(field => Field.quoted(field.name)).mkString(","),
      "payload" -> (if (needs.isEmpty) None else payload)
    ) ++ whole.getOrElse(Map.empty)
  }

  override def check(file: PartitionedFile, base: Option[BaseFile]): Unit = {
    base.map(_.footer).foreach(footer => footer.check(columns.beforeRepair(footer)))
    if (merges(file)) {
      base.foreach(_.checkMerge(columns.all, columns.hasMillis))
      Decline.when(
        rebasesLogs && columns.all.exists(BaseFile.holdsTimes),
        "Avro's rebase mode is not CORRECTED")
    }
  }

  override def baseFile(file: PartitionedFile): Option[String] =
    sliceOf(file).fold(super.baseFile(file))(baseOf)

  override def merges(file: PartitionedFile): Boolean = sliceOf(file).nonEmpty

  /** Hudi's readers differ in this. */
  override def ignoresCase: Boolean = false
}

private object HudiTable {
  private val MergeType = "hoodie.datasource.merge.type"
  private val AvroRebaseMode = "spark.sql.avro.datetimeRebaseModeInRead"

  def apply(scan: FileSourceScanExec): FileTable = {
    val relation = scan.relation
    def fact[T](name: String): T = Reflect.field[T](relation.fileFormat, name)

    Decline.when(isInsideCommand, "DML or maintenance")
    Decline.when(relation.location.isInstanceOf[HoodieCDCFileIndex], "a change feed")
    Decline.when(fact[Boolean]("isBootstrap"), "a bootstrapped table")
    val client = relation.location.asInstanceOf[HoodieFileIndex].metaClient
    val config = client.getTableConfig
    Decline.when(
      config.isMultipleBaseFileFormatsEnabled ||
        config.getBaseFileFormat != HoodieFileFormat.PARQUET,
      "base files other than Parquet")
    val schema = fact[HoodieTableSchema]("tableSchema")
    Decline.when(schema.internalSchema.exists(!_.isEmptySchema), "schema-on-read")
    scan.requiredSchema.foreach { column =>
      Decline.when(column.name == SparkRelease.RowIndexColumn, "row_index")
      Decline.when(column.metadata.contains("hudi_type"), s"${column.name} is a vector or a blob")
    }
    val merges = fact[Boolean]("isMOR")
    if (merges) checkMerge(config)

    val stored = fact[collection.Seq[String]]("mandatoryFields")
    def field(column: StructField) = FileTable.field(column, column)
    val sources = scan.requiredSchema.map(column => FromFile(field(column))) ++
      relation.partitionSchema.zipWithIndex.map {
        case (column, _) if stored.contains(column.name) => FromFile(field(column))
        case (_, index) => FromPartition(index)
      }
    val read = sources.collect { case FromFile(column) => column }
    val ordering = schema.structTypeSchema.filter { column =>
      merges && config.getOrderingFields.contains(column.name) &&
      !read.exists(_.name == column.name)
    }.map(field)
    val hasMillis =
      Reflect.call[Boolean](relation.fileFormat, "hasTimestampMillisFieldInTableSchema")
    val properties = config.getProps.asScala.toMap - HoodieTableConfig.CREATE_SCHEMA.key
    val mergeType = relation.options.get(MergeType).orElse(properties.get(MergeType))
    val merge = Map[String, Any](
      "properties" -> properties,
      "skip_merge" -> mergeType.exists(_.equalsIgnoreCase("skip_merge")),
      "latest" -> fact[String]("queryTimestamp"))
    val conf = relation.sparkSession.sessionState.conf
    new HudiTable(
      sources,
      new HudiColumns(read, ordering, schema.schema, hasMillis),
      if (merges) merge ++ completeInstants(client) else Map.empty,
      Increment.admission(fact[collection.Seq[Filter]]("requiredFilters").toList, conf),
      // Hudi has a default of its own.
      !conf.getConfString(AvroRebaseMode, "CORRECTED").equalsIgnoreCase("CORRECTED"))
  }

  /** Hudi's commands read their target as any query does, so only the caller tells them apart. */
  private def isInsideCommand: Boolean = Internals.runningPlans
    .exists(_.getClass.getSimpleName.matches("(Delete|Update|MergeInto)HoodieTable.*"))

  private def checkMerge(config: HoodieTableConfig): Unit = {
    val mode =
      if (config.getTableVersion.greaterThanOrEquals(HoodieTableVersion.EIGHT)) {
        config.getRecordMergeMode
      } else {
        HoodieTableConfig.inferMergingConfigsForPreV9Table(
          config.getRecordMergeMode,
          config.getPayloadClass,
          config.getRecordMergeStrategyId,
          config.getOrderingFieldsStr.orElse(null),
          config.getTableVersion).getLeft
      }
    Decline.when(mode == RecordMergeMode.CUSTOM, "a custom merger")
    Decline.when(config.getPartialUpdateMode.isPresent, "a partial update mode")
  }

  /** From table version 8 a slice lists only the logs of complete instants. */
  private def completeInstants(client: HoodieTableMetaClient): Map[String, Any] =
    if (client.getTableConfig.getTableVersion.greaterThanOrEquals(HoodieTableVersion.EIGHT)) {
      Map.empty
    } else {
      val timeline = client.getCommitsTimeline
      val complete = timeline.filterCompletedInstants
      val first = complete.getFirstNonSavepointCommit
      Map(
        "instants" -> complete.getInstants.asScala.map(_.requestedTime).toList,
        "archived_before" -> (if (first.isPresent) first.get.requestedTime else null),
        "excluded" -> timeline.filterInflights.getInstants.asScala.map(_.requestedTime).toList)
    }
}
