//! Dynamic filters do not cross the FFI, so this rule, which runs last, brings them to the scans.

use std::sync::Arc;

use datafusion::common::stats::Precision;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::physical_optimizer::PhysicalOptimizerRule;

use crate::collector::{self, Collector};
use crate::dynamic::DynamicFilter;
use crate::exec::{LakescanExec, Planned};
use crate::keys::{KeyFilter, Keys};
use crate::lineage::{
    Origin, Plan, column_of, expressions, fetch_of, has_scan, origins, with_children,
};
use crate::operand::{Family, family_of};
use crate::plan_ffi::exported;
use crate::run::{Hints, Order};
use crate::threshold::Threshold;

/// A scan takes a join's keys if they are at most half its rows, within these bounds.
const MOST_KEYS: (usize, usize) = (1 << 12, 1 << 22);

/// A filter on its way down to a scan.
#[derive(Clone)]
struct Delivery {
    path: Vec<usize>,
    filter: Arc<dyn DynamicFilter>,
    order: Option<Order>,
}

impl Delivery {
    fn new(child: usize, origin: &Origin, filter: impl DynamicFilter + 'static) -> Self {
        let path = [&[child], &origin.path[..]].concat();
        let filter = Arc::new(filter);
        Self {
            path,
            filter,
            order: None,
        }
    }
}

fn planned(origin: &Origin) -> Option<&Planned> {
    Some(&origin.scan.downcast_ref::<LakescanExec>()?.planned)
}

fn thresholds(sort: &Plan, deliveries: &mut Vec<Delivery>) -> Option<()> {
    let filter = sort.dynamic_expressions_produced().pop()?;
    let (key, input) = (*filter.children().first()?, *sort.children().first()?);
    // The output's ordering leaves out keys that are constant.
    let first = sort.properties().output_ordering().map(|it| it.first());
    let first = first.filter(|it| it.expr.to_string() == key.to_string());
    for origin in origins(input, column_of(key, &input.schema())?) {
        let column = planned(&origin)?.schema.field(origin.column).name();
        let threshold = Threshold {
            filter: filter.clone(),
            key: key.clone(),
            column: column.clone(),
        };
        let order = first.map(|first| Order {
            column: column.clone(),
            descending: first.options.descending,
            rows: origin.whole.then(|| fetch_of(sort)).flatten(),
        });
        if !origin.padded {
            let delivery = Delivery::new(0, &origin, threshold);
            deliveries.push(Delivery { order, ..delivery });
        }
    }
    Some(())
}

/// The keys to collect. A join has a dynamic filter only if it can do without unmatched probe rows.
fn join_keys(join: &Plan, deliveries: &mut Vec<Delivery>) -> Option<Vec<Arc<Keys>>> {
    let key_count = join.dynamic_expressions_produced().pop()?.children().len();
    let [build, probe] = join.children()[..] else {
        return None;
    };
    let (build_schema, probe_schema) = (build.schema(), probe.schema());
    let mut collected = Vec::new();
    for pair in expressions(join).chunks_exact(2).take(key_count) {
        let columns = column_of(&pair[0], &build_schema).zip(column_of(&pair[1], &probe_schema));
        let Some((build_column, probe_column)) = columns else {
            continue;
        };
        let key = build_schema.field(build_column);
        for origin in origins(probe, probe_column) {
            let scan = planned(&origin)?;
            let field = scan.schema.field(origin.column);
            let family = family_of(field);
            if family != family_of(key) || matches!(family, Family::Float | Family::Other) {
                continue;
            }
            let rows = scan.statistics.num_rows.get_value();
            let most = rows
                .map_or(usize::MAX, |rows| rows / 2)
                .clamp(MOST_KEYS.0, MOST_KEYS.1);
            let partitions = build.properties().partitioning.partition_count();
            let keys = Arc::new(Keys::new(build_column, partitions, most));
            let nulls = scan.statistics.column_statistics[origin.column].null_count;
            let filter = KeyFilter {
                keys: keys.clone(),
                column: field.name().clone(),
                // With a nullable key, that join has no dynamic filter.
                may_be_not_in: !key.is_nullable(),
                scan_has_nulls: field.is_nullable() && nulls != Precision::Exact(0),
                padded: origin.padded,
            };
            deliveries.push(Delivery::new(1, &origin, filter));
            collected.push(keys);
        }
    }
    Some(collected)
}

/// What the nodes above count on.
fn promises(plan: &Plan) -> (usize, Option<String>) {
    let properties = plan.properties();
    let ordering = properties.output_ordering().map(ToString::to_string);
    (properties.partitioning.partition_count(), ordering)
}

/// None if a node cannot be rebuilt as it was.
fn rewrite(plan: &Plan, mut deliveries: Vec<Delivery>, config: &ConfigOptions) -> Option<Plan> {
    if let Some(scan) = plan.downcast_ref::<LakescanExec>() {
        if deliveries.is_empty() {
            return Some(plan.clone());
        }
        let order = deliveries.iter().find_map(|it| it.order.clone());
        let filters = deliveries.into_iter().map(|it| it.filter).collect();
        return Some(scan.with_hints(Hints { filters, order }));
    }
    let mut keys = Vec::new();
    match plan.name() {
        // It runs its children many times, with other keys each time.
        "RecursiveQueryExec" => return Some(plan.clone()),
        "HashJoinExec" => keys.extend(join_keys(plan, &mut deliveries).unwrap_or_default()),
        "SortExec(TopK)" if config.optimizer.enable_topk_dynamic_filter_pushdown => {
            thresholds(plan, &mut deliveries);
        }
        _ => {}
    }
    let mut children = Vec::new();
    for (index, child) in plan.children().into_iter().enumerate() {
        let mut theirs = deliveries.clone();
        theirs.retain_mut(|it| it.path.remove(0) == index);
        children.push(rewrite(child, theirs, config)?);
    }
    if !keys.is_empty() {
        let input = children[0].clone();
        children[0] = exported(Arc::new(Collector { input, keys })).ok()?;
    }
    let mut pairs = plan.children().into_iter().zip(&children);
    if pairs.all(|(old, new)| Arc::ptr_eq(old, new)) {
        return Some(plan.clone());
    }
    for child in children.iter_mut().filter(|it| it.is::<LakescanExec>()) {
        *child = exported(child.clone()).ok()?;
    }
    with_children(plan, children).filter(|rebuilt| promises(rebuilt) == promises(plan))
}

fn is_rewritten(plan: &Plan) -> bool {
    plan.name() == collector::NAME || plan.children().into_iter().any(is_rewritten)
}

pub fn may_have_filters(plan: &Plan) -> bool {
    match plan.name() {
        "HashJoinExec" | "SortExec(TopK)" => has_scan(plan),
        _ => plan.children().into_iter().any(may_have_filters),
    }
}

#[derive(Debug)]
pub struct DynamicFilters;

impl PhysicalOptimizerRule for DynamicFilters {
    fn optimize(&self, plan: Plan, config: &ConfigOptions) -> Result<Plan> {
        let rewritten = (!is_rewritten(&plan)).then(|| rewrite(&plan, Vec::new(), config));
        Ok(rewritten.flatten().unwrap_or(plan))
    }

    fn name(&self) -> &str {
        "lakescan_dynamic_filters"
    }

    fn schema_check(&self) -> bool {
        true
    }
}
