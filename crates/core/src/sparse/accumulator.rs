//! Adds up sparse rows: one row of a matrix product.

use super::{Entry, Matrix};

/// No sum comes out as this, unless only it is added, so it can mark untouched columns.
const UNTOUCHED: f32 = -0.0;

/// A dense row that remembers which columns it has touched, so that clearing it costs no more than
/// filling it did.
pub struct Accumulator {
    sums: Vec<f32>,
    /// Has one spare place, since a column is written there before it is known to be new.
    touched: Vec<u32>,
    len: usize,
}

impl Accumulator {
    /// An empty row of `width` columns.
    pub fn new(width: usize) -> Self {
        Self { sums: vec![UNTOUCHED; width], touched: vec![0; width + 1], len: 0 }
    }

    /// Adds `amount(value)` for each entry of `row`.
    #[inline]
    pub fn add_with(&mut self, row: &[Entry], amount: impl Fn(f32) -> f32) {
        let (sums, touched, mut len) = (&mut self.sums[..], &mut self.touched[..], self.len);
        for entry in row {
            let sum = &mut sums[entry.index()];
            touched[len] = entry.id;
            len += usize::from(sum.to_bits() == UNTOUCHED.to_bits());
            // Adding 0 turns a product that underflowed to -0 into +0.
            *sum += amount(entry.value) + 0.0;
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

    /// The sum at a column.
    #[inline]
    pub fn get(&self, id: u32) -> f32 {
        self.sums[id as usize] + 0.0
    }

    /// The touched columns, in the order of their first touch.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry> {
        self.touched[..self.len].iter().map(|&id| Entry::new(id, self.sums[id as usize]))
    }

    /// Empties the row.
    pub fn clear(&mut self) {
        self.touched[..self.len].iter().for_each(|&id| self.sums[id as usize] = UNTOUCHED);
        self.len = 0;
    }

    /// Moves the [`entries`](Self::entries) to the end of `row`.
    pub fn drain_into(&mut self, row: &mut Vec<Entry>) {
        let touched = &self.touched[..std::mem::take(&mut self.len)];
        row.extend(
            touched
                .iter()
                .map(|&id| Entry::new(id, std::mem::replace(&mut self.sums[id as usize], UNTOUCHED))),
        );
    }
}
