//! Runs a job without the interpreter's lock, so that Ctrl-C can stop it.

use labelprune::Error;
use labelprune_core::Watch;
use labelprune_io::{ColumnChoice, Reader};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

#[derive(Default)]
struct Stop(AtomicBool);

impl Watch for Stop {
    fn advance(&self, _steps: u64) -> labelprune_core::Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(labelprune_core::Error::Stopped) } else { Ok(()) }
    }
}

/// `OSError` and its subclasses for the system's failures, and `ValueError` for all else.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    match &error {
        Error::Io(labelprune_io::Error::System { cause, .. })
        | Error::Core(labelprune_core::Error::Io(cause)) => {
            std::io::Error::new(cause.kind(), error.to_string()).into()
        }
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// What every call takes.
#[derive(Default)]
pub struct Runner {
    /// 0 for one on each core.
    pub threads: usize,
    pub columns: Vec<ColumnChoice>,
}

impl Runner {
    /// Each call starts threads of its own, since a kept pool would hang in a forked process.
    pub fn run<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(Reader) -> labelprune::Result<T> + Send,
    ) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let stop = &Stop::default();
        py.detach(|| {
            let (sender, receiver) = channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(job(Reader { columns: &self.columns, watch: stop })));
                loop {
                    match receiver.recv_timeout(Duration::from_millis(50)) {
                        Ok(result) => return result.map_err(exception),
                        Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                            .inspect_err(|_| stop.0.store(true, Ordering::Relaxed))?,
                        Err(RecvTimeoutError::Disconnected) => {
                            return Err(PyRuntimeError::new_err("the job failed"));
                        }
                    }
                }
            })
        })
    }
}
