//! What some known labels of an item say of any other: how often the two go together, whether the examples
//! with the most similar labels have it, and whether its name is like theirs.

use super::companions::Companions;
use crate::evidence::measures;
use crate::features::normalise;
use crate::sparse::{Accumulator, Entry, keep_best, rank};

/// The examples with the most similar labels, which vote.
const VOTERS: usize = 30;
const VOTE_POWER: i32 = 3;
/// The examples that one search for those may read.
const BUDGET: usize = 1500;

measures! {
    /// What an item's other known labels say of a label.
    pub struct CompanionMeasures {
        others: "other labels", log(0.5);
        /// The examples that they have between them.
        others_examples: "examples of the others", log(1.0);
        /// The share of one's examples that have this label: the most, the sum, and the mean by examples.
        best_rate: "best rate", log(0.002);
        all_rates: "all rates", log(0.002);
        pooled_rate: "pooled rate", log(0.001);
        /// The share of this label's examples that have one of them: the most, and the sum.
        best_reverse_rate: "best reverse rate", log(0.01);
        all_reverse_rates: "all reverse rates", log(0.01);
        /// How many of them it ever goes with.
        companions: "companions", log(0.5);
        /// The labels that its own examples have beside it, on average.
        usual_others: "usual other labels", log(0.5);
        vote: "vote", log(0.003);
        nearest_with_it: "nearest with it", LINEAR;
        nearest_of_all: "nearest of all", LINEAR;
        /// The same, where each voter's similarity is multiplied by that of its inputs.
        joint_vote: "joint vote", log(0.003);
        best_joint: "best joint similarity", log(0.01);
        best_joint_of_all: "best joint similarity of all", log(0.01);
        /// How well the known labels fit into those of one of its voters: the most of their squared weight.
        best_containment: "best containment", LINEAR;
        /// The share of its name that theirs hold between them, and that the likest holds alone.
        name_coverage: "name coverage", LINEAR;
        best_name_coverage: "best name coverage", LINEAR;
        /// The most of another's name that its own holds.
        reverse_name_coverage: "reverse name coverage", LINEAR;
    }
}

/// An example with labels like the known ones.
#[derive(Clone, Copy)]
struct Voter {
    example: usize,
    similarity: f32,
    /// That times the similarity of its inputs.
    joint: f32,
    /// The share of the known labels' squared weight that it has.
    containment: f32,
}

/// What some known labels say.
pub(super) struct Advice<'a> {
    pub companions: &'a Companions<'a>,
    known: Vec<u32>,
    /// By example.
    similarities: Accumulator,
    /// The item's vector.
    vector: Accumulator,
    voters: Vec<Voter>,
    /// By label: its share of the votes.
    pub votes: Accumulator,
    /// By stem: whether a known label's name has it.
    stems: Accumulator,
    /// By label.
    sums: Accumulator,
}

impl<'a> Advice<'a> {
    pub fn new(companions: &'a Companions<'a>) -> Self {
        Self {
            companions,
            known: Vec::new(),
            similarities: Accumulator::new(companions.truth.height()),
            vector: Accumulator::new(companions.training.vectors.width()),
            voters: Vec::new(),
            votes: Accumulator::new(companions.counts.len()),
            stems: Accumulator::new(companions.by_stem.height()),
            sums: Accumulator::new(companions.counts.len()),
        }
    }

    /// Starts on an item with this vector.
    pub fn begin(&mut self, vector: &[Entry]) {
        self.vector.clear();
        self.vector.add(vector, 1.0);
    }

    fn voter(&self, near: &Entry, known: &[Entry]) -> Voter {
        let Companions { training, truth, .. } = self.companions;
        let vector = training.vectors.row(training.examples[near.index()] as usize);
        let by_inputs: f32 = vector.iter().map(|feature| feature.value * self.vector.get(feature.id)).sum();
        let shared = known.iter().filter(|label| truth.contains(near.index(), label.id));
        Voter {
            example: near.index(),
            similarity: near.value,
            joint: near.value * by_inputs.max(0.0),
            containment: shared.map(|label| label.value * label.value).sum(),
        }
    }

