//! Handing the rule to DataFusion's Python package.
//!
//! The FFI's own functions abort the process on a plan that cannot cross, as one with a zero byte
//! in a column's name. The rule sees every query of its session, so these pass such a plan by.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use datafusion::config::ConfigOptions;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion_ffi::config::FFI_ConfigOptions;
use datafusion_ffi::execution_plan::FFI_ExecutionPlan;
use datafusion_ffi::physical_optimizer::{FFI_PhysicalOptimizerContext, FFI_PhysicalOptimizerRule};
use datafusion_ffi::util::FFI_Result;

use crate::lineage::Plan;
use crate::rule::{DynamicFilters, may_have_filters};

/// The settings are slow to convert, and most short queries do not need them.
fn optimized(
    given: &FFI_ExecutionPlan,
    config: impl FnOnce() -> FFI_ConfigOptions,
) -> FFI_Result<FFI_ExecutionPlan> {
    let rewrite = || {
        let plan = Plan::try_from(given).ok().filter(may_have_filters)?;
        let config = ConfigOptions::try_from(config()).ok()?;
        let plan = DynamicFilters.optimize(plan, &config).ok()?;
        Some(FFI_ExecutionPlan::new(plan, None))
    };
    let rewritten = catch_unwind(AssertUnwindSafe(rewrite)).ok().flatten();
    FFI_Result::Ok(rewritten.unwrap_or_else(|| given.clone()))
}

unsafe extern "C" fn optimize(
    _: &FFI_PhysicalOptimizerRule,
    plan: &FFI_ExecutionPlan,
    config: FFI_ConfigOptions,
) -> FFI_Result<FFI_ExecutionPlan> {
    optimized(plan, || config)
}

unsafe extern "C" fn optimize_with_context(
    _: &FFI_PhysicalOptimizerRule,
    plan: &FFI_ExecutionPlan,
    context: &FFI_PhysicalOptimizerContext,
) -> FFI_Result<FFI_ExecutionPlan> {
    // SAFETY: the function is that context's own.
    optimized(plan, || unsafe { (context.config_options)(context) })
}

unsafe extern "C" fn clone(_: &FFI_PhysicalOptimizerRule) -> FFI_PhysicalOptimizerRule {
    exported()
}

pub fn exported() -> FFI_PhysicalOptimizerRule {
    let mut rule = FFI_PhysicalOptimizerRule::new(Arc::new(DynamicFilters), None);
    (rule.optimize, rule.optimize_with_context) = (optimize, optimize_with_context);
    rule.clone = clone;
    rule
}
