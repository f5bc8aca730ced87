//! Adds up sparse rows: one row of a matrix product.
//!
//! A narrow row is a dense array. A wide one would miss the cache on every addition, so it is a
//! hash table that starts small for each row and is kept nearly empty, which makes probing rare.

use super::{Entry, Matrix, keep_best, rank};

/// No sum comes out as this, unless only it is added, so it can mark untouched cells.
const UNTOUCHED: f32 = -0.0;
const FREE: u32 = u32::MAX;
/// The widest dense row: its sums fit in a core's own cache.
const DENSE: usize = 1 << 17;
const FIRST_CELLS: usize = 1 << 11;

/// A row that remembers which cells it has touched, so that clearing it costs no more than filling
/// it did.
pub struct Accumulator {
    sums: Vec<f32>,
    /// The column in each cell; empty for a dense row.
    columns: Vec<u32>,
    /// The cells that the hash table uses now, a power of two.
    cells: usize,
    /// Has a spare place, since a cell is written there before it is known to be new.
    touched: Vec<u32>,
    len: usize,
}

#[inline(always)]
fn probe(columns: &[u32], id: u32) -> usize {
    let mut cell = ((u64::from(id.wrapping_mul(0x9E37_79B1)) * columns.len() as u64) >> 32) as usize;
    // One test for "this column or free": which of the two it is cannot be predicted.
    while (columns[cell] ^ id).min(!columns[cell]) != 0 {
        cell = (cell + 1) & (columns.len() - 1);
    }
    cell
}

impl Accumulator {
    /// An empty row of `width` columns.
    pub fn new(width: usize) -> Self {
        let (cells, columns) = if width <= DENSE { (width, 0) } else { (FIRST_CELLS, FIRST_CELLS) };
        Self {
            sums: vec![UNTOUCHED; cells],
            columns: vec![FREE; columns],
            cells,
            touched: vec![0; cells + 1],
            len: 0,
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let mut entries = Vec::new();
        self.drain_into(&mut entries);
        self.cells = (8 * (entries.len() + more)).next_power_of_two();
        if self.cells > self.sums.len() {
            self.sums.resize(self.cells, UNTOUCHED);
            self.columns.resize(self.cells, FREE);
            self.touched.resize(self.cells, 0);
        }
        self.add(&entries, 1.0);
    }

    /// Adds `amount(value)` for each entry of `row`.
    #[inline]
    pub fn add_with(&mut self, row: &[Entry], amount: impl Fn(f32) -> f32) {
        let dense = self.columns.is_empty();
        if !dense && 4 * (self.len + row.len()) > self.cells {
            self.grow(row.len());
        }
        let (sums, touched, mut len) = (&mut self.sums[..], &mut self.touched[..], self.len);
        let mut add = |cell: usize, value: f32| {
            touched[len] = cell as u32;
            len += usize::from(sums[cell].to_bits() == UNTOUCHED.to_bits());
            // Adding 0 turns a product that underflowed to -0 into +0.
            sums[cell] += amount(value) + 0.0;
        };
        if dense {
            row.iter().for_each(|entry| add(entry.index(), entry.value));
        } else {
            let columns = &mut self.columns[..self.cells];
            for entry in row {
                let cell = probe(columns, entry.id);
                columns[cell] = entry.id;
                add(cell, entry.value);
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
        for weights in weights.chunks(32) {
            matrix.prefetch_rows(weights);
            weights.iter().for_each(|weight| self.add(matrix.row(weight.index()), factor(weight.value)));
        }
    }

    /// The sum at a column, which may lie past the row's width.
    #[inline]
    pub fn get(&self, id: u32) -> f32 {
        let cell = if self.columns.is_empty() { id as usize } else { probe(&self.columns[..self.cells], id) };
        self.sums.get(cell).map_or(0.0, |sum| sum + 0.0)
    }

    /// Sets `best` to the `limit` largest positive sums, best first. Most sums cost one comparison.
    pub fn best_into(&self, limit: usize, best: &mut Vec<Entry>) {
        best.clear();
        let mut least = 0.0;
        for entry in self.entries() {
            if entry.value > least {
                best.push(entry);
                if best.len() >= 3 * limit {
                    keep_best(best, limit);
                    least = best.iter().fold(f32::MAX, |least, entry| least.min(entry.value));
                }
            }
        }
        rank(best, limit);
    }

    /// The touched columns, in the order of their first touch.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> {
        let entry = |&cell: &u32| {
            Entry::new(*self.columns.get(cell as usize).unwrap_or(&cell), self.sums[cell as usize])
        };
        self.touched[..self.len].iter().map(entry)
    }

    /// Empties the row.
    pub fn clear(&mut self) {
        let touched = &self.touched[..std::mem::take(&mut self.len)];
        touched.iter().for_each(|&cell| self.sums[cell as usize] = UNTOUCHED);
        if !self.columns.is_empty() {
            touched.iter().for_each(|&cell| self.columns[cell as usize] = FREE);
            self.cells = FIRST_CELLS;
        }
    }

    /// Moves the [`entries`](Self::entries) to the end of `row`.
    pub fn drain_into(&mut self, row: &mut Vec<Entry>) {
        row.extend(self.entries());
        self.clear();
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
        for width in [50, DENSE, 10 * DENSE] {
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
                    row.iter().for_each(|entry| *plain.entry(entry.id).or_insert(0.0) -= entry.value);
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
