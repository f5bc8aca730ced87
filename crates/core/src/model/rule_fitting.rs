//! Fits the rule on held-out examples.

use super::folds::{self, Fold, Quota};
use super::held_out::{Asker, FittedFold};
use super::outcomes::Outcomes;
use super::ranker::strongest;
use super::record::TwinRecord;
use super::selection::{Scoring, Selection};
use super::source_choice::{self, MANY_EXAMPLES, TRIED};
use crate::Result;
use crate::evidence::{Column, ColumnReader, Evidence, TableColumn};
use crate::features::{Binding, Question};
use crate::items::Truth;
use crate::rules::calibrate::{Calibration, Case, Cases, Crossed, Variant};
use crate::sources::{Inquiry, SourceKind, Training};
use crate::sparse::{Entry, Rows};
use crate::twins::Twins;

/// Calibration gains little from more held-out examples.
const CALIBRATION_QUOTA: Quota = Quota { enough: 15_000, largest_fold: 40_000, ..Quota::ALL };
/// Held-out examples below which calibration is poor.
const FEW: usize = 1000;
/// One held-out example in this many is asked about again with some of its inputs hidden.
const HIDDEN_EVERY: usize = 4;
/// If that makes fewer variants than this, more are asked about, or they would teach the rule too little.
const FEW_VARIANTS: usize = 2000;

/// As many of the items to label give their share of twins to within two points.
const OTHERS_SAMPLED: usize = 2500;

const TRIAL_GAMMAS: [f32; 9] = [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5];

/// What to fit a rule for.
pub(super) struct RuleFitting<'a> {
    /// All examples.
    pub training: Training<'a>,
    pub binding: &'a Binding<'a>,
    pub truth: &'a Truth,
    pub kinds: &'a [SourceKind],
    /// Whether those of them that add nothing may be left out.
    pub chooses_sources: bool,
    /// The examples that may be held out.
    pub ordinary: &'a [u32],
    /// The items to label, if they are known.
    pub others: &'a [u32],
    /// How many candidates the baselines have.
    pub candidates: usize,
    /// How many labels each source proposes, if the rule calibrates.
    pub depth: Option<usize>,
}

/// What was found about twins.
pub(super) struct TwinFindings {
    pub record: TwinRecord,
    /// For each held-out example, whether the sources learned from a twin of it.
    pub had_twin: Vec<bool>,
}

/// A rule, and how it fared.
pub(super) struct FittedRule {
    /// The sources that it was fitted for.
    pub kinds: Vec<SourceKind>,
    pub calibration: Option<Calibration>,
    pub held_out: Outcomes,
    /// The same examples, followed by those that were asked about again with inputs hidden, if any were.
    pub with_variants: Option<Outcomes>,
    pub twins: TwinFindings,
}

struct RuleAsker<'a> {
    fitting: &'a RuleFitting<'a>,
    kinds: &'a [SourceKind],
    columns: Option<ColumnReader>,
}

struct Answer {
    question: Question,
    /// The candidates with no rule.
    baseline: Vec<Entry>,
    case: Option<Case>,
}

/// The examples of some answers, with their candidates under no rule.
#[derive(Default)]
struct Proposals {
    rows: Vec<u32>,
    baselines: Rows,
}

impl Proposals {
    fn push(&mut self, answer: &Answer) {
        self.rows.push(answer.question.row);
        self.baselines.push(&answer.baseline);
    }
}

/// What the sources said of some held-out examples.
#[derive(Default)]
struct Answers {
    own: Proposals,
    variants: Proposals,
    cases: Cases,
}

impl Answers {
    fn push(&mut self, answer: Answer) {
        if answer.question.hidden.is_empty() {
            self.own.push(&answer);
            self.cases.own.extend(answer.case);
        } else {
            self.variants.push(&answer);
            self.cases.variants.extend(answer.case.map(|case| Variant { of: self.own.rows.len() - 1, case }));
        }
    }
}

