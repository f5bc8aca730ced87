//! Each label's held-out record, and what the rule makes of it.

use crate::metrics::Counts;
use crate::rules::prune::prunes;
use crate::store::{Array, LabelKeys};
use rayon::prelude::*;

/// Harms are compared in these units, so that those that are equal on paper tie.
const HARM_UNITS: f64 = 1e6;

/// What becomes of a label at some cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It may be emitted.
    Keep,
    /// It never is, since it does harm.
    Prune,
    /// It never is, since the user banned it or the vocabulary has retired it.
    Drop,
}

impl Verdict {
    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Prune => "prune",
            Self::Drop => "drop",
        }
    }
}

/// The verdicts table, by label id.
pub struct Verdicts {
    /// The labels.
    pub labels: LabelKeys,
    /// The number of examples of each.
    pub examples: Array<u32>,
    /// How each fared with no rule.
    pub counts: Array<Counts>,
    /// Under `calibrate`, how each fared after the rule.
    pub after: Option<Array<Counts>>,
    /// The gamma that they are judged at.
    pub gamma: f64,
    /// What becomes of each.
    pub verdicts: Vec<Verdict>,
}

impl Verdicts {
    /// The verdicts of the paper's rule.
    pub fn by_counts(labels: LabelKeys, examples: Vec<u32>, counts: Vec<Counts>, gamma: f64) -> Self {
        let verdict = |&counts: &Counts| if prunes(counts, gamma) { Verdict::Prune } else { Verdict::Keep };
        let verdicts = counts.iter().map(verdict).collect();
        Self { labels, examples: examples.into(), counts: counts.into(), after: None, gamma, verdicts }
    }

    /// The loss that emitting the label's candidates adds, with no rule.
    pub fn harm(&self, label: u32) -> f64 {
        self.counts[label as usize].harm(self.gamma)
    }

    /// The loss that calibration still lets it add; under other rules, its harm.
    pub fn own_harm(&self, label: u32) -> f64 {
        self.after.as_ref().unwrap_or(&self.counts)[label as usize].harm(self.gamma)
    }

    /// Whether the rule never emits the label.
    pub fn is_pruned(&self, label: u32) -> bool {
        self.verdicts[label as usize] == Verdict::Prune
    }

    /// The number of labels that get a verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|&&own| own == verdict).count()
    }

    /// The labels that have an example, a candidate or a ban, by their own harm and then their harm, the worst first.
    pub fn by_harm(&self) -> Vec<u32> {
        let is_seen = |&label: &u32| {
            let label = label as usize;
            let is_emitted = self.after.as_ref().is_some_and(|after| after[label].predicted() > 0);
            self.examples[label] > 0
                || self.counts[label].predicted() > 0
                || is_emitted
                || self.verdicts[label] != Verdict::Keep
        };
        let falling = |harm: f64| -(harm * HARM_UNITS).round() as i64;
        let key = |label: u32| (falling(self.own_harm(label)), falling(self.harm(label)), label);
        let mut keys: Vec<_> = (0..self.labels.len() as u32).filter(is_seen).map(key).collect();
        keys.par_sort_unstable();
        keys.into_iter().map(|(.., label)| label).collect()
    }
}
