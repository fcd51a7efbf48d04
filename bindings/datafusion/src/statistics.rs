//! A scan's statistics as DataFusion's. It answers queries from those that are exact.

use std::ffi::c_int;
use std::fmt::Debug;
use std::sync::Arc;

use arrow::datatypes::{FieldRef, Schema};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use datafusion::common::stats::Precision;
use datafusion::common::{ColumnStatistics, ScalarValue, Statistics};
use datafusion::error::Result;

use crate::error::call;
use crate::handles::{Owned, Scan, imported};
use crate::operand::{Family, family_of};
use crate::sys;

fn figure<T>(precision: c_int, value: Option<T>) -> Precision<T>
where
    T: Clone + Debug + Eq + PartialOrd,
{
    match (precision, value) {
        (sys::PRECISION_EXACT, Some(value)) => Precision::Exact(value),
        (sys::PRECISION_BOUND, Some(value)) => Precision::Inexact(value),
        _ => Precision::Absent,
    }
}

fn count(ask: impl FnOnce(&mut i64) -> c_int) -> Precision<usize> {
    let mut count = -1;
    figure(ask(&mut count), count.try_into().ok())
}

/// Plans the scan, which has each of the schema's columns once.
pub fn statistics(scan: &Scan, schema: &Schema) -> Result<Statistics> {
    let (mut kind, mut values) = (FFI_ArrowSchema::empty(), FFI_ArrowArray::empty());
    // SAFETY: the scan is alive.
    let owned = Owned::new(sys::lakescan_statistics_release, |out, error| unsafe {
        sys::lakescan_scan_statistics(scan.handle(), out, error)
    })?;
    let handle = owned.handle();
    // SAFETY: the statistics are alive, and their values are valid Arrow data of that schema.
    let values = unsafe {
        call(|error| sys::lakescan_statistics_values(handle, &mut kind, &mut values, error))?;
        imported(values, &Arc::new(Schema::try_from(&kind)?))?
    };

    let of_column = |field: &FieldRef| {
        let index = values.schema_ref().index_of(field.name())?;
        let bound = |row| {
            // DataFusion puts some NaNs below every number, and tells -0.0 from 0.0 in `min`.
            if matches!(family_of(field), Family::Float | Family::Other) {
                return None;
            }
            let value = ScalarValue::try_from_array(values.column(index), row).ok()?;
            let value = match value.data_type() == *field.data_type() {
                true => value,
                false => value.cast_to(field.data_type()).ok()?,
            };
            (!value.is_null()).then_some(value)
        };
        // SAFETY: the statistics are alive.
        Ok(unsafe {
            ColumnStatistics {
                null_count: count(|out| sys::lakescan_statistics_null_count(handle, index, out)),
                min_value: figure(sys::lakescan_statistics_minimum(handle, index), bound(0)),
                max_value: figure(sys::lakescan_statistics_maximum(handle, index), bound(1)),
                ..ColumnStatistics::new_unknown()
            }
        })
    };
    Ok(Statistics {
        // SAFETY: the statistics are alive.
        num_rows: count(|out| unsafe { sys::lakescan_statistics_rows(handle, out) }),
        total_byte_size: Precision::Absent,
        column_statistics: schema
            .fields()
            .iter()
            .map(of_column)
            .collect::<Result<_>>()?,
    })
}
