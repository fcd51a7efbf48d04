package lakescan.spark.iceberg

import java.util.Locale

import scala.collection.JavaConverters._

import lakescan.spark.release.IcebergRelease.{location, vector}
import lakescan.spark.scan.{Field, Where}
import org.apache.iceberg.{ContentFile, DeleteFile, FileContent, FileScanTask}
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.IntegerType

/**
 * Turns the tasks of one partition into the splits of one scan, which so loads a delete file once.
 * After `columns`, each batch has a column with the index of its task.
 */
private final class IcebergSplits(
    val columns: Seq[Field],
    deleteKeys: Map[Int, Field],
    conditions: Seq[String])
    extends Serializable {
  private def unused(name: String): String =
    Iterator.iterate(name)(_ + "_").find(n => !columns.exists(_.name.equalsIgnoreCase(n))).get

  private val taskIndex = Field(unused("_task"), IntegerType)

  /** Partition values go by name, so a key has its column's name, or else one of its own. */
  private val keys = deleteKeys.map { case (id, key) =>
    id -> columns.find(_.id.contains(id)).getOrElse(key.copy(name = unused(s"_key$id")))
  }

  /** An imported file lacks its partition columns, which a key may need all the same. */
  private val hidden = keys.values.toList.filter(_.children.isEmpty).filterNot(columns.contains)

  /** All that is read from data files. */
  def fields: Seq[Field] = (columns ++ deleteKeys.values).distinct

  def including(filters: Seq[Filter]): IcebergSplits =
    new IcebergSplits(columns, deleteKeys, conditions ++ new Where(columns)(filters))

  def apply(tasks: Seq[FileScanTask]): Seq[Map[String, Any]] = {
    val where = Where.forFileOf(tasks.map(_.length).sum / math.max(tasks.size, 1), conditions)
    val schema = (columns :+ taskIndex).map(_.members) ++ hidden.map(_.members + ("hidden" -> true))
    val uses = tasks.flatMap(_.deletes.asScala).groupBy(location)
    tasks.zipWithIndex.map { case (task, index) =>
      val constants = new IcebergConstants(task, columns ++ hidden)
      Map(
        "path" -> location(task.file),
        "file_format" -> format(task.file),
        "start" -> task.start,
        "length" -> task.length,
        "values" -> (constants.values + (taskIndex.name -> index.toString)),
        "fallbacks" -> constants.fallbacks,
        "position_fallbacks" -> constants.positionFallbacks,
        "payload" -> Some(task).filterNot(_.deletes.isEmpty).map(payload(_, uses(_).size > 1)),
        "table_format" -> "iceberg",
        "schema" -> schema,
        "match" -> "id",
        "where" -> where,
        "rebase" -> false)
    }
  }

  private def format(file: ContentFile[_]): String = file.format.name.toLowerCase(Locale.ROOT)

  private def payload(task: FileScanTask, isShared: String => Boolean): Map[String, Any] = {
    def located(file: DeleteFile) = Map[String, Any](
      "path" -> location(file),
      "format" -> format(file),
      "sequence" -> file.dataSequenceNumber.longValue)

    val (equality, byPosition) =
      task.deletes.asScala.toList.partition(_.content == FileContent.EQUALITY_DELETES)
    val positions = byPosition.filter(vector(_).isEmpty)
    Map(
      "file" -> location(task.file),
      "sequence" -> task.file.dataSequenceNumber.longValue,
      "vectors" -> (for (file <- byPosition; (offset, size) <- vector(file)) yield {
        Map[String, Any](
          "path" -> location(file),
          "offset" -> offset,
          "size" -> size,
          "cardinality" -> file.recordCount)
      }),
      "positions" -> positions.map(file => located(file) + ("shared" -> isShared(location(file)))),
      "equality" -> equality.groupBy(IcebergSplits.keyIds).toList.map { case (ids, files) =>
        Map("keys" -> ids.map(keys(_).members), "files" -> files.map(located))
      })
  }
}

private object IcebergSplits {
  def keyIds(file: DeleteFile): List[Int] =
    if (file.content != FileContent.EQUALITY_DELETES) Nil
    else file.equalityFieldIds.asScala.map(_.intValue).toList.sorted
}
