//! The scan as a node of the physical plan.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{Statistics, internal_err};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::{
    DynamicFilterTracking, EquivalenceProperties, PhysicalExprRef, PhysicalSortExpr,
};
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_plan::execution_plan::{
    Boundedness, EmissionType, SchedulingType, apply_expression_roots,
};
use datafusion::physical_plan::filter_pushdown::{
    ChildPushdownResult, FilterPushdownPhase, FilterPushdownPropagation,
};
use datafusion::physical_plan::metrics::{
    ExecutionPlanMetricsSet, MetricBuilder, MetricType, MetricsSet,
};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties,
    SendableRecordBatchStream, SortOrderPushdownResult, StatisticsArgs,
};

use crate::builder::Filter;
use crate::handles::{Scan, metric_names};
use crate::reader::Batches;
use crate::run::{Hints, Order, Runs};

/// What planning has settled.
#[derive(Debug)]
pub struct Planned {
    /// Each run derives its own from it.
    pub scan: Scan,
    pub schema: SchemaRef,
    pub filter: Option<Filter>,
    pub limit: Option<usize>,
    pub statistics: Statistics,
    pub partitions: usize,
    pub batch_rows: usize,
    /// Whether a call to the library could hold up the runtime for long.
    pub blocks: bool,
}

/// A scan of a [`LakescanTable`](crate::LakescanTable).
#[derive(Debug)]
pub struct LakescanExec {
    pub(crate) planned: Arc<Planned>,
    hints: Hints,
    facts: Vec<String>,
    name: String,
    properties: Arc<PlanProperties>,
    runs: Mutex<Runs>,
    metrics: ExecutionPlanMetricsSet,
}

impl LakescanExec {
    pub(crate) fn new(planned: Arc<Planned>, hints: Hints) -> Self {
        let properties = PlanProperties::new(
            EquivalenceProperties::new(planned.schema.clone()),
            Partitioning::UnknownPartitioning(planned.partitions),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        let columns = planned.schema.fields().iter().map(|field| &**field.name());
        let mut facts = planned.scan.origin.facts();
        facts.push(format!("engine={}", planned.scan.engine()));
        facts.push(format!("partitions={}", planned.partitions));
        facts.push(format!("columns=[{}]", Vec::from_iter(columns).join(", ")));
        facts.extend(planned.filter.iter().map(|it| format!("filter={it}")));
        facts.extend(planned.limit.map(|it| format!("limit={it}")));
        let mut exec = Self {
            planned,
            hints,
            facts,
            name: "LakescanExec".into(),
            properties: Arc::new(properties.with_scheduling_type(SchedulingType::Cooperative)),
            runs: Mutex::default(),
            metrics: ExecutionPlanMetricsSet::new(),
        };
        if crate::EXPLAINS_BY_NAME {
            exec.name = format!("LakescanExec: {}", exec.describe(", "));
        }
        exec
    }

    /// A copy that has not run, with these hints as well.
    pub(crate) fn with_hints(&self, more: Hints) -> Arc<dyn ExecutionPlan> {
        let hints = Hints {
            filters: [self.hints.filters.clone(), more.filters].concat(),
            order: more.order.or_else(|| self.hints.order.clone()),
        };
        Arc::new(Self::new(self.planned.clone(), hints))
    }

    fn describe(&self, separator: &str) -> String {
        let dynamic = self.hints.filters.iter();
        let dynamic = dynamic.map(|it| format!("dynamic_filter={it}"));
        Vec::from_iter(self.facts.iter().cloned().chain(dynamic)).join(separator)
    }

    fn runs(&self) -> MutexGuard<'_, Runs> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_partition(&self, partition: usize) -> Result<()> {
        let count = self.planned.partitions;
        if partition >= count {
            return internal_err!("LakescanExec has {count} partitions, so none is {partition}");
        }
        Ok(())
    }
}

impl DisplayAs for LakescanExec {
    fn fmt_as(&self, style: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        match style {
            DisplayFormatType::TreeRender => write!(out, "{}", self.describe("\n")),
            _ => write!(out, "LakescanExec: {}", self.describe(", ")),
        }
    }
}

impl ExecutionPlan for LakescanExec {
    fn name(&self) -> &str {
        &self.name
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    /// This is also how DataFusion resets a plan to run it again.
    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self.with_hints(Hints::default()))
    }

    /// A join fills in its filter only if it finds it here.
    fn apply_expressions(
        &self,
        visit: &mut dyn FnMut(&PhysicalExprRef) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        let expressions = self.hints.filters.iter().filter_map(|it| it.expression());
        apply_expression_roots(expressions, visit)
    }

    /// Keeps the dynamic filters to tighten the scan by, but leaves it to their makers to apply them.
    fn handle_child_pushdown_result(
        &self,
        phase: FilterPushdownPhase,
        offered: ChildPushdownResult,
        _: &ConfigOptions,
    ) -> Result<FilterPushdownPropagation<Arc<dyn ExecutionPlan>>> {
        let filters = offered.parent_filters.iter().map(|it| it.filter.clone());
        let filters = filters.filter(|it| {
            DynamicFilterTracking::classify(it).contains_dynamic_filter() && !is_volatile(it)
        });
        let filters = Vec::from_iter(filters.map(|it| Arc::new(it) as _));
        let answer = FilterPushdownPropagation::all_unsupported(offered);
        if phase != FilterPushdownPhase::Post || filters.is_empty() {
            return Ok(answer);
        }
        Ok(answer.with_updated_node(self.with_hints(Hints {
            filters,
            order: None,
        })))
    }

    /// The most promising files come first, so that a top-N's threshold rules out the others.
    fn try_pushdown_sort(
        &self,
        keys: &[PhysicalSortExpr],
    ) -> Result<SortOrderPushdownResult<Arc<dyn ExecutionPlan>>> {
        let order = keys.first().and_then(|key| {
            let column = key.expr.downcast_ref::<Column>()?;
            Some(Order {
                column: self.planned.schema.field(column.index()).name().clone(),
                descending: key.options.descending,
                rows: None,
            })
        });
        Ok(match order {
            Some(_) => SortOrderPushdownResult::Inexact {
                inner: self.with_hints(Hints {
                    order,
                    ..Hints::default()
                }),
            },
            None => SortOrderPushdownResult::Unsupported,
        })
    }

    fn execute(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        self.check_partition(partition)?;
        let planned = &self.planned;
        let ticket = self
            .runs()
            .join(partition, planned.partitions, &planned.scan, &self.hints)?;
        let batches = Batches::new(planned.clone(), ticket, &self.metrics, partition);
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema(),
            batches,
        )))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        let all = ExecutionPlanMetricsSet::from(self.metrics.clone_inner());
        if let Some(run) = &self.runs().latest {
            for name in metric_names() {
                let builder = MetricBuilder::new(&all).with_type(MetricType::Summary);
                match name.to_str().ok()? {
                    "rows" | "batches" | "bytes_planned" | "bytes_finished" | "plans_finished" => {}
                    shown => builder.global_counter(shown).add(run.scan.metric(name)),
                }
            }
        }
        Some(all.clone_inner())
    }

    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        arguments: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let (whole, partitions) = (self.planned.statistics.clone(), self.planned.partitions);
        arguments
            .partition()
            .map_or(Ok(()), |it| self.check_partition(it))?;
        Ok(Arc::new(match arguments.partition() {
            Some(_) if partitions > 1 => Statistics::new_unknown(&self.planned.schema),
            _ if self.hints.filters.is_empty() => whole,
            _ => whole.to_inexact(),
        }))
    }
}
