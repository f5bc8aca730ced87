//! The measures of extreme classification at the first k ranks of each ranking.
//!
//! Ranks past the end of a short ranking are misses. An item with no true label scores 0.

use super::judged::Judged;
use super::tally::share;
use crate::sparse::Matrix;
use serde::Serialize;
use std::collections::BTreeMap;

/// The values of k.
const DEPTHS: [usize; 3] = [1, 3, 5];

/// The constants of the propensity model.
#[derive(Clone, Copy, Debug)]
pub struct Propensity {
    /// A, the exponent.
    pub a: f64,
    /// B, which is added to a label's examples.
    pub b: f64,
}

impl Propensity {
    /// What its authors advise where nothing is known.
    pub const USUAL: Self = Self { a: 0.55, b: 1.5 };
    /// Their fit to Amazon's sets.
    pub const AMAZON: Self = Self { a: 0.6, b: 2.6 };
    /// Their fit to Wikipedia's.
    pub const WIKIPEDIA: Self = Self { a: 0.5, b: 0.4 };
}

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

/// The inverse propensity of each label in the model of Jain, Prabhu and Varma: 1 + C·(n + B)^−A.
/// Below three examples the formula would fall under 1, so it is held there.
pub(super) fn inverse_propensities(
    counts: &[u32],
    examples: usize,
    Propensity { a, b }: Propensity,
) -> Vec<f64> {
    let c = ((examples as f64).ln() - 1.0).max(0.0) * (b + 1.0).powf(a);
    counts.iter().map(|&n| 1.0 + c * (f64::from(n) + b).powf(-a)).collect()
}

/// Sums over all items at one k.
#[derive(Default)]
struct Sums {
    hits: f64,
    recall: f64,
    ndcg: f64,
    weighted_hits: f64,
    best_weighted_hits: f64,
    labels_hit: usize,
}

impl Sums {
    fn at(k: usize, judged: &Judged, truth: &Matrix, weights: Option<&[f64]>) -> Self {
        let discounts: Vec<f64> = (1..=k).map(|rank| 1.0 / (rank as f64 + 1.0).log2()).collect();
        let mut sums = Self::default();
        let mut is_hit = vec![false; truth.width()];
        let mut true_weights = Vec::new();
        for (item, labels) in truth.rows().enumerate() {
            let ideal: f64 = discounts.iter().take(labels.len()).sum();
            for (hit, discount) in judged.of(item).zip(&discounts).filter(|(label, _)| label.is_true) {
                sums.hits += 1.0;
                sums.recall += 1.0 / labels.len() as f64;
                sums.ndcg += discount / ideal;
                sums.weighted_hits += weights.map_or(0.0, |weights| weights[hit.label.index()]);
                is_hit[hit.label.index()] = true;
            }
            if let Some(weights) = weights {
                true_weights.clear();
                true_weights.extend(labels.iter().map(|label| weights[label.index()]));
                true_weights.sort_unstable_by(|a, b| b.total_cmp(a));
                sums.best_weighted_hits += true_weights.iter().take(k).sum::<f64>();
            }
        }
        sums.labels_hit = is_hit.into_iter().filter(|&is_hit| is_hit).count();
        sums
    }
}

impl Ranking {
    pub(super) fn new(judged: &Judged, truth: &Matrix, weights: Option<&[f64]>) -> Self {
        let items = truth.height() as f64;
        let true_labels =
            truth.column_counts(truth.all_rows()).into_iter().filter(|&count| count > 0).count();
        let mut ranking = Self::default();
        for k in DEPTHS {
            let sums = Sums::at(k, judged, truth, weights);
            ranking.precision_at.insert(k, share(sums.hits, items * k as f64));
            ranking.recall_at.insert(k, share(sums.recall, items));
            ranking.ndcg_at.insert(k, share(sums.ndcg, items));
            ranking.coverage_at.insert(k, share(sums.labels_hit as f64, true_labels as f64));
            if weights.is_some() {
                ranking.psp_at.insert(k, share(sums.weighted_hits, sums.best_weighted_hits));
            }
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
        let judged = Judged::new(matrix([&[2, 4, 1], &[]]), |item| truth.row(item));
        let ranking = Ranking::new(&judged, &truth, Some(&[3.0, 2.0, 1.0, 4.0, 9.0]));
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
        assert!((inverse_propensities(&[1], 1000, Propensity::USUAL)[0] - 1000f64.ln()).abs() < 1e-12);
    }
}
