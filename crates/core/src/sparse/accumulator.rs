//! Adds up sparse rows: one row of a matrix product.
//!
//! A narrow row is a dense array. A wide one would miss the cache on every addition, so it is a
//! hash table that is sized by the rows before and is kept nearly empty, which makes probing rare.

use super::numbering::FIBONACCI;
use super::{Entry, Matrix, keep_best, rank};

/// No sum comes out as this, unless only it is added, so it can mark untouched slots.
const UNTOUCHED: f32 = -0.0;
/// Marks a slot of the hash table that holds no column.
const FREE: u32 = u32::MAX;
/// The widest dense row: a few such fit in a core's own cache.
const WIDEST_DENSE: usize = 1 << 16;
const WIDEST_FOR_LONG_ROWS: usize = 1 << 20;
/// The hash table's least size: small enough for the fastest cache.
const FIRST_SLOTS: usize = 1 << 11;
/// The table grows before it has fewer slots than this for each entry, so that probing stays rare.
const LEAST_SLOTS_PER_ENTRY: usize = 4;
/// Twice the least, so that a table that has grown can take as many entries again.
const GROWN_SLOTS_PER_ENTRY: usize = 2 * LEAST_SLOTS_PER_ENTRY;
/// Rows per round of prefetching: enough to hide memory latency, few enough to stay in cache.
const PREFETCHED_ROWS: usize = 32;
/// The best sums are cut back when they are this many times the limit, so that cuts are rare.
const BEST_SLACK: usize = 3;

/// A row that remembers which slots it has touched, so that clearing it costs no more than filling
/// it did.
pub struct Accumulator {
    sums: Vec<f32>,
    /// The column in each slot; empty for a dense row.
    columns: Vec<u32>,
    /// The slots that the hash table uses now, a power of two.
    slots: usize,
    /// The slots in use, up to `len`. It has one to spare, since a slot is written there before it is known to be new.
    touched: Vec<u32>,
    len: usize,
}

/// The slot that holds column `id`, or else the free one where it belongs.
#[inline(always)]
fn probe(columns: &[u32], id: u32) -> usize {
    let hash = id.wrapping_mul(FIBONACCI);
    let mut slot = ((u64::from(hash) * columns.len() as u64) >> 32) as usize;
    // One test for "this column or free": which of the two it is cannot be predicted.
    while (columns[slot] ^ id).min(!columns[slot]) != 0 {
        slot = (slot + 1) & (columns.len() - 1);
    }
    slot
}

impl Accumulator {
    /// An empty row of `width` columns.
    pub fn new(width: usize) -> Self {
        Self::with_form(width, width <= WIDEST_DENSE)
    }

    /// The same for rows of thousands of entries, whose hash table would leave the fastest caches too.
    pub fn for_long_rows(width: usize) -> Self {
        Self::with_form(width, width <= WIDEST_FOR_LONG_ROWS)
    }

    fn with_form(width: usize, dense: bool) -> Self {
        let slots = if dense { width } else { FIRST_SLOTS };
        Self {
            sums: vec![UNTOUCHED; slots],
            columns: if dense { Vec::new() } else { vec![FREE; slots] },
            slots,
            touched: vec![0; slots + 1],
            len: 0,
        }
    }

    #[inline]
    fn is_dense(&self) -> bool {
        self.columns.is_empty()
    }

    /// Makes room for `more` entries.
    #[cold]
    fn grow(&mut self, more: usize) {
        let mut entries = Vec::new();
        self.drain_into(&mut entries);
        self.slots = (GROWN_SLOTS_PER_ENTRY * (entries.len() + more)).next_power_of_two();
        if self.slots > self.sums.len() {
            self.sums.resize(self.slots, UNTOUCHED);
            self.columns.resize(self.slots, FREE);
            self.touched.resize(self.slots, 0);
        }
        self.add(&entries, 1.0);
    }

    /// Adds `amount(value)` for each entry of `row`.
    #[inline]
    pub fn add_with(&mut self, row: &[Entry], amount: impl Fn(f32) -> f32) {
        let dense = self.is_dense();
        if !dense && LEAST_SLOTS_PER_ENTRY * (self.len + row.len()) > self.slots {
            self.grow(row.len());
        }
        // Locals can stay in registers, where fields would be read again after each write.
        let sums = &mut self.sums[..];
        let touched = &mut self.touched[..];
        let mut len = self.len;
        let mut add = |slot: usize, value: f32| {
            let before = sums[slot];
            // Adding 0 turns a product that underflowed to -0 into +0.
            sums[slot] = before + (amount(value) + 0.0);
            touched[len] = slot as u32;
            len += usize::from(before.to_bits() == UNTOUCHED.to_bits());
        };
        if dense {
            for entry in row {
                add(entry.index(), entry.value);
            }
        } else {
            let columns = &mut self.columns[..self.slots];
            for entry in row {
                let slot = probe(columns, entry.id);
                columns[slot] = entry.id;
                add(slot, entry.value);
            }
        }
        self.len = len;
    }

