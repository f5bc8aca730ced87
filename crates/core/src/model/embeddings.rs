//! Gives the examples and the labels their embeddings, once for all folds.

use crate::dense::Vectors;
use crate::dense::floats::to_unit;
use crate::encoder::{Encoder, VectorCache};
use crate::features::{Centring, Embedder, Parts, label_wording};
use crate::items::{Examples, Items};
use crate::labels::{LabelSet, NameKind};
use crate::sources::Embeddings;
use crate::sparse::Entry;
use crate::{Input, Result, Watch};

/// The names of a label that are encoded, the preferred ones first. More add time, and blur its meaning.
const NAMES_ENCODED: usize = 4;

/// What there is to make embeddings from.
pub(super) struct Embedding<'a> {
    pub items: &'a Items,
    pub examples: &'a Examples,
    pub labels: &'a LabelSet,
    pub encoder: Option<&'a Encoder>,
    /// The length of the features, if they are dense.
    pub dense_length: Option<usize>,
    pub cache: &'a dyn VectorCache,
    pub watch: &'a dyn Watch,
}

/// What comes of it.
#[derive(Default)]
pub(super) struct Embedded {
    pub embedder: Option<Embedder>,
    /// The encoder's vector of each example and each validation item.
    pub encoded: Vectors,
    pub embeddings: Embeddings,
}

impl Embedding<'_> {
    /// The distinct names of a label that hold words. One that can never be proposed has none.
    fn names(&self, label: u32) -> Vec<String> {
        let mut names = Vec::new();
        if self.labels.examples_of(label) == 0 && !self.labels.vocabulary.lists(label) {
            return names;
        }
        let shown = self.labels.spellings(label).filter(|name| name.kind != NameKind::Hidden);
        for name in shown.filter_map(|name| label_wording(name.text)) {
            if !names.contains(&name) {
                names.push(name);
            }
            if names.len() == NAMES_ENCODED {
                break;
            }
        }
        names
    }

    /// For each label, the mean of its names' vectors.
    fn encode_labels(&self, encoder: &Encoder) -> Result<Vectors> {
        let mut names = Vec::new();
        let mut starts = vec![0];
        for label in 0..self.labels.len() as u32 {
            names.extend(self.names(label));
            starts.push(names.len());
        }
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let vectors = encoder.encode_all(&names, "names of labels", self.cache, self.watch)?;
        Vectors::compute(encoder.length(), self.labels.len(), self.watch, |label, mean| {
            for name in starts[label]..starts[label + 1] {
                vectors.get(name).add_to(mean, 1.0);
            }
            to_unit(mean);
        })
    }

    fn label_features(&self, label: usize) -> &[Entry] {
        self.examples.label_features.as_ref().map_or(&[], |features| features.row(label))
    }

    pub fn run(&self) -> Result<Embedded> {
        let Self { items, examples, watch, .. } = *self;
        let mut encoded = Vectors::default();
        let mut encoded_labels = Vectors::default();
        if let Some(encoder) = self.encoder {
            let judged = examples.validation.as_ref().map_or(examples.len(), |truth| truth.labels.height());
            let texts: Vec<&str> = (0..judged).map(|row| items.text(row)).collect();
            encoded = encoder.encode_all(&texts, "texts", self.cache, watch)?;
            encoded_labels = self.encode_labels(encoder)?;
        }

        let features = self.dense_length.unwrap_or(0);
        let of_example = |row: usize| Parts { encoded: encoded.known(row), features: items.features(row) };
        let of_label = |label: usize| Parts {
            encoded: encoded_labels.known(label),
            features: self.label_features(label),
        };
        let centring = Centring::fit(encoded.length(), features, examples.len(), of_example);
        let label_centring = Centring::fit(encoded.length(), features, self.labels.len(), of_label);
        let embeddings = Embeddings {
            examples: centring.embed_all(examples.len(), of_example, watch)?,
            labels: label_centring.embed_all(self.labels.len(), of_label, watch)?,
        };
        let is_all = !items.has(Input::Texts) && !items.has(Input::Graph);
        let embedder = Embedder { encoder: self.encoder.cloned(), centring, is_all };
        Ok(Embedded { embedder: Some(embedder), encoded, embeddings })
    }
}
