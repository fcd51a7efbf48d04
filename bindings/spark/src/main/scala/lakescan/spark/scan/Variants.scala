package lakescan.spark.scan

import lakescan.spark.plan.Decline
import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types._

/** Spark 4's variants. Spark 3 lacks their classes, so they are reached by name. */
object Variants {
  private val PathKey = "__VARIANT_METADATA_KEY"

  /** Spark may ask for paths into a variant as if they were the fields of a struct. */
  def isVariant(kind: DataType): Boolean = kind match {
    case struct: StructType => struct.exists(_.metadata.contains(PathKey))
    case _ => kind.typeName == "variant"
  }

  /** The paths that such a struct asks for, each with the type that it is cast to. */
  private[scan] def paths(kind: DataType): Seq[(String, DataType)] = kind match {
    case struct: StructType =>
      struct.map(field => field.metadata.getMetadata(PathKey).getString("path") -> field.dataType)
    case _ => Nil
  }

  /** For a scan of which the connector would give rows, where we give batches. */
  def checkBatches(columns: Seq[Field]): Unit =
    for (parent <- columns ++ columns.flatMap(_.descendants); child <- parent.children) {
      Decline.when(
        child.isVariant && parent.dataType.isInstanceOf[StructType] &&
          SPARK_VERSION.startsWith("4.0."),
        s"Spark 4.0 cannot copy ${parent.name}, a struct with a variant, out of a batch")
    }

  private def function(name: String): Seq[AnyRef] => AnyRef = {
    val owner = "org.apache.spark.sql.execution.datasources.parquet.SparkShreddingUtils"
    val method = Class.forName(owner).getMethods.find(_.getName == name).get
    arguments =>
      try method.invoke(null, arguments: _*)
      catch { case failure: java.lang.reflect.InvocationTargetException => throw failure.getCause }
  }

  private val Unshredded = new StructType().add("value", BinaryType).add("metadata", BinaryType)

  /** From a value and its metadata to the struct `kind`, by Spark's own code. */
  private[scan] def extractor(kind: DataType): (Array[Byte], Array[Byte]) => AnyRef = {
    val schema = function("buildVariantSchema")(Seq(Unshredded))
    val fields = function("getFieldsToExtract")(Seq(kind, schema))
    val assemble = function("assembleVariantStruct")
    (value, metadata) => assemble(Seq(InternalRow(value, metadata), schema, fields))
  }

  /** Encodes a variant anew, as Spark does with each one from a shredded file. */
  private[scan] def rebuilder: (Array[Byte], Array[Byte]) => AnyRef = {
    val schema = function("buildVariantSchema")(Seq(Unshredded.add("typed_value", BooleanType)))
    val assemble = function("assembleVariant")
    (value, metadata) => assemble(Seq(InternalRow(value, metadata, null), schema))
  }
}
