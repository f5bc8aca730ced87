//! One item's candidates from all sources, with a row of evidence for each.

use crate::sparse::{Accumulator, Entry};

/// One column of evidence.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// Its name in explanations.
    pub name: &'static str,
    /// If not 0, the rule sees the logarithm of the value plus this: the size below which
    /// differences stop mattering. Otherwise it sees the value, which must lie within ±30.
    pub floor: f32,
}

impl Measure {
    /// A measure that is never negative, and whose ratios matter.
    pub const fn log(name: &'static str, floor: f32) -> Self {
        Self { name, floor }
    }

    /// A measure whose differences matter.
    pub const fn linear(name: &'static str) -> Self {
        Self { name, floor: 0.0 }
    }
}

/// The candidates of one item at a time.
pub struct Slate {
    /// The candidates, each with the mean strength that the sources gave it.
    pub candidates: Vec<Entry>,
    /// Each candidate's place plus 1.
    places: Accumulator,
    evidence: Vec<f32>,
    width: usize,
    /// The first column of whoever is writing.
    pub(crate) column: usize,
}

impl Slate {
    /// A slate for labels below `labels`, with `width` columns.
    pub fn new(labels: usize, width: usize) -> Self {
        Self {
            candidates: Vec::new(),
            places: Accumulator::new(labels),
            evidence: Vec::new(),
            width,
            column: 0,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.candidates.clear();
        self.places.clear();
        self.evidence.clear();
    }

    /// The place of a label, which becomes a candidate if it is none yet.
    pub(crate) fn enter(&mut self, label: u32) -> usize {
        self.place(label).unwrap_or_else(|| {
            self.candidates.push(Entry::new(label, 0.0));
            self.places.add(&[Entry::new(label, self.candidates.len() as f32)], 1.0);
            self.evidence.resize(self.evidence.len() + self.width, 0.0);
            self.candidates.len() - 1
        })
    }

    /// The place of a label, if it is a candidate.
    #[inline]
    pub fn place(&self, label: u32) -> Option<usize> {
        (self.places.get(label) as usize).checked_sub(1)
    }

    /// The writer's `N` columns for the candidate at `place`. They start as 0.
    #[inline]
    pub fn row<const N: usize>(&mut self, place: usize) -> &mut [f32; N] {
        self.evidence[place * self.width + self.column..]
            .first_chunk_mut()
            .expect("a source writes only its own measures")
    }

    /// Sets the writer's columns to what `evidence` gives for each candidate's label.
    #[inline]
    pub fn fill<const N: usize>(&mut self, mut evidence: impl FnMut(u32) -> [f32; N]) {
        for place in 0..self.candidates.len() {
            *self.row(place) = evidence(self.candidates[place].id);
        }
    }

    /// All columns of each candidate.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.evidence.chunks_exact(self.width)
    }
}
