//! Fits a model: the rule on held-out candidates, then the sources on all examples, then the cut.

use super::cutter::{Cutter, Learned};
use super::judging::{Judging, Outcomes};
use super::labeller::Run;
use super::predictor::Predictor;
use super::record::TrainingRecord;
use super::rule_fitting::RuleFitting;
use super::saved::Model;
use super::selection::{Scoring, Selection};
use super::settings::{Settings, candidates_for};
use super::traits::Traits;
use crate::features::{Binding, Featuriser};
use crate::items::{Examples, Items};
use crate::labels::{LabelSet, LabelState};
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::{Training, fit_all};
use crate::sparse::{Matrix, Rows};
use crate::{Error, Result, Watch};

/// Each source proposes this many labels, and twice as many more as an example has on average.
const LEAST_DEPTH: usize = 14;
/// Time grows with the depth, and labels further down are hardly ever emitted.
const MOST_DEPTH: usize = 150;

fn depth(examples: &Examples) -> usize {
    (LEAST_DEPTH + 2 * examples.truth.entries().len() / examples.len()).min(MOST_DEPTH)
}

fn label_set(examples: &Examples, drop: &[String]) -> LabelSet {
    let mut labels =
        LabelSet::new(examples.labels.clone(), examples.truth.column_counts(examples.truth.all_rows()));
    labels.names = examples.names.clone();
    labels.broader = examples.broader.clone();
    labels.set_state(drop.iter().filter_map(|key| examples.labels.find(key)), LabelState::Dropped);
    labels
}

/// The finished predictor's own candidates for the validation items, which follow the examples in `truth`.
fn validate(
    predictor: &Predictor,
    binding: &Binding,
    truth: &Matrix,
    candidates: usize,
    watch: &dyn Watch,
) -> Result<Outcomes> {
    let rows: Vec<u32> = (predictor.examples as u32..truth.height() as u32).collect();
    let score = |scoring: Scoring| -> Result<Matrix> {
        let selection = &Selection::everything(scoring, &predictor.labels);
        let mut all = Rows::default();
        let append = |labels: Rows| -> Result<()> {
            all.append(&labels);
            Ok(())
        };
        predictor.predict(Run { binding, rows: &rows, selection, watch }, |_, labels| labels, append)?;
        Ok(all.finish(truth.width()))
    };
    let baseline = score(Scoring::FirstSource { limit: candidates })?;
    let calibrates = predictor.calibration.is_some();
    let probabilities =
        calibrates.then(|| score(Scoring::Probabilities { depth: predictor.depth })).transpose()?;
    Ok(Outcomes::new(rows, truth, baseline, probabilities))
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

impl Model {
    /// Fits a model on the first of `items`, whose labels `examples` gives. It will never emit the
    /// labels named in `drop`.
    pub fn fit(
        items: &Items,
        examples: &Examples,
        drop: &[String],
        settings: &Settings,
        watch: &dyn Watch,
    ) -> Result<Model> {
        settings.check()?;
        let kinds = settings.sources_for(items)?;
        if examples.truth.entries().is_empty() {
            return Err(Error::Data("no example has a label, so there is nothing to learn".into()));
        }
        let labels = label_set(examples, drop);
        let inputs =
            items.inputs().filter(|input| kinds.iter().any(|kind| kind.inputs().contains(input))).collect();
        let makes_vectors = kinds.iter().any(|kind| kind.reads_vectors());
        let featuriser = Featuriser::fit(items, examples.len(), inputs, makes_vectors, watch)?;
        let binding = &Binding::new(&featuriser, &examples.labels, items);
        let calibrates = settings.rule == RuleKind::Calibrate;
        let training = Training {
            items,
            truth: &examples.truth,
            labels: &labels,
            featuriser: &featuriser,
            vectors: &binding.vectors(examples.len(), watch)?,
            examples: &examples.truth.all_rows().collect::<Vec<_>>(),
            asked: None,
            settings: &settings.of_sources,
            describes: calibrates,
            copy: 0,
            seed: settings.seed,
            watch,
        };

        let depth = depth(examples);
        let candidates = candidates_for(settings.candidates, settings.cut, labels.count(LabelState::Dropped));
        let fitting =
            RuleFitting { training, binding, kinds: &kinds, candidates, depth: calibrates.then_some(depth) };
        let mut rule = (settings.rule != RuleKind::None).then(|| fitting.run()).transpose()?;
        let predictor = Predictor {
            sources: fit_all(&kinds, &training)?,
            labels,
            examples: examples.len(),
            featuriser: featuriser.clone(),
            depth,
            calibration: rule.as_mut().and_then(|rule| rule.calibration.take()),
        };

        let mut record = TrainingRecord {
            settings: settings.clone(),
            traits: Traits::of(items, 0..examples.len()),
            assessment: None,
        };
        let Some(rule) = rule else {
            return Ok(Model { cutter: plain_cutter(settings, &predictor.labels), predictor, record });
        };
        let validation =
            examples.validation.as_ref().map(|truth| validate(&predictor, binding, truth, candidates, watch));
        let validation = validation.transpose()?;
        let judging = Judging {
            predictor: &predictor,
            binding,
            settings,
            candidates,
            held_out: rule.held_out,
            validation,
        };
        let (cutter, assessment) = judging.run()?;
        record.assessment = Some(assessment);
        Ok(Model { predictor, cutter, record })
    }
}
