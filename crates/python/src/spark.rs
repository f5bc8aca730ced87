//! The steps that `labelprune.spark` runs on each batch of a partition, on one thread.

use crate::arguments::location;
use crate::results::{ArrowBatch, ArrowTable};
use crate::running::{Runner, exception};
use arrow_pyarrow::PyArrowType;
use labelprune_core::model::Settings;
use labelprune_core::rules::cut;
use labelprune_core::sources::Propagation;
use labelprune_core::store::LabelKeys;
use labelprune_io::Table;
use labelprune_jobs::partitions;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Adds the defaults and the limit of `propagate` to the module.
pub fn add_defaults(module: &Bound<PyModule>) -> PyResult<()> {
    let propagation = Propagation::default();
    module.add("DEFAULT_ROUNDS", propagation.rounds)?;
    module.add("MOST_ROUNDS", Settings::MOST_ROUNDS)?;
    module.add("DEFAULT_PROFILE", propagation.profile)?;
    module.add("DEFAULT_TOP", Settings::CANDIDATES)
}

#[pyfunction]
pub fn check_gamma(gamma: f64) -> PyResult<f64> {
    cut::check_gamma(gamma).map_err(exception)
}

/// The rows of a table of this kind, checked and named as the command reads them.
#[pyfunction]
pub fn clean(py: Python, kind: &str, rows: &Bound<PyAny>) -> PyResult<ArrowTable> {
    let input = location(kind, rows)?;
    let kind = Table::named(kind).ok_or_else(|| PyValueError::new_err("there is no such table"))?;
    Runner::ONE_THREAD
        .run_for_table(py, &[], move |reader, output| partitions::clean(&input, kind, &output, reader))
}

/// The same for a table of dense features.
#[pyfunction]
pub fn clean_vectors(py: Python, rows: &Bound<PyAny>) -> PyResult<ArrowBatch> {
    let input = location("features", rows)?;
    Runner::ONE_THREAD.run(py, move |reader| partitions::clean_vectors(&input, reader)).map(PyArrowType)
}

#[pyfunction]
pub fn verdicts(py: Python, counts: ArrowBatch, gamma: f64) -> PyResult<ArrowTable> {
    Runner::ONE_THREAD
        .run_for_table(py, &[], move |_, output| partitions::verdicts(&counts.0, gamma, &output))
}

#[pyclass(frozen)]
pub struct LabelSet(LabelKeys);

#[pymethods]
impl LabelSet {
    #[new]
    fn new(py: Python, names: ArrowBatch) -> PyResult<Self> {
        Runner::ONE_THREAD.run(py, move |_| partitions::label_set(&names.0)).map(Self)
    }

    fn pack(&self, lists: ArrowBatch) -> PyResult<ArrowBatch> {
        partitions::pack(&self.0, &lists.0).map(PyArrowType).map_err(exception)
    }

    fn unpack(&self, py: Python, vectors: ArrowBatch) -> PyResult<ArrowTable> {
        let labels = self.0.clone();
        Runner::ONE_THREAD
            .run_for_table(py, &[], move |_, output| partitions::unpack(&labels, &vectors.0, &output))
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
