package lakescan.spark.iceberg

import java.io.DataInputStream

import scala.collection.JavaConverters._

import lakescan.spark.plan.{Decline, Reflect}
import lakescan.spark.release.IcebergRelease
import lakescan.spark.scan._
import org.apache.hadoop.conf.Configuration
import org.apache.iceberg.{ContentFile, FileFormat, FileScanTask, ScanTaskGroup}
import org.apache.iceberg.hadoop.HadoopInputFile
import org.apache.iceberg.io.{FileIO, InputFile, RangeReadable}
import org.apache.iceberg.spark.source.metrics.TaskNumSplits
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.connector.metric.CustomTaskMetric
import org.apache.spark.sql.connector.read.{InputPartition, PartitionReader, PartitionReaderFactory}
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.types.{IntegerType, StructType}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Iceberg's SparkInputPartition, which is private to its package. */
private final class IcebergPartition(partition: InputPartition) {
  val tasks: IndexedSeq[FileScanTask] =
    Reflect.call[ScanTaskGroup[FileScanTask]](partition, "taskGroup").tasks.asScala.toVector

  def io: FileIO = IcebergRelease.io(partition)
}

private[iceberg] object IcebergPartition {

  /** Declines on the driver what would fail on an executor. */
  def check(partition: InputPartition): Unit =
    Reflect.method(partition.getClass, IcebergRelease.WayToIO)
}

private final case class IcebergReaders(
    splits: IcebergSplits,
    original: PartitionReaderFactory,
    schema: StructType,
    metrics: ScanMetrics)
    extends PartitionReaderFactory {
  override def supportColumnarReads(partition: InputPartition): Boolean = true

  override def createReader(partition: InputPartition): PartitionReader[InternalRow] =
    throw new UnsupportedOperationException("lakescan gives batches only")

  override def createColumnarReader(partition: InputPartition): PartitionReader[ColumnarBatch] =
    new PartitionReader[ColumnarBatch] {
      private val ours = new IcebergPartition(partition)
      private var reader: PartitionReader[ColumnarBatch] = new IcebergReader(ours, splits, metrics)

      override def next(): Boolean =
        try reader.next()
        catch {
          case Decline(reason) =>
            metrics.decline(ours.tasks.map(_.file).map(IcebergRelease.location).distinct, reason)
            reader = originalReader(partition)
            reader.next()
        }

      override def get: ColumnarBatch = reader.get
      override def currentMetricsValues: Array[CustomTaskMetric] = reader.currentMetricsValues
      override def close(): Unit = reader.close()
    }

  private def originalReader(partition: InputPartition): PartitionReader[ColumnarBatch] =
    if (original.supportColumnarReads(partition)) original.createColumnarReader(partition)
    else new PartitionReader[ColumnarBatch] {
      private val rows = original.createReader(partition)
      private val toBatch = new RowBatches(schema)

      override def next(): Boolean = rows.next()
      override def get: ColumnarBatch = toBatch(rows.get)
      override def currentMetricsValues: Array[CustomTaskMetric] = rows.currentMetricsValues
      override def close(): Unit = rows.close()
    }
}

private final class IcebergReader(
    partition: IcebergPartition,
    splits: IcebergSplits,
    metrics: ScanMetrics)
    extends PartitionReader[ColumnarBatch] {
  private val tasks = partition.tasks
  private val storage = new IcebergStorage(partition.io, tasks, splits.columns)
  private val scan = new NativeScan(splits(tasks), storage, metrics)(checkFiles())
  private val makers = splits.columns.map(NativeVector.maker(_)).toArray
  private var batch: ColumnarBatch = _

  private def checkFiles(): Unit =
    tasks.map(task => (IcebergRelease.location(task.file), task.file.format)).distinct.foreach {
      case (location, FileFormat.ORC) => OrcFooter.check(storage, location)
      case (location, FileFormat.AVRO) => AvroHeader.check(storage.file(location), splits.fields)
      case (location, _) =>
        ParquetFooter.read(storage, location, ignoresCase = false).check(splits.fields)
    }

  override def next(): Boolean = scan.next().exists { array =>
    val task = tasks(new NativeVector(IntegerType, array.child(makers.length), null).getInt(0))
    Internals.setInputFile(IcebergRelease.location(task.file), task.start, task.length)
    val vectors = Array.tabulate(makers.length)(index => makers(index)(array.child(index)))
    batch = new ColumnarBatch(vectors, array.length)
    true
  }

  override def get: ColumnarBatch = batch

  override def currentMetricsValues: Array[CustomTaskMetric] =
    Array(new TaskNumSplits(tasks.size.toLong))

  override def close(): Unit = {
    Internals.unsetInputFile()
    scan.close()
  }
}

private final class IcebergStorage(io: FileIO, tasks: Seq[FileScanTask], columns: Seq[Field])
    extends Storage(columns) {
  private def sized(file: ContentFile[_]) = IcebergRelease.location(file) -> file.fileSizeInBytes
  private val sizes =
    (tasks.map(task => sized(task.file)) ++ tasks.flatMap(_.deletes.asScala).map(sized)).toMap

  def file(location: String): InputFile = io.newInputFile(location, sizes(location))

  override protected def open(location: String): Input = new Input {
    private val opened = file(location)
    override val size: Long = opened.getLength
    private val stream = opened.newStream()

    override def read(offset: Long, into: Array[Byte], length: Int): Unit = stream match {
      case ranges: RangeReadable => ranges.readFully(offset, into, 0, length)
      case _ =>
        stream.seek(offset)
        new DataInputStream(stream).readFully(into, 0, length)
    }

    override def close(): Unit = stream.close()
  }

  override def parquetSettings: Option[Configuration] =
    tasks.headOption.map(task => file(IcebergRelease.location(task.file)))
      .collect { case first: HadoopInputFile => first.getConf }
}
