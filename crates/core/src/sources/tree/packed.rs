//! A node's weights in two bytes each, and the product of an item's vector with them.
//!
//! A feature's low bits pick a bucket. A bucket is a run of 16-bit units: for each of its features a
//! *key* (top bit set, then the feature's other bits), followed by that feature's weights (7 bits
//! for the child, 8 for the value). Finding a feature is one SIMD comparison with about one cache line.

use crate::sparse::Entry;
use crate::store::prefetch;
use fearless_simd::{prelude::*, u16x16, u16x32};

/// The most children that a node can have.
pub(super) const CHILDREN: usize = 128;
/// The bit that tells a key from a weight.
const KEY: u16 = 0x8000;
/// A weight's child lies above the byte of its value.
const CHILD_SHIFT: u32 = u8::BITS;
/// The fewest weights that a bucket is meant for, so that most buckets fit in about one window.
const BUCKET_WEIGHTS: usize = 12;
/// Units compared at once. That many units of padding must follow the last node.
pub(super) const WINDOW: usize = 32;
/// Ends a node's last run of weights. It is no feature's key.
pub(super) const END: u16 = u16::MAX;

/// A value's byte is a sign and a 7-bit float from 1/16 to 15.5, with an error of at most 3%.
const SIZE_BITS: u32 = 7;
const LARGEST_SIZE: u32 = (1 << SIZE_BITS) - 1;
/// The low bits of an `f32` that a size lacks: it keeps 4 of the 23 of the fraction.
const DROPPED_BITS: u32 = 19;
/// The sign bit of an `f32`.
const SIGN_SHIFT: u32 = 31;
/// The kept bits of 1/16, from which sizes count.
const SMALLEST: u32 = 0.0625f32.to_bits() >> DROPPED_BITS;
/// The value of each byte.
const VALUES: [f32; 256] = {
    let mut values = [0.0; 256];
    let mut byte = 0;
    while byte < 256 {
        let sign = byte >> SIZE_BITS;
        let size = byte & LARGEST_SIZE;
        values[byte as usize] = f32::from_bits(sign << SIGN_SHIFT | (SMALLEST + size) << DROPPED_BITS);
        byte += 1;
    }
    values
};

/// One weight, ready for [`pack`]: its feature and its unit.
#[inline]
pub(super) fn weight(feature: u32, child: usize, value: f32) -> (u32, u16) {
    let half_step = 1 << (DROPPED_BITS - 1);
    let rounded = (value.abs().to_bits() + half_step) >> DROPPED_BITS;
    let size = rounded.saturating_sub(SMALLEST).min(LARGEST_SIZE);
    let sign = value.to_bits() >> SIGN_SHIFT;
    let byte = (sign << SIZE_BITS | size) as u16;
    (feature, (child as u16) << CHILD_SHIFT | byte)
}

/// The weights of one node.
#[derive(Default)]
pub(super) struct Packed {
    /// Where each bucket starts, and where the last ends.
    pub directory: Vec<u32>,
    pub units: Vec<u16>,
}

/// Packs the weights of a node, whose features lie below `width`.
pub(super) fn pack(weights: &[(u32, u16)], width: usize) -> Packed {
    // What is left of a feature must fit in a key, and differ from `END`.
    let fewest_buckets = width / usize::from(KEY - 1) + 1;
    let buckets = (weights.len() / BUCKET_WEIGHTS).max(fewest_buckets).next_power_of_two();
    let bucket_mask = buckets as u32 - 1;
    let bucket_bits = buckets.trailing_zeros();

    // A counting sort: each bucket's count becomes its start, and then moves on to its end.
    let mut offsets = vec![0u32; buckets];
    for &(feature, _) in weights {
        offsets[(feature & bucket_mask) as usize] += 1;
    }
    let mut total = 0;
    for offset in &mut offsets {
        let count = *offset;
        *offset = total;
        total += count;
    }
    // The rest of each feature lies above its unit, so that a bucket sorts as plain integers.
    let mut sorted = vec![0u32; weights.len()];
    for &(feature, unit) in weights {
        let offset = &mut offsets[(feature & bucket_mask) as usize];
        sorted[*offset as usize] = (feature >> bucket_bits) << u16::BITS | u32::from(unit);
        *offset += 1;
    }

    let mut directory = Vec::with_capacity(buckets + 1);
    let mut units = vec![END; 2 * weights.len() + 1];
    let mut start = 0;
    let mut len = 0;
    for end in offsets {
        directory.push(len as u32);
        let bucket = &mut sorted[start..end as usize];
        bucket.sort_unstable();
        let mut last_key = 0;
        for &keyed in &*bucket {
            let key = KEY | (keyed >> u16::BITS) as u16;
            // A repeated key is written and then overwritten, which needs no branch.
            units[len] = key;
            len += usize::from(key != last_key);
            units[len] = keyed as u16;
            len += 1;
            last_key = key;
        }
        start = end as usize;
    }
    directory.push(len as u32);
    Packed { directory, units: units[..=len].to_vec() }
}

