//! The value of every measure for every candidate of one item.

use super::measure::Measures;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// The values that are read at once. So many more follow the last row.
pub(super) const LANES: usize = 16;

/// A row for each slot of the pool, and a column for each measure.
pub struct Table {
    values: Vec<f32>,
    width: usize,
    height: usize,
}

impl Table {
    /// A table of `width` measures.
    pub fn new(width: usize) -> Self {
        Self { values: Vec::new(), width, height: 0 }
    }

    /// Starts again with a row of zeros for each of `candidates`.
    pub fn reset(&mut self, candidates: usize) {
        self.values.clear();
        self.values.resize(candidates * self.width + LANES, 0.0);
        self.height = candidates;
    }

    /// Starts again with these rows of a narrower table, and zeros in the further columns.
    pub fn start_from<'a>(&mut self, rows: impl ExactSizeIterator<Item = &'a [f32]>) {
        self.reset(rows.len());
        for (own, row) in self.values.chunks_exact_mut(self.width).zip(rows) {
            own[..row.len()].copy_from_slice(row);
        }
    }

    /// The row of a slot.
    #[inline]
    pub fn row(&self, slot: usize) -> &[f32] {
        &self.values[slot * self.width..][..self.width]
    }

    /// The rows, by slot.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.width).take(self.height)
    }

    /// The rows, each followed by at least [`LANES`] further values.
    #[inline]
    pub(super) fn padded_rows(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.height).map(|slot| &self.values[slot * self.width..])
    }

    /// Some of the columns, for their owner to fill.
    #[inline]
    pub fn part(&mut self, columns: Range<usize>) -> Part<'_> {
        Part { values: &mut self.values, width: self.width, columns }
    }
}

/// The columns of a [`Table`] that hold one struct of [`Measures`].
pub struct Part<'a> {
    values: &'a mut [f32],
    width: usize,
    columns: Range<usize>,
}

impl<'a> Part<'a> {
    /// The part as that struct for each slot. All values start as 0.
    #[inline]
    pub fn typed<M: Measures>(self) -> TypedPart<'a, M> {
        assert_eq!(self.columns.len(), M::ALL.len(), "a source fills the measures that it declares");
        TypedPart { values: self.values, width: self.width, first: self.columns.start, measures: PhantomData }
    }
}

/// A [`Part`] that is indexed by slot.
pub struct TypedPart<'a, M> {
    values: &'a mut [f32],
    width: usize,
    first: usize,
    measures: PhantomData<M>,
}

impl<M: Measures> TypedPart<'_, M> {
    #[inline(always)]
    fn span(&self, slot: usize) -> Range<usize> {
        let start = slot * self.width + self.first;
        start..start + M::ALL.len()
    }
}

impl<M: Measures> Index<usize> for TypedPart<'_, M> {
    type Output = M;

    #[inline(always)]
    fn index(&self, slot: usize) -> &M {
        bytemuck::from_bytes(bytemuck::cast_slice(&self.values[self.span(slot)]))
    }
}

impl<M: Measures> IndexMut<usize> for TypedPart<'_, M> {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut M {
        let span = self.span(slot);
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.values[span]))
    }
}
