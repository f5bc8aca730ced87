//! The command, and the jobs that Python calls as functions.

use crate::arguments::Arguments;
use crate::model::Model;
use crate::results::{ArrowTable, json, new_table, take_table};
use labelprune_jobs::evaluate::Evaluate;
use labelprune_jobs::predict::ModelRef;
use labelprune_jobs::propagate::Propagate;
use labelprune_jobs::prune::Prune;
use labelprune_jobs::tag::Tag;
use pyo3::prelude::*;
use std::ffi::OsString;

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| labelprune::cli::main(arguments))
}

#[pyfunction]
pub fn train(py: Python, arguments: Arguments) -> PyResult<Model> {
    let training = arguments.training()?;
    arguments.runner()?.run(py, |reader| training.run(reader)).map(Model)
}

/// The results of `tag`, which Python gets as a dict.
#[derive(IntoPyObject)]
pub struct Tagged {
    /// The summary, as JSON.
    summary: String,
    /// The summary, as a terminal shows it.
    text: String,
    report: String,
    model: Model,
    predictions: ArrowTable,
    verdicts: ArrowTable,
}

#[pyfunction]
pub fn tag(py: Python, arguments: Arguments) -> PyResult<Tagged> {
    let job = Tag {
        training: arguments.training()?,
        predictions: new_table(),
        verdicts: new_table(),
        folder: None,
    };
    let results = arguments.runner()?.run(py, |reader| job.run(reader))?;
    Ok(Tagged {
        summary: json(&results.summary),
        text: results.summary.to_string(),
        report: results.report,
        model: Model(results.model),
        predictions: take_table(&job.predictions)?,
        verdicts: take_table(&job.verdicts)?,
    })
}

#[pyfunction]
pub fn propagate(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Propagate {
        labels: arguments.labels()?,
        graph: arguments.required("graph")?,
        top: arguments.get("top")?,
        propagation: arguments.propagation()?,
        output: None,
    };
    arguments
        .runner()?
        .run_for_table(py, |reader, table| Propagate { output: Some(table), ..job }.run(reader))
}

#[pyfunction]
pub fn prune(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Prune {
        labels: arguments.labels()?,
        scores: arguments.location("scores")?,
        gamma: arguments.get("gamma")?.unwrap_or(f64::NAN),
        predictions: arguments.location("predictions")?,
        annif_exclude: None,
        filter: arguments.filter()?,
        output: None,
    };
    arguments.runner()?.run_for_table(py, |reader, table| Prune { output: Some(table), ..job }.run(reader))
}

#[pyfunction]
pub fn evaluate(py: Python, arguments: Arguments) -> PyResult<String> {
    let model: Option<Py<Model>> = arguments.get("model")?;
    let job = Evaluate {
        labels: arguments.labels()?,
        predictions: arguments.required("predictions")?,
        gamma: arguments.get("gamma")?,
        model: model.as_ref().map(|model| ModelRef::Open(&model.get().0)),
        baseline: arguments.location("baseline")?,
        train_labels: arguments.location("train_labels")?,
        filter: arguments.filter()?,
    };
    arguments.runner()?.run(py, |reader| job.run(reader).map(json))
}
