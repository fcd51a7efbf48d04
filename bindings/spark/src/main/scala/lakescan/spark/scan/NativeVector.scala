package lakescan.spark.scan

import java.math.{BigDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnarArray, ColumnarMap, ColumnVector}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** A `struct ArrowArray` of Arrow's C data interface. The library gives none an offset. */
final class ArrowArray(val address: Long) {
  private def member(index: Int): Long = Platform.getLong(null, address + 8L * index)

  def length: Int = member(0).toInt
  def nullCount: Int = member(1).toInt
  def buffer(index: Int): Long =
    if (index < member(3)) Platform.getLong(null, member(5) + 8L * index) else 0
  def child(index: Int): ArrowArray = new ArrowArray(Platform.getLong(null, member(6) + 8L * index))
}

/** Shows Spark an Arrow array where it lies. The scan owns the memory. */
class NativeVector(kind: DataType, val array: ArrowArray, children: Array[ColumnVector])
    extends ColumnVector(kind) {
  private[this] val nulls = array.nullCount
  private[this] val validity = array.buffer(0)
  // The offsets, if the values vary in length.
  private[this] val values = array.buffer(1)
  private[this] val bytes = array.buffer(2)

  /** Whether `array` holds just what this shows. A subclass is there to show something else. */
  final def isAsStored: Boolean = getClass == classOf[NativeVector] && children.forall {
    case child: NativeVector => child.isAsStored
    case _ => false
  }

  private def bit(bitmap: Long, row: Int): Boolean =
    (Platform.getByte(null, bitmap + (row >>> 3)) >> (row & 7) & 1) != 0
  private def startOf(row: Int): Int = Platform.getInt(null, values + 4L * row)
  private def lengthOf(row: Int): Int = startOf(row + 1) - startOf(row)

  override def close(): Unit = ()
  override def hasNull: Boolean = nulls != 0
  override def numNulls: Int = nulls
  override def isNullAt(row: Int): Boolean = nulls != 0 && !bit(validity, row)
  override def getBoolean(row: Int): Boolean = bit(values, row)
  override def getByte(row: Int): Byte = Platform.getByte(null, values + row)
  override def getShort(row: Int): Short = Platform.getShort(null, values + 2L * row)
  override def getInt(row: Int): Int = Platform.getInt(null, values + 4L * row)
  override def getLong(row: Int): Long = Platform.getLong(null, values + 8L * row)
  override def getFloat(row: Int): Float = Platform.getFloat(null, values + 4L * row)
  override def getDouble(row: Int): Double = Platform.getDouble(null, values + 8L * row)
  override def getChild(ordinal: Int): ColumnVector = children(ordinal)

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = {
    val low = Platform.getLong(null, values + 16L * row)
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS) Decimal.createUnsafe(low, precision, scale)
    else {
      val high = Platform.getLong(null, values + 16L * row + 8)
      val unscaled =
        if (high == low >> 63) BigDecimal.valueOf(low, scale)
        else {
          val bigEndian = ByteBuffer.allocate(16).putLong(high).putLong(low).array
          new BigDecimal(new BigInteger(bigEndian), scale)
        }
      Decimal(unscaled, precision, scale)
    }
  }

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) null
    else if (lengthOf(row) == 1) NativeVector.oneByte(Platform.getByte(null, bytes + startOf(row)))
    else UTF8String.fromAddress(null, bytes + startOf(row), lengthOf(row))

  override def getBinary(row: Int): Array[Byte] =
    if (isNullAt(row)) null else getUTF8String(row).getBytes

  override def getArray(row: Int): ColumnarArray =
    if (isNullAt(row)) null else new ColumnarArray(children(0), startOf(row), lengthOf(row))

  override def getMap(row: Int): ColumnarMap =
    if (isNullAt(row)) null
    else new ColumnarMap(children(0), children(1), startOf(row), lengthOf(row))
}

object NativeVector {
  private[this] val OneByte = {
    // Out of one array, because `getBytes` would hand out an array that a string has to itself.
    val all = Array.tabulate(256)(_.toByte)
    Array.tabulate(all.length)(UTF8String.fromBytes(all, _, 1))
  }

  /** Flags are common, and from Spark 4 each new string costs a memory fence. */
  private def oneByte(byte: Byte): UTF8String = OneByte(byte & 0xff)

  /** Makes the vectors of one column, batch after batch. */
  type Maker = ArrowArray => ColumnVector

  /** `special` may supply the maker of a leaf, which it knows by the fields that lead to it. */
  def maker(column: Field, special: List[Field] => Option[Maker] = _ => None): Maker = {
    def at(path: List[Field]): Maker = {
      val field = path.last
      val children = field.children.map(child => at(path :+ child)).toArray
      if (field.isVariant) new VariantVectors(field.dataType)
      else special(path).getOrElse { array =>
        val parent = if (field.dataType.isInstanceOf[MapType]) array.child(0) else array
        val vectors = Array.tabulate(children.length)(index => children(index)(parent.child(index)))
        new NativeVector(field.dataType, array, vectors)
      }
    }
    at(List(column))
  }
}
