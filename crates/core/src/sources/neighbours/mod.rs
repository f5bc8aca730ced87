//! The labels of the most similar examples: the best evidence for labels that have only one.
//!
//! Similarity is the cosine of the items' vectors, found through an inverted index. An example is
//! indexed by its heaviest features only, and a search reads the shortest lists first until a budget
//! is spent, so that common features cannot make it quadratic. Items that have only dense features are
//! found through a dense index.
//!
//! Memory: 4 or 8 bytes for each indexed feature of each example, and the examples' names and labels.

mod postings;
mod scoreboard;
mod similarities;
mod votes;

use super::source::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::dense::floats::higher;
use crate::dense::{Index, Nearest, Probe};
use crate::evidence::{CandidatePool, Measure, Measures, Part, measures};
use crate::features::Item;
use crate::sparse::{Entry, Matrix, keep_largest, rank};
use crate::store::Strings;
use crate::{Input, Result};
use postings::Postings;
use serde::{Deserialize, Serialize};
use similarities::Similarities;
use votes::Votes;

/// Features of an example that are indexed. The lighter ones of a long text cost more than they tell.
const INDEXED: usize = 96;
/// Examples of a label that a candidate is compared with directly.
const SAMPLE: usize = 16;

measures! {
    /// The votes of the examples nearest to an item.
    pub struct NeighbourGlance {
        vote: "vote", log(1e-4);
        /// A label's share of the votes of the neighbours by text alone.
        text_vote: "vote by text", log(0.003);
        nearest_of_all: "nearest of all", log(0.02);
        all_votes: "all votes", log(1e-3);
        /// How many labels a neighbour has, on average.
        neighbour_labels: "neighbours' labels", log(1.0);
        /// The item's features that some example is indexed by.
        known_features: "known features", log(1.0);
        /// Their share of its squared length.
        known_weight: "known weight", LINEAR;
    }
}

measures! {
    /// What else the examples say of a label.
    pub struct NeighbourMeasures {
        /// Its share of the neighbours' plain similarities.
        flat_vote: "flat vote", log(0.01);
        /// Its share of the votes, when each is split among the neighbour's labels.
        split_vote: "lightly labelled vote", log(0.001);
        nearest_with_it: "nearest with it", log(0.02);
        mean_similarity: "mean of its examples", log(0.003);
    }
}

/// How far a search goes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// The examples that vote.
    neighbours: u16,
    /// The index entries that may be read for an item's text, and again for its other features.
    budget: usize,
}

/// Further ones add nothing on held-out examples, and keeping track of them is much of a search.
const NEIGHBOURS: u16 = 20;
/// A dense search takes as long for any number.
const DENSE_NEIGHBOURS: u16 = 40;
/// Lists grow with the examples, and so does the budget that reads all the telling ones.
const EXAMPLES_AN_ENTRY: usize = 10;
const LEAST_BUDGET: usize = 3000;
const MOST_BUDGET: usize = 8000;

/// The examples, searchable by similarity.
#[derive(Serialize, Deserialize)]
pub struct Neighbours {
    limits: Limits,
    /// For each feature, the examples that have it, unless `postings` holds those.
    index: Matrix,
    postings: Option<Postings>,
    /// The features below this are terms of the text.
    terms: usize,
    /// The labels of each example.
    truth: Matrix,
    /// Some examples of each label.
    samples: Matrix,
    names: Strings,
    /// What is searched in place of the index, if the items have only dense features.
    dense: Option<Index>,
}

/// For each feature, those of the examples that have it among their heaviest.
fn inverted_index(training: &Training) -> Result<Matrix> {
    let Training { examples, vectors, watch, .. } = *training;
    watch.begin("indexing examples", examples.len() as u64);
    let fill = |_: &mut (), example: usize, row: &mut Vec<Entry>| {
        row.extend_from_slice(vectors.row(examples[example] as usize));
        keep_largest(row, INDEXED);
    };
    let heaviest = Matrix::compute((examples.len(), vectors.width()), watch, || (), fill)?;
    Ok(heaviest.transpose_rows(heaviest.all_rows()))
}

fn dense_index(training: &Training) -> Result<Index> {
    let examples = training.examples.iter().map(|&example| example as usize);
    Index::new(&training.embeddings.examples.select(examples), training.watch)
}

/// Cosines of dense vectors lie close together. This spreads them as those of sparse ones are.
fn dense_similarity(cosine: f32) -> f32 {
    const SHARPNESS: f32 = 4.0;
    (SHARPNESS * (cosine - 1.0)).exp()
}