impl Asker for RuleAsker<'_> {
    type Answer = Answer;

    fn consults(&self, kind: SourceKind) -> bool {
        self.kinds.contains(&kind)
    }

    fn questions(&self, row: u32, position: usize) -> impl Iterator<Item = Question> {
        let every = (self.fitting.ordinary.len() / FEW_VARIANTS).clamp(1, HIDDEN_EVERY);
        let has_variant = self.columns.is_some() && position.is_multiple_of(every);
        let inputs = has_variant.then(|| self.fitting.binding.inputs_of(row));
        let hidden = inputs.and_then(|inputs| inputs.part(position / every));
        std::iter::once(Question::about(row)).chain(hidden.map(|hidden| Question { row, hidden }))
    }

    fn answer(&self, mut inquiry: Inquiry) -> Answer {
        let RuleFitting { training, candidates, depth, .. } = *self.fitting;
        let question = inquiry.question;
        let (Some(columns), Some(depth)) = (&self.columns, depth) else {
            return Answer { question, baseline: inquiry.first_ranking(candidates).to_vec(), case: None };
        };
        let counts = inquiry.label_counts();
        // A label that only outside scores bring has no examples either, but their record of it counts.
        let has_record = |label: u32| {
            counts.by_label[label as usize] > 0 || !training.known_without_examples[label as usize]
        };
        let pooled = inquiry.pool(depth, &[]);
        let mut evidence = Evidence::default();
        columns.read(pooled.pool, pooled.table, &mut evidence);
        let mut baseline = Vec::new();
        strongest(pooled.pool.candidates(), candidates, &mut baseline);
        Answer {
            question,
            baseline,
            case: Some(Case::new(evidence, training.truth.row(question.row as usize), has_record)),
        }
    }
}

