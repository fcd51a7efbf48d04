//! The library's errors, and the way into a thread that may block.

use std::ffi::{CStr, c_int};
use std::{fmt, thread};

use datafusion::common::internal_datafusion_err;
use datafusion::error::{DataFusionError, Result};
use futures::channel::oneshot;

use crate::sys;

/// A failure of the C library. It is the source of a [`DataFusionError::External`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The status by its stable name, such as `not_found` or `corrupt`.
    pub status: String,
    /// What the library was doing, such as `plan` or `read`.
    pub phase: String,
    /// Names the file, version, column or feature at fault. It may quote the table's own text.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "lakescan: {}", self.message)
    }
}

impl std::error::Error for Error {}

/// Calls a function of the library that returns a status.
pub(crate) fn call(function: impl FnOnce(*mut sys::Error) -> c_int) -> Result<()> {
    let mut error = sys::Error {
        code: 0,
        phase: 0,
        message: [0; 2040],
    };
    if function(&mut error) == 0 {
        return Ok(());
    }
    // SAFETY: the library has a name for every number.
    let name = |text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into();
    let message = CStr::from_bytes_until_nul(&error.message).unwrap_or_default();
    Err(DataFusionError::External(Box::new(Error {
        status: name(sys::lakescan_status_name(error.code)),
        phase: name(sys::lakescan_phase_name(error.phase)),
        message: message.to_string_lossy().into(),
    })))
}

/// Runs `work` on a thread of its own. Tokio's blocking threads would not do: in Python, the
/// runtime belongs to another copy of Tokio.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = oneshot::channel();
    thread::Builder::new().spawn(move || sender.send(work()).is_ok())?;
    let ended = receiver.await;
    ended.map_err(|_| internal_datafusion_err!("a thread of lakescan's has panicked"))?
}
