//! Safe owners of the library's handles. Whatever reads a file blocks.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions, StructArray};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow::ffi_stream::FFI_ArrowArrayStream;
use datafusion::common::{internal_datafusion_err, plan_datafusion_err};
use datafusion::error::Result;

use crate::builder::Filter;
use crate::error::call;
use crate::sys::{self, Handle};

pub type Settings = Vec<(String, String)>;

#[derive(Debug)]
pub struct Owned(Handle, unsafe extern "C" fn(Handle));

// SAFETY: contexts, tables, filters, scans and splits can be shared between threads. Options and plans,
// which cannot, never leave the function that makes them.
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

fn terminated(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| plan_datafusion_err!("lakescan takes no text with a zero byte"))
}

/// # Safety
/// `text` is null, or ends with a zero.
pub unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}

fn options(settings: &Settings, filter: Option<&Filter>) -> Result<Owned> {
    unsafe extern "C" fn warn(_: Handle, message: *const c_char) {
        // SAFETY: the library's text ends with a zero.
        let message = unsafe { copied(message) }.unwrap_or_default();
        log::warn!("{}", message.escape_debug());
    }
    // SAFETY: every pointer is valid for its call, and the library copies the text.
    unsafe {
        let options = Owned::new(sys::lakescan_options_release, |out, error| {
            sys::lakescan_options_create(out, error)
        })?;
        sys::lakescan_options_set_warning_handler(options.0, warn, null_mut());
        sys::lakescan_options_set_filter(options.0, filter.map_or(null_mut(), Filter::handle));
        for (key, value) in settings {
            let (key, value) = (terminated(key)?, terminated(value)?);
            call(|error| {
                sys::lakescan_options_set(options.0, key.as_ptr(), value.as_ptr(), error)
            })?;
        }
        Ok(options)
    }
}

/// A table, with a context of its own that holds all its settings.
#[derive(Debug)]
pub struct Table {
    context: Owned,
    table: Owned,
}

impl Table {
    pub fn open(location: &str, settings: &Settings) -> Result<Self> {
        let (location, options) = (terminated(location)?, options(settings, None)?);
        // SAFETY: the handles are alive, and of the right kinds.
        unsafe {
            let context = Owned::new(sys::lakescan_context_release, |out, error| {
                sys::lakescan_context_create(options.0, out, error)
            })?;
            let table = Owned::new(sys::lakescan_table_release, |out, error| {
                sys::lakescan_table_open(context.0, location.as_ptr(), null_mut(), out, error)
            })?;
            Ok(Self { context, table })
        }
    }

    pub fn format(&self) -> String {
        // SAFETY: the table is alive.
        unsafe { copied(sys::lakescan_table_format(self.table.0)) }.unwrap_or_default()
    }

    pub fn version(&self) -> Option<i64> {
        // SAFETY: the table is alive.
        Some(unsafe { sys::lakescan_table_version(self.table.0) }).filter(|&version| version >= 0)
    }

    pub fn columns(&self) -> Result<Stream> {
        // SAFETY: the table is alive.
        Stream::new(|out, error| unsafe { sys::lakescan_table_columns(self.table.0, out, error) })
    }

    pub fn scan(&self, settings: &Settings, filter: Option<&Filter>) -> Result<Scan> {
        let options = options(settings, filter)?;
        // SAFETY: the handles are alive, and of the right kinds.
        Scan::new(|out, error| unsafe {
            sys::lakescan_scan_create(self.table.0, options.0, out, error)
        })
    }

    pub fn scan_splits(
        &self,
        splits: &[&Split],
        settings: &Settings,
        filter: Option<&Filter>,
    ) -> Result<Scan> {
        let options = options(settings, filter)?;
        let splits: Vec<Handle> = splits.iter().map(|split| split.0.0).collect();
        let (first, count) = (splits.as_ptr(), splits.len());
        // SAFETY: the handles are alive, and of the right kinds.
        Scan::new(|out, error| unsafe {
            sys::lakescan_scan_create_from_splits(
                self.context.0,
                first,
                count,
                options.0,
                out,
                error,
            )
        })
    }
}

#[derive(Clone)]
pub struct Scan(Arc<Owned>);

/// Cancels a scan when whoever waits for it goes away.
pub struct CancelOnDrop(pub Scan);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        // SAFETY: the scan is alive, and can be cancelled from any thread.
        unsafe { sys::lakescan_scan_cancel(self.0.0.0) }
    }
}

pub fn metric_names() -> impl Iterator<Item = &'static CStr> {
    let names = (0..).map(|index| sys::lakescan_metric_name(index));
    // SAFETY: the names end with a zero, and last as long as the library.
    names.map_while(|name| (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }))
}

