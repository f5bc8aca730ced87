//! What a file of outside scores looks like, to tell one classifier's from another's.

use crate::items::Scores;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The most items to look at. Their shares are then right to about 0.01.
const SAMPLED_ITEMS: usize = 10_000;
const BUCKETS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Histogram([u32; BUCKETS]);

impl Histogram {
    fn shares(&self) -> [f64; BUCKETS] {
        let total: f64 = self.0.iter().copied().map(f64::from).sum();
        self.0.map(|count| f64::from(count) / total.max(1.0))
    }

    /// The share that would have to move to another bucket to make the two alike.
    fn distance(&self, other: &Self) -> f64 {
        let gaps = self.shares().into_iter().zip(other.shares()).map(|(ours, theirs)| (ours - theirs).abs());
        gaps.sum::<f64>() / 2.0
    }
}

/// A classifier's habits, apart from the scale of its scores.
#[derive(Default, Serialize, Deserialize)]
pub struct ScoreProfile {
    /// The items that have scores, by the binary logarithm of their number of labels.
    lengths: Histogram,
    /// Their labels, by the hash of the key.
    labels: Histogram,
}

impl ScoreProfile {
    /// The number of items that it describes.
    pub fn items(&self) -> usize {
        self.lengths.0.iter().map(|&count| count as usize).sum()
    }

    /// How far the two differ in labels an item, from 0 to 1.
    pub fn length_distance(&self, other: &Self) -> f64 {
        self.lengths.distance(&other.lengths)
    }

    /// How far the two differ in which labels they propose, from 0 to 1.
    pub fn label_distance(&self, other: &Self) -> f64 {
        self.labels.distance(&other.labels)
    }
}

/// Some of a file's items, evenly spaced.
pub struct ScoreSample {
    /// Their profile.
    pub profile: ScoreProfile,
    /// All their scores, rising.
    pub scores: Vec<f32>,
}

impl ScoreSample {
    /// Samples those of the first `items` that have scores.
    pub fn new(file: &Scores, items: usize) -> Self {
        let scored = || file.ranked.rows().take(items).filter(|row| !row.is_empty());
        let step = scored().count().div_ceil(SAMPLED_ITEMS).max(1);
        let mut profile = ScoreProfile::default();
        let mut scores = Vec::new();
        for row in scored().step_by(step) {
            profile.lengths.0[row.len().ilog2() as usize] += 1;
            for label in row {
                let hash = xxh3_64(file.labels.get(label.index()).as_bytes());
                profile.labels.0[(hash % BUCKETS as u64) as usize] += 1;
                scores.push(label.value);
            }
        }
        scores.sort_unstable_by(f32::total_cmp);
        Self { profile, scores }
    }
}
