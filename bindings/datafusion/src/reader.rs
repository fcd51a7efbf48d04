//! Reading one partition. It decodes on the thread that polls it, unless the scan waits for a store
//! or has no points at which it could yield. Then it has a thread of its own.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::thread;

use arrow::array::RecordBatch;
use arrow::compute::BatchCoalescer;
use datafusion::common::internal_err;
use datafusion::error::Result;
use datafusion::physical_plan::metrics::{
    Count, ExecutionPlanMetricsSet, MetricBuilder, MetricType, Time,
};
use futures::channel::mpsc::{self, Receiver};
use futures::executor::block_on;
use futures::{SinkExt, StreamExt, ready};

use crate::exec::Planned;
use crate::handles::{CancelOnDrop, Stream};
use crate::layout::conform;
use crate::run::{Run, Ticket};

const WAITING_BATCHES: usize = 2;

enum Step {
    Batch(RecordBatch),
    BetweenTasks,
    End,
}

struct Reader {
    task: Option<Stream>,
    /// Joins what a selective filter leaves of a task's batches.
    coalescer: Option<BatchCoalescer>,
    run: Arc<Run>,
    planned: Arc<Planned>,
    output_rows: Count,
    elapsed_compute: Time,
}

impl Reader {
    fn step(&mut self) -> Result<Step> {
        let _timer = self.elapsed_compute.timer();
        let planned = &self.planned;
        let had_task = self.task.is_some();
        loop {
            if let Some(batch) = self
                .coalescer
                .as_mut()
                .and_then(|it| it.next_completed_batch())
            {
                self.output_rows.add(batch.num_rows());
                return conform(&batch, &planned.schema).map(Step::Batch);
            }
            self.run.tighten(&planned.schema)?;
            let Some(task) = &mut self.task else {
                if !had_task {
                    self.task = self.run.next_task()?;
                }
                let ended = !had_task && self.task.is_none();
                return Ok(if ended { Step::End } else { Step::BetweenTasks });
            };
            let Some(batch) = task.next_batch()? else {
                self.task = None;
                self.run.finish_task();
                self.coalescer
                    .iter_mut()
                    .try_for_each(|it| it.finish_buffered_batch())?;
                continue;
            };
            let coalescer = self.coalescer.get_or_insert_with(|| {
                BatchCoalescer::new(batch.schema(), planned.batch_rows)
                    .with_biggest_coalesce_batch_size(Some(planned.batch_rows / 4))
            });
            coalescer.push_batch(batch)?;
            if planned
                .limit
                .is_some_and(|limit| coalescer.get_buffered_rows() >= limit)
            {
                coalescer.finish_buffered_batch()?;
            }
        }
    }

    fn spawn(mut self) -> Result<Receiver<Result<Option<RecordBatch>>>> {
        let (mut sender, receiver) = mpsc::channel(WAITING_BATCHES - 1);
        thread::Builder::new().spawn(move || {
            while !sender.is_closed() {
                let item = match self.step() {
                    Ok(Step::BetweenTasks) => continue,
                    Ok(Step::Batch(batch)) => Ok(Some(batch)),
                    Ok(Step::End) => Ok(None),
                    Err(error) => Err(error),
                };
                let last = !matches!(item, Ok(Some(_)));
                if block_on(sender.send(item)).is_err() || last {
                    return;
                }
            }
        })?;
        Ok(receiver)
    }
}

enum State {
    Here(Box<Reader>),
    Elsewhere(Receiver<Result<Option<RecordBatch>>>),
    Ended,
}

pub struct Batches {
    state: State,
    _cancel: Arc<CancelOnDrop>,
}

impl Batches {
    /// Nothing starts before the first poll, by which time a join has filled in its filter.
    pub fn new(
        planned: Arc<Planned>,
        (run, cancel): Ticket,
        metrics: &ExecutionPlanMetricsSet,
        partition: usize,
    ) -> Self {
        let reader = Reader {
            task: None,
            coalescer: None,
            run,
            planned,
            output_rows: MetricBuilder::new(metrics)
                .with_type(MetricType::Summary)
                .output_rows(partition),
            elapsed_compute: MetricBuilder::new(metrics)
                .with_type(MetricType::Summary)
                .elapsed_compute(partition),
        };
        Self {
            state: State::Here(Box::new(reader)),
            _cancel: cancel,
        }
    }

    fn poll_batch(&mut self, context: &mut Context) -> Poll<Result<Option<RecordBatch>>> {
        if matches!(&self.state, State::Here(reader) if reader.planned.blocks)
            && let State::Here(reader) = std::mem::replace(&mut self.state, State::Ended)
        {
            self.state = State::Elsewhere(reader.spawn()?);
        }
        Poll::Ready(match &mut self.state {
            // A remote scan does not wait so: its round trips had better overlap with the others.
            State::Here(reader)
                if reader.task.is_none() && reader.run.poll_filters(context).is_pending() =>
            {
                return Poll::Pending;
            }
            State::Here(reader) => match reader.step()? {
                Step::Batch(batch) => Ok(Some(batch)),
                Step::End => Ok(None),
                Step::BetweenTasks => {
                    context.waker().wake_by_ref();
                    return Poll::Pending;
                }
            },
            State::Elsewhere(receiver) => ready!(receiver.poll_next_unpin(context))
                .unwrap_or_else(|| internal_err!("a thread of lakescan's has panicked")),
            State::Ended => Ok(None),
        })
    }
}

impl futures::Stream for Batches {
    type Item = Result<RecordBatch>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let item = ready!(self.poll_batch(context));
        if !matches!(item, Ok(Some(_))) {
            self.state = State::Ended;
        }
        Poll::Ready(item.transpose())
    }
}
