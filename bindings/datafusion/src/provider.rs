//! The table as DataFusion's planner sees it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::{Int64Type, Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::{Statistics, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown as PushDown, TableType};
use datafusion::physical_expr::expressions::col;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::projection::ProjectionExec;
use tokio::sync::OnceCell;

use crate::builder::Filter;
use crate::error::blocking;
use crate::exec::{LakescanExec, Planned, Work};
use crate::handles::{CancelOnDrop, Scan, Settings, Table};
use crate::{filter, layout};

/// The settings that follow from the query and the session.
const RESERVED: [&str; 6] = [
    "columns",
    "where",
    "filter_mode",
    "limit",
    "strings",
    "batch_rows",
];

/// How to open a table.
#[derive(Clone, Default)]
pub struct TableOptions {
    settings: Settings,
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
}

/// One version of a Delta Lake, Iceberg or Hudi table, or one data file.
#[derive(Debug)]
pub struct LakescanTable {
    table: Arc<Table>,
    schema: SchemaRef,
    rows: OnceCell<Precision<usize>>,
}

/// From the table's metadata alone.
fn count_rows(scan: &Scan) -> Result<Precision<usize>> {
    let mut total = Some(0_usize);
    let mut files = scan.files()?;
    while total.is_some()
        && let Some(batch) = files.next_batch()?
    {
        for rows in layout::column(&batch, "rows")?.as_primitive::<Int64Type>() {
            total = total.and_then(|total| total.checked_add(rows?.try_into().ok()?));
        }
    }
    Ok(total.map_or(Precision::Absent, Precision::Exact))
}

fn column_list(schema: &Schema) -> String {
    let mut seen = HashSet::new();
    let names = schema.fields().iter().map(|field| field.name());
    let names = names.filter(|name| seen.insert(*name));
    Vec::from_iter(names.map(|name| format!("\"{}\"", name.replace('"', "\"\"")))).join(",")
}

impl LakescanTable {
    /// Finds the table's format, version and schema. Needs a Tokio runtime.
    pub async fn open(location: &str, options: TableOptions) -> Result<Self> {
        let mut keys = options.settings.iter().map(|(key, _)| key.as_str());
        if let Some(key) = keys.find(|key| RESERVED.contains(key)) {
            return plan_err!("the lakescan setting '{key}' is the provider's to make");
        }
        let strings = if options.plain_strings {
            "plain"
        } else {
            "view"
        };
        // DataFusion's partitions are what runs in parallel.
        let mut settings: Settings = vec![("threads".into(), "1".into())];
        settings.push(("strings".into(), strings.into()));
        settings.extend(options.settings);
        let location = location.to_owned();
        blocking(move || {
            let table = Table::open(&location, &settings)?;
            let schema = table.scan(&Settings::new(), None)?.schema()?;
            Ok(Self {
                schema: Arc::new(layout::with_dictionaries(&schema, &table)?),
                table: Arc::new(table),
                rows: OnceCell::new(),
            })
        })
        .await
    }

    /// Runs `work` on a new scan, which is cancelled if this future is dropped.
    async fn with_scan<T: Send + 'static>(
        &self,
        query: Settings,
        filter: Option<Filter>,
        work: impl FnOnce(&Scan) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let table = self.table.clone();
        let scan = blocking(move || table.scan(&query, filter.as_ref())).await?;
        let _guard = CancelOnDrop(scan.clone());
        blocking(move || work(&scan)).await
    }

    /// The table never changes, so its files are listed once. A query that needs those that cannot
    /// be listed fails by itself.
    async fn rows(&self, session: &dyn Session) -> Precision<usize> {
        if !session.config().collect_statistics() {
            return Precision::Absent;
        }
        let count = || self.with_scan(Settings::new(), None, count_rows);
        let rows = self.rows.get_or_try_init(count).await;
        rows.copied().unwrap_or_default()
    }

    async fn plan(
        &self,
        session: &dyn Session,
        columns: &[usize],
        filter: Option<Filter>,
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let schema = Arc::new(self.schema.project(columns)?);
        let limit = limit.filter(|&limit| i64::try_from(limit).is_ok());
        let query: Settings = vec![("columns".into(), column_list(&schema))];
        let partitions = session.config().target_partitions().max(1);
        let plan = self.with_scan(query.clone(), filter.clone(), move |scan| {
            let engine = scan.engine();
            if engine == "kernel" {
                return Ok((engine, Work::Whole(query), Vec::new()));
            }
            let work = Work::Splits(scan.balance(partitions)?);
            let metrics = vec![
                ("files_kept", scan.metric(c"files_kept")),
                ("files_pruned", scan.metric(c"files_pruned")),
                ("bytes_read", scan.metric(c"bytes_read")),
                ("requests", scan.metric(c"requests")),
            ];
            Ok((engine, work, metrics))
        });
        let (engine, work, metrics) = plan.await?;
        let rows = self.rows(session).await;
        let whole = filter.is_none() && limit.is_none();
        Ok(Arc::new(LakescanExec::new(Planned {
            table: self.table.clone(),
            schema,
            engine,
            filter,
            limit,
            rows: if whole { rows } else { rows.to_inexact() },
            work,
            metrics,
        })))
    }
}

#[async_trait]
impl TableProvider for LakescanTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn statistics(&self) -> Option<Statistics> {
        Some(Statistics::new_unknown(&self.schema).with_num_rows(*self.rows.get()?))
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<PushDown>> {
        let classify = |expr: &&Expr| match filter::translate(expr, &self.schema) {
            Some(translation) if translation.exact => PushDown::Exact,
            Some(_) => PushDown::Inexact,
            None => PushDown::Unsupported,
        };
        Ok(filters.iter().map(classify).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let count = self.schema.fields().len();
        let wanted = projection.map_or_else(|| (0..count).collect(), <[usize]>::to_vec);
        if let Some(index) = wanted.iter().find(|&&index| index >= count) {
            return plan_err!("the table has {count} columns, so none is {index}");
        }
        let mut residuals = Vec::new();
        let mut parts = Vec::new();
        for expr in filters {
            let translation = filter::translate(expr, &self.schema);
            if !translation.as_ref().is_some_and(|it| it.exact) {
                residuals.push(expr.clone());
            }
            parts.extend(translation.map(|it| it.filter));
        }
        let filter = (!parts.is_empty())
            .then(|| Filter::all(&parts))
            .transpose()?;
        let Some(residual) = conjunction(residuals) else {
            return self.plan(session, &wanted, filter, limit).await;
        };

        // DataFusion goes on simplifying a filter after we have called it exact, perhaps into one
        // that is not. Nobody else would apply it then. Nor may its rows count against the limit.
        let mut read = BTreeSet::from_iter(wanted.iter().copied());
        for column in residual.column_refs() {
            read.insert(self.schema.index_of(&column.name)?);
        }
        let scan = self
            .plan(session, &Vec::from_iter(read), filter, None)
            .await?;
        let schema = scan.schema();
        let residual = session.create_physical_expr(residual, &schema.clone().try_into()?)?;
        let columns = wanted.iter().map(|&index| {
            let name = self.schema.field(index).name();
            Ok((col(name, &schema)?, name.clone()))
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let filtered = Arc::new(FilterExec::try_new(residual, scan)?);
        Ok(Arc::new(ProjectionExec::try_new(columns, filtered)?))
    }
}
