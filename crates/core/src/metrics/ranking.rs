//! The measures of extreme classification at the first k places of each ranking.
//!
//! Places past the end of a short ranking are misses. An item with no true label scores 0.

use super::{Trial, share};
use crate::sparse::Matrix;
use serde::Serialize;
use std::collections::BTreeMap;

const PLACES: [usize; 3] = [1, 3, 5];

/// Each measure by k.
#[derive(Debug, Default, Serialize)]
pub struct Ranking {
    /// Hits divided by k.
    pub precision_at: BTreeMap<usize, f64>,
    /// Hits divided by the item's true labels.
    pub recall_at: BTreeMap<usize, f64>,
    /// Discounted hits, against the best possible.
    pub ndcg_at: BTreeMap<usize, f64>,
    /// The share of the true labels that are hit for some item.
    pub coverage_at: BTreeMap<usize, f64>,
    /// Hits weighted by inverse propensity, against the best possible. It needs training counts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub psp_at: BTreeMap<usize, f64>,
}

/// The inverse propensity of each label in the model of Jain, Prabhu and Varma, with the usual
/// A = 0.55 and B = 1.5. Below three examples the formula would fall under 1, so it is held there.
pub(super) fn inverse_propensities(counts: &[u32], examples: usize) -> Vec<f64> {
    let (a, b) = (0.55, 1.5f64);
    let c = ((examples as f64).ln() - 1.0).max(0.0) * (b + 1.0).powf(a);
    counts.iter().map(|&count| 1.0 + c * (f64::from(count) + b).powf(-a)).collect()
}

impl Ranking {
    pub(super) fn new(trial: &Trial, truth: &Matrix, weights: Option<&[f64]>) -> Self {
        let discounts: [f64; 5] = std::array::from_fn(|place| 1.0 / (place as f64 + 2.0).log2());
        let true_labels = truth.column_counts(truth.all_rows()).iter().filter(|&&count| count > 0).count();
        let (mut ranking, mut best) = (Self::default(), Vec::new());
        for k in PLACES {
            let mut covered = vec![false; truth.width()];
            let [mut hits, mut recall, mut ndcg, mut weighted, mut best_weighted] = [0.0; 5];
            for (item, labels) in truth.rows().enumerate() {
                let ideal: f64 = discounts[..k.min(labels.len())].iter().sum();
                for (place, (label, _)) in trial.judged(item).take(k).enumerate().filter(|(_, (_, hit))| *hit)
                {
                    hits += 1.0;
                    recall += 1.0 / labels.len() as f64;
                    ndcg += discounts[place] / ideal;
                    weighted += weights.map_or(0.0, |weights| weights[label.index()]);
                    covered[label.index()] = true;
                }
                if let Some(weights) = weights {
                    best.clear();
                    best.extend(labels.iter().map(|label| weights[label.index()]));
                    best.sort_unstable_by(|a, b| b.total_cmp(a));
                    best_weighted += best.iter().take(k).sum::<f64>();
                }
            }
            let items = truth.height() as f64;
            let covered = covered.iter().filter(|&&covered| covered).count();
            ranking.precision_at.insert(k, share(hits, items * k as f64));
            ranking.recall_at.insert(k, share(recall, items));
            ranking.ndcg_at.insert(k, share(ndcg, items));
            ranking.coverage_at.insert(k, share(covered as f64, true_labels as f64));
            ranking.psp_at.extend(weights.map(|_| (k, share(weighted, best_weighted))));
        }
        ranking
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::Entry;

    #[test]
    fn measures_match_a_case_worked_by_hand() {
        let matrix = |rows: [&[u32]; 2]| {
            Matrix::from_fn((2, 5), |i, row| row.extend(rows[i].iter().map(|&id| Entry::new(id, 1.0))))
        };
        let truth = matrix([&[0, 1, 2], &[3]]);
        let trial = Trial::new(matrix([&[2, 4, 1], &[]]), |item| truth.row(item));
        let ranking = Ranking::new(&trial, &truth, Some(&[3.0, 2.0, 1.0, 4.0, 9.0]));
        assert_eq!(ranking.precision_at[&1], 0.5);
        assert_eq!(ranking.precision_at[&5], 0.2);
        assert_eq!(ranking.recall_at[&3], 1.0 / 3.0);
        assert_eq!(ranking.coverage_at[&3], 0.5);
        assert!((ranking.ndcg_at[&3] - 1.5 / (1.5 + 1.0 / 3f64.log2()) / 2.0).abs() < 1e-12);
        // A ratio of sums: a mean of ratios would give 1/6 and 1/4.
        assert_eq!((ranking.psp_at[&1], ranking.psp_at[&3]), (1.0 / 7.0, 0.3));
    }

    #[test]
    fn a_label_with_one_example_weighs_the_logarithm_of_all() {
        assert!((inverse_propensities(&[1], 1000)[0] - 1000f64.ln()).abs() < 1e-12);
    }
}