    fn find_voters(&mut self) {
        let Companions { rarities, by_label, truth, .. } = self.companions;
        let mut weighted: Vec<Entry> =
            self.known.iter().map(|&label| Entry::new(label, rarities[label as usize])).collect();
        normalise(&mut weighted, 0.0);
        rank(&mut weighted, 0);
        self.similarities.clear();
        let mut left = BUDGET;
        for label in &weighted {
            let examples = by_label.row(label.index());
            if examples.len() <= left || left == BUDGET {
                self.similarities.add(&examples[..examples.len().min(left)], label.value);
                left = left.saturating_sub(examples.len());
            }
        }
        let mut nearest = Vec::new();
        self.similarities.best_into(VOTERS, &mut nearest);
        self.voters = nearest.iter().map(|near| self.voter(near, &weighted)).collect();
        let total: f32 = nearest.iter().map(|near| near.value.powi(VOTE_POWER)).sum();
        self.votes.clear();
        for near in &nearest {
            self.votes.add_with(truth.row(near.index()), |_| near.value.powi(VOTE_POWER) / total);
        }
    }

    fn describe_votes(&self, label: u32, row: &mut CompanionMeasures) {
        row.vote = self.votes.get(label);
        let mut all_joint_votes = f32::MIN_POSITIVE;
        for voter in &self.voters {
            row.nearest_of_all = row.nearest_of_all.max(voter.similarity);
            row.best_joint_of_all = row.best_joint_of_all.max(voter.joint);
            all_joint_votes += voter.joint * voter.joint;
            if row.vote > 0.0 && self.companions.truth.contains(voter.example, label) {
                row.nearest_with_it = row.nearest_with_it.max(voter.similarity);
                row.best_joint = row.best_joint.max(voter.joint);
                row.best_containment = row.best_containment.max(voter.containment);
                row.joint_vote += voter.joint * voter.joint;
            }
        }
        row.joint_vote /= all_joint_votes;
    }

    /// Takes these as the known labels, and returns the `limit` others that they speak for most.
    pub fn consult(&mut self, known: impl Iterator<Item = u32>, limit: usize) -> Vec<Entry> {
        let Companions { words, by_stem, rates, .. } = self.companions;
        self.known = known.collect();
        self.find_voters();
        self.stems.clear();
        for &label in &self.known {
            self.stems.add(words.of_labels.row(label as usize), 1.0);
            self.sums.add(rates.row(label as usize), (self.known.len() as f32).sqrt().recip());
        }
        for stem in self.stems.entries() {
            self.sums.add(by_stem.row(stem.index()), 1.0);
        }
        for vote in self.votes.entries() {
            self.sums.add(&[vote], 1.0);
        }
        let mut proposed = Vec::new();
        self.sums.drain_into(&mut proposed);
        proposed.retain(|label| self.known.binary_search(&label.id).is_err());
        keep_best(&mut proposed, limit);
        proposed
    }

    /// What they say of a label that is not among them.
    pub fn describe(&self, label: u32) -> CompanionMeasures {
        let Companions { words, counts, usual_others, .. } = self.companions;
        let own_stems = words.of_labels.row(label as usize);
        let mut row = CompanionMeasures {
            others: self.known.len() as f32,
            usual_others: usual_others[label as usize],
            name_coverage: own_stems
                .iter()
                .filter(|stem| self.stems.get(stem.id) > 0.0)
                .map(|stem| stem.value)
                .sum(),
            ..CompanionMeasures::default()
        };
        self.describe_votes(label, &mut row);
        let own_examples = counts[label as usize] as f32 + 1.0;
        for &other in &self.known {
            let examples = counts[other as usize] as f32;
            // A common label's list leaves out a rare companion, whose own list then has the pair.
            let together = (self.companions.rate(other, label) * (examples + 1.0))
                .max(self.companions.rate(label, other) * own_examples);
            row.others_examples += examples;
            row.best_rate = row.best_rate.max(together / (examples + 1.0));
            row.all_rates += together / (examples + 1.0);
            row.pooled_rate += together;
            row.best_reverse_rate = row.best_reverse_rate.max(together / own_examples);
            row.all_reverse_rates += together / own_examples;
            row.companions += f32::from(together > 0.0);
            if row.name_coverage > 0.0 {
                let coverage = |stems: &[Entry], by: u32| -> f32 {
                    stems
                        .iter()
                        .filter(|stem| words.of_labels.contains(by as usize, stem.id))
                        .map(|stem| stem.value)
                        .sum()
                };
                row.best_name_coverage = row.best_name_coverage.max(coverage(own_stems, other));
                row.reverse_name_coverage =
                    row.reverse_name_coverage.max(coverage(words.of_labels.row(other as usize), label));
            }
        }
        row.pooled_rate /= row.others_examples + 1.0;
        row
    }
}
