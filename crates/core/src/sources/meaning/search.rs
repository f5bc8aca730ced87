//! Finds what is nearest to an item, and describes each candidate by its cosines.

use super::contrast::SHARPNESS;
use super::map::Map;
use crate::dense::{Index, Nearest, Probe, Vectors};
use crate::evidence::{CandidatePool, Part, TypedPart, measures};
use crate::features::Item;
use crate::sources::{Findings, Ground, Reason, Request, Scorer};
use crate::sparse::{Accumulator, Entry, Matrix, rank};
use crate::store::Strings;
use serde::{Deserialize, Serialize};

/// More voters, with their small weights, change nothing.
const NEIGHBOURS: usize = 30;
/// A neighbour's vote is e to the power of this times its cosine.
const VOTE_SHARPNESS: f32 = 12.0;
/// The nearest names or centroids whose weights make up the whole, however many are asked for.
const WEIGHED: usize = 12;
/// The strongest candidates, whose names the others' are compared with.
const LEADERS: usize = 8;

measures! {
    /// Cosines with the item, after the map.
    pub struct MeaningMeasures {
        name: "name", LINEAR;
        best_name: "best name", LINEAR;
        /// Its share of a softmax over the nearest names.
        name_share: "share of the names", log(1e-4);
        nearer_names: "nearer names", log(1.0);
        /// That with its name, if it has no example.
        centroid: "centroid", LINEAR;
        best_centroid: "best centroid", LINEAR;
        centroid_share: "share of the centroids", log(1e-4);
        nearer_centroids: "nearer centroids", log(1.0);
        /// Its share of the nearest examples' votes.
        vote: "vote", log(0.003);
        nearest_with_it: "nearest with it", LINEAR;
        nearest_of_all: "nearest of all", LINEAR;
        /// The cosine of its name with those of the other leading candidates: their mean by strength, and the most.
        echo: "likeness to the leaders", LINEAR;
        likest_leader: "likest leader", LINEAR;
        likest_stronger: "likest stronger leader", LINEAR;
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    /// The examples that vote.
    neighbours: usize,
    /// It proposes this many times the labels that it is asked for.
    breadth: usize,
}

impl Limits {
    /// A source that is pooled with others speaks for three kinds of evidence.
    pub fn new(is_pooled: bool) -> Self {
        Self { neighbours: NEIGHBOURS, breadth: if is_pooled { 2 } else { 1 } }
    }
}

/// All that is searched.
#[derive(Serialize, Deserialize)]
pub(super) struct Spaces {
    pub limits: Limits,
    /// What an item's embedding goes through. All the vectors here have been through theirs.
    pub map: Map,
    pub names: Index,
    pub centroids: Index,
    pub examples: Index,
    /// The labels of each example.
    pub truth: Matrix,
    pub example_names: Strings,
}

/// The nearest in one index to the latest item, with a softmax over their cosines.
struct Shortlist<'a> {
    nearest: Nearest<'a>,
    sharpness: f32,
    found: Vec<Entry>,
    /// The cosine of the nearest, or 0.
    best: f32,
    total: f32,
}

impl<'a> Shortlist<'a> {
    fn new(index: &'a Index, sharpness: f32) -> Self {
        Self { nearest: Nearest::new(index), sharpness, found: Vec::new(), best: 0.0, total: 1.0 }
    }

    /// Finds `limit` for one item, of which the first `weighed` make up the whole.
    fn find(&mut self, probes: &[Probe], index: usize, limit: usize, weighed: usize) {
        let limit = if limit == 0 { 0 } else { limit.max(weighed) };
        self.nearest.of(probes, index, limit).clone_into(&mut self.found);
        self.best = self.found.first().map_or(0.0, |best| best.value);
        self.total =
            self.found.iter().take(weighed).map(|near| self.weight(near.value)).sum::<f32>().max(1.0);
    }

    fn weight(&self, cosine: f32) -> f32 {
        (self.sharpness * (cosine - self.best).min(0.0)).exp()
    }

    fn share(&self, cosine: f32) -> f32 {
        self.weight(cosine) / self.total
    }

    fn nearer_than(&self, cosine: f32) -> f32 {
        self.found.partition_point(|near| near.value > cosine) as f32
    }
}

pub(super) struct Search<'a> {
    spaces: &'a Spaces,
    /// Those of the block's items.
    probes: Vec<Probe>,
    /// The latest item's index among them.
    index: usize,
    names: Shortlist<'a>,
    centroids: Shortlist<'a>,
    neighbours: Shortlist<'a>,
    /// By label.
    scores: Accumulator,
    leaders: Vec<Entry>,
}

impl<'a> Search<'a> {
    pub fn new(spaces: &'a Spaces) -> Self {
        Self {
            spaces,
            probes: Vec::new(),
            index: 0,
            names: Shortlist::new(&spaces.names, SHARPNESS),
            centroids: Shortlist::new(&spaces.centroids, SHARPNESS),
            neighbours: Shortlist::new(&spaces.examples, VOTE_SHARPNESS),
            scores: Accumulator::new(spaces.truth.width()),
            leaders: Vec::new(),
        }
    }

