//! A fitted model.

use crate::arguments::{Arguments, ArrowTable, Written};
use crate::jobs::json;
use crate::running::{Runner, exception};
use labelprune::commands::predict::Labelling;
use labelprune::tables;
use labelprune_io::Output;
use pyo3::prelude::*;
use pyo3::types::PyType;
use std::path::PathBuf;

#[pyclass(frozen, module = "labelprune._native")]
pub struct Model(pub labelprune_core::model::Model);

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| labelprune_core::model::Model::from_bytes(bytes)).map(Self).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let mut bytes = Vec::new();
        py.detach(|| self.0.write(&mut bytes)).map_err(exception)?;
        Ok((py.get_type::<Self>(), (bytes,)))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| tables::open_model(&path)).map(Self).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        Runner { threads: 1, ..Runner::default() }.run(py, |_| {
            let mut output = Output::create(&path, &[])?;
            tables::write_model(&mut output, &self.0)?;
            Ok(output.commit()?)
        })
    }

    fn labels(&self) -> Vec<&str> {
        self.0.labels().keys.iter().collect()
    }

    fn inputs(&self) -> Vec<&str> {
        self.0.inputs().iter().map(|input| input.name()).collect()
    }

    fn summary(&self) -> String {
        json(self.0.summary())
    }

    fn settings(&self) -> String {
        json(self.0.settings())
    }

    fn predict(&self, py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
        let (job, table) = (
            Labelling {
                items: arguments.place("items")?,
                inputs: arguments.inputs()?,
                cutting: arguments.cutting()?,
            },
            Written::new(),
        );
        arguments.runner()?.run(py, |reader| {
            job.run(&self.0, reader, tables::begin(Some(table.0.clone()), tables::PREDICTIONS, &[])?)
        })?;
        table.take()
    }
}
