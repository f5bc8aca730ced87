//! Finds a row's best entries.
//!
//! Entries are ordered as integer *keys*, where smaller is better. Most rows are short, and sorting those is
//! mostly mispredicted branches, so each key is instead compared with all others, eight at a time.

use super::Entry;
use fearless_simd::{Level, dispatch, prelude::*, u64x8};

const LANES: usize = 8;
/// The most keys that are compared with one another.
const MOST_COUNTED: usize = 128;
/// The highest limit for which the best few can be expected to fit in that many.
const MOST_WANTED: usize = 56;
/// A row this much longer than the limit is thinned first.
const WORTH_THINNING: usize = 32;
/// Pads a row. Its key is the largest.
const WORST: Entry = Entry { id: u32::MAX, value: f32::from_bits(u32::MAX) };

type Keys = [u64; MOST_COUNTED + LANES];

/// Turns an entry's bits, which have the value above the id, into its key, and back.
#[inline(always)]
fn flip(bits: u64) -> u64 {
    let ones_if_negative = (bits as i64 >> 63) as u64;
    // A positive float has all bits but its sign inverted. A negative one is in order already.
    bits ^ (!ones_if_negative >> 33 << 32)
}

#[inline(always)]
fn keys_of<S: Simd>(simd: S, entries: &[Entry; LANES]) -> u64x8<S> {
    let bits = u64x8::load_array(simd, bytemuck::cast(*entries));
    bits.simd_ge(1 << 63).select(bits, bits ^ flip(0))
}

/// The first `len` keys in order.
#[inline(always)]
fn sorted<S: Simd>(simd: S, keys: &Keys, len: usize) -> Keys {
    let zero = u64x8::splat(simd, 0);
    let one = u64x8::splat(simd, 1);
    let mut sorted = [0; _];
    for first in (0..len).step_by(LANES) {
        let own = u64x8::from_slice(simd, &keys[first..first + LANES]);
        let mut places = zero;
        for &other in &keys[..len] {
            // Selecting among constants keeps one step from waiting for the last one's selection.
            places += own.simd_gt(other).select(one, zero);
        }
        for (&place, &key) in places.as_slice().iter().zip(&keys[first..len]) {
            sorted[place as usize] = key;
        }
    }
    // Equal keys took the same place, and left those after it empty.
    let mut before = 0;
    for key in &mut sorted[..len] {
        before = before.max(*key);
        *key = before;
    }
    sorted
}

/// A key that at least `limit` of some keys reach, and seldom twice as many. They are dealt into groups, and
/// that many groups' best reach it.
#[inline(always)]
fn bound<S: Simd>(simd: S, chunks: &[[Entry; LANES]], limit: usize) -> u64 {
    let vectors = (limit + limit / 2).div_ceil(LANES);
    let mut bests: Keys = [u64::MAX; _];
    for (first, bests) in bests.as_chunks_mut::<LANES>().0[..vectors].iter_mut().enumerate() {
        let mut best = u64x8::splat(simd, u64::MAX);
        for index in (first..chunks.len()).step_by(vectors) {
            best = best.min(keys_of(simd, &chunks[index]));
        }
        best.store_slice(bests);
    }
    sorted(simd, &bests, vectors * LANES)[limit - 1]
}

/// Ranks a row if it or the `limit` is short, and tells whether it did.
#[inline(always)]
fn rank_few<S: Simd>(simd: S, row: &mut Vec<Entry>, limit: usize) -> bool {
    let len = row.len();
    let is_thinned = limit <= MOST_WANTED && len > limit + WORTH_THINNING;
    if !is_thinned && len > MOST_COUNTED / 2 + LANES {
        return false;
    }
    row.extend_from_slice(&[WORST; LANES]);
    let chunks = &row.as_chunks().0[..len.div_ceil(LANES)];
    let bound = if is_thinned { bound(simd, chunks, limit) } else { u64::MAX };
    let mut kept: Keys = [0; _];
    let mut count = 0;
    for chunk in chunks {
        if count > MOST_COUNTED - LANES {
            row.truncate(len);
            return false;
        }
        let keys = keys_of(simd, chunk);
        let is_kept = keys.simd_le(bound);
        keys.compress(is_kept).store_slice(&mut kept[count..count + LANES]);
        count += is_kept.to_bitmask().count_ones() as usize;
    }
    let sorted = sorted(simd, &kept, count.min(len));
    row.truncate(limit);
    for (entry, &key) in row.iter_mut().zip(&sorted) {
        *entry = bytemuck::cast(flip(key));
    }
    true
}

/// Lets `arrange` order the row by its keys.
fn as_keys(row: &mut [Entry], arrange: impl FnOnce(&mut [[u32; 2]])) {
    let keys: &mut [[u32; 2]] = bytemuck::cast_slice_mut(row);
    let flip_all = |keys: &mut [[u32; 2]]| {
        for key in keys {
            *key = bytemuck::cast(flip(integer(key)));
        }
    };
    flip_all(keys);
    arrange(keys);
    flip_all(keys);
}

#[inline(always)]
fn integer(key: &[u32; 2]) -> u64 {
    bytemuck::cast(*key)
}

/// Cuts a row to a `limit` that is no more than its length, and tells whether it is in order as well.
fn cut(row: &mut Vec<Entry>, limit: usize) -> bool {
    if dispatch!(Level::new(), simd => rank_few(simd, row, limit)) {
        return true;
    }
    if row.len() > limit {
        as_keys(row, |keys| _ = keys.select_nth_unstable_by_key(limit, integer));
        row.truncate(limit);
    }
    false
}

/// Cuts a row to its `limit` largest values (0: no cut), in no particular order. Ties go to the lower id.
pub fn keep_best(row: &mut Vec<Entry>, limit: usize) {
    if limit > 0 && row.len() > limit {
        cut(row, limit);
    }
}

/// As [`keep_best`], but leaves the row best first.
pub fn rank(row: &mut Vec<Entry>, limit: usize) {
    let limit = if limit == 0 { row.len() } else { limit.min(row.len()) };
    if row.len() > 1 && !cut(row, limit) {
        as_keys(row, |keys| keys.sort_unstable_by_key(integer));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ranking_equals_a_full_sort(
            entries in prop::collection::vec((0u32..200, -4i8..5), 0..400),
            shortening in 1usize..8,
            ids in 1u32..200,
            limit in 0usize..80,
        ) {
            let entry = |&(id, value): &(u32, i8)| Entry::new(id % ids, f32::from(value) / 3.0);
            let row: Vec<Entry> = entries.iter().step_by(shortening).map(entry).collect();
            let mut expected = row.clone();
            expected.sort_by(|a, b| b.value.total_cmp(&a.value).then(a.id.cmp(&b.id)));
            expected.truncate(if limit > 0 { limit } else { row.len() });
            for level in crate::dense::levels().into_iter().filter(|_| !row.is_empty()) {
                let mut ranked = row.clone();
                let is_ranked = dispatch!(level, simd => rank_few(simd, &mut ranked, expected.len()));
                prop_assert_eq!(&ranked, if is_ranked { &expected } else { &row });
            }
            let mut ranked = row;
            rank(&mut ranked, limit);
            prop_assert_eq!(ranked, expected);
        }
    }
}
