//! One execution of a scan. Its partitions share its tasks, so none idles while work is left.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, ready};

use arrow::datatypes::Schema;
use datafusion::common::exec_err;
use datafusion::error::{DataFusionError, Result};

use crate::dynamic::DynamicFilter;
use crate::handles::{CancelOnDrop, Options, Scan, Stream, Tasks};

/// A filter that keeps changing, as a top-N's does on sorted rows, is left alone for more and more
/// batches, up to this many.
const LONGEST_REST: usize = 32;

/// The first key of a sort above the scan.
#[derive(Clone, Debug)]
pub struct Order {
    pub column: String,
    pub descending: bool,
    /// The sort keeps so many rows, and sees all of the scan's.
    pub rows: Option<usize>,
}

/// What the nodes above have told a scan. They do not count on it.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub filters: Vec<Arc<dyn DynamicFilter>>,
    pub order: Option<Order>,
}

#[derive(Debug)]
struct Watched {
    filter: Arc<dyn DynamicFilter>,
    generation: Option<u64>,
    changes: usize,
    rest: usize,
}

#[derive(Debug)]
pub struct Run {
    started: OnceLock<Result<(), Arc<DataFusionError>>>,
    tasks: OnceLock<Result<Tasks, Arc<DataFusionError>>>,
    open_tasks: AtomicUsize,
    exhausted: AtomicBool,
    top_rows: Option<usize>,
    watched: Mutex<Vec<Watched>>,
    partitions: usize,
    pub scan: Scan,
}

impl Run {
    pub fn poll_filters(&self, context: &mut Context) -> Poll<()> {
        let watched = self.watched.lock().unwrap_or_else(PoisonError::into_inner);
        for it in watched.iter() {
            ready!(it.filter.poll_ready(context));
        }
        Poll::Ready(())
    }

    /// Hands the scan each dynamic filter that has changed.
    pub fn tighten(&self, schema: &Schema) -> Result<()> {
        let started = self.started.get_or_init(|| {
            self.scan.origin.started(self.scan.handle());
            let top = self.top_rows.map(|rows| self.scan.tighten_to_top(rows));
            top.unwrap_or(Ok(())).map_err(Arc::new)
        });
        started.as_ref().map_err(DataFusionError::from)?;
        let mut watched = self.watched.lock().unwrap_or_else(PoisonError::into_inner);
        for it in watched.iter_mut() {
            it.rest = it.rest.saturating_sub(1);
            if it.rest > 0 {
                continue;
            }
            let generation = Some(it.filter.generation());
            if generation != it.generation {
                (it.generation, it.rest) = (generation, (it.changes / 4).min(LONGEST_REST));
                it.changes += 1;
                if let Some(filter) = it.filter.current(schema) {
                    self.scan.tighten(&filter)?;
                }
            }
        }
        Ok(())
    }

    /// Call `finish_task` once it has been read to its end.
    pub fn next_task(&self) -> Result<Option<Stream>> {
        let start = || self.scan.tasks(self.partitions).map_err(Arc::new);
        let tasks = self.tasks.get_or_init(start);
        self.open_tasks.fetch_add(1, SeqCst);
        let task = tasks.as_ref().map_err(DataFusionError::from)?.next_task()?;
        if task.is_none() {
            self.exhausted.store(true, SeqCst);
            self.finish_task();
        }
        Ok(task)
    }

    pub fn finish_task(&self) {
        self.open_tasks.fetch_sub(1, SeqCst);
    }

    fn is_finished(&self) -> bool {
        self.exhausted.load(SeqCst) && self.open_tasks.load(SeqCst) == 0
    }
}

/// A run, which is cancelled when the last of these is dropped.
pub type Ticket = (Arc<Run>, Arc<CancelOnDrop>);

/// Brings together the partitions of each execution of a plan.
#[derive(Debug, Default)]
pub struct Runs {
    /// For each partition that has yet to join the latest run.
    tickets: Vec<Option<Ticket>>,
    pub latest: Option<Arc<Run>>,
}

impl Runs {
    /// A partition that has been executed before starts a new run. If the last is unfinished, one
    /// of the new execution's partitions may have joined that, and would give its rows twice.
    pub fn join(
        &mut self,
        partition: usize,
        partitions: usize,
        planned: &Scan,
        hints: &Hints,
    ) -> Result<Ticket> {
        if let Some(ticket) = self.tickets.get_mut(partition).and_then(Option::take) {
            return Ok(ticket);
        }
        if partitions > 1 && self.latest.as_ref().is_some_and(|run| !run.is_finished()) {
            return exec_err!(
                "a lakescan scan was executed again before it had ended, as a nested-loop join \
                 does when it spills: reset the plan, raise the memory limit, or set \
                 datafusion.execution.enable_file_stream_work_stealing to false"
            );
        }
        let mut options = Options::new()?;
        match &hints.order {
            Some(order) if order.descending => options.set("highest_first", &order.column)?,
            Some(order) => options.set("lowest_first", &order.column)?,
            None => {}
        }
        let scan = planned.derive(&options)?;
        let watch = |filter: &Arc<dyn DynamicFilter>| Watched {
            filter: filter.clone(),
            generation: None,
            changes: 0,
            rest: 0,
        };
        let run = Run {
            started: OnceLock::new(),
            tasks: OnceLock::new(),
            open_tasks: AtomicUsize::new(0),
            exhausted: AtomicBool::new(false),
            top_rows: hints.order.as_ref().and_then(|order| order.rows),
            watched: Mutex::new(hints.filters.iter().map(watch).collect()),
            partitions,
            scan: scan.clone(),
        };
        let ticket = (Arc::new(run), Arc::new(CancelOnDrop(scan)));
        let for_others = |other| (other != partition).then(|| ticket.clone());
        self.tickets = (0..partitions).map(for_others).collect();
        self.latest = Some(ticket.0.clone());
        Ok(ticket)
    }
}
