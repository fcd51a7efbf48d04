package lakescan.spark.scan

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnVector
import org.apache.spark.unsafe.Platform

/** Shows Spark the library's variants, or the struct of paths into them that it asks for. */
private final class VariantVectors(kind: DataType) extends NativeVector.Maker {
  private val variantType = DataType.fromJson("\"variant\"")
  private lazy val rebuild = Variants.rebuilder
  private lazy val extract = Variants.extractor(kind)

  override def apply(array: ArrowArray): ColumnVector = {
    // Spark has the value before the metadata.
    val parts = Array[ColumnVector](binary(array.child(1)), binary(array.child(0)))
    val stored = new NativeVector(variantType, array, parts) {}
    val variants =
      if (sortsAlike(array.child(0))) stored else converted(stored, variantType, rebuild)
    if (kind == variantType) variants else converted(variants, kind, extract)
  }

  private def binary(array: ArrowArray) = new NativeVector(BinaryType, array, Array.empty)

  /**
   * The library sorts an object's keys as UTF-8, and Spark searches them as UTF-16. These differ
   * only between a character beyond U+FFFF and one from U+E000 up to there.
   */
  private def sortsAlike(metadata: ArrowArray): Boolean = {
    var at = metadata.buffer(2)
    val end = at + Platform.getInt(null, metadata.buffer(1) + 4L * metadata.length) - 2
    def continues(offset: Long) = (Platform.getByte(null, offset) & 0xc0) == 0x80
    var beyond, below = false
    while (at < end) {
      val lead = Platform.getByte(null, at) & 0xff
      if (lead >= 0xee && continues(at + 1) && continues(at + 2)) {
        if (lead >= 0xf0) beyond = true else below = true
      }
      at += 1
    }
    !(beyond && below)
  }

  private def converted(
      variants: NativeVector,
      target: DataType,
      convert: (Array[Byte], Array[Byte]) => AnyRef): NativeVector = {
    val array = variants.array
    val output = new OnHeapColumnVector(array.length, target)
    val append = Internals.rowAppender(new StructType().add("", target), Seq(output))
    val failures = mutable.LongMap.empty[Throwable]
    for (row <- 0 until array.length) {
      def part(index: Int) = variants.getChild(index).getBinary(row)
      val result =
        try if (variants.isNullAt(row)) null else convert(part(0), part(1))
        catch {
          case NonFatal(failure) =>
            failures(row.toLong) = failure
            null
        }
      append(InternalRow(result))
    }
    new Converted(target, array, Array.tabulate(output.getNumChildren)(output.getChild), failures)
  }
}

/** A row fails only once it is reached: under a limit, Spark's smaller batches might not. */
private final class Converted(
    kind: DataType,
    array: ArrowArray,
    children: Array[ColumnVector],
    failures: collection.Map[Long, Throwable])
    extends NativeVector(kind, array, children) {
  private[this] val fails = failures.nonEmpty
  private[this] var isAsked = false

  override def isNullAt(row: Int): Boolean = {
    isAsked = true
    if (fails) failures.get(row.toLong).foreach(failure => throw failure)
    super.isNullAt(row)
  }

  // Of a NOT NULL column, Spark does not ask which row it has reached.
  override def getChild(ordinal: Int): ColumnVector =
    if (fails && !isAsked) throw failures.minBy(_._1)._2 else super.getChild(ordinal)
}
