//! What reviewers decided of some pairs of an item and a label.

use crate::metrics::share;
use crate::store::Array;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Pairs of an item's name and a label's key, by their hashes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PairSet {
    /// In rising order.
    hashes: Array<u64>,
    /// Whether the items go by their rows in one table, which mean nothing in another.
    #[serde(skip)]
    pub is_by_row: bool,
}

fn hash(item: &str, label: &str) -> u64 {
    xxh3_64_with_seed(label.as_bytes(), xxh3_64(item.as_bytes()))
}

impl PairSet {
    /// The set of some pairs.
    pub fn new<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut hashes: Vec<u64> = pairs.map(|(item, label)| hash(item, label)).collect();
        hashes.sort_unstable();
        Self { hashes: hashes.into(), is_by_row: false }
    }

    /// Whether it has no pair.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Whether a model has no use for it once it is saved.
    pub(crate) fn is_not_worth_saving(&self) -> bool {
        self.is_empty() || self.is_by_row
    }

    /// Whether it has a pair.
    #[inline]
    pub fn contains(&self, item: &str, label: &str) -> bool {
        !self.is_empty() && self.hashes.binary_search(&hash(item, label)).is_ok()
    }
}

/// How many pairs got each decision.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// Those accepted.
    pub accepted: usize,
    /// Those rejected.
    pub rejected: usize,
    /// Those left open.
    pub undecided: usize,
    /// The share of the decided ones that were accepted.
    pub accepted_share: Option<f64>,
}

impl Decisions {
    /// Counts each pair's last decision: whether it was accepted, if it was decided.
    pub fn count(decisions: impl Iterator<Item = Option<bool>>) -> Self {
        let mut counts = Self::default();
        for decision in decisions {
            match decision {
                Some(true) => counts.accepted += 1,
                Some(false) => counts.rejected += 1,
                None => counts.undecided += 1,
            }
        }
        let decided = counts.accepted + counts.rejected;
        Self {
            accepted_share: (decided > 0).then(|| share(counts.accepted as f64, decided as f64)),
            ..counts
        }
    }
}

/// The feedback on a collection. The examples' labels already reflect it.
#[derive(Clone, Default)]
pub struct Feedback {
    /// The counts, if any feedback was given.
    pub decisions: Option<Decisions>,
    /// Pairs that are never in doubt.
    pub accepted: PairSet,
    /// Pairs that are never suggested.
    pub rejected: PairSet,
    /// How many of the last examples are known only from it. They may well have more labels than were accepted.
    pub partly_labelled: usize,
}
