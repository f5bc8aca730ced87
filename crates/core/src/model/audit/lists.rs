//! Gathers the findings of an audit, and measures its lists on the pairs whose answers are known.

use super::auditor::DECOY_KINDS;
use super::errors::ErrorKind;
use super::findings::{Audit, AuditFigures, Caught, Finding, cut_item, finish_list, gap_score};
use super::odds::RealOdds;
use crate::items::Examples;
use crate::labels::LabelState;
use crate::rules::cut::Cut;
use crate::sources::{SourceKind, Training};
use crate::sparse::{Entry, Matrix, rank};

/// One list, with the pairs that were tried on it.
#[derive(Default)]
struct List {
    findings: Vec<Finding>,
    tried: usize,
    /// The scores of those that passed their item's cut.
    passed: Vec<f32>,
}

impl List {
    fn add(&mut self, row: u32, mut scored: Vec<Entry>, cut: Cut) {
        cut_item(&mut scored, cut);
        let finding =
            |label: Entry| Finding { row, label: label.id, score: label.value, grounds: Default::default() };
        self.findings.extend(scored.into_iter().map(finding));
    }

    /// Sees which of some `trials` would pass, each alone among an item's `scored` labels.
    fn try_on(&mut self, trials: &[Entry], scored: &[Entry], cut: Cut) {
        for &trial in trials {
            let mut ranking: Vec<Entry> =
                scored.iter().copied().take_while(|other| other.value > trial.value).collect();
            ranking.push(trial);
            cut_item(&mut ranking, cut);
            self.passed.extend((ranking.last() == Some(&trial)).then_some(trial.value));
        }
    }

    fn finish(mut self, cut: Cut) -> (Vec<Finding>, Caught) {
        finish_list(&mut self.findings, cut);
        if let Cut::Precision(precision) = cut {
            let least = self.findings.last().map_or(precision as f32, |last| last.score);
            self.passed.retain(|&score| score >= least);
        }
        (self.findings, Caught { tried: self.tried, listed: self.passed.len() })
    }
}

/// An example's scored labels, best first.
struct Scored {
    known: Vec<Entry>,
    absent: Vec<Entry>,
}

pub(super) struct Lists<'a> {
    training: Training<'a>,
    examples: &'a Examples,
    cut: Cut,
    gap_odds: RealOdds,
    errors: [ErrorKind; DECOY_KINDS],
    missing: List,
    doubtful: List,
}

impl<'a> Lists<'a> {
    pub fn new(training: Training<'a>, examples: &'a Examples, cut: Cut) -> Self {
        Self {
            training,
            examples,
            cut,
            gap_odds: RealOdds::default(),
            errors: Default::default(),
            missing: List::default(),
            doubtful: List::default(),
        }
    }

    fn score(&self, row: u32, probabilities: &[Entry], score: impl Fn(f32) -> f32) -> Scored {
        let scored = probabilities.iter().map(|label| Entry::new(label.id, score(label.value)));
        let (known, absent) = scored.partition(|label| self.training.truth.contains(row as usize, label.id));
        Scored { known, absent }
    }

    fn score_gaps(&self, row: u32, probabilities: &[Entry]) -> Scored {
        let Training { labels, items, .. } = self.training;
        let mut scored =
            self.score(row, probabilities, |probability| gap_score(self.gap_odds.of(probability)));
        let is_rejected = |label: &Entry| {
            self.examples
                .feedback
                .rejected
                .contains(items.names.get(row as usize), labels.keys.get(label.index()))
        };
        scored.absent.retain(|label| labels.state(label.id) == LabelState::Active && !is_rejected(label));
        scored
    }

