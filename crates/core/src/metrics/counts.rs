//! True and false positives, label by label.

use super::judged::{Judged, Judgement};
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
    /// Counts, for each label, the candidates of some items.
    pub fn by_label(judged: &Judged, items: impl Iterator<Item = usize>) -> Vec<Counts> {
        let mut counts = vec![Counts::default(); judged.candidates.width()];
        for item in items {
            for Judgement { label, is_true } in judged.of(item) {
                counts[label.index()].add(is_true);
            }
        }
        counts
    }

    /// Counts the candidates of all items.
    pub fn of_all(judged: &Judged) -> Vec<Counts> {
        Self::by_label(judged, 0..judged.items())
    }

    /// Counts one more prediction.
    #[inline]
    pub fn add(&mut self, is_true: bool) {
        self.tp += u32::from(is_true);
        self.fp += u32::from(!is_true);
    }

    /// Times it was predicted. A model's file may hold any counts.
    pub fn predicted(self) -> u32 {
        self.tp.saturating_add(self.fp)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_counts_give_a_precision() {
        let counts = Counts { tp: u32::MAX, fp: 1 };
        assert_eq!((counts.predicted(), counts.precision()), (u32::MAX, Some(1.0)));
    }
}
