package lakescan.spark.iceberg

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.scan.Field
import org.apache.avro.Schema
import org.apache.avro.Schema.Type._
import org.apache.avro.file.DataFileStream
import org.apache.avro.generic.GenericDatumReader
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

  private def checkRecord(record: Schema, fields: Seq[Field]): Unit = {
    val byId = members(record).groupBy(_.getObjectProp("field-id") match {
      case id: Integer => id.intValue
      case _ => throw Decline("it has columns without field ids")
    })
    for (field <- fields; stored <- field.id.flatMap(byId.get).getOrElse(Nil))
      check(field, stored.schema)
  }

  private def check(field: Field, optional: Schema): Unit = {
    // The library refuses a union of more.
    val stored =
      if (optional.getType != UNION) optional
      else optional.getTypes.asScala.find(_.getType != NULL).getOrElse(optional)
    def checkChildren(schemas: Seq[Schema]): Unit =
      field.children.zip(schemas).foreach { case (child, schema) => check(child, schema) }

    (field.dataType, stored.getType, Option(stored.getProp("logicalType"))) match {
      case (_, RECORD, Some("variant"))
          if field.isVariant && members(stored).map(_.name) == Seq("metadata", "value") =>
      case (_: StructType, RECORD, None) => checkRecord(stored, field.children)
      case (_: ArrayType, ARRAY, None) => checkChildren(Seq(stored.getElementType))
      case (_: MapType, ARRAY, Some("map")) =>
        checkChildren(members(stored.getElementType).map(_.schema))
      case (_: MapType, MAP, None) => checkChildren(Seq(Schema.create(STRING), stored.getValueType))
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
