package lakescan.spark.scan

import java.io.ByteArrayInputStream
import java.nio.{ByteBuffer, ByteOrder}
import java.util.Locale

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import org.apache.parquet.format.Util
import org.apache.parquet.format.converter.ParquetMetadataConverter
import org.apache.parquet.hadoop.metadata.{ColumnChunkMetaData, FileMetaData}
import org.apache.parquet.schema.{PrimitiveType, Type}
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.{INT32, INT64, INT96}
import org.apache.spark.sql.types._

/**
 * A Parquet file's schema as the connector would match it, with or without regard to case. The
 * library is more lenient than the connectors, so it must not have a file that needs leniency.
 */
final class ParquetFooter private (metadata: FileMetaData, ignoresCase: Boolean) {
  import ParquetFooter._

  private val root: Type = metadata.getSchema
  private val hasIds = children(root).exists(_.getId != null)

  def property(key: String): String = metadata.getKeyValueMetaData.get(key)

  /** The file's column for the last of these fields, each of which holds the next. */
  def find(path: List[Field]): Option[Type] =
    path.zip(path.tail).foldLeft(new Members(root).find(path.head)) {
      case (stored, (parent, field)) => stored.flatMap(within(_, parent)(field))
    }

  /** Declines the file if the connector might give other values than the library. */
  def check(columns: Seq[Field]): Unit = {
    Decline.when(
      !hasIds && columns.exists(_.id.nonEmpty) && columns.forall(_.aliases.isEmpty),
      "it has no field ids")
    val members = new Members(root)
    columns.foreach(column => members.find(column).foreach(check(column, _)))
  }

  private def check(field: Field, stored: Type): Unit =
    if (field.isVariant) new Shredding(field, isProleptic).check(stored)
    else if (field.children.isEmpty) {
      Decline.when(
        stored.isPrimitive && !isUsual(stored.asPrimitiveType, field.dataType),
        s"it holds the ${field.dataType.simpleString} ${field.name} as $stored")
    } else {
      val find = within(stored, field)
      val found = field.children.flatMap(child => find(child).map(child -> _))
      // The library keeps such a struct. Most connectors make it null, and a list of them too.
      Decline.when(found.isEmpty, s"it has none of the fields that are read from ${field.name}")
      found.foreach { case (child, storedChild) => check(child, storedChild) }
    }

  /** Whether Spark takes its dates as they are, whatever the session says. */
  private def isProleptic: Boolean =
    Option(property("org.apache.spark.version")).exists(_ >= "3.0.0") &&
      property("org.apache.spark.legacyDateTime") == null

  private def isUsual(leaf: PrimitiveType, kind: DataType): Boolean =
    (kind, leaf.getPrimitiveTypeName, leaf.getLogicalTypeAnnotation) match {
      case (_, _, integer: IntLogicalTypeAnnotation) if !integer.isSigned => false
      // The library cuts a value to the file's width, and Spark to the table's. Its own all fit.
      case (_, _, integer: IntLogicalTypeAnnotation) if integer.getBitWidth < 32 =>
        val width = 8 * kind.defaultSize
        integer.getBitWidth == width || integer.getBitWidth < width && property(SparkSchema) != null
      case (ByteType | ShortType, _, _) | (IntegerType, INT64, _) => false
      case (TimestampType | TimestampNTZType, _, time: TimestampLogicalTypeAnnotation) =>
        time.getUnit != TimeUnit.NANOS
      case (TimestampType | TimestampNTZType, physical, annotation) =>
        physical == INT96 || physical == INT32 && annotation == dateType
      case _ => true
    }

