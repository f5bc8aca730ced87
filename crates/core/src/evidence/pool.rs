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

    /// Calls `found` with the index and the slot of each of some `labels` that is a candidate. They are
    /// listed before any is visited, since which they are cannot be predicted.
    #[inline(always)]
    pub fn for_each_among(&self, labels: &[Entry], mut found: impl FnMut(usize, usize)) {
        const CHUNK: usize = 32;
        for (number, chunk) in labels.chunks(CHUNK).enumerate() {
            let mut slots = [0.0; CHUNK];
            let mut hits = 0u32;
            for (index, label) in chunk.iter().enumerate() {
                slots[index] = self.slots.get(label.id);
                hits |= u32::from(slots[index] > 0.0) << index;
            }
            while hits != 0 {
                let index = hits.trailing_zeros() as usize;
                found(number * CHUNK + index, slots[index] as usize - 1);
                hits &= hits - 1;
            }
        }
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
