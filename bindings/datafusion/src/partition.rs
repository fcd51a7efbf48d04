//! Reading one partition: a blocking thread pulls batches into a short channel.

use std::ffi::CStr;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_plan::SendableRecordBatchStream;
use datafusion::physical_plan::metrics::{
    BaselineMetrics, Count, ExecutionPlanMetricsSet, MetricBuilder, MetricType, RecordOutput,
};
use datafusion::physical_plan::stream::{RecordBatchReceiverStream, RecordBatchStreamAdapter};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc::Sender;

use crate::dynamic::Pruner;
use crate::error::blocking;
use crate::exec::{Planned, Work};
use crate::handles::{CancelOnDrop, Scan, Settings, Split, metric_names};
use crate::layout::conform;

const WAITING_BATCHES: usize = 2;
const DYNAMICALLY_PRUNED: &str = "splits_pruned_dynamically";

pub fn counter(metrics: &ExecutionPlanMetricsSet, name: &'static str, partition: usize) -> Count {
    let builder = MetricBuilder::new(metrics).with_type(MetricType::Summary);
    match name {
        "bytes_read" | "peak_memory" => builder.bytes_counter(name, partition),
        _ => builder.counter(name, partition),
    }
}

/// Copies a scan's metrics to DataFusion's.
struct Mirror(Vec<(&'static CStr, Count)>);

impl Mirror {
    fn new(metrics: &ExecutionPlanMetricsSet, work: &Work, partition: usize) -> Self {
        let mirror = |name: &'static CStr| {
            let shown = match (name.to_str().ok()?, work) {
                ("rows" | "batches" | "bytes_planned" | "bytes_finished" | "plans_finished", _)
                | ("files_kept", Work::Splits(_)) => return None,
                ("files_pruned", Work::Splits(_)) => DYNAMICALLY_PRUNED,
                (name, _) => name,
            };
            Some((name, counter(metrics, shown, partition)))
        };
        Self(metric_names().filter_map(mirror).collect())
    }

    fn update(&self, scan: &Scan) {
        for (name, count) in &self.0 {
            count.add(scan.metric(name).saturating_sub(count.value()));
        }
    }
}

pub struct Partition {
    pub planned: Arc<Planned>,
    pub index: usize,
    pub filters: Vec<PhysicalExprRef>,
    pub batch_rows: usize,
    pub metrics: ExecutionPlanMetricsSet,
}

impl Partition {
    fn splits(&self) -> &[Split] {
        match &self.planned.work {
            Work::Splits(partitions) => partitions.get(self.index).map_or(&[], Vec::as_slice),
            Work::Whole(_) => &[],
        }
    }

    /// `None` if no split is left to read.
    fn create_scan(&self) -> Result<Option<(Scan, Option<Pruner>)>> {
        let planned = &self.planned;
        let mut settings: Settings = vec![("batch_rows".into(), self.batch_rows.to_string())];
        settings.extend(
            planned
                .limit
                .map(|limit| ("limit".into(), limit.to_string())),
        );
        if let Work::Whole(query) = &planned.work {
            settings.extend(query.iter().cloned());
            return Ok(Some((
                planned.table.scan(&settings, planned.filter.as_ref())?,
                None,
            )));
        }
        let mut splits: Vec<_> = self.splits().iter().collect();
        let mut pruner = Pruner::new(&self.filters, &planned.schema, self.splits())?;
        let mut filter = None;
        if let Some(pruner) = &mut pruner {
            filter = pruner.update()?.and_then(|update| update.rows);
            let mut ruled_out = pruner.ruled_out.iter();
            splits.retain(|_| ruled_out.next() == Some(&false));
        }
        let pruned = self.splits().len() - splits.len();
        counter(&self.metrics, DYNAMICALLY_PRUNED, self.index).add(pruned);
        if splits.is_empty() {
            return Ok(None);
        }
        Ok(Some((
            planned
                .table
                .scan_splits(&splits, &settings, filter.as_ref())?,
            pruner,
        )))
    }

    fn produce(
        &self,
        scan: &Scan,
        mut pruner: Option<Pruner>,
        out: &Sender<Result<RecordBatch>>,
    ) -> Result<()> {
        let baseline = BaselineMetrics::new(&self.metrics, self.index);
        let mirror = Mirror::new(&self.metrics, &self.planned.work, self.index);
        let mut batches = scan.stream()?;
        loop {
            let timer = baseline.elapsed_compute().timer();
            if let Some(pruner) = &mut pruner
                && let Some(update) = pruner.update()?
            {
                let splits = pruner.against(update.ruled_out, self.splits())?;
                for filter in update.rows.iter().chain(&splits) {
                    scan.tighten(filter)?;
                }
            }
            let batch = batches.next_batch();
            mirror.update(scan);
            let Some(batch) = batch? else { return Ok(()) };
            let batch = conform(&batch, &self.planned.schema)?.record_output(&baseline);
            timer.done();
            if out.blocking_send(Ok(batch)).is_err() {
                return Ok(());
            }
        }
    }

    /// Nothing starts before the first poll, by which time a join has filled in its filter.
    pub fn into_stream(self) -> SendableRecordBatchStream {
        let schema = self.planned.schema.clone();
        let start = async move {
            let (created, this) = blocking(|| Ok((self.create_scan()?, self))).await?;
            let mut builder =
                RecordBatchReceiverStream::builder(this.planned.schema.clone(), WAITING_BATCHES);
            let guard = created.map(|(scan, pruner)| {
                let (guard, out) = (CancelOnDrop(scan.clone()), builder.tx());
                // An error takes its turn behind the batches that were read before it.
                builder.spawn_blocking(move || {
                    if let Err(error) = this.produce(&scan, pruner, &out) {
                        let _ = out.blocking_send(Err(error));
                    }
                    Ok(())
                });
                guard
            });
            Result::<_>::Ok(builder.build().inspect(move |_| {
                let _held = &guard;
            }))
        };
        let batches = stream::once(start).try_flatten();
        Box::pin(RecordBatchStreamAdapter::new(schema, batches))
    }
}
