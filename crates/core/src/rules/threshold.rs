//! The baseline that every rule must be shown beside: one tuned threshold on the source's score.

use super::halves::halves;
use crate::metrics::{Curve, Judged, Point, Tally};
use rayon::prelude::*;
use std::ops::Range;

/// About twice the scores that are sorted to find thresholds.
const SAMPLED: usize = 200_003;
/// Each threshold lets through this fraction more than the last, so they are densest at the top,
/// where precise cuts lie.
const STEP_DIVISOR: usize = 32;

/// Rising thresholds to try: quantiles of the scores, and one that lets nothing through.
fn thresholds(judged: &Judged) -> Vec<f64> {
    let entries = judged.candidates.entries();
    // An odd step does not fall in with the usual even number of candidates an item.
    let step = entries.len() / SAMPLED * 2 + 1;
    let mut sample: Vec<f32> = entries.iter().step_by(step).map(|entry| entry.value).collect();
    sample.par_sort_unstable_by(|a, b| b.total_cmp(a));
    let mut thresholds = vec![f64::INFINITY];
    let mut rank = 0;
    while rank < sample.len() {
        thresholds.push(f64::from(sample[rank]));
        rank += 1 + rank / STEP_DIVISOR;
    }
    thresholds.extend(sample.last().map(|&least| f64::from(least)));
    thresholds.reverse();
    thresholds.dedup();
    thresholds
}

fn by_score(judged: &Judged, items: Range<usize>, thresholds: &[f64]) -> Curve {
    Curve::new(judged, items, thresholds, |_, label| label.value)
}

/// The tally of `fresh` at the threshold that is best on `known`.
fn tuned(known: &Curve, fresh: &Curve, gamma: f64) -> Tally {
    fresh.points[known.best(|tally| tally.gain(gamma))].tally
}

/// The outcome on `fresh` items at each gamma, when they are cut at the best threshold for `known` ones.
pub fn curve(known: &Judged, fresh: &Judged, gammas: &[f64]) -> Curve {
    let thresholds = thresholds(known);
    let [known, fresh] = [known, fresh].map(|judged| by_score(judged, 0..judged.items(), &thresholds));
    gammas.iter().map(|&cut| Point { cut, tally: tuned(&known, &fresh, cut) }).collect()
}

/// The outcome at each gamma when each half of the items is cut at the other's best threshold.
pub fn crossed_curve(judged: &Judged, gammas: &[f64]) -> Curve {
    let thresholds = thresholds(judged);
    let [first, second] = halves(judged.items()).map(|half| by_score(judged, half, &thresholds));
    let point = |&cut: &f64| {
        let mut tally = tuned(&second, &first, cut);
        tally.add(&tuned(&first, &second, cut));
        Point { cut, tally }
    };
    gammas.iter().map(point).collect()
}
