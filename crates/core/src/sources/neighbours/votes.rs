//! The votes of an item's nearest examples for their labels.

use crate::evidence::CandidatePool;
use crate::sparse::{Accumulator, Entry, Matrix};

/// A neighbour's vote is its similarity to this power, so that the nearest few decide.
const VOTE_POWER: i32 = 3;
/// Labels of an example that are copied at once, however few it has.
const COPIED: usize = 8;

/// One neighbour.
#[derive(Clone, Copy)]
pub(super) struct Voter {
    pub similarity: f32,
    pub vote: f32,
    /// The number of its labels.
    pub labels: f32,
}

/// For one item at a time.
pub(super) struct Votes {
    pub voters: Vec<Voter>,
    /// Each label of each neighbour, with that neighbour's index as its value's bits. A loop for each would mispredict its length.
    ballots: Vec<Entry>,
    /// By label.
    sums: Accumulator,
    /// The sum of the neighbours' votes. It can be divided by.
    pub total: f32,
}

impl Votes {
    pub fn new(labels: usize) -> Self {
        Self { voters: Vec::new(), ballots: Vec::new(), sums: Accumulator::new(labels), total: 1.0 }
    }

    /// Counts the votes of the `nearest` examples, whose labels are `truth`.
    pub fn count(&mut self, nearest: &[Entry], truth: &Matrix) {
        truth.prefetch_rows(nearest);
        self.voters.clear();
        self.ballots.clear();
        for near in nearest {
            let span = truth.span(near.index());
            let end = self.ballots.len() + span.len();
            let index = f32::from_bits(self.voters.len() as u32);
            let ballot = |label: &Entry| Entry::new(label.id, index);
            match truth.entries()[span.start..].first_chunk::<COPIED>() {
                Some(chunk) if span.len() <= COPIED => self.ballots.extend(chunk.iter().map(ballot)),
                _ => self.ballots.extend(truth.row(near.index()).iter().map(ballot)),
            }
            self.ballots.truncate(end);
            self.voters.push(Voter {
                similarity: near.value,
                vote: near.value.powi(VOTE_POWER),
                labels: span.len() as f32,
            });
        }
        self.total = self.voters.iter().map(|voter| voter.vote).sum::<f32>() + f32::MIN_POSITIVE;
        self.sums.clear();
        let voters = &self.voters[..];
        self.sums.add_with(&self.ballots, |index| voters[index.to_bits() as usize].vote);
    }

    /// The sum of the votes for a label.
    #[inline]
    pub fn of(&self, label: u32) -> f32 {
        self.sums.get(label)
    }

    /// Each label that has a vote, with its share of all.
    pub fn shares(&self) -> impl Iterator<Item = Entry> {
        self.sums.entries().map(|label| Entry::new(label.id, label.value / self.total))
    }

    /// Calls `found` with the slot of each candidate that a neighbour has, and with that neighbour.
    #[inline]
    pub fn for_each_among(&self, pool: &CandidatePool, mut found: impl FnMut(usize, Voter)) {
        pool.for_each_among(&self.ballots, |index, slot| {
            found(slot, self.voters[self.ballots[index].value.to_bits() as usize])
        });
    }
}
