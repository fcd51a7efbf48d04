//! One execution of a scan. Its partitions share its tasks, so none idles while work is left.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, ready};

use arrow::datatypes::Schema;
use datafusion::error::{DataFusionError, Result};

use crate::dynamic::DynamicFilter;
use crate::handles::{CancelOnDrop, Options, Scan, Stream, Tasks};

/// A filter that keeps changing, as a top-N's does on sorted rows, is left alone for more and more
/// batches, up to this many.
const LONGEST_REST: usize = 32;

#[derive(Debug)]
struct Watched {
    filter: Arc<dyn DynamicFilter>,
    generation: Option<u64>,
    changes: usize,
    rest: usize,
}

#[derive(Debug)]
pub struct Run {
    tasks: OnceLock<Result<Tasks, Arc<DataFusionError>>>,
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

    pub fn next_task(&self) -> Result<Option<Stream>> {
        let tasks = self.tasks.get_or_init(|| {
            self.scan.origin.started(self.scan.handle());
            self.scan.tasks(self.partitions).map_err(Arc::new)
        });
        tasks.as_ref().map_err(DataFusionError::from)?.next_task()
    }
}

/// A run, which is cancelled when the last of these is dropped.
pub type Ticket = (Arc<Run>, Arc<CancelOnDrop>);

/// Brings together the partitions of each execution of a plan.
#[derive(Debug, Default)]
pub struct Runs {
    /// For each partition that has yet to join the latest run.
    tickets: Vec<Option<Ticket>>,
    /// For the metrics.
    pub latest: Option<Scan>,
}

impl Runs {
    /// A partition that has been executed before starts a new run.
    pub fn join(
        &mut self,
        partition: usize,
        partitions: usize,
        planned: &Scan,
        filters: &[Arc<dyn DynamicFilter>],
    ) -> Result<Ticket> {
        if let Some(ticket) = self.tickets.get_mut(partition).and_then(Option::take) {
            return Ok(ticket);
        }
        let scan = planned.derive(&Options::new()?)?;
        let watch = |filter: &Arc<dyn DynamicFilter>| Watched {
            filter: filter.clone(),
            generation: None,
            changes: 0,
            rest: 0,
        };
        let run = Run {
            tasks: OnceLock::new(),
            watched: Mutex::new(filters.iter().map(watch).collect()),
            partitions,
            scan: scan.clone(),
        };
        let ticket = (Arc::new(run), Arc::new(CancelOnDrop(scan.clone())));
        let for_others = |other| (other != partition).then(|| ticket.clone());
        self.tickets = (0..partitions).map(for_others).collect();
        self.latest = Some(scan);
        Ok(ticket)
    }
}
