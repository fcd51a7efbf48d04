package lakescan.spark.scan

import java.io.InputStream
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.Files

import scala.io.Source
import scala.util.control.NonFatal

/** A failure that the library reports. */
final class LakescanException(message: Array[Byte], val isUnsupported: Boolean)
    extends RuntimeException(new String(message, UTF_8))

/** Implemented in native/scan.c. A handle must be released once, whatever has failed. */
private[scan] object Native {
  @native def create(storage: Storage): Long
  @native def start(handle: Long, splits: Array[Array[Byte]]): Unit

  /** Frees the last batch, and gives the address of the next one's ArrowArray, or 0. */
  @native def next(handle: Long): Long
  @native def metric(handle: Long, name: String): Long
  @native def release(handle: Long): Unit
}

/** Loads the library that travels in the jar. */
object NativeLibrary {

  /** Why it does not load, if so. The first use loads it. */
  lazy val failure: Option[Throwable] =
    try {
      load()
      None
    } catch { case cause @ (NonFatal(_) | _: LinkageError) => Some(cause) }

  private def withResource[T](name: String)(use: InputStream => T): T = {
    val system = System.getProperty("os.name").toLowerCase(java.util.Locale.ROOT)
    val platform = s"$system-${System.getProperty("os.arch").replace("amd64", "x86_64")}"
    val stream = getClass.getResourceAsStream(s"/lakescan/$platform/$name")
    if (stream == null) throw new UnsatisfiedLinkError(s"the jar has no $name for $platform")
    try use(stream)
    finally stream.close()
  }

  private def load(): Unit = {
    val names = withResource("libraries.txt")(Source.fromInputStream(_, "UTF-8").getLines().toList)
    val folder = Files.createTempDirectory("lakescan")
    try {
      names.foreach(name => withResource(name)(Files.copy(_, folder.resolve(name))))
      System.load(folder.resolve("liblakescan_jni.so").toAbsolutePath.toString)
    } finally {
      names.foreach(name => Files.deleteIfExists(folder.resolve(name)))
      Files.delete(folder)
    }
  }
}
