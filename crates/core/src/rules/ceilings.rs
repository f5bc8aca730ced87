//! Under calibration, the labels that are not worth emitting at all.
//!
//! Calibration judges each pair, so a whole label is pruned only on strong held-out evidence: that
//! it does harm, and that the rule cannot tell its right candidates from its wrong ones. A label's
//! *ceiling* is the highest gamma at which it stays.

use super::cut::{LOWEST_GAMMA, grid};
use super::prune::surely_prunes;
use crate::metrics::{Counts, Judged, Judgement};
use crate::sparse::{Entry, MatrixBuilder, rank};
use rayon::prelude::*;

/// The ceiling of a label that is never pruned.
pub const NEVER_PRUNED: f32 = 1.0;
/// If this many right candidates all fall short of gamma, the rule finds under a tenth of them, with
/// about 90% confidence.
const MISSED: u32 = 20;

/// `candidates` are a label's, likeliest first, with 1 as the id of the true ones. `unruled` is how it fared with no rule.
fn ceiling(candidates: &[Entry], unruled: Counts, gammas: &[f64]) -> f32 {
    let right = candidates.iter().map(|candidate| candidate.id).sum::<u32>();
    let mut ceiling = NEVER_PRUNED;
    let mut emitted = Counts::default();
    let mut waiting = candidates.iter().peekable();
    for (index, &gamma) in gammas.iter().enumerate().rev() {
        while let Some(candidate) = waiting.next_if(|candidate| candidate.value >= gamma as f32) {
            emitted.add(candidate.id == 1);
        }
        // A label that is pruned at one gamma is at all higher ones, so it must help at none of them.
        if emitted.harm(gamma) < 0.0 {
            break;
        }
        let is_hopeless = || emitted.tp == 0 && right >= MISSED && surely_prunes(unruled, gamma);
        if surely_prunes(emitted, gamma) || is_hopeless() {
            ceiling = index.checked_sub(1).map_or(0.0, |below| gammas[below] as f32);
        }
    }
    ceiling
}

/// Each label's ceiling, from held-out candidates with their probabilities, and how it fared with no rule.
pub fn ceilings(calibrated: &Judged, unruled: &[Counts]) -> Vec<f32> {
    let mut by_label = MatrixBuilder::default();
    for Judgement { label, is_true } in (0..calibrated.items()).flat_map(|item| calibrated.of(item)) {
        if is_true || label.value >= LOWEST_GAMMA as f32 {
            by_label.push(label.id, Entry::new(is_true.into(), label.value));
        }
    }
    let by_label = by_label.finish((unruled.len(), 2), |row| rank(row, 0));
    let gammas = grid(None);
    unruled
        .par_iter()
        .enumerate()
        .map(|(label, &unruled)| ceiling(by_label.row(label), unruled, &gammas))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ceiling for groups of candidates: their probability, and how many are right and wrong.
    fn ceiling_of(groups: &[(f32, u32, u32)]) -> f32 {
        let mut candidates = Vec::new();
        let mut unruled = Counts::default();
        for &(probability, right, wrong) in groups {
            candidates
                .extend((0..right + wrong).map(|index| Entry::new((index < right).into(), probability)));
            unruled = Counts { tp: unruled.tp + right, fp: unruled.fp + wrong };
        }
        ceiling(&candidates, unruled, &grid(None))
    }

    #[test]
    fn only_strong_evidence_prunes() {
        assert_eq!(ceiling_of(&[(0.085, 80, 920)]), 0.09, "common, and never better than chance");
        assert_eq!(ceiling_of(&[(0.6, 0, 30)]), 0.09, "emitted often, and always wrong");
        assert_eq!(ceiling_of(&[(0.02, 1, 60)]), NEVER_PRUNED, "too rare to have had its chance");
        assert_eq!(ceiling_of(&[(0.995, 9, 0), (0.02, 30, 2000)]), NEVER_PRUNED, "sometimes plain to see");
    }
}
