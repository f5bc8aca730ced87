//! Sparse matrices, stored a row at a time.

use super::Entry;
use crate::parallel::{Spares, in_ranges};
use crate::store::file::{checked_on_load, valid_offsets};
use crate::store::{Array, prefetch};
use crate::{Result, Watch};
use serde::{Deserialize, Serialize};

/// Entries in a cache line of 64 bytes.
const LINE_ENTRIES: usize = 64 / size_of::<Entry>();
/// Lines of a row that are prefetched. Past these, the processor sees the pattern by itself.
const PREFETCHED_LINES: usize = 7;

/// The rows of a matrix that is still growing.
#[derive(Clone)]
pub struct Rows {
    offsets: Vec<u64>,
    entries: Vec<Entry>,
}

impl Default for Rows {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Rows {
    /// No rows yet, with room for `entries` entries.
    pub fn with_capacity(entries: usize) -> Self {
        Self { offsets: vec![0], entries: Vec::with_capacity(entries) }
    }

    /// Adds a row at the end.
    #[inline]
    pub fn push(&mut self, row: &[Entry]) {
        self.entries.extend_from_slice(row);
        self.offsets.push(self.entries.len() as u64);
    }

    /// Adds all of `other`'s rows at the end.
    pub fn append(&mut self, other: &Rows) {
        let base = self.entries.len() as u64;
        self.offsets.extend(other.offsets[1..].iter().map(|offset| base + offset));
        self.entries.extend_from_slice(&other.entries);
    }

    /// All entries, row after row.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Entry]> {
        self.offsets.windows(2).map(|ends| &self.entries[ends[0] as usize..ends[1] as usize])
    }

    /// The finished matrix. Every id must be below `width`.
    pub fn finish(self, width: usize) -> Matrix {
        Matrix { width, offsets: self.offsets.into(), entries: self.entries.into() }
    }
}

/// An immutable sparse matrix that is cheap to clone. The order within a row is its maker's.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Matrix {
    width: usize,
    offsets: Array<u64>,
    entries: Array<Entry>,
}
checked_on_load!(Matrix);

impl Default for Matrix {
    fn default() -> Self {
        Rows::default().finish(0)
    }
}

impl Matrix {
    fn is_valid(&self) -> bool {
        valid_offsets(&self.offsets, self.entries.len())
            && self.entries.iter().map(|entry| entry.id).max().is_none_or(|id| (id as usize) < self.width)
    }

    /// The matrix whose rows start at `offsets` in `entries`, if those fit each other and `width`.
    pub fn from_parts(width: usize, offsets: Vec<u64>, entries: Vec<Entry>) -> Option<Matrix> {
        let matrix = Matrix { width, offsets: offsets.into(), entries: entries.into() };
        matrix.is_valid().then_some(matrix)
    }

    /// Builds the rows in parallel. `fill` gets scratch space from `scratch`, a row's number and an
    /// empty row. `watch` advances by one step a row.
    pub fn compute<S: Send>(
        (height, width): (usize, usize),
        watch: &dyn Watch,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Result<Matrix> {
        let pool = Spares::default();
        let mut all = Rows::default();
        in_ranges(
            height,
            |range| {
                watch.advance(range.len() as u64)?;
                let mut rows = Rows::default();
                let mut row = Vec::new();
                pool.with(&scratch, |scratch| {
                    for index in range {
                        row.clear();
                        fill(scratch, index, &mut row);
                        rows.push(&row);
                    }
                });
                Ok(rows)
            },
            |rows| -> Result<()> {
                all.append(&rows);
                Ok(())
            },
        )?;
        Ok(all.finish(width))
    }

    /// Builds the rows in parallel, for work too light to need scratch space or watching.
    pub fn from_fn(shape: (usize, usize), fill: impl Fn(usize, &mut Vec<Entry>) + Sync) -> Matrix {
        Self::compute(shape, &crate::Unwatched, || (), |(), index, row| fill(index, row))
            .expect("unwatched work is never stopped")
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Where a row lies in [`entries`](Self::entries). Rows past the last are empty, since an input
    /// need not mention every item.
    #[inline]
    pub fn span(&self, index: usize) -> std::ops::Range<usize> {
        match self.offsets.get(index..index + 2) {
            Some(ends) => ends[0] as usize..ends[1] as usize,
            None => 0..0,
        }
    }

    /// A row; see [`span`](Self::span).
    #[inline]
    pub fn row(&self, index: usize) -> &[Entry] {
        &self.entries[self.span(index)]
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Entry]> {
        (0..self.height()).map(|index| self.row(index))
    }

    /// All entries, row after row.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether a row that is ordered by id has this one.
    #[inline]
    pub fn contains(&self, index: usize, id: u32) -> bool {
        self.row(index).binary_search_by_key(&id, |entry| entry.id).is_ok()
    }

    /// Starts loading where a row lies.
    #[inline]
    pub fn prefetch_span(&self, index: usize) {
        prefetch(&self.offsets, index);
    }

    /// The same for the rows that `wanted`'s ids name.
    #[inline]
    pub fn prefetch_spans(&self, wanted: &[Entry]) {
        for entry in wanted {
            self.prefetch_span(entry.index());
        }
    }

    /// Starts loading those rows, so that their cache misses overlap.
    #[inline]
    pub fn prefetch_rows(&self, wanted: &[Entry]) {
        let entries = &*self.entries;
        self.prefetch_spans(wanted);
        for entry in wanted {
            let span = self.span(entry.index());
            for line in 0..PREFETCHED_LINES {
                prefetch(entries, span.end.min(span.start + line * LINE_ENTRIES));
            }
        }
    }

    /// The given rows, in that order.
    pub fn select_rows(&self, rows: &[u32]) -> Matrix {
        Self::from_fn((rows.len(), self.width), |index, row| {
            row.extend_from_slice(self.row(rows[index] as usize))
        })
    }

    /// How many of the given rows have each column.
    pub fn column_counts(&self, rows: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut counts = vec![0; self.width];
        for index in rows {
            for entry in self.row(index as usize) {
                counts[entry.index()] += 1;
            }
        }
        counts
    }

    /// The numbers of all rows.
    pub fn all_rows(&self) -> std::ops::Range<u32> {
        0..self.height() as u32
    }
}
