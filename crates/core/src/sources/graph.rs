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

use super::{Scorer, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::sparse::{Accumulator, Entry, Matrix, MatrixBuilder, keep_best, rank};
use crate::{Error, Result};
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
}

/// Adds the mean of the rows that `edges` name, by their share of `total`.
#[inline]
pub fn add_mean(sums: &mut Accumulator, rows: &Matrix, edges: &[Entry], total: f64) {
    sums.add_rows(rows, edges, |weight| (f64::from(weight) / total) as f32);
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
        || Accumulator::new(width),
        |sums, query, profile| {
            vectors.prefetch_rows(by_query.row(query + 4));
            let edges = by_query.row(query);
            add_mean(sums, vectors, edges, total_weight(edges));
            sums.drain_into(profile);
            keep_best(profile, limit);
        },
    )
}

/// What each item passes on in the next round.
fn passed_on(edges: &Matrix, profiles: &Matrix, training: &Training) -> Result<Matrix> {
    training.watch.begin("propagating", edges.height() as u64);
    Matrix::compute(
        (edges.height(), profiles.width()),
        training.watch,
        || Accumulator::new(profiles.width()),
        |sums, item, vector| {
            if training.examples.binary_search(&(item as u32)).is_ok() {
                vector.extend_from_slice(training.truth.row(item));
            } else {
                add_mean(sums, profiles, edges.row(item), total_weight(edges.row(item)));
                sums.drain_into(vector);
            }
        },
    )
}

impl Source for Profiles {
    const NEEDS: &str = "--graph";

    fn allowed(items: &Items) -> bool {
        items.graph.is_some()
    }

    fn fit(training: &Training) -> Result<Self> {
        let graph =
            training.items.graph.as_ref().ok_or_else(|| Error::Settings("there is no graph".into()))?;
        let rounds = training.settings.propagation.rounds;
        let asked = training.asked.filter(|_| rounds == 1);
        let mut current = profiles(
            &by_query(&graph.edges, training.examples.iter().copied(), asked),
            training.truth,
            training,
        )?;
        if rounds > 1 {
            let all = graph.edges.transpose_rows(graph.edges.all_rows());
            for _ in 1..rounds {
                let vectors = passed_on(&graph.edges, &std::mem::take(&mut current), training)?;
                current = profiles(&all, &vectors, training)?;
            }
        }
        Ok(Self { profiles: current })
    }

    fn fits(&self, labels: usize) -> bool {
        self.profiles.width() == labels
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(GraphScorer { profiles: &self.profiles, sums: Accumulator::new(self.profiles.width()) })
    }
}

struct GraphScorer<'a> {
    profiles: &'a Matrix,
    sums: Accumulator,
}

impl Scorer for GraphScorer<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        add_mean(&mut self.sums, self.profiles, &item.queries, item.weight);
        self.sums.drain_into(ranking);
        rank(ranking, limit);
    }
}