/// Starts loading the buckets that [`Products::add`] will read.
#[inline(always)]
pub(super) fn prefetch_buckets(directory: &[u32], units: &[u16], vector: &[Entry]) {
    let buckets = directory.len() - 1;
    for feature in vector {
        let start = directory[feature.index() & (buckets - 1)] as usize;
        prefetch(units, start);
        prefetch(units, start + WINDOW - 1);
    }
}

/// Weights that are copied at once.
const RUN: usize = 16;
/// Weights that wait to be added up.
const WAITING: usize = 1024;
/// The most features that [`Products::add`] takes: about as many as the first-level cache holds weights for.
pub(super) const FEATURES: usize = 128;

/// Where a feature's weights start, and its value.
#[derive(Clone, Copy, Default)]
struct Found {
    offset: u32,
    value: f32,
}

/// Scratch space for products. Whether a node has a feature, and how many weights, cannot be predicted,
/// so the features are found, their weights lined up and those added in three loops that never ask.
pub(super) struct Products {
    found: [Found; FEATURES + 1],
    units: [u16; WAITING + RUN],
    factors: [f32; WAITING + RUN],
}

impl Default for Products {
    fn default() -> Self {
        Self {
            found: [Found::default(); FEATURES + 1],
            units: [0; WAITING + RUN],
            factors: [0.0; WAITING + RUN],
        }
    }
}

impl Products {
    /// Lists the features that the node has, and returns their number.
    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, directory: &[u32], units: &[u16], features: &[Entry]) -> usize {
        let buckets = directory.len() - 1;
        let bucket_bits = buckets.trailing_zeros();
        let mut len = 0;
        for feature in features {
            let bucket = feature.index() & (buckets - 1);
            let mut offset = directory[bucket] as usize;
            let end = directory[bucket + 1] as usize;
            let key = KEY | (feature.id >> bucket_bits) as u16;
            let found = loop {
                let window = u16x32::from_slice(simd, &units[offset..offset + WINDOW]);
                let first_match = (window.simd_eq(key).to_bitmask() | 1 << WINDOW).trailing_zeros() as usize;
                if (first_match < WINDOW) | (offset + WINDOW >= end) {
                    break offset + first_match;
                }
                offset += WINDOW;
            };
            self.found[len] = Found { offset: found as u32 + 1, value: feature.value };
            // A match past the end belongs to another bucket.
            len += usize::from(found < end);
        }
        len
    }

    #[inline(always)]
    fn add_waiting(&self, waiting: usize, margins: &mut [f32; CHILDREN]) {
        for (&unit, factor) in self.units[..waiting].iter().zip(&self.factors) {
            let child = usize::from(unit >> CHILD_SHIFT) % CHILDREN;
            margins[child] += VALUES[usize::from(unit as u8)] * factor;
        }
    }

    /// Adds to each child's margin the product of some `features` with its weights.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        directory: &[u32],
        units: &[u16],
        features: &[Entry],
        margins: &mut [f32; CHILDREN],
    ) {
        let mut waiting = 0;
        for index in 0..self.find(simd, directory, units, features) {
            let Found { offset, value } = self.found[index];
            let mut offset = offset as usize;
            while let Some(window) = units.get(offset..offset + RUN) {
                if waiting > WAITING {
                    self.add_waiting(waiting, margins);
                    waiting = 0;
                }
                let keys = u16x16::from_slice(simd, window).simd_ge(KEY).to_bitmask();
                let run = (keys | 1 << RUN).trailing_zeros() as usize;
                self.units[waiting..waiting + RUN].copy_from_slice(window);
                self.factors[waiting..waiting + RUN].fill(value);
                waiting += run;
                if run < RUN {
                    break;
                }
                offset += RUN;
            }
        }
        self.add_waiting(waiting, margins);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn products_equal_a_plain_sum_within_the_rounding(
            weights in prop::collection::btree_map((0u32..40, 0..CHILDREN), (0.0625f32..15.0, any::<bool>()), 0..400),
            vector in prop::collection::btree_map(0u32..50, -1.0f32..1.0, 0..30),
            spread in prop::sample::select(vec![1, 64, 32_767, 1_000_003]),
        ) {
            let signed = |(size, negative): (f32, bool)| if negative { -size } else { size };
            let units: Vec<_> = weights.iter().map(|(&(id, child), &value)| weight(id * spread, child, signed(value))).collect();
            let mut packed = pack(&units, 50 * spread as usize);
            packed.units.extend([END; WINDOW]);
            let sparse: Vec<_> = vector.iter().map(|(&id, &value)| Entry::new(id * spread, value)).collect();
            for level in [Level::baseline(), Level::new()] {
                let mut margins = [0.0; CHILDREN];
                dispatch!(level, simd => Products::default().add(simd, &packed.directory, &packed.units, &sparse, &mut margins));
                for (child, margin) in margins.iter().enumerate() {
                    let terms = || vector.iter().filter_map(|(&id, x)| Some(x * signed(*weights.get(&(id, child))?)));
                    prop_assert!((margin - terms().sum::<f32>()).abs() <= terms().map(f32::abs).sum::<f32>() / 31.0);
                }
            }
        }
    }
}
