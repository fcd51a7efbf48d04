package lakescan.spark.delta

import lakescan.spark.files._
import lakescan.spark.plan.Decline
import lakescan.spark.release.{DeltaRelease, SparkRelease}
import lakescan.spark.scan.{Literals, Variants}
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.delta.{DeltaParquetFileFormat, IdMapping, RowIndexFilterType}
import org.apache.spark.sql.delta.DeltaParquetFileFormat._
import org.apache.spark.sql.delta.files.TahoeLogFileIndex
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils

/**
 * Delta plans a deletion vector as a column that marks deleted rows, and a filter on it. We drop
 * those rows ourselves and mark none. `vectorsUnder` is the table, if the plan has that column.
 */
private final class DeltaTable(
    override val sources: Seq[Source],
    override val ignoresCase: Boolean,
    shared: Map[String, Any],
    release: DeltaRelease,
    vectorsUnder: Option[String])
    extends FileTable {

  override def merges(file: PartitionedFile): Boolean = false

  override def split(file: PartitionedFile): Map[String, Any] = {
    val payload = for (table <- vectorsUnder; (vector, filter) <- release.vector(file))
      yield {
        val member = filter match {
          case RowIndexFilterType.IF_CONTAINED => "deletionVector"
          case RowIndexFilterType.IF_NOT_CONTAINED => "only"
          case other => throw new IllegalStateException(s"$file has the unknown row filter $other")
        }
        Map[String, Any](
          "table" -> table,
          member -> Map[String, Any](
            "storageType" -> vector.storageType,
            "pathOrInlineDv" -> vector.pathOrInlineDv,
            "offset" -> vector.offset,
            "sizeInBytes" -> vector.sizeInBytes,
            "cardinality" -> vector.cardinality))
      }
    shared + ("payload" -> payload)
  }
}

private object DeltaTable {

  /** Each is read here, or concerns only the log. */
  private val KnownFeatures = Set(
    "catalogManaged", "catalogOwned", "columnMapping", "deletionVectors", "timestampNtz",
    "typeWidening", "v2Checkpoint", "vacuumProtocolCheck", "variantShredding", "variantType")

  def apply(scan: FileSourceScanExec): FileTable = {
    val format = scan.relation.fileFormat.asInstanceOf[DeltaParquetFileFormat]
    val release = new DeltaRelease(format)
    scan.relation.location match {
      case _: PreparedDeltaFileIndex | _: TahoeLogFileIndex =>
      case index => Decline.when(!release.readsChanges(index), "DML or maintenance")
    }
    format.protocol.readerFeatureNames.foreach { name =>
      Decline.when(!KnownFeatures(name.stripSuffix("-preview")), s"the table feature $name")
    }

    val required = scan.requiredSchema
    val byId = format.columnMappingMode == IdMapping
    val physical = release.physical(required)
    val defaults = ResolveDefaultColumns.getExistenceDefaultValues(physical)
    val columns = required.zip(physical).zip(defaults).map {
      case ((column, _), _) if column.name == IS_ROW_DELETED_COLUMN_NAME => FromConstant(0.toByte)
      case ((column, stored), default) =>
        // The library refuses a file that needs a default of nested type, which leaves it to Spark.
        val text = Option(Literals.format(default, column.dataType))
        FromFile(FileTable.anyField(column, stored, byId).copy(default = text))
    }
    val conf = scan.relation.sparkSession.sessionState.conf
    if (!ParquetUtils.isBatchReadSupportedForSchema(conf, scan.schema)) {
      // That reader goes by a column's position, and alone heeds the defaults of nested fields.
      required.flatMap(FileTable.withDefault)
        .foreach(name => throw Decline(s"$name has a default, and Spark would read rows"))
      Variants.checkBatches(columns.collect { case FromFile(field) => field })
    }
    val positions = required.fieldNames.toSeq
      .filter(Set(SparkRelease.RowIndexColumn, ROW_INDEX_COLUMN_NAME))
    val marksDeleted = required.fieldNames.contains(IS_ROW_DELETED_COLUMN_NAME)
    Decline.when(marksDeleted && format.tablePath.isEmpty, "the query asks for deleted rows")
    new DeltaTable(
      columns ++ scan.relation.partitionSchema.indices.map(FromPartition),
      !conf.caseSensitiveAnalysis,
      Map(
        "table_format" -> "delta",
        "match" -> (if (byId) "id" else "name"),
        "position_fallbacks" -> positions.map(_ -> "0").toMap),
      release,
      format.tablePath.filter(_ => marksDeleted))
  }
}
