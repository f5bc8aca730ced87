//! Scores one item's candidates.

use super::predictor::Predictor;
use super::selection::{Need, Scoring, Selection};
use crate::bits::{WIDTH, indices, mask};
use crate::evidence::{ColumnReader, Evidence};
use crate::features::Binding;
use crate::rules::calibrate::{Calibration, Gate, Scratch};
use crate::sources::{Inquiry, Proposed, Reach};
use crate::sparse::{Entry, rank};

/// When more labels are wanted than the sources propose, they are asked for this many times as many.
const DEEPER: usize = 4;
/// Under a top cut, this many times the labels wanted are scored first, to see what the others must beat.
const FIRST_LOOK: usize = 2;

/// Sets `ranking` to a pool's `limit` (0: all) strongest candidates.
pub(super) fn strongest(candidates: &[Entry], limit: usize, ranking: &mut Vec<Entry>) {
    candidates.clone_into(ranking);
    rank(ranking, limit);
}

/// A calibrating rule, with scratch space to apply it to one item after another.
struct Calibrator<'a> {
    predictor: &'a Predictor,
    rule: &'a Calibration,
    columns: ColumnReader,
    gate: Option<(&'a Gate, ColumnReader)>,
    evidence: Evidence,
    scratch: Scratch,
    /// The gate's, by slot.
    guesses: Vec<f32>,
    slots: Vec<usize>,
    scored: Vec<Entry>,
}

impl<'a> Calibrator<'a> {
    fn new(predictor: &'a Predictor) -> Option<Self> {
        let rule = predictor.calibration.as_ref()?;
        Some(Self {
            predictor,
            rule,
            columns: predictor.column_reader()?,
            gate: rule.gate.as_ref().zip(predictor.gate_reader()),
            evidence: Evidence::default(),
            scratch: Scratch::default(),
            guesses: Vec::new(),
            slots: Vec::new(),
            scored: Vec::new(),
        })
    }

    /// Adds to `ranking` the candidates in `self.slots`, with their probabilities.
    fn score(&mut self, proposed: &mut Proposed, ranking: &mut Vec<Entry>) {
        if self.slots.is_empty() {
            return;
        }
        let described = proposed.describe(&self.slots);
        self.columns.read(described.pool, described.table, &mut self.evidence);
        let labels = &self.predictor.labels;
        let has_record = |label: u32| labels.examples_of(label) > 0 || !labels.vocabulary.lists(label);
        self.rule.apply(&self.evidence, has_record, &mut self.scratch, &mut self.scored);
        if let Some((gate, _)) = self.gate {
            for (label, &slot) in self.scored.iter_mut().zip(&self.slots) {
                label.value = label.value.min(gate.bound(self.guesses[slot]));
            }
        }
        ranking.extend_from_slice(&self.scored);
    }

    /// Scores the candidates whose guesses lie in a range.
    fn score_between(&mut self, least: f32, most: f32, proposed: &mut Proposed, ranking: &mut Vec<Entry>) {
        self.slots.clear();
        for (number, guesses) in self.guesses.chunks(WIDTH).enumerate() {
            let are_within = mask(guesses.iter().map(|&guess| (least <= guess) & (guess < most)));
            self.slots.extend(indices(are_within).map(|index| number * WIDTH + index));
        }
        self.score(proposed, ranking);
    }

    /// Sets `ranking` to the candidates that are needed and some more, best first.
    fn rank(
        &mut self,
        mut proposed: Proposed,
        need: Need,
        is_allowed: impl Fn(u32) -> bool,
        ranking: &mut Vec<Entry>,
    ) {
        ranking.clear();
        let candidates = proposed.pool.candidates();
        let Some((gate, reader)) = &self.gate else {
            self.slots.clear();
            self.slots.extend(0..candidates.len());
            self.score(&mut proposed, ranking);
            return rank(ranking, 0);
        };
        let gate = *gate;
        reader.read(proposed.pool, proposed.standings, &mut self.evidence);
        self.guesses.clear();
        self.guesses.extend(candidates.iter().map(|label| self.rule.offset(label.id)));
        gate.guess(std::iter::once(&self.evidence.values[..]), &mut self.scratch, &mut self.guesses);
        let least = match need {
            Need::All => f32::NEG_INFINITY,
            Need::AtLeast(probability) => gate.least_guess(probability),
            Need::Best(best) => {
                let guessed = candidates.iter().zip(&self.guesses).filter(|(label, _)| is_allowed(label.id));
                let guesses = guessed.map(|(_, &guess)| guess).collect();
                nth_highest(guesses, best.saturating_mul(FIRST_LOOK)).unwrap_or(f32::NEG_INFINITY)
            }
        };
        self.score_between(least, f32::INFINITY, &mut proposed, ranking);
        if let Need::Best(best) = need {
            let allowed = ranking.iter().filter(|label| is_allowed(label.id)).map(|label| label.value);
            let to_beat = nth_highest(allowed.collect(), best).unwrap_or(0.0);
            self.score_between(gate.least_guess(to_beat), least, &mut proposed, ranking);
        }
        rank(ranking, 0);
    }

