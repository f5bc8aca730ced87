//! Runs a job without the interpreter's lock, so that Ctrl-C can stop it.

use crate::results::{ArrowTable, new_table, take_table};
use labelprune_core::{Argument, Watch};
use labelprune_io::{ColumnChoice, Location, Reader};
use labelprune_jobs::{Error, Result};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// How often Python gets to run its signal handlers during a job.
const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Stop(AtomicBool);

impl Watch for Stop {
    fn advance(&self, _steps: u64) -> labelprune_core::Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(labelprune_core::Error::Stopped) } else { Ok(()) }
    }
}

/// An argument as a call gives it.
fn as_keyword(argument: &Argument) -> String {
    match argument {
        Argument::Columns { table, columns } => format!("columns={{{table:?}: {columns:?}}}"),
        other => format!("`{}`", other.name()),
    }
}

/// `OSError` and its subclasses for the system's failures, and `ValueError` for all else.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let text = error.worded(as_keyword);
    match &error {
        Error::Io(labelprune_io::Error::System { cause, .. })
        | Error::Core(labelprune_core::Error::Io(cause)) => std::io::Error::new(cause.kind(), text).into(),
        _ => PyValueError::new_err(text),
    }
}

/// What every call takes.
pub struct Runner {
    /// 0 for one on each core.
    pub threads: usize,
    pub columns: Vec<ColumnChoice>,
}

impl Runner {
    /// For work that gains nothing from threads, or whose caller has threads of its own.
    pub const ONE_THREAD: Self = Self { threads: 1, columns: Vec::new() };

    /// Runs a job that writes one table to the location that it is given, and returns that table.
    pub fn run_for_table<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(Reader, Location) -> Result<T> + Send,
    ) -> PyResult<ArrowTable> {
        let table = new_table();
        self.run(py, |reader| job(reader, table.clone()))?;
        take_table(&table)
    }

    /// Each call starts threads of its own, since a kept pool would hang in a forked process.
    pub fn run<T: Send>(&self, py: Python, job: impl FnOnce(Reader) -> Result<T> + Send) -> PyResult<T> {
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
                    match receiver.recv_timeout(SIGNAL_CHECKS) {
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
