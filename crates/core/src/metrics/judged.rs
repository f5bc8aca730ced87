//! Candidates for items whose labels are known.

use super::tally::Tally;
use crate::sparse::{Entry, Matrix};

/// A candidate, and whether it is true.
#[derive(Clone, Copy)]
pub struct Judgement {
    /// The label, with its score.
    pub label: Entry,
    /// Whether its item has it.
    pub is_true: bool,
}

/// Some items' candidates, each marked true or false.
#[derive(Clone)]
pub struct Judged {
    /// For each item, its candidates, best first.
    pub candidates: Matrix,
    /// For each entry of `candidates`, whether it is true.
    hits: Vec<bool>,
    /// For each item, the number of its true labels.
    true_labels: Vec<u32>,
}

impl Judged {
    /// Judges each row of `candidates` by the true labels that `truth` gives for its number, in the order of their ids.
    pub fn new<'a>(candidates: Matrix, truth: impl Fn(usize) -> &'a [Entry]) -> Self {
        let mut hits = Vec::with_capacity(candidates.entries().len());
        let mut true_labels = Vec::with_capacity(candidates.height());
        for (item, row) in candidates.rows().enumerate() {
            let truth = truth(item);
            true_labels.push(truth.len() as u32);
            hits.extend(
                row.iter()
                    .map(|candidate| truth.binary_search_by_key(&candidate.id, |label| label.id).is_ok()),
            );
        }
        Self { candidates, hits, true_labels }
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        self.true_labels.len()
    }

    /// The number of an item's true labels.
    pub fn true_labels(&self, item: usize) -> u32 {
        self.true_labels[item]
    }

    /// An item's candidates, best first.
    #[inline]
    pub fn of(&self, item: usize) -> impl Iterator<Item = Judgement> {
        let hits = &self.hits[self.candidates.span(item)];
        self.candidates.row(item).iter().zip(hits).map(|(&label, &is_true)| Judgement { label, is_true })
    }

    /// The tally of one item when all its candidates are emitted.
    pub fn tally_of(&self, item: usize) -> Tally {
        let hits = &self.hits[self.candidates.span(item)];
        let right = hits.iter().filter(|&&hit| hit).count();
        Tally::of_item(right as f64, (hits.len() - right) as f64, self.true_labels[item].into())
    }

    /// The tally when all candidates are emitted.
    pub fn tally(&self) -> Tally {
        let mut total = Tally::default();
        for item in 0..self.items() {
            total.add(&self.tally_of(item));
        }
        total
    }
}
