//! A catalog as DataFusion's planner and its information schema see it.
//!
//! DataFusion's listings cannot fail, but it goes on to look up each name that they give, and that
//! can. So a listing that fails gives one name, which states the failure, and whose look-up returns it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::datatypes::{Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{CatalogProvider, SchemaProvider, Session, TableProvider};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::SessionStateDefaults;
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_plan::ExecutionPlan;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task;

use crate::connection::Connection;
use crate::error::{Error, blocking};
use crate::table::TableOptions;

/// How the name that stands for a failed listing starts.
const FAILED: &str = "(not listed) ";

/// The statuses that concern one table, and say nothing of the others.
const OF_ONE_TABLE: [&str; 5] = [
    "corrupt",
    "denied",
    "not_a_table",
    "not_found",
    "unsupported",
];

fn status_of(error: &DataFusionError) -> &str {
    let DataFusionError::External(source) = error else {
        return "";
    };
    source.downcast_ref::<Error>().map_or("", |it| &it.status)
}

/// For the methods that cannot await. A worker first hands its other tasks to another thread.
fn block_in_place<T>(work: impl FnOnce() -> T) -> T {
    let flavor = Handle::try_current().map(|runtime| runtime.runtime_flavor());
    match task::try_id().is_some() && matches!(flavor, Ok(RuntimeFlavor::MultiThread)) {
        true => task::block_in_place(work),
        false => work(),
    }
}

/// DataFusion also looks a table function's name up as a table's, in the default schema.
fn is_table_function(name: &str) -> bool {
    let functions = SessionStateDefaults::default_table_functions();
    functions.iter().any(|function| function.name() == name)
}

/// A catalog whose namespaces are schemas. Each look-up of a table opens its latest version.
#[derive(Clone, Debug)]
pub struct LakescanCatalog {
    connection: Arc<Connection>,
    /// That of the latest listing that failed.
    failure: Arc<Mutex<Option<Arc<DataFusionError>>>>,
}

impl LakescanCatalog {
    /// Connects to what `lakescan_catalog_open` takes as `url`. The tables inherit `options`.
    pub async fn open(url: &str, options: TableOptions) -> Result<Self> {
        let url = url.to_owned();
        let connection = blocking(move || Connection::open(&url, &options)).await?;
        Ok(Self {
            connection: Arc::new(connection),
            failure: Arc::default(),
        })
    }

    fn list(&self, names: impl FnOnce(&Connection) -> Result<Vec<String>>) -> Vec<String> {
        block_in_place(|| names(&self.connection)).unwrap_or_else(|error| {
            let name = format!("{FAILED}{}", error.message());
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(error));
            vec![name]
        })
    }

    fn check_listed(&self, name: &str) -> Result<()> {
        match &*self.failure.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(failure) if name.starts_with(FAILED) => Err(failure.into()),
            _ => Ok(()),
        }
    }
}

impl CatalogProvider for LakescanCatalog {
    fn schema_names(&self) -> Vec<String> {
        self.list(Connection::namespaces)
    }

    /// Whether it exists shows when a table is looked up, where an error can say so.
    fn schema(&self, name: &str) -> Option<Arc<dyn SchemaProvider>> {
        Some(Arc::new(Namespace {
            catalog: self.clone(),
            name: name.to_owned(),
            listed: AtomicBool::new(false),
        }))
    }
}

/// DataFusion asks for a new one in each statement.
#[derive(Debug)]
struct Namespace {
    catalog: LakescanCatalog,
    name: String,
    /// It serves the information schema, which one unreadable table must not fail.
    listed: AtomicBool,
}

#[async_trait]
impl SchemaProvider for Namespace {
    fn table_names(&self) -> Vec<String> {
        self.listed.store(true, Relaxed);
        match self.catalog.check_listed(&self.name) {
            Ok(()) => self.catalog.list(|it| it.tables(&self.name)),
            Err(_) => vec![self.name.clone()],
        }
    }

    async fn table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        self.catalog.check_listed(name)?;
        let connection = self.catalog.connection.clone();
        let (namespace, table) = (self.name.clone(), name.to_owned());
        match blocking(move || connection.table(&namespace, &table)).await {
            Ok(table) => Ok(Some(Arc::new(table))),
            Err(error)
                if self.listed.load(Relaxed) && OF_ONE_TABLE.contains(&status_of(&error)) =>
            {
                let message = error.message();
                log::warn!(
                    "a table is listed without columns: {}",
                    message.escape_debug()
                );
                Ok(Some(Arc::new(Unreadable(Arc::new(error)))))
            }
            Err(error) if status_of(&error) == "not_found" && is_table_function(name) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn table_type(&self, name: &str) -> Result<Option<TableType>> {
        self.catalog.check_listed(name)?;
        match self.listed.load(Relaxed) {
            true => Ok(Some(TableType::Base)),
            false => Ok(self.table(name).await?.map(|table| table.table_type())),
        }
    }

    /// In doubt it does, so that the look-up which follows gives the error.
    fn table_exist(&self, name: &str) -> bool {
        let found = block_in_place(|| self.catalog.connection.table(&self.name, name));
        !found.is_err_and(|error| status_of(&error) == "not_found")
    }
}

/// A listed table that failed to open. It has no columns, and a scan gives that failure.
#[derive(Debug)]
struct Unreadable(Arc<DataFusionError>);

#[async_trait]
impl TableProvider for Unreadable {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::empty())
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        _: Option<&[usize]>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Err((&self.0).into())
    }
}