impl Scan {
    fn new(create: impl FnOnce(*mut Handle, *mut sys::Error) -> c_int) -> Result<Self> {
        Ok(Self(Arc::new(Owned::new(
            sys::lakescan_scan_release,
            create,
        )?)))
    }

    pub fn schema(&self) -> Result<Schema> {
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the scan is alive.
        call(|error| unsafe { sys::lakescan_scan_schema(self.0.0, &mut schema, error) })?;
        Ok(Schema::try_from(&schema)?)
    }

    pub fn stream(&self) -> Result<Stream> {
        // SAFETY: the scan is alive.
        Stream::new(|out, error| unsafe { sys::lakescan_scan_stream(self.0.0, out, error) })
    }

    pub fn files(&self) -> Result<Stream> {
        // SAFETY: the scan is alive.
        Stream::new(|out, error| unsafe { sys::lakescan_scan_files(self.0.0, out, error) })
    }

    pub fn tighten(&self, filter: &Filter) -> Result<()> {
        // SAFETY: both are alive.
        call(|error| unsafe { sys::lakescan_scan_tighten(self.0.0, filter.handle(), error) })
    }

    pub fn metric(&self, name: &CStr) -> usize {
        // SAFETY: the scan is alive.
        let value = unsafe { sys::lakescan_scan_metric(self.0.0, name.as_ptr()) };
        value.try_into().unwrap_or(0)
    }

    pub fn engine(&self) -> String {
        // SAFETY: the scan is alive.
        unsafe { copied(sys::lakescan_scan_engine(self.0.0)) }.unwrap_or_default()
    }

    /// The splits, dealt into at most `partitions` lists of about equal bytes.
    pub fn balance(&self, partitions: usize) -> Result<Vec<Vec<Split>>> {
        let mut dealt: Vec<Vec<Split>> = Vec::new();
        // SAFETY: the handles are alive, and of the right kinds.
        unsafe {
            let plan = Owned::new(sys::lakescan_plan_release, |out, error| {
                sys::lakescan_scan_plan(self.0.0, out, error)
            })?;
            call(|error| sys::lakescan_plan_balance(plan.0, partitions, error))?;
            loop {
                let split = Owned::new(sys::lakescan_split_release, |out, error| {
                    sys::lakescan_plan_next(plan.0, out, error)
                })?;
                if split.0.is_null() {
                    return Ok(dealt);
                }
                let partition = sys::lakescan_split_partition(split.0);
                dealt.resize_with(dealt.len().max(partition + 1), Vec::new);
                dealt[partition].push(Split(split));
            }
        }
    }
}

#[derive(Debug)]
pub struct Split(Owned);

impl Split {
    /// The text of the column's value, or of its null, if the split has only one.
    pub fn value(&self, column: &str) -> Option<Option<String>> {
        let split = self.0.0;
        // SAFETY: the split is alive, and the indices are below its count.
        unsafe {
            let name = |index| copied(sys::lakescan_split_value_name(split, index));
            let mut indices = 0..sys::lakescan_split_value_count(split);
            let index = indices.find(|&index| name(index).as_deref() == Some(column))?;
            Some(copied(sys::lakescan_split_value(split, index)))
        }
    }
}

/// Arrow's own reader would turn our errors into text.
pub struct Stream {
    stream: FFI_ArrowArrayStream,
    schema: SchemaRef,
}

impl Stream {
    fn new(
        start: impl FnOnce(*mut FFI_ArrowArrayStream, *mut sys::Error) -> c_int,
    ) -> Result<Self> {
        let (mut stream, mut schema) = (FFI_ArrowArrayStream::empty(), FFI_ArrowSchema::empty());
        call(|error| start(&mut stream, error))?;
        Self::ask(&mut stream, FFI_ArrowArrayStream::get_schema, &mut schema)?;
        let schema = Arc::new(Schema::try_from(&schema)?);
        Ok(Self { stream, schema })
    }

    fn ask<T>(
        stream: &mut FFI_ArrowArrayStream,
        callback: fn(&FFI_ArrowArrayStream) -> Option<StreamCallback<T>>,
        out: &mut T,
    ) -> Result<()> {
        let callback = callback(stream).ok_or_else(|| internal_datafusion_err!("no stream"))?;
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
        Self::ask(&mut self.stream, FFI_ArrowArrayStream::get_next, &mut array)?;
        if array.is_released() {
            return Ok(None);
        }
        let kind = DataType::Struct(self.schema.fields().clone());
        // SAFETY: the library's batches are valid Arrow data of its stream's schema.
        let rows = unsafe { from_ffi_and_data_type(array, kind) }?;
        let count = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let columns = StructArray::from(rows).into_parts().1;
        let batch = RecordBatch::try_new_with_options(self.schema.clone(), columns, &count)?;
        Ok(Some(batch))
    }
}

type StreamCallback<T> = unsafe extern "C" fn(*mut FFI_ArrowArrayStream, *mut T) -> c_int;
