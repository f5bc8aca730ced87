//! Runs a job without the interpreter's lock, so that Ctrl-C can stop it.

use crate::following::Follower;
use crate::results::{ArrowTable, as_table, new_table, take_batches};
use labelprune_core::Argument;
use labelprune_io::{ColumnChoice, Ids, Location, Reader, with_typed_ids};
use labelprune_jobs::options::check_threads;
use labelprune_jobs::{Error, Result};
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

/// A warning points at the caller of the package's function.
const CALLER: i32 = 2;

/// An argument as a call gives it.
fn as_keyword(argument: &Argument) -> String {
    match argument {
        Argument::Columns { table, columns } => format!("columns={{{table:?}: {columns:?}}}"),
        other => format!("`{}`", other.name()),
    }
}

/// `MemoryError`, or `OSError` and its subclasses, for the system's failures, and `ValueError` for all else.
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
#[derive(Clone)]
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
    pub fn run_for_table<T: Send + 'static>(
        &self,
        py: Python,
        ids: &[Ids],
        job: impl FnOnce(Reader, Location) -> Result<T> + Send + 'static,
    ) -> PyResult<ArrowTable> {
        let table = new_table();
        let output = table.clone();
        self.run(py, move |reader| job(reader, output))?;
        self.take_predictions(&table, ids)
    }

    /// Takes a table whose first column names items, and gives those the type that they have in `ids`.
    pub fn take_predictions(&self, table: &Location, ids: &[Ids]) -> PyResult<ArrowTable> {
        as_table(with_typed_ids(take_batches(table), ids, &self.columns))
    }

    /// Each call starts threads of its own, since a kept pool would hang in a forked process.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(Reader) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let follower = Arc::new(Follower::default());
        let enlister = follower.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(check_threads(self.threads).map_err(exception)?)
            .start_handler(move |_| enlister.enlist())
            .build()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let Self { columns, split, .. } = self.clone();
        let watch = follower.clone();
        let (sender, receiver) = sync_channel(1);
        pool.spawn(move || {
            let reader = Reader { columns: &columns, split: split.as_deref(), watch: &*watch };
            _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(reader))));
        });
        let outcome = py.detach(|| follower.wait(receiver))?;
        let result = outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(exception)?;
        for note in follower.take_notes() {
            let text = CString::new(note.worded(as_keyword))?;
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), &text, CALLER)?;
        }
        Ok(result)
    }

    /// The same, for a job that the caller still needs afterwards.
    pub fn run_shared<J: Send + Sync + 'static, T: Send + 'static>(
        &self,
        py: Python,
        job: &Arc<J>,
        work: fn(&J, Reader) -> Result<T>,
    ) -> PyResult<T> {
        let job = job.clone();
        self.run(py, move |reader| work(&job, reader))
    }
}
