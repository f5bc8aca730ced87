//! Gathers dense vectors in the order read, and then arranges them by item or by label.

use crate::batch::Batch;
use crate::error::shown;
use labelprune_core::sparse::{Entry, Matrix, Rows};

#[derive(Default)]
pub(super) struct VectorRows {
    /// The length of each, once there is one.
    pub length: Option<usize>,
    numbers: Vec<f32>,
    /// For each owner, where its vector starts in `numbers`.
    starts: Vec<Option<usize>>,
}

impl VectorRows {
    fn get(&self, owner: usize) -> Option<&[f32]> {
        let start = (*self.starts.get(owner)?)?;
        Some(&self.numbers[start..start + self.length?])
    }

    /// Adds the vectors of a batch, whose rows belong to these `owners`.
    pub fn add(&mut self, batch: &Batch, owners: &[u32]) -> Result<(), String> {
        batch.vectors.require_length(self.length)?;
        self.length = self.length.or(batch.vectors.length());
        for (row, vector) in batch.vectors.iter() {
            let owner = owners[row] as usize;
            match self.get(owner) {
                // A long table of labels may repeat an item's vector on each of its rows.
                Some(earlier) if earlier == vector => {}
                Some(_) => {
                    let name = shown(batch.columns[0].get(row));
                    return Err(format!("{name} has two different vectors; keep one, or their mean"));
                }
                None => {
                    self.starts.resize(self.starts.len().max(owner + 1), None);
                    self.starts[owner] = Some(self.numbers.len());
                    self.numbers.extend_from_slice(vector);
                }
            }
        }
        Ok(())
    }

    /// The owners that have a vector.
    pub fn owners(&self) -> impl Iterator<Item = u32> {
        (0..self.starts.len() as u32).filter(|&owner| self.starts[owner as usize].is_some())
    }

    /// A row for each of these owners. Zeros are kept, so a row is whole or empty.
    pub fn finish(&self, owners: impl Iterator<Item = Option<u32>>) -> Matrix {
        let mut rows = Rows::with_capacity(self.numbers.len());
        let mut row = Vec::new();
        for owner in owners {
            let vector = owner.and_then(|owner| self.get(owner as usize)).unwrap_or_default();
            row.clear();
            row.extend(vector.iter().zip(0..).map(|(&number, position)| Entry::new(position, number)));
            rows.push(&row);
        }
        rows.finish(self.length.unwrap_or(0))
    }
}