    /// Adds how like each candidate's name is to those of the strongest.
    fn describe_likeness(
        &mut self,
        pool: &CandidatePool,
        whole: &CandidatePool,
        rows: &mut TypedPart<MeaningMeasures>,
    ) {
        whole.candidates().clone_into(&mut self.leaders);
        self.leaders.retain(|leader| leader.value > 0.0);
        rank(&mut self.leaders, LEADERS);
        let all: f32 = self.leaders.iter().map(|leader| leader.value).sum();
        for leader in &self.leaders {
            let Some(name) = self.spaces.names.get(leader.id) else { continue };
            let mut values = vec![0.0; self.spaces.names.length()];
            name.add_to(&mut values, 1.0);
            let probe = Probe::new(&values);
            for (slot, candidate) in
                pool.candidates().iter().enumerate().filter(|(_, other)| other.id != leader.id)
            {
                let Some(cosine) = self.names.nearest.product(&probe, candidate.id) else { continue };
                let row = &mut rows[slot];
                row.echo += cosine * leader.value / all.max(f32::EPSILON);
                row.likest_leader = row.likest_leader.max(cosine);
                if leader.value > candidate.value {
                    row.likest_stronger = row.likest_stronger.max(cosine);
                }
            }
        }
    }
}

impl Scorer for Search<'_> {
    fn search(&mut self, block: &[Item]) {
        let embeddings =
            Vectors::of(self.spaces.names.length(), block.iter().map(|item| &item.embedding[..]));
        self.probes.clear();
        self.spaces.map.for_each(&embeddings, 0..block.len(), |mapped| self.probes.push(Probe::new(mapped)));
        for shortlist in [&mut self.names, &mut self.centroids, &mut self.neighbours] {
            shortlist.nearest.forget();
        }
    }

    fn propose(
        &mut self,
        Request { index, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        let Limits { neighbours, breadth } = self.spaces.limits;
        self.index = index;
        self.names.find(&self.probes, index, limit, WEIGHED);
        self.centroids.find(&self.probes, index, limit, WEIGHED);
        self.neighbours.find(&self.probes, index, neighbours, neighbours);
        let kinds = if self.names.found.is_empty() { 2.0 } else { 3.0 };
        for shortlist in [&self.names, &self.centroids] {
            self.scores.add_with(&shortlist.found, |cosine| shortlist.share(cosine) / kinds);
        }
        self.scores.add_rows(&self.spaces.truth, &self.neighbours.found, |cosine| {
            self.neighbours.share(cosine) / kinds
        });
        self.scores.drain_into(ranking);
        rank(ranking, limit.saturating_mul(breadth));
        self
    }
}

impl Findings for Search<'_> {
    fn describe(&mut self, _item: &Item, pool: &CandidatePool, whole: &CandidatePool, part: Part) {
        let Self { names, centroids, neighbours, .. } = &*self;
        let probe = &self.probes[self.index];
        if probe.is_zero() {
            return;
        }
        let mut rows = part.typed::<MeaningMeasures>();
        for (slot, candidate) in pool.candidates().iter().enumerate() {
            let name = names.nearest.product(probe, candidate.id);
            let centroid = centroids.nearest.product(probe, candidate.id).or(name).unwrap_or(0.0);
            rows[slot] = MeaningMeasures {
                name: name.unwrap_or(0.0),
                best_name: names.best,
                name_share: name.map_or(0.0, |name| names.share(name)),
                nearer_names: names.nearer_than(name.unwrap_or(0.0)),
                centroid,
                best_centroid: centroids.best,
                centroid_share: centroids.share(centroid),
                nearer_centroids: centroids.nearer_than(centroid),
                nearest_of_all: neighbours.best,
                ..MeaningMeasures::default()
            };
        }
        for near in &neighbours.found {
            let vote = neighbours.share(near.value);
            for slot in self.spaces.truth.row(near.index()).iter().filter_map(|label| pool.slot(label.id)) {
                rows[slot].vote += vote;
                rows[slot].nearest_with_it = rows[slot].nearest_with_it.max(near.value);
            }
        }
        self.describe_likeness(pool, whole, &mut rows);
    }

    fn reasons(&self, _item: &Item, label: u32) -> Vec<Reason> {
        let Spaces { truth, example_names, .. } = self.spaces;
        let by_example = |near: &Entry| Reason {
            ground: Ground::Example { name: example_names.get(near.index()).into(), index: near.index() },
            weight: near.value,
        };
        let by_name = self.names.nearest.product(&self.probes[self.index], label);
        let with_it = self.neighbours.found.iter().filter(|near| truth.contains(near.index(), label));
        with_it
            .map(by_example)
            .chain(by_name.map(|weight| Reason { ground: Ground::Name(label), weight }))
            .collect()
    }
}
