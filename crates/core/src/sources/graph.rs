//! Propagates labels over the bipartite graph of queries and items, after Dekel and Shamir,
//! "Multiclass-Multilabel Classification with More Classes than Examples" (AISTATS 2010).
//!
//! A query's *profile* is the weighted mean of its examples' label vectors. An item's score is the
//! sum of its queries' profiles, each times that edge's share of the item's weight. In each further
//! round a profile is the weighted mean over all the query's items: examples bring their true
//! labels and the others their scores.
//!
//! Memory: 8 bytes for each label of each profile and, with more than one round, for each score of
//! each item.

use super::{Measure, Reason, Scorer, Slate, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::parallel::{Pool, in_ranges};
use crate::sparse::{Accumulator, Entry, Matrix, MatrixBuilder, Mean, rank};
use crate::store::Array;
use crate::{Error, Input, Result};
use serde::{Deserialize, Serialize};

/// How labels travel.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Propagation {
    /// Steps from items to queries and back; at least 1.
    pub rounds: usize,
    /// Labels kept in a profile; 0 keeps all. A cut profile is not renormalised.
    pub profile: usize,
}

impl Default for Propagation {
    fn default() -> Self {
        Self { rounds: 1, profile: 100 }
    }
}

/// The profile of each query.
#[derive(Serialize, Deserialize)]
pub struct Profiles {
    profiles: Matrix,
    /// What lies behind them, if evidence is wanted.
    support: Option<Support>,
}

#[derive(Serialize, Deserialize)]
struct Support {
    /// For each entry of a profile, the examples that have both its query and its label.
    shared: Array<u16>,
    /// The examples of each query, and of each label.
    of_query: Array<u32>,
    of_label: Array<u32>,
}

impl Support {
    fn count(by_query: &Matrix, profiles: &Matrix, training: &Training) -> Result<Self> {
        let (pool, truth, mut shared) =
            (Pool::default(), training.truth, Vec::with_capacity(profiles.entries().len()));
        let count = |queries: std::ops::Range<usize>| -> Result<_> {
            training.watch.advance(0)?;
            let mut shared = Vec::new();
            pool.with(
                || Accumulator::new(truth.width()),
                |sums| {
                    for query in queries {
                        truth.prefetch_rows(by_query.row(query + 4));
                        sums.add_rows(truth, by_query.row(query), |_| 1.0);
                        shared.extend(profiles.row(query).iter().map(|label| sums.get(label.id) as u16));
                        sums.clear();
                    }
                },
            );
            Ok(shared)
        };
        in_ranges(profiles.height(), count, |block| {
            shared.extend(block);
            Ok(())
        })?;
        let of_query = by_query.rows().map(|examples| examples.len() as u32).collect();
        Ok(Self {
            shared: shared.into(),
            of_query,
            of_label: truth.column_counts(training.examples.iter().copied()).into(),
        })
    }
}

fn total_weight(edges: &[Entry]) -> f64 {
    edges.iter().map(|edge| f64::from(edge.value)).sum()
}

/// For each query, those of `items` that it leads to. Queries that no `asked` item has are left
/// empty, since nobody will read their profile.
fn by_query(edges: &Matrix, items: impl Iterator<Item = u32>, asked: Option<&[u32]>) -> Matrix {
    let Some(asked) = asked else { return edges.transpose_rows(items) };
    let mut wanted = vec![0u64; edges.width().div_ceil(64)];
    for edge in asked.iter().flat_map(|&item| edges.row(item as usize)) {
        wanted[edge.index() / 64] |= 1 << (edge.id % 64);
    }
    let mut builder = MatrixBuilder::default();
    for item in items {
        for edge in edges
            .row(item as usize)
            .iter()
            .filter(|edge| wanted[edge.index() / 64] >> (edge.id % 64) & 1 == 1)
        {
            builder.push(edge.id, Entry::new(item, edge.value));
        }
    }
    builder.finish((edges.width(), edges.height()), |_| ())
}

fn profiles(by_query: &Matrix, vectors: &Matrix, training: &Training) -> Result<Matrix> {
    training.watch.begin("propagating", by_query.height() as u64);
    let (width, limit) = (vectors.width(), training.settings.propagation.profile);
    Matrix::compute(
        (by_query.height(), width),
        training.watch,
        || Mean::new(width),
        |mean, query, profile| {
            vectors.prefetch_rows(by_query.row(query + 4));
            let edges = by_query.row(query);
            mean.of_rows(vectors, edges, total_weight(edges)).take(limit, profile);
        },
    )
}

