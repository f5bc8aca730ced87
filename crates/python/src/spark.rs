//! The steps that `labelprune.spark` runs on each batch of a partition, on one thread.

use crate::arguments::{ArrowBatch, ArrowTable, Written, place};
use crate::running::{Runner, exception};
use arrow_pyarrow::PyArrowType;
use labelprune::tables;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::store::Labels;
use labelprune_io::Column::{Number, Text};
use labelprune_io::{Cell, Column, Reader, Table, TableWriter, partitions};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn write(
    py: Python,
    columns: &'static [Column],
    fill: impl FnOnce(Reader, &mut TableWriter) -> labelprune::Result<()> + Send,
) -> PyResult<ArrowTable> {
    let written = Written::new();
    Runner { threads: 1, ..Runner::default() }.run(py, |reader| {
        let mut table = TableWriter::create(&written.0, columns, &[])?;
        fill(reader, &mut table)?;
        tables::commit(Some(table))
    })?;
    written.take()
}

/// The rows of a table of this kind, checked and named as the command reads them.
#[pyfunction]
pub fn clean(py: Python, kind: &str, rows: &Bound<PyAny>) -> PyResult<ArrowTable> {
    let (place, kind) = (
        place(kind, rows)?,
        Table::named(kind).ok_or_else(|| PyValueError::new_err("there is no such table"))?,
    );
    write(py, &[Text("first"), Text("second"), Number("number")], |reader, table| {
        reader.read(&place, kind, |batch| {
            let mut rows = table.layout().rows();
            batch.rows().for_each(|(first, second, number)| {
                rows.push(&[Cell::Text(first), Cell::Text(second), Cell::Number(number)])
            });
            table.write(rows)
        })?;
        Ok(())
    })
}

#[pyfunction]
pub fn verdicts(py: Python, counts: ArrowBatch, gamma: f64) -> PyResult<ArrowTable> {
    write(py, tables::verdict_columns(RuleKind::Prune), |_, table| {
        tables::write_verdicts(table, &partitions::verdicts(&counts.0, check_gamma(gamma)?)?)
    })
}

#[pyclass(frozen)]
pub struct LabelSet(Labels);

#[pymethods]
impl LabelSet {
    #[new]
    fn new(py: Python, names: ArrowBatch) -> PyResult<Self> {
        Runner { threads: 1, ..Runner::default() }.run(py, |_| Ok(Self(partitions::label_set(&names.0)?)))
    }

    fn pack(&self, lists: ArrowBatch) -> PyResult<ArrowBatch> {
        partitions::pack(&self.0, &lists.0).map(PyArrowType).map_err(exception)
    }

    fn unpack(&self, py: Python, vectors: ArrowBatch) -> PyResult<ArrowTable> {
        write(py, tables::PREDICTIONS, |_, table| {
            let mut rows = table.layout().rows();
            partitions::unpack(&self.0, &vectors.0, |item, ranking| {
                tables::push_predictions(&mut rows, item, |label| self.0.get(label as usize), ranking)
            })?;
            Ok(table.write(rows)?)
        })
    }
}

#[pyclass]
pub struct Means(partitions::Means);

#[pymethods]
impl Means {
    #[new]
    fn new(labels: usize, limit: usize) -> Self {
        Self(partitions::Means::new(labels, limit))
    }

    fn add(&mut self, rows: Option<ArrowBatch>) -> PyResult<ArrowBatch> {
        self.0.add(rows.as_ref().map(|rows| &rows.0)).map(PyArrowType).map_err(exception)
    }
}
