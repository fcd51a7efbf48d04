package lakescan.spark.files

import java.io.DataOutput
import java.lang.ref.WeakReference
import java.util.Properties

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.io.{Text, WritableUtils}
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.util.SerializableConfiguration

/** Quick to broadcast, since it omits each entry's origin, which Hadoop gzips one by one. */
private final class LeanConfiguration(original: Configuration) extends Configuration(original) {
  private def entries: Properties = getProps

  override def write(out: DataOutput): Unit = {
    WritableUtils.writeVInt(out, getProps.size)
    getProps.forEach { (key, value) =>
      Text.writeString(out, key.toString)
      Text.writeString(out, value.toString)
      WritableUtils.writeCompressedStringArray(out, null)
    }
  }
}

private object LeanConfiguration {
  private final case class Sent(
      context: WeakReference[SparkContext],
      entries: Properties,
      broadcast: Broadcast[SerializableConfiguration])

  @volatile private var last = Option.empty[Sent]

  /** Most scans have the settings of the one before, and can share its broadcast. */
  def shared(context: SparkContext, conf: Configuration): Broadcast[SerializableConfiguration] = {
    val lean = new LeanConfiguration(conf)
    val sent = last.filter(it => (it.context.get eq context) && it.entries == lean.entries)
      .getOrElse {
        val broadcast = context.broadcast(new SerializableConfiguration(lean))
        Sent(new WeakReference(context), lean.entries, broadcast)
      }
    last = Some(sent)
    sent.broadcast
  }
}
