//! A node above a join's build side, which notes the keys as its batches pass.

use std::fmt;
use std::sync::Arc;

use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{ffi_err, internal_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, SendableRecordBatchStream,
};
use datafusion_ffi::execution::FFI_TaskContext;
use datafusion_ffi::execution_plan::{FFI_ExecutionPlan, ForeignExecutionPlan};
use datafusion_ffi::record_batch_stream::FFI_RecordBatchStream;
use datafusion_ffi::util::FFI_Result;
use futures::{StreamExt, stream};

use crate::keys::Keys;
use crate::lineage::Plan;

pub const NAME: &str = "LakescanJoinKeysExec";

#[derive(Debug)]
struct Collector {
    input: Plan,
    keys: Vec<Arc<Keys>>,
}

impl Collector {
    fn watch(
        &self,
        partition: usize,
        mut input: SendableRecordBatchStream,
    ) -> SendableRecordBatchStream {
        let mut keys = self.keys.clone();
        keys.iter().for_each(|it| it.start(partition));
        let batches = stream::poll_fn(move |context| {
            input.poll_next_unpin(context).map(|item| {
                match &item {
                    Some(Ok(batch)) => keys.iter().for_each(|it| it.add(batch)),
                    Some(Err(_)) => keys.clear(),
                    None => keys.drain(..).for_each(|it| it.finish()),
                }
                item
            })
        });
        Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches))
    }
}

impl DisplayAs for Collector {
    fn fmt_as(&self, _: DisplayFormatType, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(NAME)
    }
}

impl ExecutionPlan for Collector {
    fn name(&self) -> &str {
        NAME
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.input.properties()
    }

    fn children(&self) -> Vec<&Plan> {
        vec![&self.input]
    }

    /// Another input might have other keys, so the node leaves the plan and the scans go without.
    fn with_new_children(self: Arc<Self>, mut children: Vec<Plan>) -> Result<Plan> {
        children
            .pop()
            .map_or_else(|| internal_err!("{NAME} needs a child"), Ok)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&PhysicalExprRef) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn execute(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        Ok(self.watch(partition, self.input.execute(partition, context)?))
    }
}

/// A context that crosses the FFI loses its object stores and its memory pool. So this passes it to
/// the input as it came, where the FFI's own function would convert it.
unsafe extern "C" fn execute(
    plan: &FFI_ExecutionPlan,
    partition: usize,
    context: FFI_TaskContext,
) -> FFI_Result<FFI_RecordBatchStream> {
    let start = || {
        let plan = Plan::try_from(plan)?;
        let Some(collector) = plan.downcast_ref::<Collector>() else {
            return internal_err!("{} is not {NAME}", plan.name());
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
    exported(Plan::try_from(plan).expect("a plan of this library converts"))
}

fn exported(collector: Plan) -> FFI_ExecutionPlan {
    let mut plan = FFI_ExecutionPlan::new(collector, None);
    (plan.execute, plan.clone) = (execute, clone);
    plan
}

pub fn collect(input: Plan, keys: Vec<Arc<Keys>>) -> Option<Plan> {
    let plan = exported(Arc::new(Collector { input, keys }));
    Some(Arc::new(ForeignExecutionPlan::try_from(plan).ok()?))
}
