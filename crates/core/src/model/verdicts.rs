//! Each label's held-out record, and what the rule makes of it.

use crate::metrics::Counts;
use crate::rules::prune::prunes;
use crate::store::{Array, LabelKeys};
use rayon::prelude::*;

/// The verdicts table, by label id.
pub struct Verdicts {
    /// The labels.
    pub labels: LabelKeys,
    /// The number of examples of each.
    pub examples: Array<u32>,
    /// How each fared.
    pub counts: Array<Counts>,
    /// Under `calibrate`, how each fared after the rule.
    pub after: Option<Array<Counts>>,
    /// The gamma that they are judged at.
    pub gamma: f64,
}

impl Verdicts {
    /// The loss that emitting the label's candidates adds.
    pub fn harm(&self, label: u32) -> f64 {
        self.counts[label as usize].harm(self.gamma)
    }

    /// Whether the rule drops the label or, under `calibrate`, let none of its candidates through.
    pub fn is_pruned(&self, label: u32) -> bool {
        let counts = self.counts[label as usize];
        self.after.as_ref().map_or(prunes(counts, self.gamma), |after| {
            counts.predicted() > 0 && after[label as usize].predicted() == 0
        })
    }

    /// The number of labels that the rule drops.
    pub fn pruned(&self) -> usize {
        (0..self.labels.len() as u32).filter(|&label| self.is_pruned(label)).count()
    }

    /// The labels that have an example or a candidate, most harmful first.
    pub fn by_harm(&self) -> Vec<u32> {
        let seen =
            |&label: &u32| self.examples[label as usize] > 0 || self.counts[label as usize].predicted() > 0;
        // Rounding lets harms that are equal on paper tie, so that they are ordered by id.
        let key = |label| (-(self.harm(label) * 1e6).round() as i64, label);
        let mut keys: Vec<_> = (0..self.labels.len() as u32).filter(seen).map(key).collect();
        keys.par_sort_unstable();
        keys.into_iter().map(|(_, label)| label).collect()
    }
}
