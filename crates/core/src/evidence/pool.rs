//! One item's candidates from all sources.

use crate::bits::{WIDTH, indices};
use crate::sparse::{Entry, Numbering};

const MARKS: usize = 2048;

/// The candidates of one item at a time. A candidate's *slot* is its index among them.
pub struct CandidatePool {
    /// Those past the numbered ones are left from earlier items.
    candidates: Vec<Entry>,
    numbers: Numbering,
    /// By a label's last bits, whether some candidate has those. It rules out most labels in one look.
    marks: Box<[bool; MARKS]>,
}

impl Default for CandidatePool {
    fn default() -> Self {
        Self { candidates: Vec::new(), numbers: Numbering::default(), marks: Box::new([false; MARKS]) }
    }
}

impl CandidatePool {
    /// The labels, each with the mean strength that the sources gave it.
    #[inline]
    pub fn candidates(&self) -> &[Entry] {
        &self.candidates[..self.numbers.count()]
    }

    /// The slot of a label, if it is a candidate.
    #[inline]
    pub fn slot(&self, label: u32) -> Option<usize> {
        self.numbers.get(label).checked_sub(1)
    }

    /// Calls `found` with the index and the slot of each of some `labels` that is a candidate.
    #[inline(always)]
    pub fn for_each_among(&self, labels: &[Entry], mut found: impl FnMut(usize, usize)) {
        for (number, chunk) in labels.chunks(WIDTH).enumerate() {
            let mark = |label: &Entry| u64::from(self.marks[label.index() % MARKS]);
            let marked = chunk.iter().rev().fold(0, |marked, label| 2 * marked + mark(label));
            for index in indices(marked) {
                if let Some(slot) = self.slot(chunk[index].id) {
                    found(number * WIDTH + index, slot);
                }
            }
        }
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.marks.fill(false);
    }

    /// Adds to a label's strength, and returns its slot. It becomes a candidate if it is none yet.
    #[inline]
    pub fn add(&mut self, label: u32, strength: f32) -> usize {
        let next = self.numbers.count();
        if next == self.candidates.len() {
            self.candidates.push(Entry::default());
        }
        // Whether it is new cannot be predicted, so it is always written as if it were.
        self.candidates[next] = Entry::new(label, 0.0);
        let slot = self.numbers.add(label) - 1;
        self.marks[label as usize % MARKS] = true;
        self.candidates[slot].value += strength;
        slot
    }

    /// Multiplies all strengths.
    pub fn scale(&mut self, factor: f32) {
        for candidate in &mut self.candidates[..self.numbers.count()] {
            candidate.value *= factor;
        }
    }
}
