//! Gathers rows of features in the order read, and then arranges them by item.

use super::texts::last_indices;
use crate::batch::Batch;
use labelprune_core::sparse::{Matrix, Rows};

#[derive(Default)]
pub(super) struct FeatureRows {
    rows: Rows,
    /// The item of each row.
    items: Vec<u32>,
}

impl FeatureRows {
    /// Adds the features of a batch, if it has any. Its rows belong to these `items`.
    pub fn add(&mut self, batch: &Batch, items: &[u32]) {
        if batch.features.iter().len() > 0 {
            self.rows.append(&batch.features);
            self.items.extend(batch.records.iter().map(|&row| items[row as usize]));
        }
    }

    /// Whether no item has any feature.
    pub fn is_empty(&self) -> bool {
        self.rows.entries().is_empty()
    }

    pub fn finish(self) -> Matrix {
        let width = self.rows.entries().iter().map(|entry| entry.index() + 1).max().unwrap_or(0);
        let as_read = self.rows.finish(width);
        if self.items.iter().copied().eq(as_read.all_rows()) {
            return as_read;
        }
        let indices = last_indices(&self.items);
        Matrix::from_fn((indices.len(), width), |item, row| {
            if let Some(index) = indices[item] {
                row.extend_from_slice(as_read.row(index as usize));
            }
        })
    }
}
