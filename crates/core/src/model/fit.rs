//! Fits a model: the rule on held-out candidates, then the sources on all examples, then the cut.

use super::cutter::{Cutter, Learned};
use super::emitted::Emitted;
use super::judging::Judging;
use super::outcomes::Outcomes;
use super::predictor::Predictor;
use super::preparation::{Fit, Prepared};
use super::record::TrainingRecord;
use super::results::Results;
use super::rule_fitting::RuleFitting;
use super::run::Run;
use super::saved::Model;
use super::selection::{Scoring, Selection};
use super::settings::{Settings, candidates_for};
use super::titles::Titles;
use super::traits::Traits;
use crate::features::Binding;
use crate::items::Truth;
use crate::labels::{LabelSet, LabelState};
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::{SourceKind, fit_all};
use crate::sparse::{Matrix, Rows};
use crate::{Result, Watch};

/// The finished predictor's own candidates for the validation items, which follow the examples in `truth`.
fn validate(
    predictor: &Predictor,
    binding: &Binding,
    truth: &Truth,
    candidates: usize,
    watch: &dyn Watch,
) -> Result<Outcomes> {
    let rows: Vec<u32> = (predictor.examples as u32..truth.labels.height() as u32).collect();
    let score = |scoring: Scoring| -> Result<Matrix> {
        let selection = &Selection::everything(scoring, &predictor.labels);
        let mut all = Rows::default();
        let append = |labels: Rows| -> Result<()> {
            all.append(&labels);
            Ok(())
        };
        Run { binding, rows: &rows, selection, watch }.predict(
            predictor,
            |_, labelled| labelled.labels,
            append,
        )?;
        Ok(all.finish(predictor.labels.len()))
    };
    let baseline = score(Scoring::Unruled { limit: candidates })?;
    let probabilities =
        predictor.calibration.as_ref().map(|_| score(Scoring::Probabilities { at_least: 0 })).transpose()?;
    Ok(Outcomes::new(rows, truth.clone(), baseline, probabilities))
}

/// The cut of the rule `none`, which learns nothing.
fn plain_cutter(settings: &Settings, labels: &LabelSet) -> Cutter {
    let top = match candidates_for(settings.candidates, None, 0) {
        0 => labels.len(),
        limit => limit,
    };
    Cutter {
        cut: settings.cut.unwrap_or(Cut::Top(top)),
        candidates: settings.candidates,
        learned: Learned::None,
    }
}

/// A model that is just fitted. It can label items, and gets its figures once it is known which.
pub struct NewModel {
    model: Model,
    judging: Option<Judging>,
}

/// A model with its figures.
pub struct Assessed {
    /// The whole model.
    pub model: Model,
    /// What lies behind its figures, unless no example was held out.
    pub results: Option<Results>,
}

impl NewModel {
    /// The model, still without its figures.
    pub fn unassessed(&self) -> &Model {
        &self.model
    }

    /// The whole model. Its figures are for items like those of a `run` by its own cut, or else for
    /// new items that have no twin.
    pub fn assess(self, run: Option<&Emitted>) -> Assessed {
        let Self { mut model, judging } = self;
        let (assessment, results) = judging.map(|judging| judging.assess(&model, run)).unzip();
        model.record.assessment = assessment;
        Assessed { model, results }
    }
}

impl Fit<'_> {
    /// Fits the model.
    pub fn run(&self) -> Result<NewModel> {
        self.prepare(true, |prepared| self.fit(prepared))
    }

    fn fit(&self, Prepared { training, binding, kinds, ordinary, depth }: Prepared) -> Result<NewModel> {
        let Self { items, examples, settings, watch, .. } = *self;
        let labels = training.labels.clone();
        let candidates = candidates_for(settings.candidates, settings.cut, labels.count(LabelState::Dropped));
        let fitting = RuleFitting {
            training,
            binding,
            truth: &examples.truth,
            kinds,
            chooses_sources: training.describes && settings.sources.is_empty(),
            ordinary,
            others: self.others,
            candidates,
            depth: training.describes.then_some(depth),
        };
        let mut rule = (settings.rule != RuleKind::None).then(|| fitting.run()).transpose()?;
        let kept = rule.as_ref().map_or(kinds, |rule| &rule.kinds);
        let names_examples =
            kept.iter().any(|kind| matches!(kind, SourceKind::Neighbours | SourceKind::Meaning));
        let skipped = kinds.iter().copied().filter(|kind| !kept.contains(kind)).collect();
        let mut featuriser = training.featuriser.clone();
        if !kept.iter().any(|kind| kind.reads_vectors()) {
            // Words are counted among the evidence even then.
            featuriser.vectoriser.take_if(|vectoriser| vectoriser.terms() == 0);
        }
        let predictor = Predictor {
            sources: fit_all(kept, &training)?,
            labels,
            examples: examples.len(),
            featuriser,
            rejected: examples.feedback.rejected.clone(),
            titles: if names_examples { Titles::new(items, training.examples) } else { Titles::default() },
            depth,
            calibration: rule.as_mut().and_then(|rule| rule.calibration.take()),
        };

        let record = TrainingRecord {
            settings: settings.clone(),
            traits: Traits::of(items, training.examples),
            crowded: examples.len() - examples.feedback.partly_labelled - ordinary.len(),
            decisions: examples.feedback.decisions,
            skipped,
            assessment: None,
        };
        let roles = examples.roles.clone();
        let Some(rule) = rule else {
            let cutter = plain_cutter(settings, &predictor.labels);
            return Ok(NewModel { model: Model { predictor, cutter, record, roles }, judging: None });
        };
        let validation =
            examples.validation.as_ref().map(|truth| validate(&predictor, binding, truth, candidates, watch));
        let judging = Judging::new(rule, validation.transpose()?, settings);
        let model = Model { cutter: judging.cutter(settings, candidates), predictor, record, roles };
        // A precision that cannot be promised is refused here.
        model.select(None, &[])?;
        Ok(NewModel { model, judging: Some(judging) })
    }
}
