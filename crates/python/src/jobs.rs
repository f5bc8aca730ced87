//! The commands. Summaries go to Python as the JSON that `--json` prints.

use crate::arguments::{Arguments, ArrowTable, Written};
use crate::model::Model;
use labelprune::commands::evaluate::Evaluate;
use labelprune::commands::propagate::Propagate;
use labelprune::commands::prune::Prune;
use labelprune::commands::tag::{Destinations, tag_into};
use pyo3::prelude::*;
use std::ffi::OsString;

pub fn json(summary: impl serde::Serialize) -> String {
    serde_json::json!(summary).to_string()
}

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| labelprune::cli::main(arguments))
}

#[pyfunction]
pub fn train(py: Python, arguments: Arguments) -> PyResult<Model> {
    let training = arguments.training()?;
    arguments.runner()?.run(py, |reader| Ok(Model(training.run(reader)?.0)))
}

/// Returns the summary as JSON and as text, the report, the model, the predictions and the verdicts.
#[pyfunction]
pub fn tag(
    py: Python,
    arguments: Arguments,
) -> PyResult<(String, String, String, Model, ArrowTable, ArrowTable)> {
    let (training, predictions, verdicts) = (arguments.training()?, Written::new(), Written::new());
    let destinations =
        Destinations { predictions: predictions.0.clone(), verdicts: verdicts.0.clone(), folder: None };
    let (tagged, model, report) =
        arguments.runner()?.run(py, |reader| tag_into(&training, &destinations, reader))?;
    Ok((json(&tagged), tagged.to_string(), report, Model(model), predictions.take()?, verdicts.take()?))
}

#[pyfunction]
pub fn propagate(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Propagate {
        known: arguments.known()?,
        graph: arguments.required("graph")?,
        top: arguments.get("top")?,
        travel: arguments.travel()?,
        output: None,
    };
    let table = Written::new();
    arguments.runner()?.run(py, |reader| job.run(reader, Some(table.0.clone())))?;
    table.take()
}

#[pyfunction]
pub fn prune(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Prune {
        known: arguments.known()?,
        scores: arguments.place("scores")?,
        gamma: arguments.get("gamma")?.unwrap_or(f64::NAN),
        predictions: arguments.place("predictions")?,
        annif_exclude: None,
        trimming: arguments.trimming()?,
        output: None,
    };
    let table = Written::new();
    arguments.runner()?.run(py, |reader| job.run(reader, Some(table.0.clone())))?;
    table.take()
}

#[pyfunction]
pub fn evaluate(py: Python, arguments: Arguments) -> PyResult<String> {
    let job = Evaluate {
        known: arguments.known()?,
        predictions: arguments.required("predictions")?,
        gamma: arguments.get("gamma")?.unwrap_or(Evaluate::GAMMA),
        baseline: arguments.place("baseline")?,
        train_labels: arguments.place("train_labels")?,
        trimming: arguments.trimming()?,
    };
    arguments.runner()?.run(py, |reader| job.run(reader).map(json))
}
