//! The rule of Dekel and Shamir: drop a label when gamma·FP > (1 − gamma)·TP on held-out examples.
//!
//! Of all sets of labels to drop, this one has the least loss on those examples. Ties stay, and so
//! do labels that were never predicted.

use super::{half, other_side};
use crate::metrics::{Counts, Curve, Trial};
use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};
use std::ops::Range;

/// Whether the rule drops a label with these counts.
pub fn prunes(counts: Counts, gamma: f64) -> bool {
    counts.harm(gamma) > 0.0
}

/// Whether the counts show, with 95% confidence, that a label's precision is below gamma. The bare
/// rule is right on average, but a list that people will keep must not rest on one or two predictions.
pub fn surely_prunes(counts: Counts, gamma: f64) -> bool {
    counts.predicted() >= 5
        && Binomial::new(gamma, counts.predicted().into()).is_ok_and(|law| law.cdf(counts.tp.into()) < 0.05)
}

/// The highest gamma at which each label stays, by its record on some items.
fn worths(trial: &Trial, items: Range<usize>) -> Vec<f32> {
    Counts::by_label(trial, items, |_, _| true)
        .iter()
        .map(|counts| counts.precision().unwrap_or(1.0) as f32)
        .collect()
}

/// The outcome on `fresh` items at each gamma, when they are pruned by the counts of `trial`.
pub fn curve(trial: &Trial, fresh: &Trial, gammas: &[f64]) -> Curve {
    let worths = worths(trial, 0..trial.items());
    Curve::new(fresh, (0..fresh.items()).into_par_iter(), gammas, |_, label| worths[label.index()])
}

/// The outcome at each gamma when each half of the items is pruned by the other's counts.
pub fn crossed_curve(trial: &Trial, gammas: &[f64]) -> Curve {
    let items = trial.items();
    let worths =
        <[_; 2]>::from(rayon::join(|| worths(trial, half(items, 0)), || worths(trial, half(items, 1))));
    Curve::new(trial, (0..items).into_par_iter(), gammas, |item, label| {
        worths[other_side(items, item)][label.index()]
    })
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
