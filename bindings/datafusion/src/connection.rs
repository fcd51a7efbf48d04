//! One of the library's catalogs. Every call blocks.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::ptr::{null, null_mut};

use arrow::array::AsArray;
use datafusion::error::Result;

use crate::handles::{Owned, Stream, terminated};
use crate::layout::column;
use crate::provider::LakescanTable;
use crate::sys::{self, Error, Handle, Text};
use crate::table::TableOptions;

#[rustfmt::skip]
unsafe extern "C" {
    fn lakescan_catalog_open(
        context: Handle, url: Text, options: Handle, catalog: *mut Handle, error: *mut Error,
    ) -> c_int;
    fn lakescan_catalog_release(catalog: Handle);
    fn lakescan_catalog_tables(
        catalog: Handle, parent: Text, stream: *mut sys::Stream, error: *mut Error) -> c_int;
    fn lakescan_catalog_open_table(
        catalog: Handle, identifier: Text, options: Handle, table: *mut Handle, error: *mut Error,
    ) -> c_int;
}

#[derive(Debug)]
pub struct Connection(Owned);

impl Connection {
    pub fn open(url: &str, options: &TableOptions) -> Result<Self> {
        let (url, context) = (terminated(url)?, options.to_context()?);
        // SAFETY: the context is alive.
        let catalog = Owned::new(lakescan_catalog_release, |out, error| unsafe {
            lakescan_catalog_open(context.handle(), url.as_ptr(), null_mut(), out, error)
        })?;
        Ok(Self(catalog))
    }

    /// Those that hold a table, at any depth.
    pub fn namespaces(&self) -> Result<Vec<String>> {
        self.list(null(), "namespace")
    }

    pub fn tables(&self, namespace: &str) -> Result<Vec<String>> {
        self.list(terminated(namespace)?.as_ptr(), "name")
    }

    /// The distinct values in one column of the listing of tables.
    fn list(&self, parent: Text, heading: &str) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        // SAFETY: the catalog is alive, and `parent` is null or ends with a zero.
        let mut listing = Stream::new(|out, error| unsafe {
            lakescan_catalog_tables(self.0.handle(), parent, out, error)
        })?;
        while let Some(listing) = &mut listing
            && let Some(batch) = listing.next_batch()?
        {
            let values = column(&batch, heading)?.as_string::<i32>();
            names.extend(values.iter().flatten().map(str::to_owned));
        }
        Ok(Vec::from_iter(names))
    }

    /// `namespace` is written as the library writes it, and `name` is one plain level.
    pub fn table(&self, namespace: &str, name: &str) -> Result<LakescanTable> {
        let identifier = terminated(&match name.contains(['.', '"', '`']) {
            true => format!("{namespace}.\"{}\"", name.replace('"', "\"\"")),
            false => format!("{namespace}.{name}"),
        })?;
        let catalog = self.0.handle();
        // SAFETY: the catalog is alive.
        LakescanTable::opened_by(|out, error| unsafe {
            lakescan_catalog_open_table(catalog, identifier.as_ptr(), null_mut(), out, error)
        })
    }
}