impl RuleFitting<'_> {
    /// The examples that may be held out. Outside scores can be judged only where there are some, but a
    /// handful of those must not be all that the other sources are judged on.
    fn eligible(&self) -> Vec<u32> {
        let items = self.training.items;
        let has_scores = |&example: &u32| {
            items.scores.iter().any(|scores| !scores.ranked.row(example as usize).is_empty())
        };
        let scored: Vec<u32> = self.ordinary.iter().copied().filter(has_scores).collect();
        let reads_scores = self.kinds.contains(&SourceKind::Scores);
        let reads_more = self.kinds.iter().any(|&kind| kind != SourceKind::Scores && !kind.follows());
        if reads_scores && (!reads_more || scored.len() >= FEW) { scored } else { self.ordinary.to_vec() }
    }

    fn folds(&self) -> Result<(Vec<Fold>, TwinFindings)> {
        let Training { truth, vectors, seed, watch, .. } = self.training;
        let step = self.others.len().div_ceil(OTHERS_SAMPLED).max(1);
        let mut sample: Vec<u32> = self.others.iter().copied().step_by(step).collect();
        sample.retain(|&row| self.training.items.knows(row as usize));
        let twins = Twins::find(self.binding, vectors, truth, &sample, watch)?;
        let quota = if self.depth.is_some() { CALIBRATION_QUOTA } else { Quota::ALL };
        let folds = folds::deal(&twins, &self.eligible(), quota, seed)?;
        let others_with_twins = twins.of_others.iter().filter(|likeness| likeness.is_twin()).count();
        let record = TwinRecord {
            examples: truth.all_rows().filter(|&example| twins.has_twin(example, |_| true)).count(),
            share_of_others: (!sample.is_empty()).then(|| others_with_twins as f64 / sample.len() as f64),
        };
        let findings = TwinFindings {
            record,
            had_twin: folds.iter().flat_map(|fold| &fold.has_twin).copied().collect(),
        };
        Ok((folds, findings))
    }

    fn unbanned(&self) -> Selection {
        Selection::everything(Scoring::Unruled { limit: self.candidates }, self.training.labels)
    }

    fn columns(&self, kinds: &[SourceKind]) -> Vec<Column> {
        self.training.layout(kinds).columns.iter().filter_map(TableColumn::for_new_rule).collect()
    }

    /// Adds what a fold's sources of some `kinds` say of some of its held-out `rows`.
    fn ask(
        &self,
        fold: &FittedFold,
        kinds: &[SourceKind],
        rows: &[u32],
        answers: &mut Answers,
    ) -> Result<()> {
        let columns = self
            .depth
            .and_then(|_| ColumnReader::new(&self.columns(kinds), &self.training.layout(kinds).columns));
        let unbanned = self.unbanned();
        fold.ask(&RuleAsker { fitting: self, kinds, columns }, rows, |mut answer| {
            unbanned.cut(&mut answer.baseline);
            answers.push(answer);
        })
    }

    fn calibrate(&self, kinds: &[SourceKind], cases: &Cases, is_gated: bool) -> Result<Crossed> {
        let Training { labels, seed, watch, .. } = self.training;
        let cheap =
            self.training.layout(kinds).first_columns().iter().filter_map(TableColumn::for_new_rule).count();
        Calibration::fit(cases, self.columns(kinds), is_gated.then_some(cheap), labels.len(), seed, watch)
    }

    /// The loss that a rule over some sources saves on some held-out `rows`, summed over the usual gammas.
    fn trial(&self, fold: &FittedFold, kinds: &[SourceKind], rows: &[u32]) -> Result<f64> {
        let mut answers = Answers::default();
        self.ask(fold, kinds, rows, &mut answers)?;
        let probabilities = self.calibrate(kinds, &answers.cases, false)?.probabilities;
        let mut saved = 0.0;
        for (&row, labels) in answers.own.rows.iter().chain(&answers.variants.rows).zip(probabilities.rows())
        {
            for label in labels {
                let truth = f32::from(self.truth.labels.contains(row as usize, label.id));
                let passed = TRIAL_GAMMAS.into_iter().filter(|&gamma| label.value >= gamma);
                saved += f64::from(passed.map(|gamma| (truth - gamma) / (1.0 - gamma)).sum::<f32>());
            }
        }
        Ok(saved)
    }

    fn choose_sources(&self, fold: &FittedFold, held_out: &[u32]) -> Result<Vec<SourceKind>> {
        if !self.chooses_sources || self.ordinary.len() < MANY_EXAMPLES || held_out.len() < TRIED {
            return Ok(self.kinds.to_vec());
        }
        let has = |input| self.training.items.has(input);
        source_choice::choose(self.kinds, has, |kinds| self.trial(fold, kinds, &held_out[..TRIED]))
    }

    pub fn run(&self) -> Result<FittedRule> {
        let (folds, twins) = self.folds()?;
        let mut kinds = self.kinds.to_vec();
        let mut answers = Answers::default();
        for (number, fold) in folds.iter().enumerate() {
            let fitted = FittedFold::new(self.training, self.binding, &kinds, fold)?;
            if number == 0 {
                kinds = self.choose_sources(&fitted, &fold.held_out)?;
            }
            self.ask(&fitted, &kinds, &fold.held_out, &mut answers)?;
        }

        let Answers { mut own, variants, cases } = answers;
        let crossed = self.depth.map(|_| self.calibrate(&kinds, &cases, true)).transpose()?;
        drop(cases);
        let probabilities = crossed.as_ref().map(|crossed| self.unbanned().cut_all(&crossed.probabilities));
        let calibration = crossed.map(|crossed| crossed.calibration);

        let examples: Vec<u32> = (0..own.rows.len() as u32).collect();
        own.rows.extend(&variants.rows);
        own.baselines.append(&variants.baselines);
        let baselines = own.baselines.finish(self.training.labels.len());
        let all = Outcomes::new(own.rows, self.truth.clone(), baselines, probabilities);
        let (held_out, with_variants) =
            if variants.rows.is_empty() { (all, None) } else { (all.select(&examples), Some(all)) };
        Ok(FittedRule { kinds, calibration, held_out, with_variants, twins })
    }
}
