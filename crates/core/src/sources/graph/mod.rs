//! The labels of the examples that share an item's queries.

mod propagation;

use super::source::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::dense::floats::higher;
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::parallel::{Spares, in_ranges};
use crate::sparse::{Accumulator, Entry, Matrix, Mean, rank};
use crate::store::{Array, prefetch};
use crate::{Error, Input, Result};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Imagined examples that are added to a count, so that one example out of one is not a certainty.
const SMOOTHING: f32 = 2.0;
/// The next item's queries whose profiles start to load. More hide the memory's latency by themselves.
const QUERIES_AHEAD: usize = 32;

measures! {
    /// What an item's queries say of a label. A query's *rate* is the share of its examples that
    /// have the label, and its *ownership* is that times the share of the label's examples that have it.
    pub struct GraphMeasures {
        score: "score", log(0.002);
        squared_score: "score by squared profiles", log(1e-4);
        /// The queries whose profile has the label.
        queries: "queries", log(0.5);
        /// Their examples that have it.
        examples: "examples", log(0.5);
        best_rate: "best rate", log(0.005);
        best_ownership: "best ownership", log(1e-4);
        all_ownership: "all ownership", log(1e-4);
        mean_rate: "mean rate", log(0.002);
        best_label_share: "best share of its examples", log(0.005);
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
    /// The examples of each query.
    of_query: Array<u32>,
    /// The examples of each label.
    of_label: Array<u32>,
}

impl Support {
    fn count(by_query: &Matrix, profiles: &Matrix, training: &Training) -> Result<Self> {
        let truth = training.truth;
        let spare_sums = Spares::default();
        let count_shared = |queries: Range<usize>| -> Result<Vec<u16>> {
            training.watch.advance(0)?;
            let mut shared = Vec::new();
            spare_sums.with(
                || Accumulator::new(truth.width()),
                |sums| {
                    for query in queries {
                        propagation::prefetch_after(query, by_query, truth);
                        sums.add_rows(truth, by_query.row(query), |_| 1.0);
                        shared.extend(profiles.row(query).iter().map(|label| sums.get(label.id) as u16));
                        sums.clear();
                    }
                },
            );
            Ok(shared)
        };
        let mut shared = Vec::with_capacity(profiles.entries().len());
        in_ranges(profiles.height(), count_shared, |more| {
            shared.extend(more);
            Ok(())
        })?;
        Ok(Self {
            shared: shared.into(),
            of_query: by_query.rows().map(|examples| examples.len() as u32).collect(),
            of_label: training.label_counts().into(),
        })
    }

    fn examples_of(&self, query: &Entry) -> f32 {
        self.of_query.get(query.index()).map_or(0.0, |&count| count as f32)
    }

    /// A query's weight in the mean rate. One heavy edge should not drown the others, and a narrow
    /// query says more than a broad one.
    fn weight_of(&self, query: &Entry) -> f32 {
        let examples = self.examples_of(query);
        query.value.ln_1p() * examples.min(1.0) / (examples + SMOOTHING).sqrt()
    }
}

impl Source for Profiles {
    type Measures = GraphMeasures;
    const INPUTS: &[Input] = &[Input::Graph];

    fn fit(training: &Training) -> Result<Self> {
        let graph =
            training.items.graph.as_ref().ok_or_else(|| Error::Settings("there is no graph".into()))?;
        let by_query = propagation::examples_by_query(&graph.edges, training);
        let profiles = propagation::profiles(&graph.edges, &by_query, training)?;
        let support =
            training.describes.then(|| Support::count(&by_query, &profiles, training)).transpose()?;
        Ok(Self { profiles, support })
    }

    fn is_valid(&self, labels: usize) -> bool {
        let is_whole = |support: &Support| {
            support.shared.len() == self.profiles.entries().len()
                && support.of_query.len() == self.profiles.height()
                && support.of_label.len() == labels
        };
        self.profiles.width() == labels && self.support.as_ref().is_none_or(is_whole)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(GraphScorer { source: self, mean: Mean::new(self.profiles.width()) })
    }
}

struct GraphScorer<'a> {
    source: &'a Profiles,
    mean: Mean,
}

/// An edge's share of its item's weight.
fn share(edge: &Entry, item: &Item) -> f32 {
    (f64::from(edge.value) / item.weight) as f32
}

impl Scorer for GraphScorer<'_> {
    fn prefetch(&self, coming: &[Item]) {
        let [next, after, ..] = coming else { return };
        self.source.profiles.prefetch_spans(&after.queries);
        self.source.profiles.prefetch_rows(&next.queries[..next.queries.len().min(QUERIES_AHEAD)]);
    }

    fn propose(
        &mut self,
        Request { item, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        self.mean.of_rows(&self.source.profiles, &item.queries, item.weight).take(limit, ranking);
        rank(ranking, 0);
        self
    }
}

impl Findings for GraphScorer<'_> {
    fn describe(&mut self, item: &Item, pool: &CandidatePool, _whole: &CandidatePool, part: Part) {
        let Profiles { profiles, support: Some(support) } = self.source else { return };
        for query in &item.queries {
            prefetch(&support.shared, profiles.span(query.index()).start);
            prefetch(&support.of_query, query.index());
        }
        for candidate in pool.candidates() {
            prefetch(&support.of_label, candidate.index());
        }
        let mut rows = part.typed::<GraphMeasures>();
        let all_weight =
            item.queries.iter().map(|query| support.weight_of(query)).sum::<f32>() + f32::MIN_POSITIVE;
        for query in &item.queries {
            let share = share(query, item);
            let weight = support.weight_of(query) / all_weight;
            let per_example = (support.examples_of(query) + SMOOTHING).recip();
            let shared = &support.shared[profiles.span(query.index())];
            let profile = profiles.row(query.index());
            pool.for_each_among(profile, |index, slot| {
                let label = profile[index];
                let shared = f32::from(shared[index]);
                let rate = shared * per_example;
                let label_share = shared / (support.of_label[label.index()] as f32 + SMOOTHING);
                let ownership = rate * label_share;
                let row = &mut rows[slot];
                row.score += share * label.value;
                row.squared_score += share * label.value * label.value;
                row.queries += 1.0;
                row.examples += shared;
                row.best_rate = higher(row.best_rate, rate);
                row.best_ownership = higher(row.best_ownership, ownership);
                row.all_ownership += ownership;
                row.mean_rate += weight * rate;
                row.best_label_share = higher(row.best_label_share, label_share);
            });
        }
    }

    fn reasons(&self, item: &Item, label: u32) -> Vec<Reason> {
        let reason = |query: &Entry| {
            let found = self.source.profiles.row(query.index()).iter().find(|known| known.id == label)?;
            Some(Reason { ground: Ground::Query(query.id), weight: found.value * share(query, item) })
        };
        item.queries.iter().filter_map(reason).collect()
    }
}