  /** Finds the children of `parent`, which the file holds as `stored`. */
  private def within(stored: Type, parent: Field): Field => Option[Type] = parent.dataType match {
    case _: ArrayType if stored.isRepetition(Type.Repetition.REPEATED) => _ => Some(stored)
    case _: ArrayType =>
      // In the older layouts the repeated field is itself the element.
      _ => children(stored).headOption.map { repeated =>
        val isElement = children(repeated).size != 1 ||
          Set("array", s"${stored.getName}_tuple")(repeated.getName)
        // Iceberg runs the inner lists together.
        Decline.when(
          isElement && repeated.getLogicalTypeAnnotation == listType,
          s"it holds the lists in ${parent.name} in an older layout")
        if (isElement) repeated else children(repeated).head
      }
    case _: MapType =>
      field => children(stored).take(1).flatMap(children).lift(parent.children.indexOf(field))
    case _ => new Members(stored).find
  }

  private final class Members(group: Type) {
    private val all = children(group)
    private lazy val byId = all.filter(_.getId != null).map(c => c.getId.intValue -> c).toMap
    private lazy val byName = all.groupBy(column => folded(column.getName))

    def find(field: Field): Option[Type] = field.id match {
      case Some(id) if hasIds =>
        byId.get(id).orElse {
          Decline.when(named(field.aliases).exists(_.getId == null), s"${field.name} has no id")
          None
        }
      case Some(_) => named(field.aliases)
      case None => named(field.physicalName.toList)
    }

    private def named(names: Seq[String]): Option[Type] = {
      val alike = names.flatMap(name => byName.getOrElse(folded(name), Nil)).distinct
      def matches(stored: String) =
        names.contains(stored) || ignoresCase && (stored +: names).forall(_.forall(_ < 128))
      Decline.when(
        alike.size > 1 || alike.exists(column => !matches(column.getName)),
        s"it spells ${names.head} as ${alike.map(_.getName).mkString(" and ")}")
      alike.headOption
    }
  }
}

object ParquetFooter {
  private val SparkSchema = "org.apache.spark.sql.parquet.row.metadata"
  private val TrailerLength = 8

  def read(storage: Storage, location: String, ignoresCase: Boolean): ParquetFooter = {
    val bytes = fetch(storage, location)
    val metadata = Decline.onFailure("its footer does not parse") {
      val footer = Util.readFileMetaData(bytes, true) // Without its row groups.
      // Before 4.1, Spark's Parquet fails on the mark of a variant, which Iceberg's own knows.
      footer.getSchema.asScala
        .filter(group => !group.isSetType && group.isSetLogicalType && !group.getLogicalType.isSet)
        .foreach(_.unsetLogicalType())
      new ParquetMetadataConverter().fromParquetMetadata(footer).getFileMetaData
    }
    new ParquetFooter(metadata, ignoresCase)
  }

  /** Only few scans need the row groups, so `read` skips them. */
  def chunks(storage: Storage, location: String): Iterator[ColumnChunkMetaData] = {
    val bytes = fetch(storage, location)
    val metadata = Decline.onFailure("its footer does not parse") {
      new ParquetMetadataConverter().readParquetMetadata(bytes, ParquetMetadataConverter.NO_FILTER)
    }
    metadata.getBlocks.iterator.asScala.flatMap(_.getColumns.iterator.asScala)
  }

  private def fetch(storage: Storage, location: String): ByteArrayInputStream = {
    val trailer = ByteBuffer.wrap(storage.tail(location, TrailerLength))
    Decline.when(
      trailer.limit() < TrailerLength || new String(trailer.array, 4, 4, "US-ASCII") != "PAR1",
      "it does not end as a plain Parquet file does")
    val length = trailer.order(ByteOrder.LITTLE_ENDIAN).getInt
    Decline.when(length < 0 || length > Storage.LongestTail, s"its footer has $length bytes")
    new ByteArrayInputStream(storage.tail(location, length + TrailerLength))
  }

  private def children(stored: Type): Seq[Type] =
    if (stored.isPrimitive) Nil else stored.asGroupType.getFields.asScala.toVector

  /** Equal for any two names that either side might take for the same. */
  private def folded(name: String): String =
    name.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).replace("\u0307", "")
}
