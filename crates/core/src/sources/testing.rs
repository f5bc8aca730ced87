//! A random collection for the sources' tests.

use super::settings::SourceSettings;
use super::shared::SharedWork;
use super::source::{Embeddings, Training};
use crate::features::{Binding, Featuriser, Item, Needs, Question};
use crate::items::Items;
use crate::labels::LabelSet;
use crate::sparse::{Entry, Matrix, Rows, to_set};
use crate::store::LabelKeys;
use crate::{Input, Unwatched};
use rand::prelude::*;

const FEATURES: u32 = 400;
const OTHER_ITEMS: usize = 30;

pub struct Collection {
    items: Items,
    truth: Matrix,
    labels: LabelSet,
    featuriser: Featuriser,
    pub vectors: Matrix,
    examples: Vec<u32>,
    settings: SourceSettings,
    shared: SharedWork,
    embeddings: Embeddings,
}

pub fn dot(a: &[Entry], b: &[Entry]) -> f32 {
    a.iter().flat_map(|a| b.iter().filter(|b| b.id == a.id).map(|b| a.value * b.value)).sum()
}

impl Collection {
    /// Items with two labels each, and with features that go with those.
    pub fn random(examples: usize, labels: u32) -> Self {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut features = Rows::default();
        let mut truth = Rows::default();
        for item in 0..examples + OTHER_ITEMS {
            let mut own =
                vec![Entry::new(random.random_range(0..labels), 1.0), Entry::new(item as u32 % labels, 1.0)];
            to_set(&mut own);
            let ids = own
                .iter()
                .flat_map(|label| (1..6).map(|factor| label.id * (7 * factor + 1) % (FEATURES - factor)));
            let mut row: Vec<Entry> = ids.map(|id| Entry::new(id, random.random_range(0.1..1.0))).collect();
            to_set(&mut row);
            features.push(&row);
            if item < examples {
                truth.push(&own);
            }
        }
        let items = Items {
            names: (0..examples + OTHER_ITEMS).map(|item| item.to_string()).collect(),
            features: Some(features.finish(FEATURES as usize)),
            ..Items::default()
        };
        let truth = truth.finish(labels as usize);
        let keys = LabelKeys::sorted(&(0..labels).map(|label| label.to_string()).collect()).0;
        let featuriser = Featuriser::fit(
            &items,
            examples,
            Needs {
                inputs: vec![Input::Features],
                vectors: true,
                all_queries: false,
                graph_words: Default::default(),
                embedder: None,
            },
            &Unwatched,
        )
        .unwrap();
        Self {
            vectors: Binding::new(&featuriser, &keys, &items).vectors(examples, &Unwatched).unwrap(),
            labels: LabelSet::new(keys, truth.column_counts(truth.all_rows())),
            examples: truth.all_rows().collect(),
            settings: SourceSettings::default(),
            shared: SharedWork::default(),
            embeddings: Embeddings::default(),
            items,
            truth,
            featuriser,
        }
    }

    pub fn training(&self) -> Training<'_> {
        Training {
            items: &self.items,
            truth: &self.truth,
            labels: &self.labels,
            known_without_examples: &[],
            shared: &self.shared,
            featuriser: &self.featuriser,
            vectors: &self.vectors,
            examples: &self.examples,
            embeddings: &self.embeddings,
            asked: None,
            settings: &self.settings,
            describes: true,
            copy: 0,
            seed: 0,
            watch: &Unwatched,
        }
    }

    /// The items that are no examples.
    pub fn other_items(&self) -> Vec<Item> {
        let binding = Binding::new(&self.featuriser, &self.labels.keys, &self.items);
        let featurised = |row: usize| {
            let mut item = Item::default();
            binding.featurise(Question::about(row as u32), &mut item);
            item
        };
        (self.examples.len()..self.items.len()).map(featurised).collect()
    }
}
