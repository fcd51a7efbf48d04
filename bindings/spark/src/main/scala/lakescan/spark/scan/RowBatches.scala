package lakescan.spark.scan

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}

/**
 * Passes a connector's rows to a plan that expects batches. Each batch is one row, so that
 * `input_file_name()` stays right where the rows come from several files.
 */
final class RowBatches(schema: StructType) extends (InternalRow => ColumnarBatch) {
  private val vectors = OnHeapColumnVector.allocateColumns(1, schema)
  private val append = Internals.rowAppender(schema, vectors.toSeq)
  private val batch = new ColumnarBatch(vectors.toArray[ColumnVector], 1)

  override def apply(row: InternalRow): ColumnarBatch = {
    vectors.foreach(_.reset())
    append(row)
    batch
  }
}