    /// A known label is scored as the kind of error that it looks most like.
    fn score_doubts(&self, row: u32, probabilities: [&[Entry]; DECOY_KINDS]) -> Scored {
        let mut scored = Scored { known: Vec::new(), absent: Vec::new() };
        for (kind, probabilities) in self.errors.iter().zip(probabilities) {
            let own = self.score(row, probabilities, |probability| kind.score(probability));
            scored.known.extend(own.known);
            scored.absent.extend(own.absent);
        }
        scored.known.sort_by(|a, b| a.id.cmp(&b.id).then(b.value.total_cmp(&a.value)));
        scored.known.dedup_by_key(|label| label.id);
        rank(&mut scored.known, 0);
        // A reviewer has confirmed an accepted label, and nobody gave a parent that was only added.
        let Examples { truth, feedback, .. } = self.examples;
        let given = truth.without_parents.as_ref().unwrap_or(&truth.labels);
        let item = self.training.items.names.get(row as usize);
        let is_accepted =
            |label: &Entry| feedback.accepted.contains(item, self.training.labels.keys.get(label.index()));
        scored.known.retain(|label| given.contains(row as usize, label.id) && !is_accepted(label));
        // Nothing but its rarity is known of a label that no other example has.
        scored.known.retain(|label| self.training.labels.examples_of(label.id) > 1);
        scored
    }

    /// Adds an example, given each rule's probabilities. Those of gaps come best first.
    pub fn add(&mut self, row: u32, gaps: &[Entry], doubts: [&[Entry]; DECOY_KINDS]) {
        self.missing.add(row, self.score_gaps(row, gaps).absent, self.cut);
        self.doubtful.add(row, self.score_doubts(row, doubts).known, self.cut);
    }

    /// Adds the examples that the rules learned from, which alone have decoys.
    pub fn add_learned(&mut self, rows: &[u32], gaps: &Matrix, doubts: [&Matrix; DECOY_KINDS]) {
        let truth = self.training.truth;
        let judged = |probabilities: &Matrix, known_is_hit: bool| -> Vec<(f32, bool)> {
            let of_item = |(&row, labels): (&u32, &[Entry])| -> Vec<_> {
                labels
                    .iter()
                    .map(|label| (label.value, truth.contains(row as usize, label.id) == known_is_hit))
                    .collect()
            };
            rows.iter().zip(probabilities.rows()).flat_map(of_item).collect()
        };
        self.gap_odds = RealOdds::fit(judged(gaps, true).into_iter());
        self.errors = doubts.map(|probabilities| ErrorKind::fit(judged(probabilities, false)));
        ErrorKind::apportion(&mut self.errors);
        let known: usize = rows.iter().map(|&row| truth.span(row as usize).len()).sum();
        self.missing.tried = known;
        self.doubtful.tried = doubts.iter().map(|probabilities| probabilities.entries().len() - known).sum();
        for (index, (&row, gaps)) in rows.iter().zip(gaps.rows()).enumerate() {
            let doubts = doubts.map(|probabilities| probabilities.row(index));
            self.add(row, gaps, doubts);
            let gaps = self.score_gaps(row, gaps);
            self.missing.try_on(&gaps.known, &gaps.absent, self.cut);
            let doubts = self.score_doubts(row, doubts);
            self.doubtful.try_on(&doubts.absent, &doubts.known, self.cut);
        }
    }

    /// The findings so far, always in the same order.
    pub fn findings(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.missing.findings.iter_mut().chain(&mut self.doubtful.findings)
    }

    /// The audit by these `sources` of the examples that were `judged`.
    pub fn finish(self, sources: &[SourceKind], judged: &[u32]) -> Audit {
        let Training { truth, labels, .. } = self.training;
        let (missing, hidden) = self.missing.finish(self.cut);
        let (doubtful, planted) = self.doubtful.finish(self.cut);
        let figures = AuditFigures {
            sources: sources.to_vec(),
            examples: judged.len(),
            skipped: truth.height() - judged.len(),
            pairs: judged.iter().map(|&row| truth.span(row as usize).len()).sum(),
            hidden,
            planted,
        };
        Audit { labels: labels.clone(), cut: self.cut, missing, doubtful, figures }
    }
}