/// What each item passes on in the next round.
fn passed_on(edges: &Matrix, profiles: &Matrix, training: &Training) -> Result<Matrix> {
    training.watch.begin("propagating", edges.height() as u64);
    Matrix::compute(
        (edges.height(), profiles.width()),
        training.watch,
        || Mean::new(profiles.width()),
        |mean, item, vector| {
            if training.examples.binary_search(&(item as u32)).is_ok() {
                vector.extend_from_slice(training.truth.row(item));
            } else {
                mean.of_rows(profiles, edges.row(item), total_weight(edges.row(item))).take(0, vector);
            }
        },
    )
}

impl Source for Profiles {
    const INPUTS: &[Input] = &[Input::Graph];

    const MEASURES: &[Measure] = &[
        Measure::log("score", 0.002),
        Measure::log("score by squared profiles", 1e-4),
        Measure::log("queries", 0.5),
        Measure::log("examples", 0.5),
        Measure::log("best rate", 0.005),
        Measure::log("best ownership", 1e-4),
        Measure::log("all ownership", 1e-4),
        Measure::log("mean rate", 0.002),
        Measure::log("best share of its examples", 0.005),
    ];

    fn copies(items: &Items) -> usize {
        usize::from(items.graph.is_some())
    }

    fn fit(training: &Training) -> Result<Self> {
        let graph =
            training.items.graph.as_ref().ok_or_else(|| Error::Settings("there is no graph".into()))?;
        let rounds = training.settings.propagation.rounds;
        let asked = training.asked.filter(|_| rounds == 1);
        let examples = by_query(&graph.edges, training.examples.iter().copied(), asked);
        let mut current = profiles(&examples, training.truth, training)?;
        if rounds > 1 {
            let all = graph.edges.transpose_rows(graph.edges.all_rows());
            for _ in 1..rounds {
                let vectors = passed_on(&graph.edges, &std::mem::take(&mut current), training)?;
                current = profiles(&all, &vectors, training)?;
            }
        }
        let support =
            training.describes.then(|| Support::count(&examples, &current, training)).transpose()?;
        Ok(Self { profiles: current, support })
    }

    fn fits(&self, labels: usize) -> bool {
        let sizes = [self.profiles.entries().len(), self.profiles.height(), labels];
        self.profiles.width() == labels
            && self
                .support
                .as_ref()
                .is_none_or(|of| [of.shared.len(), of.of_query.len(), of.of_label.len()] == sizes)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(GraphScorer {
            profiles: &self.profiles,
            support: self.support.as_ref(),
            mean: Mean::new(self.profiles.width()),
        })
    }
}

struct GraphScorer<'a> {
    profiles: &'a Matrix,
    support: Option<&'a Support>,
    mean: Mean,
}

impl Scorer for GraphScorer<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        self.mean.of_rows(self.profiles, &item.queries, item.weight).take(limit, ranking);
        rank(ranking, 0);
    }

    fn describe(&mut self, item: &Item, slate: &mut Slate) {
        let Some(support) = self.support else { return };
        // One heavy edge should not drown the others, and a narrow query says more than a broad one.
        let examples = |query: &Entry| support.of_query.get(query.index()).map_or(0.0, |&count| count as f32);
        let say =
            |query: &Entry| query.value.ln_1p() * examples(query).min(1.0) / (examples(query) + 2.0).sqrt();
        let all_say = item.queries.iter().map(say).sum::<f32>() + f32::MIN_POSITIVE;
        for query in &item.queries {
            let (share, say, of_query) =
                ((f64::from(query.value) / item.weight) as f32, say(query) / all_say, examples(query));
            for (label, &shared) in self
                .profiles
                .row(query.index())
                .iter()
                .zip(&support.shared[self.profiles.span(query.index())])
            {
                let Some(place) = slate.place(label.id) else { continue };
                let (shared, of_label) = (f32::from(shared), support.of_label[label.index()] as f32);
                let (rate, back) = (shared / (of_query + 2.0), shared / (of_label + 2.0));
                let [score, squared, queries, examples, best_rate, best_owned, owned, mean_rate, best_back] =
                    slate.row(place);
                *score += share * label.value;
                *squared += share * label.value * label.value;
                (*queries, *examples) = (*queries + 1.0, *examples + shared);
                (*best_rate, *best_back) = (best_rate.max(rate), best_back.max(back));
                (*best_owned, *owned) = (best_owned.max(rate * back), *owned + rate * back);
                *mean_rate += say * rate;
            }
        }
    }

    fn reasons(&mut self, item: &Item, label: u32) -> Vec<(Reason, f32)> {
        let part = |query: &Entry| {
            let found = self.profiles.row(query.index()).iter().find(|known| known.id == label)?;
            Some((Reason::Query(query.id), found.value * (f64::from(query.value) / item.weight) as f32))
        };
        item.queries.iter().filter_map(part).collect()
    }
}
