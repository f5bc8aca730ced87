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

/// The texts of some items.
#[derive(Clone)]
pub struct Texts {
    /// The texts, in any order.
    pub strings: Strings,
    /// For each item, the place of its text, if it has one.
    pub places: Vec<Option<u32>>,
}

impl Texts {
    /// An item's text, which is empty if it has none.
    pub fn get(&self, item: usize) -> &str {
        self.places.get(item).copied().flatten().map_or("", |place| self.strings.get(place as usize))
    }
}

/// Items and whatever is known about them but their labels. An item may lack any input.
#[derive(Clone, Default)]
pub struct Items {
    /// Their names. An item's place here is its row in every input.
    pub names: Strings,
    /// Their queries.
    pub graph: Option<Graph>,
    /// Their texts.
    pub texts: Option<Texts>,
    /// Their features as the user gave them, each row ordered by id.
    pub features: Option<Matrix>,
}

impl Items {
    /// Whether there is a graph, text or features.
    pub fn has_own_input(&self) -> bool {
        self.graph.is_some() || self.texts.is_some() || self.features.is_some()
    }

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
