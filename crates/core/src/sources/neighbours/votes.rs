//! The votes of an item's nearest examples for their labels.

use crate::dense::floats::higher;
use crate::evidence::measures;
use crate::sparse::{Entry, Matrix, Numbering};

/// A neighbour's vote is its similarity to this power, so that the nearest few decide.
const VOTE_POWER: i32 = 3;
/// Labels of an example that are copied at once, however few it has.
const COPIED: usize = 8;

measures! {
    /// What the examples nearest to an item say of a label.
    pub struct VoteMeasures {
        vote: "vote", log(1e-4);
        /// Its share of the neighbours' plain similarities.
        flat_vote: "flat vote", log(0.01);
        /// Its share of the votes, when each is split among the neighbour's labels.
        split_vote: "lightly labelled vote", log(0.001);
        /// Its share of the votes of the neighbours by text alone.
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

/// What one neighbour gives each of its labels, or all give one.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    pub power: f32,
    pub similarity: f32,
    pub split_power: f32,
    /// The highest similarity.
    pub nearest: f32,
}

impl Vote {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.power += other.power;
        self.similarity += other.similarity;
        self.split_power += other.split_power;
        self.nearest = higher(self.nearest, other.nearest);
    }
}

/// For one item at a time.
#[derive(Default)]
pub(super) struct Votes {
    numbers: Numbering,
    /// By a label's number.
    sums: Vec<Vote>,
    labels: Vec<u32>,
    /// What each neighbour gives.
    cast: Vec<Vote>,
    /// Each label of each neighbour, and that neighbour's index.
    ballots: Vec<Entry>,
    voters: Vec<u32>,
    /// The sums over all neighbours. They can be divided by.
    pub all_power: f32,
    pub all_similarity: f32,
    /// The neighbours' numbers of labels, weighted by their votes.
    pub mean_labels: f32,
}

impl Votes {
    /// Lists the neighbours' labels end to end. A loop for each would mispredict its length.
    fn collect_ballots(&mut self, nearest: &[Entry], truth: &Matrix) {
        truth.prefetch_rows(nearest);
        self.cast.clear();
        self.ballots.clear();
        self.voters.clear();
        let mut all_labels = 0.0;
        for (near, voter) in nearest.iter().zip(0..) {
            let span = truth.span(near.index());
            let end = self.ballots.len() + span.len();
            match truth.entries()[span.start..].first_chunk::<COPIED>() {
                Some(chunk) if span.len() <= COPIED => {
                    self.ballots.extend_from_slice(chunk);
                    self.voters.extend_from_slice(&[voter; COPIED]);
                }
                _ => {
                    self.ballots.extend_from_slice(truth.row(near.index()));
                    self.voters.resize(end, voter);
                }
            }
            self.ballots.truncate(end);
            self.voters.truncate(end);
            let power = near.value.powi(VOTE_POWER);
            all_labels += power * span.len() as f32;
            let split_power = power / span.len() as f32;
            self.cast.push(Vote { power, similarity: near.value, split_power, nearest: near.value });
        }
        self.all_power = self.cast.iter().map(|vote| vote.power).sum::<f32>() + f32::MIN_POSITIVE;
        self.all_similarity = self.cast.iter().map(|vote| vote.similarity).sum::<f32>() + f32::MIN_POSITIVE;
        self.mean_labels = all_labels / self.all_power;
    }

    /// Counts the votes of the `nearest` examples, whose labels are `truth`.
    pub fn count(&mut self, nearest: &[Entry], truth: &Matrix) {
        self.collect_ballots(nearest, truth);
        self.numbers.clear();
        self.sums.clear();
        self.sums.resize(self.ballots.len() + 1, Vote::default());
        self.labels.resize(self.sums.len(), 0);
        let cast = &self.cast[..];
        let sums = &mut self.sums[..];
        let labels = &mut self.labels[..];
        let mut ballots = self.ballots.iter().zip(&self.voters);
        self.numbers.add_all(self.ballots.iter().map(|label| label.id), |number| {
            let Some((label, &voter)) = ballots.next() else { return };
            sums[number].add(cast[voter as usize]);
            labels[number] = label.id;
        });
    }

    /// The votes for a label, if any.
    #[inline]
    pub fn of(&self, label: u32) -> Vote {
        self.sums[self.numbers.get(label)]
    }

    /// Each label that has a vote, with its share of all.
    pub fn shares(&self) -> impl Iterator<Item = Entry> {
        let numbers = 1..self.numbers.count() + 1;
        let sums = self.labels[numbers.clone()].iter().zip(&self.sums[numbers]);
        sums.map(|(&label, sum)| Entry::new(label, sum.power / self.all_power))
    }
}
