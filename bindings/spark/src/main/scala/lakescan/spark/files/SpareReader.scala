package lakescan.spark.files

import java.nio.ByteBuffer

import org.apache.spark.SparkEnv
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources.PartitionedFile

/**
 * The connector's reader, which few tasks need. Spark serializes a task's objects several times
 * over, and this costs it only a copy of bytes.
 */
private final class SpareReader(
    // On the driver this also keeps the reader's broadcasts from being cleaned up.
    @transient private var reader: PartitionedFile => Iterator[InternalRow])
    extends (PartitionedFile => Iterator[InternalRow])
    with Serializable {
  private def serializer = SparkEnv.get.closureSerializer.newInstance()

  private val bytes = {
    val buffer = serializer.serialize(reader)
    val copy = new Array[Byte](buffer.remaining)
    buffer.get(copy)
    copy
  }

  override def apply(file: PartitionedFile): Iterator[InternalRow] = {
    if (reader == null) {
      reader = serializer.deserialize[PartitionedFile => Iterator[InternalRow]](
        ByteBuffer.wrap(bytes),
        Thread.currentThread.getContextClassLoader)
    }
    reader(file)
  }
}