    /// Appends what deeper searches find. The rule was not fitted on those, so they leave the other
    /// labels as they are and score no higher than any. The depths are the same whatever is wanted.
    fn deepen(&mut self, inquiry: &mut Inquiry, at_least: usize, ranking: &mut Vec<Entry>) {
        let mut reach = Reach { depth: self.predictor.depth, is_thorough: true };
        let mut deeper = Vec::new();
        while ranking.len() < at_least {
            let Some(last) = ranking.last().copied() else { return };
            let mut known: Vec<u32> = ranking.iter().map(|label| label.id).collect();
            known.sort_unstable();
            reach.depth = reach.depth.saturating_mul(DEEPER);
            self.rank(inquiry.propose(reach, &[]), Need::All, |_| true, &mut deeper);
            let further = deeper.iter().filter(|label| known.binary_search(&label.id).is_err());
            ranking.extend(further.map(|label| Entry::new(label.id, label.value.min(last.value))));
            if ranking.len() == known.len() {
                return;
            }
        }
    }
}

/// The value at a rank, unless there are fewer.
fn nth_highest(mut values: Vec<f32>, rank: usize) -> Option<f32> {
    (1..=values.len())
        .contains(&rank)
        .then(|| *values.select_nth_unstable_by(rank - 1, |a, b| b.total_cmp(a)).1)
}

/// Scratch space to score one item after another.
pub(super) struct Ranker<'a> {
    pub predictor: &'a Predictor,
    calibrator: Option<Calibrator<'a>>,
    ranking: Vec<Entry>,
}

/// An item's scored candidates.
pub(super) struct Ranked<'a> {
    /// Best first.
    pub labels: &'a mut Vec<Entry>,
    /// Whether no source proposed any label.
    pub is_blank: bool,
}

impl<'a> Ranker<'a> {
    pub fn new(predictor: &'a Predictor) -> Self {
        Self { predictor, calibrator: Calibrator::new(predictor), ranking: Vec::new() }
    }

    /// An item's candidates with their scores: at least those that are needed.
    pub fn rank(
        &mut self,
        inquiry: &mut Inquiry,
        binding: &Binding,
        selection: &Selection,
        need: Need,
    ) -> Ranked<'_> {
        let Self { predictor, calibrator, ranking } = self;
        let row = inquiry.question.row;
        let is_rejected = |label: u32| predictor.is_rejected(binding, row, label);
        let usual = Reach::of(predictor.depth);
        let mut has_candidates = false;
        match (selection.scoring, calibrator) {
            (Scoring::Probabilities { at_least }, Some(calibrator)) => {
                let proposed = inquiry.propose(usual, &[]);
                has_candidates = !proposed.pool.candidates().is_empty();
                calibrator.rank(
                    proposed,
                    need,
                    |label| !selection.bans.has(label) && !is_rejected(label),
                    ranking,
                );
                calibrator.deepen(inquiry, at_least, ranking);
            }
            (Scoring::Probabilities { .. }, None) => {
                unreachable!("only a calibrating rule selects by probabilities")
            }
            (Scoring::Unruled { limit }, Some(_)) => {
                strongest(inquiry.propose(usual, &[]).pool.candidates(), limit, ranking);
            }
            (Scoring::Unruled { limit }, None) => inquiry.first_ranking(limit).clone_into(ranking),
        }
        ranking.retain(|label| !is_rejected(label.id));
        Ranked { is_blank: !has_candidates && ranking.is_empty(), labels: ranking }
    }
}