    /// Adds `row` times `factor`.
    #[inline]
    pub fn add(&mut self, row: &[Entry], factor: f32) {
        self.add_with(row, |value| value * factor);
    }

    /// Adds the rows of `matrix` that `weights` name, each times `factor(weight)`.
    #[inline]
    pub fn add_rows(&mut self, matrix: &Matrix, weights: &[Entry], factor: impl Fn(f32) -> f32) {
        for weights in weights.chunks(PREFETCHED_ROWS) {
            matrix.prefetch_rows(weights);
            for weight in weights {
                self.add(matrix.row(weight.index()), factor(weight.value));
            }
        }
    }

    /// The sum at a column, which may lie past the row's width.
    #[inline]
    pub fn get(&self, id: u32) -> f32 {
        let slot = if self.is_dense() { id as usize } else { probe(&self.columns[..self.slots], id) };
        self.sums.get(slot).map_or(0.0, |sum| sum + 0.0)
    }

    /// Sets `best` to the `limit` largest positive sums, best first. Most sums cost one comparison.
    pub fn best_into(&self, limit: usize, best: &mut Vec<Entry>) {
        best.clear();
        let mut least = 0.0;
        for entry in self.entries() {
            if entry.value > least {
                best.push(entry);
                if best.len() >= BEST_SLACK * limit {
                    keep_best(best, limit);
                    least = best.iter().fold(f32::MAX, |least, entry| least.min(entry.value));
                }
            }
        }
        rank(best, limit);
    }

    /// The touched columns, in the order of their first touch.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> {
        self.touched[..self.len].iter().map(|&slot| {
            // In a dense row, a column is its own slot.
            let column = *self.columns.get(slot as usize).unwrap_or(&slot);
            Entry::new(column, self.sums[slot as usize])
        })
    }

    /// Empties the row.
    pub fn clear(&mut self) {
        let touched = &self.touched[..self.len];
        self.len = 0;
        for &slot in touched {
            self.sums[slot as usize] = UNTOUCHED;
        }
        if !self.is_dense() {
            for &slot in touched {
                self.columns[slot as usize] = FREE;
            }
            // The next row is likely to be about as long, and growing costs more than a table too large.
            self.slots =
                (GROWN_SLOTS_PER_ENTRY * touched.len()).next_power_of_two().clamp(FIRST_SLOTS, self.slots);
        }
    }

    /// Moves the [`entries`](Self::entries) to the end of `row`.
    pub fn drain_into(&mut self, row: &mut Vec<Entry>) {
        if !self.is_dense() {
            row.extend(self.entries());
            return self.clear();
        }
        let sums = &mut self.sums[..];
        let touched = &self.touched[..std::mem::take(&mut self.len)];
        row.extend(
            touched.iter().map(|&id| Entry::new(id, std::mem::replace(&mut sums[id as usize], UNTOUCHED))),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::prelude::*;
    use std::collections::BTreeMap;

    #[test]
    fn dense_and_hashed_rows_equal_a_plain_map() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for width in [50, WIDEST_DENSE, 10 * WIDEST_DENSE] {
            let mut sums = Accumulator::new(width);
            for rows in [3, 0, 400, 20] {
                let mut plain = BTreeMap::new();
                for _ in 0..rows {
                    let mut entry = || {
                        Entry::new(
                            (random.random_range(0..3000) * 7919 % width) as u32,
                            random.random_range(-2..3) as f32,
                        )
                    };
                    let row: Vec<_> = (0..20).map(|_| entry()).collect();
                    for entry in &row {
                        *plain.entry(entry.id).or_insert(0.0) -= entry.value;
                    }
                    sums.add(&row, -1.0);
                }
                assert!(
                    (0..50)
                        .chain(plain.keys().copied())
                        .all(|id| sums.get(id) == *plain.get(&id).unwrap_or(&0.0))
                );
                let mut drained = Vec::new();
                sums.drain_into(&mut drained);
                drained.sort_by_key(|entry| entry.id);
                assert!(drained.iter().map(|entry| (entry.id, entry.value)).eq(plain));
            }
        }
    }
}
