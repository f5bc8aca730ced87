//! Rules learn from held-out examples which candidates to emit.

pub mod calibrate;
pub mod cut;
pub mod prune;
pub mod threshold;

use rand::prelude::*;
use serde::{Deserialize, Serialize};

/// Names a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleKind {
    /// One source's ranking as it is.
    None,
    /// Drop each label whose held-out precision is below gamma.
    Prune,
    /// Turn all evidence into a probability for each item and label, and emit those that reach gamma.
    #[default]
    Calibrate,
}

impl RuleKind {
    /// All rules.
    pub const ALL: &[Self] = &[Self::None, Self::Prune, Self::Calibrate];

    /// Its name in flags and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Prune => "prune",
            Self::Calibrate => "calibrate",
        }
    }
}

/// The numbers below `items` in a seeded random order.
pub fn shuffled(items: usize, seed: u64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..items as u32).collect();
    order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    order
}

/// The items of one half, out of `items` in random order. A rule is fitted on each half and judged
/// on the other, since its loss on the data that chose it is too good at any size.
pub fn half(items: usize, side: usize) -> std::ops::Range<usize> {
    if side == 0 { 0..items / 2 } else { items / 2..items }
}

/// The half that `item` is not in.
pub fn other_side(items: usize, item: usize) -> usize {
    usize::from(item < items / 2)
}
