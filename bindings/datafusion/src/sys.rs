//! The part of `lakescan.h` that the provider uses.

use std::ffi::{c_char, c_int, c_void};

use arrow::ffi::FFI_ArrowSchema as Schema;
use arrow::ffi_stream::FFI_ArrowArrayStream as Stream;

/// Any of the opaque handles; `handles` keeps their kinds apart.
pub type Handle = *mut c_void;
type Text = *const c_char;

#[repr(C)]
pub struct Error {
    pub code: c_int,
    pub phase: c_int,
    pub message: [u8; 2040],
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
    pub fn lakescan_options_set_warning_handler(
        options: Handle, handler: unsafe extern "C" fn(Handle, Text), state: Handle);

    pub fn lakescan_context_create(options: Handle, context: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_context_release(context: Handle);

    pub fn lakescan_table_open(
        context: Handle, location: Text, options: Handle, table: *mut Handle, error: *mut Error,
    ) -> c_int;
    pub fn lakescan_table_release(table: Handle);
    pub fn lakescan_table_format(table: Handle) -> Text;
    pub fn lakescan_table_version(table: Handle) -> i64;
    pub fn lakescan_table_columns(table: Handle, stream: *mut Stream, error: *mut Error) -> c_int;

    pub fn lakescan_scan_create(
        table: Handle, options: Handle, scan: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_scan_create_from_splits(
        context: Handle, splits: *const Handle, count: usize, options: Handle, scan: *mut Handle,
        error: *mut Error,
    ) -> c_int;
    pub fn lakescan_scan_release(scan: Handle);
    pub fn lakescan_scan_schema(scan: Handle, schema: *mut Schema, error: *mut Error) -> c_int;
    pub fn lakescan_scan_stream(scan: Handle, stream: *mut Stream, error: *mut Error) -> c_int;
    pub fn lakescan_scan_files(scan: Handle, stream: *mut Stream, error: *mut Error) -> c_int;
    pub fn lakescan_scan_cancel(scan: Handle);
    pub fn lakescan_scan_tighten(scan: Handle, filter: Handle, error: *mut Error) -> c_int;
    pub fn lakescan_scan_metric(scan: Handle, name: Text) -> i64;
    pub fn lakescan_scan_engine(scan: Handle) -> Text;
    pub fn lakescan_stream_error(stream: *const Stream, error: *mut Error) -> c_int;

    pub fn lakescan_scan_plan(scan: Handle, plan: *mut Handle, error: *mut Error) -> c_int;
    pub fn lakescan_plan_release(plan: Handle);
    pub fn lakescan_plan_balance(plan: Handle, partitions: usize, error: *mut Error) -> c_int;
    pub fn lakescan_plan_next(plan: Handle, split: *mut Handle, error: *mut Error) -> c_int;

    pub fn lakescan_split_release(split: Handle);
    pub fn lakescan_split_partition(split: Handle) -> usize;
    pub fn lakescan_split_value_count(split: Handle) -> usize;
    pub fn lakescan_split_value_name(split: Handle, index: usize) -> Text;
    pub fn lakescan_split_value(split: Handle, index: usize) -> Text;
}
