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

use crate::Result;
use crate::sources::Training;
use crate::sparse::{Entry, Matrix, MatrixBuilder, Mean};

/// How many queries ahead their rows start to load: enough to hide the memory's latency.
const LOOK_AHEAD: usize = 4;

/// Starts loading the `vectors` of the items of the queries that follow one.
#[inline]
pub(super) fn prefetch_after(query: usize, by_query: &Matrix, vectors: &Matrix) {
    vectors.prefetch_spans(by_query.row(query + 2 * LOOK_AHEAD));
    vectors.prefetch_rows(by_query.row(query + LOOK_AHEAD));
}

fn total_weight(edges: &[Entry]) -> f64 {
    edges.iter().map(|edge| f64::from(edge.value)).sum()
}

/// For each query, the examples that it leads to. Where it is known which profiles will be read,
/// the other queries are left empty.
pub(super) fn examples_by_query(edges: &Matrix, training: &Training) -> Matrix {
    let examples = training.examples.iter().copied();
    let asked = training.asked.filter(|_| training.settings.propagation.rounds == 1);
    // A bit for each query, so that millions of them stay in cache.
    let mut wanted = vec![if asked.is_some() { 0 } else { u64::MAX }; edges.width().div_ceil(64)];
    for edge in asked.into_iter().flatten().flat_map(|&item| edges.row(item as usize)) {
        wanted[edge.index() / 64] |= 1 << (edge.id % 64);
    }
    let is_wanted = |edge: &&Entry| wanted[edge.index() / 64] >> (edge.id % 64) & 1 == 1;
    let mut builder = MatrixBuilder::default();
    for example in examples {
        for edge in edges.row(example as usize).iter().filter(is_wanted) {
            builder.push(edge.id, Entry::new(example, edge.value));
        }
    }
    builder.finish((training.featuriser.queries.len(), edges.height()), |_| ())
}

/// For each query, the mean of its items' `vectors`.
fn means(by_query: &Matrix, vectors: &Matrix, training: &Training) -> Result<Matrix> {
    training.watch.begin("propagating", by_query.height() as u64);
    let fill = |mean: &mut Mean, query: usize, profile: &mut Vec<Entry>| {
        prefetch_after(query, by_query, vectors);
        let edges = by_query.row(query);
        mean.of_rows(vectors, edges, total_weight(edges))
            .take(training.settings.propagation.profile, profile);
    };
    Matrix::compute((by_query.height(), vectors.width()), training.watch, || Mean::new(vectors.width()), fill)
}

/// What each item passes on in the next round.
fn passed_on(edges: &Matrix, profiles: Matrix, training: &Training) -> Result<Matrix> {
    training.watch.begin("propagating", edges.height() as u64);
    let fill = |mean: &mut Mean, item: usize, vector: &mut Vec<Entry>| {
        if training.examples.binary_search(&(item as u32)).is_ok() {
            vector.extend_from_slice(training.truth.row(item));
        } else {
            mean.of_rows(&profiles, edges.row(item), total_weight(edges.row(item))).take(0, vector);
        }
    };
    Matrix::compute((edges.height(), profiles.width()), training.watch, || Mean::new(profiles.width()), fill)
}

/// The profile of each query after all rounds.
pub(super) fn profiles(edges: &Matrix, examples_by_query: &Matrix, training: &Training) -> Result<Matrix> {
    let rounds = training.settings.propagation.rounds;
    let mut profiles = means(examples_by_query, training.truth, training)?;
    if rounds > 1 {
        let items_by_query = edges.transpose_rows(edges.all_rows());
        for _ in 1..rounds {
            let vectors = passed_on(edges, profiles, training)?;
            profiles = means(&items_by_query, &vectors, training)?;
        }
    }
    Ok(profiles)
}
