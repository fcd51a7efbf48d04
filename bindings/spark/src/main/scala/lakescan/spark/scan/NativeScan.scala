package lakescan.spark.scan

import java.io.Closeable
import java.util.concurrent.atomic.AtomicInteger

import com.fasterxml.jackson.databind.ObjectMapper
import com.fasterxml.jackson.module.scala.DefaultScalaModule
import lakescan.spark.plan.Decline
import org.apache.parquet.hadoop.ParquetInputFormat.PAGE_VERIFY_CHECKSUM_ENABLED

/**
 * One task's read of some splits, each given as the members that docs/splits.md describes.
 * `checkFiles` runs first. The scan closes `storage`.
 */
final class NativeScan(splits: Seq[Map[String, Any]], storage: Storage, metrics: ScanMetrics)(
    checkFiles: => Unit)
    extends Closeable {
  private var handle = 0L
  private var closed = splits.isEmpty
  private var nanoseconds = 0L

  /**
   * The next batch. Its memory lasts until the next call, or `close`. The first call may throw
   * Decline, which leaves all of the splits to the connector.
   */
  def next(): Option[ArrowArray] = synchronized {
    val began = System.nanoTime()
    val isFirst = !closed && handle == 0
    var address = 0L
    try {
      if (isFirst) start()
      if (!closed) address = Native.next(handle)
    } catch {
      case failure: Throwable =>
        try close()
        catch { case later: Throwable => if (later ne failure) failure.addSuppressed(later) }
        throw (failure match {
          case ours: LakescanException if isFirst && ours.isUnsupported => Decline(ours.getMessage)
          case _ => failure
        })
    }
    nanoseconds += System.nanoTime() - began
    if (address == 0) close()
    if (address == 0) None else Some(new ArrowArray(address))
  }

  private def start(): Unit = {
    NativeLibrary.failure.foreach { cause =>
      throw new IllegalStateException("lakescan's library does not load on this executor", cause)
    }
    checkFiles
    // The library is to check no more than the connector would.
    val verifies = storage.parquetSettings.exists(_.getBoolean(PAGE_VERIFY_CHECKSUM_ENABLED, false))
    val shared =
      Map[String, Any]("version" -> 1, "verify_checksums" -> verifies, "verify_utf8" -> false)
    val texts = splits.map(split => NativeScan.json.writeValueAsBytes(split ++ shared))
    handle = Native.create(storage)
    NativeScan.unreleased.incrementAndGet()
    Native.start(handle, texts.toArray)
  }

  override def close(): Unit = synchronized {
    val last = handle
    handle = 0
    closed = true
    try if (last != 0) release(last)
    finally storage.close()
  }

  private def release(last: Long): Unit =
    try metrics.add(Native.metric(last, _), nanoseconds)
    finally {
      NativeScan.unreleased.decrementAndGet()
      Native.release(last)
    }
}

object NativeScan {
  private val json = new ObjectMapper().registerModule(DefaultScalaModule)
  private val unreleased = new AtomicInteger

  /** How many scans hold native memory in this JVM. */
  def open: Int = unreleased.get
}
