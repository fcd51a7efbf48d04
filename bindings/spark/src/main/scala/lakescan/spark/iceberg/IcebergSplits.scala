package lakescan.spark.iceberg

import java.util.Locale

import scala.collection.JavaConverters._

import lakescan.spark.scan.Field
import org.apache.iceberg.{ContentFile, DeleteFile, FileContent, FileFormat, FileScanTask}
import org.apache.spark.sql.types.IntegerType

/**
 * Turns the tasks of one partition into the splits of one scan, which so loads a delete file once.
 * After `columns`, each batch has a column with the index of its task.
 */
private final class IcebergSplits(
    val columns: Seq[Field],
    deleteKeys: Map[Int, Field],
    where: Option[String])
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

  def apply(tasks: Seq[FileScanTask]): Seq[Map[String, Any]] = {
    val schema = (columns :+ taskIndex).map(_.members) ++ hidden.map(_.members + ("hidden" -> true))
    val uses = tasks.flatMap(_.deletes.asScala).groupBy(_.location)
    tasks.zipWithIndex.map { case (task, index) =>
      val constants = new IcebergConstants(task, columns ++ hidden)
      Map(
        "path" -> task.file.location,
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
      "path" -> file.location,
      "format" -> format(file),
      "sequence" -> file.dataSequenceNumber.longValue)

    val (equality, byPosition) =
      task.deletes.asScala.toList.partition(_.content == FileContent.EQUALITY_DELETES)
    val (vectors, positions) = byPosition.partition(_.format == FileFormat.PUFFIN)
    Map(
      "file" -> task.file.location,
      "sequence" -> task.file.dataSequenceNumber.longValue,
      "vectors" -> vectors.map { file =>
        Map[String, Any](
          "path" -> file.location,
          "offset" -> file.contentOffset,
          "size" -> file.contentSizeInBytes,
          "cardinality" -> file.recordCount)
      },
      "positions" -> positions.map(file => located(file) + ("shared" -> isShared(file.location))),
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
