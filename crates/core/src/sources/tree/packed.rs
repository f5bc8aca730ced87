//! A node's weights in two bytes each, and the product of an item's vector with them.
//!
//! A feature's low bits pick a bucket. A bucket is a run of 16-bit units: for each of its features a
//! *key* (top bit set, then the feature's other bits), followed by that feature's weights (7 bits
//! for the child, 8 for the value). Finding a feature is one SIMD comparison with about one cache line.

use crate::sparse::Entry;
use crate::store::prefetch;
use fearless_simd::{prelude::*, u16x32};

/// The most children that a node can have.
pub(super) const CHILDREN: usize = 128;
const KEY: u16 = 0x8000;
/// Units compared at once. That many units of padding must follow the last node.
pub(super) const WINDOW: usize = 32;
/// Ends a node's last run of weights. It is no feature's key.
pub(super) const END: u16 = u16::MAX;

/// A value's byte is a sign and a 7-bit float from 1/16 to 15.5, with an error of at most 3%.
const SMALLEST: u32 = 0.0625f32.to_bits() >> 19;
const VALUES: [f32; 256] = {
    let (mut values, mut byte) = ([0.0; 256], 0);
    while byte < 256 {
        values[byte as usize] = f32::from_bits((byte >> 7) << 31 | (SMALLEST + (byte & 127)) << 19);
        byte += 1;
    }
    values
};

/// One weight, ready for [`pack`].
#[inline]
pub(super) fn weight(feature: u32, child: usize, value: f32) -> (u32, u16) {
    let size = ((value.abs().to_bits() + (1 << 18)) >> 19).saturating_sub(SMALLEST).min(127);
    (feature, (child as u16) << 8 | ((value.to_bits() >> 31) << 7 | size) as u16)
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
    let buckets = (weights.len() / 24).max(width / usize::from(KEY - 1) + 1).next_power_of_two();
    let (mask, bits) = (buckets as u32 - 1, buckets.trailing_zeros());
    let mut ends = vec![0u32; buckets];
    weights.iter().for_each(|&(feature, _)| ends[(feature & mask) as usize] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += std::mem::replace(end, total);
    }
    let mut sorted = vec![0u32; weights.len()];
    for &(feature, unit) in weights {
        let end = &mut ends[(feature & mask) as usize];
        sorted[*end as usize] = (feature >> bits) << 16 | u32::from(unit);
        *end += 1;
    }

    let (mut directory, mut units) = (Vec::with_capacity(buckets + 1), vec![END; 2 * weights.len() + 1]);
    let (mut start, mut len) = (0, 0);
    for end in ends {
        directory.push(len as u32);
        let bucket = &mut sorted[start..end as usize];
        bucket.sort_unstable();
        let mut last = 0;
        for &both in &*bucket {
            let key = KEY | (both >> 16) as u16;
            units[len] = key;
            len += usize::from(key != last);
            units[len] = both as u16;
            (len, last) = (len + 1, key);
        }
        start = end as usize;
    }
    directory.push(len as u32);
    Packed { directory, units: units[..=len].to_vec() }
}

/// Starts loading the buckets that [`add_products`] will read.
#[inline(always)]
pub(super) fn prefetch_buckets(directory: &[u32], units: &[u16], vector: &[Entry]) {
    let mask = directory.len() - 2;
    for feature in vector {
        let start = directory[feature.index() & mask] as usize;
        prefetch(units, start);
        prefetch(units, start + WINDOW - 1);
    }
}

/// Adds to each child's margin the product of `vector` with its weights.
#[inline(always)]
pub(super) fn add_products<S: Simd>(
    simd: S,
    directory: &[u32],
    units: &[u16],
    vector: &[Entry],
    margins: &mut [f32; CHILDREN],
) {
    let (mask, bits) = (directory.len() - 2, (directory.len() - 1).trailing_zeros());
    for feature in vector {
        let bucket = feature.index() & mask;
        let (mut at, end) = (directory[bucket] as usize, directory[bucket + 1] as usize);
        let key = KEY | (feature.id >> bits) as u16;
        let found = loop {
            let first =
                u16x32::from_slice(simd, &units[at..at + WINDOW]).simd_eq(key).to_bitmask().trailing_zeros()
                    as usize;
            if first < WINDOW || at + WINDOW >= end {
                break at + first;
            }
            at += WINDOW;
        };
        if found < end {
            for &unit in units[found + 1..].iter().take_while(|&&unit| unit < KEY) {
                margins[usize::from(unit >> 8)] += VALUES[usize::from(unit & 255)] * feature.value;
            }
        }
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
                dispatch!(level, simd => add_products(simd, &packed.directory, &packed.units, &sparse, &mut margins));
                for (child, margin) in margins.iter().enumerate() {
                    let terms = || vector.iter().filter_map(|(&id, x)| Some(x * signed(*weights.get(&(id, child))?)));
                    prop_assert!((margin - terms().sum::<f32>()).abs() <= terms().map(f32::abs).sum::<f32>() / 31.0);
                }
            }
        }
    }
}
