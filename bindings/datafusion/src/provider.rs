//! The table as DataFusion's planner sees it.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use arrow::datatypes::{Schema, SchemaRef};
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

use crate::builder::Filter;
use crate::error::blocking;
use crate::estimate::Estimator;
use crate::exec::{LakescanExec, Planned};
use crate::filter::{self, Translation};
use crate::handles::{CancelOnDrop, Options, Scan};
use crate::run::Hints;
use crate::statistics::statistics;

/// The library's own limit on `batch_rows`.
const MOST_BATCH_ROWS: usize = 1 << 24;

/// A scan with a limit is one task, so a larger limit is left to DataFusion.
const LARGEST_LIMIT: usize = 1 << 16;

/// A scan of more columns is unlikely to be only for their `min` and `max`.
const MOST_ANSWERED_COLUMNS: usize = 3;

/// One version of a Delta Lake, Iceberg or Hudi table, or one data file.
#[derive(Debug)]
pub struct LakescanTable {
    scan: Scan,
    schema: SchemaRef,
    used: AtomicBool,
    /// Those of a remote table, with all its rows and columns.
    kept_statistics: OnceLock<Statistics>,
}

impl LakescanTable {
    pub(crate) fn new(scan: Scan, schema: Schema) -> Self {
        let schema = Arc::new(schema);
        Self {
            scan,
            schema,
            used: AtomicBool::new(false),
            kept_statistics: OnceLock::new(),
        }
    }

    fn translate(&self, expr: &Expr) -> Option<Translation> {
        let translate = || filter::translate(expr, &self.schema);
        self.scan.takes_filters().then(translate)?
    }

    fn derive(&self, columns: &Schema, mut options: Options) -> Result<Scan> {
        options.set("columns", "")?;
        let mut seen = BTreeSet::new();
        let names = columns.fields().iter().map(|field| field.name());
        for name in names.filter(|name| seen.insert(*name)) {
            options.add_column(name)?;
        }
        self.scan.derive(&options)
    }

    async fn ask_statistics(&self, columns: SchemaRef, options: Options) -> Result<Statistics> {
        let guard = CancelOnDrop(self.derive(&columns, options)?);
        let scan = guard.0.clone();
        blocking(move || statistics(&scan, &columns)).await
    }

    /// To spare queries a round trip, a remote table keeps its statistics. It may have been replaced
    /// since, so those are only estimates, and a scan that could be answered from them asks again.
    /// A first look-up does not read all the metadata for them.
    async fn statistics_of(
        &self,
        columns: &[usize],
        options: Options,
        whole: bool,
    ) -> Result<Statistics> {
        let choose = |all: &Statistics| {
            let chosen = columns.iter().map(|&it| all.column_statistics[it].clone());
            Statistics {
                column_statistics: chosen.collect(),
                ..*all
            }
        };
        let could_answer = |known: &Statistics| {
            let mut maxima = known.column_statistics.iter().map(|it| &it.max_value);
            whole
                && columns.len() <= MOST_ANSWERED_COLUMNS
                && maxima.all(|it| it.is_exact() == Some(true))
        };
        if let Some(kept) = self.kept_statistics.get().map(choose) {
            if !could_answer(&kept) {
                return Ok(kept.to_inexact());
            }
        } else if !self.scan.is_local() && (self.used.swap(true, Relaxed) || whole) {
            let all = self.ask_statistics(self.schema(), Options::new()?).await?;
            let chosen = choose(&all);
            self.kept_statistics.get_or_init(|| all);
            return Ok(if whole { chosen } else { chosen.to_inexact() });
        }
        let columns = Arc::new(self.schema.project(columns)?);
        self.ask_statistics(columns, options).await
    }

