//! The items to label, with their inputs, and the labels that are known.

use crate::sparse::{Entry, Matrix, to_set};
use crate::store::{Labels, Names, Strings};

/// A bipartite graph of queries and items.
#[derive(Clone)]
pub struct Graph {
    /// The queries.
    pub queries: Names,
    /// For each item, its queries by id with their positive weights.
    pub edges: Matrix,
}

/// Items and whatever is known about them but their labels. An item may lack any input.
#[derive(Clone, Default)]
pub struct Items {
    /// Their names. An item's place here is its row in every input.
    pub names: Strings,
    /// Their queries.
    pub graph: Option<Graph>,
}

impl Items {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The true labels of the first items. An empty row is an example that has none.
#[derive(Clone, Default)]
pub struct Examples {
    /// The label set.
    pub labels: Labels,
    /// For each example, its labels by id, each with the value 1.
    pub truth: Matrix,
}

impl Examples {
    /// The number of examples.
    pub fn len(&self) -> usize {
        self.truth.height()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Adds to each row of `truth` the parents of its labels. Only one level is added, so cycles among
/// the parents do no harm.
pub fn with_parents(truth: &Matrix, parents: &Matrix) -> Matrix {
    Matrix::from_fn((truth.height(), truth.width().max(parents.width())), |index, row| {
        for label in truth.row(index) {
            row.push(*label);
            row.extend(parents.row(label.index()).iter().map(|parent| Entry::new(parent.id, 1.0)));
        }
        to_set(row);
    })
}
