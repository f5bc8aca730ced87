//! The labels that the experiment spreads. Each may reach the whole graph, so their number must be bounded
//! for its time to grow no faster than the data.

use labelprune_core::metrics::Counts;
use labelprune_core::sparse::{Entry, Matrix};
use std::cmp::Reverse;

/// Up to this many edges times labels, all labels are spread within seconds.
const MOST_WORK: usize = 50_000_000_000;
/// Past that, this many of the commonest are spread, and as many of the rest.
const HALF: usize = 1024;

/// Some labels, which stand for all.
pub(crate) struct LabelSample {
    /// The truth, with only those labels, renumbered.
    pub truth: Matrix,
    /// The number of labels that each stands for.
    pub weights: Vec<usize>,
}

impl LabelSample {
    /// All labels, if they are few enough for so many edges.
    pub fn of(truth: &Matrix, edges: usize) -> Self {
        if truth.width() <= 2 * HALF || truth.width().saturating_mul(edges) <= MOST_WORK {
            return Self { truth: truth.clone(), weights: vec![1; truth.width()] };
        }
        let counts = truth.column_counts(truth.all_rows());
        let mut labels: Vec<usize> = (0..truth.width()).collect();
        labels.sort_by_key(|&label| Reverse(counts[label]));
        let (head, tail) = labels.split_at(HALF);
        let groups = head.chunks(1).chain(tail.chunks(tail.len().div_ceil(HALF)));
        let mut new_ids = vec![None; truth.width()];
        let mut weights = Vec::new();
        for group in groups {
            new_ids[group[group.len() / 2]] = Some(weights.len() as u32);
            weights.push(group.len());
        }
        let truth = Matrix::from_fn((truth.height(), weights.len()), |item, row| {
            row.extend(
                truth.row(item).iter().filter_map(|label| Some(Entry::new(new_ids[label.index()]?, 1.0))),
            );
        });
        Self { truth, weights }
    }

    /// The number of its labels, unless it has all.
    pub fn size(&self) -> Option<usize> {
        self.weights.iter().any(|&weight| weight > 1).then_some(self.weights.len())
    }

    /// The counts of all labels, given those of its own.
    pub fn expand(&self, counts: &[Counts]) -> Vec<Counts> {
        counts
            .iter()
            .zip(&self.weights)
            .flat_map(|(&counts, &weight)| std::iter::repeat_n(counts, weight))
            .collect()
    }

    /// The sum over all labels of what `of_count` makes of the number of some items that have each.
    pub fn total(&self, items: &[u32], of_count: impl Fn(u32) -> usize) -> usize {
        let counts = self.truth.column_counts(items.iter().copied());
        counts.into_iter().zip(&self.weights).map(|(count, weight)| of_count(count) * weight).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_stands_for_all_labels_and_nearly_all_pairs() {
        let labels = 30_000u32;
        let truth = Matrix::from_fn((200, labels as usize), |item, row| {
            row.extend((0..labels / (item as u32 + 1)).map(|label| Entry::new(label, 1.0)));
        });
        assert_eq!(LabelSample::of(&truth, 1000).size(), None);
        let sample = LabelSample::of(&truth, usize::MAX);
        assert!(sample.size().is_some_and(|size| size <= 2 * HALF));
        let items: Vec<u32> = truth.all_rows().collect();
        assert_eq!(sample.total(&items, |_| 1), labels as usize);
        assert!(
            sample.total(&items, |count| count as usize).abs_diff(truth.entries().len())
                < truth.entries().len() / 200
        );
    }
}
