//! Scores one item's candidates.

use super::predictor::Predictor;
use super::selection::Scoring;
use crate::evidence::{ColumnReader, Evidence};
use crate::features::Binding;
use crate::rules::calibrate::Scratch;
use crate::sources::Inquiry;
use crate::sparse::{Entry, rank};

/// When more labels are wanted than the sources propose, they are asked for this many times as many.
const DEEPER: usize = 4;

/// Sets `ranking` to a pool's `limit` (0: all) strongest candidates.
pub(super) fn strongest(candidates: &[Entry], limit: usize, ranking: &mut Vec<Entry>) {
    candidates.clone_into(ranking);
    rank(ranking, limit);
}

/// Scratch space to score one item after another.
pub(super) struct Ranker<'a> {
    pub predictor: &'a Predictor,
    columns: Option<ColumnReader>,
    evidence: Evidence,
    scratch: Scratch,
    ranking: Vec<Entry>,
}

impl<'a> Ranker<'a> {
    pub fn new(predictor: &'a Predictor) -> Self {
        let columns = predictor.column_reader();
        Self {
            predictor,
            columns,
            evidence: Evidence::default(),
            scratch: Scratch::default(),
            ranking: Vec::new(),
        }
    }

    /// Sets `ranking` to what the sources propose at this depth, with probabilities.
    fn calibrate(&mut self, inquiry: &mut Inquiry, depth: usize) {
        let (Some(calibration), Some(columns)) = (&self.predictor.calibration, &self.columns) else { return };
        let pooled = inquiry.pool(depth, &[]);
        columns.read(pooled.pool, pooled.table, &mut self.evidence);
        let labels = &self.predictor.labels;
        let has_record = |label: u32| labels.examples_of(label) > 0 || !labels.vocabulary.lists(label);
        calibration.apply(&self.evidence, has_record, &mut self.scratch, &mut self.ranking);
        rank(&mut self.ranking, 0);
    }

    /// Appends what deeper searches find. The rule was not fitted on those, so they leave the other
    /// labels as they are and score no higher than any. The depths are the same whatever is wanted.
    fn deepen(&mut self, inquiry: &mut Inquiry, at_least: usize) {
        let mut depth = self.predictor.depth;
        while self.ranking.len() < at_least {
            let Some(last) = self.ranking.last().copied() else { return };
            let mut all = std::mem::take(&mut self.ranking);
            let mut known: Vec<u32> = all.iter().map(|label| label.id).collect();
            known.sort_unstable();
            depth = depth.saturating_mul(DEEPER);
            self.calibrate(inquiry, depth);
            let further = self.ranking.iter().filter(|label| known.binary_search(&label.id).is_err());
            all.extend(further.map(|label| Entry::new(label.id, label.value.min(last.value))));
            self.ranking = all;
            if self.ranking.len() == known.len() {
                return;
            }
        }
    }

    /// All of an item's candidates with their scores, best first.
    pub fn rank(&mut self, inquiry: &mut Inquiry, binding: &Binding, scoring: Scoring) -> &mut Vec<Entry> {
        match scoring {
            Scoring::Probabilities { at_least } => {
                self.calibrate(inquiry, self.predictor.depth);
                self.deepen(inquiry, at_least);
            }
            Scoring::Unruled { limit } if self.predictor.calibration.is_some() => {
                strongest(
                    inquiry.pool(self.predictor.depth, &[]).pool.candidates(),
                    limit,
                    &mut self.ranking,
                );
            }
            Scoring::Unruled { limit } => inquiry.first_ranking(limit).clone_into(&mut self.ranking),
        }
        let row = inquiry.question.row;
        self.ranking.retain(|label| !self.predictor.is_rejected(binding, row, label.id));
        &mut self.ranking
    }
}
