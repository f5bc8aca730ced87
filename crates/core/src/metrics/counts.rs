//! True and false positives, label by label.

use super::Trial;
use crate::sparse::Entry;
use bytemuck::{Pod, Zeroable};

/// How one label fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// Times it was predicted and true.
    pub tp: u32,
    /// Times it was predicted and false.
    pub fp: u32,
}

impl Counts {
    /// Counts, for each label, the candidates of the given items that `emitted` accepts.
    pub fn by_label(
        trial: &Trial,
        items: impl Iterator<Item = usize>,
        emitted: impl Fn(usize, Entry) -> bool,
    ) -> Vec<Counts> {
        let mut counts = vec![Counts::default(); trial.candidates.width()];
        for item in items {
            for (candidate, hit) in trial.judged(item).filter(|&(candidate, _)| emitted(item, candidate)) {
                let counts = &mut counts[candidate.index()];
                counts.tp += u32::from(hit);
                counts.fp += u32::from(!hit);
            }
        }
        counts
    }

    /// Counts all candidates of all items.
    pub fn of_all(trial: &Trial) -> Vec<Counts> {
        Self::by_label(trial, 0..trial.items(), |_, _| true)
    }

    /// Times it was predicted.
    pub fn predicted(self) -> u32 {
        self.tp + self.fp
    }

    /// Its precision, if it was ever predicted.
    pub fn precision(self) -> Option<f64> {
        (self.predicted() > 0).then(|| f64::from(self.tp) / f64::from(self.predicted()))
    }

    /// The loss that emitting it adds: gamma·FP − (1 − gamma)·TP.
    pub fn harm(self, gamma: f64) -> f64 {
        // In this form a tie is exactly 0, where the two products would round apart.
        self.precision().map_or(0.0, |precision| (gamma - precision) * f64::from(self.predicted()))
    }
}
