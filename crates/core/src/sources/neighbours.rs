//! The labels of the most similar examples: the best evidence for labels that have only one.
//!
//! Similarity is the cosine of the items' vectors, found through an inverted index. An example is
//! indexed by its heaviest features only, and a search reads the shortest lists first until a budget
//! is spent, so that common features cannot make it quadratic.
//!
//! Memory: 8 bytes for each indexed feature of each example, and the examples' names and labels.

use super::{Measure, Reason, Scorer, Slate, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::sparse::{Accumulator, Entry, Matrix, keep_largest, rank};
use crate::store::Strings;
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

const NEIGHBOURS: usize = 40;
/// Features of an example that are indexed.
const INDEXED: usize = 96;
/// Index entries that one search may read.
const BUDGET: usize = 8000;
/// Examples of a label that a candidate is compared with directly.
const SAMPLE: usize = 16;

/// The examples, searchable by similarity.
#[derive(Serialize, Deserialize)]
pub struct Neighbours {
    /// For each feature, the examples that have it.
    index: Matrix,
    /// The features below this are terms of the text.
    terms: usize,
    /// The labels of each example.
    truth: Matrix,
    /// Some examples of each label.
    samples: Matrix,
    names: Strings,
}

impl Source for Neighbours {
    const INPUTS: &[Input] = &[Input::Texts, Input::Graph, Input::Features];
    const READS_VECTORS: bool = true;
    const MEASURES: &[Measure] = &[
        Measure::log("vote", 1e-4),
        Measure::log("flat vote", 0.01),
        Measure::log("vote by text", 0.003),
        Measure::log("nearest with it", 0.02),
        Measure::log("mean of its examples", 0.003),
        Measure::log("nearest of all", 0.02),
        Measure::log("all votes", 1e-3),
        Measure::log("neighbours' labels", 1.0),
        Measure::log("lightly labelled vote", 0.001),
    ];

    fn copies(items: &Items) -> usize {
        usize::from(items.has_own_input())
    }

    fn fit(training: &Training) -> Result<Self> {
        let (examples, vectors) = (training.examples, training.vectors);
        training.watch.begin("indexing examples", examples.len() as u64);
        let heaviest = Matrix::compute(
            (examples.len(), vectors.width()),
            training.watch,
            || (),
            |(), example, row| {
                row.extend_from_slice(vectors.row(examples[example] as usize));
                keep_largest(row, INDEXED);
            },
        )?;
        let whole = heaviest.transpose_rows(heaviest.all_rows());
        drop(heaviest);
        let truth = training.truth.select_rows(examples);
        let by_label = truth.transpose_rows(truth.all_rows());
        Ok(Self {
            index: whole,
            terms: training.encoder.vectoriser.as_ref().map_or(0, |vectoriser| vectoriser.terms()),
            samples: Matrix::from_fn((truth.width(), examples.len()), |label, row| {
                let all = by_label.row(label);
                row.extend(all.iter().step_by(all.len().div_ceil(SAMPLE).max(1)));
            }),
            truth,
            names: examples.iter().map(|&example| training.items.names.get(example as usize)).collect(),
        })
    }

    fn fits(&self, labels: usize) -> bool {
        self.truth.width() == labels
            && [self.index.width(), self.samples.width(), self.truth.height()] == [self.names.len(); 3]
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let (similarities, votes) =
            (Accumulator::new(self.names.len()), Accumulator::new(self.truth.width()));
        Box::new(Search {
            source: self,
            similarities,
            votes,
            lists: Vec::new(),
            nearest: Vec::new(),
            nearest_by_text: Vec::new(),
        })
    }
}

struct Search<'a> {
    source: &'a Neighbours,
    similarities: Accumulator,
    votes: Accumulator,
    /// The item's features, each after the length of its list.
    lists: Vec<(usize, Entry)>,
    nearest: Vec<Entry>,
    nearest_by_text: Vec<Entry>,
}

