//! One item as the sources see it.

use crate::sparse::Entry;
use crate::text::{Term, Text};

/// An item's inputs in the model's ids. It is refilled for one item after another.
#[derive(Default)]
pub struct Item {
    /// Its known queries by id, with their weights.
    pub queries: Vec<Entry>,
    /// The weight of all its edges, those to unknown queries included.
    pub weight: f64,
    /// The number of all its edges.
    pub degree: usize,
    /// Its text.
    pub text: Text,
    /// Its vector, of at most unit length, in no particular order.
    pub vector: Vec<Entry>,
    /// Its outside scores from each file, best first.
    pub scores: Vec<Vec<Entry>>,
    /// Scratch space for counting its terms.
    pub(super) sorted_terms: Vec<Term>,
}

impl Item {
    /// A rough count of the values that it holds, to bound the memory of a block.
    pub fn size(&self) -> usize {
        let scores: usize = self.scores.iter().map(Vec::len).sum();
        self.queries.len() + self.text.words.bytes() + self.vector.len() + scores
    }
}
