//! Hands summaries and tables to Python.

use arrow_array::RecordBatch;
use arrow_pyarrow::{PyArrowType, Table};
use labelprune_core::roles::{Role, TableRoles};
use labelprune_io::{Ids, Location, Memory};
use labelprune_jobs::files::InputFiles;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type ArrowTable = PyArrowType<Table>;
pub type ArrowBatch = PyArrowType<RecordBatch>;

/// A summary, as the JSON that the command prints.
pub fn json(summary: impl serde::Serialize) -> String {
    serde_json::json!(summary).to_string()
}

/// One table with these roles, as a table that names items.
pub fn ids_of_table<'a>(table: &'a Location, roles: &'a TableRoles) -> Ids<'a> {
    Ids::OneTable(table, roles.with(Role::Id).next().map(|id| id.name.as_str()))
}

/// The inputs, as tables that name items.
pub fn ids_of(inputs: &InputFiles) -> Vec<Ids<'_>> {
    use labelprune_io::Table::{Features, Graph, Scores, Texts};
    let single = [(&inputs.texts, Texts), (&inputs.graph, Graph), (&inputs.features, Features)];
    let single =
        single.into_iter().filter_map(|(location, table)| Some(Ids::Long(location.as_ref()?, table)));
    single.chain(inputs.scores.iter().map(|location| Ids::Long(location, Scores))).collect()
}

/// Somewhere in memory for a job to write a table.
pub fn new_table() -> Location {
    Location::in_memory("output", Memory::Written(Default::default()))
}

/// Takes what was written to a [`new_table`].
pub fn take_table(location: &Location) -> PyResult<ArrowTable> {
    as_table(take_batches(location))
}

pub fn take_batches(location: &Location) -> Vec<RecordBatch> {
    location.memory.as_ref().map(|memory| memory.take()).unwrap_or_default()
}

pub fn as_table(batches: Vec<RecordBatch>) -> PyResult<ArrowTable> {
    let schema = batches.first().ok_or_else(|| PyValueError::new_err("no table was written"))?.schema();
    let table = Table::try_new(batches, schema).map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok(PyArrowType(table))
}