fn total(nearest: &[Entry], power: i32) -> f32 {
    nearest.iter().map(|neighbour| neighbour.value.powi(power)).sum::<f32>() + f32::MIN_POSITIVE
}

impl Search<'_> {
    /// Adds the similarities by some of the item's features, and leaves the nearest in `nearest`.
    fn search(&mut self, features: impl Iterator<Item = Entry>) {
        let index = &self.source.index;
        self.lists.clear();
        self.lists.extend(features.map(|feature| (index.span(feature.index()).len(), feature)));
        if self.lists.is_empty() {
            return;
        }
        // The most weight for the least reading comes first.
        let cost = |&(len, feature): &(usize, Entry)| {
            ((len as f32 / (feature.value * feature.value)).to_bits(), feature.id)
        };
        self.lists.sort_unstable_by_key(cost);
        let mut left = BUDGET;
        for (place, &(len, feature)) in self.lists.iter().enumerate() {
            index.prefetch_rows(self.lists.get(place + 4).map(|ahead| ahead.1).as_slice());
            // Part of a list would favour its first examples, so it is read only if nothing else was.
            if len <= left || self.similarities.entries().len() == 0 {
                self.similarities.add(&index.row(feature.index())[..len.min(left)], feature.value);
                left = left.saturating_sub(len);
            }
        }
        self.similarities.best_into(NEIGHBOURS, &mut self.nearest);
    }
}

impl Scorer for Search<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        let terms = self.source.terms;
        self.similarities.clear();
        self.nearest.clear();
        self.search(item.vector.iter().copied().filter(|feature| feature.index() < terms));
        self.nearest_by_text.clone_from(&self.nearest);
        self.search(item.vector.iter().copied().filter(|feature| feature.index() >= terms));

        let all = total(&self.nearest, 3);
        self.votes.add_rows(&self.source.truth, &self.nearest, |similarity| similarity.powi(3) / all);
        self.votes.drain_into(ranking);
        rank(ranking, limit);
    }

    fn describe(&mut self, _item: &Item, slate: &mut Slate) {
        let Neighbours { truth, samples, .. } = self.source;
        let [cubes, flat, text_cubes] =
            [total(&self.nearest, 3), total(&self.nearest, 1), total(&self.nearest_by_text, 3)];
        let labels: f32 = self
            .nearest
            .iter()
            .map(|near| truth.span(near.index()).len() as f32 * near.value.powi(3) / cubes)
            .sum();
        let best = self.nearest.first().map_or(0.0, |best| best.value);
        samples.prefetch_rows(&slate.candidates);
        slate.fill(|label| {
            let sample = samples.row(label as usize);
            let similarities = sample.iter().map(|example| self.similarities.get(example.id).max(0.0));
            let (most, sum) = similarities
                .fold((0.0f32, 0.0), |(most, sum), similarity| (most.max(similarity), sum + similarity));
            [0.0, 0.0, 0.0, most, sum / sample.len().max(1) as f32, best, cubes, labels]
        });
        for near in &self.nearest {
            let row = truth.row(near.index());
            for label in row {
                let Some(place) = slate.place(label.id) else { continue };
                let [vote, flat_vote, _, nearest, .., light] = slate.row::<9>(place);
                *vote += near.value.powi(3);
                *flat_vote += near.value / flat;
                *nearest = nearest.max(near.value);
                *light += near.value.powi(3) / cubes / row.len() as f32;
            }
        }
        for near in &self.nearest_by_text {
            for label in truth.row(near.index()) {
                if let Some(place) = slate.place(label.id) {
                    slate.row::<3>(place)[2] += near.value.powi(3) / text_cubes;
                }
            }
        }
    }

    fn reasons(&mut self, _item: &Item, label: u32) -> Vec<(Reason, f32)> {
        let with_label = self.nearest.iter().filter(|near| self.source.truth.contains(near.index(), label));
        with_label
            .map(|near| (Reason::Example(self.source.names.get(near.index()).into()), near.value))
            .collect()
    }
}
