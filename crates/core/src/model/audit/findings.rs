//! What an audit finds, and how the rules' probabilities become its scores.

use super::grounds::Grounds;
use crate::labels::LabelSet;
use crate::metrics::share;
use crate::rules::cut::Cut;
use crate::sources::SourceKind;
use crate::sparse::Entry;
use serde::Serialize;

/// A missing label's score is its chance of being true, if this share of all true labels is unrecorded.
pub const GAP_SHARE: f64 = 0.2;
/// A doubtful label's score is its chance of being wrong, if this share of the known labels is.
pub const WRONG_SHARE: f64 = 0.02;
/// The rows that a promised precision is kept among have at least this share of it as their score.
const PRECISION_FLOOR: f64 = 0.25;

/// The score of an absent label, from the odds that such a pair is recorded.
pub(super) fn gap_score(odds: f64) -> f32 {
    /// Where fewer labels are unrecorded than is assumed, the chance would pass 1. From here on it is bent,
    /// so slowly that the order stays and no score reads as certain.
    const BEND: f64 = 0.8;
    let chance = odds * GAP_SHARE / (1.0 - GAP_SHARE);
    let room = 1.0 - BEND;
    (if chance <= BEND { chance } else { 1.0 - room * room / (chance - BEND + room) }) as f32
}

/// Cuts one item's scored labels, which come best first.
pub(super) fn cut_item(labels: &mut Vec<Entry>, cut: Cut) {
    match cut {
        Cut::Top(top) => labels.truncate(top),
        Cut::Gamma(gamma) => labels.retain(|label| label.value >= gamma as f32),
        Cut::Precision(precision) => cut_item(labels, Cut::Gamma(precision * PRECISION_FLOOR)),
    }
}

/// Orders a list strongest first and, under a promised precision, ends it where its mean score would fall below that.
pub(super) fn finish_list(list: &mut Vec<Finding>, cut: Cut) {
    list.sort_by(|a, b| b.score.total_cmp(&a.score).then((a.row, a.label).cmp(&(b.row, b.label))));
    if let Cut::Precision(precision) = cut {
        let mut excess = 0.0;
        let keeps_promise = |finding: &&Finding| {
            excess += f64::from(finding.score) - precision;
            excess >= 0.0
        };
        list.truncate(list.iter().take_while(keeps_promise).count());
    }
}

/// One pair that is worth a look.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The example's row.
    pub row: u32,
    /// The label.
    pub label: u32,
    /// See [`GAP_SHARE`] and [`WRONG_SHARE`].
    pub score: f32,
    /// Why.
    pub grounds: Grounds,
}

/// How many of some pairs, whose answers are known, a list would take.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Caught {
    /// The pairs.
    pub tried: usize,
    /// Those that it would list.
    pub listed: usize,
}

impl Caught {
    /// The share that it would list.
    pub fn share(self) -> f64 {
        share(self.listed as f64, self.tried as f64)
    }
}

/// What an audit looked at, and how it fared where the answers are known.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AuditFigures {
    /// The sources, beside the known labels.
    pub sources: Vec<SourceKind>,
    /// The examples that were judged.
    pub examples: usize,
    /// Those that were not, for having a host of labels or being only partly labelled.
    pub skipped: usize,
    /// The known labels of those judged.
    pub pairs: usize,
    /// Known labels, each hidden in turn.
    pub hidden: Caught,
    /// Wrong labels, each planted in turn.
    pub planted: Caught,
}

/// The result of an audit.
pub struct Audit {
    /// The labels.
    pub labels: LabelSet,
    /// The cut of both lists.
    pub cut: Cut,
    /// Labels that an example lacks and should have, the strongest case first.
    pub missing: Vec<Finding>,
    /// Labels that it has and should not.
    pub doubtful: Vec<Finding>,
    /// The figures.
    pub figures: AuditFigures,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_scores_a_quarter_of_its_odds_and_the_surest_stay_apart() {
        assert_eq!([gap_score(0.4), gap_score(2.0)], [0.1, 0.5]);
        let scores = [3.0, 3.3, 4.0, 40.0, 400.0, 4000.0].map(gap_score);
        assert!(scores.is_sorted_by(|a, b| a < b) && scores[5] < 1.0, "{scores:?}");
    }
}
