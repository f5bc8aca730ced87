//! Gives terms ids.
//!
//! A slot holds 40 bits of a term's hash above its id plus one; 0 is a free slot. No text is kept,
//! so a look-up is one cache miss, and a model does not spell out its training texts' words. Two
//! terms in a million million are confused, which does a classifier no harm.

use super::Term;
use crate::bits::{WIDTH, indices};
use crate::store::file::checked_on_load;
use crate::store::{Array, prefetch};
use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use serde::{Deserialize, Serialize};

/// The bits of a slot that hold the id plus one. Few, to leave most for the hash.
const ID_MASK: u64 = (1 << 24) - 1;
const MOST_TERMS: usize = ID_MASK as usize;
const FREE: u64 = 0;
/// A power of two, with a slot still free when the table first grows.
const FIRST_SLOTS: usize = 4;
/// The table doubles when more quarters of it are full, past which probes grow long.
const FULL_QUARTERS: usize = 3;
/// How many terms ahead a slot is prefetched: enough to hide memory latency.
const PREFETCH_AHEAD: usize = 16;

/// The index at which probing for a term starts.
#[inline]
fn home(slots: &[u64], term: Term) -> usize {
    (((term >> 32) * slots.len() as u64) >> 32) as usize
}

/// The term's id, or else the free slot reached.
#[inline]
fn probe(slots: &[u64], term: Term) -> Result<u32, usize> {
    let mut index = home(slots, term);
    loop {
        match slots[index] {
            FREE => return Err(index),
            slot if (slot ^ term) & !ID_MASK == FREE => return Ok((slot & ID_MASK) as u32 - 1),
            _ => index = (index + 1) & (slots.len() - 1),
        }
    }
}

/// Counts the texts that have each term.
pub struct TermTableBuilder {
    slots: Vec<u64>,
    /// By id, the number of texts that have the term.
    texts: Vec<u32>,
}

impl Default for TermTableBuilder {
    fn default() -> Self {
        Self { slots: vec![FREE; FIRST_SLOTS], texts: Vec::new() }
    }
}

impl TermTableBuilder {
    /// Counts one text for each of `terms`.
    pub fn count(&mut self, terms: &[Term]) {
        for (index, &term) in terms.iter().enumerate() {
            let ahead = *terms.get(index + PREFETCH_AHEAD).unwrap_or(&0);
            prefetch(&self.slots, home(&self.slots, ahead));
            self.add(term);
        }
    }

    /// Counts one text for a term, and returns its id. Past 16 million terms, new ones are left out:
    /// those that come so late are rare.
    #[inline]
    pub fn add(&mut self, term: Term) -> Option<u32> {
        let id = match probe(&self.slots, term) {
            Ok(id) => id,
            Err(_) if self.texts.len() == MOST_TERMS => return None,
            Err(free) => {
                let id = self.texts.len() as u32;
                self.texts.push(0);
                self.slots[free] = (term & !ID_MASK) | u64::from(id + 1);
                if self.texts.len() * 4 > self.slots.len() * FULL_QUARTERS {
                    self.grow();
                }
                id
            }
        };
        self.texts[id as usize] += 1;
        Some(id)
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![FREE; self.slots.len() * 2];
        for &slot in self.slots.iter().filter(|&&slot| slot != FREE) {
            if let Err(free) = probe(&slots, slot) {
                slots[free] = slot;
            }
        }
        self.slots = slots;
    }

    /// The table, and the number of texts that have each of its terms.
    pub fn finish(self) -> (TermTable, Vec<u32>) {
        (TermTable { slots: self.slots.into() }, self.texts)
    }
}

/// The ids of terms.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct TermTable {
    slots: Array<u64>,
}
checked_on_load!(TermTable);

impl TermTable {
    fn is_valid(&self) -> bool {
        self.slots.len().is_power_of_two()
            && self.slots.contains(&FREE)
            && self.slots.iter().all(|&slot| slot == FREE || slot & ID_MASK != 0)
    }

    /// The low bits of the slot that holds a term, or of the free one where it would be. Eight slots are
    /// compared at once, since the length of a probe cannot be predicted.
    #[inline(always)]
    fn id_plus_one<S: Simd>(simd: S, slots: &[u64], term: Term) -> u32 {
        if let Some(window) = slots[home(slots, term)..].first_chunk::<8>() {
            let lanes = u64x8::from_slice(simd, window);
            let ends = ((lanes ^ term) & !ID_MASK).simd_eq(FREE) | lanes.simd_eq(FREE);
            if let Some(slot) = window.get(ends.to_bitmask().trailing_zeros() as usize) {
                return (slot & ID_MASK) as u32;
            }
        }
        probe(slots, term).map_or(0, |id| id + 1)
    }

    /// Calls `found` with each of some `values` whose term has an id, and with that id.
    #[inline]
    pub fn for_each_known<T>(&self, values: &[T], term: impl Fn(&T) -> Term, mut found: impl FnMut(&T, u32)) {
        let slots = &*self.slots;
        for value in values.iter().take(PREFETCH_AHEAD) {
            prefetch(slots, home(slots, term(value)));
        }
        for (number, chunk) in values.chunks(WIDTH).enumerate() {
            let mut ids = [0; WIDTH];
            let mut known = 0;
            dispatch!(Level::new(), simd => for (index, value) in chunk.iter().enumerate() {
                let ahead = values.get(number * WIDTH + index + PREFETCH_AHEAD).unwrap_or(value);
                prefetch(slots, home(slots, term(ahead)));
                prefetch(slots, home(slots, term(ahead)) + 7);
                ids[index] = Self::id_plus_one(simd, slots, term(value));
                known |= u64::from(ids[index] > 0) << index;
            });
            for index in indices(known) {
                found(&chunk[index], ids[index] - 1);
            }
        }
    }

    /// The id of `term`, if it has one.
    #[inline]
    pub fn find(&self, term: Term) -> Option<u32> {
        probe(&self.slots, term).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn many_terms_are_found_as_each_is(terms in prop::collection::vec(any::<Term>(), 0..400)) {
            let mut builder = TermTableBuilder::default();
            builder.count(&terms[..terms.len() / 2]);
            let table = builder.finish().0;
            let mut found = Vec::new();
            table.for_each_known(&terms, |&term| term, |&term, id| found.push((term, id)));
            let plain: Vec<_> = terms.iter().filter_map(|&term| Some((term, table.find(term)?))).collect();
            prop_assert_eq!(plain.len(), terms.len() / 2);
            prop_assert_eq!(found, plain);
        }
    }
}
