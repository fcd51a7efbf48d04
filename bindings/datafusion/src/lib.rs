//! A DataFusion table provider for Delta Lake, Iceberg and Hudi tables, over lakescan's C library.
//!
//! ```no_run
//! # async fn example() -> datafusion::error::Result<()> {
//! let context = datafusion::prelude::SessionContext::new();
//! lakescan_datafusion::register_table(&context, "orders", "/data/orders").await?;
//! context.sql("SELECT count(*) FROM orders").await?.show().await
//! # }
//! ```

mod builder;
mod catalog;
mod connection;
mod dynamic;
mod error;
mod estimate;
mod exec;
mod filter;
mod handles;
mod layout;
mod operand;
mod provider;
mod reader;
mod run;
mod statistics;
mod sys;
mod table;

use std::sync::Arc;

use datafusion::common::TableReference;
use datafusion::error::Result;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::prelude::SessionContext;

pub use catalog::LakescanCatalog;
pub use error::Error;
pub use exec::LakescanExec;
pub use provider::LakescanTable;
pub use table::TableOptions;

// The adapter in `python/` shares most modules, and has its own of these three.
type Projection = [usize];
const EXPLAINS_BY_NAME: bool = false;

fn hand_over(scan: Arc<dyn ExecutionPlan>) -> Result<Arc<dyn ExecutionPlan>> {
    Ok(scan)
}

/// Opens the latest version of the table at `location`, whatever its format, under `name`.
pub async fn register_table(
    context: &SessionContext,
    name: impl Into<TableReference>,
    location: &str,
) -> Result<()> {
    let table = LakescanTable::open(location, TableOptions::default()).await?;
    context.register_table(name, Arc::new(table))?;
    Ok(())
}

/// Makes the tables of the catalog at `url` known to SQL as `name.namespace.table`.
pub async fn register_catalog(
    context: &SessionContext,
    name: &str,
    url: &str,
    options: TableOptions,
) -> Result<()> {
    let catalog = LakescanCatalog::open(url, options).await?;
    context.register_catalog(name, Arc::new(catalog));
    Ok(())
}
