//! TF-IDF weights, and vectors of unit length.

use crate::sparse::Entry;
use crate::store::Array;
use serde::{Deserialize, Serialize};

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

/// How much of a term or a query an item has.
pub(super) struct Frequency {
    /// Its id, if it has one.
    pub id: Option<u32>,
    pub value: f32,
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

    /// Appends a part of unit length, whose columns start at `first_column`. Unknown ids add to its
    /// length but get no entry; `unknown_squares` is the sum of the squares of any more such frequencies.
    pub fn append(
        &self,
        frequencies: impl Iterator<Item = Frequency>,
        mut unknown_squares: f64,
        first_column: usize,
        vector: &mut Vec<Entry>,
    ) {
        let start = vector.len();
        let known = &*self.known;
        for Frequency { id, value } in frequencies {
            let idf = id.and_then(|id| known.get(id as usize)).copied().unwrap_or(0.0);
            match id {
                Some(id) if idf > 0.0 => vector.push(Entry::new(first_column as u32 + id, value * idf)),
                _ => unknown_squares += f64::from(value).powi(2),
            }
        }
        normalise(&mut vector[start..], unknown_squares * f64::from(self.unknown).powi(2));
    }
}
