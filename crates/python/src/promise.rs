//! A promised precision, whose parts Spark's tasks send to the driver as JSON.

use crate::results::json;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(module = "labelprune._native")]
pub struct Promise(pub labelprune_core::rules::promise::Promise);

#[pymethods]
impl Promise {
    fn json(&self) -> String {
        json(&self.0)
    }

    fn merge(&mut self, json: &str) -> PyResult<()> {
        self.0.merge(&serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?);
        Ok(())
    }

    fn gamma(&self) -> f64 {
        self.0.gamma()
    }

    fn expected_precision(&self) -> Option<f64> {
        self.0.expected_precision()
    }
}
