//! Runs a job without the interpreter's lock, so that Ctrl-C can stop it.

use crate::results::{ArrowTable, as_table, new_table, take_batches};
use labelprune_core::{Argument, Message, Watch};
use labelprune_io::{ColumnChoice, Ids, Location, Reader, with_typed_ids};
use labelprune_jobs::{Error, Result};
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use std::ffi::CString;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// How often Python gets to run its signal handlers during a job.
const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// A warning points at the caller of the package's function.
const CALLER: i32 = 2;

/// Stops a job at a signal, and keeps its notes.
#[derive(Default)]
struct Follower {
    is_stopped: AtomicBool,
    notes: Mutex<Vec<Message>>,
}

impl Follower {
    fn warn(self, py: Python) -> PyResult<()> {
        for note in self.notes.into_inner().unwrap_or_default() {
            PyErr::warn(
                py,
                &py.get_type::<PyUserWarning>(),
                &CString::new(note.worded(as_keyword))?,
                CALLER,
            )?;
        }
        Ok(())
    }
}

impl Watch for Follower {
    fn note(&self, note: Message) {
        if let Ok(mut notes) = self.notes.lock() {
            notes.push(note);
        }
    }

    fn advance(&self, _steps: u64) -> labelprune_core::Result<()> {
        if self.is_stopped.load(Ordering::Relaxed) { Err(labelprune_core::Error::Stopped) } else { Ok(()) }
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
    pub split: Option<String>,
}

impl Runner {
    /// For work that gains nothing from threads, or whose caller has threads of its own.
    pub const ONE_THREAD: Self = Self { threads: 1, columns: Vec::new(), split: None };

    /// Runs a job that writes one table to the location that it is given, and returns that table.
    pub fn run_for_table<T: Send>(
        &self,
        py: Python,
        ids: &[Ids],
        job: impl FnOnce(Reader, Location) -> Result<T> + Send,
    ) -> PyResult<ArrowTable> {
        let table = new_table();
        self.run(py, |reader| job(reader, table.clone()))?;
        self.take_predictions(&table, ids)
    }

    /// Takes a table whose first column names items, and gives those the type that they have in `ids`.
    pub fn take_predictions(&self, table: &Location, ids: &[Ids]) -> PyResult<ArrowTable> {
        as_table(with_typed_ids(take_batches(table), ids, &self.columns))
    }

    /// Each call starts threads of its own, since a kept pool would hang in a forked process.
    pub fn run<T: Send>(&self, py: Python, job: impl FnOnce(Reader) -> Result<T> + Send) -> PyResult<T> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let follower = Follower::default();
        let result = py.detach(|| {
            let reader = Reader { columns: &self.columns, split: self.split.as_deref(), watch: &follower };
            let (sender, receiver) = channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(job(reader)));
                loop {
                    match receiver.recv_timeout(SIGNAL_CHECKS) {
                        Ok(result) => return result.map_err(exception),
                        Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                            .inspect_err(|_| follower.is_stopped.store(true, Ordering::Relaxed))?,
                        Err(RecvTimeoutError::Disconnected) => {
                            return Err(PyRuntimeError::new_err("the job failed"));
                        }
                    }
                }
            })
        })?;
        follower.warn(py)?;
        Ok(result)
    }
}
