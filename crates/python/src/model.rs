//! A fitted model.

use crate::arguments::Arguments;
use crate::promise::Promise;
use crate::results::{ArrowTable, ids_of, ids_of_table, json, new_table};
use crate::running::{Runner, exception};
use labelprune_core::labels::Naming;
use labelprune_jobs::model_file;
use labelprune_jobs::predict::{ModelRef, Predict};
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
        py.detach(|| model_file::open(&path)).map(Self).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        Runner::ONE_THREAD.run(py, |_| model_file::save(&path, &self.0))
    }

    fn labels(&self) -> Vec<&str> {
        self.0.labels().keys.iter().collect()
    }

    fn inputs(&self) -> Vec<&str> {
        self.0.inputs().iter().map(|input| input.name()).collect()
    }

    /// Whether its predictions have names. It refuses a language that it lacks.
    fn has_names(&self, language: Option<&str>) -> PyResult<bool> {
        Ok(Naming::new(self.0.labels(), language).map_err(exception)?.has_names())
    }

    fn summary(&self) -> String {
        json(self.0.summary())
    }

    fn settings(&self) -> String {
        json(self.0.settings())
    }

    /// Returns the predictions, and the summary as JSON.
    fn predict(&self, py: Python, arguments: Arguments) -> PyResult<(ArrowTable, String)> {
        let table = new_table();
        let job = Predict { output: Some(table.clone()), ..self.prediction(&arguments)? };
        let runner = arguments.runner()?;
        let summary = runner.run(py, |reader| job.run(reader))?;
        // One table keeps its own columns.
        let of_table =
            job.inputs.table.iter().zip(&summary.columns).map(|(table, roles)| ids_of_table(table, roles));
        let ids =
            if job.writes_one_table() { Vec::new() } else { of_table.chain(ids_of(&job.inputs)).collect() };
        Ok((runner.take_predictions(&table, &ids)?, json(&summary)))
    }

    fn survey(&self, py: Python, arguments: Arguments) -> PyResult<Option<Promise>> {
        let job = self.prediction(&arguments)?;
        Ok(arguments.runner()?.run(py, |reader| job.survey(reader))?.map(Promise))
    }
}

impl Model {
    fn prediction(&self, arguments: &Arguments) -> PyResult<Predict<'_>> {
        Ok(Predict {
            model: ModelRef::Open(&self.0),
            items: arguments.location("items")?,
            review: arguments.get("review")?,
            inputs: arguments.inputs()?,
            cut: arguments.cut()?,
            language: arguments.get("language")?,
            output: None,
        })
    }
}
