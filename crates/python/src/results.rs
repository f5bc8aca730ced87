//! Hands summaries and tables to Python.

use arrow_array::RecordBatch;
use arrow_pyarrow::{PyArrowType, Table};
use labelprune_io::{Location, Memory};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type ArrowTable = PyArrowType<Table>;
pub type ArrowBatch = PyArrowType<RecordBatch>;

/// A summary, as the JSON that the command prints.
pub fn json(summary: impl serde::Serialize) -> String {
    serde_json::json!(summary).to_string()
}

/// Somewhere in memory for a job to write a table.
pub fn new_table() -> Location {
    Location::in_memory("output", Memory::Written(Default::default()))
}

/// Takes what was written to a [`new_table`].
pub fn take_table(location: &Location) -> PyResult<ArrowTable> {
    let batches = location.memory.as_ref().map(|memory| memory.take()).unwrap_or_default();
    let schema = batches.first().ok_or_else(|| PyValueError::new_err("no table was written"))?.schema();
    let table = Table::try_new(batches, schema).map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok(PyArrowType(table))
}
