//! Everything that a job reads about its items.

use crate::one_table::OneTable;
use labelprune_core::items::{Examples, Items, Truth};
use labelprune_core::sparse::Matrix;

/// Items and labels. All its matrices number the items and the labels alike.
pub struct Dataset {
    /// The items with their inputs. The examples come first.
    pub items: Items,
    /// The label set and the known labels, parents included.
    pub examples: Examples,
    /// The labels of another set of items, which has rows of its own.
    pub train_labels: Option<Truth>,
    /// Each table of predictions to judge by the known labels, best first.
    pub judged: Vec<Matrix>,
    /// Predictions for any items, best first.
    pub unjudged: Option<Matrix>,
    /// For each item, the labels that do not count among its predictions.
    pub excluded: Option<Matrix>,
    /// The one table that the items came in, if they did.
    pub table: Option<OneTable>,
    /// The rows of the listed items, in the list's order and each once.
    pub listed: Option<Vec<u32>>,
}

impl Dataset {
    /// The rows of the items that are not examples.
    pub fn others(&self) -> Vec<u32> {
        (self.examples.len() as u32..self.items.len() as u32).collect()
    }
}
