package lakescan.spark.files

import java.io.Closeable

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.scan._
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.vectorized.{ColumnVectorUtils, ConstantColumnVector}
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.{DataType, StructType}
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}
import org.apache.spark.util.SerializableConfiguration

/**
 * Runs on the executors, and leaves the files that it declines to `sparksReader`. FileScanRDD
 * closes each iterator, also when its task ends early.
 */
private final class FileReader(
    table: FileTable,
    schema: StructType,
    filters: Seq[Filter],
    givesBatches: Boolean,
    sparksReader: PartitionedFile => Iterator[InternalRow],
    modes: RebaseModes,
    hadoop: Broadcast[SerializableConfiguration],
    metrics: ScanMetrics)
    extends (PartitionedFile => Iterator[InternalRow])
    with Serializable {
  private val fields = table.sources.collect { case FromFile(field) => field }
  private val where = new Where(fields)(filters)
  @transient private lazy val toUnsafe = UnsafeProjection.create(schema)

  override def apply(file: PartitionedFile): Iterator[InternalRow] =
    try readNatively(file)
    catch {
      case Decline(reason) =>
        metrics.decline(Seq(file.toPath.toString), reason)
        readBySpark(file)
    }

  private def readNatively(file: PartitionedFile): Iterator[InternalRow] = {
    val split = Map[String, Any](
      "path" -> file.toPath.toString,
      "start" -> file.start,
      "length" -> file.length,
      "schema" -> fields.map(_.members),
      "where" -> Where.forFileOf(file.length, where),
      "rebase" -> false) ++ table.split(file)
    val storage = new HadoopStorage(hadoop.value.value, fields)
    lazy val base = table.baseFile(file).map(new BaseFile(storage, _, table.ignoresCase, modes))
    val scan = new NativeScan(Seq(split), storage, metrics)(table.check(file, base))
    val first = scan.next()
    // A merge that passes the check has no value to rebase.
    val columns = makers(file, base.filterNot(_ => table.merges(file)).map(_.calendar))
    val arrays = Iterator.iterate(first)(_ => scan.next()).takeWhile(_.nonEmpty).map(_.get)
    val batches = arrays.map(array => new ColumnarBatch(columns.map(_(array)), array.length))
    if (givesBatches) closing(batches, scan)
    else closing(batches.flatMap(_.rowIterator.asScala).map(toUnsafe), scan)
  }

  private def readBySpark(file: PartitionedFile): Iterator[InternalRow] = {
    val results: Iterator[AnyRef] = sparksReader(file)
    lazy val toBatch = new RowBatches(schema)
    val converted = results.map {
      case row: InternalRow => if (givesBatches) toBatch(row) else toUnsafe(row)
      case batch => batch
    }
    closing(converted, () => Some(results).collect { case open: Closeable => open.close() })
  }

  private def closing(results: Iterator[AnyRef], source: Closeable): Iterator[InternalRow] =
    new Iterator[AnyRef] with Closeable {
      override def hasNext: Boolean = results.hasNext
      override def next(): AnyRef = results.next()
      override def close(): Unit = source.close()
    }.asInstanceOf[Iterator[InternalRow]] // Spark passes batches off as rows.

  /** Each takes the whole native batch. */
  private def makers(file: PartitionedFile, calendar: Option[Calendar]): Array[NativeVector.Maker] =
    table.sources.zip(schema.map(_.dataType)).map {
      case (FromFile(field), _) =>
        val index = fields.indexOf(field)
        val maker = NativeVector.maker(field, path => calendar.flatMap(_.maker(path)))
        maker.compose[ArrowArray](_.child(index))
      case (FromPartition(index), kind) => constant(file.partitionValues, index, kind) _
      case (FromConstant(value), kind) => constant(InternalRow(value), 0, kind) _
    }.toArray

  private def constant(row: InternalRow, index: Int, kind: DataType)(
      batch: ArrowArray): ColumnVector = {
    val vector = new ConstantColumnVector(batch.length, kind)
    ColumnVectorUtils.populate(vector, row, index)
    vector
  }
}
