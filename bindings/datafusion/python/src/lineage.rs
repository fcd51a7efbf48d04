//! Following a column down a plan, to the scans that it comes from.
//!
//! The FFI shows only a node's name, schema, expressions and properties. So a column is followed
//! only where these leave no doubt, and where dropping its rows early drops no others. The one
//! exception is a limit that a node hides. No sort is below it, so any rows will do.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::logical_expr::ColumnarValue;
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::{
    ChildrenPropertiesMode, ExecutionPlan, Partitioning, ReplaceChildrenOptions, StatisticsArgs,
    StatisticsContext,
};

use crate::exec::LakescanExec;

pub type Plan = Arc<dyn ExecutionPlan>;

/// Where a column comes from.
pub struct Origin {
    /// Which child to take at each node, down to the scan.
    pub path: Vec<usize>,
    pub scan: Plan,
    pub column: usize,
    /// Whether a join on the way might give a null in place of a row that the scan drops.
    pub padded: bool,
    /// Whether each of the scan's rows arrives, once, and no others do.
    pub whole: bool,
}

pub fn expressions(plan: &Plan) -> Vec<PhysicalExprRef> {
    let mut roots = Vec::new();
    let walked = plan.apply_expressions(&mut |root| {
        roots.push(root.clone());
        Ok(TreeNodeRecursion::Continue)
    });
    walked.map_or(Vec::new(), |_| roots)
}

pub fn with_children(plan: &Plan, children: Vec<Plan>) -> Option<Plan> {
    let options = ReplaceChildrenOptions::new(ChildrenPropertiesMode::Recompute);
    plan.clone().replace_children(children, options).ok()
}

/// The index of the column, if `expr` is no more than that.
pub fn column_of(expr: &PhysicalExprRef, schema: &SchemaRef) -> Option<usize> {
    if !expr.children().is_empty() {
        return None;
    }
    let index: usize = expr.to_string().rsplit_once('@')?.1.parse().ok()?;
    // A string literal can look the same, but is a scalar.
    let columns = Vec::from_iter(0..=index.min(schema.fields().len()));
    let no_rows = RecordBatch::new_empty(Arc::new(schema.project(&columns).ok()?));
    matches!(expr.evaluate(&no_rows), Ok(ColumnarValue::Array(_))).then_some(index)
}

/// The child and column that alone have this name.
fn named(plan: &Plan, name: &str) -> Option<(usize, usize)> {
    let mut found = Vec::new();
    for (child, input) in plan.children().into_iter().enumerate() {
        let schema = input.schema();
        let fields = schema.fields().iter().enumerate();
        found.extend(
            fields
                .filter(|(_, it)| it.name() == name)
                .map(|(at, _)| (child, at)),
        );
    }
    (found.len() == 1).then(|| found[0])
}

/// The input's column, if the aggregate groups by it. Then, and only then, does an input that is
/// partitioned by it give an output that is.
fn grouped_by(aggregate: &Plan, column: usize) -> Option<usize> {
    let (input, schema) = (*aggregate.children().first()?, aggregate.schema());
    let key = expressions(aggregate).into_iter().nth(column)?;
    let index = column_of(&key, &input.schema())?;
    let name = schema.field(column).name();
    if input.schema().field(index).name() != name || schema.index_of("__grouping_id").is_ok() {
        return None;
    }
    let trial = RepartitionExec::try_new(input.clone(), Partitioning::Hash(vec![key], 2)).ok()?;
    let trial = with_children(aggregate, vec![Arc::new(trial)])?;
    let Partitioning::Hash(keys, _) = &trial.properties().partitioning else {
        return None;
    };
    (column_of(keys.first()?, &schema)? == column).then_some(index)
}

/// The limit of a sort or a coalescing node, if the statistics show it.
pub fn fetch_of(plan: &Plan) -> Option<usize> {
    let rows = |plan: &Plan| {
        let statistics = StatisticsContext::new().compute(&**plan, &StatisticsArgs::new());
        statistics.ok()?.num_rows.get_value().copied()
    };
    let offered = rows(plan.children().first()?)?;
    rows(plan).filter(|&kept| kept < offered)
}

/// The children's columns that a column's values are taken from.
fn inputs(plan: &Plan, column: usize) -> Option<Vec<(usize, usize)>> {
    let schema = plan.schema();
    let name = schema.fields().get(column)?.name();
    let children = plan.children();
    Some(match plan.name() {
        "CoalescePartitionsExec" if fetch_of(plan).is_some() => return None,
        "BufferExec"
        | "CoalesceBatchesExec"
        | "CoalescePartitionsExec"
        | "CooperativeExec"
        | "InterleaveExec"
        | "RepartitionExec"
        | "UnionExec" => (0..children.len()).map(|child| (child, column)).collect(),
        "ProjectionExec" => {
            let expr = expressions(plan).into_iter().nth(column)?;
            vec![(0, column_of(&expr, &children.first()?.schema())?)]
        }
        "AggregateExec" => vec![(0, grouped_by(plan, column)?)],
        // A mark join adds a column of that name.
        "FilterExec" | "HashJoinExec" if name != "mark" => vec![named(plan, name)?],
        _ => return None,
    })
}

pub fn has_scan(plan: &Plan) -> bool {
    plan.is::<LakescanExec>() || plan.children().into_iter().any(has_scan)
}

pub fn origins(plan: &Plan, column: usize) -> Vec<Origin> {
    if plan.is::<LakescanExec>() {
        return vec![Origin {
            path: Vec::new(),
            scan: plan.clone(),
            column,
            padded: false,
            whole: true,
        }];
    }
    let inputs = has_scan(plan).then(|| inputs(plan, column)).flatten();
    let mut all = Vec::new();
    for (child, input) in inputs.unwrap_or_default() {
        for mut origin in origins(plan.children()[child], input) {
            origin.path.insert(0, child);
            origin.padded |=
                plan.name() == "HashJoinExec" && plan.schema().field(column).is_nullable();
            origin.whole &= matches!(
                plan.name(),
                "CooperativeExec" | "ProjectionExec" | "RepartitionExec"
            );
            all.push(origin);
        }
    }
    all
}
