//! Turns a dict of keyword arguments into the jobs' settings.

use crate::results::{ArrowBatch, ArrowTable};
use crate::running::{Runner, exception};
use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, UInt32Type, UInt64Type};
use labelprune_core::metrics::Propensity;
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_io::one_table::RoleChoices;
use labelprune_io::{ColumnChoice, Location, Memory};
use labelprune_jobs::files::{InputFiles, LabelFiles};
use labelprune_jobs::options::{
    CutOptions, FitOptions, PropagationOptions, ScoreFilter, parse_propensity, parse_rule, parse_source,
};
use labelprune_jobs::train::Training;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

/// The rule or the source that `parse` finds for a name.
fn named<T>(name: &str, parse: fn(&str) -> Result<T, String>) -> PyResult<T> {
    parse(name).map_err(|choices| PyValueError::new_err(format!("{name:?} is unknown; {choices}")))
}

fn matrix(width: usize, offsets: &RecordBatch, entries: &RecordBatch) -> Option<Matrix> {
    let [ids, values] = entries.columns() else { return None };
    let entries = ids
        .as_primitive_opt::<UInt32Type>()?
        .values()
        .iter()
        .zip(values.as_primitive_opt::<Float32Type>()?.values());
    let offsets = offsets.columns().first()?.as_primitive_opt::<UInt64Type>()?.values().to_vec();
    Matrix::from_parts(width, offsets, entries.map(|(&id, &value)| Entry::new(id, value)).collect())
}

/// A path, the parts of a CSR matrix, or anything with the Arrow stream interface.
pub fn location(name: &str, value: &Bound<PyAny>) -> PyResult<Location> {
    if value.is_instance_of::<PyString>() {
        return value.extract::<String>()?.parse().map_err(exception);
    }
    if value.is_instance_of::<PyTuple>() {
        let (width, offsets, entries): (usize, ArrowBatch, ArrowBatch) = value.extract()?;
        let matrix = matrix(width, &offsets.0, &entries.0)
            .ok_or_else(|| PyValueError::new_err(format!("{name} is not a valid sparse matrix")))?;
        return Ok(Location::in_memory(name, Memory::Matrix(matrix)));
    }
    let (batches, schema) = value.extract::<ArrowTable>()?.0.into_inner();
    Ok(Location::in_memory(name, Memory::Table(schema, batches)))
}

#[derive(FromPyObject)]
pub struct Arguments<'py>(Bound<'py, PyDict>);

impl<'py> Arguments<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        value.extract().map(Some).map_err(|error| {
            PyValueError::new_err(format!("{name} cannot be {value:?}: {}", Into::<PyErr>::into(error)))
        })
    }

    pub fn location(&self, name: &str) -> PyResult<Option<Location>> {
        self.get(name)?.map(|value: Bound<PyAny>| location(name, &value)).transpose()
    }

    pub fn required(&self, name: &str) -> PyResult<Location> {
        self.location(name)?.ok_or_else(|| PyTypeError::new_err(format!("{name} must be given")))
    }

    fn list<T: FromPyObjectOwned<'py>, U>(
        &self,
        name: &str,
        convert: impl Fn(T) -> PyResult<U>,
    ) -> PyResult<Vec<U>> {
        self.get::<Vec<T>>(name)?.into_iter().flatten().map(convert).collect()
    }

    pub fn runner(&self) -> PyResult<Runner> {
        let choice =
            |(table, columns): (String, Vec<String>)| ColumnChoice::new(&table, &columns).map_err(exception);
        Ok(Runner {
            threads: self.get("threads")?.unwrap_or(0),
            columns: self.list("columns", choice)?,
            split: self.get("split")?,
        })
    }

    /// The known labels. They are one table if a role is chosen, or if `stand_alone` says so of their location.
    pub fn labels(&self, stand_alone: impl Fn(&Location) -> bool) -> PyResult<LabelFiles> {
        let labels = self.required("labels")?;
        let choices =
            RoleChoices { target: self.get("target")?, id: self.get("id")?, used: self.list("use", Ok)? };
        let is_chosen = choices.target.is_some() || choices.id.is_some() || !choices.used.is_empty();
        let one_table = (is_chosen || stand_alone(&labels)).then_some(choices);
        Ok(LabelFiles { labels, one_table, parents: self.location("parents")? })
    }

    pub fn propensity(&self) -> PyResult<Option<Propensity>> {
        self.get("propensity")?.map(|text: String| named(&text, parse_propensity)).transpose()
    }

    pub fn inputs(&self) -> PyResult<InputFiles> {
        Ok(InputFiles {
            table: self.location("table")?,
            graph: self.location("graph")?,
            texts: self.location("texts")?,
            features: self.location("features")?,
            scores: self.list("scores", |value: Bound<PyAny>| location("scores", &value))?,
        })
    }

    pub fn propagation(&self) -> PyResult<PropagationOptions> {
        Ok(PropagationOptions {
            rounds: self.get("rounds")?,
            profile: self.get("profile")?,
            union: self.get("union")?.unwrap_or(false),
        })
    }

    pub fn cut(&self) -> PyResult<CutOptions> {
        Ok(CutOptions {
            gamma: self.get("gamma")?,
            precision: self.get("precision")?,
            top: self.get("top")?,
            drop: self.location("drop")?,
        })
    }

    pub fn filter(&self) -> PyResult<ScoreFilter> {
        Ok(ScoreFilter { top: self.get("top")?, threshold: self.get("threshold")? })
    }

    fn fit(&self) -> PyResult<FitOptions> {
        Ok(FitOptions {
            rule: self.get("rule")?.map(|name: String| named(&name, parse_rule)).transpose()?,
            sources: self.list("sources", |name: String| named(&name, parse_source))?,
            candidates: self.get("candidates")?,
            propagation: self.propagation()?,
            trees: self.get("trees")?,
            encoder: self.get::<std::path::PathBuf>("encoder")?.map(|given| given.display().to_string()),
            seed: self.get("seed")?,
        })
    }

    pub fn training(&self) -> PyResult<Training> {
        self.training_where(Location::may_be_one_table)
    }

    /// What to learn from. Labels that come with no input are one table if `is_one_table` says so.
    pub fn training_where(&self, is_one_table: impl Fn(&Location) -> bool) -> PyResult<Training> {
        let inputs = self.inputs()?;
        Ok(Training {
            labels: self.labels(|labels| inputs.is_empty() && is_one_table(labels))?,
            inputs,
            label_features: self.location("label_features")?,
            names: self.location("names")?,
            language: self.get("language")?,
            validation: self.location("validation")?,
            feedback: self.list("feedback", |value: Bound<PyAny>| location("feedback", &value))?,
            fit: self.fit()?,
            cut: self.cut()?,
        })
    }
}
