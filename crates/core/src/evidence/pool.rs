//! One item's candidates from all sources.

use crate::sparse::{Accumulator, Entry};

/// The candidates of one item at a time. A candidate's *slot* is its index among them.
pub struct CandidatePool {
    candidates: Vec<Entry>,
    /// For each label, its slot plus 1.
    slots: Accumulator,
}

impl CandidatePool {
    /// An empty pool for labels below `labels`.
    pub fn new(labels: usize) -> Self {
        Self { candidates: Vec::new(), slots: Accumulator::new(labels) }
    }

    /// The labels, each with the mean strength that the sources gave it.
    #[inline]
    pub fn candidates(&self) -> &[Entry] {
        &self.candidates
    }

    /// The slot of a label, if it is a candidate.
    #[inline]
    pub fn slot(&self, label: u32) -> Option<usize> {
        (self.slots.get(label) as usize).checked_sub(1)
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.candidates.clear();
        self.slots.clear();
    }

    /// Adds to a label's strength, and returns its slot. It becomes a candidate if it is none yet.
    #[inline]
    pub fn add(&mut self, label: u32, strength: f32) -> usize {
        let slot = self.slot(label).unwrap_or_else(|| {
            self.candidates.push(Entry::new(label, 0.0));
            self.slots.add(&[Entry::new(label, self.candidates.len() as f32)], 1.0);
            self.candidates.len() - 1
        });
        self.candidates[slot].value += strength;
        slot
    }

    /// Multiplies all strengths.
    pub fn scale(&mut self, factor: f32) {
        for candidate in &mut self.candidates {
            candidate.value *= factor;
        }
    }
}
