//! Work that reads no example's labels, and so is done once for all folds.

use crate::Result;
use std::any::Any;
use std::sync::{Arc, Mutex};

/// At most one value of each type.
#[derive(Default)]
pub struct SharedWork(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl SharedWork {
    /// The value of this type, which `make` makes the first time.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let values = || self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(value) = values().iter().find_map(|value| value.clone().downcast().ok()) {
            return Ok(value);
        }
        let value = Arc::new(make()?);
        values().push(value.clone());
        Ok(value)
    }
}
