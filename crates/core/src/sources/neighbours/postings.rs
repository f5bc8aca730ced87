//! An inverted index in four bytes an entry. Small entries let more of the lists stay in the processor's caches.

use crate::sparse::{Entry, Matrix};
use crate::store::file::valid_offsets;
use crate::store::{Array, prefetch};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// With more examples, a sum for each would leave the processor's caches anyway.
const EXAMPLE_BITS: u32 = 19;
const WEIGHT_BITS: u32 = u32::BITS - EXAMPLE_BITS;
/// Postings that are unpacked at once.
pub(super) const LANES: usize = 16;

/// An example, below its weight from 0 to 1.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Posting(u32);

impl Posting {
    pub fn new(example: Entry) -> Self {
        let steps = 1u32 << WEIGHT_BITS;
        let weight = ((example.value * steps as f32 + 0.5) as u32).min(steps - 1);
        Self(weight << EXAMPLE_BITS | example.id)
    }

    #[inline]
    pub fn example(self) -> u32 {
        self.0 % (1 << EXAMPLE_BITS)
    }

    /// The examples of some postings, and their weights times a whole number below 2¹⁶, rounded.
    #[inline(always)]
    pub fn unpack<S: Simd>(simd: S, postings: &[Self; LANES], factor: u32) -> [u32x16<S>; 2] {
        const HALF: u32 = 1 << (WEIGHT_BITS - 1);
        let bits = u32x16::from_slice(simd, bytemuck::cast_slice(postings));
        [bits & ((1 << EXAMPLE_BITS) - 1), ((bits >> EXAMPLE_BITS) * factor + HALF) >> WEIGHT_BITS]
    }
}

/// For each feature, the examples that have it.
#[derive(Serialize, Deserialize)]
pub(super) struct Postings {
    offsets: Array<u64>,
    postings: Array<Posting>,
}

impl Postings {
    /// The same as `index`, unless that has too many examples or a negative weight.
    pub fn of(index: &Matrix) -> Option<Self> {
        let fits =
            index.width() <= 1 << EXAMPLE_BITS && index.entries().iter().all(|entry| entry.value >= 0.0);
        let ends = (0..index.height()).map(|feature| index.span(feature).end as u64);
        fits.then(|| Self {
            offsets: std::iter::once(0).chain(ends).collect(),
            postings: index.entries().iter().copied().map(Posting::new).collect(),
        })
    }

    pub fn is_valid(&self, examples: usize) -> bool {
        let last = self.postings.iter().map(|posting| posting.example()).max();
        valid_offsets(&self.offsets, self.postings.len())
            && last.is_none_or(|last| (last as usize) < examples)
    }

    #[inline]
    pub fn span(&self, feature: usize) -> Range<usize> {
        self.offsets.get(feature..feature + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    /// The lists, one after the other.
    pub fn all(&self) -> &[Posting] {
        &self.postings
    }

    #[inline]
    pub fn prefetch_span(&self, feature: usize) {
        prefetch(&self.offsets, feature);
    }
}
