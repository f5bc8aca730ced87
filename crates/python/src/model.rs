//! A fitted model.

use crate::arguments::Arguments;
use crate::promise::Promise;
use crate::results::{ArrowTable, ids_of, ids_of_table, json, new_table};
use crate::running::{Runner, exception};
use labelprune_core::labels::Naming;
use labelprune_core::model::Model as CoreModel;
use labelprune_io::Location;
use labelprune_jobs::files::InputFiles;
use labelprune_jobs::model_file;
use labelprune_jobs::options::CutOptions;
use labelprune_jobs::predict::{ModelRef, Predict};
use pyo3::prelude::*;
use pyo3::types::PyType;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "labelprune._native")]
pub struct Model(pub Arc<CoreModel>);

impl From<CoreModel> for Model {
    fn from(model: CoreModel) -> Self {
        Self(model.into())
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| CoreModel::from_bytes(bytes)).map(Self::from).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let bytes = Runner::ONE_THREAD.run_shared(py, &self.0, |model, _| {
            let mut bytes = Vec::new();
            model.write(&mut bytes)?;
            Ok(bytes)
        })?;
        Ok((py.get_type::<Self>(), (bytes,)))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| model_file::copy(&path)).map(Self::from).map_err(exception)
    }

    /// Only for a file that nobody will write into. Processes that map it share its memory.
    #[staticmethod]
    fn map(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| model_file::open(&path)).map(Self::from).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Runner::ONE_THREAD.run(py, move |_| model_file::save(&path, &model))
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
        let prediction = Prediction::new(self, &arguments)?;
        let runner = arguments.runner()?;
        let summary = runner.run_shared(py, &prediction, |own, reader| own.job().run(reader))?;
        let job = prediction.job();
        // One table keeps its own columns.
        let of_table =
            job.inputs.table.iter().zip(&summary.columns).map(|(table, roles)| ids_of_table(table, roles));
        let ids =
            if job.writes_one_table() { Vec::new() } else { of_table.chain(ids_of(&job.inputs)).collect() };
        Ok((runner.take_predictions(&prediction.output, &ids)?, json(&summary)))
    }

    fn survey(&self, py: Python, arguments: Arguments) -> PyResult<Option<Promise>> {
        let prediction = Prediction::new(self, &arguments)?;
        Ok(arguments.runner()?.run(py, move |reader| prediction.job().survey(reader))?.map(Promise))
    }
}

/// The settings of a [`Predict`] that owns its model.
struct Prediction {
    model: Arc<CoreModel>,
    items: Option<Location>,
    review: Option<usize>,
    inputs: InputFiles,
    cut: CutOptions,
    language: Option<String>,
    output: Location,
}

impl Prediction {
    fn new(model: &Model, arguments: &Arguments) -> PyResult<Arc<Self>> {
        Ok(Arc::new(Self {
            model: model.0.clone(),
            items: arguments.location("items")?,
            review: arguments.get("review")?,
            inputs: arguments.inputs()?,
            cut: arguments.cut()?,
            language: arguments.get("language")?,
            output: new_table(),
        }))
    }

    fn job(&self) -> Predict<'_> {
        Predict {
            model: ModelRef::Open(&self.model),
            items: self.items.clone(),
            review: self.review,
            inputs: self.inputs.clone(),
            cut: self.cut.clone(),
            language: self.language.clone(),
            output: Some(self.output.clone()),
        }
    }
}
