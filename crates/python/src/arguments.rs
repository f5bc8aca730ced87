//! Turns a dict of keyword arguments into the command's flags, and written tables into Arrow's.

use crate::running::{Runner, exception};
use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, UInt32Type, UInt64Type};
use arrow_pyarrow::{PyArrowType, Table};
use labelprune::commands::train::Training;
use labelprune::options::{self, Cutting, Fit, Inputs, Known, Travel, Trimming};
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_io::{Memory, Place};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

pub type ArrowTable = PyArrowType<Table>;
pub type ArrowBatch = PyArrowType<RecordBatch>;

/// A table that a job is to write.
pub struct Written(pub Place);

impl Written {
    pub fn new() -> Self {
        Self(Memory::Written(Default::default()).named("output"))
    }

    pub fn take(&self) -> PyResult<ArrowTable> {
        let batches = self.0.memory.as_ref().map(|memory| memory.take()).unwrap_or_default();
        let schema = batches.first().ok_or_else(|| PyValueError::new_err("no table was written"))?.schema();
        Table::try_new(batches, schema)
            .map(PyArrowType)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }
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
pub fn place(name: &str, value: &Bound<PyAny>) -> PyResult<Place> {
    if value.is_instance_of::<PyString>() {
        return value.extract::<String>()?.parse().map_err(exception);
    }
    if value.is_instance_of::<PyTuple>() {
        let (width, offsets, entries): (usize, ArrowBatch, ArrowBatch) = value.extract()?;
        let matrix = matrix(width, &offsets.0, &entries.0)
            .ok_or_else(|| PyValueError::new_err(format!("{name} is not a valid sparse matrix")))?;
        return Ok(Memory::Matrix(matrix).named(name));
    }
    let (batches, schema) = value.extract::<ArrowTable>()?.0.into_inner();
    Ok(Memory::Table(schema, batches).named(name))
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

    pub fn place(&self, name: &str) -> PyResult<Option<Place>> {
        self.get(name)?.map(|value: Bound<PyAny>| place(name, &value)).transpose()
    }

    pub fn required(&self, name: &str) -> PyResult<Place> {
        self.place(name)?.ok_or_else(|| PyTypeError::new_err(format!("{name} must be given")))
    }

    fn list<T: FromPyObjectOwned<'py>, U>(
        &self,
        name: &str,
        convert: impl Fn(T) -> PyResult<U>,
    ) -> PyResult<Vec<U>> {
        self.get::<Vec<T>>(name)?.into_iter().flatten().map(convert).collect()
    }

    pub fn runner(&self) -> PyResult<Runner> {
        Ok(Runner {
            threads: self.get("threads")?.unwrap_or(0),
            columns: self.list("columns", |choice: String| choice.parse().map_err(exception))?,
        })
    }

    pub fn known(&self) -> PyResult<Known> {
        Ok(Known { labels: self.required("labels")?, parents: self.place("parents")? })
    }

    pub fn inputs(&self) -> PyResult<Inputs> {
        let scores = self.list("scores", |value: Bound<PyAny>| place("scores", &value))?;
        Ok(Inputs {
            graph: self.place("graph")?,
            texts: self.place("texts")?,
            features: self.place("features")?,
            scores,
        })
    }

    pub fn travel(&self) -> PyResult<Travel> {
        Ok(Travel {
            rounds: self.get("rounds")?,
            profile: self.get("profile")?,
            union: self.get("union")?.unwrap_or(false),
        })
    }

    pub fn cutting(&self) -> PyResult<Cutting> {
        Ok(Cutting {
            gamma: self.get("gamma")?,
            precision: self.get("precision")?,
            top: self.get("top")?,
            drop: self.place("drop")?,
        })
    }

    pub fn trimming(&self) -> PyResult<Trimming> {
        Ok(Trimming {
            top: self.get("top")?.map(std::num::NonZeroU32::get),
            threshold: self.get("threshold")?,
        })
    }

    pub fn training(&self) -> PyResult<Training> {
        let unknown =
            |name: &str, choices: String| PyValueError::new_err(format!("{name:?} is unknown; {choices}"));
        let fit = Fit {
            rule: self
                .get("rule")?
                .map(|name: String| options::rule(&name).map_err(|choices| unknown(&name, choices)))
                .transpose()?,
            sources: self.list("sources", |name: String| {
                options::source(&name).map_err(|choices| unknown(&name, choices))
            })?,
            candidates: self.get("candidates")?,
            travel: self.travel()?,
            trees: self.get("trees")?,
            names: self.place("names")?,
            validation: self.place("validation")?,
            seed: self.get("seed")?,
        };
        Ok(Training { known: self.known()?, inputs: self.inputs()?, fit, cutting: self.cutting()? })
    }
}
