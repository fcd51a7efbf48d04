package lakescan.spark.iceberg

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.scan.Field
import org.apache.avro.{JsonProperties, Schema}
import org.apache.avro.Schema.Type._
import org.apache.avro.file.DataFileStream
import org.apache.avro.generic.GenericDatumReader
import org.apache.iceberg.avro.AvroSchemaUtil
import org.apache.iceberg.io.InputFile
import org.apache.spark.sql.types._

private[iceberg] object AvroHeader {

  /** Declines a file that is not laid out as Iceberg writes, where its reader might differ. */
  def check(file: InputFile, columns: Seq[Field]): Unit = {
    val stream = file.newStream()
    val schema =
      try Decline.onFailure("its header does not parse") {
        new DataFileStream(stream, new GenericDatumReader[AnyRef]).getSchema
      } finally stream.close()
    checkRecord(schema, columns)
  }

  /** Gives how many of the fields the record has. */
  private def checkRecord(record: Schema, fields: Seq[Field]): Int = {
    val byId = members(record).groupBy(id(_, "field-id"))
    val found =
      for (field <- fields; stored <- field.id.flatMap(byId.get).getOrElse(Nil)) yield {
        // Iceberg 1.5 would take the namesake.
        val namesake = Option(record.getField(AvroSchemaUtil.makeCompatibleName(field.name)))
        Decline.when(namesake.exists(_ ne stored), s"another of its fields is called ${field.name}")
        check(field, stored.schema)
      }
    found.size
  }

  private def id(owner: JsonProperties, key: String): Int = owner.getObjectProp(key) match {
    case id: Integer => id.intValue
    case _ => throw Decline("it has columns without field ids")
  }

  private def check(field: Field, optional: Schema): Unit = {
    // The library refuses a union of more.
    val stored =
      if (optional.getType != UNION) optional
      else optional.getTypes.asScala.find(_.getType != NULL).getOrElse(optional)
    def checkChildren(parts: (Int, Schema)*): Unit =
      field.children.zip(parts).foreach { case (child, (id, schema)) =>
        Decline.when(!child.id.contains(id), s"it has other ids within ${field.name}")
        check(child, schema)
      }

    (field.dataType, stored.getType, Option(stored.getProp("logicalType"))) match {
      case (_, RECORD, Some("variant"))
          if field.isVariant && members(stored).map(_.name) == Seq("metadata", "value") =>
      case (_: StructType, RECORD, None) =>
        // The library keeps such a struct. Iceberg 1.5 makes it null, and a list of them too.
        Decline.when(
          checkRecord(stored, field.children) == 0,
          s"it has none of the fields that are read from ${field.name}")
      case (_: ArrayType, ARRAY, None) =>
        checkChildren(id(stored, "element-id") -> stored.getElementType)
      case (_: MapType, ARRAY, Some("map")) =>
        val parts = members(stored.getElementType)
        checkChildren(parts.map(part => id(part, "field-id") -> part.schema): _*)
      case (_: MapType, MAP, None) =>
        checkChildren(
          id(stored, "key-id") -> Schema.create(STRING),
          id(stored, "value-id") -> stored.getValueType)
      case (BooleanType, BOOLEAN, None) | (IntegerType, INT, None) | (LongType, INT | LONG, None) |
          (FloatType, FLOAT, None) | (DoubleType, FLOAT | DOUBLE, None) |
          (StringType, STRING, None) | (BinaryType, BYTES | FIXED, None) |
          (DateType, INT, Some("date")) | (_: DecimalType, BYTES | FIXED, Some("decimal")) |
          (TimestampType | TimestampNTZType, LONG, Some("timestamp-micros")) =>
      case (kind, _, _) =>
        throw Decline(s"it holds the ${kind.simpleString} ${field.name} as $stored")
    }
  }

  private def members(record: Schema): Seq[Schema.Field] = {
    Decline.when(record.getType != RECORD, s"it holds $record in place of a record")
    record.getFields.asScala.toVector
  }
}
