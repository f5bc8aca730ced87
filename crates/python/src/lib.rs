//! `labelprune._native`: converts Python's values, and calls the same jobs as the command.

mod arguments;
mod following;
mod jobs;
mod model;
mod promise;
mod results;
mod running;
mod spark;

use labelprune_system::allocator::{self, Allocator};

#[global_allocator]
static ALLOCATOR: Allocator = allocator::ALLOCATOR;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::jobs::{audit, evaluate, main, propagate, prune, tag, train};
    #[pymodule_export]
    use super::model::Model;
    #[pymodule_export]
    use super::promise::Promise;
    #[pymodule_export]
    use super::spark::{LabelSet, Means, check_gamma, clean, clean_vectors, verdicts};
    use pyo3::prelude::*;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        labelprune_system::allocator::on_failure(super::following::abandon_job);
        super::spark::add_defaults(module)
    }
}
