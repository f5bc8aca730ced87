//! Tables that a calling program holds, or gets back, in place of files.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use labelprune_core::sparse::Matrix;
use std::sync::Mutex;

/// What a [`Location`](crate::Location) holds when it is no file.
pub enum Memory {
    /// A table with named columns.
    Table(SchemaRef, Vec<RecordBatch>),
    /// A row for each item, as in a SciPy file.
    Matrix(Matrix),
    /// A table that is written. It has at least one batch once it is finished.
    Written(Mutex<Vec<RecordBatch>>),
}

impl Memory {
    /// Takes what was written.
    pub fn take(&self) -> Vec<RecordBatch> {
        let Self::Written(batches) = self else { return Vec::new() };
        batches.lock().map(|mut batches| std::mem::take(&mut *batches)).unwrap_or_default()
    }

    pub(crate) fn push(&self, batch: RecordBatch) {
        if let Self::Written(batches) = self
            && let Ok(mut batches) = batches.lock()
        {
            batches.push(batch);
        }
    }
}
