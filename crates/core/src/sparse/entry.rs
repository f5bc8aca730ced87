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

/// As [`keep_best`](super::keep_best), but by size, for values that may be negative.
pub fn keep_largest(row: &mut Vec<Entry>, limit: usize) {
    if row.len() > limit {
        row.select_nth_unstable_by_key(limit, |entry| {
            let largest_first = !entry.value.abs().to_bits();
            u64::from(largest_first) << 32 | u64::from(entry.id)
        });
        row.truncate(limit);
    }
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

    #[test]
    fn given_order_settles_ties_and_repeats_keep_their_best() {
        let mut row =
            [(7, 0.5), (3, 0.5), (7, 0.2), (1, 0.9)].map(|(id, value)| Entry::new(id, value)).to_vec();
        rank_as_given(&mut row);
        assert_eq!(row, [Entry::new(1, 0.9), Entry::new(7, 0.5), Entry::new(3, 0.5)]);
    }
}
