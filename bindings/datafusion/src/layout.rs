//! Making the library's batches fit the schema that DataFusion sees.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, DictionaryArray, Int32Array, RecordBatch, RecordBatchOptions};
use arrow::compute::cast;
use arrow::datatypes::{DataType, SchemaRef};
use datafusion::common::internal_datafusion_err;
use datafusion::error::Result;

pub fn column<'a>(batch: &'a RecordBatch, name: &str) -> Result<&'a ArrayRef> {
    let column = batch.column_by_name(name);
    column.ok_or_else(|| internal_datafusion_err!("lakescan gave no column {name}"))
}

/// A partition column is nearly always one value, which needs no hashing. It is not in files that
/// were written before the table was partitioned by it.
fn encode(views: &ArrayRef, kind: &DataType, values: &DataType) -> Result<ArrayRef> {
    let data = views.to_data();
    let slots = &data.buffer::<u128>(0)[..views.len()];
    if views.null_count() > 0 || slots[1..] != slots[..slots.len() - 1] {
        return Ok(cast(&cast(views, values)?, kind)?);
    }
    let keys = Int32Array::from(vec![0; views.len()]);
    let value = cast(&views.slice(0, 1), values)?;
    Ok(Arc::new(DictionaryArray::try_new(keys, value)?))
}

/// `batch` has rows, and each of the schema's columns once.
pub fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = schema.fields().iter().map(|field| {
        let column = column(batch, field.name())?;
        match field.data_type() {
            kind @ DataType::Dictionary(_, values) if kind != column.data_type() => {
                encode(column, kind, values)
            }
            _ => Ok(column.clone()),
        }
    });
    let count = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    let columns = columns.collect::<Result<_>>()?;
    Ok(RecordBatch::try_new_with_options(
        schema.clone(),
        columns,
        &count,
    )?)
}
