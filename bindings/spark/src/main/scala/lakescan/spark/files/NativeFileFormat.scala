package lakescan.spark.files

import lakescan.spark.release.MetadataOfOriginal
import lakescan.spark.scan.ScanMetrics
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.hadoop.mapreduce.Job
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources.{FileFormat, OutputWriterFactory, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions
import org.apache.spark.sql.sources.{DataSourceRegister, Filter}
import org.apache.spark.sql.types.StructType

/**
 * The connector's format with our reader. It must not extend ParquetFileFormat, which equals all
 * its subclasses: Spark would see no change in the plan, and keep the old one.
 */
private[spark] final class NativeFileFormat(
    val original: FileFormat,
    table: FileTable,
    metrics: ScanMetrics,
    @transient private val feed: Option[() => Seq[Filter]] = None)
    extends MetadataOfOriginal
    with DataSourceRegister
    with Serializable {

  /** Gives batches even where Spark would ask for rows, and may drop rows that fail `filters`. */
  def feeding(filters: () => Seq[Filter]): NativeFileFormat =
    new NativeFileFormat(original, table, metrics, Some(filters))

  /** Under this name Spark also pushes filters on nested fields. */
  override def shortName(): String = "parquet"
  override def toString: String = "lakescan"
  override def hashCode: Int = original.hashCode

  override def equals(other: Any): Boolean = other match {
    case format: NativeFileFormat => format.original == original
    case _ => false
  }

  override def supportBatch(session: SparkSession, schema: StructType): Boolean = true

  override def isSplitable(
      session: SparkSession,
      options: Map[String, String],
      path: Path): Boolean = original.isSplitable(session, options, path)

  override def inferSchema(
      session: SparkSession,
      options: Map[String, String],
      files: Seq[FileStatus]): Option[StructType] = original.inferSchema(session, options, files)

  override def prepareWrite(
      session: SparkSession,
      job: Job,
      options: Map[String, String],
      schema: StructType): OutputWriterFactory =
    original.prepareWrite(session, job, options, schema)

  override def buildReaderWithPartitionValues(
      session: SparkSession,
      dataSchema: StructType,
      partitionSchema: StructType,
      requiredSchema: StructType,
      filters: Seq[Filter],
      options: Map[String, String],
      hadoopConf: Configuration): PartitionedFile => Iterator[InternalRow] = {
    val parquet = new ParquetOptions(options, session.sessionState.conf)
    val schema = StructType(requiredSchema ++ partitionSchema)
    val givesBatches =
      feed.nonEmpty || options.get(FileFormat.OPTION_RETURNING_BATCH).contains("true")
    val sparkGivesBatches = givesBatches && original.supportBatch(session, schema)
    val sparksReader = original.buildReaderWithPartitionValues(
      session,
      dataSchema,
      partitionSchema,
      requiredSchema,
      filters,
      options + (FileFormat.OPTION_RETURNING_BATCH -> sparkGivesBatches.toString),
      new LeanConfiguration(hadoopConf))
    new FileReader(
      table,
      schema,
      filters ++ feed.toList.flatMap(_()),
      givesBatches,
      new SpareReader(sparksReader),
      RebaseModes(parquet.datetimeRebaseModeInRead, parquet.int96RebaseModeInRead),
      LeanConfiguration.shared(session.sparkContext, hadoopConf),
      metrics)
  }
}
