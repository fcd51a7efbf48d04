//! Safe owners of the library's handles. Whatever reads a file blocks.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt::Debug;
use std::ptr::null_mut;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions, StructArray};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use datafusion::common::{internal_datafusion_err, plan_datafusion_err};
use datafusion::error::Result;

use crate::builder::Filter;
use crate::error::call;
use crate::sys::{self, Handle};

#[derive(Debug)]
pub struct Owned(Handle, unsafe extern "C" fn(Handle));

// SAFETY: all handles but options can be shared between threads, and `Options` change only through
// `&mut`.
unsafe impl Send for Owned {}
// SAFETY: likewise.
unsafe impl Sync for Owned {}

impl Owned {
    pub fn new(
        release: unsafe extern "C" fn(Handle),
        create: impl FnOnce(*mut Handle, *mut sys::Error) -> c_int,
    ) -> Result<Self> {
        let mut handle = null_mut();
        call(|error| create(&mut handle, error))?;
        Ok(Self(handle, release))
    }

    pub fn handle(&self) -> Handle {
        self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, or null, and this is its own release function.
        unsafe { self.1(self.0) }
    }
}

pub fn terminated(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| plan_datafusion_err!("lakescan takes no text with a zero byte"))
}

/// # Safety
/// `text` is null, or ends with a zero.
pub unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}

pub struct Options(pub Owned);

impl Options {
    pub fn new() -> Result<Self> {
        // SAFETY: the pointers are valid for the call.
        let create = |out, error| unsafe { sys::lakescan_options_create(out, error) };
        Owned::new(sys::lakescan_options_release, create).map(Self)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) -> Result<()> {
        let (key, value) = (terminated(key)?, terminated(&value.to_string())?);
        // SAFETY: the library copies the text.
        call(|error| unsafe {
            sys::lakescan_options_set(self.0.0, key.as_ptr(), value.as_ptr(), error)
        })
    }

    pub fn add_column(&mut self, name: &str) -> Result<()> {
        let name = terminated(name)?;
        // SAFETY: the path has one name, which the library copies.
        call(|error| unsafe {
            sys::lakescan_options_add_column(self.0.0, &name.as_ptr(), 1, error)
        })
    }

    pub fn set_filter(&mut self, filter: &Filter) {
        // SAFETY: both are alive.
        unsafe { sys::lakescan_options_set_filter(self.0.0, filter.handle()) }
    }
}

/// Whoever made a scan. It outlives that scan and all that are derived from it.
pub trait Origin: Debug + Send + Sync {
    /// Facts for `EXPLAIN`, such as `format=delta`.
    fn facts(&self) -> Vec<String> {
        Vec::new()
    }

    /// Called before a derived scan is read.
    fn started(&self, _derived: Handle) {}
}

#[derive(Clone, Debug)]
pub struct Scan {
    scan: Arc<Owned>,
    pub origin: Arc<dyn Origin>,
}

/// Cancels a scan when whoever waits for it goes away.
#[derive(Debug)]
pub struct CancelOnDrop(pub Scan);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        // SAFETY: the scan is alive, and can be cancelled from any thread.
        unsafe { sys::lakescan_scan_cancel(self.0.handle()) }
    }
}

pub fn metric_names() -> impl Iterator<Item = &'static CStr> {
    let names = (0..).map(|index| sys::lakescan_metric_name(index));
    // SAFETY: the names end with a zero, and last as long as the library.
    names.map_while(|name| (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }))
}

impl Scan {
    pub fn new(
        origin: Arc<dyn Origin>,
        create: impl FnOnce(*mut Handle, *mut sys::Error) -> c_int,
    ) -> Result<Self> {
        let scan = Arc::new(Owned::new(sys::lakescan_scan_release, create)?);
        Ok(Self { scan, origin })
    }

    pub fn handle(&self) -> Handle {
        self.scan.0
    }

    pub fn derive(&self, options: &Options) -> Result<Self> {
        // SAFETY: the handles are alive, and of the right kinds.
        Self::new(self.origin.clone(), |out, error| unsafe {
            sys::lakescan_scan_derive(self.handle(), options.0.0, out, error)
        })
    }

    pub fn is_local(&self) -> bool {
        // SAFETY: the scan is alive.
        unsafe { sys::lakescan_scan_is_local(self.handle()) != 0 }
    }

