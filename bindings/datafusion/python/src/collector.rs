//! A node above a join's build side, which notes the keys as its batches pass.

use std::fmt;
use std::sync::Arc;

use datafusion::common::internal_err;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, SendableRecordBatchStream,
};
use futures::{StreamExt, stream};

use crate::keys::Keys;
use crate::lineage::Plan;

pub const NAME: &str = "LakescanJoinKeysExec";

#[derive(Debug)]
pub struct Collector {
    pub input: Plan,
    pub keys: Vec<Arc<Keys>>,
}

impl Collector {
    pub fn watch(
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
