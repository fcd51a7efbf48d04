package lakescan.spark.iceberg

import java.nio.ByteBuffer

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.scan.Storage
import org.apache.orc.OrcProto.CalendarKind
import org.apache.orc.impl.ReaderImpl

private[iceberg] object OrcFooter {
  private val TailLength = 256 << 10

  /** Declines a file that Iceberg did not write, if its reader might give other values. */
  def check(storage: Storage, location: String): Unit = {
    val bytes = ByteBuffer.wrap(storage.tail(location, TailLength))
    val tail = Decline.onFailure("its footer does not parse")(ReaderImpl.extractFileTail(bytes))
    // Iceberg maps their names with regard to case, and the library without.
    val keys = tail.getTypes.asScala.drop(1).map(_.getAttributesList.asScala.map(_.getKey))
    Decline.when(!keys.forall(_.contains("iceberg.id")), "it has columns without field ids")
    // Iceberg moves the ancient values of such a file into the hybrid calendar.
    Decline.when(
      tail.getFooter.getCalendar == CalendarKind.PROLEPTIC_GREGORIAN,
      "it names the proleptic calendar")
  }
}