    pub fn takes_filters(&self) -> bool {
        // SAFETY: the scan is alive.
        unsafe { sys::lakescan_scan_takes_filters(self.handle()) != 0 }
    }

    pub fn schema(&self) -> Result<Schema> {
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the scan is alive.
        call(|error| unsafe { sys::lakescan_scan_schema(self.handle(), &mut schema, error) })?;
        Ok(Schema::try_from(&schema)?)
    }

    pub fn tasks(&self, threads: usize) -> Result<Tasks> {
        // SAFETY: the scan is alive.
        let tasks = Owned::new(sys::lakescan_tasks_release, |out, error| unsafe {
            sys::lakescan_scan_tasks(self.handle(), threads, out, error)
        })?;
        Ok(Tasks(tasks))
    }

    pub fn tighten(&self, filter: &Filter) -> Result<()> {
        // SAFETY: both are alive.
        call(|error| unsafe { sys::lakescan_scan_tighten(self.handle(), filter.handle(), error) })
    }

    pub fn tighten_to_top(&self, rows: usize) -> Result<()> {
        let rows = rows.try_into().unwrap_or(i64::MAX);
        // SAFETY: the scan is alive.
        call(|error| unsafe { sys::lakescan_scan_tighten_to_top(self.handle(), rows, error) })
    }

    pub fn metric(&self, name: &CStr) -> usize {
        // SAFETY: the scan is alive.
        let value = unsafe { sys::lakescan_scan_metric(self.handle(), name.as_ptr()) };
        value.try_into().unwrap_or(0)
    }

    pub fn engine(&self) -> String {
        // SAFETY: the scan is alive.
        unsafe { copied(sys::lakescan_scan_engine(self.handle())) }.unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct Tasks(Owned);

impl Tasks {
    pub fn next_task(&self) -> Result<Option<Stream>> {
        let mut index = 0;
        // SAFETY: the tasks are alive, and threads may take them at the same time.
        Stream::new(|out, error| unsafe {
            sys::lakescan_tasks_next(self.0.0, out, &mut index, error)
        })
    }
}

/// # Safety
/// `array` is valid Arrow data: a struct of the schema's fields.
pub unsafe fn imported(array: FFI_ArrowArray, schema: &SchemaRef) -> Result<RecordBatch> {
    let kind = DataType::Struct(schema.fields().clone());
    // SAFETY: the caller's promise.
    let rows = unsafe { from_ffi_and_data_type(array, kind) }?;
    let count = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    let columns = StructArray::from(rows).into_parts().1;
    Ok(RecordBatch::try_new_with_options(
        schema.clone(),
        columns,
        &count,
    )?)
}

/// Arrow's own reader would turn our errors into text.
pub struct Stream {
    stream: sys::Stream,
    schema: SchemaRef,
}

impl Stream {
    /// `None` if `start` gives no stream.
    pub fn new(
        start: impl FnOnce(*mut sys::Stream, *mut sys::Error) -> c_int,
    ) -> Result<Option<Self>> {
        let (mut stream, mut schema) = (sys::Stream::default(), FFI_ArrowSchema::empty());
        call(|error| start(&mut stream, error))?;
        if stream.release.is_none() {
            return Ok(None);
        }
        Self::ask(stream.get_schema, &mut stream, &mut schema)?;
        let schema = Arc::new(Schema::try_from(&schema)?);
        Ok(Some(Self { stream, schema }))
    }

    fn ask<T>(
        callback: sys::StreamCallback<T>,
        stream: &mut sys::Stream,
        out: &mut T,
    ) -> Result<()> {
        let callback = callback.ok_or_else(|| internal_datafusion_err!("no stream"))?;
        // SAFETY: the stream is the library's, and has not been released.
        call(|error| unsafe {
            match callback(stream, out) {
                0 => 0,
                _ => sys::lakescan_stream_error(stream, error),
            }
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let mut array = FFI_ArrowArray::empty();
        Self::ask(self.stream.get_next, &mut self.stream, &mut array)?;
        if array.is_released() {
            return Ok(None);
        }
        // SAFETY: the library's batches are valid Arrow data of its stream's schema.
        unsafe { imported(array, &self.schema) }.map(Some)
    }
}
