//! A value at a column, and the ways to order a row of them.

use bytemuck::{Pod, Zeroable};

/// One stored value of a sparse row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The column.
    pub id: u32,
    /// The value there.
    pub value: f32,
}

impl Entry {
    /// The entry with `value` at column `id`.
    #[inline]
    pub fn new(id: u32, value: f32) -> Self {
        Self { id, value }
    }

    /// The column, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.id as usize
    }
}

/// Maps a float's bits so that larger floats give smaller integers. It is its own inverse.
#[inline]
fn flip(bits: u32) -> u32 {
    let ones_if_negative = (bits as i32 >> 31) as u32;
    // A positive float has all bits but its sign inverted. A negative one is in order already.
    bits ^ (!ones_if_negative >> 1)
}

/// An [`Entry`] while it is being ordered.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Key {
    id: u32,
    /// The value's bits, after [`flip`].
    value: u32,
}

impl Key {
    /// Both fields in one load: on a little-endian processor, the value above the id.
    #[inline]
    fn as_integer(&self) -> u64 {
        bytemuck::cast(*self)
    }
}

/// Lets `arrange` order the row as integers, where smaller is better, which is several times
/// faster than comparing value and then id.
fn as_keys(row: &mut [Entry], arrange: impl FnOnce(&mut [Key])) {
    let keys: &mut [Key] = bytemuck::cast_slice_mut(row);
    for key in &mut *keys {
        key.value = flip(key.value);
    }
    arrange(keys);
    for key in keys {
        key.value = flip(key.value);
    }
}

/// Cuts a row to its `limit` largest values (0: no cut), in no particular order. Ties go to the
/// lower id.
pub fn keep_best(row: &mut Vec<Entry>, limit: usize) {
    if limit > 0 && row.len() > limit {
        as_keys(row, |keys| {
            keys.select_nth_unstable_by_key(limit, Key::as_integer);
        });
        row.truncate(limit);
    }
}

/// Leaves the entries whose value reaches `least`, with no branch on each.
#[inline]
pub fn keep_at_least(row: &mut Vec<Entry>, least: f32) {
    let mut len = 0;
    for index in 0..row.len() {
        let entry = row[index];
        row[len] = entry;
        len += usize::from(entry.value >= least);
    }
    row.truncate(len);
}

/// As [`keep_best`], but by size, for values that may be negative.
pub fn keep_largest(row: &mut Vec<Entry>, limit: usize) {
    if row.len() > limit {
        row.select_nth_unstable_by_key(limit, |entry| {
            let largest_first = !entry.value.abs().to_bits();
            u64::from(largest_first) << 32 | u64::from(entry.id)
        });
        row.truncate(limit);
    }
}

/// As [`keep_best`], but leaves the row best first.
pub fn rank(row: &mut Vec<Entry>, limit: usize) {
    keep_best(row, limit);
    as_keys(row, |keys| keys.sort_unstable_by_key(Key::as_integer));
}

/// Where an id stands in a row. It is ordered by id, and then best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    id: u32,
    rank: usize,
}

/// Orders a row best first, keeping the given order of ties and only the best entry of each id.
/// Other tools round their scores, so their order says more than an id would.
pub fn rank_as_given(row: &mut Vec<Entry>) {
    row.sort_by(|a, b| b.value.partial_cmp(&a.value).unwrap_or(std::cmp::Ordering::Equal));
    keep_first_of_each(row);
}

/// Leaves only the first entry of each id, in the row's order.
pub fn keep_first_of_each(row: &mut Vec<Entry>) {
    let mut bests: Vec<Ranked> =
        row.iter().enumerate().map(|(rank, entry)| Ranked { id: entry.id, rank }).collect();
    bests.sort_unstable();
    bests.dedup_by_key(|best| best.id);
    if bests.len() < row.len() {
        bests.sort_unstable_by_key(|best| best.rank);
        *row = bests.iter().map(|best| row[best.rank]).collect();
    }
}

/// Orders a row by id and adds up the values of each id.
pub fn sum_repeats(row: &mut Vec<Entry>) {
    // Ordering by value too makes each sum the same whatever order the row came in.
    row.sort_unstable_by_key(|entry| u64::from(entry.id) << 32 | u64::from(entry.value.to_bits()));
    row.dedup_by(|next, kept| {
        let repeat = next.id == kept.id;
        if repeat {
            kept.value = (kept.value + next.value).clamp(f32::MIN, f32::MAX);
        }
        repeat
    });
}

/// Orders a row by id and keeps each id once.
pub fn to_set(row: &mut Vec<Entry>) {
    row.sort_unstable_by_key(|entry| entry.id);
    row.dedup_by_key(|entry| entry.id);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ranking_equals_a_full_sort(values in prop::collection::vec(-4i8..5, 0..80), limit in 0usize..30) {
            let mut row: Vec<Entry> = values.iter().enumerate().map(|(id, &v)| Entry::new(id as u32, f32::from(v) / 3.0)).rev().collect();
            let mut expected = row.clone();
            expected.sort_by(|a, b| b.value.total_cmp(&a.value).then(a.id.cmp(&b.id)));
            if limit > 0 {
                expected.truncate(limit);
            }
            rank(&mut row, limit);
            prop_assert_eq!(row, expected);
        }
    }

    #[test]
    fn given_order_settles_ties_and_repeats_keep_their_best() {
        let mut row =
            [(7, 0.5), (3, 0.5), (7, 0.2), (1, 0.9)].map(|(id, value)| Entry::new(id, value)).to_vec();
        rank_as_given(&mut row);
        assert_eq!(row, [Entry::new(1, 0.9), Entry::new(7, 0.5), Entry::new(3, 0.5)]);
    }
}
