package lakescan.spark.files

import java.io.DataOutput

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.io.{Text, WritableUtils}

/** Quick to broadcast, since it omits each entry's origin, which Hadoop gzips one by one. */
private final class LeanConfiguration(original: Configuration) extends Configuration(original) {
  override def write(out: DataOutput): Unit = {
    WritableUtils.writeVInt(out, getProps.size)
    getProps.forEach { (key, value) =>
      Text.writeString(out, key.toString)
      Text.writeString(out, value.toString)
      WritableUtils.writeCompressedStringArray(out, null)
    }
  }
}
