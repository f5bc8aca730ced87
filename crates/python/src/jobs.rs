//! The command, and the jobs that Python calls as functions.

use crate::arguments::Arguments;
use crate::model::Model;
use crate::results::{ArrowTable, ids_of, ids_of_table, json, new_table, take_table};
use labelprune_core::roles::TableRoles;
use labelprune_io::one_table::has_more_than_labels;
use labelprune_io::{Ids, Table};
use labelprune_jobs::audit::{Audit, AuditResults};
use labelprune_jobs::evaluate::Evaluate;
use labelprune_jobs::predict::ModelRef;
use labelprune_jobs::propagate::Propagate;
use labelprune_jobs::prune::Prune;
use labelprune_jobs::tag::Tag;
use labelprune_jobs::train::Training;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::sync::Arc;

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| labelprune::cli::main(arguments))
}

#[pyfunction]
pub fn train(py: Python, arguments: Arguments) -> PyResult<Model> {
    let training = arguments.training()?;
    arguments.runner()?.run(py, move |reader| training.run(reader)).map(Model::from)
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

/// The tables that name the items of a training, whose one table has these `roles` if there is one.
fn ids_of_training<'a>(training: &'a Training, roles: Option<&'a TableRoles>) -> Vec<Ids<'a>> {
    let labels = &training.labels.labels;
    let own = roles.map_or(Ids::Long(labels, Table::Labels), |roles| ids_of_table(labels, roles));
    std::iter::once(own).chain(ids_of(&training.inputs)).collect()
}

#[pyfunction]
pub fn tag(py: Python, arguments: Arguments) -> PyResult<Tagged> {
    let training = arguments.training()?;
    let job = Arc::new(Tag {
        tagged: training.labels.one_table.is_some().then(new_table),
        training,
        predictions: new_table(),
        review: arguments.get("review")?,
        verdicts: new_table(),
        folder: None,
    });
    let runner = arguments.runner()?;
    let results = runner.run_shared(py, &job, Tag::run)?;
    let ids = ids_of_training(&job.training, results.model.roles());
    Ok(Tagged {
        predictions: runner.take_predictions(&job.predictions, &ids)?,
        table: job.tagged.as_ref().map(take_table).transpose()?,
        summary: json(&results.summary),
        text: results.summary.to_string(),
        report: results.report,
        model: results.model.into(),
        verdicts: take_table(&job.verdicts)?,
    })
}

/// The results of `audit`, which Python gets as a dict.
#[derive(IntoPyObject)]
pub struct Audited {
    /// The summary, as JSON.
    summary: String,
    /// The summary, as a terminal shows it.
    text: String,
    report: String,
    missing: ArrowTable,
    doubtful: ArrowTable,
}

#[pyfunction]
pub fn audit(py: Python, arguments: Arguments) -> PyResult<Audited> {
    let runner = arguments.runner()?;
    let labels = arguments.required("labels")?;
    let is_one_table = arguments.inputs()?.is_empty()
        && runner.run(py, move |reader| Ok(has_more_than_labels(&labels, reader)?))?;
    let job = Arc::new(Audit {
        training: arguments.training_where(|_| is_one_table)?,
        missing: new_table(),
        doubtful: new_table(),
        folder: None,
    });
    let AuditResults { summary, report } = runner.run_shared(py, &job, Audit::run)?;
    let ids = ids_of_training(&job.training, summary.columns.as_ref());
    Ok(Audited {
        missing: runner.take_predictions(&job.missing, &ids)?,
        doubtful: runner.take_predictions(&job.doubtful, &ids)?,
        summary: json(&summary),
        text: summary.to_string(),
        report,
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
        .run_for_table(py, &ids, move |reader, table| Propagate { output: Some(table), ..job }.run(reader))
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
        .run_for_table(py, &ids, move |reader, table| Prune { output: Some(table), ..job }.run(reader))
}

#[pyfunction]
pub fn evaluate(py: Python, arguments: Arguments) -> PyResult<String> {
    let model: Option<Py<Model>> = arguments.get("model")?;
    let model = model.map(|model| model.get().0.clone());
    let predictions = arguments.location("predictions")?;
    let labels = arguments.labels(|_| predictions.is_none())?;
    let job = Evaluate {
        predictions: predictions.unwrap_or_else(|| labels.labels.clone()),
        labels,
        propensity: arguments.propensity()?,
        exclude: arguments.location("exclude")?,
        gamma: arguments.get("gamma")?,
        model: None,
        baseline: arguments.location("baseline")?,
        train_labels: arguments.location("train_labels")?,
        filter: arguments.filter()?,
    };
    arguments.runner()?.run(py, move |reader| {
        Evaluate { model: model.as_deref().map(ModelRef::Open), ..job }.run(reader).map(json)
    })
}
