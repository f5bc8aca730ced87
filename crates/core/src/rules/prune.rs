//! The rule of Dekel and Shamir: drop a label when gamma·FP > (1 − gamma)·TP on held-out examples.
//!
//! Of all sets of labels to drop, this one has the least loss on those examples. Ties stay, and so
//! do labels that were never predicted.

use super::halves::{halves, other_half};
use crate::metrics::{Counts, Curve, Judged};
use crate::sparse::Matrix;
use statrs::distribution::{Binomial, DiscreteCDF};
use std::ops::Range;

/// Fewer predictions than this never show that a label is harmful, however high gamma is.
const FEWEST_TO_BE_SURE: u32 = 5;
/// The chance of calling a label harmful whose precision is just gamma.
const RISK: f64 = 0.05;

/// Whether the rule drops a label with these counts.
pub fn prunes(counts: Counts, gamma: f64) -> bool {
    counts.harm(gamma) > 0.0
}

/// Whether the counts show, with 95% confidence, that a label's precision is below gamma. The bare
/// rule is right on average, but a list that people will keep must not rest on one or two predictions.
pub fn surely_prunes(counts: Counts, gamma: f64) -> bool {
    counts.predicted() >= FEWEST_TO_BE_SURE
        && prunes(counts, gamma)
        && Binomial::new(gamma, counts.predicted().into()).is_ok_and(|law| law.cdf(counts.tp.into()) < RISK)
}

/// The highest gamma at which each label stays, by its record on some items.
fn worths(judged: &Judged, items: Range<usize>) -> Vec<f32> {
    Counts::by_label(judged, items).iter().map(|counts| counts.precision().unwrap_or(1.0) as f32).collect()
}

/// The outcome on `fresh` items at each gamma, when they are pruned by the counts of `known` ones.
pub fn curve(known: &Judged, fresh: &Judged, gammas: &[f64]) -> Curve {
    let worths = worths(known, 0..known.items());
    Curve::new(fresh, 0..fresh.items(), gammas, |_, label| worths[label.index()])
}

/// What is left of the candidates when each half of the items is pruned by the other's counts.
pub fn crossed(judged: &Judged, gamma: f64) -> Matrix {
    let items = judged.items();
    let counts = halves(items).map(|half| Counts::by_label(judged, half));
    Matrix::from_fn((items, judged.candidates.width()), |item, row| {
        let counts = &counts[other_half(items, item)];
        row.extend(judged.candidates.row(item).iter().filter(|label| !prunes(counts[label.index()], gamma)));
    })
}

/// The outcome at each gamma when each half of the items is pruned by the other's counts.
pub fn crossed_curve(judged: &Judged, gammas: &[f64]) -> Curve {
    let items = judged.items();
    let [first, second] = halves(items);
    let worths: [Vec<f32>; 2] = rayon::join(|| worths(judged, first), || worths(judged, second)).into();
    Curve::new(judged, 0..items, gammas, |item, label| worths[other_half(items, item)][label.index()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn ties_and_labels_never_predicted_stay() {
        for hundredths in 1..100 {
            let gamma = f64::from(hundredths) / 100.0;
            assert!(!prunes(Counts { tp: 3 * hundredths, fp: 3 * (100 - hundredths) }, gamma));
            assert!(prunes(Counts { tp: 3 * hundredths, fp: 3 * (100 - hundredths) + 1 }, gamma));
            assert!(!prunes(Counts::default(), gamma));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_subset_of_labels_loses_less(labels in prop::collection::vec((0u32..6, 0u32..12), 1..8), tenths in 1u32..10) {
            let loss = |dropped: u32| -> u32 {
                let cost = |(i, &(tp, fp)): (usize, &(u32, u32))| if dropped >> i & 1 == 1 { (10 - tenths) * tp } else { tenths * fp };
                labels.iter().enumerate().map(cost).sum()
            };
            let chosen = labels.iter().enumerate()
                .map(|(i, &(tp, fp))| u32::from(prunes(Counts { tp, fp }, f64::from(tenths) / 10.0)) << i)
                .sum();
            prop_assert_eq!(Some(loss(chosen)), (0..1 << labels.len()).map(loss).min());
        }
    }
}
