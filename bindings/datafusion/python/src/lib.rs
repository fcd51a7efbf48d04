//! The table provider, built against the DataFusion of the Python package and handed to it through
//! DataFusion's FFI. `lakescan/_datafusion.py` calls these functions.

#[path = "../../src/builder.rs"]
mod builder;
#[path = "../../src/dynamic.rs"]
mod dynamic;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/estimate.rs"]
mod estimate;
#[path = "../../src/exec.rs"]
mod exec;
#[path = "../../src/filter.rs"]
mod filter;
#[path = "../../src/handles.rs"]
mod handles;
#[path = "../../src/layout.rs"]
mod layout;
#[path = "../../src/operand.rs"]
mod operand;
#[path = "../../src/provider.rs"]
mod provider;
#[path = "../../src/reader.rs"]
mod reader;
#[path = "../../src/run.rs"]
mod run;
#[path = "../../src/statistics.rs"]
mod statistics;
#[path = "../../src/sys.rs"]
mod sys;

mod capsule;
mod codec;
mod collector;
mod keys;
mod lineage;
mod plan_ffi;
mod rule;
mod rule_ffi;
mod source;
mod threshold;

use std::ffi::CStr;
use std::sync::Arc;

use datafusion_ffi::physical_optimizer::FFI_PhysicalOptimizerRule;
use datafusion_ffi::table_provider::FFI_TableProvider;

use crate::capsule::{Capsuled, Object};
pub use crate::error::Error;
use crate::plan_ffi::exported as hand_over;
use crate::provider::LakescanTable;

type Projection = Vec<usize>;

/// Only a node's name crosses the FFI for `EXPLAIN`.
const EXPLAINS_BY_NAME: bool = true;

impl Capsuled for FFI_TableProvider {
    const NAME: &CStr = c"datafusion_table_provider";
}

impl Capsuled for FFI_PhysicalOptimizerRule {
    const NAME: &CStr = c"datafusion_physical_optimizer_rule";
}

/// A provider's capsule, or null with an exception set.
///
/// # Safety
/// The caller holds the GIL, and `source` is a Python object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn table_provider(source: Object) -> Object {
    // SAFETY: the caller's promise.
    unsafe {
        let source = capsule::content(source, c"lakescan_source");
        if source.is_null() {
            return source;
        }
        let table = source::scan_of(&*source.cast()).and_then(|scan| {
            let schema = scan.schema()?;
            Ok(Arc::new(LakescanTable::new(scan, schema)))
        });
        match table {
            Ok(table) => capsule::wrap(codec::exported(table)),
            Err(error) => capsule::raise(&error.to_string()),
        }
    }
}

/// The capsule of the rule that brings dynamic filters to the scans.
///
/// # Safety
/// The caller holds the GIL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn optimizer_rule() -> Object {
    // SAFETY: the caller's promise.
    unsafe { capsule::wrap(rule_ffi::exported()) }
}
