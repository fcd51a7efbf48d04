package lakescan.spark.hudi

import scala.collection.JavaConverters._

import lakescan.spark.files._
import lakescan.spark.plan.{Decline, Reflect}
import lakescan.spark.release.SparkRelease
import lakescan.spark.scan.Field
import org.apache.hudi.{HoodieFileIndex, HoodiePartitionFileSliceMapping, HoodieTableSchema}
import org.apache.hudi.common.config.RecordMergeMode
import org.apache.hudi.common.fs.FSUtils
import org.apache.hudi.common.model.{FileSlice, HoodieFileFormat, HoodieLogFile}
import org.apache.hudi.common.table.{HoodieTableConfig, HoodieTableMetaClient, HoodieTableVersion}
import org.apache.hudi.storage.StoragePath
import org.apache.spark.sql.execution.{FileSourceScanExec, SQLExecution}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.types.{StructField, TimestampNTZType}

/** `ordering` has the ordering columns that are not read anyway; `merge` starts each payload. */
private final class HudiTable(
    override val sources: Seq[Source],
    ordering: Seq[Field],
    merge: Map[String, Any])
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
    val fields = sources.collect { case FromFile(field) => field }
    val whole = sliceOf(file).map { slice =>
      val logs = slice.getLogFiles.sorted(HoodieLogFile.getLogFileComparator).iterator.asScala
        .filterNot(_.isCDC).map(_.getPath.toString).toList
      // The planned length is an estimate, and the planned path may be any of the logs.
      Map[String, Any](
        "path" -> baseOf(slice).orElse(logs.headOption).getOrElse(file.toPath.toString),
        "length" -> None,
        "payload" -> (merge + ("logs" -> logs)))
    }
    Map[String, Any](
      "table_format" -> "hudi",
      // Hudi promotes numbers to strings, but not to binaries.
      "schema" -> (fields ++ ordering).map(_.membersWith("string")),
      "columns" -> fields.map(field => Field.quoted(field.name)).mkString(",")
    ) ++ whole.getOrElse(Map.empty)
  }

  override def check(file: PartitionedFile, base: Option[BaseFile]): Unit = {
    val fields = sources.collect { case FromFile(field) => field }
    super.check(file, base)
    if (merges(file)) base.foreach(_.checkMerge(fields ++ ordering, hasMillis = false))
  }

  override def baseFile(file: PartitionedFile): Option[String] =
    sliceOf(file).fold(super.baseFile(file))(baseOf)

  override def merges(file: PartitionedFile): Boolean = sliceOf(file).nonEmpty

  /** Hudi's readers differ in this. */
  override def ignoresCase: Boolean = false
}

private object HudiTable {
  def apply(scan: FileSourceScanExec): FileTable = {
    val relation = scan.relation
    def fact[T](name: String): T = Reflect.field[T](relation.fileFormat, name)

    Decline.when(isInsideCommand(scan), "DML or maintenance")
    Decline.when(fact[Boolean]("isIncremental"), "an incremental read or a change feed")
    Decline.when(fact[Boolean]("isBootstrap"), "a bootstrapped table")
    val client = relation.location.asInstanceOf[HoodieFileIndex].metaClient
    val config = client.getTableConfig
    Decline.when(
      config.isMultipleBaseFileFormatsEnabled ||
        config.getBaseFileFormat != HoodieFileFormat.PARQUET,
      "base files other than Parquet")
    val schema = fact[HoodieTableSchema]("tableSchema")
    Decline.when(schema.internalSchema.exists(!_.isEmptySchema), "schema-on-read")
    // Some writers labelled milliseconds as microseconds, which Hudi repairs as it reads.
    Decline.when(
      Reflect.call[Boolean](relation.fileFormat, "hasTimestampMillisFieldInTableSchema"),
      "timestamps in milliseconds")
    scan.requiredSchema.foreach { column =>
      Decline.when(column.name == SparkRelease.RowIndexColumn, "row_index")
      Decline.when(column.metadata.contains("hudi_type"), s"${column.name} is a vector or a blob")
    }
    val merges = fact[Boolean]("isMOR")
    if (merges) checkMerge(config, relation.options)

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
    // Older logs hold these as plain longs.
    val hasLocalTimes = (read ++ ordering).exists(_.holds(TimestampNTZType))
    val merge = Map[String, Any](
      "properties" -> (config.getProps.asScala.toMap - HoodieTableConfig.CREATE_SCHEMA.key),
      "schema" -> (if (hasLocalTimes) schema.schema.toString else null),
      "latest" -> fact[String]("queryTimestamp"))
    val shared = if (merges) merge ++ completeInstants(client) else Map.empty[String, Any]
    new HudiTable(sources, ordering, shared)
  }

  /** Hudi's commands read their target as any query does, so only the caller tells them apart. */
  private def isInsideCommand(scan: FileSourceScanExec): Boolean =
    Seq(SQLExecution.EXECUTION_ID_KEY, SQLExecution.EXECUTION_ROOT_ID_KEY)
      .flatMap(key => Option(scan.relation.sparkSession.sparkContext.getLocalProperty(key)))
      .flatMap(id => Option(SQLExecution.getQueryExecution(id.toLong)))
      .exists(_.analyzed.getClass.getSimpleName.matches("(Delete|Update|MergeInto)HoodieTable.*"))

  private def checkMerge(config: HoodieTableConfig, options: Map[String, String]): Unit = {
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
    Decline.when(
      options.get("hoodie.datasource.merge.type").exists(_.equalsIgnoreCase("skip_merge")),
      "skip_merge")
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
