package lakescan.spark.comet;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import lakescan.spark.scan.NativeVector;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.Data;
import org.apache.comet.shaded.arrow.memory.BufferAllocator;
import org.apache.comet.shaded.arrow.vector.FieldVector;
import org.apache.comet.shaded.arrow.vector.VectorSchemaRoot;
import org.apache.comet.shaded.arrow.vector.ipc.ArrowReader;
import org.apache.comet.shaded.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.comet.execution.arrow.ArrowWriter;
import org.apache.spark.sql.comet.execution.arrow.CometArrowStream;
import org.apache.spark.sql.comet.util.Utils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.BufferedIterator;
import scala.collection.Iterator;

/**
 * Gives some columns of a task's batches to Comet. The library's arrays change owner and are not
 * copied. This is Java because Scala can't call Comet's methods that take Arrow's types.
 */
final class BatchReader extends ArrowReader {
  private static final int JOINED_ROWS = 8192;
  private static final long JOINED_BYTES = 8 << 20;

  private final Schema schema;
  private final int[] ordinals;
  private final BufferedIterator<ColumnarBatch> batches;

  BatchReader(
      BufferAllocator allocator,
      StructType columns,
      int[] ordinals,
      Iterator<ColumnarBatch> batches) {
    super(allocator);
    this.schema = Utils.toArrowSchema(columns, CometArrowStream.NATIVE_TIMEZONE());
    this.ordinals = ordinals;
    this.batches = batches.buffered();
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot root = getVectorSchemaRoot();
    root.clear();
    if (!batches.hasNext()) {
      return false;
    }
    if (nextIsConnectorsRow()) {
      joinRows(root);
    } else {
      load(picked(batches.next()), root);
    }
    return true;
  }

  private ColumnarBatch picked(ColumnarBatch batch) {
    ColumnVector[] columns =
        Arrays.stream(ordinals).mapToObj(batch::column).toArray(ColumnVector[]::new);
    return new ColumnarBatch(columns, batch.numRows());
  }

  private boolean nextIsConnectorsRow() {
    return batches.hasNext()
        && batches.head().numRows() == 1
        && Arrays.stream(ordinals).noneMatch(i -> batches.head().column(i) instanceof NativeVector);
  }

  /** A connector's row reader gives a declined file in batches of one row. */
  private void joinRows(VectorSchemaRoot root) {
    ArrowWriter writer = ArrowWriter.create(root, JOINED_ROWS);
    long most = allocator.getAllocatedMemory() + JOINED_BYTES;
    int rows = 0;
    do {
      writer.write(picked(batches.next()).getRow(0));
    } while (++rows < JOINED_ROWS
        && allocator.getAllocatedMemory() < most
        && nextIsConnectorsRow());
    writer.finish();
  }

  private void load(ColumnarBatch batch, VectorSchemaRoot root) {
    int rows = batch.numRows();
    for (int index = 0; index < batch.numCols(); index++) {
      ColumnVector column = batch.column(index);
      FieldVector vector = root.getVector(index);
      if (column instanceof NativeVector ours && ours.isAsStored()) {
        Data.importIntoVector(allocator, ArrowArray.wrap(ours.array().address()), vector, null);
      } else {
        ArrowWriter writer = ArrowWriter.create(new VectorSchemaRoot(List.of(vector)), rows);
        writer.writeColumns(new ColumnarBatch(new ColumnVector[] {column}, rows), 0, rows);
        writer.finish();
      }
    }
    root.setRowCount(rows);
  }

  @Override
  protected Schema readSchema() {
    return schema;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  /** The scan closes when its task ends. */
  @Override
  protected void closeReadSource() {}
}
