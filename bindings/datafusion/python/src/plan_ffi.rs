//! Handing our nodes to DataFusion's Python package.
//!
//! The FFI's own `execute` converts the task's context, which copies each of the session's settings
//! and functions, and loses its object stores and its memory pool. This one converts nothing.

use std::sync::{Arc, LazyLock};

use datafusion::common::ffi_err;
use datafusion::execution::TaskContext;
use datafusion_ffi::execution::FFI_TaskContext;
use datafusion_ffi::execution_plan::{FFI_ExecutionPlan, ForeignExecutionPlan};
use datafusion_ffi::record_batch_stream::FFI_RecordBatchStream;
use datafusion_ffi::util::FFI_Result;

use crate::collector::Collector;
use crate::lineage::Plan;

pub static EMPTY_CONTEXT: LazyLock<Arc<TaskContext>> = LazyLock::new(Arc::default);

unsafe extern "C" fn execute(
    plan: &FFI_ExecutionPlan,
    partition: usize,
    context: FFI_TaskContext,
) -> FFI_Result<FFI_RecordBatchStream> {
    let start = || {
        let plan = Plan::try_from(plan)?;
        let Some(collector) = plan.downcast_ref::<Collector>() else {
            return Ok(plan.execute(partition, EMPTY_CONTEXT.clone())?.into());
        };
        let input = FFI_ExecutionPlan::new(collector.input.clone(), None);
        // SAFETY: the function is that plan's own.
        match unsafe { (input.execute)(&input, partition, context) } {
            FFI_Result::Ok(batches) => Ok(collector.watch(partition, Box::pin(batches)).into()),
            FFI_Result::Err(error) => ffi_err!("{error}"),
        }
    };
    start().into()
}

unsafe extern "C" fn clone(plan: &FFI_ExecutionPlan) -> FFI_ExecutionPlan {
    with_our_functions(Plan::try_from(plan).expect("a plan of this library converts"))
}

fn with_our_functions(node: Plan) -> FFI_ExecutionPlan {
    let mut plan = FFI_ExecutionPlan::new(node, None);
    (plan.execute, plan.clone) = (execute, clone);
    plan
}

/// For a [`Collector`], or a scan, which needs no context.
pub fn exported(node: Plan) -> datafusion::error::Result<Plan> {
    let plan = ForeignExecutionPlan::try_from(with_our_functions(node))?;
    Ok(Arc::new(plan))
}
