package lakescan.spark.scan

import java.io.Closeable
import java.nio.charset.StandardCharsets.UTF_8
import java.util.Arrays

import scala.collection.mutable

import org.apache.hadoop.conf.Configuration
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.unsafe.Platform

trait Input extends Closeable {
  def size: Long

  /** Fills the first `length` bytes of `into`. */
  def read(offset: Long, into: Array[Byte], length: Int): Unit
}

/** How the library reaches files: through the connector's own client, and so its credentials. */
abstract class Storage(columns: Seq[Field]) extends Closeable {
  /** Files whose tails have been read, and which the library is yet to open. */
  private val waiting = mutable.LinkedHashMap.empty[String, OpenFile]

  protected def open(location: String): Input

  /** The settings that the connector would give parquet-java for these files, if any. */
  def parquetSettings: Option[Configuration]

  /** A file's last bytes, or all of a shorter one. The library will not fetch them again. */
  final def tail(location: String, length: Int): Array[Byte] = {
    if (!waiting.contains(location)) {
      // Only one at a time holds on to a connection.
      waiting.lastOption.foreach { case (last, file) =>
        file.close()
        if (waiting.size > Storage.MostWaiting) waiting -= last
      }
      waiting(location) = openFile(location)
    }
    waiting(location).tail(length)
  }

  private[scan] final def openNative(bytes: Array[Byte]): OpenFile = {
    val location = new String(bytes, UTF_8)
    waiting.remove(location).getOrElse(openFile(location))
  }

  private def openFile(location: String): OpenFile = {
    Internals.failIfKilled()
    val isLocal = location.startsWith("file:") || !location.contains(":/")
    new OpenFile(() => open(location), if (isLocal) 0 else columns.map(_.leaves).sum + 1)
  }

  override final def close(): Unit = waiting.values.foreach(_.close())
}

object Storage {
  val LongestTail: Int = 64 << 20
  private val MostWaiting = 32
}

/**
 * The library asks for a page at a time, column by column, and a remote store charges for each
 * request. So for each of `runs` columns we keep a byte range, which grows while read in order.
 */
private final class OpenFile(open: () => Input, runs: Int) {
  import OpenFile._

  // Least recently used first. The spare ones serve indexes, and ORC's further streams.
  private val ranges = mutable.ArrayBuffer.empty[ByteRange]
  private val mostRanges = 2 * runs + 1
  private val mostAhead = if (runs == 0) 0 else math.min(Budget / mostRanges, LargestRead)
  private var input = Option(open())

  val size: Long = input.get.size

  /** Keeps the ranges. A read outside them opens the file again. */
  def close(): Unit = {
    val last = input
    input = None
    last.foreach(_.close())
  }

  def tail(length: Int): Array[Byte] = {
    val fetched = math.min(math.max(length, LibrarysTail).toLong, size).toInt
    val bytes = new Array[Byte](fetched)
    read(size - fetched, fetched.toLong, bytes, Platform.BYTE_ARRAY_OFFSET.toLong)
    Arrays.copyOfRange(bytes, math.max(fetched - length, 0), fetched)
  }

  def readNative(offset: Long, length: Long, address: Long): Unit =
    read(offset, length, null, address)

  private def read(offset: Long, length: Long, target: Array[Byte], address: Long): Unit = {
    var done = 0L
    while (done < length) {
      // A filter can keep the library busy for a whole file, so this is where a kill stops it.
      Internals.failIfKilled()
      val at = offset + done
      val range = take(_.holds(at)).getOrElse(fetch(at, length - done))
      ranges += range
      val count = math.min(length - done, range.end - at)
      val source = Platform.BYTE_ARRAY_OFFSET + at - range.start
      Platform.copyMemory(range.bytes, source, target, address + done, count)
      done += count
    }
  }

  private def take(wanted: ByteRange => Boolean): Option[ByteRange] =
    Some(ranges.lastIndexWhere(wanted)).filter(_ >= 0).map(ranges.remove)

  private def fetch(at: Long, needed: Long): ByteRange = {
    val before = take(_.end == at)
    val ahead = math.min(math.max(FirstAhead, before.fold(0L)(4L * _.length)), mostAhead.toLong)
    val start = at & -Block
    val rounded = (at + math.max(needed, ahead) + Block - 1) & -Block
    val end = math.max(at + needed, math.min(rounded, size))
    val length = math.min(end - start, LargestRead.toLong).toInt
    val spare = before.orElse(if (ranges.size < mostRanges) None else Some(ranges.remove(0)))
    val bytes = spare.map(_.bytes).filter(_.length >= length).getOrElse(new Array[Byte](length))
    if (input.isEmpty) input = Some(open())
    input.get.read(start, bytes, length)
    new ByteRange(start, bytes, length)
  }
}

private object OpenFile {
  // Hadoop checks sums over such blocks, and reads a partial one at either end separately.
  private val Block = 512L
  // What the library reads first, in the hope that it holds the footer.
  private val LibrarysTail = 64 << 10
  private val FirstAhead = 256L << 10
  private val LargestRead = 4 << 20
  private val Budget = 32 << 20

  private final class ByteRange(val start: Long, val bytes: Array[Byte], val length: Int) {
    def end: Long = start + length
    def holds(offset: Long): Boolean = start <= offset && offset < end
  }
}
