package lakescan.spark.files

import lakescan.spark.scan.{Field, Input, Storage}
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path

private[files] final class HadoopStorage(conf: Configuration, columns: Seq[Field])
    extends Storage(columns) {
  override def parquetSettings: Option[Configuration] = Some(conf)

  override protected def open(location: String): Input = new Input {
    private val path = new Path(location)
    private val system = path.getFileSystem(conf)
    override val size: Long = system.getFileStatus(path).getLen
    private val stream = system.open(path)

    // A positioned read would make some file systems open the file anew.
    override def read(offset: Long, into: Array[Byte], length: Int): Unit = {
      stream.seek(offset)
      stream.readFully(into, 0, length)
    }

    override def close(): Unit = stream.close()
  }
}
