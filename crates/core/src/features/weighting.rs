//! TF-IDF weights, and vectors of unit length.

use crate::sparse::Entry;
use crate::store::{Array, prefetch};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// The inverse document frequency of something that `count` of the `examples` have.
pub(crate) fn idf(count: u32, examples: usize) -> f32 {
    1.0 + ((1.0 + examples as f32) / (1.0 + count as f32)).ln()
}

/// Scales `part` so that its squares and `more` add up to 1.
pub(crate) fn normalise(part: &mut [Entry], more: f64) {
    let squares: f64 = part.iter().map(|entry| f64::from(entry.value).powi(2)).sum();
    let length = (more + squares).sqrt();
    if length > 0.0 {
        let factor = 1.0 / length;
        for entry in part {
            entry.value = (f64::from(entry.value) * factor) as f32;
        }
    }
}

/// How much a text has a term that it has so many times.
#[inline]
pub(super) fn term_frequency(count: u32) -> f32 {
    fn exact(count: u32) -> f32 {
        1.0 + (count as f32).ln()
    }
    static USUAL: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|count| exact(count as u32)));
    USUAL.get(count as usize).copied().unwrap_or_else(|| exact(count))
}

/// The inverse document frequencies of terms, or of queries.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rarity {
    /// 0 for one that no example has.
    known: Array<f32>,
    /// That of one which no example has. It is that of a held-out example's own rare words, so that
    /// such an example looks just like a new item.
    unknown: f32,
}

impl Rarity {
    pub fn new(counts: &[u32], examples: usize) -> Self {
        let known = counts.iter().map(|&count| if count == 0 { 0.0 } else { idf(count, examples) });
        Self { known: known.collect(), unknown: idf(1, examples) }
    }

    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// Turns the frequencies by id from `start` on into a part of unit length, whose columns start at
    /// `first_column`. `all_squares` also counts frequencies that have no id. Unknown ones add to the length but
    /// get no entry.
    pub fn weigh(&self, vector: &mut Vec<Entry>, start: usize, all_squares: f64, first_column: usize) {
        let known = &*self.known;
        for entry in &vector[start..] {
            prefetch(known, entry.index());
        }
        let mut known_squares = 0.0;
        let mut len = start;
        for index in start..vector.len() {
            let Entry { id, value } = vector[index];
            let idf = known.get(id as usize).copied().unwrap_or(0.0);
            if idf > 0.0 {
                known_squares += f64::from(value).powi(2);
                vector[len] = Entry::new(first_column as u32 + id, value * idf);
                len += 1;
            }
        }
        vector.truncate(len);
        normalise(
            &mut vector[start..],
            (all_squares - known_squares).max(0.0) * f64::from(self.unknown).powi(2),
        );
    }
}
