//! One version of a table, or the change feed of a range of versions.

use std::ffi::CString;
use std::sync::Arc;

use delta_kernel::schema::StructType;
use delta_kernel::table_changes::TableChanges;
use delta_kernel::{KernelError, KernelResult, Snapshot, SnapshotRef, Version};
use serde_json::Value;

use crate::host::{Host, folder_url};

pub enum Source {
    Snapshot(SnapshotRef),
    Changes(Arc<TableChanges>),
}

pub struct Table {
    pub source: Source,
    /// As the log would write it, without the change feed's columns.
    pub schema_json: CString,
}

/// Gives intervals the types that files store them in: months, and microseconds.
fn lower_intervals(kind: &mut Value) {
    match kind.as_str() {
        Some("interval year to month") => *kind = "integer".into(),
        Some("interval day to second") => *kind = "long".into(),
        _ => {}
    }
    for key in ["type", "elementType", "keyType", "valueType"] {
        kind.get_mut(key).into_iter().for_each(lower_intervals);
    }
    let fields = kind.get_mut("fields").and_then(Value::as_array_mut);
    fields.into_iter().flatten().for_each(lower_intervals);
}

fn describe(schema: &StructType, added_columns: usize) -> KernelResult<CString> {
    let mut json = serde_json::to_value(schema)?;
    if let Some(fields) = json["fields"].as_array_mut() {
        fields.truncate(fields.len() - added_columns);
    }
    lower_intervals(&mut json);
    CString::new(json.to_string()).map_err(KernelError::generic)
}

impl Table {
    pub fn open(
        host: Host,
        location: &str,
        version: Version,
        first_change: Option<Version>,
    ) -> KernelResult<Self> {
        let root = folder_url(location)?;
        Ok(if let Some(first) = first_change {
            let changes = TableChanges::try_new(root, &host, first, Some(version))?;
            Self {
                schema_json: describe(changes.schema(), 3)?,
                source: Source::Changes(Arc::new(changes)),
            }
        } else {
            let snapshot = Snapshot::builder_for(root);
            let snapshot = snapshot.at_version(version).build(&host)?;
            // Only a scan checks the reader features.
            snapshot.clone().scan_builder().build()?;
            Self {
                schema_json: describe(&snapshot.schema(), 0)?,
                source: Source::Snapshot(snapshot),
            }
        })
    }
}
