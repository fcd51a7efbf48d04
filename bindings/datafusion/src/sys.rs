//! The part of `lakescan.h` that the provider uses.

use std::ffi::{c_char, c_int, c_void};

use arrow::ffi::{FFI_ArrowArray as Array, FFI_ArrowSchema as Schema};

/// Any of the opaque handles; `handles` keeps their kinds apart.
pub type Handle = *mut c_void;
pub type Text = *const c_char;

#[repr(C)]
pub struct Error {
    pub code: c_int,
    pub phase: c_int,
    pub message: [u8; 2040],
}

pub type StreamCallback<T> = Option<unsafe extern "C" fn(*mut Stream, *mut T) -> c_int>;

/// Arrow's own has other members in each of the two releases that this is built with.
#[derive(Default)]
#[repr(C)]
pub struct Stream {
    pub get_schema: StreamCallback<Schema>,
    pub get_next: StreamCallback<Array>,
    get_last_error: Option<unsafe extern "C" fn(*mut Stream) -> Text>,
    pub release: Option<unsafe extern "C" fn(*mut Stream)>,
    private_data: usize,
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the stream has not been released.
            unsafe { release(self) }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Kind {
    Null = 0,
    Column = 1,
    Boolean = 2,
    Float = 5,
    Decimal = 6,
    Date = 7,
    Time = 8,
    Timestamp = 9,
    Text = 10,
    Bytes = 11,
}

/// Bytes, or a column's names.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slice(pub *const c_void, pub usize);

#[derive(Clone, Copy)]
#[repr(C)]
pub union Content {
    pub integer: i64,
    pub real: f64,
    pub decimal: [u64; 2],
    pub slice: Slice,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand {
    pub kind: Kind,
    pub scale: i32,
    pub content: Content,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Comparison {
    Less = 1,
    Equal = 2,
    LessOrEqual = 3,
    Greater = 4,
    NotEqual = 5,
    GreaterOrEqual = 6,
}

pub const PRECISION_BOUND: c_int = 1;
pub const PRECISION_EXACT: c_int = 2;

pub type Junction = unsafe extern "C" fn(*const Handle, usize, *mut Handle, *mut Error) -> c_int;

#[rustfmt::skip]
unsafe extern "C" {
    pub safe fn lakescan_status_name(status: c_int) -> Text;
    pub safe fn lakescan_phase_name(phase: c_int) -> Text;
    pub safe fn lakescan_metric_name(index: usize) -> Text;

    pub fn lakescan_free(memory: *mut c_void);

    pub fn lakescan_filter_release(filter: Handle);
    pub fn lakescan_filter_compare(
        left: *const Operand, comparison: Comparison, right: *const Operand, filter: *mut Handle,
        error: *mut Error,
    ) -> c_int;
    pub fn lakescan_filter_in(
        subject: *const Operand, items: *const Operand, count: usize, filter: *mut Handle,
        error: *mut Error,
    ) -> c_int;
    pub fn lakescan_filter_like(
        column: *const Operand, pattern: *const Operand, escape: Text, filter: *mut Handle,
        error: *mut Error,
    ) -> c_int;
    pub fn lakescan_filter_is_null(subject: *const Operand, filter: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_filter_not(condition: Handle, filter: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_filter_is_true(condition: Handle, filter: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_filter_and(
        conditions: *const Handle, count: usize, filter: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_filter_or(
        conditions: *const Handle, count: usize, filter: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_filter_format(filter: Handle, sql: *mut *mut c_char, error: *mut Error) -> c_int;

    pub fn lakescan_options_create(options: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_options_release(options: Handle);
    pub fn lakescan_options_set(options: Handle, key: Text, value: Text, error: *mut Error) -> c_int;
    pub fn lakescan_options_set_filter(options: Handle, filter: Handle);
    pub fn lakescan_options_add_column(
        options: Handle, path: *const Text, depth: usize, error: *mut Error) -> c_int;

    pub fn lakescan_scan_derive(
        scan: Handle, options: Handle, derived: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_scan_release(scan: Handle);
    pub fn lakescan_scan_is_local(scan: Handle) -> c_int;
    pub fn lakescan_scan_takes_filters(scan: Handle) -> c_int;
    pub fn lakescan_scan_schema(scan: Handle, schema: *mut Schema, error: *mut Error) -> c_int;
    pub fn lakescan_scan_cancel(scan: Handle);
    pub fn lakescan_scan_tighten(scan: Handle, filter: Handle, error: *mut Error) -> c_int;
    pub fn lakescan_scan_tighten_to_top(scan: Handle, rows: i64, error: *mut Error) -> c_int;
    pub fn lakescan_scan_metric(scan: Handle, name: Text) -> i64;
    pub fn lakescan_scan_engine(scan: Handle) -> Text;
    pub fn lakescan_stream_error(stream: *const Stream, error: *mut Error) -> c_int;

    pub fn lakescan_scan_tasks(
        scan: Handle, threads: usize, tasks: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_tasks_release(tasks: Handle);
    pub fn lakescan_tasks_next(
        tasks: Handle, task: *mut Stream, index: *mut i64, error: *mut Error) -> c_int;

    pub fn lakescan_scan_statistics(scan: Handle, statistics: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_statistics_release(statistics: Handle);
    pub fn lakescan_statistics_rows(statistics: Handle, rows: *mut i64) -> c_int;
    pub fn lakescan_statistics_null_count(statistics: Handle, column: usize, nulls: *mut i64) -> c_int;
    pub fn lakescan_statistics_minimum(statistics: Handle, column: usize) -> c_int;
    pub fn lakescan_statistics_maximum(statistics: Handle, column: usize) -> c_int;
    pub fn lakescan_statistics_values(
        statistics: Handle, schema: *mut Schema, values: *mut Array, error: *mut Error) -> c_int;
}