    async fn plan(
        &self,
        session: &dyn Session,
        columns: &[usize],
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let config = session.config();
        let batch_rows = config.batch_size().min(MOST_BATCH_ROWS);
        let (mut parts, mut exact) = (Vec::new(), Vec::new());
        for expr in filters {
            if let Some(translation) = self.translate(expr) {
                parts.push(translation.filter);
                exact.extend(translation.exact.then_some(expr));
            }
        }
        let filter = (!parts.is_empty()).then(|| Filter::all(&parts));
        let filter = filter.transpose()?;
        let own_limit = limit.filter(|&limit| filters.is_empty() && limit <= LARGEST_LIMIT);
        let options = || {
            let mut options = Options::new()?;
            options.set("batch_rows", batch_rows)?;
            filter.iter().for_each(|it| options.set_filter(it));
            own_limit.map_or(Ok(()), |it| options.set("limit", it))?;
            Result::<_>::Ok(options)
        };
        let schema = Arc::new(self.schema.project(columns)?);
        let scan = self.derive(&schema, options()?)?;

        // The estimate needs the bounds of the filters' columns too.
        let named = exact.iter().flat_map(|expr| expr.column_refs());
        let named = named.filter_map(|column| self.schema.index_of(&column.name).ok());
        let measured = Vec::from_iter(columns.iter().copied().chain(named));
        let whole = filter.is_none() && own_limit.is_none();
        let found = match config.collect_statistics() {
            true => self.statistics_of(&measured, options()?, whole).await.ok(),
            false => None,
        };
        // If the files cannot be listed, a query that needs them fails by itself.
        let measured = self.schema.project(&measured)?;
        let mut statistics = found.unwrap_or_else(|| Statistics::new_unknown(&measured));
        let most_rows = statistics.num_rows.get_value().copied();
        if let Precision::Inexact(rows) = statistics.num_rows {
            let estimator = Estimator {
                schema: &measured,
                statistics: &statistics,
            };
            let rows = rows as f64 * estimator.share(exact);
            statistics.num_rows =
                Precision::Inexact((rows as usize).max(1).min(own_limit.unwrap_or(usize::MAX)));
        }
        statistics.column_statistics.truncate(columns.len());

        let one_task = !self.scan.takes_filters() || scan.engine() == "kernel";
        let shares_work = config.options().execution.enable_file_stream_work_stealing;
        let partitions = match shares_work && !one_task && own_limit.is_none() {
            true => most_rows.map_or(usize::MAX, |rows| rows.div_ceil(batch_rows)),
            false => 1,
        };
        let planned = Planned {
            scan,
            schema,
            filter,
            limit,
            statistics,
            partitions: partitions.min(config.target_partitions()).max(1),
            batch_rows,
            blocks: !self.scan.is_local() || one_task,
        };
        Ok(Arc::new(LakescanExec::new(
            Arc::new(planned),
            Hints::default(),
        )))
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

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<PushDown>> {
        let classify = |expr: &&Expr| match self.translate(expr) {
            Some(translation) if translation.exact => PushDown::Exact,
            Some(_) => PushDown::Inexact,
            None => PushDown::Unsupported,
        };
        Ok(filters.iter().map(classify).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&crate::Projection>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let count = self.schema.fields().len();
        let wanted = projection.map_or_else(|| (0..count).collect(), |it| it.to_vec());
        if let Some(index) = wanted.iter().find(|&&index| index >= count) {
            return plan_err!("the table has {count} columns, so none is {index}");
        }
        let is_residual = |expr: &&Expr| {
            !filter::was_never_exact(expr, &self.schema)
                && !self.translate(expr).is_some_and(|it| it.exact)
        };
        let residuals = filters.iter().filter(is_residual).cloned();
        let Some(residual) = conjunction(residuals) else {
            return crate::hand_over(self.plan(session, &wanted, filters, limit).await?);
        };

        // DataFusion goes on simplifying a filter after we have called it exact, perhaps into one
        // that is not. Nobody else would apply it then.
        let mut read = BTreeSet::from_iter(wanted.iter().copied());
        for column in residual.column_refs() {
            read.insert(self.schema.index_of(&column.name)?);
        }
        let scan = self
            .plan(session, &Vec::from_iter(read), filters, None)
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
