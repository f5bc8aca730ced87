//! The baseline that every rule must be shown beside: one tuned threshold on the source's score.

use super::half;
use crate::metrics::{Curve, Trial};
use rayon::prelude::*;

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

/// The outcome at each gamma when each half of the items is cut at the other's best threshold.
pub fn crossed_curve(trial: &Trial, gammas: &[f64]) -> Curve {
    let thresholds = thresholds(trial);
    let [first, second] = [0, 1].map(|side| {
        Curve::new(trial, half(trial.items(), side).into_par_iter(), &thresholds, |_, label| label.value)
    });
    let point = |&gamma: &f64| {
        let mut tally = first.0[second.best(|tally| tally.gain(gamma))].1;
        tally.add(&second.0[first.best(|tally| tally.gain(gamma))].1, 1.0);
        (gamma, tally)
    };
    Curve(gammas.iter().map(point).collect())
}
