//! The scan as a node of the physical plan.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{Statistics, internal_err};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_expr::{DynamicFilterTracking, EquivalenceProperties, PhysicalExprRef};
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_plan::execution_plan::{
    Boundedness, EmissionType, SchedulingType, apply_expression_roots,
};
use datafusion::physical_plan::filter_pushdown::{
    ChildPushdownResult, FilterPushdownPhase, FilterPushdownPropagation,
};
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties,
    SendableRecordBatchStream, StatisticsArgs,
};

use crate::builder::Filter;
use crate::handles::{Settings, Split, Table};
use crate::partition::{Partition, counter};

/// The library's own limit on `batch_rows`.
const MOST_BATCH_ROWS: usize = 1 << 24;

#[derive(Debug)]
pub enum Work {
    /// Each partition's splits.
    Splits(Vec<Vec<Split>>),
    /// The query but for its filter, for an engine that has no splits.
    Whole(Settings),
}

/// What planning has settled.
#[derive(Debug)]
pub struct Planned {
    pub table: Arc<Table>,
    pub schema: SchemaRef,
    pub engine: String,
    pub filter: Option<Filter>,
    /// For each partition.
    pub limit: Option<usize>,
    pub rows: Precision<usize>,
    pub work: Work,
    pub metrics: Vec<(&'static str, usize)>,
}

/// A scan of a [`LakescanTable`](crate::LakescanTable).
#[derive(Clone, Debug)]
pub struct LakescanExec {
    planned: Arc<Planned>,
    dynamic_filters: Vec<PhysicalExprRef>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl LakescanExec {
    pub(crate) fn new(planned: Planned) -> Self {
        let partitions = match &planned.work {
            Work::Splits(partitions) => partitions.len().max(1),
            Work::Whole(_) => 1,
        };
        let properties = PlanProperties::new(
            EquivalenceProperties::new(planned.schema.clone()),
            Partitioning::UnknownPartitioning(partitions),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        let metrics = ExecutionPlanMetricsSet::new();
        for &(name, value) in &planned.metrics {
            counter(&metrics, name, 0).add(value);
        }
        Self {
            planned: Arc::new(planned),
            dynamic_filters: Vec::new(),
            properties: Arc::new(properties.with_scheduling_type(SchedulingType::Cooperative)),
            metrics,
        }
    }

    fn check_partition(&self, partition: usize) -> Result<()> {
        let count = self.properties.partitioning.partition_count();
        if partition >= count {
            return internal_err!("LakescanExec has {count} partitions, so none is {partition}");
        }
        Ok(())
    }
}

impl DisplayAs for LakescanExec {
    fn fmt_as(&self, style: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        let planned = &self.planned;
        let columns = planned.schema.fields().iter().map(|field| &**field.name());
        let mut facts = vec![format!("format={}", planned.table.format())];
        facts.extend(planned.table.version().map(|it| format!("version={it}")));
        facts.push(format!("engine={}", planned.engine));
        if let Work::Splits(partitions) = &planned.work {
            let counts: Vec<_> = partitions.iter().map(Vec::len).collect();
            facts.push(format!("splits={counts:?}"));
        }
        facts.push(format!("columns=[{}]", Vec::from_iter(columns).join(", ")));
        facts.extend(planned.filter.iter().map(|it| format!("filter={it}")));
        facts.extend(planned.limit.map(|it| format!("limit={it}")));
        facts.extend(
            self.dynamic_filters
                .iter()
                .map(|it| format!("dynamic_filter={it}")),
        );
        match style {
            DisplayFormatType::TreeRender => write!(out, "{}", facts.join("\n")),
            _ => write!(out, "LakescanExec: {}", facts.join(", ")),
        }
    }
}

impl ExecutionPlan for LakescanExec {
    fn name(&self) -> &str {
        "LakescanExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    /// A join fills in its filter only if it finds it here.
    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&PhysicalExprRef) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        apply_expression_roots(&self.dynamic_filters, visit)
    }

    /// Keeps the dynamic filters to prune by, but leaves it to their makers to apply them.
    fn handle_child_pushdown_result(
        &self,
        phase: FilterPushdownPhase,
        offered: ChildPushdownResult,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Arc<dyn ExecutionPlan>>> {
        let mut updated = self.clone();
        if phase == FilterPushdownPhase::Post && matches!(self.planned.work, Work::Splits(_)) {
            let filters = offered.parent_filters.iter().map(|it| it.filter.clone());
            let filters = filters.filter(|it| {
                DynamicFilterTracking::classify(it).contains_dynamic_filter() && !is_volatile(it)
            });
            updated.dynamic_filters.extend(filters);
        }
        let answer = FilterPushdownPropagation::all_unsupported(offered);
        if updated.dynamic_filters.len() == self.dynamic_filters.len() {
            return Ok(answer);
        }
        Ok(answer.with_updated_node(Arc::new(updated) as _))
    }

    fn execute(
        &self,
        index: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        self.check_partition(index)?;
        let partition = Partition {
            planned: self.planned.clone(),
            index,
            filters: self.dynamic_filters.clone(),
            batch_rows: context.session_config().batch_size().min(MOST_BATCH_ROWS),
            metrics: self.metrics.clone(),
        };
        Ok(partition.into_stream())
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        arguments: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let rows = match arguments.partition() {
            Some(partition) => self
                .check_partition(partition)
                .map(|()| Precision::Absent)?,
            None if self.dynamic_filters.is_empty() => self.planned.rows,
            None => self.planned.rows.to_inexact(),
        };
        let unknown = Statistics::new_unknown(&self.planned.schema);
        Ok(Arc::new(unknown.with_num_rows(rows)))
    }
}
