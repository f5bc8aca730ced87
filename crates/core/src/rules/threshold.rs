//! The baseline that every rule must be shown beside: one tuned threshold on the source's score.

use super::half;
use crate::metrics::{Curve, Tally, Trial};
use rayon::prelude::*;
use std::ops::Range;

/// Thresholds to try: quantiles of the scores, denser towards the top where precise cuts lie, and
/// one that lets nothing through.
fn thresholds(trial: &Trial) -> Vec<f64> {
    let entries = trial.candidates.entries();
    let mut sample: Vec<f32> =
        entries.iter().step_by(entries.len() / 200_003 * 2 + 1).map(|entry| entry.value).collect();
    sample.par_sort_unstable_by(|a, b| b.total_cmp(a));
    let mut thresholds = vec![f64::INFINITY];
    let mut place = 0;
    while place < sample.len() {
        thresholds.push(f64::from(sample[place]));
        place += 1 + place / 32;
    }
    thresholds.extend(sample.last().map(|&least| f64::from(least)));
    thresholds.reverse();
    thresholds.dedup();
    thresholds
}

fn by_score(trial: &Trial, items: Range<usize>, thresholds: &[f64]) -> Curve {
    Curve::new(trial, items.into_par_iter(), thresholds, |_, label| label.value)
}

/// The point of `fresh` at the threshold that is best on `tuning`.
fn tuned(tuning: &Curve, fresh: &Curve, gamma: f64) -> Tally {
    fresh.0[tuning.best(|tally| tally.gain(gamma))].1
}

/// The outcome on `fresh` items at each gamma, when they are cut at the best threshold for `trial`.
pub fn curve(trial: &Trial, fresh: &Trial, gammas: &[f64]) -> Curve {
    let thresholds = thresholds(trial);
    let [tuning, fresh] = [trial, fresh].map(|trial| by_score(trial, 0..trial.items(), &thresholds));
    Curve(gammas.iter().map(|&gamma| (gamma, tuned(&tuning, &fresh, gamma))).collect())
}

/// The outcome at each gamma when each half of the items is cut at the other's best threshold.
pub fn crossed_curve(trial: &Trial, gammas: &[f64]) -> Curve {
    let thresholds = thresholds(trial);
    let [first, second] = [0, 1].map(|side| by_score(trial, half(trial.items(), side), &thresholds));
    let point = |&gamma: &f64| {
        let mut tally = tuned(&second, &first, gamma);
        tally.add(&tuned(&first, &second, gamma), 1.0);
        (gamma, tally)
    };
    Curve(gammas.iter().map(point).collect())
}
