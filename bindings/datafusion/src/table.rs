//! Opening a table from Rust.

use std::ffi::{c_char, c_int};
use std::ptr::null_mut;
use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::{DataType, FieldRef, Schema};
use datafusion::common::plan_err;
use datafusion::error::Result;

use crate::error::blocking;
use crate::handles::{Options, Origin, Owned, Scan, Stream, copied, terminated};
use crate::layout::column;
use crate::provider::LakescanTable;
use crate::sys::{self, Error, Handle, Text};

#[rustfmt::skip]
unsafe extern "C" {
    fn lakescan_options_set_warning_handler(
        options: Handle, handler: unsafe extern "C" fn(Handle, Text), state: Handle);
    fn lakescan_context_create(options: Handle, context: *mut Handle, error: *mut Error) -> c_int;
    fn lakescan_context_release(context: Handle);
    fn lakescan_table_open(
        context: Handle, location: Text, options: Handle, table: *mut Handle, error: *mut Error,
    ) -> c_int;
    fn lakescan_table_release(table: Handle);
    fn lakescan_table_format(table: Handle) -> Text;
    fn lakescan_table_version(table: Handle) -> i64;
    fn lakescan_table_columns(
        table: Handle, stream: *mut sys::Stream, error: *mut Error) -> c_int;
    fn lakescan_scan_create(
        table: Handle, options: Handle, scan: *mut Handle, error: *mut Error) -> c_int;
}

/// The settings that follow from the query and the session.
const RESERVED: [&str; 6] = [
    "columns",
    "where",
    "filter_mode",
    "limit",
    "strings",
    "batch_rows",
];

/// How to open a table, or a catalog and its tables.
#[derive(Clone, Default)]
pub struct TableOptions {
    settings: Vec<(String, String)>,
    plain_strings: bool,
}

impl TableOptions {
    /// Adds one of the settings that `lakescan.h` lists, such as `at` or a store's credentials.
    pub fn set(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((key.into(), value.to_string()));
        self
    }

    /// By default strings and binaries are views, and dictionaries in partition columns. With
    /// `false` they are all plain.
    pub fn with_view_types(mut self, views: bool) -> Self {
        self.plain_strings = !views;
        self
    }

    /// A context that holds all the settings, which its tables and catalogs inherit.
    pub(crate) fn to_context(&self) -> Result<Owned> {
        unsafe extern "C" fn warn(_: Handle, message: *const c_char) {
            // SAFETY: the library's text ends with a zero.
            let message = unsafe { copied(message) }.unwrap_or_default();
            log::warn!("{}", message.escape_debug());
        }
        let mut options = Options::new()?;
        // SAFETY: the options are alive, and the handler has no state.
        unsafe { lakescan_options_set_warning_handler(options.0.handle(), warn, null_mut()) };
        options.set("strings", if self.plain_strings { "plain" } else { "view" })?;
        for (key, value) in &self.settings {
            if RESERVED.contains(&key.as_str()) {
                return plan_err!("the lakescan setting '{key}' is the provider's to make");
            }
            options.set(key, value)?;
        }
        // SAFETY: the options are alive.
        Owned::new(lakescan_context_release, |out, error| unsafe {
            lakescan_context_create(options.0.handle(), out, error)
        })
    }
}

#[derive(Debug)]
struct Table(Owned);

impl Table {
    fn partition_columns(&self) -> Result<Vec<String>> {
        let mut partitions = Vec::new();
        // SAFETY: the table is alive.
        let mut listing = Stream::new(|out, error| unsafe {
            lakescan_table_columns(self.0.handle(), out, error)
        })?;
        while let Some(listing) = &mut listing
            && let Some(batch) = listing.next_batch()?
        {
            let names = column(&batch, "name")?.as_string::<i32>();
            let chosen = column(&batch, "partition")?.as_boolean().values();
            partitions.extend(chosen.set_indices().map(|row| names.value(row).to_owned()));
        }
        Ok(partitions)
    }
}

impl Origin for Table {
    fn facts(&self) -> Vec<String> {
        // SAFETY: the table is alive.
        let (format, version) = unsafe {
            let format = copied(lakescan_table_format(self.0.handle()));
            (format, lakescan_table_version(self.0.handle()))
        };
        let format = format.map(|format| format!("format={format}"));
        let version = (version >= 0).then(|| format!("version={version}"));
        format.into_iter().chain(version).collect()
    }
}

/// Makes dictionaries of the partition columns that are views.
fn with_dictionaries(schema: &Schema, partitions: &[String]) -> Schema {
    let convert = |field: &FieldRef| {
        let values = match field.data_type() {
            DataType::Utf8View if partitions.contains(field.name()) => DataType::Utf8,
            DataType::BinaryView if partitions.contains(field.name()) => DataType::Binary,
            _ => return field.clone(),
        };
        let kind = DataType::Dictionary(Box::new(DataType::Int32), Box::new(values));
        Arc::new(field.as_ref().clone().with_data_type(kind))
    };
    Schema::new(Vec::from_iter(schema.fields().iter().map(convert)))
}

impl LakescanTable {
    /// Finds the table's format, version and schema.
    pub async fn open(location: &str, options: TableOptions) -> Result<Self> {
        let location = terminated(location)?;
        blocking(move || {
            let context = options.to_context()?;
            // SAFETY: the context is alive.
            Self::opened_by(|out, error| unsafe {
                lakescan_table_open(context.handle(), location.as_ptr(), null_mut(), out, error)
            })
        })
        .await
    }

    /// `open` hands out one of the library's tables.
    pub(crate) fn opened_by(open: impl FnOnce(*mut Handle, *mut Error) -> c_int) -> Result<Self> {
        let table = Arc::new(Table(Owned::new(lakescan_table_release, open)?));
        // SAFETY: the table is alive.
        let scan = Scan::new(table.clone(), |out, error| unsafe {
            lakescan_scan_create(table.0.handle(), null_mut(), out, error)
        })?;
        let schema = with_dictionaries(&scan.schema()?, &table.partition_columns()?);
        Ok(Self::new(scan, schema))
    }
}
