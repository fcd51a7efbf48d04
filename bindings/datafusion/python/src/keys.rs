//! The keys of a join's build side, as a filter for the scans of its probe side.

use std::ffi::c_int;
use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::compute::concat;
use arrow::datatypes::Schema;
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, to_ffi};

use crate::builder::{Filter, Operand};
use crate::dynamic::DynamicFilter;
use crate::sys::{self, Handle};

unsafe extern "C" {
    fn lakescan_filter_in_array(
        column: *const sys::Operand,
        kind: *const FFI_ArrowSchema,
        keys: *const FFI_ArrowArray,
        filter: *mut Handle,
        error: *mut sys::Error,
    ) -> c_int;
}

#[derive(Debug, Default)]
struct Collected {
    parts: Vec<ArrayRef>,
    rows: usize,
    started: Vec<usize>,
    finished: usize,
    abandoned: bool,
    waiting: Vec<Waker>,
}

/// The values of one of the build side's columns.
#[derive(Debug)]
pub struct Keys {
    column: usize,
    partitions: usize,
    /// More are not worth a filter.
    most: usize,
    collected: Mutex<Collected>,
    generation: AtomicU64,
}

impl Keys {
    pub fn new(column: usize, partitions: usize, most: usize) -> Self {
        Self {
            column,
            partitions,
            most,
            collected: Mutex::default(),
            generation: AtomicU64::new(0),
        }
    }

    fn collected(&self) -> MutexGuard<'_, Collected> {
        (self.collected.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    /// A partition that runs a second time might give other keys.
    pub fn start(&self, partition: usize) {
        let mut collected = self.collected();
        collected.abandoned |= collected.started.contains(&partition);
        collected.started.push(partition);
    }

    pub fn add(&self, batch: &RecordBatch) {
        let mut collected = self.collected();
        collected.rows += batch.num_rows();
        collected.abandoned |= collected.rows > self.most;
        match collected.abandoned {
            true => collected.parts.clear(),
            false => collected.parts.push(batch.column(self.column).clone()),
        }
    }

    pub fn finish(&self) {
        let mut collected = self.collected();
        collected.finished += 1;
        if collected.finished == self.partitions {
            self.generation.fetch_add(1, SeqCst);
        }
        collected.waiting.drain(..).for_each(Waker::wake);
    }

    /// None unless they are complete.
    fn all(&self) -> Option<Vec<ArrayRef>> {
        let collected = self.collected();
        let complete = collected.finished == self.partitions && !collected.abandoned;
        complete.then(|| collected.parts.clone())
    }
}

/// The FFI does not show whether a join matches a null with a null, or is the anti join of a
/// `NOT IN`, which any null empties. So nulls are kept wherever it might be either.
#[derive(Debug)]
pub struct KeyFilter {
    pub keys: Arc<Keys>,
    pub column: String,
    pub may_be_not_in: bool,
    pub scan_has_nulls: bool,
    /// See [`Origin`](crate::lineage::Origin).
    pub padded: bool,
}

fn among(column: &Operand, parts: &[ArrayRef]) -> Option<Filter> {
    if parts.is_empty() {
        return Filter::any(&[]).ok();
    }
    let keys = concat(&Vec::from_iter(parts.iter().map(AsRef::as_ref))).ok()?;
    let (keys, kind) = to_ffi(&keys.to_data()).ok()?;
    // SAFETY: all are alive, and the library copies them.
    let filter = Filter::new(|out, error| unsafe {
        lakescan_filter_in_array(&column.raw, &kind, &keys, out, error)
    });
    filter.ok()
}

impl DynamicFilter for KeyFilter {
    fn generation(&self) -> u64 {
        self.keys.generation.load(SeqCst)
    }

    /// DataFusion starts some scans early. But a join asks for no probe row before it has read
    /// a partition of its build side, so waiting for that cannot hold it up.
    fn poll_ready(&self, context: &mut Context) -> Poll<()> {
        let mut collected = self.keys.collected();
        if collected.started.is_empty() || collected.finished > 0 || collected.abandoned {
            return Poll::Ready(());
        }
        collected.waiting.push(context.waker().clone());
        Poll::Pending
    }

    fn current(&self, _: &Schema) -> Option<Filter> {
        let parts = self.keys.all()?;
        let nulls_matter = self.may_be_not_in || parts.iter().any(|it| it.logical_null_count() > 0);
        if nulls_matter && self.padded {
            return None;
        }
        let column = Operand::column(&[&self.column])?;
        let listed = among(&column, &parts)?;
        match nulls_matter && self.scan_has_nulls {
            true => Filter::any(&[listed, Filter::is_null(&column).ok()?]).ok(),
            false => Some(listed),
        }
    }
}

impl fmt::Display for KeyFilter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "keys({})", self.column)
    }
}
