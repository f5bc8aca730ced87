//! Fits a model: the rule on held-out candidates, then the sources on all examples, then the cut.

use super::cutter::{Cutter, Learned};
use super::embeddings::{Embedded, Embedding};
use super::emitted::Emitted;
use super::judging::Judging;
use super::listing::known_without_examples;
use super::outcomes::Outcomes;
use super::predictor::Predictor;
use super::record::TrainingRecord;
use super::rule_fitting::RuleFitting;
use super::run::Run;
use super::saved::Model;
use super::selection::{Scoring, Selection};
use super::settings::{Settings, candidates_for};
use super::traits::Traits;
use crate::Argument::Setting;
use crate::dense::LONGEST;
use crate::encoder::{Encoder, VectorCache};
use crate::features::{Binding, Embedder, Featuriser, GraphWords, Needs, dense_length};
use crate::items::{Examples, Items, Truth};
use crate::labels::{LabelSet, LabelState};
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::{Material, SharedWork, SourceKind, Training, fit_all};
use crate::sparse::{Matrix, Rows};
use crate::{Error, Input, Result, Watch, message};

/// Each source proposes this many labels, and twice as many more as an example has on average.
const LEAST_DEPTH: usize = 14;
/// Beside the time that an encoder takes, deeper searches cost little.
const LEAST_DEPTH_WITH_ENCODER: usize = 30;
/// Time grows with the depth, and labels further down are hardly ever emitted.
const MOST_DEPTH: usize = 150;
/// An example is crowded with more than this many labels, and this many times the usual number. It
/// is an index or a mistake, and would outweigh all others in the figures and the choice of gamma.
const CROWDED: usize = 256;
const CROWDED_FACTOR: usize = 30;

/// The examples that are not crowded.
fn ordinary_examples(truth: &Matrix) -> Vec<u32> {
    let mut sizes: Vec<usize> = truth.rows().map(<[_]>::len).filter(|&size| size > 0).collect();
    let middle = (sizes.len() - 1) / 2;
    let usual = *sizes.select_nth_unstable(middle).1;
    truth
        .all_rows()
        .filter(|&example| truth.row(example as usize).len() <= CROWDED.max(CROWDED_FACTOR * usual))
        .collect()
}

fn depth(truth: &Matrix, examples: &[u32], least: usize) -> usize {
    let labels: usize = examples.iter().map(|&example| truth.row(example as usize).len()).sum();
    (least + 2 * labels / examples.len()).min(MOST_DEPTH)
}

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
        Run { binding, rows: &rows, selection, watch }.predict(predictor, |_, labels| labels, append)?;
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

/// What to fit a model to.
pub struct Fit<'a> {
    /// All items, examples first.
    pub items: &'a Items,
    /// The known labels.
    pub examples: &'a Examples,
    /// The rows of the items that will be labelled, if they are known, to count their twins.
    pub others: &'a [u32],
    /// The labels never to emit.
    pub drop: &'a [String],
    /// How to fit.
    pub settings: &'a Settings,
    /// What reads the meaning of texts and names, if anything does.
    pub encoder: Option<&'a Encoder>,
    /// Keeps the encoder's vectors between runs.
    pub cache: &'a dyn VectorCache,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

/// A model that is just fitted. It can label items, and gets its figures once it is known which.
pub struct NewModel {
    model: Model,
    judging: Option<Judging>,
}

impl NewModel {
    /// The model, still without its figures.
    pub fn unassessed(&self) -> &Model {
        &self.model
    }

    /// The whole model. Its figures are for items like those of a `run` by its own cut, or else for
    /// new items that have no twin.
    pub fn assess(self, run: Option<&Emitted>) -> Model {
        let Self { mut model, judging } = self;
        model.record.assessment =
            judging.map(|judging| judging.assess(model.labels(), &model.own_selection(), run));
        model
    }
}

