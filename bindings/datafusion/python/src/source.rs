//! The scan that the Python package lends, as `bindings/python/native/source.h` declares it.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::sleep;
use std::time::{Duration, Instant};

use datafusion::error::Result;

use crate::handles::{Origin, Scan};
use crate::sys::Handle;

unsafe extern "C" {
    fn lakescan_scan_retain(scan: Handle) -> Handle;
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Source {
    scan: Handle,
    state: Handle,
    retain: unsafe extern "C" fn(Handle),
    release: unsafe extern "C" fn(Handle),
    started: unsafe extern "C" fn(Handle, Handle),
}

static STOPPED: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// A Python that is ending kills each thread that waits for the GIL, which Rust does not survive.
fn call_python(function: impl FnOnce()) {
    CALLS.fetch_add(1, SeqCst);
    if !STOPPED.load(SeqCst) {
        function();
    }
    CALLS.fetch_sub(1, SeqCst);
}

/// Waits for the calls into Python that are under way, and makes no more. It gives up after a
/// while, since a forked child may count calls of threads that it lacks.
#[unsafe(no_mangle)]
pub extern "C" fn stop_calling_python() {
    STOPPED.store(true, SeqCst);
    let start = Instant::now();
    while CALLS.load(SeqCst) > 0 && start.elapsed() < Duration::from_secs(1) {
        sleep(Duration::from_millis(1));
    }
}

#[derive(Debug)]
struct Retained(Source);

// SAFETY: any thread may call a source's functions.
unsafe impl Send for Retained {}
// SAFETY: likewise.
unsafe impl Sync for Retained {}

impl Origin for Retained {
    fn started(&self, derived: Handle) {
        // SAFETY: the state is retained, and the scan is alive.
        call_python(|| unsafe { (self.0.started)(self.0.state, derived) });
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        // SAFETY: the state was retained once for this.
        call_python(|| unsafe { (self.0.release)(self.0.state) });
    }
}

/// # Safety
/// The source's capsule is alive.
pub unsafe fn scan_of(source: &Source) -> Result<Scan> {
    // SAFETY: the caller's promise.
    unsafe {
        (source.retain)(source.state);
        Scan::new(Arc::new(Retained(*source)), |out, _| {
            *out = lakescan_scan_retain(source.scan);
            0
        })
    }
}
