//! Checks what there is to learn from, and does the work that all folds share.

use super::embeddings::{Embedded, Embedding};
use super::listing::known_without_examples;
use super::repeats::refuse_repeated_labels;
use super::settings::Settings;
use crate::Argument::Setting;
use crate::dense::LONGEST;
use crate::encoder::{Encoder, VectorCache};
use crate::features::{Binding, Embedder, Featuriser, GraphWords, Needs, dense_length};
use crate::items::{Examples, Items};
use crate::labels::{LabelSet, LabelState};
use crate::rules::RuleKind;
use crate::sources::{Material, SharedWork, SourceKind, Training};
use crate::sparse::Matrix;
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

/// Those of the first `whole` examples that are not crowded.
fn ordinary_examples(truth: &Matrix, whole: usize) -> Vec<u32> {
    let mut sizes: Vec<usize> = truth.rows().map(<[_]>::len).filter(|&size| size > 0).collect();
    let middle = (sizes.len() - 1) / 2;
    let usual = *sizes.select_nth_unstable(middle).1;
    (0..whole as u32)
        .filter(|&example| truth.row(example as usize).len() <= CROWDED.max(CROWDED_FACTOR * usual))
        .collect()
}

fn depth(truth: &Matrix, examples: &[u32], least: usize) -> usize {
    let labels: usize = examples.iter().map(|&example| truth.row(example as usize).len()).sum();
    (least + 2 * labels / examples.len().max(1)).min(MOST_DEPTH)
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

/// All that sources are fitted with.
pub(super) struct Prepared<'a> {
    /// All examples.
    pub training: Training<'a>,
    pub binding: &'a Binding<'a>,
    pub kinds: &'a [SourceKind],
    /// The examples that may be held out: those that are neither crowded nor only partly labelled.
    pub ordinary: &'a [u32],
    /// How many labels each source proposes to a rule that calibrates.
    pub depth: usize,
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

    /// Lends `work` what it is to fit sources with. Unless it `needs_sources`, there are none.
    pub(super) fn prepare<T>(
        &self,
        needs_sources: bool,
        work: impl FnOnce(Prepared) -> Result<T>,
    ) -> Result<T> {
        let Self { items, examples, settings, watch, .. } = *self;
        settings.check()?;
        let graph_words = GraphWords::detect(items, examples.len());
        let dense_length = self.dense_length();
        let has_embeddings = self.encoder.is_some() || dense_length.is_some();
        let material = Material { items, vocabulary: &examples.vocabulary, graph_words, has_embeddings };
        let kinds =
            if needs_sources { settings.sources_for(&material, self.encoder.is_some())? } else { Vec::new() };
        self.check_embeddings(&kinds)?;
        let truth = &examples.truth.labels;
        if truth.entries().is_empty() {
            return Err(Error::Data("no example has a label, so there is nothing to learn".into()));
        }
        let labels = self.label_set();
        let gives_figures = settings.rule != RuleKind::None;
        if gives_figures && kinds.iter().any(|kind| kind.inputs().contains(&Input::Graph)) {
            refuse_repeated_labels(items, examples, &labels)?;
        }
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

        let ordinary = &ordinary_examples(truth, examples.len() - examples.feedback.partly_labelled);
        let least_depth = if self.encoder.is_some() { LEAST_DEPTH_WITH_ENCODER } else { LEAST_DEPTH };
        work(Prepared {
            training,
            binding,
            kinds: &kinds,
            ordinary,
            depth: depth(truth, ordinary, least_depth),
        })
    }
}