impl Source for Neighbours {
    type Measures = NeighbourMeasures;
    const GLANCES: &[Measure] = NeighbourGlance::ALL;
    const INPUTS: &[Input] = &[Input::Texts, Input::Graph, Input::Features];
    const READS_VECTORS: bool = true;

    fn fit(training: &Training) -> Result<Self> {
        let is_dense = training.featuriser.embedder.as_ref().is_some_and(|embedder| embedder.is_all);
        let no_index = Matrix::from_fn((0, training.examples.len()), |_, _| {});
        let index = (!is_dense).then(|| inverted_index(training)).transpose()?;
        let postings = index.as_ref().and_then(Postings::of);
        let index = index.filter(|_| postings.is_none()).unwrap_or(no_index);
        let dense = is_dense.then(|| dense_index(training)).transpose()?;
        let truth = training.truth.select_rows(training.examples);
        let by_label = truth.transpose_rows(truth.all_rows());
        let samples = Matrix::from_fn((truth.width(), truth.height()), |label, sample| {
            let examples = by_label.row(label);
            sample.extend(examples.iter().step_by(examples.len().div_ceil(SAMPLE).max(1)));
        });
        Ok(Self {
            limits: Limits {
                neighbours: if is_dense { DENSE_NEIGHBOURS } else { NEIGHBOURS },
                budget: (training.truth.height() / EXAMPLES_AN_ENTRY).clamp(LEAST_BUDGET, MOST_BUDGET),
            },
            index,
            postings,
            terms: training.featuriser.vectoriser.as_ref().map_or(0, |vectoriser| vectoriser.terms()),
            truth,
            samples,
            names: training.example_names(),
            dense,
        })
    }

    fn is_valid(&self, labels: usize) -> bool {
        let examples = self.names.len();
        self.truth.width() == labels
            && self.truth.height() == examples
            && self.index.width() == examples
            && self.samples.width() == examples
            && self.postings.as_ref().is_none_or(|postings| postings.is_valid(examples))
            && self.dense.as_ref().is_none_or(|dense| dense.is_valid(examples))
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Search::new(self))
    }
}

struct Search<'a> {
    source: &'a Neighbours,
    similarities: Similarities<'a>,
    votes: Votes,
    /// Those of the nearest by text, unless they are the same.
    text_votes: Votes,
    nearest: Vec<Entry>,
    nearest_by_text: Vec<Entry>,
    dense: Option<Nearest<'a>>,
    /// Those of the block's items, for a dense search.
    probes: Vec<Probe>,
}

impl<'a> Search<'a> {
    fn new(source: &'a Neighbours) -> Self {
        Self {
            source,
            similarities: Similarities::new(
                &source.index,
                source.postings.as_ref(),
                source.limits.neighbours.into(),
            ),
            votes: Votes::new(source.truth.width()),
            text_votes: Votes::new(source.truth.width()),
            nearest: Vec::new(),
            nearest_by_text: Vec::new(),
            dense: source.dense.as_ref().map(Nearest::new),
            probes: Vec::new(),
        }
    }

    fn find_nearest(&mut self, vector: &[Entry]) {
        let Neighbours { terms, limits, .. } = self.source;
        let of_kind = |is_term: bool| {
            vector.iter().copied().filter(move |feature| (feature.index() < *terms) == is_term)
        };
        self.similarities.clear();
        self.nearest.clear();
        self.similarities.add(of_kind(true), limits.budget, &mut self.nearest);
        self.nearest_by_text.clone_from(&self.nearest);
        self.similarities.add(of_kind(false), limits.budget, &mut self.nearest);
    }
}

impl Scorer for Search<'_> {
    fn search(&mut self, block: &[Item]) {
        if let Some(dense) = &mut self.dense {
            dense.forget();
            self.probes = block.iter().map(|item| Probe::new(&item.embedding)).collect();
        }
    }

    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings {
        if let Some(dense) = &mut self.dense {
            let found = dense.of(&self.probes, request.index, self.source.limits.neighbours.into());
            self.nearest =
                found.iter().map(|near| Entry::new(near.id, dense_similarity(near.value))).collect();
            self.similarities.set(&self.nearest);
        } else {
            self.find_nearest(&request.item.vector);
        }
        self.votes.count(&self.nearest, &self.source.truth);
        ranking.extend(self.votes.shares());
        rank(ranking, request.limit);
        self
    }
}

