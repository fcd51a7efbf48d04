package lakescan.spark.iceberg

import scala.collection.JavaConverters._

import lakescan.spark.plan.Decline
import lakescan.spark.release.IcebergRelease
import lakescan.spark.scan.{Field, Literals}
import org.apache.iceberg.{Table, TableProperties}
import org.apache.iceberg.mapping.NameMappingParser
import org.apache.iceberg.spark.SparkSchemaUtil
import org.apache.iceberg.types.{Type, TypeUtil}
import org.apache.iceberg.types.Types.NestedField

/** One table's fields as a split writes them. */
private final class IcebergFields(table: Table) {
  private val mapping = Option(table.properties.get(TableProperties.DEFAULT_NAME_MAPPING))
    .map(NameMappingParser.fromJson)

  def convert(field: NestedField): Field = {
    val kind = field.`type`
    val default = IcebergRelease.initialDefault(field)
    // Spark shows a uuid as its text, and has no type for the others.
    Decline.when(
      Set("UUID", "TIME", "TIMESTAMP_NANO", "GEOMETRY", "GEOGRAPHY")(kind.typeId.name),
      s"${field.name} has the type $kind")
    Decline.when(kind.isNestedType && default.nonEmpty, s"${field.name} has a default")
    val children = if (kind.isNestedType) kind.asNestedType.fields.asScala.map(convert) else Nil
    Field(
      field.name,
      SparkSchemaUtil.convert(kind),
      children.toList,
      id = Some(field.fieldId),
      aliases = mapping.flatMap(names => Option(names.find(field.fieldId))).toList
        .flatMap(_.names.asScala),
      default = default.map(IcebergFields.format(kind, _)))
  }

  /** A column of an equality delete, inside the structs that lead to it. It may be dropped. */
  def key(id: Int): Field = {
    val newestFirst = table.schema +: table.schemas.values.asScala.toList.sortBy(-_.schemaId)
    val schema = newestFirst.find(_.findField(id) != null)
      .getOrElse(throw Decline(s"an equality delete names the unknown field $id"))
    Decline.when(schema.findField(id).`type`.isNestedType, "an equality delete on a nested type")
    convert(TypeUtil.select(schema, Set(Int.box(id)).asJava).columns.get(0))
  }
}

private object IcebergFields {
  def format(kind: Type, value: Any): String =
    if (value == null) null
    else Literals.format(IcebergRelease.toSpark(kind, value), SparkSchemaUtil.convert(kind))
}
