//! An offset to the log-odds for each label, from its own record.
//!
//! A label gets none while it has no example. It can then only have been wrong, or it would have one,
//! so its record would lower every such label and tell them apart no better than the network does.

use super::case::Case;
use super::odds::logistic;

/// The weight of the penalty on a squared offset. It takes some 40 uncertain candidates to outweigh it.
const RIDGE: f32 = 10.0;
const NEWTON_STEPS: usize = 3;
/// Newton's method overshoots where all of a label's probabilities are near 0.
const LONGEST_STEP: f32 = 1.5;

/// The first two derivatives of a label's penalised loss.
struct Derivatives {
    slope: f32,
    curvature: f32,
}

/// The offset of each of `labels` labels, given the log-odds of each case's candidates.
pub(super) fn fit(cases: &[Case], log_odds: &[Vec<f32>], labels: usize) -> Vec<f32> {
    let mut offsets = vec![0.0f32; labels];
    for _ in 0..NEWTON_STEPS {
        let penalty = |offset: &f32| Derivatives { slope: RIDGE * offset, curvature: RIDGE };
        let mut derivatives: Vec<Derivatives> = offsets.iter().map(penalty).collect();
        for (case, log_odds) in cases.iter().zip(log_odds) {
            for (slot, label) in
                case.evidence.candidates.iter().enumerate().filter(|&(slot, _)| case.has_record[slot])
            {
                let probability = logistic(log_odds[slot] + offsets[label.index()]);
                let sums = &mut derivatives[label.index()];
                sums.slope += probability - f32::from(u8::from(case.hits[slot]));
                sums.curvature += probability * (1.0 - probability);
            }
        }
        for (offset, Derivatives { slope, curvature }) in offsets.iter_mut().zip(derivatives) {
            *offset -= (slope / curvature).clamp(-LONGEST_STEP, LONGEST_STEP);
        }
    }
    offsets
}