impl Findings for Search<'_> {
    fn glance(&mut self, whole: &CandidatePool, part: Part) {
        let votes = &self.votes;
        let text_votes = if self.nearest_by_text == self.nearest {
            votes
        } else {
            self.text_votes.count(&self.nearest_by_text, &self.source.truth);
            &self.text_votes
        };
        let of_item = NeighbourGlance {
            nearest_of_all: self.nearest.first().map_or(0.0, |nearest| nearest.value),
            all_votes: votes.total,
            neighbour_labels: votes.voters.iter().map(|voter| voter.labels * voter.vote).sum::<f32>()
                / votes.total,
            known_features: self.similarities.known_features as f32,
            known_weight: self.similarities.known_weight,
            ..NeighbourGlance::default()
        };
        let mut rows = part.typed::<NeighbourGlance>();
        for (slot, candidate) in whole.candidates().iter().enumerate() {
            let text_vote = text_votes.of(candidate.id) / text_votes.total;
            rows[slot] = NeighbourGlance { vote: votes.of(candidate.id), text_vote, ..of_item };
        }
    }

    fn describe(&mut self, _item: &Item, pool: &CandidatePool, _whole: &CandidatePool, part: Part) {
        let samples = &self.source.samples;
        samples.prefetch_rows(pool.candidates());
        let mut rows = part.typed::<NeighbourMeasures>();
        let all_similarities = self.nearest.iter().map(|near| near.value).sum::<f32>() + f32::MIN_POSITIVE;
        self.votes.for_each_among(pool, |slot, voter| {
            let row = &mut rows[slot];
            row.flat_vote += voter.similarity;
            row.split_vote += voter.vote / voter.labels;
            row.nearest_with_it = higher(row.nearest_with_it, voter.similarity);
        });
        for (slot, candidate) in pool.candidates().iter().enumerate() {
            let sample = samples.row(candidate.index());
            let mut row = rows[slot];
            for example in sample {
                let similarity = self.similarities.get(example.id);
                row.nearest_with_it = higher(row.nearest_with_it, similarity);
                row.mean_similarity += similarity;
            }
            row.mean_similarity /= sample.len().max(1) as f32;
            row.flat_vote /= all_similarities;
            row.split_vote /= self.votes.total;
            rows[slot] = row;
        }
    }

    fn reasons(&self, _item: &Item, label: u32) -> Vec<Reason> {
        let Neighbours { truth, names, .. } = self.source;
        let reason = |near: &Entry| Reason {
            ground: Ground::Example { name: names.get(near.index()).into(), index: near.index() },
            weight: near.value,
        };
        self.nearest.iter().filter(|near| truth.contains(near.index(), label)).map(reason).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::sources::testing::{Collection, dot};

    /// Weights are kept to 13 bits.
    const ROUNDING: f32 = 3e-4;

    #[test]
    fn within_the_budget_the_nearest_are_those_of_brute_force() {
        let collection = Collection::random(300, 40);
        let source = Neighbours::fit(&collection.training()).unwrap();
        let mut search = Search::new(&source);
        for item in collection.other_items() {
            search.find_nearest(&item.vector);
            let similarities: Vec<f32> =
                collection.vectors.rows().map(|example| dot(example, &item.vector)).collect();
            let mut best: Vec<f32> =
                similarities.iter().copied().filter(|&similarity| similarity > 0.0).collect();
            best.sort_by(|a, b| b.total_cmp(a));
            best.truncate(NEIGHBOURS.into());
            assert!(!best.is_empty() && search.nearest.len() == best.len());
            for (found, expected) in search.nearest.iter().zip(best) {
                assert!((found.value - expected).abs() < ROUNDING);
                assert!((found.value - similarities[found.index()]).abs() < ROUNDING);
            }
        }
    }

    #[test]
    fn a_search_stays_within_its_budget_and_never_overstates() {
        let collection = Collection::random(300, 40);
        let mut source = Neighbours::fit(&collection.training()).unwrap();
        source.limits.budget = 25;
        let mut search = Search::new(&source);
        for item in collection.other_items() {
            search.find_nearest(&item.vector);
            let touched = (0..300).filter(|&example| search.similarities.get(example) > 0.0);
            assert!((1..=25).contains(&touched.count()));
            for found in &search.nearest {
                assert!(found.value <= dot(collection.vectors.row(found.index()), &item.vector) + ROUNDING);
            }
        }
    }
}
