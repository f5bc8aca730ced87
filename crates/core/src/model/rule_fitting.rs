//! Fits the rule on held-out examples.

use super::folds::{self, Quota};
use super::held_out::{Asker, CrossValidation};
use super::judging::Outcomes;
use super::selection::{Scoring, Selection};
use crate::Result;
use crate::evidence::{Column, ColumnReader, Evidence};
use crate::features::{Binding, Question};
use crate::rules::calibrate::{Calibration, Case, Cases, Variant};
use crate::sources::{Inquiry, SourceKind, Training, columns};
use crate::sparse::{Entry, Rows};

/// Calibration gains little from more held-out examples.
const CALIBRATION_QUOTA: Quota = Quota { enough: 20_000, largest_fold: 40_000 };
/// Held-out examples below which calibration is poor.
const FEW: usize = 1000;
/// One held-out example in this many is asked about again with some of its inputs hidden.
const HIDDEN_EVERY: usize = 4;

/// What to fit a rule for.
pub(super) struct RuleFitting<'a> {
    /// All examples.
    pub training: Training<'a>,
    pub binding: &'a Binding<'a>,
    pub kinds: &'a [SourceKind],
    /// How many of the first source's labels are candidates for the baselines.
    pub candidates: usize,
    /// How many labels each source proposes, if the rule calibrates.
    pub depth: Option<usize>,
}

/// A rule, and how it fared.
pub(super) struct FittedRule {
    pub calibration: Option<Calibration>,
    pub held_out: Outcomes,
}

struct RuleAsker<'a> {
    fitting: &'a RuleFitting<'a>,
    columns: Option<ColumnReader>,
}

struct Answer {
    question: Question,
    /// The first source's candidates.
    baseline: Vec<Entry>,
    case: Option<Case>,
}

impl Asker for RuleAsker<'_> {
    type Answer = Answer;

    fn questions(&self, row: u32, position: usize) -> impl Iterator<Item = Question> {
        let has_variant = self.columns.is_some() && position.is_multiple_of(HIDDEN_EVERY);
        let inputs = has_variant.then(|| self.fitting.training.items.inputs_of(row as usize));
        let hidden = inputs.and_then(|inputs| inputs.part(position / HIDDEN_EVERY));
        std::iter::once(Question::about(row)).chain(hidden.map(|hidden| Question { row, hidden }))
    }

    fn answer(&self, mut inquiry: Inquiry) -> Answer {
        let RuleFitting { training, candidates, depth, .. } = *self.fitting;
        let question = inquiry.question;
        let mut baseline = None;
        let mut case = None;
        if let Some((columns, depth)) = self.columns.as_ref().zip(depth) {
            let pooled = inquiry.pool(depth, &[]);
            let mut evidence = Evidence::default();
            columns.read(pooled.pool, pooled.table, &mut evidence);
            case = Some(Case::new(evidence, training.truth.row(question.row as usize)));
            if (1..=depth).contains(&candidates) {
                baseline = Some(pooled.proposals[0].ranking.iter().take(candidates).copied().collect());
            }
        }
        Answer {
            question,
            baseline: baseline.unwrap_or_else(|| inquiry.first_ranking(candidates).to_vec()),
            case,
        }
    }
}

impl RuleFitting<'_> {
    /// The examples that may be held out. Outside scores can be judged only where there are some, but a
    /// handful of those must not be all that the other sources are judged on.
    fn eligible(&self) -> Vec<u32> {
        let Training { items, examples, .. } = self.training;
        let has_scores = |&example: &u32| {
            items.scores.iter().any(|scores| !scores.ranked.row(example as usize).is_empty())
        };
        let scored: Vec<u32> = examples.iter().copied().filter(has_scores).collect();
        let reads_scores = self.kinds.contains(&SourceKind::Scores);
        let reads_more = self.kinds.iter().any(|&kind| kind != SourceKind::Scores && !kind.follows());
        if reads_scores && (!reads_more || scored.len() >= FEW) { scored } else { examples.to_vec() }
    }

    fn columns(&self) -> Vec<Column> {
        columns(
            self.kinds.iter().flat_map(|&kind| std::iter::repeat_n(kind, kind.copies(self.training.items))),
        )
    }

    pub fn run(&self) -> Result<FittedRule> {
        let Self { training, binding, kinds, .. } = *self;
        let labels = training.labels.len();
        let quota = if self.depth.is_some() { CALIBRATION_QUOTA } else { Quota::ALL };
        let folds = folds::deal(training.examples.len(), &self.eligible(), quota, training.seed)?;
        let columns = self.columns();
        let asker = RuleAsker {
            fitting: self,
            columns: self.depth.and_then(|_| ColumnReader::new(&columns, &columns)),
        };
        let unbanned =
            Selection::everything(Scoring::FirstSource { limit: self.candidates }, training.labels);

        let mut rows = Vec::new();
        let mut baselines = Rows::default();
        let mut cases = Cases::default();
        CrossValidation { training, binding, kinds, folds: &folds }.stream(&asker, |mut answer| {
            if answer.question.hidden.is_empty() {
                rows.push(answer.question.row);
                unbanned.cut(binding, &mut answer.baseline);
                baselines.push(&answer.baseline);
                cases.own.extend(answer.case);
            } else {
                cases.variants.extend(answer.case.map(|case| Variant { of: rows.len() - 1, case }));
            }
        })?;

        let mut calibration = None;
        let mut probabilities = None;
        if self.depth.is_some() {
            let crossed = Calibration::fit(&cases, columns, labels, training.seed, training.watch)?;
            calibration = Some(crossed.calibration);
            probabilities = Some(unbanned.cut_all(binding, &crossed.probabilities));
        }
        Ok(FittedRule {
            calibration,
            held_out: Outcomes::new(rows, training.truth, baselines.finish(labels), probabilities),
        })
    }
}
