//! Counts the distinct terms of one text.

use super::Term;

const FREE: u32 = u32::MAX;
/// A word has up to two terms and most repeat, so the table stays nearly empty and probing rare.
const SLOTS_A_WORD: usize = 4;
/// Counts that are made room for at once.
const GROWTH: usize = 16;

/// A term, and how a text has it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TermCount {
    /// The term.
    pub term: Term,
    /// Its occurrences.
    pub count: u32,
    /// The same, with those in the title counted several times.
    pub weight: u32,
    /// The position of the first word that has it.
    pub position: u32,
}

/// The counts of one text so far.
pub(super) struct Tally {
    /// A hash table of indices in `counts`.
    slots: Vec<u32>,
    /// Up to `len`, in the order in which they were first added.
    counts: Vec<TermCount>,
    len: usize,
}

impl Tally {
    /// For a text of so many words. It reuses the memory of some `counts`.
    pub fn new(words: usize, counts: Vec<TermCount>) -> Self {
        Self { slots: vec![FREE; (SLOTS_A_WORD * words).next_power_of_two()], counts, len: 0 }
    }

    /// Adds to a term's counts. Whether it is new cannot be predicted, so it is always written as if it were.
    #[inline(always)]
    pub fn add(&mut self, more: TermCount) {
        if self.len == self.counts.len() {
            self.counts.resize(self.len + GROWTH, TermCount::default());
        }
        self.counts[self.len] = TermCount { count: 0, weight: 0, ..more };
        let mut slot = more.term as usize;
        let index = loop {
            slot &= self.slots.len() - 1;
            let index = self.len.min(self.slots[slot] as usize);
            if self.counts[index].term == more.term {
                break index;
            }
            slot += 1;
        };
        self.slots[slot] = index as u32;
        self.counts[index].count += more.count;
        self.counts[index].weight += more.weight;
        self.len += usize::from(index == self.len);
    }

    #[inline]
    pub fn counts(&self) -> &[TermCount] {
        &self.counts[..self.len]
    }

    pub fn finish(mut self) -> Vec<TermCount> {
        self.counts.truncate(self.len);
        self.counts
    }
}
