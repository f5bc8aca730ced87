//! The command, and the jobs that Python calls as functions.

use crate::arguments::Arguments;
use crate::model::Model;
use crate::results::{ArrowTable, ids_of, json, new_table, take_table};
use labelprune_core::roles::Role;
use labelprune_io::{Ids, Table};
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
    /// One table with its predictions, if the examples came so.
    table: Option<ArrowTable>,
}

#[pyfunction]
pub fn tag(py: Python, arguments: Arguments) -> PyResult<Tagged> {
    let training = arguments.training()?;
    let job = Tag {
        tagged: training.labels.one_table.is_some().then(new_table),
        training,
        predictions: new_table(),
        verdicts: new_table(),
        folder: None,
    };
    let runner = arguments.runner()?;
    let results = runner.run(py, |reader| job.run(reader))?;
    let labels = &job.training.labels.labels;
    let mut ids = vec![match results.model.roles() {
        Some(roles) => Ids::OneTable(labels, roles.with(Role::Id).next().map(|id| id.name.as_str())),
        None => Ids::Long(labels, Table::Labels),
    }];
    ids.extend(ids_of(&job.training.inputs));
    Ok(Tagged {
        predictions: runner.take_predictions(&job.predictions, &ids)?,
        table: job.tagged.as_ref().map(take_table).transpose()?,
        summary: json(&results.summary),
        text: results.summary.to_string(),
        report: results.report,
        model: Model(results.model),
        verdicts: take_table(&job.verdicts)?,
    })
}

#[pyfunction]
pub fn propagate(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Propagate {
        labels: arguments.labels(|_| false)?,
        graph: arguments.required("graph")?,
        top: arguments.get("top")?,
        propagation: arguments.propagation()?,
        output: None,
    };
    let [labels, graph] = [job.labels.labels.clone(), job.graph.clone()];
    let ids = [Ids::Long(&labels, Table::Labels), Ids::Long(&graph, Table::Graph)];
    arguments
        .runner()?
        .run_for_table(py, &ids, |reader, table| Propagate { output: Some(table), ..job }.run(reader))
}

#[pyfunction]
pub fn prune(py: Python, arguments: Arguments) -> PyResult<ArrowTable> {
    let job = Prune {
        labels: arguments.labels(|_| false)?,
        scores: arguments.location("scores")?,
        gamma: arguments.get("gamma")?.unwrap_or(f64::NAN),
        predictions: arguments.location("predictions")?,
        annif_exclude: None,
        filter: arguments.filter()?,
        output: None,
    };
    let predictions = job.predictions.clone();
    let ids: Vec<_> = predictions.iter().map(|location| Ids::Long(location, Table::Scores)).collect();
    arguments
        .runner()?
        .run_for_table(py, &ids, |reader, table| Prune { output: Some(table), ..job }.run(reader))
}

#[pyfunction]
pub fn evaluate(py: Python, arguments: Arguments) -> PyResult<String> {
    let model: Option<Py<Model>> = arguments.get("model")?;
    let predictions = arguments.location("predictions")?;
    let labels = arguments.labels(|_| predictions.is_none())?;
    let job = Evaluate {
        predictions: predictions.unwrap_or_else(|| labels.labels.clone()),
        labels,
        propensity: arguments.propensity()?,
        exclude: arguments.location("exclude")?,
        gamma: arguments.get("gamma")?,
        model: model.as_ref().map(|model| ModelRef::Open(&model.get().0)),
        baseline: arguments.location("baseline")?,
        train_labels: arguments.location("train_labels")?,
        filter: arguments.filter()?,
    };
    arguments.runner()?.run(py, |reader| job.run(reader).map(json))
}