impl Fit<'_> {
    fn needs(&self, kinds: &[SourceKind], graph_words: GraphWords, embedder: Option<Embedder>) -> Needs {
        Needs {
            embedder,
            graph_words,
            inputs: self
                .items
                .inputs()
                .filter(|input| kinds.iter().any(|kind| kind.inputs().contains(input)))
                .collect(),
            vectors: kinds.iter().any(|kind| kind.reads_vectors()),
            all_queries: kinds.contains(&SourceKind::Graph)
                && self.settings.of_sources.propagation.rounds > 1,
        }
    }

    fn label_set(&self) -> LabelSet {
        let Examples { labels: keys, truth, vocabulary, .. } = self.examples;
        let mut labels = LabelSet::new(keys.clone(), truth.labels.column_counts(truth.labels.all_rows()));
        labels.set_vocabulary(vocabulary.clone());
        labels.set_state(self.drop.iter().filter_map(|key| keys.find(key)), LabelState::Dropped);
        labels
    }

    /// The length of the features, if they are dense. Labels' vectors say that they are.
    fn dense_length(&self) -> Option<usize> {
        let of_labels = self.examples.label_features.as_ref().map(Matrix::width);
        of_labels.or_else(|| dense_length(self.items, self.examples.len()))
    }

    fn check_embeddings(&self, kinds: &[SourceKind]) -> Result<()> {
        let refuse = |message| Err(Error::Settings(message));
        if self.encoder.is_some() && !self.items.has(Input::Texts) {
            return refuse(message![Setting("encoder"), " reads ", Input::Texts, "; give those too"]);
        }
        if self.encoder.is_some() && !kinds.contains(&SourceKind::Meaning) {
            return refuse(message![
                "only the source `meaning` reads ",
                Setting("encoder"),
                "; name it in ",
                Setting("sources")
            ]);
        }
        if self.dense_length().unwrap_or(0) + self.encoder.map_or(0, Encoder::length) > LONGEST {
            return refuse(format!("the vectors are longer than the limit of {LONGEST} numbers").into());
        }
        Ok(())
    }

    /// Fits the model.
    pub fn run(&self) -> Result<NewModel> {
        let Self { items, examples, settings, watch, .. } = *self;
        settings.check()?;
        let graph_words = GraphWords::detect(items, examples.len());
        let dense_length = self.dense_length();
        let has_embeddings = self.encoder.is_some() || dense_length.is_some();
        let kinds = settings.sources_for(
            &Material { items, vocabulary: &examples.vocabulary, graph_words, has_embeddings },
            self.encoder.is_some(),
        )?;
        self.check_embeddings(&kinds)?;
        let truth = &examples.truth.labels;
        if truth.entries().is_empty() {
            return Err(Error::Data("no example has a label, so there is nothing to learn".into()));
        }
        let labels = self.label_set();
        let embedding = Embedding {
            items,
            examples,
            labels: &labels,
            encoder: self.encoder,
            dense_length,
            cache: self.cache,
            watch,
        };
        let reads_embeddings =
            kinds.contains(&SourceKind::Meaning) || kinds.contains(&SourceKind::Neighbours);
        let Embedded { embedder, encoded, embeddings } =
            if has_embeddings && reads_embeddings { embedding.run()? } else { Embedded::default() };
        let featuriser =
            Featuriser::fit(items, examples.len(), self.needs(&kinds, graph_words, embedder), watch)?;
        let binding = &Binding::new(&featuriser, &examples.labels, items).with_encoded(encoded);
        let calibrates = settings.rule == RuleKind::Calibrate;
        let all_examples: Vec<u32> = truth.all_rows().collect();
        let training = Training {
            items,
            truth,
            labels: &labels,
            known_without_examples: &known_without_examples(&labels),
            shared: &SharedWork::default(),
            featuriser: &featuriser,
            vectors: &binding.vectors(examples.len(), watch)?,
            embeddings: &embeddings,
            examples: &all_examples,
            asked: None,
            settings: &settings.of_sources,
            describes: calibrates,
            copy: 0,
            seed: settings.seed,
            watch,
        };

        let ordinary = ordinary_examples(truth);
        let depth = depth(
            truth,
            &ordinary,
            if self.encoder.is_some() { LEAST_DEPTH_WITH_ENCODER } else { LEAST_DEPTH },
        );
        let candidates = candidates_for(settings.candidates, settings.cut, labels.count(LabelState::Dropped));
        let fitting = RuleFitting {
            training,
            binding,
            truth: &examples.truth,
            kinds: &kinds,
            ordinary: &ordinary,
            others: self.others,
            candidates,
            depth: calibrates.then_some(depth),
        };
        let mut rule = (settings.rule != RuleKind::None).then(|| fitting.run()).transpose()?;
        let predictor = Predictor {
            sources: fit_all(&kinds, &training)?,
            labels,
            examples: examples.len(),
            featuriser: featuriser.clone(),
            depth,
            calibration: rule.as_mut().and_then(|rule| rule.calibration.take()),
        };

        let record = TrainingRecord {
            settings: settings.clone(),
            traits: Traits::of(items, &all_examples),
            crowded: examples.len() - ordinary.len(),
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
