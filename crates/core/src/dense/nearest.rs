//! Searches an index for a whole block of items, as soon as one of them says how deep.

use super::index::Index;
use super::probe::Probe;
use crate::sparse::Entry;
use fearless_simd::Level;

/// The most that is found for one item. A cosine further down says nothing.
const DEEPEST: usize = 1024;

/// What an index has for each item of a block.
pub struct Nearest<'a> {
    index: &'a Index,
    level: Level,
    found: Vec<Vec<Entry>>,
    /// How many were searched for in this block.
    depth: usize,
}

impl<'a> Nearest<'a> {
    /// Scratch space for one thread.
    pub fn new(index: &'a Index) -> Self {
        Self { index, level: Level::new(), found: Vec::new(), depth: 0 }
    }

    /// Starts a new block.
    pub fn forget(&mut self) {
        self.depth = 0;
    }

    /// The best `limit` (0: very many) for the item at this `index` of a block that has these `probes`.
    pub fn of(&mut self, probes: &[Probe], index: usize, limit: usize) -> &[Entry] {
        let limit = if limit == 0 { DEEPEST } else { limit.min(DEEPEST) };
        if limit > self.depth {
            self.index.search(self.level, probes, limit, &mut self.found);
            self.depth = limit;
        }
        let found = &self.found[index];
        &found[..found.len().min(limit)]
    }

    /// A probe's product with the vector of an id, if it has one.
    #[inline]
    pub fn product(&self, probe: &Probe, id: u32) -> Option<f32> {
        Some(probe.times(self.level, self.index.get(id)?))
    }
}
