//! A short sketch of a sparse vector, after Moulton and Jiang, "Maximally Consistent Sampling and the
//! Jaccard Index of Probability Distributions" (ICDM 2018).
//!
//! In each lane, the vector's features race with speeds that are their squared values. Two vectors
//! have the same winner in a share of the lanes that is about the weight that they share, over the
//! weight that either has.

use crate::sparse::Entry;
use rand::prelude::*;
use std::sync::LazyLock;
use xxhash_rust::xxh3::xxh3_64;

/// The share of equal lanes then has a standard error of at most 0.06.
const LANES: usize = 64;
/// A feature's times are a window of the table, which is small enough to stay in cache.
const WINDOWS: usize = 1 << 13;
/// The last bits of a time are replaced by the feature's tag, so that the least time names the winner.
const TAG: u32 = u16::MAX as u32;

static TIMES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    (0..WINDOWS + LANES).map(|_| -random.random_range(f32::EPSILON..1.0).ln()).collect()
});

/// How alike two items' inputs are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They have little in common.
    #[default]
    Distinct,
    /// They are as alike as a short title and its copy with a few words changed, or as two books of a series.
    Similar,
    /// They are twins.
    Near,
    /// They are as good as the same.
    Same,
}

impl Likeness {
    /// The fewest equal lanes of each degree.
    const SIMILAR_LANES: usize = 29;
    const NEAR_LANES: usize = 42;
    const SAME_LANES: usize = 56;

    /// Whether items so alike are twins.
    pub fn is_twin(self) -> bool {
        self >= Self::Near
    }
}

/// The winner's tag in each lane.
#[derive(Clone, Copy)]
pub(super) struct Sketch([u16; LANES]);

impl Sketch {
    /// The keys by which likely twins are found. Similar items share one of the pairs of lanes 49 times in 50.
    pub const KEYS: usize = 17;

    /// The sketch of a vector, unless it is empty.
    pub fn of(vector: &[Entry]) -> Option<Self> {
        let times = &**TIMES;
        let mut best = [f32::MAX; LANES];
        for feature in vector {
            // Dense vectors have all features, and differ as much in their signs.
            let signed_id = if feature.value < 0.0 { !feature.id } else { feature.id };
            let hash = xxh3_64(&signed_id.to_le_bytes());
            let window = &times[(hash >> 32) as usize % WINDOWS..][..LANES];
            let slowness = 1.0 / (feature.value * feature.value).max(1e-30);
            for (best, time) in best.iter_mut().zip(window) {
                let tagged = f32::from_bits((time * slowness).to_bits() & !TAG | hash as u32 & TAG);
                *best = if tagged < *best { tagged } else { *best };
            }
        }
        (!vector.is_empty()).then(|| Self(best.map(|time| time.to_bits() as u16)))
    }

    /// One of its keys. The first stands for all lanes, so exact copies meet however common their features.
    pub fn key(&self, index: usize) -> u32 {
        let lanes = if index == 0 { &self.0[..] } else { &self.0[2 * index..][..2] };
        xxh3_64(bytemuck::cast_slice(lanes)) as u32
    }

    fn equal_lanes(&self, other: &Sketch) -> usize {
        self.0.iter().zip(&other.0).map(|(a, b)| u16::from(a == b)).sum::<u16>().into()
    }

    pub fn likeness(&self, other: &Sketch) -> Likeness {
        match self.equal_lanes(other) {
            Likeness::SAME_LANES.. => Likeness::Same,
            Likeness::NEAR_LANES.. => Likeness::Near,
            Likeness::SIMILAR_LANES.. => Likeness::Similar,
            _ => Likeness::Distinct,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lanes_estimate_the_shared_weight() {
        for (shared, own) in [(0, 10), (10, 10), (30, 5), (8, 0)] {
            let equal_lanes = |trial: u32| {
                let sketch = |side: u32| {
                    let ids = (0..shared).chain(100 * side..100 * side + own);
                    Sketch::of(&ids.map(|id| Entry::new(1000 * trial + id, 0.3)).collect::<Vec<_>>()).unwrap()
                };
                sketch(1).equal_lanes(&sketch(2))
            };
            let found = (0..200).map(equal_lanes).sum::<usize>() as f64 / (200 * LANES) as f64;
            assert!((found - f64::from(shared) / f64::from(shared + 2 * own)).abs() < 0.02, "{found}");
        }
    }
}
